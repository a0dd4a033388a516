//go:build cgo

package syntax

import (
	"bytes"
	"regexp"
	"slices"
	"sort"
	"strings"
	"sync"
)

// A Mend overwrites valid source that a grammar cannot read with text of the same
// length that it can. Only the parser sees the result: the tree lies over the
// original text, so an overwritten token is part of a leaf or of the text between
// two children.
//
// A mend must leave what it overwrites inside the declaration that it belongs to.
// So it blanks no declaration's first word, and moves the second one up instead.
type Mend struct {
	// Find returns the edits for some whole lines of a file.
	Find func(text []byte) []Edit
	// Lands lists, between spaces, the kinds of node that may hold an edit's first
	// byte in the new tree. An edit that lands elsewhere was a false match, as in a
	// string or a comment, and is taken back. Empty means any code.
	Lands string
	// Eager makes the edits before the first parse, and throughout the file. Other
	// mends are tried only near a syntax error.
	Eager bool
}

// An Edit overwrites as many bytes as it has.
type Edit struct {
	At   int
	Text string
}

// Pattern returns a [Mend.Find] that overwrites each group of a regular expression
// with the matching string, cut to length or padded with its last byte. Padding
// leaves line feeds in place.
func Pattern(expr string, with ...string) func(text []byte) []Edit {
	compiled := sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(expr) })
	return func(text []byte) (edits []Edit) {
		for _, match := range compiled().FindAllSubmatchIndex(text, -1) {
			start := match[2]
			span := bytes.Clone(text[start:match[len(match)-1]])
			for i, s := range with {
				overwrite(span[match[2*i+2]-start:match[2*i+3]-start], s)
			}
			edits = append(edits, Edit{At: start, Text: string(span)})
		}
		return edits
	}
}

func overwrite(span []byte, with string) {
	for i := copy(span, with); i < len(span); i++ {
		if span[i] != '\n' {
			span[i] = with[len(with)-1]
		}
	}
}

const (
	maxParses = 6 // of one file, while mending it
	nearLines = 3 // how far from an error its cause is sought
)

// A mender looks for the edits with which a file parses best.
type mender struct {
	grammar      *Grammar
	src, standIn []byte
	edits        []trial
	tried        map[Edit]bool
}

// A trial is an edit with the place where it must land.
type trial struct {
	Edit
	lands string
}

// best returns the least damaged of the trees in which every edit landed.
func (m *mender) best() (*Tree, error) {
	m.find(m.standIn, 0, true)
	eager := len(m.edits) > 0
	var best *Tree
	for range maxParses {
		text := m.text()
		tree, err := m.grammar.parse(m.src, text)
		if err != nil && len(m.edits) == 0 {
			return nil, err
		}
		if err != nil {
			break
		}
		landed := !slices.ContainsFunc(m.edits, func(e trial) bool { return !e.landed(tree) })
		if landed && (best == nil || tree.Damage() < best.Damage()) {
			best = tree
		}
		if !m.revise(tree, text) {
			break
		}
	}
	if best != nil && (!eager || best.Damage() == 0) {
		return best, nil
	}
	// An eager edit may be what caused the error.
	plain, err := m.grammar.parse(m.src, m.standIn)
	if best == nil || err == nil && plain.Damage() < best.Damage() {
		return plain, err
	}
	return best, nil
}

// revise takes back the false matches and adds edits near the errors that are
// left. It reports whether there is anything new to try.
func (m *mender) revise(tree *Tree, text []byte) bool {
	// An edit amid an error may be right, and wait only for another.
	dropped := m.drop(func(e trial) bool { return !e.landed(tree) && !tree.At(e.At).IsError() })
	count := len(m.edits)
	for _, lines := range nearErrors(tree, text) {
		m.find(text[lines.start:lines.end], lines.start, false)
	}
	return dropped || len(m.edits) > count || m.drop(func(e trial) bool { return !e.landed(tree) })
}

func (m *mender) drop(unwanted func(trial) bool) bool {
	count := len(m.edits)
	m.edits = slices.DeleteFunc(m.edits, unwanted)
	return len(m.edits) < count
}

func (m *mender) find(text []byte, offset int, eager bool) {
	for _, mend := range m.grammar.mends {
		if mend.Eager != eager {
			continue
		}
		for _, e := range mend.Find(text) {
			e.At += offset
			if !m.tried[e] {
				m.tried[e] = true
				m.edits = append(m.edits, trial{Edit: e, lands: mend.Lands})
			}
		}
	}
}

func (m *mender) text() []byte {
	if len(m.edits) == 0 {
		return m.standIn
	}
	text := bytes.Clone(m.standIn)
	for _, e := range m.edits {
		copy(text[e.At:], e.Text)
	}
	return text
}

func (e trial) landed(tree *Tree) bool {
	n := tree.At(e.At)
	if e.lands == "" {
		return n.IsCode()
	}
	return slices.Contains(strings.Fields(e.lands), n.Kind())
}

// An excerpt is a range of offsets.
type excerpt struct{ start, end int }

// nearErrors returns the runs of whole lines around the errors in a tree.
func nearErrors(tree *Tree, text []byte) (runs []excerpt) {
	covered := 0
	for err := range tree.Root().Errors() {
		if err.End() < covered {
			continue
		}
		near := excerpt{start: max(err.Start(), covered), end: err.End()}
		for range nearLines + 1 {
			near.start = covered + max(bytes.LastIndexByte(text[covered:near.start], '\n'), 0)
			line, _, _ := bytes.Cut(text[near.end:], []byte("\n"))
			near.end = min(near.end+len(line)+1, len(text))
		}
		if last := len(runs) - 1; last >= 0 && near.start == covered {
			runs[last].end = near.end
		} else {
			runs = append(runs, near)
		}
		covered = near.end
	}
	return runs
}

// Damage measures the syntax errors in a tree. It is zero if there are none.
func (t *Tree) Damage() (size int) {
	for err := range t.Root().Errors() {
		size += 1 + len(err.Text())
	}
	return size
}

// At returns the smallest named node that holds the byte at offset, or the root.
func (t *Tree) At(offset int) Node {
	last := sort.Search(len(t.nodes), func(i int) bool { return int(t.nodes[i].start) > offset }) - 1
	n := Node{t, uint32(max(last, 1))}
	for n != t.Root() && (n.End() <= offset || !n.Named()) {
		n = n.Parent()
	}
	return n
}

// IsCode reports whether n is neither an error, a comment nor part of a literal text.
func (n Node) IsCode() bool {
	words := []string{"comment", "string", "char", "escape", "preproc_arg"}
	return !n.IsError() && !slices.ContainsFunc(words, func(word string) bool { return strings.Contains(n.Kind(), word) })
}
