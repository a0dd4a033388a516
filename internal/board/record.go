package board

import (
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/byleave/byleave/internal/ledger"
	"github.com/byleave/byleave/internal/scope"
	"github.com/byleave/byleave/refs"
)

// Kind is what a record does to its task.
type Kind string

// The kinds of record.
const (
	Create  Kind = "task"        // Title, Target, Branch
	Start   Kind = "start"       // Branch; reopens a closed task
	Declare Kind = "declaration" // Scope, Reason
	Drop    Kind = "drop"        // Scope
	Refuse  Kind = "refusal"     // Reason
	Finish  Kind = "done"
)

// The limits of a record, in bytes and items.
const (
	maxTitle  = 500
	maxReason = 4000
	maxScope  = 1000
)

// A Record is one thing that happened to a task.
type Record struct {
	Kind    Kind         `json:"type"`
	Version int          `json:"version"`
	Task    string       `json:"task"`
	At      time.Time    `json:"at"`
	By      string       `json:"by,omitempty"`
	Title   string       `json:"title,omitempty"`
	Target  string       `json:"target,omitempty"`
	Branch  string       `json:"branch,omitempty"`
	Scope   []scope.Item `json:"scope,omitempty"`
	Reason  string       `json:"reason,omitempty"`
}

// Append adds records to this clone's board, all or none.
func Append(repo *refs.Repo, now time.Time, records ...Record) error {
	if len(records) == 0 {
		return nil
	}
	var files []ledger.Record
	for _, r := range records {
		r.Version = ledger.Version
		r.At = r.At.UTC()
		if err := r.check(); err != nil {
			return err
		}
		file, err := ledger.New(r)
		if err != nil {
			return err
		}
		files = append(files, file)
	}
	return repo.Append(Log, now, ledger.Batch(files...))
}

// parse reads a file of a log into a record, and checks that.
func parse(file ledger.Record, r interface{ check() error }) error {
	if !file.Intact() {
		return errors.New("its content does not match its name")
	}
	if _, err := file.Header(); err != nil {
		return err
	}
	if err := json.Unmarshal(file.Data, r); err != nil {
		return err
	}
	return r.check()
}

// checkCommon holds the limits on what every record has.
func checkCommon(at time.Time, reason, names string) error {
	switch {
	case at.Unix() <= 0 || at.UTC().Year() > 9000: // a later record must still be able to follow it
		return errors.New("it has no usable time")
	case len(reason) > maxReason:
		return fmt.Errorf("the reason is longer than %d bytes; shorten it", maxReason)
	case len(names) > 1000:
		return errors.New("its author and branch names are longer than 1000 bytes")
	}
	return nil
}

func (r Record) check() error {
	if !ledger.IsID(r.Task, 16) {
		return errors.New("it names no task")
	}
	if err := checkCommon(r.At, r.Reason, r.By+r.Target+r.Branch); err != nil {
		return err
	}
	switch {
	case len(r.Title) > maxTitle:
		return fmt.Errorf("the title is longer than %d bytes; shorten it", maxTitle)
	case len(r.Scope) > maxScope:
		return fmt.Errorf("the scope has more than %d items; name directories instead", maxScope)
	case r.Branch != "" && refs.CheckBranch(r.Branch) != nil:
		return refs.CheckBranch(r.Branch)
	}
	for _, it := range r.Scope {
		if it.Path == "" {
			return errors.New("its scope has an empty item")
		}
	}
	switch r.Kind {
	case Create:
		if strings.TrimSpace(r.Title) == "" {
			return errors.New("the title is empty; say what the task is")
		}
		return refs.CheckBranch(r.Target)
	case Start, Declare, Drop, Refuse, Finish:
		return nil
	}
	return fmt.Errorf("%q is not a kind of record", r.Kind)
}
