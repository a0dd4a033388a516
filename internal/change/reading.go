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
	added         lineSet
	unnumbered    bool // its lines are not where the file's are
}

// A Passage is some whole lines, without the last one's break.
type Passage struct {
	Line int // of the first, from 1; 0 if that is not known
	Text string
}

// A Finder yields passages of a text, each with the index of its first line.
type Finder func(text string) iter.Seq2[int, string]

// Gained returns the ways to read what the file gains. There is none if it ends
// up as no ordinary file. If it was too large to read, all of it is new.
func (f *File) Gained() (readings []Reading, err error) {
	if f.gained == nil {
		f.gained, err = readingsOf(f.Before, f.After, f.Vague)
	}
	return f.gained, err
}

// Lost is [File.Gained] for the change that would undo this one, so its lines
// have their old numbers.
func (f *File) Lost() (readings []Reading, err error) {
	if f.lost == nil && !f.Vague {
		f.lost, err = readingsOf(f.After, f.Before, false)
	}
	return f.lost, err
}

func readingsOf(from, to State, unnumbered bool) ([]Reading, error) {
	if !to.Mode.IsFile() || from.Mode.IsFile() && to.ID != "" && to.ID == from.ID {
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
	asText := newReading(text.EncodingOf(before).Clean(before), encoding.Clean(after))
	asText.Binary = text.IsBinary(after)
	asText.unnumbered = unnumbered
	if encoding == text.UTF8 {
		return []Reading{asText}, nil
	}
	// Two bytes in front would otherwise turn a script into unreadable UTF-16.
	asBytes := newReading(asciiRuns(before), asciiRuns(after))
	asBytes.Binary = true
	asBytes.unnumbered = true
	return []Reading{asText, asBytes}, nil
}

func newReading(before, after string) Reading {
	r := Reading{before: terminated(before), after: terminated(after)}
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
		for index, line := range find(r.added.text) {
			if !yield(r.numbered(Passage{Line: r.added.numbers[index], Text: line})) {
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
	for p := range Passages(find, r.after) {
		surplus[p.Text]++
		if r.gainsLineIn(p) {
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
			gained = append(gained, r.numbered(p))
		}
	}
	slices.SortStableFunc(gained, func(a, b Passage) int { return a.Line - b.Line })
	return slices.Values(gained)
}

// Passages yields all that find yields in a text.
func Passages(find Finder, text string) iter.Seq[Passage] {
	return func(yield func(Passage) bool) {
		for index, lines := range find(text) {
			if !yield(Passage{Line: index + 1, Text: lines}) {
				return
			}
		}
	}
}

func (r Reading) numbered(p Passage) Passage {
	if r.unnumbered {
		p.Line = 0
	}
	return p
}

func (r Reading) gainsLineIn(p Passage) bool {
	i, _ := slices.BinarySearch(r.added.numbers, p.Line)
	return i < len(r.added.numbers) && r.added.numbers[i] <= p.Line+strings.Count(p.Text, "\n")
}
