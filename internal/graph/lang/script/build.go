package script

import (
	"sort"
	"strconv"
	"strings"

	"github.com/byleave/byleave/internal/graph/lang"
)

// A Builder collects the [Expr]s of one file and the uses that it makes of them.
type Builder struct {
	// Exports is the file's [Module].
	Exports *Expr
	// Globals is an [Object] of the names that every other file has in scope.
	Globals *Expr
	// Foreign is the file's one [Foreign].
	Foreign *Expr
	// Checking is set if the file is being read for [Check].
	Checking bool

	sites  []site
	decls  []lang.Decl
	uses   []use
	used   map[use]int // the index in uses, of one without its line
	shared map[sharedKey]*Expr
	exprs  []Expr // unused, allocated in bulk
	args   []*Expr
}

// A use says that the declaration from depends on whatever expr names.
type use struct {
	expr     *Expr
	from     int32
	line     int32 // of the first such use
	relation lang.Relation
	guess    bool // if expr is a member of an unknown receiver, go by its name
}

// A Place is where in a file some code stands.
type Place struct {
	Offset, Line int
	Text         string // the name there
}

type sharedKey struct {
	op   Op
	arg  *Expr
	name string
}

// NewBuilder returns a Builder for a file with the given declarations, which
// are in source order.
func NewBuilder(decls []lang.Decl) *Builder {
	b := &Builder{decls: decls, used: map[use]int{}, shared: map[sharedKey]*Expr{}}
	b.Exports = b.New(Module)
	b.Globals = b.New(Object)
	b.Foreign = b.New(Foreign)
	return b
}

// New returns a new Expr.
func (b *Builder) New(op Op, args ...*Expr) *Expr {
	const bulk = 128
	if len(b.exprs) == 0 {
		b.exprs = make([]Expr, bulk)
	}
	if len(b.args) < len(args) {
		b.args = make([]*Expr, bulk+len(args))
	}
	e := &b.exprs[0]
	n := copy(b.args, args)
	e.Op = op
	e.Args = b.args[:n:n]
	b.exprs = b.exprs[1:]
	b.args = b.args[n:]
	return e
}

// Numbered returns a new Expr with N set.
func (b *Builder) Numbered(op Op, n int, args ...*Expr) *Expr {
	e := b.New(op, args...)
	e.N = int32(n)
	return e
}

// Entry returns a new Expr with a Name.
func (b *Builder) Entry(op Op, name string, arg *Expr) *Expr {
	e := b.New(op, arg)
	e.Name = name
	return e
}

// share returns one Expr for equal questions, so that each is stored and
// answered once.
func (b *Builder) share(op Op, name string, arg *Expr) *Expr {
	key := sharedKey{op: op, arg: arg, name: name}
	e := b.shared[key]
	if e == nil {
		e = b.Entry(op, name, arg)
		b.shared[key] = e
	}
	return e
}

// Import returns the module that spec names.
func (b *Builder) Import(spec string) *Expr { return b.share(Import, spec, nil) }

// Global returns a name that the file does not bind. Within, if not nil, is
// searched first.
func (b *Builder) Global(name string, within *Expr) *Expr { return b.share(Global, name, within) }

// Member returns a member of object.
func (b *Builder) Member(object *Expr, name string) *Expr {
	if object == b.Foreign {
		return object
	}
	return b.share(Member, name, object)
}

// Element returns the element at position i of a sequence.
func (b *Builder) Element(sequence *Expr, i int) *Expr { return b.Member(sequence, strconv.Itoa(i)) }

// Apply returns op applied to subject and args, or just subject if that is
// unknown or foreign, as the result would be.
func (b *Builder) Apply(op Op, subject *Expr, args ...*Expr) *Expr {
	if subject == nil || subject == b.Foreign {
		return subject
	}
	if len(args) == 0 {
		return b.share(op, "", subject)
	}
	return b.New(op, append([]*Expr{subject}, args...)...)
}

// Parameter returns the type of a function's parameter i, under the type arguments that a call spells out.
func (b *Builder) Parameter(function *Expr, i int, typeArgs ...*Expr) *Expr {
	if function == nil || function == b.Foreign {
		return nil
	}
	if len(typeArgs) > 0 {
		return b.Numbered(Parameter, i, append([]*Expr{function}, typeArgs...)...)
	}
	e := b.share(Parameter, strconv.Itoa(i), function)
	e.N = int32(i)
	return e
}

// Unwrap returns the member [Unwrapped] of a value that has one, and any other as it is.
func (b *Builder) Unwrap(e *Expr) *Expr {
	if e == nil {
		return nil
	}
	return b.share(Await, Unwrapped, e)
}

// Either returns the union of two values.
func (b *Builder) Either(x, y *Expr) *Expr {
	switch {
	case x == nil || x == y:
		return y
	case y == nil:
		return x
	}
	return b.New(Union, x, y)
}

// Both returns the intersection of two types, which has the members of either.
func (b *Builder) Both(x, y *Expr) *Expr {
	if x == nil || y == nil {
		return b.Either(x, y)
	}
	return b.Numbered(Union, Joint, x, y)
}

// Map returns a [Mapped] type. Keys that are not a [Builder.Tag] are unknown.
func (b *Builder) Map(kind int, typ, keys *Expr) *Expr {
	if typ == nil || typ == b.Foreign {
		return typ
	}
	if kind >= OnlyKeys && tagsOf(keys) == nil {
		kind = NoKeys
	}
	return b.Numbered(Mapped, kind, typ, keys)
}

