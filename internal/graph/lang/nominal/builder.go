//go:build cgo

package nominal

import (
	"cmp"

	"github.com/byleave/byleave/internal/graph/lang"
	"github.com/byleave/byleave/internal/graph/lang/syntax"
)

// A Builder collects the description of one file. An Expr must be added after
// all those in its operands.
type Builder struct {
	Place
	// Outlining is set when only the declarations are wanted, so that a
	// language need not walk expressions.
	Outlining bool

	decls    []syntax.Declaration
	defs     []*Def
	exprs    []*Expr
	builtins map[string]*Expr
	// variables is a stack; newest indexes its latest entry for each name.
	variables []variable
	newest    map[string]int
}

// A Place is where in a file a [Builder] is.
type Place struct {
	Scope *Def
	// Mode is given to every Expr that is added.
	Mode Mode
	// Flags is given to every Def that is added.
	Flags Flags
	// Test marks every declaration that is added.
	Test bool
	// Line is that of the code being walked.
	Line int

	decl      int
	variables int
}

type variable struct {
	name     string
	typ      *Expr
	shadowed int // the entry that it hides, counting from 1
}

func newBuilder(root Sort) *Builder {
	def := &Def{Sort: root, decl: lang.WholeFile}
	return &Builder{
		Place:    Place{Scope: def, decl: lang.WholeFile},
		defs:     []*Def{def},
		builtins: map[string]*Expr{},
		newest:   map[string]int{},
	}
}

// Here returns the current place, for [Builder.Leave].
func (b *Builder) Here() Place { return b.Place }

// Leave returns to an earlier place, and forgets the variables bound since.
func (b *Builder) Leave(p Place) {
	for i := len(b.variables) - 1; i >= p.variables; i-- {
		b.newest[b.variables[i].name] = b.variables[i].shadowed
	}
	b.Place = p
	b.variables = b.variables[:p.variables]
}

// At moves to a line, and returns the one before: defer b.At(b.At(line)).
func (b *Builder) At(line int) (previous int) {
	previous = b.Line
	b.Line = cmp.Or(line, previous)
	return previous
}

// Define adds a Def to the current scope.
func (b *Builder) Define(sort Sort, name string, flags Flags) *Def {
	d := &Def{Sort: sort, Name: name, Flags: flags | b.Flags | b.Scope.Flags&local, Parent: b.Scope, decl: lang.WholeFile, line: b.Line}
	if sort == Block {
		d.Flags |= local
	}
	b.defs = append(b.defs, d)
	return d
}

// Enter adds a Def and makes it the current scope.
func (b *Builder) Enter(sort Sort, name string, flags Flags) *Def {
	b.Scope = b.Define(sort, name, flags)
	return b.Scope
}

// Declare is like Enter, and outside function bodies also makes the Def a symbol
// of the graph, to which the Exprs that follow belong. The name defaults to that
// of decl.Ident, and is qualified by the enclosing declaration's.
func (b *Builder) Declare(sort Sort, flags Flags, decl syntax.Declaration) *Def {
	if decl.Name == "" {
		decl.Name = decl.Ident.Text()
	}
	b.At(decl.Ident.Line())
	d := b.Enter(sort, decl.Name, flags)
	if d.is(local) || decl.Name == "" {
		return d
	}
	if d.Parent.Sort == Impl {
		decl.Name = d.Parent.Name + "." + decl.Name
	}
	if b.decl != lang.WholeFile {
		decl.Name = b.decls[b.decl].Name + "." + decl.Name
	}
	decl.Parent = b.decl
	decl.Test = b.Test
	d.decl = len(b.decls)
	b.decl = len(b.decls)
	b.decls = append(b.decls, decl)
	return d
}

// Import adds an import of path under a name, or of all its members if there is
// no name.
func (b *Builder) Import(name string, path *Expr, flags Flags) {
	if path == nil {
		return
	}
	sort := Glob
	if name != "" {
		sort = Import
		path.Sorts = Anything
	}
	b.Define(sort, name, flags).Type = path
	path.Relation = lang.Imports
}

// Extend gives the current scope a supertype.
func (b *Builder) Extend(super *Expr) {
	if super != nil {
		super.Relation = lang.Extends
		b.Scope.Supers = append(b.Scope.Supers, super)
	}
}

// Bind declares a local variable that has the type of e.
func (b *Builder) Bind(name string, e *Expr) {
	b.variables = append(b.variables, variable{name: name, typ: b.Known(e), shadowed: b.newest[name]})
	b.newest[name] = len(b.variables)
	b.Place.variables = len(b.variables)
}

// Variable returns the type of the local variable in scope, or nil if there is none.
func (b *Builder) Variable(name string) *Expr {
	if i := b.newest[name]; i > 0 {
		return b.variables[i-1].typ
	}
	return nil
}

// Add adds an Expr at the current place.
func (b *Builder) Add(e Expr) *Expr {
	e.scope = b.Scope
	e.from = b.decl
	e.Line = cmp.Or(e.Line, b.Line)
	e.Mode |= b.Mode
	b.exprs = append(b.exprs, &e)
	return &e
}

// Known returns e, or for nil an Expr that says as much. It serves where nil
// would mean that there is no operand.
func (b *Builder) Known(e *Expr) *Expr {
	if e == nil {
		return b.Add(Expr{Op: Unknown})
	}
	return e
}

// Name adds a mention of a name, which is a member of x unless x is nil.
func (b *Builder) Name(x *Expr, name string, sorts Sort, typeArgs ...*Expr) *Expr {
	return b.Add(Expr{Op: Name, X: x, Name: name, Sorts: sorts, TypeArgs: typeArgs, Relation: lang.Uses})
}

// Implied adds the member of x that some syntax stands for, such as the element
// that a loop takes from a collection.
func (b *Builder) Implied(x *Expr, name string) *Expr {
	if x == nil {
		return nil
	}
	return b.Add(Expr{Op: Name, Mode: Silent, X: x, Name: name, Sorts: Value | Alias})
}

// Builtin adds one of the library's types.
func (b *Builder) Builtin(name string, typeArgs ...*Expr) *Expr {
	if len(typeArgs) > 0 {
		return b.Add(Expr{Op: Builtin, Name: name, TypeArgs: typeArgs})
	}
	// Literals are many, so they share one Expr, which belongs to no place.
	if b.builtins[name] == nil {
		b.builtins[name] = &Expr{Op: Builtin, Name: name, scope: b.defs[0]}
		b.exprs = append(b.exprs, b.builtins[name])
	}
	return b.builtins[name]
}

// Expect says that e stands where a value of some type is expected, which is
// how a lambda learns the types of its parameters. It returns typ.
func (b *Builder) Expect(typ, e *Expr) *Expr {
	if typ != nil && e != nil && (e.contextual() || e.Op == Either) {
		b.Add(Expr{Op: expect, X: typ, Args: []*Expr{e}})
	}
	return typ
}

// contextual reports whether the type of e depends on the one that is expected.
func (e *Expr) contextual() bool {
	return e != nil && (e.Op == Lambda || e.Op == New && e.X == nil)
}
