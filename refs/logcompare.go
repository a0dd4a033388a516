package refs

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"
)

var (
	errShallowLog = errors.New("this clone holds only part of the log; run byleave sync")
	errNotCommit  = errors.New("not a commit")
)

// checkCommits reports an id that is neither empty nor that of a sound commit.
// Git would walk a blob as an empty history.
func (r *Repo) checkCommits(ids ...ID) error {
	objects, err := r.read(slices.DeleteFunc(slices.Clone(ids), func(id ID) bool { return id == "" }), MaxBlob)
	for _, o := range objects {
		if o.kind != "commit" {
			return fmt.Errorf("%s is a %s, %w", o.id, o.kind, errNotCommit)
		} else if o.skipped() {
			return fmt.Errorf("commit %s is %w", o.id, ErrTooLarge)
		}
	}
	return err
}

// A side is what one copy of a log holds and another does not, oldest first. It
// may have commits and no trees, if the other has the same in commits of its own.
type side struct {
	commits []listedCommit
	trees   []ID
}

// A listedCommit is what git rev-list says of a commit, unchecked.
type listedCommit struct {
	id, tree ID
	parents  []ID
	time     time.Time
	left     bool // only the first of two tips reaches it
}

// listCommits returns the commits of a span, such as a...b, oldest first.
func (r *Repo) listCommits(span string) ([]listedCommit, error) {
	out, err := r.git.Output("-c", "core.commitGraph=false", "rev-list", "--topo-order", "--reverse", "--left-right", "--timestamp",
		"--no-commit-header", "--format=%m %H %T %P", span, "--")
	if err != nil {
		return nil, err
	}
	commits := make([]listedCommit, 0, strings.Count(out, "\n"))
	for line := range strings.Lines(out) {
		words := strings.Fields(line)
		if len(words) < 4 {
			return nil, fmt.Errorf("git rev-list printed %q", line)
		}
		seconds, _ := strconv.ParseInt(words[0], 10, 64) // with a wrong time, the commit is only read again
		c := listedCommit{time: time.Unix(seconds, 0), left: words[1] == "<", id: ID(words[2]), tree: ID(words[3])}
		for _, parent := range words[4:] {
			c.parents = append(c.parents, ID(parent))
		}
		commits = append(commits, c)
	}
	return commits, nil
}

// compareLogs compares two copies of a log. Either tip may be empty.
func (r *Repo) compareLogs(a, b ID) (onlyA, onlyB side, err error) {
	if a == b {
		return onlyA, onlyB, nil
	}
	if b == "" {
		onlyB, onlyA, err = r.compareLogs(b, a)
		return onlyA, onlyB, err
	}
	if err := r.checkCommits(a, b); err != nil {
		return onlyA, onlyB, err
	}
	span := string(b)
	if a != "" {
		span = string(a) + "..." + span
	}
	commits, err := r.listCommits(span)
	if err != nil {
		return onlyA, onlyB, err
	}
	shallow := r.shallowCommits()
	var order []ID
	holders := make(map[ID]*side, len(commits)) // nil once both hold it
	for _, c := range commits {
		if slices.Contains(shallow, string(c.id)) {
			return side{}, side{}, errShallowLog
		}
		s := &onlyB
		if c.left {
			s = &onlyA
		}
		s.commits = append(s.commits, c)
		if holder, known := holders[c.tree]; !known {
			holders[c.tree] = s
			order = append(order, c.tree)
		} else if holder != s {
			holders[c.tree] = nil
		}
	}
	for _, tree := range order {
		if s := holders[tree]; s != nil {
			s.trees = append(s.trees, tree)
		}
	}
	return onlyA, onlyB, nil
}
