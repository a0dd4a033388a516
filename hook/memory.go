package hook

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/byleave/byleave/internal/cache"
	"github.com/byleave/byleave/internal/change"
	"github.com/byleave/byleave/internal/judge"
	"github.com/byleave/byleave/internal/ledger"
	"github.com/byleave/byleave/internal/policy"
)

// memory is what one agent, or one subagent, has been shown in a session. It is
// kept in a local ref, whose updates are atomic, so that calls made side by side
// count a nudge once.
type memory struct {
	Version int       `json:"version"`
	Armed   time.Time `json:"armed,omitzero"` // when the agent's context last began
	Updated time.Time `json:"updated"`
	Shown   []string  `json:"shown,omitempty"`   // the findings' keys, hashed
	Stopped []string  `json:"stopped,omitempty"` // what a stop was refused for; outlasts compaction
	Batches []batch   `json:"batches,omitempty"`
}

// A batch is a nudged edit together with the edits to the same files that the
// model sent before it could have read the nudge.
type batch struct {
	At    time.Time `json:"at"`
	Paths []string  `json:"paths"`
	Edits []string  `json:"edits"` // fingerprints; the first was nudged
}

const (
	batchWindow    = time.Second
	sessionsPrefix = "sessions/"
	// sessionAge is how long a silent session's state is kept.
	sessionAge = 7 * 24 * time.Hour
)

func (c *call) memoryName() string { return sessionsPrefix + cache.Name(c.Session, c.Subagent) }

func decodeMemory(data []byte) *memory {
	m := new(memory)
	if data != nil {
		_ = json.Unmarshal(data, m) // at worst, a nudge comes twice
	}
	return m
}

// recall returns the agent's memory. If it cannot be read, it is empty.
func (c *call) recall(t *tree) *memory {
	data, _ := t.Repo.Local(c.memoryName()) // record meets the same error
	return decodeMemory(data)
}

// record updates the agent's memory. update may be called more than once.
func (c *call) record(t *tree, update func(*memory)) error {
	if t.ReadOnly {
		return errors.New("a probe records nothing")
	}
	err := t.Repo.UpdateLocal(c.memoryName(), func(data []byte) []byte {
		m := decodeMemory(data)
		update(m)
		m.Version = ledger.Version
		m.Updated = c.env.Now().UTC().Truncate(time.Hour)
		data, _ = json.Marshal(m) // strings and times always encode
		return data
	})
	if err != nil {
		return fmt.Errorf("cannot record a nudge, so nudges are only advice: %w", err)
	}
	return nil
}

func (m *memory) show(key string) {
	if !m.shown(key) {
		m.Shown = append(m.Shown, cache.Name(key))
	}
}

func (m *memory) shown(key string) bool { return slices.Contains(m.Shown, cache.Name(key)) }

// unshown returns the blocks, and the other findings that have not been shown.
func (m *memory) unshown(findings []judge.Finding) []judge.Finding {
	return slices.DeleteFunc(slices.Clone(findings), func(f judge.Finding) bool { return f.Level != policy.Block && m.shown(f.Key) })
}

func (b batch) takes(r *review, now time.Time) bool {
	return now.Sub(b.At).Abs() < batchWindow &&
		slices.ContainsFunc(r.files, func(f *change.File) bool { return slices.Contains(b.Paths, f.Path) })
}

// holding reports whether a nudge on one of the review's files is still fresh.
func (m *memory) holding(r *review, now time.Time) bool {
	return slices.ContainsFunc(m.Batches, func(b batch) bool { return b.takes(r, now) })
}

// hold reports whether an edit must wait because it came hard on the heels of a
// nudged one. An edit that comes a second time is a retry: the model has read
// the nudge, and the batch is over.
func (m *memory) hold(r *review, now time.Time, nudged bool) bool {
	m.Batches = slices.DeleteFunc(m.Batches, func(b batch) bool { return now.Sub(b.At).Abs() >= batchWindow })
	i := slices.IndexFunc(m.Batches, func(b batch) bool { return b.takes(r, now) })
	edit := r.fingerprint()
	switch {
	case i >= 0 && slices.Contains(m.Batches[i].Edits, edit) && !nudged:
		m.Batches = slices.Delete(m.Batches, i, i+1)
		return false
	case i >= 0:
		m.Batches[i].Edits = append(m.Batches[i].Edits, edit)
		return true
	case nudged:
		b := batch{At: now, Edits: []string{edit}}
		for _, f := range r.files[:min(len(r.files), 100)] {
			b.Paths = append(b.Paths, f.Path)
		}
		m.Batches = append(m.Batches, b)
	}
	return false
}
