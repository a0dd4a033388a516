package git

import (
	"github.com/byleave/byleave/internal/friend"
	"github.com/byleave/byleave/refs"
)

// CheckTrees reports a tree that after has and before lacks, if its names repeat,
// are out of order or hold a slash. Git takes such a tree in a push. Its diff then
// shows a new file, where a checkout overwrites an old one.
func (r *Repo) CheckTrees(before, after refs.ID) error {
	return friend.CheckTrees(r.Repo, string(before), string(after))
}
