// Package query answers the questions that people and agents ask about code.
//
// Each question is one file: a function that takes a checkout, brings its index
// up to date and returns a typed answer. The answer is its own JSON, and its Show
// method writes it as bounded text, so the command line and the MCP server say
// the same thing. No question needs a policy, and none makes a verdict.
package query

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/byleave/byleave/internal/checkout"
	"github.com/byleave/byleave/internal/graph"
	"github.com/byleave/byleave/internal/policy"
	"github.com/byleave/byleave/internal/remote"
	"github.com/byleave/byleave/internal/text"
)

// A Style says how an answer is shown. The zero Style is plain and bounded.
type Style struct {
	text.Palette
	All bool // show lists in full
}

// truncate returns the start of a list, and how many items that leaves out.
func truncate[T any](s Style, list []T, limit int) (shown []T, rest int) {
	if s.All || len(list) <= limit {
		return list, 0
	}
	return list[:limit], len(list) - limit
}

// section writes a heading and at most limit items, or nothing if there are none.
func section[T any](w io.Writer, s Style, heading string, list []T, limit int, line func(T) string) {
	if len(list) == 0 {
		return
	}
	fmt.Fprintf(w, "\n%s\n", s.Bold(heading+":"))
	shown, rest := truncate(s, list, limit)
	for _, item := range shown {
		fmt.Fprintln(w, " ", line(item))
	}
	if rest > 0 {
		fmt.Fprintln(w, " ", s.more(rest))
	}
}

// oneLine returns the start of a user's text as one line.
func oneLine(prose string, limit int) string {
	return text.Line(text.Cut(strings.Join(strings.Fields(prose), " "), limit))
}

// noted returns an item with a note in brackets, if there is one.
func (s Style) noted(item, note string) string {
	if note == "" {
		return text.Line(item)
	}
	return text.Line(item) + "  " + s.Dim("("+text.Line(note)+")")
}

func (s Style) more(n int) string { return s.Dim(fmt.Sprintf("… and %d more", n)) }

func (s Style) risk(r graph.Risk) string {
	switch label := string(r) + " risk"; r {
	case graph.High:
		return s.Red(label)
	case graph.Medium:
		return s.Yellow(label)
	default:
		return s.Green(label)
	}
}

// policyOf returns the work tree's policy, or the defaults where there is none.
func policyOf(c *checkout.Checkout) (p *policy.Policy, exists bool, err error) {
	p, err = c.Policy()
	if errors.Is(err, checkout.ErrNoPolicy) {
		return policy.Default(), false, nil
	}
	return p, err == nil, err
}

// FetchLogs brings the board and the grants up to date. An answer about code is
// worth having without them, so a dead or slow remote is only a warning.
func FetchLogs(c *checkout.Checkout) {
	if c.Remote() == "" {
		return
	}
	// A checkout's context cannot be changed, so the time limit needs a second checkout.
	ctx, cancel := context.WithTimeout(c.Context(), 5*time.Second)
	defer cancel()
	limited, err := checkout.Open(ctx, c.Env)
	if err == nil {
		defer limited.Close()
		if _, exists, _ := policyOf(limited); exists {
			_, err = remote.Fetch(limited)
		}
	}
	if err != nil {
		cause, _, _ := strings.Cut(err.Error(), "\n")
		c.Notifyf("tasks and grants are as this clone last saw them: %s", text.Cut(cause, 200))
	}
}
