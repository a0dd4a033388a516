package permit

import (
	"slices"
	"strings"
	"sync"

	"github.com/byleave/byleave/grants"
	"github.com/byleave/byleave/internal/cache"
	"github.com/byleave/byleave/internal/git"
	"github.com/byleave/byleave/internal/judge"
	"github.com/byleave/byleave/internal/ledger"
	"github.com/byleave/byleave/refs"
)

// Trailers returns the task ids, or prefixes of them, that the commits from base
// to head name, the latest first. The hook asks on every edit, so the last answer
// is remembered.
func Trailers(repo *git.Repo, base, head refs.ID) ([]string, error) {
	if head == "" || head == base {
		return nil, nil
	}
	answer, err := cache.Remember(repo.CachePath(repo.Name(), "trailers"), string(base)+" "+string(head), func() (string, error) {
		commits, err := repo.Commits(refs.Walk{From: head, Exclude: base})
		return strings.Join(TrailersOf(commits), " "), err
	})
	return strings.Fields(answer), err
}

// TrailersOf is [Trailers] for commits that have been read.
func TrailersOf(commits []refs.Commit) (tasks []string) {
	for _, c := range commits {
		for _, task := range TrailersIn(c.Message) {
			if !slices.Contains(tasks, task) {
				tasks = append(tasks, task)
			}
		}
	}
	return tasks
}

// TrailersIn is [Trailers] for one message. A trailer is a line of its own, which
// a squash may have indented and moved to the middle.
func TrailersIn(message string) (tasks []string) {
	for line := range strings.Lines(message) {
		key, value, _ := strings.Cut(strings.TrimSpace(line), ":")
		if words := strings.Fields(value); len(words) == 1 && strings.EqualFold(key, judge.TaskTrailer) {
			tasks = append(tasks, strings.ToLower(words[0]))
		}
	}
	return tasks
}

// FullTaskIDs expands prefixes by the grant log, since no verdict may rest on the
// board. A prefix that fits no task there, or several, names nothing.
func FullTaskIDs(log *grants.Log, prefixes []string) (ids []string, err error) {
	known := sync.OnceValues(log.Tasks)
	for _, id := range prefixes {
		id = strings.ToLower(id)
		if !ledger.IsID(id, 16) {
			tasks, err := known()
			if err != nil {
				return nil, err
			}
			id, _ = ledger.Pick(tasks, id, "task", "")
		}
		if id != "" && !slices.Contains(ids, id) {
			ids = append(ids, id)
		}
	}
	return ids, nil
}
