// Replay measures byleave on a repository's real history.
//
// Usage:
//
//	replay [-only PARTS] [-commits N] [-skip N] [-seeds N] [-keep DIR] [-lang L] [-v] BINARY DIR
//
// It takes the latest commits that change source files, and hands each to every
// part in a scratch repository that holds only the history before that commit.
// DIR is only read.
package main

import (
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"time"
)

// A part is one measurement.
type part interface {
	// play is given the scratch repository at the commit's parent, with an index
	// and no changes. It may leave the work tree in any state.
	play(s *scratch, c commit) error
	report(out io.Writer)
}

// A choosyPart has no use for most commits, which then need not be checked out.
type choosyPart interface{ wants(c commit) bool }

// parts lists the measurements, in the order in which they are reported.
var parts = []struct {
	name string
	make func(o options) part
}{
	{name: "commits", make: newCommitsPart},
	{name: "omissions", make: newOmissionsPart},
	{name: "seeds", make: newSeedsPart},
	{name: "context", make: newContextPart},
	{name: "tests", make: newTestsPart},
}

type options struct {
	binary, repo string
	only         []string
	language     string
	commits      int
	skip         int
	seeds        int
	check        checker
	keep         string // a folder for the checker's answers, or empty
	// detail takes a line for each case that went wrong.
	detail io.Writer
}

func main() {
	o := options{detail: io.Discard}
	var names []string
	for _, p := range parts {
		names = append(names, p.name)
	}
	only := flag.String("only", strings.Join(names, ","), "the `parts` to run")
	verbose := flag.Bool("v", false, "list each case that went wrong")
	flag.StringVar(&o.language, "lang", "", "the `language` whose commits are played (default: the one with the most files)")
	flag.IntVar(&o.commits, "commits", 100, "how many commits to play")
	flag.IntVar(&o.skip, "skip", 0, "how many of the latest commits to pass over")
	flag.IntVar(&o.seeds, "seeds", 2, "how many changes to seed at each commit")
	flag.StringVar(&o.keep, "keep", "", "keep the checker's answers in `folder`, so that a second run is quick")
	flag.Parse()
	o.only = strings.Split(*only, ",")
	if flag.NArg() != 2 || slices.ContainsFunc(o.only, func(name string) bool { return !slices.Contains(names, name) }) {
		fmt.Fprintln(os.Stderr, "usage: replay [flags] BINARY DIR")
		flag.PrintDefaults()
		os.Exit(2)
	}
	o.binary = flag.Arg(0)
	o.repo = flag.Arg(1)
	if *verbose {
		o.detail = os.Stdout
	}
	if err := replay(os.Stdout, o); err != nil {
		fmt.Fprintln(os.Stderr, "replay:", err)
		os.Exit(1)
	}
}

func replay(out io.Writer, o options) (err error) {
	s, err := newScratch(o.binary, o.repo)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, s.remove()) }()
	if o.language == "" {
		o.language, err = s.mainLanguage()
		if err != nil {
			return err
		}
	}
	o.check = checkerFor(o.language)
	commits, err := s.history(o)
	if err != nil {
		return err
	}
	var chosen []part
	for _, p := range parts {
		if slices.Contains(o.only, p.name) {
			chosen = append(chosen, p.make(o))
		}
	}
	for _, c := range commits {
		for _, p := range chosen {
			if choosy, ok := p.(choosyPart); ok && !choosy.wants(c) {
				continue
			}
			if err := s.startAt(c.parent); err != nil {
				return err
			}
			if err := p.play(s, c); err != nil {
				return fmt.Errorf("%s: %w", c, err)
			}
		}
	}
	fmt.Fprintf(out, "%s, %s: %d commits, from %.8s to %.8s\n", s.name, o.language, len(commits), commits[0].id, commits[len(commits)-1].id)
	for _, p := range chosen {
		p.report(out)
	}
	if s.sessions > 0 {
		row(out, "slowest stop, in CPU time", s.slowestStop.Round(time.Millisecond), "")
	}
	return nil
}

// A share counts how many of some cases had an outcome.
type share struct{ hits, all int }

func (s *share) add(hit bool) {
	s.all++
	if hit {
		s.hits++
	}
}

func (s share) String() string {
	if s.all == 0 {
		return "no cases"
	}
	return fmt.Sprintf("%d of %d (%.1f%%)", s.hits, s.all, 100*float64(s.hits)/float64(s.all))
}

// row prints one figure of the report, and its target if it has one.
func row(out io.Writer, name string, figure any, target string) {
	fmt.Fprintln(out, strings.TrimRight(fmt.Sprintf("  %-50s %-24v %s", name, figure, target), " "))
}
