package judge

import (
	"fmt"
	"slices"
	"strings"

	"github.com/byleave/byleave/internal/change"
	"github.com/byleave/byleave/internal/policy"
	"github.com/byleave/byleave/signing"
)

// stakeholders returns the protect entries whose approvers must also agree to a
// change of one of the policy's files. Without them, any one approver could
// undo an entry that takes two.
func (t *trial) stakeholders(f *change.File) (entries []policy.Entry) {
	old := t.Policy
	next := t.Next
	if next == nil {
		next = new(policy.Policy)
	}
	isConfig := f.Path == policy.ConfigPath
	all := isKey(f.Path) || isConfig &&
		(old.ID != next.ID || old.MaxTTL != next.MaxTTL || old.RemoteRefs != next.RemoteRefs || !slices.Equal(old.Revoked, next.Revoked))
	for _, e := range old.Protect {
		if all {
			e.Reason = fmt.Sprintf("the policy itself; the change bears on every entry, like that on line %d", e.Line)
		} else if isConfig && !slices.ContainsFunc(next.Protect, e.Equal) {
			e.Reason = fmt.Sprintf("the policy itself; the change alters the entry on line %d", e.Line)
		} else {
			continue
		}
		e.Pin = true
		entries = append(entries, e)
	}
	return entries
}

func isKey(path string) bool { return strings.HasPrefix(strings.ToLower(path), policy.KeysDir+"/") }

// refreshed reports whether a change to a key file only renews its certificates.
func refreshed(f *change.File) bool {
	if !isKey(f.Path) || !f.Before.Mode.IsFile() || f.Before.Mode != f.After.Mode {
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
	if len(t.Policy.KeyFiles) > 0 && len(t.Next.KeyFiles) == 0 {
		block(t.Policy.KeyFiles[0].Path, 0, LastKeyRemoved{})
	}
}
