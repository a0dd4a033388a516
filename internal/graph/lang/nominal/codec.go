//go:build cgo

package nominal

import (
	"slices"

	"github.com/byleave/byleave/internal/cache"
	"github.com/byleave/byleave/internal/graph/lang"
)

// An encoder writes a file's Defs and Exprs, which refer to each other by
// number. Zero is nil. Those of the header are numbered first, so that no edit
// to a body changes it.
type encoder struct {
	defs  map[*Def]int
	exprs map[*Expr]int
}

// encode returns the two parts of the file that b describes.
func encode(b *Builder) (header, body string) {
	enc := encoder{make(map[*Def]int, len(b.defs)), make(map[*Expr]int, len(b.exprs))}
	var outer, inner []*Def
	var declared, rest []*Expr
	var reach func(...*Expr)
	reach = func(list ...*Expr) {
		for _, e := range list {
			if e != nil && enc.exprs[e] == 0 {
				declared = append(declared, e)
				enc.exprs[e] = len(declared)
				reach(e.X)
				reach(e.Args...)
				reach(e.TypeArgs...)
			}
		}
	}
	for _, d := range b.defs {
		if d.is(local) {
			inner = append(inner, d)
			continue
		}
		outer = append(outer, d)
		reach(d.Type)
		reach(d.Supers...)
		reach(d.Params...)
	}
	for _, e := range b.exprs {
		if enc.exprs[e] == 0 {
			rest = append(rest, e)
			enc.exprs[e] = len(declared) + len(rest)
		}
	}
	header = enc.part(outer, declared)
	// Lines are no part of the header, which must not change when they shift.
	var out cache.Encoder
	out.Text(enc.part(inner, rest))
	for _, d := range slices.Concat(outer, inner) {
		out.Int(d.line)
	}
	for _, e := range slices.Concat(declared, rest) {
		out.Int(e.Line)
	}
	return header, out.String()
}

func (enc encoder) part(defs []*Def, exprs []*Expr) string {
	var out cache.Encoder
	ref := func(out *cache.Encoder, e *Expr) { out.Int(enc.exprs[e]) }
	out.Int(len(defs))
	out.Int(len(exprs))
	for _, d := range defs {
		enc.defs[d] = len(enc.defs) + 1
		out.Int(int(d.Sort))
		out.Int(int(d.Flags))
		out.Text(d.Name)
		out.Int(enc.defs[d.Parent])
		out.Int(d.decl)
		out.Int(d.Optional)
		ref(&out, d.Type)
		cache.PutList(&out, d.Supers, ref)
		cache.PutList(&out, d.Params, ref)
		out.Texts(d.ParamNames)
	}
	for _, e := range exprs {
		out.Int(e.bits())
		out.Text(e.Name)
		out.Int(enc.defs[e.scope])
		out.Int(e.from)
		ref(&out, e.X)
		cache.PutList(&out, e.Args, ref)
		cache.PutList(&out, e.TypeArgs, ref)
		out.Texts(e.Labels)
	}
	return out.String()
}

// bits packs the small fields of e.
func (e *Expr) bits() int {
	return int(e.Op) | int(e.Mode)<<4 | int(e.Relation)<<9 | int(e.Sorts)<<12
}

// decodeBody adds the body to the file, and returns its Defs.
func (f *File) decodeBody() []*Def {
	in := cache.NewDecoder(f.body)
	inner := f.decode(in.Text())
	for _, d := range f.defs {
		d.line = in.Int()
	}
	for _, e := range f.exprs {
		e.Line = in.Int()
	}
	return inner
}

// decode adds one part to the file, and returns its Defs.
func (f *File) decode(part string) []*Def {
	in := cache.NewDecoder(part)
	first := len(f.defs)
	defs := make([]Def, in.Int())
	exprs := make([]Expr, in.Int())
	f.defs = appendPointers(f.defs, defs)
	f.exprs = appendPointers(f.exprs, exprs)
	ref := func(in *cache.Decoder) *Expr { return numbered(f.exprs, in.Int()) }
	for i := range defs {
		d := &defs[i]
		d.Sort = Sort(in.Int())
		d.Flags = Flags(in.Int())
		d.Name = in.Text()
		d.Parent = numbered(f.defs, in.Int())
		d.decl = in.Int()
		d.Optional = in.Int()
		d.Type = ref(in)
		d.Supers = cache.GetList(in, ref)
		d.Params = cache.GetList(in, ref)
		d.ParamNames = in.Texts()
		d.file = f
		d.Whole = d
		d.joinParent()
	}
	for i := range exprs {
		e := &exprs[i]
		bits := in.Int()
		e.Op = Op(bits & 15)
		e.Mode = Mode(bits >> 4 & 31)
		e.Relation = lang.Relation(bits >> 9 & 7)
		e.Sorts = Sort(bits >> 12)
		e.Name = in.Text()
		e.scope = numbered(f.defs, in.Int())
		e.from = in.Int()
		e.X = ref(in)
		e.Args = cache.GetList(in, ref)
		e.TypeArgs = cache.GetList(in, ref)
		e.Labels = in.Texts()
		if e.scope == nil {
			e.scope = f.defs[0]
		}
	}
	return f.defs[first:]
}

func (d *Def) joinParent() {
	switch p := d.Parent; {
	case p == nil || d.Sort == Block:
	case d.Sort == TypeParam:
		p.typeParams = append(p.typeParams, d)
	case d.Sort == Glob:
		p.globs = append(p.globs, d)
	default:
		p.Children = append(p.Children, d)
	}
}

func appendPointers[T any](list []*T, values []T) []*T {
	all := append(make([]*T, 0, len(list)+len(values)), list...)
	for i := range values {
		all = append(all, &values[i])
	}
	return all
}

func numbered[T any](list []*T, n int) *T {
	if n < 1 || n > len(list) {
		return nil
	}
	return list[n-1]
}
