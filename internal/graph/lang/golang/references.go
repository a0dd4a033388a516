package golang

import (
	"go/ast"
	"go/token"
	"go/types"

	"github.com/byleave/byleave/internal/graph/lang"
)

// A collector gathers the references in one checked file.
type collector struct {
	*checked
	file   *file
	source source
	info   *types.Info

	owners map[ast.Node][]int           // the declarations that each node makes
	from   []int                        // those of the node being visited
	roles  map[*ast.Ident]lang.Relation // the identifiers ahead that are more than plain uses
}

func (c *checked) collect(t tree, info *types.Info) {
	r := &collector{
		checked: c, file: t.file, source: t.source, info: info,
		owners: make(map[ast.Node][]int, len(t.decls)), from: []int{lang.WholeFile}, roles: map[*ast.Ident]lang.Relation{},
	}
	for i, d := range t.decls {
		r.owners[d.node] = append(r.owners[d.node], t.index[i])
	}
	for _, top := range t.syntax.Decls {
		ast.Walk(r, top)
	}
}

// Visit implements [ast.Visitor].
func (r *collector) Visit(n ast.Node) ast.Visitor {
	switch n := n.(type) {
	case *ast.Ident:
		r.use(n)
		return nil
	case *ast.SelectorExpr:
		if !token.IsExported(n.Sel.Name) && r.info.Uses[n.Sel] == nil {
			r.guessMember(n.Sel)
		}
	case *ast.CallExpr:
		if id := typeName(n.Fun); id != nil {
			r.roles[id] = lang.Calls
		}
		r.recheck(n.Args...)
	case *ast.IndexExpr:
		r.recheck(n.Index)
	case *ast.IndexListExpr:
		r.recheck(n.Indices...)
	case *ast.KeyValueExpr:
		if id, ok := n.Key.(*ast.Ident); !ok {
			r.recheck(n.Key, n.Value)
		} else if r.info.Uses[id] == nil {
			r.guessKey(id)
		}
	case *ast.FuncDecl, *ast.TypeSpec, *ast.ValueSpec, *ast.Field:
		from, declares := r.owners[n]
		if !declares {
			break
		}
		if spec, ok := n.(*ast.TypeSpec); ok {
			for _, f := range members(spec) {
				if id := typeName(f.Type); len(f.Names) == 0 && id != nil {
					r.roles[id] = lang.Extends
				}
			}
		}
		inner := *r
		inner.from = from
		return &inner
	}
	return r
}

func (r *collector) use(id *ast.Ident) {
	relation, special := r.roles[id]
	if special {
		delete(r.roles, id)
	}
	obj := r.info.Uses[id]
	if obj == nil || obj.Pkg() == nil {
		return
	}
	if scope := obj.Parent(); scope != nil && scope != obj.Pkg().Scope() {
		return // local
	}
	if _, isFunc := obj.(*types.Func); !special || relation == lang.Calls && !isFunc {
		relation = lang.Uses
	}
	if to, ok := r.target(obj); ok {
		r.refer(id, to, relation, lang.Confirmed)
	}
}

// recheck checks on its own each expression that the checker passed over because
// something next to it, such as the generic type that it is an argument of, comes
// from another repository.
func (r *collector) recheck(exprs ...ast.Expr) {
	for _, e := range exprs {
		if id := firstName(e); id != nil && r.info.Uses[id] == nil {
			_ = types.CheckExpr(r.linker.fset, r.types, id.Pos(), e, r.info) // what it resolves before an error is kept
		}
	}
}

// firstName returns the identifier that the checker looks at first in e, or nil.
func firstName(e ast.Expr) *ast.Ident {
	switch x := e.(type) {
	case *ast.Ident:
		return x
	case *ast.SelectorExpr:
		return firstName(x.X)
	case *ast.CallExpr:
		return firstName(x.Fun)
	case *ast.IndexExpr:
		return firstName(x.X)
	case *ast.StarExpr:
		return firstName(x.X)
	case *ast.UnaryExpr:
		return firstName(x.X)
	case *ast.ArrayType:
		return firstName(x.Elt)
	case *ast.CompositeLit:
		return firstName(x.Type)
	}
	return nil
}

// guessKey handles a key in a literal of unknown type. It may be the name of a
// field, unless a constant has that name.
func (r *collector) guessKey(id *ast.Ident) {
	if constant, ok := r.types.Scope().Lookup(id.Name).(*types.Const); ok {
		if to, ok := r.target(constant); ok {
			r.refer(id, to, lang.Uses, lang.Likely)
		}
	}
}

// guessMember handles x.name where the type of x is unknown. A name that is not
// exported can only be one of this package's.
func (r *collector) guessMember(id *ast.Ident) {
	var candidates []target
	for _, t := range r.membersNamed(id.Name) {
		if t.file.name == r.file.name && (r.file.isTest() || !t.file.isTest()) && r.file.build.includes(t.file.condition) {
			candidates = append(candidates, t)
		}
	}
	confidence := lang.Potential
	if len(candidates) == 1 {
		confidence = lang.Likely
	}
	for _, to := range candidates {
		relation := lang.Uses
		if _, called := r.roles[id]; called && to.file.decls[to.decl].Kind == lang.Method {
			relation = lang.Calls
		}
		r.refer(id, to, relation, confidence)
	}
}

// membersNamed returns the fields and methods of that name in the folder.
func (c *checked) membersNamed(name string) []target {
	if c.members == nil {
		c.members = map[string][]target{}
		for _, f := range c.folder.files {
			for i, d := range f.decls {
				if member := lang.LastName(d.Name); member != d.Name && !f.alone {
					c.members[member] = append(c.members[member], target{f, i})
				}
			}
		}
	}
	return c.members[name]
}

// refer adds references to a declaration, and to its twins in every other build
// that includes this file.
func (r *collector) refer(id *ast.Ident, to target, relation lang.Relation, confidence lang.Confidence) {
	_, line := r.source.locate(id.Pos())
	add := func(to target) {
		for _, from := range r.from {
			r.file.refs = append(r.file.refs, lang.Ref{From: from, File: to.file.index, To: to.decl, Relation: relation, Confidence: confidence, Line: line})
		}
	}
	add(to)
	if to.file.condition == nil || to.file == r.file {
		return
	}
	for _, twin := range to.file.folder.twins[twinKey{to.file.name, to.file.decls[to.decl].Name}] {
		if twin != to && r.linker.coexist(r.file, twin.file) {
			add(twin)
		}
	}
}

// coexist reports whether some build includes both files.
func (l *linker) coexist(a, b *file) bool {
	if a.condition == nil {
		return true
	}
	pair := [2]*file{a, b}
	known, ok := l.compatible.Load(pair)
	if !ok {
		_, known = satisfy(both(a.condition, b.condition))
		l.compatible.Store(pair, known)
	}
	return known.(bool)
}
