package main

import (
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
)

// A trial is a made-up change. The checker says whether it breaks anything.
type trial struct {
	kind    string
	subject string // what it does, for the list of what went wrong
	edits   []edit
	// inside reports whether a fault is in the function that was changed, and so in no reference to it.
	inside func(fault) bool
}

// breaksIn returns the faults that are on lines which the trial leaves as they were.
// A trial that does not parse has none: its fault is its own, wherever that is reported.
func (t trial) breaksIn(faults []fault) []fault {
	if slices.ContainsFunc(faults, fault.isSyntax) {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(faults), func(f fault) bool {
		i := slices.IndexFunc(t.edits, func(e edit) bool { return e.path == f.Path })
		return i >= 0 && !slices.Contains(trimmedLines(t.edits[i].before), f.Text) || t.inside != nil && t.inside(f)
	})
}

// A tally compares what the hook said at stop with what the checker did.
type tally struct {
	options
	kinds                   map[string]*kindTally
	named, byLine, sentBack share
	// faulty counts the trials whose only faults are in the code that they wrote.
	faulty int
}

type kindTally struct{ named, sentBack share }

func newTally(o options) tally { return tally{options: o, kinds: map[string]*kindTally{}} }

// try plays a trial from the commit's parent. Faults on the lines of known do not count.
func (t *tally) try(s *scratch, c commit, made trial, known []fault) error {
	if err := s.startAt(c.parent); err != nil {
		return err
	}
	o, err := s.session(made.edits)
	if err != nil {
		return err
	}
	faults, err := t.faults(s, c, made.edits)
	if err != nil {
		return err
	}
	faults = newFaults(faults, known)
	broken := made.breaksIn(faults)
	if verdict := t.count(made.kind, o.stop, faults, broken); verdict != "" {
		fmt.Fprintf(t.detail, "%s: %s, on %.8s: %s\n", verdict, made.kind, c.parent, made.subject)
		for _, f := range broken[:min(len(broken), 3)] {
			fmt.Fprintf(t.detail, "  %s\n    %.160s\n", f, f.Text)
		}
		fmt.Fprintf(t.detail, "%s%s\n", o.stop, o.notice)
	}
	return nil
}

// count adds one trial, and says what went wrong in it, if anything did.
func (t *tally) count(kind, stop string, faults, broken []fault) string {
	if t.kinds[kind] == nil {
		t.kinds[kind] = new(kindTally)
	}
	switch {
	case len(broken) > 0:
		// A call that spans lines is reported at its start by some checkers, and at its end by others.
		named := slices.ContainsFunc(broken, func(f fault) bool { return strings.Contains(stop, "  "+f.Path+":") })
		t.named.add(named)
		t.kinds[kind].named.add(named)
		t.byLine.add(slices.ContainsFunc(broken, func(f fault) bool { return strings.Contains(stop, fmt.Sprintf("  %s:%d:", f.Path, f.Line)) }))
		if !named {
			return "missed"
		}
	case len(faults) == 0:
		t.sentBack.add(stop != "")
		t.kinds[kind].sentBack.add(stop != "")
		if stop != "" {
			return "sent back"
		}
	default:
		t.faulty++
	}
	return ""
}

func (t *tally) print(out io.Writer, origin string) {
	row(out, origin+" breaks named at stop", t.named, "target: 90% or more")
	row(out, "  with a line that the checker gives", t.byLine, "")
	row(out, origin+" compatible changes sent back", t.sentBack, "target: 4% or less")
	row(out, origin+" changes left out, as faulty in themselves", t.faulty, "")
	for _, kind := range slices.Sorted(maps.Keys(t.kinds)) {
		row(out, "  "+kind, "named "+t.kinds[kind].named.String(), "sent back "+t.kinds[kind].sentBack.String())
	}
}
