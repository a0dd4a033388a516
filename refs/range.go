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
	commits, err := r.git("rev-list", "--first-parent", "--parents", string(tip), "^"+string(base), "--")
	if err != nil || commits == "" {
		return nil, err
	}
	var pairs strings.Builder
	for line := range strings.Lines(commits) {
		ids := strings.Fields(line)
		pairs.WriteString(strings.Join(ids[:min(len(ids), 2)], " ") + "\n")
	}
	out, err := r.run(r.command("diff-tree", "--stdin", "--root", "--no-commit-id", "-r", "-z", "--name-only", "--no-renames",
		"--ignore-submodules=none"), []byte(pairs.String()))
	return sortedPaths(fields(out)), err
}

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
