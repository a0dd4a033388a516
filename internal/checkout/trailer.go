package checkout

import (
	"strings"

	"github.com/byleave/byleave/internal/judge"
	"github.com/byleave/byleave/refs"
)

// Trailers returns the task ids, or prefixes of them, that the commits from base
// to head name. A squashed message has them indented, in its middle.
func (c *Checkout) Trailers(base, head refs.ID) (tasks []string, err error) {
	if head == "" {
		return nil, nil
	}
	commits, err := c.Repo.Commits(refs.Walk{From: head, Exclude: base})
	for _, commit := range commits {
		tasks = append(tasks, TrailersIn(commit.Message)...)
	}
	return unique(tasks), err
}

// TrailersIn is [Checkout.Trailers] for one commit message.
func TrailersIn(message string) (tasks []string) {
	for line := range strings.Lines(message) {
		key, value, _ := strings.Cut(strings.TrimSpace(line), ":")
		value = strings.ToLower(strings.TrimSpace(value))
		if strings.EqualFold(key, judge.TaskTrailer) && value != "" {
			tasks = append(tasks, value)
		}
	}
	return tasks
}
