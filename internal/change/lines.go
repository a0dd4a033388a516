package change

import (
	"slices"
	"strings"
	"time"

	"github.com/sergi/go-diff/diffmatchpatch"
)

func unix(content []byte) string { return strings.ReplaceAll(string(content), "\r\n", "\n") }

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

// A lineSet is some lines of a text.
type lineSet struct {
	text    string // each line with its break
	numbers []int  // each line's number, from 1
}

// addedLines returns the lines that after has more often than before, so one
// that merely moves is not added. Both texts end in a line break.
func addedLines(before, after string) lineSet {
	head, tail := window(before, after)
	number := strings.Count(after[:head], "\n")
	after = after[head : len(after)-tail]
	numbers := numbering{}
	old := numbers.of(before[head : len(before)-tail])
	oldLines := len(numbers)
	current := numbers.of(after)
	surplus := make([]int, len(numbers))
	for _, n := range current {
		surplus[n]++
	}
	for _, n := range old {
		surplus[n]--
	}
	// A diff is needed only to say which of several equal lines is the new one.
	var ops []diffmatchpatch.Operation
	if slices.ContainsFunc(surplus[:oldLines], func(more int) bool { return more > 0 }) {
		ops = slices.DeleteFunc(align(old, current, 100*time.Millisecond), func(op diffmatchpatch.Operation) bool { return op == diffmatchpatch.DiffDelete })
	}
	var text strings.Builder
	var added lineSet
	for i, n := range current {
		var line string
		line, after = cutLine(after)
		if surplus[n] > 0 && (ops == nil || ops[i] == diffmatchpatch.DiffInsert) {
			surplus[n]--
			text.WriteString(line)
			added.numbers = append(added.numbers, number+i+1)
		}
	}
	added.text = text.String()
	return added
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
