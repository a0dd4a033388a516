package change

import (
	"time"

	"github.com/sergi/go-diff/diffmatchpatch"
)

// An Alignment pairs the lines of two versions of a text.
type Alignment struct {
	Added, Removed []string // the lines that only one version has
	origins        []origin // for each new line
}

type origin struct {
	line int
	kept bool
}

// Align compares two texts, each of whose lines ends in a line break or the text.
func Align(before, after string) (a Alignment) {
	old := 1
	for _, l := range diffLines(terminated(before), terminated(after), time.Second) {
		switch l.op {
		case diffmatchpatch.DiffEqual:
			a.origins = append(a.origins, origin{line: old, kept: true})
			old++
		case diffmatchpatch.DiffInsert:
			a.origins = append(a.origins, origin{line: old})
			a.Added = append(a.Added, l.text)
		case diffmatchpatch.DiffDelete:
			a.Removed = append(a.Removed, l.text)
			old++
		}
	}
	a.origins = append(a.origins, origin{line: max(old-1, 1)})
	return a
}

// Origin returns the old number of a new line, and whether the old text has that
// line. If not, the number is of the place where it comes in. Lines count from 1.
func (a Alignment) Origin(line int) (old int, kept bool) {
	o := a.origins[min(max(line, 1), len(a.origins))-1]
	return o.line, o.kept
}
