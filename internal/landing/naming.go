package landing

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/byleave/byleave/grants"
	"github.com/byleave/byleave/internal/checkout"
	"github.com/byleave/byleave/internal/ledger"
	"github.com/byleave/byleave/internal/text"
	"github.com/byleave/byleave/refs"
)

// name tells a bearer which tasks and source branches the change names.
func (l *Landing) name(b *checkout.Bearer) error {
	tasks, err := l.c.Trailers(l.Base, l.Head)
	if err != nil {
		return err
	}
	var heads []refs.ID
	switch b.Branches = l.request.Sources; {
	case len(b.Branches) > 0:
	case l.request.Base != "":
		heads, b.Branches, err = l.origins()
	case l.request.Guess:
		b.Branches, err = l.guess(b.Log)
	}
	if err != nil {
		return err
	}
	for _, head := range heads {
		// A squash may have dropped the trailers that the request's commits had.
		more, err := l.c.Trailers(l.Base, head)
		if err != nil {
			return err
		}
		tasks = append(tasks, more...)
	}
	b.Tasks, err = FullTaskIDs(b.Log, append(tasks, l.request.Tasks...))
	return err
}

// FullTaskIDs expands prefixes by the grant log, since no verdict may rest on the
// board. A prefix that fits no task there, or several, names nothing.
func FullTaskIDs(log *grants.Log, prefixes []string) (ids []string, err error) {
	var known []string
	for _, id := range prefixes {
		id = strings.ToLower(id)
		if !ledger.IsID(id, 16) {
			if known == nil {
				if known, err = log.Tasks(); err != nil {
					return nil, err
				}
			}
			id, _ = ledger.Pick(known, id, "task", "")
		}
		if id != "" && !slices.Contains(ids, id) {
			ids = append(ids, id)
		}
	}
	return ids, nil
}

// guess returns the branch that the head goes by in this clone, if the base
// remote has that branch at that commit. A fork's branch is not there.
func (l *Landing) guess(log *grants.Log) (branches []string, err error) {
	name := l.branchIn(l.request.Head)
	if name == "" || name == "HEAD" {
		if name, err = l.c.Repo.Branch(); err != nil {
			return nil, err
		}
	}
	if entries, err := log.ForBranch(name); err != nil || len(entries) == 0 {
		return nil, err
	}
	if l.Remote != "" {
		tips, err := l.c.Repo.RemoteBranches(l.Remote)
		if err != nil {
			return nil, err
		}
		if tips[name] != l.Head {
			l.c.Notifyf("there are grants for the branch %s, but the base remote's is not at this head; if it is no fork's, push it, or pass --source %s",
				name, text.Shell(name))
			return nil, nil
		}
	}
	return []string{name}, nil
}

// origins traces a push or a queued change: to the heads of the pull requests
// that it merges, and to the base remote's own branches that stand at those or,
// after a fast-forward, at its head. A fork's branch is not among them.
func (l *Landing) origins() (heads []refs.ID, branches []string, err error) {
	if heads, branches, err = l.merged(); err != nil || l.Remote == "" {
		return nil, branches, err
	}
	tips, err := l.c.Repo.RemoteBranches(l.Remote)
	for name, tip := range tips {
		if name != l.Target && (slices.Contains(heads, tip) || tip == l.Head) {
			branches = append(branches, name)
		}
	}
	slices.Sort(branches)
	return heads, slices.Compact(branches), err
}

// branchIn returns the branch that a revision such as origin/fix may name.
func (l *Landing) branchIn(rev string) string {
	for _, prefix := range []string{"refs/heads/", "refs/remotes/", cmp.Or(l.Remote, l.c.Repo.Settings().Remote) + "/"} {
		rev = strings.TrimPrefix(rev, prefix)
	}
	return rev
}

var mergeSubject = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`\AMerge (?:pull request #\d+ from ([^/\s]+)/(\S+)|(?:branch '|remote-tracking branch 'origin/)(\S+)'(?: into \S+)?\z)`)
})

// MergedBranch returns the source branch that git or a forge has named in the
// message of a merge commit, with the owner of its repository if that is given.
func MergedBranch(c refs.Commit) (owner, branch string) {
	if m := mergeSubject().FindStringSubmatch(c.Subject()); m != nil && len(c.Parents) > 1 {
		return m[1], m[2] + m[3]
	}
	return "", ""
}

// maxMerged bounds the pull requests that are traced for one push.
const maxMerged = 20

// merged reads the messages that forges and git write for a merge. Before a
// change lands its author controls those, so then only the queue's word counts.
func (l *Landing) merged() (heads []refs.ID, branches []string, err error) {
	numbers := []int{l.request.PR}
	if l.Landed {
		commits, err := l.c.Repo.Commits(refs.Walk{From: l.Head, Exclude: l.Base, FirstParent: true, Limit: maxMerged})
		if err != nil {
			return nil, nil, err
		}
		number := regexp.MustCompile(`\AMerge pull request #(\d+) |\A.*\(#(\d+)\)(?:\n|\z)|\nSee merge request \S*!(\d+)`)
		for _, commit := range commits {
			if m := number.FindStringSubmatch(commit.Message); m != nil {
				n, _ := strconv.Atoi(m[1] + m[2] + m[3]) // one too large is no request
				numbers = append(numbers, n)
			}
			if owner, branch := MergedBranch(commit); branch != "" && (owner == "" || owner == l.request.Owner) {
				branches = append(branches, branch)
			}
		}
	}
	for _, n := range numbers {
		if n <= 0 || l.Remote == "" {
			continue
		}
		head, err := l.fetchPR(n)
		if err != nil {
			return nil, nil, err
		}
		if head != "" {
			heads = append(heads, head)
		}
	}
	return heads, branches, nil
}
