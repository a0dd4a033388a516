package permit

import (
	"slices"

	"github.com/byleave/byleave/grants"
	"github.com/byleave/byleave/internal/change"
	"github.com/byleave/byleave/internal/policy"
	"github.com/byleave/byleave/refs"
)

// follows reports whether f is the change that was shown, carried over to a later
// version of its file.
func (s *Selection) follows(shown, f *change.File) bool {
	if policy.Holds(f.Path) || f.Before.Mode != shown.Before.Mode || f.After.Mode != shown.After.Mode {
		return false
	}
	patch, ok := s.patch(shown)
	target, readable := f.Before.Text()
	if !ok || !readable {
		return false
	}
	want, fits := patch.Apply(target)
	landing, readable := f.After.Text()
	return fits && readable && landing == want
}

// hasLanded reports whether one of a file's versions holds a pinned change. When
// following, a version that cannot be read may.
func (s *Selection) hasLanded(signed grants.PinnedFile, versions []refs.Entry, following bool) bool {
	if slices.Contains(versions, refs.Entry(signed.After)) {
		return true
	}
	if !following || len(versions) == 0 {
		return false
	}
	patch, ok := s.patch(Shown(s.Repo, signed))
	return !ok || slices.ContainsFunc(versions, func(version refs.Entry) bool {
		if version.Mode == signed.After.Mode && version.Mode != signed.Before.Mode {
			return true
		}
		content, readable := change.Stored(s.Repo.Repo, version).Text()
		return !readable || patch.AppliedTo(content)
	})
}

// patch returns a pinned change as a patch. Its commit may have been overwritten
// since, so its content is fetched from where the approver kept it.
func (s *Selection) patch(shown *change.File) (change.Patch, bool) {
	if !shown.After.Mode.IsFile() || s.Repo.FetchBlobs(s.Remote, s.Policy.RemoteRefs, shown.After.ID) != nil {
		return change.Patch{}, false
	}
	return shown.Patch()
}
