//go:build cgo

package syntax

import (
	"slices"
	"strings"

	"github.com/byleave/byleave/internal/graph/lang"
)

// Targets describes what may stand on the left of an assignment, by the kinds of node.
type Targets struct {
	Names   []string // a name
	Members []string // an object first and a name last, as in a.b
	Indexes []string // an object first and a key last, as in a[b]
	Groups  []string // several targets, or one in brackets

	// The rest are texts, not kinds.

	Self   []string // the object whose class encloses the assignment
	Module []string // the file itself
	Inner  []string // a member through which an object's own members are reached
	// Mutators are the standard library's methods that alter a collection.
	Mutators []string
}

// A Reach says where a name is looked up.
type Reach uint8

// The reaches.
const (
	Lexical Reach = iota // in the scopes around the binding, unless it is a local variable
	Global               // at the top of the file
	Member               // in the declaration that holds the binding
	Sibling              // beside the declaration that holds the binding
	self                 // in the class that holds the binding
	unknown              // in an object of which nothing is known
)

// A binding is a statement that gives a name a value, or alters its value.
type binding struct {
	reach Reach
	path  []string // the name and its members; empty for every name within reach
	site  Node
	text  []Node // what counts of the statement
	// mutates is set for a call that may as well be one of the file's own methods.
	mutates bool
}

// Bind reports that site binds a name, or with no name, that it may bind any.
// Where site binds others too, text gives the parts that bear on this one.
func (s *Survey) Bind(reach Reach, name string, site Node, text ...Node) {
	b := binding{reach: reach, site: site, text: text}
	if name != "" {
		b.path = []string{name}
	}
	s.add(b)
}

// Assign reports that site assigns to each target in n. If site holds other
// statements, text gives the parts that count.
func (s *Survey) Assign(n, site Node, text ...Node) {
	s.EachTarget(n, func(target Node) { s.AssignTo(Lexical, target, site, text...) })
}

// AssignTo is like [Survey.Assign] for one target, whose first name has a reach.
func (s *Survey) AssignTo(reach Reach, target, site Node, text ...Node) {
	b := s.follow(target, reach)
	if s.names.idents[target] || len(b.path) == 0 && target.isLeaf() {
		return
	}
	b.site = site
	b.text = text
	s.add(b)
}

// Patch reports a call that sets the member of object that key names. Unless key
// is a string, that may be any.
func (s *Survey) Patch(object, key, call Node) {
	b := s.follow(object, Lexical)
	b.site = call
	if name := StringValue(key); name != "" {
		b.path = append(b.path, name)
	}
	s.add(b)
}

// Call reports a call of a method, which counts if it is one of the Mutators.
func (s *Survey) Call(object, method, call Node) {
	if object.Exists() && slices.Contains(s.rules.Targets.Mutators, method.Text()) {
		b := s.follow(object, Lexical)
		b.site = call
		b.mutates = true
		if len(b.path) > 0 {
			b.path = append(b.path, method.Text())
		}
		s.add(b)
	}
}

// Local reports that from an offset to the end of scope, each name in n is a
// local variable.
func (s *Survey) Local(n Node, from int, scope Node) {
	s.EachTarget(n, func(target Node) {
		if name := lang.Spelling(target.Text()); s.names.simple[name] {
			s.locals[name] = append(s.locals[name], span{from, scope.End()})
		}
	})
}

// EachTarget calls f with each name, member and element that n assigns to.
func (s *Survey) EachTarget(n Node, f func(target Node)) {
	if !slices.Contains(s.rules.Targets.Groups, n.Kind()) {
		if n.Exists() {
			f(n)
		}
		return
	}
	for c := range n.Children() {
		if role := c.Role(); role != "key" && role != "right" && role != "type" {
			s.EachTarget(c, f)
		}
	}
}

// add keeps a binding if it may concern a declaration. Most do not.
func (s *Survey) add(b binding) {
	concerns := len(b.path) == 0 && (b.reach == Global || b.reach == Member)
	for i, name := range b.path {
		b.path[i] = lang.Spelling(name)
		concerns = concerns || s.names.simple[b.path[i]]
	}
	if len(b.text) == 0 {
		b.text = []Node{b.site}
	}
	if concerns {
		s.bindings = append(s.bindings, b)
	}
}

// follow returns a binding with the path of a target. The path ends before a
// key that is computed, since that may be any member.
func (s *Survey) follow(n Node, reach Reach) binding {
	t := &s.rules.Targets
	switch kind := n.Kind(); {
	case slices.Contains(t.Self, n.Text()):
		return binding{reach: self}
	case slices.Contains(t.Module, n.Text()):
		return binding{reach: Global}
	case slices.Contains(t.Names, kind):
		return binding{reach: reach, path: []string{n.Text()}}
	case slices.Contains(t.Groups, kind):
		return s.follow(n.First(), reach)
	case slices.Contains(t.Members, kind):
		return s.followMember(n, n.Last().Text(), reach)
	case slices.Contains(t.Indexes, kind):
		return s.followMember(n, StringValue(n.Last()), reach)
	}
	return binding{reach: unknown}
}

func (s *Survey) followMember(n Node, name string, reach Reach) binding {
	object := n.at(n.index + 1) // which may be a keyword
	b := s.follow(object, reach)
	if !slices.Contains(s.rules.Targets.Inner, name) {
		b.path = append(b.path, name)
	}
	if len(b.path) == 1 && name == "" {
		b.path = nil
	}
	return b
}

// StringValue returns what is between the quotes of a string literal, or "" if n
// is anything else.
func StringValue(n Node) string {
	text := n.Text()
	if !strings.Contains(n.Kind(), "string") || strings.Contains(text, "{") {
		return ""
	}
	return strings.Trim(strings.TrimLeft(text, "bruf"), "\"'`")
}
