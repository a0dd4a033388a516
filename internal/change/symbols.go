package change

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/byleave/byleave/internal/graph"
	"github.com/byleave/byleave/internal/graph/lang"
)

// How is what a change does to a symbol.
type How string

// The ways to touch a symbol.
const (
	Signature How = "signature"
	Body      How = "body"
	Context   How = "context" // its own text is the same, but not what encloses, places or binds it
	Deletion  How = "deletion"
	Addition  How = "addition"
	Unparsed  How = "unparsed" // the file no longer parses, so nobody can say
)

// A Symbol is a declaration's name and kind within its file.
type Symbol struct {
	Name string
	Kind lang.Kind
}

// A Touch is a symbol that a change alters. Comments and layout alter none.
type Touch struct {
	Symbol
	How    How
	Line   int      // in the new file; for a deletion, in the old one
	Within []Symbol // the symbol itself, then those that enclose it
	// Remote marks a symbol that is touched only in that the file stopped parsing,
	// somewhere else.
	Remote bool

	// written marks a touch that is only an assignment in some function.
	written bool
}

type side struct {
	source string
	lang.Outline
	symbols     map[Symbol]*tokens
	unreadWords map[string]bool
}

type outlines struct {
	before, after side
	err           error
}

func (f *File) outline() (*outlines, error) {
	if f.outlines == nil {
		o := new(outlines)
		f.outlines = o
		if o.before.source, o.after.source, o.err = f.texts(); o.err != nil {
			return nil, o.err
		}
		// The hook waits for both parses, so they run side by side.
		done := make(chan error, 1)
		go func() { done <- o.after.parse(f.Path, f.After) }()
		o.err = cmp.Or(o.before.parse(f.Path, f.Before), <-done)
	}
	return f.outlines, f.outlines.err
}

func (s *side) parse(path string, state State) (err error) {
	// On a goroutine of its own, a parser's fault would end the process.
	defer func() {
		if p := recover(); p != nil {
			err = fmt.Errorf("%s: internal error: %v", path, p)
		}
	}()
	if state.Mode.IsFile() {
		s.Outline, err = graph.Outline(path, []byte(s.source))
		// The file's own byte order mark is gone. To most readers a second is part of the first key.
		secondMark := lang.HasKeys(path) && strings.HasPrefix(s.source, "\uFEFF")
		s.Broken = s.Broken || secondMark || slices.ContainsFunc(s.Unread, maybeWide)
		s.symbols = symbolsOf(s.Shapes)
	}
	return err
}

// Touched returns the symbols that the change alters, old ones first. A file in
// no known language has none, and neither has a vague change.
func (f *File) Touched() ([]Touch, error) {
	if lang.Of(f.Path) == "" || f.Vague {
		return nil, nil
	}
	o, err := f.outline()
	if err != nil || o.before.source == o.after.source {
		return nil, err
	}
	head, tail := window(o.before.source, o.after.source)
	var touches []Touch
	for i, shape := range o.before.Shapes {
		old := o.before.symbols[symbolOf(shape)]
		current := o.after.symbols[symbolOf(shape)]
		if old.first != i {
			continue
		}
		how := o.compare(shape.Name, old, current)
		written := how == "" && old.writes != current.writes
		if how == "" && !written {
			continue
		}
		t := o.before.touch(i)
		t.How = cmp.Or(how, Context)
		t.written = written
		t.Remote = how == Unparsed && (shape.End <= head || shape.Start >= len(o.before.source)-tail)
		if current != nil {
			t.Line = o.after.Shapes[current.first].Line
		}
		touches = append(touches, t)
	}
	for i, shape := range o.after.Shapes {
		if o.before.symbols[symbolOf(shape)] == nil && o.after.symbols[symbolOf(shape)].first == i {
			t := o.after.touch(i)
			t.How = Addition
			touches = append(touches, t)
		}
	}
	return touches, nil
}

// compare says how a symbol of the old file has changed, leaving aside what functions
// assign to it. Its current tokens are nil if it is gone.
func (o *outlines) compare(name string, old, current *tokens) How {
	switch {
	case o.after.Broken && (!o.before.Broken || current == nil), current == nil && o.after.mayHide(name):
		return Unparsed
	case current == nil:
		return Deletion
	case !slices.Equal(old.signatures, current.signatures):
		return Signature
	case !slices.Equal(old.bodies, current.bodies), old.reordered(current):
		return Body
	case !slices.Equal(old.contexts, current.contexts):
		return Context
	}
	return ""
}

// Hidden says how the change may touch a symbol that cannot be seen in the old
// file, because some of one side does not parse. It returns "" if there is no such doubt.
func (f *File) Hidden(name string) How {
	if f.Vague {
		return ""
	}
	o, err := f.outline()
	switch {
	case err != nil || o.before.source == o.after.source || o.before.declares(name):
	case o.after.Broken:
		return Unparsed
	case o.after.declares(name):
	case o.after.mayHide(name):
		return Unparsed
	case o.before.mayHide(name), o.before.Broken && o.before.mentions(name):
		return Deletion
	}
	return ""
}

