package board

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/byleave/byleave/internal/cache"
	"github.com/byleave/byleave/internal/gitcmd"
	"github.com/byleave/byleave/internal/ledger"
	"github.com/byleave/byleave/internal/refname"
	"github.com/byleave/byleave/refs"
)

// Ask is the kind of record that asks for a pin. Its answer, if that is no, is a [Refuse].
const Ask Kind = "ask"

// A PinRecord asks for a pin of a commit, or refuses one. These have a log of their
// own, since earlier releases would call them malformed on the board.
type PinRecord struct {
	Kind    Kind      `json:"type"`
	Version int       `json:"version"`
	At      time.Time `json:"at"`
	By      string    `json:"by,omitempty"`
	Target  string    `json:"target"`
	Base    refs.ID   `json:"base,omitempty"` // in an ask, the target's tip
	Commit  refs.ID   `json:"commit"`
	Branch  string    `json:"branch,omitempty"` // an ask always has one
	PR      int       `json:"pr,omitempty"`
	Task    string    `json:"task,omitempty"`
	Reason  string    `json:"reason,omitempty"`
}

// key is the same for the records of which only the latest counts.
func (r *PinRecord) key() string {
	if r.Kind == Ask {
		return askKey(r.Target, r.Branch)
	}
	return refusalKey(r.Target, r.Commit)
}

func askKey(target, branch string) string { return string(Ask) + " " + target + " " + branch }

func refusalKey(target string, commit refs.ID) string {
	return string(Refuse) + " " + target + " " + string(commit)
}

func (r *PinRecord) check() error {
	switch {
	case r.Kind != Ask && r.Kind != Refuse:
		return fmt.Errorf("%q is not a kind of record", r.Kind)
	case !gitcmd.IsID(string(r.Commit)) || r.Base != "" && !gitcmd.IsID(string(r.Base)):
		return errors.New("it names no commit")
	case r.Task != "" && !ledger.IsID(r.Task, 16):
		return errors.New("its task is no id")
	}
	if err := checkCommon(r.At, r.Reason, r.By+r.Target+r.Branch); err != nil {
		return err
	}
	if r.Kind == Ask || r.Branch != "" {
		return cmp.Or(refs.CheckBranch(r.Branch), refs.CheckBranch(r.Target))
	}
	return refs.CheckBranch(r.Target)
}

// Requests is this clone's copy of the asks and their refusals, as it was when opened.
type Requests struct {
	*ledger.Index
	repo *refs.Repo
}

// OpenRequests returns the log.
func OpenRequests(repo *refs.Repo) (*Requests, error) {
	x, err := ledger.Open(repo, refname.Requests, foldRequests)
	if err != nil {
		return nil, err
	}
	return &Requests{Index: x, repo: repo}, nil
}

// Append dates a record and adds it to this clone's log. It comes after those that it
// answers or replaces, even if their writers' clocks ran ahead.
func (q *Requests) Append(r *PinRecord, now time.Time) error {
	r.Version = ledger.Version
	r.At = now.UTC().Truncate(time.Millisecond)
	for _, key := range []string{askKey(r.Target, r.Branch), refusalKey(r.Target, r.Commit)} {
		value, err := q.Get(key)
		if err != nil {
			return err
		}
		if earlier := decodePinRecord(value); earlier != nil {
			r.At = latest(r.At, earlier.At.UTC().Add(time.Millisecond))
		}
	}
	if err := r.check(); err != nil {
		return err
	}
	file, err := ledger.New(r)
	if err != nil {
		return err
	}
	return q.repo.Append(refname.Requests, now, ledger.Batch(file))
}

// Asked returns the latest ask for a branch, or nil if that is older than [Idle].
func (q *Requests) Asked(target, branch string, now time.Time) (*PinRecord, error) {
	value, err := q.Get(askKey(target, branch))
	if ask := decodePinRecord(value); ask != nil && now.Sub(ask.At) < Idle {
		return ask, nil
	}
	return nil, err
}

// Asks returns [Requests.Asked] for every branch, oldest first.
func (q *Requests) Asks(now time.Time) (asks []*PinRecord, err error) {
	rows, err := q.Rows()
	for _, row := range rows {
		if r := decodePinRecord(row.Value); r != nil && r.Kind == Ask && now.Sub(r.At) < Idle {
			asks = append(asks, r)
		}
	}
	slices.SortFunc(asks, func(a, b *PinRecord) int { return cmp.Or(a.At.Compare(b.At), strings.Compare(a.key(), b.key())) })
	return asks, err
}

// Refusal returns the refusal of a commit, or nil if there is none or it has been
// asked for since. The ask may be nil.
func (q *Requests) Refusal(target string, commit refs.ID, ask *PinRecord) (*PinRecord, error) {
	value, err := q.Get(refusalKey(target, commit))
	refusal := decodePinRecord(value)
	if refusal == nil || ask != nil && ask.At.After(refusal.At) {
		return nil, err
	}
	return refusal, nil
}

// decodePinRecord reads a row of the index. It returns nil for one that holds no record.
func decodePinRecord(value string) *PinRecord {
	r := new(PinRecord)
	if json.Unmarshal([]byte(value), r) != nil {
		return nil
	}
	return r
}

func foldRequests(old []cache.Row, files []ledger.Record) (rows []cache.Row, skipped []string, err error) {
	kept := map[string]*PinRecord{}
	encoded := map[string]string{}
	keep := func(r *PinRecord, value string) {
		key := r.key()
		if rival := kept[key]; rival == nil || wins(r.At, rival.At, []string{value}, []string{encoded[key]}) {
			kept[key] = r
			encoded[key] = value
		}
	}
	for _, row := range old {
		if r := decodePinRecord(row.Value); r != nil {
			keep(r, row.Value)
		}
	}
	for _, file := range files {
		r := new(PinRecord)
		if err := parse(file, r); err != nil {
			skipped = append(skipped, ledger.Skip(file.ID+".json", err))
			continue
		}
		keep(r, string(file.Data))
	}
	for key, value := range encoded {
		rows = append(rows, cache.Row{Key: key, Value: value})
	}
	return rows, skipped, nil
}
