//go:build cgo

package syntax

import (
	"cmp"
	"slices"
	"sort"

	"github.com/byleave/byleave/internal/graph/lang"
)

// Rules are what an outline needs to know of a language. They list what is
// harmless: whatever else stands in or around a declaration counts towards it.
type Rules struct {
	Style Style
	// List reports whether a node's children stand side by side, as statements
	// and members do. In any other node, a child is governed by all that precedes
	// it, as a branch is by its condition and a member by its class's heading.
	List func(Node) bool
	// Function reports whether the code in a node runs only when it is called.
	Function func(Node) bool
	// Rank tells what the position of a List's child means.
	Rank func(Node) Rank
	// Survey reports what binds a name in the file, and what governs all of it.
	Survey func(s *Survey, root Node)
	// Targets describes the left side of an assignment.
	Targets Targets
	// Assignable lists the kinds of declaration that can be assigned to. It is
	// empty for a scripting language, where any name can be bound to anything.
	Assignable []lang.Kind
	// LineEnds is set if a line break can end a statement.
	LineEnds bool
}

func (r *Rules) scripting() bool { return len(r.Assignable) == 0 }

// A Survey gathers what surrounds the declarations of one file.
type Survey struct {
	rules *Rules
	tree  *Tree
	list  []Declaration
	// at finds the first of the declarations that a node makes.
	at map[Node]int

	governors  map[Node][]string // by the list that they govern, or its child after which they do
	conditions []condition
	bindings   []binding
	locals     map[string][]span
	regions    []region
	names      names

	broken, doubtful bool
	allowance        int // bytes that may yet be read again
}

// A condition holds from an offset up to the next condition.
type condition struct {
	from int
	text string
}

// Outline returns the outline of a tree, given its declarations.
func (r *Rules) Outline(tree *Tree, list []Declaration) lang.Outline {
	s := &Survey{
		rules:     r,
		tree:      tree,
		list:      list,
		at:        make(map[Node]int, len(list)),
		governors: map[Node][]string{},
		locals:    map[string][]span{},
		names:     newNames(r, list),
		allowance: 1<<16 + 32*len(tree.src),
	}
	for i := range slices.Backward(list) {
		s.at[list[i].Node] = i
	}
	r.Survey(s, tree.Root())
	s.findUnread()
	frames := s.frames()
	shapes := r.Style.Shapes(list)
	for i := range shapes {
		shapes[i].Context = frames[list[i].Node].context()
	}
	s.addBindings(shapes, frames)
	s.addUnread(shapes, frames)
	outline := lang.Outline{Shapes: shapes, Broken: s.broken}
	for _, unread := range s.regions {
		outline.Unread = append(outline.Unread, unread.text)
	}
	if s.doubtful {
		outline.Unread = []string{unix(tree.src)}
		whole := lang.Digest(outline.Unread...)
		for i := range shapes {
			shapes[i].Context = whole
		}
	}
	return outline
}

// Govern reports that n bears on everything after it, as a package clause does.
func (s *Survey) Govern(n Node) {
	for c := range n.All() {
		s.governors[n] = append(s.governors[n], s.heading(c))
	}
}

// GovernBy reports that some fact bears on everything in a list.
func (s *Survey) GovernBy(list Node, fact string) {
	s.governors[list] = append(s.governors[list], fact)
}

// Condition reports what the text from an offset on depends upon, where the tree
// does not show it. Offsets must rise.
func (s *Survey) Condition(from int, text string) {
	s.conditions = append(s.conditions, condition{from: from, text: text})
}

func (s *Survey) conditionAt(offset int) string {
	i := sort.Search(len(s.conditions), func(i int) bool { return s.conditions[i].from > offset })
	if i == 0 {
		return ""
	}
	return s.conditions[i-1].text
}

// Doubt reports that the compiler may read the file otherwise than the grammar
// has, though there is no error. Every byte then counts towards every declaration.
func (s *Survey) Doubt() { s.doubtful = true }

// tokens returns those of n. Deep nesting could have the same text read over and
// over, so past an allowance the survey gives up.
func (s *Survey) tokens(n Node) string {
	s.allowance -= n.End() - n.Start()
	if s.allowance < 0 {
		s.Doubt()
		return ""
	}
	return s.rules.Style.tokens(n)
}

// A span is a range of offsets.
type span struct{ start, end int }

// merged returns spans in order, with those that overlap joined.
func merged(spans []span) []span {
	slices.SortFunc(spans, func(a, b span) int { return cmp.Compare(a.start, b.start) })
	var list []span
	for _, next := range spans {
		if last := len(list) - 1; last >= 0 && next.start <= list[last].end {
			list[last].end = max(list[last].end, next.end)
		} else {
			list = append(list, next)
		}
	}
	return list
}

// covers reports whether an offset lies in one of some merged spans.
func covers(spans []span, offset int) bool {
	i := sort.Search(len(spans), func(i int) bool { return spans[i].end > offset })
	return i < len(spans) && spans[i].start <= offset
}
