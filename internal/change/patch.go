package change

import (
	"slices"
	"strings"

	"github.com/sergi/go-diff/diffmatchpatch"
)

// The limits of a [Patch]. The first bounds the work of a diff that has no time limit.
const (
	maxPatchLines = 5000 // that are added or removed
	maxPatchHunks = 1000
)

// A Patch is a change to a text that can be carried over to another version of it.
//
// It is stricter than git's merge, which places a hunk by a diff and may pick the
// wrong one of two similar blocks. A hunk fits only where its lines, with enough
// of their neighbours to tell them from all others, stand exactly once, under
// the same less indented lines, and on the same side of every unique line as before.
type Patch struct {
	hunks  []hunk
	source string // the framed text that it was made on
	ends   []int  // where each hunk ends there
}

// A hunk is one run of changed lines. Its texts are cut from framed ones.
type hunk struct {
	removed, added string
	before, after  string   // the hunk among its neighbours, before and after
	lead           int      // how many bytes of before precede removed
	headings       []string // the lines that enclose it, innermost first
}

// frame marks a text's start and end, so that those can serve as neighbours. Every
// line of the result has a line break on both sides.
func frame(text string) string { return "\n\x00\n" + text + "\n\x00\n" }

func unframe(text string) string { return text[3 : len(text)-3] }

// NewPatch returns the patch from one text to another. It reports false for
// binary content, and for a change past the limits.
func NewPatch(before, after string) (Patch, bool) {
	if strings.Contains(before, "\x00") || strings.Contains(after, "\x00") {
		return Patch{}, false
	}
	before = frame(before)
	after = frame(after)
	spans, ok := changedSpans(before, after)
	if !ok || len(spans) > maxPatchHunks {
		return Patch{}, false
	}
	p := Patch{source: before}
	for _, s := range spans {
		p.hunks = append(p.hunks, newHunk(before, after, s.old, s.new))
		p.ends = append(p.ends, s.old.to)
	}
	return p, true
}

// A span is the bytes of whole lines from one offset up to another.
type span struct{ from, to int }

type spanPair struct{ old, new span }

// changedSpans aligns two texts without a time limit, so that the result is the
// same on every machine.
func changedSpans(before, after string) (spans []spanPair, ok bool) {
	head, tail := window(before, after)
	a := before[head : len(before)-tail]
	b := after[head : len(after)-tail]
	if !within(a, b, maxPatchLines) {
		return nil, false
	}
	at := spanPair{old: span{from: head, to: head}, new: span{from: head, to: head}}
	for _, l := range append(diffLines(a, b, 0), line{op: diffmatchpatch.DiffEqual}) {
		switch l.op {
		case diffmatchpatch.DiffDelete:
			at.old.to += len(l.text)
		case diffmatchpatch.DiffInsert:
			at.new.to += len(l.text)
		default:
			if at.old.to > at.old.from || at.new.to > at.new.from {
				spans = append(spans, at)
			}
			at.old = span{from: at.old.to + len(l.text), to: at.old.to + len(l.text)}
			at.new = span{from: at.new.to + len(l.text), to: at.new.to + len(l.text)}
		}
	}
	return spans, true
}

// within reports whether two texts differ in at most limit pairs of adjacent
// lines. Counting pairs takes in lines that only move.
func within(a, b string, limit int) bool {
	surplus := map[[2]string]int{}
	for sign, text := range map[int]string{1: a, -1: b} {
		previous := ""
		for l := range strings.Lines(text) {
			surplus[[2]string{previous, l}] += sign
			previous = l
		}
	}
	for _, n := range surplus {
		limit -= max(n, -n)
	}
	return limit >= 0
}

// newHunk takes in ever more neighbours, until the hunk can be found in one place
// only, and until a text that has it can be told from one that does not.
func newHunk(before, after string, old, changed span) hunk {
	h := hunk{removed: before[old.from:old.to], added: after[changed.from:changed.to]}
	h.headings = headings(before, old.from, h.depth())
	for lines := 1; ; lines *= 2 {
		around := old.widen(before, lines)
		h.before = before[around.from:around.to]
		h.lead = old.from - around.from
		if _, unique := findOnce(before, h.before); unique {
			break
		}
	}
	for lines := 1; ; lines *= 2 {
		around := changed.widen(after, lines)
		h.after = after[around.from:around.to]
		if !strings.Contains(before, h.after) {
			return h
		}
	}
}

// widen adds lines on both sides, and the line break before them.
func (s span) widen(text string, lines int) span {
	s.from--
	for range lines {
		s.from = max(0, strings.LastIndexByte(text[:s.from], '\n'))
		s.to += strings.IndexByte(text[s.to:], '\n') + 1
	}
	return s
}

func findOnce(text, part string) (at int, unique bool) {
	at = strings.Index(text, part)
	return at, at >= 0 && !strings.Contains(text[at+1:], part)
}

// Apply returns a text with the patch carried over to it. It reports false unless
// each hunk fits in one place, and in the same order.
func (p Patch) Apply(text string) (string, bool) {
	if strings.Contains(text, "\x00") {
		return "", false
	}
	text = frame(text)
	var out strings.Builder
	var ends []int
	done := 0
	for _, h := range p.hunks {
		at, unique := findOnce(text, h.before)
		at += h.lead
		if !unique || at < done || !slices.Equal(headings(text, at, h.depth()), h.headings) {
			return "", false
		}
		out.WriteString(text[done:at])
		out.WriteString(h.added)
		done = at + len(h.removed)
		ends = append(ends, done)
	}
	if !p.keepsOrder(text, ends) {
		return "", false
	}
	out.WriteString(text[done:])
	// What could not be recognised afterwards could be made to land twice.
	result := out.String()
	if slices.ContainsFunc(p.hunks, func(h hunk) bool { return !strings.Contains(result, h.after) }) {
		return "", false
	}
	return unframe(result), true
}

// AppliedTo reports whether a text has any of the patch's hunks already.
func (p Patch) AppliedTo(text string) bool {
	text = frame(text)
	return slices.ContainsFunc(p.hunks, func(h hunk) bool { return strings.Contains(text, h.after) })
}

// Patch returns the file's change as a patch. It reports false unless the file is
// text on both sides, and within a patch's limits.
func (f *File) Patch() (Patch, bool) {
	before, okBefore := f.Before.Text()
	after, okAfter := f.After.Text()
	if !okBefore || !okAfter {
		return Patch{}, false
	}
	return NewPatch(before, after)
}

// Text returns an ordinary file's bytes. It reports false for anything else, and
// for content that cannot be read.
func (s State) Text() (string, bool) {
	content, err := s.Content()
	return string(content), err == nil && s.Mode.IsFile()
}
