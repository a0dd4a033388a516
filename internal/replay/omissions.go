package main

import (
	"io"
	"math"
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/sergi/go-diff/diffmatchpatch"

	"github.com/byleave/byleave/internal/change"
	"github.com/byleave/byleave/internal/graph"
	"github.com/byleave/byleave/internal/graph/lang"
)

// An omissionsPart plays commits that change a declaration and its users, with one
// user's file left out, and with one hunk of such a file left out.
type omissionsPart struct{ tally }

func newOmissionsPart(o options) part { return &omissionsPart{newTally(o)} }

func (p *omissionsPart) report(out io.Writer) { p.print(out, "real") }

func (p *omissionsPart) wants(c commit) bool { return omissions(c, p.language) != nil }

func (p *omissionsPart) play(s *scratch, c commit) error {
	before, err := p.faults(s, c, nil)
	if err != nil {
		return err
	}
	for _, e := range c.edits {
		if err := s.write(e.path, e.after); err != nil {
			return err
		}
	}
	after, err := p.faults(s, c, c.edits)
	if err != nil {
		return err
	}
	for _, t := range omissions(c, p.language) {
		if err := p.try(s, c, t, slices.Concat(before, after)); err != nil {
			return err
		}
	}
	return nil
}

// A hunk is a run of lines that an edit replaces. An equal one replaces them with themselves.
type hunk struct{ before, after string }

// A use is a hunk that changes a line which names a declaration that another file alters.
type use struct{ edit, hunk int }

func omissions(c commit, language string) (trials []trial) {
	altered := make([][]string, len(c.edits))
	for i, e := range c.edits {
		if inLanguage(e.path, language) {
			altered[i] = alteredNames(e)
		}
	}
	hunks := make([][]hunk, len(c.edits))
	var uses []use
	for i, e := range c.edits {
		words := lang.Vocabulary{}
		for _, name := range slices.Concat(slices.Concat(altered[:i]...), slices.Concat(altered[i+1:]...)) {
			words[name] = true
		}
		if len(words) == 0 || e.before == nil || e.after == nil || !inLanguage(e.path, language) {
			continue
		}
		hunks[i] = hunksOf(e)
		for j, h := range hunks[i] {
			if h.before != h.after && words.In([]byte(h.before)) {
				uses = append(uses, use{edit: i, hunk: j})
			}
		}
	}
	if uses == nil {
		return nil
	}
	random := randomFor(c)
	caller := uses[random.IntN(len(uses))].edit
	call := uses[random.IntN(len(uses))]
	trials = append(trials, trial{
		kind:    "a caller left out",
		subject: c.String() + " without " + c.edits[caller].path,
		edits:   slices.Delete(slices.Clone(c.edits), caller, caller+1),
	})
	edits := slices.Clone(c.edits)
	edits[call.edit].after = allBut(hunks[call.edit], call.hunk)
	if call.edit == caller && slices.Equal(edits[caller].after, edits[caller].before) {
		return trials // it is the same trial
	}
	if unreadable(edits[call.edit]) > unreadable(c.edits[call.edit]) {
		return trials // the hunk held one of two brackets
	}
	return append(trials, trial{kind: "one call left out", subject: c.String() + " without a hunk of " + edits[call.edit].path, edits: edits})
}

// unreadable counts the syntax errors that an edit leaves.
func unreadable(e edit) int {
	outline, _ := graph.Outline(e.path, e.after) // then there are none to count
	if outline.Broken {
		return math.MaxInt
	}
	return len(outline.Unread)
}

// randomFor makes the same choices whenever a commit is played.
func randomFor(c commit) *rand.Rand { return rand.New(rand.NewChaCha8([32]byte([]byte(c.id)))) }

// alteredNames returns the declarations that an edit removes, or changes other than in the body of a function.
func alteredNames(e edit) (names []string) {
	state := func(content []byte) change.State {
		if content == nil {
			return change.State{}
		}
		return change.Of(content)
	}
	touched, _ := (&change.File{Path: e.path, Before: state(e.before), After: state(e.after)}).Touched() // then it alters none
	for _, t := range touched {
		name := strings.TrimSuffix(strings.TrimSuffix(t.Name, ".__init__"), ".constructor")
		isType := t.Kind == lang.Type || t.Kind == lang.Interface // which changes with its members
		if t.How != change.Addition && (t.How != change.Body || isType) {
			names = append(names, lang.LastName(name))
		}
	}
	return names
}

func hunksOf(e edit) (hunks []hunk) {
	differ := diffmatchpatch.New()
	differ.DiffTimeout = 0
	before, after, lines := differ.DiffLinesToRunes(string(e.before), string(e.after))
	var open hunk
	for _, d := range differ.DiffCharsToLines(differ.DiffMainRunes(before, after, false), lines) {
		switch d.Type {
		case diffmatchpatch.DiffDelete:
			open.before += d.Text
		case diffmatchpatch.DiffInsert:
			open.after += d.Text
		case diffmatchpatch.DiffEqual:
			hunks = append(hunks, open, hunk{before: d.Text, after: d.Text})
			open = hunk{}
		}
	}
	return append(hunks, open)
}

// allBut returns the content with every hunk but one applied.
func allBut(hunks []hunk, left int) (content []byte) {
	for i, h := range hunks {
		if i == left {
			content = append(content, h.before...)
		} else {
			content = append(content, h.after...)
		}
	}
	return content
}
