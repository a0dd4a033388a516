//go:build cgo

package nominal

import "slices"

// overridden returns the members that d overrides or implements: the nearest
// along each line of supertypes.
func (l *linker) overridden(d *Def) (found []*Def) {
	if !d.is(Overrides|Implements) || d.Parent.Sort&(Type|Impl) == 0 {
		return nil
	}
	seen := []*Def{d.Parent.Whole}
	var climb func(*value)
	climb = func(below *value) {
		for _, super := range l.supers(below.def) {
			if len(seen) == maxAncestors || slices.Contains(seen, super.def) {
				continue
			}
			seen = append(seen, super.def)
			super = l.subst(super, bind(below)).or(super)
			if above := l.overriddenIn(super, d); above != nil {
				found = append(found, above)
			} else {
				climb(super)
			}
		}
	}
	climb(d.Parent.self())
	return found
}

func (l *linker) overriddenIn(super *value, d *Def) *Def {
	needs := Overrides
	if super.def.is(Interface) {
		needs = Implements
	}
	if !d.is(needs) {
		return nil
	}
	for _, above := range super.def.named(d.Name) {
		if above.Sort == d.Sort && !above.is(Private) && (l.Modules || l.sameParams(hit{def: d}, hit{def: above, owner: super.def.self(), receiver: super})) {
			return above
		}
	}
	return nil
}

// sameParams reports whether two functions take the same types, as far as those are known.
func (l *linker) sameParams(a, b hit) bool {
	inA := l.bindings(a)
	inB := l.bindings(b)
	return slices.EqualFunc(a.def.Params, b.def.Params, func(p, q *Expr) bool {
		v := l.subst(l.eval(p), inA)
		w := l.subst(l.eval(q), inB)
		return v == nil || w == nil || v.def == w.def || v.def.Sort == TypeParam && w.def.Sort == TypeParam
	})
}
