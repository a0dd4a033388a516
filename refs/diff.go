package refs

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/byleave/byleave/internal/gitcmd"
)

// A Delta is one path that differs between two trees.
type Delta struct {
	Path          string
	Before, After Entry
}

// Diff returns every path that differs between two commits or trees. A rename
// is a deletion and an addition. Modes, symlinks and submodules all count,
// whatever either side's .gitmodules says. The empty ID is the empty tree.
func (r *Repo) Diff(before, after ID) ([]Delta, error) { return r.diff(before, after) }

func (r *Repo) diff(before, after ID, options ...string) ([]Delta, error) {
	empty := ID(r.format().ObjectID("tree", nil))
	before = cmp.Or(before, empty)
	after = cmp.Or(after, empty)
	out, err := r.git.Output(diffTree(append(options, string(before), string(after), "--")...)...)
	var deltas []Delta
	for pair := range slices.Chunk(gitcmd.Fields(out), 2) {
		words := strings.Fields(strings.TrimPrefix(pair[0], ":"))
		if len(pair) != 2 || len(words) != 5 {
			return nil, errors.Join(err, fmt.Errorf("git diff-tree printed %q", pair[0]))
		}
		deltas = append(deltas, Delta{
			Path:   pair[1],
			Before: rawEntry(words[0], words[2]),
			After:  rawEntry(words[1], words[3]),
		})
	}
	return deltas, err
}

// diffTree returns the arguments with which git lists differences in its raw format.
func diffTree(args ...string) []string {
	return append([]string{"diff-tree", "-r", "-z", "--no-renames", "--no-abbrev", "--ignore-submodules=none"}, args...)
}

func rawEntry(mode, id string) Entry {
	if mode == "000000" {
		return Entry{}
	}
	return Entry{Mode(mode), ID(id)}
}

// Changes is [Repo.Diff] for each commit and its first parent, in one process.
func (r *Repo) Changes(commits []Commit) (map[ID][]Delta, error) {
	var pairs strings.Builder
	for _, c := range commits {
		pairs.WriteString(string(c.ID))
		if len(c.Parents) > 0 {
			pairs.WriteString(" " + string(c.Parents[0]))
		}
		pairs.WriteByte('\n')
	}
	out, err := r.git.Input([]byte(pairs.String()), diffTree("--stdin", "--root")...)
	changes := map[ID][]Delta{}
	var commit ID
	for rest := gitcmd.Fields(out); len(rest) > 0; rest = rest[1:] {
		if words := strings.Fields(strings.TrimPrefix(rest[0], ":")); len(words) == 5 && len(rest) > 1 {
			rest = rest[1:]
			changes[commit] = append(changes[commit], Delta{
				Path:   rest[0],
				Before: rawEntry(words[0], words[2]),
				After:  rawEntry(words[1], words[3]),
			})
		} else {
			commit = ID(rest[0])
		}
	}
	return changes, err
}

// Touched returns the paths that any commit on the first-parent line from base
// to tip has changed, even if a later one changed them back.
func (r *Repo) Touched(base, tip ID) ([]string, error) {
	if base == tip {
		return nil, nil
	}
	commits, err := r.Commits(Walk{From: tip, Exclude: base, FirstParent: true})
	if err != nil || len(commits) == 0 {
		return nil, err
	}
	changes, err := r.Changes(commits)
	var paths []string
	for _, deltas := range changes {
		for _, d := range deltas {
			paths = append(paths, d.Path)
		}
	}
	return sortedPaths(paths), err
}
