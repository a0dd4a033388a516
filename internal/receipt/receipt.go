// Package receipt reads and writes the notes that say which grants let a commit in.
package receipt

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/byleave/byleave/internal/checkout"
	"github.com/byleave/byleave/internal/git"
	"github.com/byleave/byleave/internal/history"
	"github.com/byleave/byleave/internal/ledger"
	"github.com/byleave/byleave/internal/policy"
	"github.com/byleave/byleave/refs"
)

// A Receipt says that a check let the commits from Base to the one that bears it
// into Target, on the strength of a grant. Anyone who can push can write one, so
// it serves only to find a grant, or to show that one is spent.
type Receipt struct {
	Version  int       `json:"version"`
	Grant    string    `json:"grant"`
	Approver string    `json:"approver"`
	Reason   string    `json:"reason"`
	Paths    []string  `json:"paths"`
	Target   string    `json:"target"`
	Base     refs.ID   `json:"base"`
	Time     time.Time `json:"time"` // of the check
	// Stacked is the branches that were built on the change when it landed.
	Stacked []string `json:"stacked,omitempty"`
}

// Read returns the receipts on the commits that some steps bring, by commit.
func Read(repo *git.Repo, steps []history.Step) (map[refs.ID][]Receipt, error) {
	var commits []refs.ID
	for _, step := range steps {
		for _, c := range step.Brings {
			commits = append(commits, c.ID)
		}
	}
	notes, err := repo.Notes(commits...)
	receipts := map[refs.ID][]Receipt{}
	for commit, lines := range notes {
		receipts[commit] = parse(lines)
	}
	return receipts, err
}

// parse reads the lines of a note, and passes over those that are no receipts.
func parse(lines []string) (receipts []Receipt) {
	for _, line := range lines {
		var r Receipt
		if json.Unmarshal([]byte(line), &r) == nil && r.Version == ledger.Version && ledger.IsID(r.Grant, 64) {
			receipts = append(receipts, r)
		}
	}
	return receipts
}

func (r Receipt) repeats(o Receipt) bool {
	return r.Grant == o.Grant && r.Target == o.Target && r.Base == o.Base && r.Approver == o.Approver && slices.Equal(r.Paths, o.Paths)
}

// Record adds to a commit's note the receipts that it lacks, and returns how many
// those were. It publishes them to remote, if one is given, which has its logs
// under prefix.
func Record(c *checkout.Checkout, remote, prefix string, commit refs.ID, receipts []Receipt) (added int, err error) {
	if remote != "" {
		_ = c.Repo.PullNotes(remote, prefix, c.Now()) // they are worth keeping anyway, and publishing says what is wrong
	}
	notes, err := c.Repo.Notes(commit)
	if err != nil {
		return 0, err
	}
	known := parse(notes[commit])
	var lines []string
	for _, r := range receipts {
		r.Version = ledger.Version
		r.Time = c.Now().UTC().Truncate(time.Second)
		line, err := json.Marshal(r)
		if err != nil {
			return 0, err
		}
		// Compared as it reads back, since JSON mends a path that is not UTF-8.
		if stored := parse([]string{string(line)}); !slices.ContainsFunc(known, stored[0].repeats) {
			lines = append(lines, string(line))
		}
	}
	if len(lines) > 0 {
		err = c.Repo.AddNote(commit, c.Now(), lines...)
	}
	if err != nil || remote == "" {
		return len(lines), err
	}
	if err = c.Repo.SyncNotes(remote, prefix, c.Now()); err == nil {
		return len(lines), nil
	}
	next := "Let this job push, then run the check again."
	if errors.Is(err, refs.ErrRefused) && prefix == refs.LogPrefix {
		next += " If the host takes only branches, set remote_refs: refs/heads/byleave in " + policy.ConfigPath + "."
	}
	return len(lines), fmt.Errorf("%w\nThey are kept in this clone. %s", err, next)
}
