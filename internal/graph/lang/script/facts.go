package script

import (
	"crypto/sha256"

	"github.com/byleave/byleave/internal/cache"
	"github.com/byleave/byleave/internal/graph/lang"
)

// A file's Facts are two tables of Exprs and then its uses. The first table has
// what the exports and globals reach, starting with those two; the second has
// the rest of what the uses reach. An Expr is written as its position in the
// tables, counting from 1, and nil as 0.

// Unit encodes the file. The Builder must not be used afterwards.
func (b *Builder) Unit(gap string) lang.Unit {
	var t table
	var facts cache.Encoder
	t.number(b.Exports)
	t.number(b.Globals)
	t.write(&facts)

	var names cache.Encoder
	for _, d := range b.decls {
		names.Text(d.Name)
		names.Text(string(d.Kind))
	}
	surface := sha256.Sum256([]byte(facts.String() + names.String()))

	for _, u := range b.uses {
		t.number(u.expr)
	}
	for _, s := range b.sites {
		t.number(s.subject)
		t.number(s.wanted)
	}
	t.write(&facts)
	cache.PutList(&facts, b.uses, func(enc *cache.Encoder, u use) {
		enc.Int(int(u.expr.id))
		enc.Int(int(u.from))
		enc.Int(int(u.line))
		enc.Int(int(u.relation))
		enc.Bool(u.guess)
	})
	return lang.Unit{Decls: b.decls, Facts: facts.String(), Surface: string(surface[:16]), Gap: gap}
}

// A table numbers Exprs in the order in which it meets them.
type table struct {
	pending []*Expr
	count   int32
}

func (t *table) number(e *Expr) int {
	if e == nil {
		return 0
	}
	if e.id == 0 {
		t.count++
		e.id = t.count
		t.pending = append(t.pending, e)
	}
	return int(e.id)
}

// write encodes the pending Exprs and all that they reach.
func (t *table) write(enc *cache.Encoder) {
	args := 0
	for i := 0; i < len(t.pending); i++ {
		args += len(t.pending[i].Args)
		for _, a := range t.pending[i].Args {
			t.number(a)
		}
	}
	enc.Int(len(t.pending))
	enc.Int(args)
	for _, e := range t.pending {
		enc.Int(int(e.Op))
		enc.Int(int(e.N))
		enc.Text(e.Name)
		enc.Int(len(e.Args))
		for _, a := range e.Args {
			enc.Int(t.number(a))
		}
	}
	t.pending = t.pending[:0]
}

// A reader decodes the Facts of one file. Copying it keeps its place.
type reader struct {
	cache.Decoder
	file            *file
	limit           int // no count can be greater
	public, private []Expr
}

func (r *reader) count(limit int) int { return min(max(r.Int(), 0), limit) }

func (r *reader) expr() *Expr { return r.at(r.Int()) }

func (r *reader) at(number int) *Expr {
	switch i := number - 1; {
	case i < 0 || i >= len(r.public)+len(r.private):
		return nil
	case i < len(r.public):
		return &r.public[i]
	default:
		return &r.private[i-len(r.public)]
	}
}

func (r *reader) table(exprs *[]Expr) {
	*exprs = make([]Expr, r.count(r.limit))
	args := make([]*Expr, r.count(r.limit))
	for i := range *exprs {
		e := &(*exprs)[i]
		*e = Expr{Op: Op(r.Int()), N: int32(r.Int()), Name: r.Text(), file: r.file}
		n := r.count(len(args))
		e.Args = args[:n:n]
		args = args[n:]
		for j := range e.Args {
			e.Args[j] = r.expr()
		}
	}
}

// uses decodes what follows the public table.
func (r reader) uses() []use {
	r.table(&r.private)
	return cache.GetList(&r.Decoder, func(*cache.Decoder) use {
		return use{expr: r.expr(), from: int32(r.Int()), line: int32(r.Int()), relation: lang.Relation(r.Int()), guess: r.Bool()}
	})
}
