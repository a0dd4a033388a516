package breaks

import (
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/byleave/byleave/internal/change"
	"github.com/byleave/byleave/internal/graph"
	"github.com/byleave/byleave/internal/graph/lang"
)

// changes is what the edits do to declarations, which is how a fault is explained.
type changes struct {
	edits   map[string]graph.Edit
	removed []string // files
	// touches is worked out only if there is a fault to explain.
	touches func() []touch
}

// A touch is a declaration that was changed, other than in its body alone.
type touch struct {
	lang.Symbol
	how change.How
}

func newChanges(edits []graph.Edit) *changes {
	c := &changes{edits: map[string]graph.Edit{}}
	for _, e := range edits {
		c.edits[e.Path] = e
		if e.Content[graph.Result] == nil {
			c.removed = append(c.removed, e.Path)
		}
	}
	c.touches = sync.OnceValue(func() []touch {
		all := make([][]touch, len(edits))
		lang.Each(len(edits), func(i int) { all[i] = touchesOf(edits[i]) })
		return slices.Concat(all...)
	})
	return c
}

func touchesOf(e graph.Edit) []touch {
	state := func(side graph.Side) change.State {
		if e.Content[side] == nil {
			return change.State{}
		}
		return change.Of(e.Content[side])
	}
	return touchesIn(&change.File{Path: e.Path, Before: state(graph.Base), After: state(graph.Result)})
}

func touchesIn(f *change.File) (touches []touch) {
	all, _ := f.Touched() // a file that cannot be outlined explains nothing
	for _, t := range all {
		// What a value or an alias stands for is its body, and decides its type.
		isValue := t.Kind != lang.Function && t.Kind != lang.Method && t.Kind != lang.Class
		if t.How != change.Body || isValue && !f.SwapsLiterals(t) {
			touches = append(touches, touch{Symbol: lang.Symbol{Path: f.Path, Name: t.Name}, how: t.How})
		}
	}
	return touches
}

// origins returns the files of the base that a file's code may have come from.
func (c *changes) origins(path string) []string {
	if e, edited := c.edits[path]; edited && e.Content[graph.Base] == nil {
		return c.removed
	}
	return []string{path}
}

// isNew reports whether the change adds a declaration of that name to a file.
func (c *changes) isNew(s lang.Symbol) bool {
	return slices.Contains(c.touches(), touch{Symbol: s, how: change.Addition})
}

// isTouched reports whether the change adds or alters a declaration.
func (c *changes) isTouched(s lang.Symbol) bool {
	return slices.ContainsFunc(c.touches(), func(t touch) bool { return t.Symbol == s })
}

// answers reports whether a declaration is one that a site names in Involves.
func answers(declared, involved string) bool {
	if !strings.Contains(involved, ".") {
		return declared == involved
	}
	return declared == involved || strings.HasSuffix(declared, "."+strings.TrimPrefix(involved, "."))
}

// lost returns a declaration or a file that a name could have meant, and that the
// change took away or altered.
func (c *changes) lost(site lang.Site) (lang.Symbol, bool) {
	for _, name := range site.Involves {
		// A member of a type without a name answers to every namesake, so only one that has gone counts.
		ownerKnown := !strings.HasPrefix(name, ".")
		for _, t := range c.touches() {
			altered := t.how != change.Addition && t.how != change.Body
			if (t.how == change.Deletion || altered && ownerKnown) && answers(t.Name, name) {
				return t.Symbol, true
			}
		}
		for _, file := range c.removed {
			if strings.HasSuffix("/"+strings.TrimSuffix(file, path.Ext(file)), name) && strings.HasPrefix(name, "/") {
				return lang.Symbol{Path: file}, true
			}
		}
	}
	return lang.Symbol{}, false
}

// altered returns the first of the named declarations that the base has and the
// change alters, or whose members it does. Of equals it prefers one in near.
func (c *changes) altered(names []string, near lang.Symbol) (lang.Symbol, bool) {
	for _, name := range names {
		var found []lang.Symbol
		for _, t := range c.touches() {
			owner := lang.Symbol{Path: t.Path, Name: ownerOf(t.Name)}
			switch {
			case t.how != change.Addition && answers(t.Name, name):
				found = append(found, t.Symbol)
			case owner.Name == "" || c.isNew(owner):
			case answers(t.Name, name), answers(owner.Name, name):
				found = append(found, owner)
			}
		}
		if len(found) > 0 {
			return found[max(0, slices.IndexFunc(found, func(s lang.Symbol) bool { return s.Path == near.Path }))], true
		}
	}
	return lang.Symbol{}, false
}

// gainsSibling reports whether a symbol's file gains a sibling of it.
func (c *changes) gainsSibling(s lang.Symbol) bool {
	return slices.ContainsFunc(c.touches(), func(t touch) bool {
		return t.how == change.Addition && t.Path == s.Path && ownerOf(t.Name) == ownerOf(s.Name)
	})
}

// ownerOf returns the name of the declaration around a member, or "".
func ownerOf(name string) string { return name[:max(strings.LastIndexByte(name, '.'), 0)] }