// mayHide reports whether a region that could not be read has a symbol's name.
func (s *side) mayHide(name string) bool {
	if s.unreadWords == nil {
		s.unreadWords = map[string]bool{}
		for _, text := range s.Unread {
			for _, word := range lang.Words(text) {
				s.unreadWords[word] = true
			}
		}
	}
	words := lang.Words(lang.LastName(name))
	return len(s.Unread) > 0 && !slices.ContainsFunc(words, func(word string) bool { return !s.unreadWords[word] })
}

func (s *side) declares(name string) bool {
	return slices.ContainsFunc(s.Shapes, func(shape lang.Shape) bool { return shape.Name == name })
}

// tokens gathers a symbol's declarations: overloads are one symbol.
type tokens struct {
	first                        int
	signatures, bodies, contexts []string
	writes                       string
	members                      []member
}

// A member is a nested declaration in its place.
type member struct {
	Symbol
	declaration int // which of its parent's holds it
	slot        int
}

// reordered reports whether the members that both have stand in another order.
func (t *tokens) reordered(other *tokens) bool {
	return !slices.Equal(t.members, other.members) && !slices.Equal(t.membersIn(other), other.membersIn(t))
}

// membersIn returns, in order, the members that other has as often. Those that
// come or go are touches of their own.
func (t *tokens) membersIn(other *tokens) []member {
	if len(t.members) == 0 {
		return nil
	}
	surplus := map[Symbol]int{}
	for _, m := range t.members {
		surplus[m.Symbol]++
	}
	for _, m := range other.members {
		surplus[m.Symbol]--
	}
	return slices.DeleteFunc(slices.Clone(t.members), func(m member) bool { return surplus[m.Symbol] != 0 })
}

func symbolOf(shape lang.Shape) Symbol { return Symbol{Name: shape.Name, Kind: shape.Kind} }

func symbolsOf(shapes []lang.Shape) map[Symbol]*tokens {
	all := make(map[Symbol]*tokens, len(shapes))
	for i, shape := range shapes {
		key := symbolOf(shape)
		if shape.Parent >= 0 {
			parent := all[symbolOf(shapes[shape.Parent])]
			parent.members = append(parent.members, member{Symbol: key, declaration: len(parent.signatures), slot: shape.Slot})
		}
		if all[key] == nil {
			all[key] = &tokens{first: i}
		}
		t := all[key]
		t.signatures = append(t.signatures, shape.Signature)
		t.bodies = append(t.bodies, shape.Body)
		t.contexts = append(t.contexts, shape.Context)
		t.writes = shape.Writes
	}
	return all
}

func (s *side) touch(i int) Touch {
	t := Touch{Symbol: symbolOf(s.Shapes[i]), Line: s.Shapes[i].Line}
	for ; i >= 0; i = s.Shapes[i].Parent {
		t.Within = append(t.Within, symbolOf(s.Shapes[i]))
	}
	return t
}

// Confined reports whether every difference in the file, down to a comment,
// lies within the symbols that allowed accepts.
func (f *File) Confined(allowed func(Symbol) bool) (bool, error) {
	if f.Vague || !f.Before.Mode.IsFile() || f.Before.Mode != f.After.Mode {
		return false, nil
	}
	o, err := f.outline()
	if errors.Is(err, graph.ErrUnsupported) {
		return false, nil
	}
	if err != nil || o.after.Broken {
		return false, err
	}
	// Layout is free only beside such a symbol. In a file that is one list, it may be all the meaning.
	if !o.before.has(allowed) && !o.after.has(allowed) {
		return false, nil
	}
	// A span may hold more than its own symbol, as in "var a, b = f()", or give
	// another its value. What a function assigns to is its own business, though.
	touches, err := f.Touched()
	for _, t := range touches {
		if !t.written && !slices.ContainsFunc(t.Within, allowed) {
			return false, nil
		}
	}
	rest := (*side).without
	if lang.HasKeys(f.Path) {
		rest = (*side).withoutKeys
	}
	return o.before.source != o.after.source && rest(&o.before, allowed) == rest(&o.after, allowed), err
}

func (s *side) has(accepted func(Symbol) bool) bool {
	return slices.ContainsFunc(s.Shapes, func(shape lang.Shape) bool { return accepted(Symbol{Name: shape.Name, Kind: shape.Kind}) })
}

// without returns the source less some symbols and the blank lines around them.
func (s *side) without(cut func(Symbol) bool) string {
	var kept strings.Builder
	keep := func(text string) {
		text = strings.Trim(strings.TrimRight(text, " \t"), "\n")
		if text != "" {
			kept.WriteString(text + "\n")
		}
	}
	at := 0
	for _, shape := range s.Shapes {
		if shape.End > at && cut(Symbol{shape.Name, shape.Kind}) {
			keep(s.source[at:max(at, shape.Start)])
			at = shape.End
		}
	}
	keep(s.source[at:])
	return dropBlankLines(kept.String())
}

func dropBlankLines(s string) string {
	var b strings.Builder
	for line := range strings.Lines(s) {
		if line != "\n" {
			b.WriteString(line)
		}
	}
	return b.String()
}
