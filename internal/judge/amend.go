package judge

import (
	"fmt"
	"path"
	"slices"

	"github.com/byleave/byleave/internal/change"
	"github.com/byleave/byleave/internal/policy"
	"github.com/byleave/byleave/signing"
)

// stakeholders returns the protect entries whose approvers must also agree to a
// change of one of the policy's files. Without them, any one approver could
// undo an entry that takes two.
func (t *trial) stakeholders(f *change.File) (entries []policy.Entry) {
	affected, all := t.Policy.Affected(f.Path, t.Next)
	for _, e := range affected {
		e.Reason = fmt.Sprintf("the policy itself; the change alters the entry on line %d", e.Line)
		if all {
			e.Reason = fmt.Sprintf("the policy itself; the change bears on every entry, like that on line %d", e.Line)
		}
		e.Changes = nil
		e.Bots = nil
		e.Pin = true
		entries = append(entries, e)
	}
	return entries
}

// refreshed reports whether a change to a key file only renews its certificates.
func refreshed(f *change.File) bool {
	if path.Dir(f.Path) != policy.KeysDir || !f.Before.Mode.IsFile() || f.Before.Mode != f.After.Mode {
		return false
	}
	parse := func(s change.State) []*signing.Key {
		content, _ := s.Content() // what cannot be read holds no keys, and takes a grant
		keys, _ := signing.ParseKeys(content)
		return keys
	}
	old := parse(f.Before)
	return len(old) > 0 && slices.EqualFunc(parse(f.After), old, func(k, old *signing.Key) bool {
		return k.Format() == signing.OpenPGP && k.Refreshes(old)
	})
}

// validity blocks a change that would leave the target unable to judge the next
// one. No grant settles that.
func (t *trial) validity() {
	if t.Stage != Landing {
		return
	}
	block := func(path string, line int, detail Detail) {
		t.find(Finding{Level: policy.Block, Guard: Validity, Path: path, Line: line, Detail: detail})
	}
	if t.Next == nil {
		block(policy.ConfigPath, 0, PolicyRemoved{})
		return
	}
	for _, problem := range t.Next.Problems {
		block(problem.Path, problem.Line, PolicyInvalid{Problem: problem})
	}
	for _, warning := range t.Next.NewWarnings(t.Policy) {
		block(warning.Path, warning.Line, PolicyFutile{Warning: warning})
	}
	if len(t.Policy.KeyFiles) > 0 && len(t.Next.KeyFiles) == 0 {
		block(t.Policy.KeyFiles[0].Path, 0, LastKeyRemoved{})
	}
}
