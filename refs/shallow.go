package refs

import "slices"

// CutAt reports whether a shallow clone's history ends at commit, which then
// only seems to have no parents.
func (r *Repo) CutAt(commit ID) bool { return slices.Contains(r.shallowCommits(), string(commit)) }
