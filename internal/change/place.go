package change

import (
	"slices"
	"strings"
)

// This file says where in a text a hunk stands, in no language in particular.

// depth returns the deepest level among the hunk's lines.
func (h hunk) depth() (deepest int) {
	for l := range strings.Lines(h.removed + h.added) {
		deepest = max(deepest, level(l))
	}
	return deepest
}

// level returns a line's indentation in half steps, since a YAML list's items lie
// under a key that is indented just as far.
func level(line string) int {
	rest := strings.TrimLeft(line, " \t")
	steps := 2 * (len(line) - len(rest))
	if strings.HasPrefix(rest, "- ") {
		steps++
	}
	return steps
}

// headings returns the lines above an offset that are ever less indented, and
// the nearest [section] of a file that does not indent.
func headings(text string, at, depth int) (found []string) {
	for rest := text[:at]; rest != ""; {
		start := strings.LastIndexByte(rest[:len(rest)-1], '\n') + 1
		l := rest[start:]
		rest = rest[:start]
		if l[0] == '[' {
			return append(found, l)
		}
		words := strings.TrimSpace(l)
		if words == "" || level(l) >= depth || l[0] == 0 {
			continue
		}
		found = append(found, l)
		switch {
		case words[0] == '#', strings.HasPrefix(words, "//"): // a comment or a directive need not be indented
		case words == "{", words[0] == ')': // the block's name is further up
			depth = level(l) + 1
		default:
			depth = level(l)
		}
	}
	return found
}

// keepsOrder reports whether hunks that end at these offsets of a text have passed
// no line that it and the patch's own text each have exactly once.
func (p Patch) keepsOrder(text string, ends []int) bool {
	was := uniqueLines(p.source)
	for l, at := range uniqueLines(text) {
		if old, known := was[l]; known && hunksAbove(p.ends, old) != hunksAbove(ends, at) {
			return false
		}
	}
	return true
}

func hunksAbove(ends []int, at int) int {
	n, _ := slices.BinarySearch(ends, at+1)
	return n
}

// uniqueLines returns the offset of each line that a text has only once.
func uniqueLines(text string) map[string]int {
	offsets := map[string]int{}
	repeated := map[string]bool{}
	at := 0
	for l := range strings.Lines(text) {
		if _, known := offsets[l]; known || repeated[l] {
			repeated[l] = true
			delete(offsets, l)
		} else {
			offsets[l] = at
		}
		at += len(l)
	}
	return offsets
}
