package policy

import (
	"path"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/byleave/byleave/internal/graph/lang"
	"github.com/byleave/byleave/internal/scope"
)

// An Entry protects paths and symbols.
type Entry struct {
	Paths     scope.Patterns
	Symbols   []scope.Item
	Changes   []Change // sorted; empty: every kind
	Reason    string
	Approvers []string // as written, groups and all: see [Policy.Eligible]
	Threshold int
	Pin       bool
	Bots      []string // whose signed commits need no grant
	Line      int
}

// A Change is a kind of change to a file or a symbol.
type Change string

// The kinds of change.
const (
	Add    Change = "add"
	Modify Change = "modify"
	Delete Change = "delete"
)

// Stops reports whether the entry takes a grant for this kind of change.
func (e Entry) Stops(c Change) bool { return len(e.Changes) == 0 || slices.Contains(e.Changes, c) }

// Equal reports whether two entries say the same, wherever they stand.
func (e Entry) Equal(o Entry) bool {
	return slices.Equal(e.Paths, o.Paths) && slices.Equal(e.Symbols, o.Symbols) && slices.Equal(e.Changes, o.Changes) &&
		e.Reason == o.Reason && slices.Equal(e.Approvers, o.Approvers) && e.Threshold == o.Threshold && e.Pin == o.Pin &&
		slices.Equal(e.Bots, o.Bots)
}

// Entries returns the protect entries, after the one that every policy has for itself.
func (p *Policy) Entries() []Entry {
	own := Entry{Paths: scope.Patterns{"/" + Dir}, Reason: "the policy itself", Threshold: 1, Pin: true}
	return append([]Entry{own}, p.Protect...)
}

// entry reads one element of protect. It is not ok if unknown keys are all that
// say what it protects.
func (r *reader) entry(n *yaml.Node) (e Entry, ok bool) {
	e = Entry{Threshold: 1, Line: n.Line}
	known := r.mapping(n,
		key{"paths", func(n *yaml.Node) { e.Paths = r.patterns(n) }},
		key{"symbols", func(n *yaml.Node) {
			r.list(n, func(n *yaml.Node) { e.Symbols = append(e.Symbols, r.symbol(n)) })
		}},
		key{"changes", func(n *yaml.Node) { e.Changes = r.changes(n) }},
		key{"reason", func(n *yaml.Node) { e.Reason = strings.TrimSpace(r.text(n)) }},
		key{"approvers", func(n *yaml.Node) {
			e.Approvers = r.texts(n)
			if len(e.Approvers) == 0 {
				r.fail(n, "approvers is empty; name some, or leave the key out to allow every approver")
			}
		}},
		key{"threshold", func(n *yaml.Node) { e.Threshold = r.number(n) }},
		key{"pin", func(n *yaml.Node) { e.Pin = r.flag(n) }},
		key{"bots", func(n *yaml.Node) { e.Bots = r.names(n) }},
	)
	ok = len(e.Paths)+len(e.Symbols) > 0
	if known && !ok {
		r.fail(n, "this entry protects nothing; give it paths or symbols")
	}
	return e, ok
}

func (r *reader) changes(n *yaml.Node) (kinds []Change) {
	r.list(n, func(n *yaml.Node) { kinds = append(kinds, oneOf(r, n, Add, Modify, Delete)) })
	if len(kinds) == 0 {
		r.fail(n, "changes is empty; list some of add, modify and delete, or leave the key out to mean all three")
	}
	slices.Sort(kinds)
	return slices.Compact(kinds)
}

func (r *reader) symbol(n *yaml.Node) scope.Item {
	it, err := scope.Parse(strings.TrimPrefix(strings.TrimSpace(r.text(n)), "/"))
	r.check(n, err)
	if it.Symbol == "" {
		r.fail(n, "%q is not a symbol; write it as FILE::Name", n.Value)
	}
	// Wildcards may leave the extension open.
	if lang.Of(it.Path) == "" && (it.InOneFile() || !isOpenEnded(it.Path)) {
		r.fail(n, "byleave reads no symbols in files like %s; protect it by its path", it.Path)
	}
	return it
}

// isOpenEnded reports whether glob matches files with more than one extension.
func isOpenEnded(glob string) bool {
	name := path.Base(glob)
	return strings.ContainsAny(name[strings.LastIndexByte(name, '.')+1:], "*?]}")
}
