package change

import (
	"fmt"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/sergi/go-diff/diffmatchpatch"
)

func unix(content []byte) string { return strings.ReplaceAll(string(content), "\r\n", "\n") }

// A line is one line of a diff.
type line struct {
	op   diffmatchpatch.Operation
	text string // with its line break, if it has one
}

// diffLines aligns two texts. Past its time limit the alignment gets coarser,
// which may change how a diff looks and must never change a verdict.
func diffLines(before, after string, limit time.Duration) []line {
	differ := diffmatchpatch.New()
	differ.DiffTimeout = limit
	a, b, _ := differ.DiffLinesToRunes(before, after)
	var lines []line
	for _, run := range differ.DiffMainRunes(a, b, false) {
		for range utf8.RuneCountInString(run.Text) {
			l := line{op: run.Type}
			if run.Type != diffmatchpatch.DiffInsert {
				l.text, before = cutLine(before)
			}
			if run.Type != diffmatchpatch.DiffDelete {
				l.text, after = cutLine(after)
			}
			lines = append(lines, l)
		}
	}
	return lines
}

func cutLine(s string) (first, rest string) {
	if i := strings.IndexByte(s, '\n'); i >= 0 {
		return s[:i+1], s[i+1:]
	}
	return s, ""
}

// window returns the length of the whole lines that two texts share at their
// start, and at their end.
func window(a, b string) (head, tail int) {
	n := min(len(a), len(b))
	for head < n && a[head] == b[head] {
		head++
	}
	head = strings.LastIndexByte(a[:head], '\n') + 1
	for tail < n-head && a[len(a)-1-tail] == b[len(b)-1-tail] {
		tail++
	}
	_, whole := cutLine(a[len(a)-tail:])
	return head, len(whole)
}

// Added is the lines that a change adds to a file.
type Added struct {
	Text    string // each line with its break
	Numbers []int  // each line's number in the new file
}

// Added returns the lines that the file gains. A line counts as often as it
// occurs more than before, so one that merely moves is not added; the diff only
// says which of several equal lines is the new one.
func (f *File) Added() (Added, error) {
	if !f.After.Mode.IsFile() {
		return Added{}, nil
	}
	before, after, err := f.texts()
	if err != nil {
		return Added{}, err
	}
	before = terminated(before)
	after = terminated(after)
	head, tail := window(before, after)
	number := strings.Count(after[:head], "\n")
	before = before[head : len(before)-tail]
	after = after[head : len(after)-tail]
	surplus := map[string]int{}
	for text := range strings.Lines(after) {
		surplus[text]++
	}
	for text := range strings.Lines(before) {
		surplus[text]--
	}
	var text strings.Builder
	var added Added
	for _, l := range diffLines(before, after, 100*time.Millisecond) {
		if l.op != diffmatchpatch.DiffDelete {
			number++
		}
		if l.op == diffmatchpatch.DiffInsert && surplus[l.text] > 0 {
			surplus[l.text]--
			text.WriteString(l.text)
			added.Numbers = append(added.Numbers, number)
		}
	}
	added.Text = text.String()
	return added, nil
}

func terminated(s string) string {
	if s != "" && !strings.HasSuffix(s, "\n") {
		return s + "\n"
	}
	return s
}

// FirstLine returns the number of the first line that differs, or 0 if it has none.
func (f *File) FirstLine() int {
	before, after, err := f.texts()
	if err != nil || !f.After.Mode.IsFile() || f.Vague {
		return 0
	}
	head, _ := window(before, after)
	return max(1, min(strings.Count(after[:head], "\n")+1, strings.Count(terminated(after), "\n")))
}

// Diff returns the hunks of a unified diff between two contents, byte for byte.
func Diff(before, after []byte) string {
	const context = 3
	lines := diffLines(string(before), string(after), 2*time.Second)
	changed := func(l line) bool { return l.op != diffmatchpatch.DiffEqual }
	var out, hunk strings.Builder
	var oldAt, newAt, oldCount, newCount int
	flush := func() {
		if hunk.Len() > 0 {
			fmt.Fprintf(&out, "@@ -%d,%d +%d,%d @@\n%s", oldAt+min(oldCount, 1), oldCount, newAt+min(newCount, 1), newCount, hunk.String())
		}
		hunk.Reset()
		oldAt = oldAt + oldCount
		newAt = newAt + newCount
		oldCount = 0
		newCount = 0
	}
	for i, l := range lines {
		if !slices.ContainsFunc(lines[max(0, i-context):min(len(lines), i+context+1)], changed) {
			flush()
			oldAt = oldAt + 1
			newAt = newAt + 1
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
