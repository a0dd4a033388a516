package main

import (
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"text/tabwriter"
	"unicode/utf8"

	"github.com/byleave/byleave/internal/change"
	"github.com/byleave/byleave/internal/graph"
)

// A trial asks byleave and an oracle about pairs of files, and keeps the score.
type trial struct {
	out      io.Writer
	oracle   oracle
	verbose  bool
	isScript bool
	tallies  map[string]*tally // by the kind of edit
	files    int
	refused  int // edits after which the oracle could not parse the file

	// The symbols of the last old file, which many edits share.
	outlined file
	known    map[string]bool
}

type tally struct {
	edits, changing  int // pairs of files; those in which some symbol changed
	symbols, changed int
	missed, alarms   int // symbols on which byleave and the oracle disagree
}

func (t *trial) parse(f file) (*program, error) {
	root, err := t.oracle.parse(f)
	if root == nil || err != nil {
		return nil, err
	}
	return newProgram(f, root, t.isScript), nil
}

func (t *trial) compareEdited(files []file, e *editor, edits int) error {
	const smallest, largest, streak = 300, 2500, 25
	files = slices.DeleteFunc(files, func(f file) bool { return len(f.text) < smallest || len(f.text) > largest || !isASCII(f.text) })
	used := map[string]bool{}
	for done := 0; done < edits; {
		if len(files) == 0 {
			return errors.New("no small file both parses and has symbols")
		}
		i := e.random.IntN(len(files))
		before, err := t.parse(files[i])
		if err != nil {
			return err
		}
		if before == nil || len(before.declarations) == 0 || len(before.items) == 0 {
			files = slices.Delete(files, i, i+1)
			continue
		}
		used[before.path] = true
		judged, err := t.editRepeatedly(before, e, min(streak, edits-done))
		if err != nil {
			return err
		}
		done += judged
	}
	t.files = len(used)
	return nil
}

// editRepeatedly tries some edits of one file, and returns how many were valid.
// It sometimes goes on from the result, so that the old side is odd too.
func (t *trial) editRepeatedly(before *program, e *editor, tries int) (judged int, err error) {
	for range tries {
		kind, edited := e.edit(before)
		if edited == before.text {
			continue
		}
		after, err := t.parse(file{path: before.path, text: edited})
		if err != nil {
			return 0, err
		}
		if after == nil {
			t.refused++
			continue
		}
		if err := t.compare(kind, before, after); err != nil {
			return 0, err
		}
		judged++
		if e.random.IntN(3) == 0 && isASCII(edited) && !strings.Contains(edited, "\r\n") && len(after.declarations) > 0 && len(after.items) > 0 {
			before = after
		}
	}
	return judged, nil
}

func isASCII(s string) bool {
	return !strings.ContainsFunc(s, func(r rune) bool { return r >= utf8.RuneSelf })
}

func (t *trial) compareFormatted(files []file, dir string) error {
	for _, f := range files {
		formatted, err := readFile(dir, f.path)
		if err != nil {
			return err
		}
		if formatted == f {
			continue
		}
		before, errBefore := t.parse(f)
		after, errAfter := t.parse(formatted)
		if err := errors.Join(errBefore, errAfter); err != nil {
			return err
		}
		if before == nil || after == nil {
			t.refused++
			continue
		}
		t.files++
		if err := t.compare("formatter", before, after); err != nil {
			return err
		}
	}
	return nil
}

func (t *trial) compare(kind string, before, after *program) error {
	known, errKnown := t.symbolsOf(before.file)
	touched, errTouched := touchedBy(before.file, after.file)
	if err := errors.Join(errKnown, errTouched); err != nil {
		return err
	}
	if t.tallies[kind] == nil {
		t.tallies[kind] = new(tally)
	}
	score := t.tallies[kind]
	changed := score.changed
	var missed, alarms []string
	for _, name := range before.symbols() {
		if !known[name] { // no policy could name it
			continue
		}
		score.symbols++
		differs := before.differs(after, name)
		if differs {
			score.changed++
		}
		switch {
		case differs && !touched[name]:
			missed = append(missed, name)
		case !differs && touched[name]:
			alarms = append(alarms, name)
		}
	}
	score.edits++
	score.changing += min(score.changed-changed, 1)
	score.missed += len(missed)
	score.alarms += len(alarms)
	t.show("MISSED", missed, before.file, after.file)
	if t.verbose {
		t.show("false alarm", alarms, before.file, after.file)
	}
	return nil
}

// symbolsOf returns the names that byleave finds in a file.
func (t *trial) symbolsOf(f file) (map[string]bool, error) {
	if f == t.outlined {
		return t.known, nil
	}
	outline, err := graph.Outline(f.path, []byte(f.text))
	t.outlined = f
	t.known = map[string]bool{}
	for _, s := range outline.Shapes {
		t.known[s.Name] = true
	}
	return t.known, err
}

// touchedBy returns the symbols that would need a grant if they were protected.
func touchedBy(before, after file) (map[string]bool, error) {
	f := change.File{Path: before.path, Before: change.Of([]byte(before.text)), After: change.Of([]byte(after.text))}
	touches, err := f.Touched()
	touched := map[string]bool{}
	for _, touch := range touches {
		for _, s := range touch.Within {
			touched[s.Name] = true
		}
	}
	return touched, err
}

// show prints the symbols on which the two disagree, with the text around the edit.
func (t *trial) show(verdict string, names []string, before, after file) {
	if len(names) == 0 {
		return
	}
	const margin = 50
	var head, tail int
	shortest := min(len(before.text), len(after.text))
	for head < shortest && before.text[head] == after.text[head] {
		head++
	}
	for tail < shortest-head && before.text[len(before.text)-1-tail] == after.text[len(after.text)-1-tail] {
		tail++
	}
	excerpt := func(f file) string { return f.text[max(head-margin, 0) : len(f.text)-max(tail-margin, 0)] }
	fmt.Fprintf(t.out, "%s in %s: %s\n  - %.400q\n  + %.400q\n", verdict, before.path, strings.Join(names, ", "), excerpt(before), excerpt(after))
}

func (t *trial) report(language string) (total tally) {
	fmt.Fprintf(t.out, "%s: %d files; %d more versions were not valid\n", language, t.files, t.refused)
	table := tabwriter.NewWriter(t.out, 0, 0, 2, ' ', tabwriter.AlignRight)
	fmt.Fprintln(table, "\tedits\tthat change a symbol\tsymbols changed\tmissed\tsymbols unchanged\tfalse alarms\t")
	row := func(kind string, s tally) {
		fmt.Fprintf(table, "%s\t%d\t%d\t%d\t%d\t%d\t%d\t\n", kind, s.edits, s.changing, s.changed, s.missed, s.symbols-s.changed, s.alarms)
	}
	for _, kind := range slices.Sorted(maps.Keys(t.tallies)) {
		s := t.tallies[kind]
		row(kind, *s)
		total.edits += s.edits
		total.changing += s.changing
		total.symbols += s.symbols
		total.changed += s.changed
		total.missed += s.missed
		total.alarms += s.alarms
	}
	row("all", total)
	table.Flush()
	return total
}
