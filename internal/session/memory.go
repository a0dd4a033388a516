package session

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/byleave/byleave/internal/cache"
	"github.com/byleave/byleave/internal/change"
	"github.com/byleave/byleave/internal/checkout"
	"github.com/byleave/byleave/internal/judge"
	"github.com/byleave/byleave/internal/ledger"
)

// A Memory is what one agent, or one subagent, has been shown in a session. It is
// kept in a local ref, whose updates are atomic, so that calls made side by side
// count a nudge once.
type Memory struct {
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
	batchWindow  = time.Second
	memoryPrefix = "sessions/"
)

func (s Session) memoryName() string { return memoryPrefix + cache.Name(s.ID, s.Subagent) }

func decodeMemory(data []byte) *Memory {
	m := new(Memory)
	if data != nil {
		_ = json.Unmarshal(data, m) // at worst, a nudge comes twice
	}
	return m
}

// Recall returns the agent's memory. If it cannot be read, it is empty.
func (s Session) Recall(c *checkout.Checkout) *Memory {
	data, _ := c.Repo.Local(s.memoryName()) // Record meets the same error
	return decodeMemory(data)
}

// Record updates the agent's memory. update may be called more than once.
func (s Session) Record(c *checkout.Checkout, update func(*Memory)) error {
	if s.Probe {
		return errors.New("a probe records nothing")
	}
	err := c.Repo.UpdateLocal(s.memoryName(), func(data []byte) []byte {
		m := decodeMemory(data)
		update(m)
		m.Version = ledger.Version
		m.Updated = c.Now().UTC().Truncate(time.Hour)
		data, _ = json.Marshal(m) // strings and times always encode
		return data
	})
	if err != nil {
		return fmt.Errorf("cannot record a nudge, so nudges are only advice: %w", err)
	}
	return nil
}

// Show notes that the finding with this key has been shown.
func (m *Memory) Show(key string) {
	if !m.shown(key) {
		m.Shown = append(m.Shown, cache.Name(key))
	}
}

func (m *Memory) shown(key string) bool { return slices.Contains(m.Shown, cache.Name(key)) }

// Unshown returns the blocks, and the other findings that have not been shown.
func (m *Memory) Unshown(findings []judge.Finding) []judge.Finding {
	return slices.DeleteFunc(slices.Clone(findings), func(f judge.Finding) bool {
		return !f.Blocks() && (m.shown(f.Key) || f.SaidBy != "" && m.shown(f.SaidBy))
	})
}

func (b batch) takes(files []*change.File, now time.Time) bool {
	return now.Sub(b.At).Abs() < batchWindow &&
		slices.ContainsFunc(files, func(f *change.File) bool { return slices.Contains(b.Paths, f.Path) })
}

// Holding reports whether a nudge on one of the files is still fresh.
func (m *Memory) Holding(files []*change.File, now time.Time) bool {
	return slices.ContainsFunc(m.Batches, func(b batch) bool { return b.takes(files, now) })
}

// Hold reports whether an edit must wait because it came hard on the heels of a
// nudged one. An edit that comes a second time is a retry: the model has read
// the nudge, and the batch is over.
func (m *Memory) Hold(files []*change.File, now time.Time, nudged bool) bool {
	m.Batches = slices.DeleteFunc(m.Batches, func(b batch) bool { return now.Sub(b.At).Abs() >= batchWindow })
	i := slices.IndexFunc(m.Batches, func(b batch) bool { return b.takes(files, now) })
	edit := fingerprint(files)
	switch {
	case i >= 0 && slices.Contains(m.Batches[i].Edits, edit) && !nudged:
		m.Batches = slices.Delete(m.Batches, i, i+1)
		return false
	case i >= 0:
		m.Batches[i].Edits = append(m.Batches[i].Edits, edit)
		return true
	case nudged:
		b := batch{At: now, Edits: []string{edit}}
		for _, f := range files[:min(len(files), 100)] {
			b.Paths = append(b.Paths, f.Path)
		}
		m.Batches = append(m.Batches, b)
	}
	return false
}

// fingerprint tells one tool call's effect from another's.
func fingerprint(files []*change.File) string {
	var parts []string
	for _, f := range files {
		content, _ := f.After.Content() // unreadable content is told apart by its path alone
		parts = append(parts, f.Path, string(content))
	}
	return cache.Name(parts...)
}
