package golang

import (
	"go/ast"
	"go/types"

	"github.com/byleave/byleave/internal/graph/lang"
)

// A collector gathers the references in one checked file.
type collector struct {
	*checked
	file *file
	uses map[*ast.Ident]types.Object

	owners map[ast.Node][]int // the declarations that each node makes
	from   []int              // those of the node being visited
	// The next identifier to be visited that is more than a plain use.
	roles map[*ast.Ident]lang.Relation
}

func (c *checked) collect(t tree, uses map[*ast.Ident]types.Object) {
	r := &collector{
		checked: c, file: t.file, uses: uses,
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
	case *ast.CallExpr:
		if id := typeName(n.Fun); id != nil {
			if _, ok := r.uses[id].(*types.Func); ok {
				r.roles[id] = lang.Calls
			}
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
	obj := r.uses[id]
	if obj == nil || obj.Pkg() == nil {
		return
	}
	if scope := obj.Parent(); scope != nil && scope != obj.Pkg().Scope() {
		return // local
	}
	relation, ok := r.roles[id]
	if ok {
		delete(r.roles, id)
	} else {
		relation = lang.Uses
	}
	if to, ok := r.target(obj); ok {
		r.refer(to, relation, lang.Confirmed)
	}
}

// refer adds references to a declaration, and to its twins in every other build
// that includes this file.
func (r *collector) refer(to target, relation lang.Relation, confidence lang.Confidence) {
	add := func(to target) {
		for _, from := range r.from {
			r.file.refs = append(r.file.refs, lang.Ref{From: from, File: to.file.index, To: to.decl, Relation: relation, Confidence: confidence})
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
