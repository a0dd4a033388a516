//go:build cgo

package nominal

import (
	"slices"
	"strings"

	"github.com/byleave/byleave/internal/graph/lang"
)

// maxGuesses bounds the references that one name gives when its receiver's type
// is not known. With more candidates than this it gives none.
const maxGuesses = 6

// extensionMethods returns the extension methods of e's name that are in scope.
func (l *linker) extensionMethods(e *Expr, x *value) (hits []hit) {
	for _, d := range l.extensions[e.Name] {
		if len(d.Params) > 0 && l.sees(e.scope, d.Parent) && l.meetsBounds(l.eval(d.Params[0]), x) {
			hits = append(hits, hit{def: d})
		}
	}
	if x == nil || x == l.foreign {
		return hits
	}
	for _, class := range l.stdlib.Root.named("Extensions") {
		hits = append(hits, l.direct(class.named(e.Name), query{sorts: Func})...)
	}
	return hits
}

// sees reports whether a scope is inside, or imports, a class or its namespace.
func (l *linker) sees(scope, class *Def) bool {
	if class.Parent == nil {
		return false
	}
	imports := func(d *Def) bool {
		v := l.eval(d.Type)
		return d.Sort == Glob && v != nil && (v.def == class.Whole || v.def == class.Parent.Whole)
	}
	for s := scope; s != nil; s = s.Parent {
		if s.Whole == class.Parent.Whole || slices.ContainsFunc(s.globs, imports) {
			return true
		}
	}
	return slices.ContainsFunc(scope.file.Assembly.globals, imports)
}

// meetsBounds reports whether v may be passed for a type parameter.
func (l *linker) meetsBounds(param, v *value) bool {
	if param == nil || v == nil || param.def.Sort != TypeParam {
		return true
	}
	return !slices.ContainsFunc(l.supers(param.def), func(bound *value) bool {
		return bound.def.ours() && l.distance(v.def, bound.def) < 0
	})
}

// blankets finds a method that v has through an impl for all types with some
// bounds, whose trait must be in scope.
func (l *linker) blankets(v *value, q query) []hit {
	for _, impl := range l.extensions[q.name] {
		trait := l.eval(impl.Supers[0])
		if !l.meetsBounds(l.eval(impl.Type), v) || !l.inScope(trait.def, q.from) {
			continue
		}
		owner := l.implFor(impl, v)
		for _, holder := range []*value{owner, l.subst(trait, bind(owner))} {
			if found := holder.def.named(q.name); len(found) > 0 && found[0].is(Receiver) {
				return []hit{{def: found[0], owner: holder, receiver: v}}
			}
		}
	}
	return nil
}

// inScope reports whether a trait is declared or imported in a scope.
func (l *linker) inScope(trait, scope *Def) bool {
	return slices.ContainsFunc([]string{trait.Name, "_"}, func(name string) bool {
		l.asked[nameLookup(name)] = true
		hits := l.lookup(&Expr{Name: name, Sorts: Type, scope: scope})
		return slices.ContainsFunc(hits, func(h hit) bool { return h.def == trait })
	})
}

// guess returns the members that e may mean, going by its name alone.
func (l *linker) guess(e *Expr) (hits []hit) {
	if e.Mode&(Silent|Certain) != 0 || e.Sorts&(Func|Value) == 0 || !e.inBody {
		return nil
	}
	l.asked[guessLookup(e.Name)] = true
	l.indexNames()
	args := len(e.Args)
	if e.Op == Method {
		args++
	}
	for _, d := range l.byName[e.Name] {
		called := e.Op != Name && d.Sort == Func && (e.Mode&AnyArgs != 0 || d.takes(args)) && (e.Op != Method || d.is(Receiver))
		if !called && (e.Op != Name || d.Sort != Value) || !l.visible(d, e.scope) {
			continue
		}
		if len(hits) > 0 && hits[len(hits)-1].def.Parent == d.Parent {
			continue
		}
		hits = append(hits, hit{def: d})
		if len(hits) > maxGuesses {
			return nil
		}
	}
	e.confidence = lang.Potential
	if len(hits) == 1 {
		e.confidence = l.trust(e)
	}
	return hits
}

// trust says how sure the only candidate for e's name is.
func (l *linker) trust(e *Expr) lang.Confidence {
	l.indexNames()
	if l.common[e.Name] {
		return lang.Potential
	}
	return lang.Likely
}

// indexNames lists the project's members by name, without those that only
// override another, and notes the names that the library has too.
func (l *linker) indexNames() {
	if l.byName != nil {
		return
	}
	l.byName = map[string][]*Def{}
	l.common = map[string]bool{}
	for _, f := range l.files {
		for _, d := range f.defs {
			if d.Sort&(Func|Value) != 0 && d.Parent.Sort&(Type|Impl) != 0 && !d.is(local) && (!l.Modules || !d.is(Implements)) {
				l.byName[d.Name] = append(l.byName[d.Name], d)
			}
		}
	}
	for _, d := range l.stdlib.defs {
		l.common[d.Name] = true
	}
	for name := range strings.FieldsSeq(l.Common) {
		l.common[name] = true
	}
}
