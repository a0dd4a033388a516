package change

import (
	"bytes"
	"errors"
	"iter"
	"slices"
	"strings"

	"github.com/byleave/byleave/internal/text"
	"github.com/byleave/byleave/refs"
)

// A Reading is a change of content taken as text, for rules to search what it gains.
type Reading struct {
	// Binary is set if the content is not meant as text. A program may still run it.
	Binary bool

	before, after string
	added         Added
}

// A Passage is some whole lines, without the last one's break.
type Passage struct {
	Line int // of the first, from 1
	Text string
}

// A Finder yields passages of a text, each with the index of its first line.
type Finder func(text string) iter.Seq2[int, string]

// Readings returns the ways to read what is gained between two states; with the
// states swapped, that is what is lost. There is none if to is no ordinary file.
// If from is too large to read, all of to is gained.
func Readings(from, to State) ([]Reading, error) {
	if !to.Mode.IsFile() {
		return nil, nil
	}
	after, err := to.Content()
	if err != nil {
		return nil, err
	}
	var before []byte
	if from.Mode.IsFile() {
		if before, err = from.Content(); err != nil && !errors.Is(err, refs.ErrTooLarge) {
			return nil, err
		}
	}
	encoding := text.EncodingOf(after)
	readings := []Reading{newReading(text.EncodingOf(before).Clean(before), encoding.Clean(after), text.IsBinary(after))}
	if encoding != text.UTF8 {
		// Two bytes in front would otherwise turn a script into unreadable UTF-16.
		readings = append(readings, newReading(asciiRuns(before), asciiRuns(after), true))
	}
	return readings, nil
}

func newReading(before, after string, binary bool) Reading {
	r := Reading{Binary: binary, before: terminated(before), after: terminated(after)}
	r.added = addedLines(r.before, r.after)
	return r
}

// asciiRuns returns the stretches of plain ASCII in data, one to a line, as the
// strings command does.
func asciiRuns(data []byte) string {
	const shortest = 4
	var b strings.Builder
	for run := range bytes.FieldsFuncSeq(data, func(r rune) bool { return r > '~' || r < ' ' && r != '\t' }) {
		if len(run) >= shortest {
			b.Write(run)
			b.WriteByte('\n')
		}
	}
	return b.String()
}

// NewLines yields what find yields among the lines that are gained.
func (r Reading) NewLines(find Finder) iter.Seq[Passage] {
	return func(yield func(Passage) bool) {
		for index, line := range find(r.added.Text) {
			if !yield(Passage{Line: r.added.Numbers[index], Text: line}) {
				return
			}
		}
	}
}

// NewPassages yields what find yields in the whole text, as often as it occurs
// more than before. So a passage can be new because a line has gone from it.
func (r Reading) NewPassages(find Finder) iter.Seq[Passage] {
	surplus := map[string]int{}
	var withNewLines, others []Passage
	for index, lines := range find(r.after) {
		surplus[lines]++
		if p := (Passage{Line: index + 1, Text: lines}); r.gainsLineIn(p) {
			withNewLines = append(withNewLines, p)
		} else {
			others = append(others, p)
		}
	}
	if len(surplus) > 0 {
		for _, lines := range find(r.before) {
			surplus[lines]--
		}
	}
	// Of several equal passages, one with a new line in it is the new one.
	var gained []Passage
	for _, p := range slices.Concat(withNewLines, others) {
		if surplus[p.Text] > 0 {
			surplus[p.Text]--
			gained = append(gained, p)
		}
	}
	slices.SortFunc(gained, func(a, b Passage) int { return a.Line - b.Line })
	return slices.Values(gained)
}

func (r Reading) gainsLineIn(p Passage) bool {
	i, _ := slices.BinarySearch(r.added.Numbers, p.Line)
	return i < len(r.added.Numbers) && r.added.Numbers[i] <= p.Line+strings.Count(p.Text, "\n")
}
