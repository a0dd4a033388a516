package refs

import (
	"fmt"
	"strings"
)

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

// Changes is [Repo.Diff] for each commit and its first parent, in one process.
func (r *Repo) Changes(commits []Commit) (map[ID][]Delta, error) {
	var pairs strings.Builder
	for _, c := range commits {
		if pairs.WriteString(string(c.ID)); len(c.Parents) > 0 {
			pairs.WriteString(" " + string(c.Parents[0]))
		}
		pairs.WriteByte('\n')
	}
	out, err := r.run(r.command("diff-tree", "--stdin", "--root", "-r", "-z", "--no-renames", "--no-abbrev", "--ignore-submodules=none"), []byte(pairs.String()))
	changes := map[ID][]Delta{}
	var commit ID
	for rest := fields(out); len(rest) > 0; rest = rest[1:] {
		if words := strings.Fields(strings.TrimPrefix(rest[0], ":")); len(words) == 5 && len(rest) > 1 {
			rest = rest[1:]
			changes[commit] = append(changes[commit], Delta{rest[0], rawEntry(words[0], words[2]), rawEntry(words[1], words[3])})
		} else {
			commit = ID(rest[0])
		}
	}
	return changes, err
}

// Shallow reports whether this clone lacks the start of some history.
func (r *Repo) Shallow() bool { return len(r.shallowCommits()) > 0 }

// RemoteBranches asks the remote for the tip of each of its branches.
func (r *Repo) RemoteBranches(remote string) (map[string]ID, error) {
	out, err := r.git("ls-remote", "--heads", "--", remote)
	if err != nil {
		return nil, fmt.Errorf("%w from %s: %w", ErrFetch, remote, err)
	}
	tips := map[string]ID{}
	for line := range strings.Lines(out) {
		if id, name, ok := strings.Cut(strings.TrimSuffix(line, "\n"), "\trefs/heads/"); ok {
			tips[name] = ID(id)
		}
	}
	return tips, nil
}
