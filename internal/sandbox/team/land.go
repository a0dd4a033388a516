package team

// A Style is a way in which a forge lands a branch.
type Style string

// The styles.
const (
	Merge       Style = "merge"
	Squash      Style = "squash"
	Rebase      Style = "rebase"
	FastForward Style = "fast-forward"
)

// Land lands a branch of the remote on main, and returns main's tips before and
// after. The message is that of the merge or the squash.
func (tm *Team) Land(style Style, branch, message string) (before, after string) {
	tm.t.Helper()
	m := tm.Main
	m.Git("fetch", "-q", "--prune")
	before = m.Git("rev-parse", "origin/main")
	m.Git("checkout", "-qB", "main", before)
	source := "origin/" + branch
	switch style {
	case Merge:
		m.Git("merge", "-q", "--no-ff", "-m", message, source)
	case Squash:
		m.Git("merge", "-q", "--squash", source)
		m.Git("commit", "-qm", message)
	case Rebase:
		m.Git("checkout", "-qB", "main", source)
		m.Git("-c", "user.name=Forge", "rebase", "-q", "--force-rebase", before)
	case FastForward:
		m.Git("merge", "-q", "--ff-only", source)
	}
	m.Git("push", "-q", "origin", "main")
	return before, m.Git("rev-parse", "HEAD")
}
