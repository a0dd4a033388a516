package change

import (
	"fmt"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/sergi/go-diff/diffmatchpatch"

	"github.com/byleave/byleave/internal/text"
)

// A line is one line of a diff.
type line struct {
	op   diffmatchpatch.Operation
	text string // with its line break, if it has one
}

// A numbering gives each distinct line a number, from 0 up.
type numbering map[string]int

func (n numbering) of(s string) []int {
	numbers := make([]int, 0, strings.Count(s, "\n")+1)
	for line := range strings.Lines(s) {
		number, known := n[line]
		if !known {
			number = len(n)
			n[line] = number
		}
		numbers = append(numbers, number)
	}
	return numbers
}

// align pairs the lines of two texts, given their numbers, and returns each
// line's fate. Past its time limit the alignment gets coarser, which may change
// how a diff looks and must never change a verdict.
func align(before, after []int, limit time.Duration) []diffmatchpatch.Operation {
	differ := diffmatchpatch.New()
	differ.DiffTimeout = limit
	ops := make([]diffmatchpatch.Operation, 0, max(len(before), len(after)))
	for _, run := range differ.DiffMainRunes(asRunes(before), asRunes(after), false) {
		for range utf8.RuneCountInString(run.Text) {
			if run.Type == diffmatchpatch.DiffEqual && before[0] != after[0] {
				ops = append(ops, diffmatchpatch.DiffDelete, diffmatchpatch.DiffInsert)
			} else {
				ops = append(ops, run.Type)
			}
			if run.Type != diffmatchpatch.DiffInsert {
				before = before[1:]
			}
			if run.Type != diffmatchpatch.DiffDelete {
				after = after[1:]
			}
		}
	}
	return ops
}

// asRunes codes lines for the differ, which takes only valid characters. A file
// can have more distinct lines than there are, so two may share one.
func asRunes(numbers []int) []rune {
	const first = 0xE000 // past the surrogates
	runes := make([]rune, len(numbers))
	for i, number := range numbers {
		runes[i] = rune(first + number%(utf8.MaxRune+1-first))
	}
	return runes
}

func cutLine(s string) (first, rest string) {
	if i := strings.IndexByte(s, '\n'); i >= 0 {
		return s[:i+1], s[i+1:]
	}
	return s, ""
}

// Diff returns the hunks of a unified diff between two contents, in which every
// byte that differs shows. UTF-16 and UTF-32 show as text, after a line that
// says so.
func Diff(before, after []byte) string {
	was := text.EncodingOf(before)
	is := text.EncodingOf(after)
	diff := hunks(diffLines(was.Decode(before), is.Decode(after), 2*time.Second))
	switch {
	case was != is && len(before) > 0 && len(after) > 0:
		return fmt.Sprintf("\\ Encoded as %s, was %s\n%s", is, was, diff)
	case diff != "" && is != text.UTF8:
		return fmt.Sprintf("\\ Encoded as %s\n%s", is, diff)
	case diff != "" && was != text.UTF8:
		return fmt.Sprintf("\\ Was encoded as %s\n%s", was, diff)
	}
	return diff
}

func diffLines(before, after string, limit time.Duration) []line {
	numbers := numbering{}
	ops := align(numbers.of(before), numbers.of(after), limit)
	lines := make([]line, len(ops))
	for i, op := range ops {
		lines[i].op = op
		if op != diffmatchpatch.DiffInsert {
			lines[i].text, before = cutLine(before)
		}
		if op != diffmatchpatch.DiffDelete {
			lines[i].text, after = cutLine(after)
		}
	}
	return lines
}

func hunks(lines []line) string {
	const context = 3
	changed := func(l line) bool { return l.op != diffmatchpatch.DiffEqual }
	var out, hunk strings.Builder
	var oldAt, newAt, oldCount, newCount int
	flush := func() {
		if hunk.Len() > 0 {
			fmt.Fprintf(&out, "@@ -%d,%d +%d,%d @@\n%s", oldAt+min(oldCount, 1), oldCount, newAt+min(newCount, 1), newCount, hunk.String())
		}
		hunk.Reset()
		oldAt += oldCount
		newAt += newCount
		oldCount = 0
		newCount = 0
	}
	for i, l := range lines {
		if !slices.ContainsFunc(lines[max(0, i-context):min(len(lines), i+context+1)], changed) {
			flush()
			oldAt++
			newAt++
			continue
		}
		if l.op != diffmatchpatch.DiffInsert {
			oldCount++
		}
		if l.op != diffmatchpatch.DiffDelete {
			newCount++
		}
		hunk.WriteByte("- +"[l.op+1])
		hunk.WriteString(l.text)
		if !strings.HasSuffix(l.text, "\n") {
			hunk.WriteString("\n\\ No newline at end of file\n")
		}
	}
	flush()
	return out.String()
}
