//go:build cgo

package nominal

import (
	"slices"
	"strconv"

	"github.com/byleave/byleave/internal/cache"
	"github.com/byleave/byleave/internal/graph/lang"
)

// A spelled is a Def of a header with a text that is the same in another version
// of the file if, and only if, it says the same there. Its members are no part of it.
type spelled struct {
	def  *Def
	text string
}

// A spelling is the Defs of one header, by their paths from its root.
type spelling struct {
	byPath map[string][]spelled
	paths  map[*Def]string
}

// spell describes a header.
func spell(f *File, decls []lang.Decl) spelling {
	s := spelling{byPath: map[string][]spelled{}, paths: map[*Def]string{}}
	ordinals := map[*Def]int{} // among those of one path
	for _, d := range f.defs[1:] {
		path := s.paths[d.Parent] + "/" + d.Name
		if d.Sort == Impl {
			path += " impl"
		}
		s.paths[d] = path
		ordinals[d] = len(s.byPath[path])
		var out cache.Encoder
		for _, n := range [...]int{int(d.Sort), int(d.Flags), d.Optional, ordinals[d.Parent]} {
			out.Int(n)
		}
		if d.decl != lang.WholeFile {
			out.Text(decls[d.decl].Name + " " + string(decls[d.decl].Kind))
		}
		out.Texts(d.ParamNames)
		for _, p := range d.typeParams {
			out.Text(p.Name)
		}
		if m := d.functional(); m != nil {
			out.Text(m.Name)
		}
		seen := map[*Expr]int{}
		for _, list := range [...][]*Expr{{d.Type}, d.Supers, d.Params} {
			spellExprs(&out, list, seen)
		}
		s.byPath[path] = append(s.byPath[path], spelled{def: d, text: out.String()})
	}
	return s
}

func spellExprs(out *cache.Encoder, list []*Expr, seen map[*Expr]int) {
	out.Int(len(list))
	for _, e := range list {
		out.Int(seen[e])
		if e == nil || seen[e] != 0 {
			out.Bool(e == nil)
			continue
		}
		seen[e] = len(seen) + 1
		out.Text(strconv.Itoa(e.bits()) + e.Name)
		for _, operands := range [...][]*Expr{{e.X}, e.Args, e.TypeArgs} {
			spellExprs(out, operands, seen)
		}
	}
}

// functional returns the method whose signature d has as a function type, or nil.
func (d *Def) functional() *Def {
	for _, m := range d.Children {
		if m.Sort == Func && m.is(Abstract) && !m.is(Receiver) {
			return m
		}
	}
	return nil
}

// A delta is a Def, of either version of a file, that the other does not have as it is.
type delta struct {
	def *Def
	// withParent is set if the other version lacks its parent too.
	withParent bool
}

// deltas compares two versions of a header.
func deltas(before, after spelling) (list []delta) {
	same := func(a, b []spelled) bool {
		return slices.EqualFunc(a, b, func(a, b spelled) bool { return a.text == b.text })
	}
	for path := range lang.Differing(before.byPath, after.byPath, same) {
		for _, side := range [...][2]spelling{{before, after}, {after, before}} {
			own := side[0]
			other := side[1]
			for _, s := range own.byPath[path] {
				parent := own.paths[s.def.Parent]
				list = append(list, delta{def: s.def, withParent: parent != "" && other.byPath[parent] == nil})
			}
		}
	}
	return list
}

// mentions calls visit for each name in d's types, imports and supertypes.
func (d *Def) mentions(visit func(*Expr)) {
	var seen []*Expr
	var walk func(...*Expr)
	walk = func(list ...*Expr) {
		for _, e := range list {
			if e == nil || slices.Contains(seen, e) {
				continue
			}
			seen = append(seen, e)
			visit(e)
			walk(e.X)
			walk(e.Args...)
			walk(e.TypeArgs...)
		}
	}
	walk(d.Type)
	walk(d.Supers...)
	walk(d.Params...)
}
