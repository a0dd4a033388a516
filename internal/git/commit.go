package git

import (
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/byleave/byleave/refs"
)

// TipAt returns the last commit on tip's first-parent line that was made before a
// time, or "".
func (r *Repo) TipAt(tip refs.ID, at time.Time) (refs.ID, error) {
	out, err := r.git.Line("rev-list", "--first-parent", "--max-count=1", fmt.Sprint("--min-age=", at.Unix()-1), string(tip), "--")
	return refs.ID(out), err
}

// AuthorTime returns when a commit was first written. A rebase keeps that.
func (r *Repo) AuthorTime(commit refs.ID) (time.Time, error) {
	out, err := r.git.Line("rev-list", "--no-commit-header", "--max-count=1", "--format=%at", string(commit), "--")
	seconds, _ := strconv.ParseInt(out, 10, 64) // a commit without a date shows as 1970
	return time.Unix(seconds, 0), err
}

// An Author is who a commit says wrote it. Nothing verifies that.
type Author struct{ Name, Email string }

// Authors returns the authors of the commits from base to head, merges aside.
func (r *Repo) Authors(base, head refs.ID) (authors []Author, err error) {
	out, err := r.git.Output("rev-list", "--no-merges", "--no-commit-header", "--format=%an%x00%ae", string(head), "^"+string(base), "--")
	for line := range strings.Lines(out) {
		name, email, _ := strings.Cut(strings.TrimSuffix(line, "\n"), "\x00")
		authors = append(authors, Author{Name: name, Email: email})
	}
	return authors, err
}