// Value hides what e names, and leaves its value: a use of the variable in
// "x = f" is no use of f.
func (b *Builder) Value(e *Expr) *Expr {
	if e == nil || e.Op > Member {
		return e
	}
	return b.New(Union, e)
}

// Tuple returns a sequence with the given elements, which inherits from the
// generic type list.
func (b *Builder) Tuple(list *Expr, elements []*Expr) *Expr {
	tuple := b.New(Object, b.New(Base, b.Apply(Instance, list, b.New(Union, elements...))))
	for i, e := range elements {
		tuple.Add(b.Entry(Field, strconv.Itoa(i), b.Value(e)))
	}
	return tuple
}

// NewClass returns an empty class, and the receiver of its methods.
func (b *Builder) NewClass() (class, self *Expr) {
	class = b.New(Class)
	self = b.New(TypeVar, b.New(Instance, class))
	class.Add(b.New(Self, self))
	return class, self
}

// Link binds a name to a declaration or an import.
func (b *Builder) Link(binding, target *Expr) {
	binding.N |= Linked
	binding.Add(target)
}

// Assign adds a value to those of a name, unless its type is declared.
func (b *Builder) Assign(binding, value *Expr) {
	if binding != nil && value != nil && binding.N&Typed == 0 {
		binding.Add(b.Value(value))
	}
}

// Narrow notes that a local name is tested for being an instance of class.
func (b *Builder) Narrow(binding, class *Expr) {
	if binding.is(Binding) && binding.N&TopLevel == 0 {
		binding.Add(b.Apply(Instance, class))
	}
}

// Tag returns a type that has only the given literals for its values.
func (b *Builder) Tag(literals ...string) *Expr {
	return b.Entry(Foreign, strings.Join(literals, tagSeparator), nil)
}

const tagSeparator = "\x00"

// Use records that the code at a place depends on what e names. A member
// of an unknown receiver is guessed at by its name.
func (b *Builder) Use(e *Expr, relation lang.Relation, at Place) {
	b.record(use{expr: e, relation: relation, guess: true}, at)
}

// Match is [Builder.Use] for a member that need not exist, and so is never
// guessed at: one that a method overrides, or that a literal's key fills in.
func (b *Builder) Match(object *Expr, name string, relation lang.Relation, at Place) *Expr {
	if object == nil {
		return nil
	}
	member := b.Member(object, name)
	b.record(use{expr: member, relation: relation}, at)
	return member
}

func (b *Builder) record(u use, at Place) {
	if u.expr.is(Binding) && u.expr.N&Linked == 0 {
		b.demand(site{kind: localSite, at: at, subject: u.expr})
	}
	if b.note(u, at) && (u.relation != lang.Implements || u.guess) { // a method need not override one
		b.demand(site{kind: nameSite, at: at, subject: u.expr})
	}
}

// note keeps a use, and reports whether it may name anything.
func (b *Builder) note(u use, at Place) bool {
	// A local names nothing, but calling one may run a constructor.
	if e := u.expr; e == nil || e.Op > Member || e.Op == Binding && e.N&(Linked|TopLevel) == 0 && u.relation != lang.Calls {
		return false
	}
	for i := b.declAt(at.Offset); ; i-- {
		u.from = int32(i)
		b.keep(u, int32(at.Line))
		// The names in a destructuring share their text, and so their uses.
		if i <= 0 || b.decls[i-1].Start != b.decls[i].Start || b.decls[i].Parent == i-1 {
			return true
		}
	}
}

// keep adds a use, or moves an equal one to an earlier line.
func (b *Builder) keep(u use, line int32) {
	if i, ok := b.used[u]; ok {
		b.uses[i].line = min(b.uses[i].line, line)
		return
	}
	b.used[u] = len(b.uses)
	u.line = line
	b.uses = append(b.uses, u)
}

// declAt returns the innermost declaration around offset, or [lang.WholeFile].
func (b *Builder) declAt(offset int) int {
	i := sort.Search(len(b.decls), func(i int) bool { return b.decls[i].Start > offset }) - 1
	for i >= 0 && b.decls[i].End <= offset {
		i = b.decls[i].Parent
	}
	return i
}

// A Scope maps names to [Binding]s.
type Scope struct {
	Parent *Scope
	names  map[string]*Expr
}

// Own returns the binding of name in s itself, or nil.
func (s *Scope) Own(name string) *Expr { return s.names[name] }

// Lookup returns the binding of name in s or around it, or nil.
func (s *Scope) Lookup(name string) *Expr {
	for ; s != nil; s = s.Parent {
		if e := s.names[name]; e != nil {
			return e
		}
	}
	return nil
}

// Set binds name in s.
func (s *Scope) Set(name string, e *Expr) {
	if s.names == nil {
		s.names = map[string]*Expr{}
	}
	s.names[name] = e
}

// Declare returns the binding of name in s itself, which it makes if need be.
func (b *Builder) Declare(s *Scope, name string) *Expr {
	e := s.Own(name)
	if e == nil {
		e = b.New(Binding)
		if s.Parent == nil {
			e.N = TopLevel
		}
		s.Set(name, e)
	}
	return e
}
