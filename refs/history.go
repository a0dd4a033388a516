package refs

import (
	"slices"
	"strconv"
	"strings"
	"time"
)

// A Commit is what byleave reads of a commit.
type Commit struct {
	ID      ID
	Parents []ID
	Author  string
	Time    time.Time // when it was committed
	Message string
}

// Subject returns the first line of the message.
func (c Commit) Subject() string {
	subject, _, _ := strings.Cut(c.Message, "\n")
	return subject
}

// A Walk selects commits.
type Walk struct {
	From        ID     // start here
	Exclude     ID     // leave out this commit's history
	Path        string // only commits that change this path, if set
	FirstParent bool
	Limit       int // at most so many, if positive
}

// Commits returns the commits of a walk, newest first.
func (r *Repo) Commits(w Walk) ([]Commit, error) {
	args := []string{"rev-list", "--no-commit-header", "--encoding=UTF-8", "--format=%H%x00%P%x00%an%x00%ct%x00%B%x00", string(w.From)}
	if w.Exclude != "" {
		args = append(args, "^"+string(w.Exclude))
	}
	if w.FirstParent {
		args = append(args, "--first-parent")
	}
	if w.Limit > 0 {
		args = append(args, "--max-count="+strconv.Itoa(w.Limit))
	}
	args = append(args, "--")
	if w.Path != "" {
		args = append(args, ":(literal)"+w.Path)
	}
	out, err := r.git.Output(args...)
	var commits []Commit
	for f := range slices.Chunk(strings.Split(out, "\x00"), 5) {
		if len(f) < 5 {
			break
		}
		seconds, _ := strconv.ParseInt(f[3], 10, 64) // a commit without a date shows as 1970
		c := Commit{ID: ID(strings.TrimSpace(f[0])), Author: f[2], Time: time.Unix(seconds, 0).UTC(), Message: f[4]}
		for _, parent := range strings.Fields(f[1]) {
			c.Parents = append(c.Parents, ID(parent))
		}
		commits = append(commits, c)
	}
	return commits, err
}

// Committed returns what git commit has recorded in this work tree since HEAD
// was at since, oldest first. What came by checkout, merge or rebase is left out.
func (r *Repo) Committed(since ID) ([]Delta, error) {
	out, err := r.git.Output("log", "--walk-reflogs", "--no-show-signature", "--max-count=100", "--format=%H %gs", "HEAD", "--")
	if err != nil {
		return nil, err
	}
	moves := strings.Split(strings.TrimSpace(out), "\n")
	start := slices.IndexFunc(moves, func(move string) bool { return strings.HasPrefix(move, string(since)+" ") })
	var deltas []Delta
	for i := start - 1; i >= 0; i-- {
		from, _, _ := strings.Cut(moves[i+1], " ")
		to, how, _ := strings.Cut(moves[i], " ")
		if strings.HasPrefix(how, "commit:") || strings.HasPrefix(how, "commit (amend):") {
			step, err := r.Diff(ID(from), ID(to))
			if err != nil {
				return nil, err
			}
			deltas = append(deltas, step...)
		}
	}
	return deltas, nil
}
