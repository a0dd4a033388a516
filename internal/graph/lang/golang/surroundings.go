package golang

import (
	"go/ast"
	"go/token"
	"slices"
	"strings"

	"github.com/byleave/byleave/internal/graph/lang"
)

// preamble returns a digest of the C code that the file's references to C mean.
func (o *outliner) preamble() (digest string) {
	for _, top := range o.Decls {
		group, ok := top.(*ast.GenDecl)
		if !ok || group.Tok != token.IMPORT {
			continue
		}
		for _, spec := range group.Specs {
			if spec := spec.(*ast.ImportSpec); importPath(spec) == "C" {
				digest = lang.Digest(digest, group.Doc.Text(), spec.Doc.Text())
			}
		}
	}
	return digest
}

// addSurroundings gives each shape what bears on it from elsewhere in the file.
func (o *outliner) addSurroundings(decls []declaration, shapes []lang.Shape) {
	links := o.linknames()
	writes := o.writes(decls)
	var heading string // of the type whose members come next
	for i, d := range decls {
		s := &shapes[i]
		if d.parent >= 0 {
			s.Context = lang.Digest(s.Context, heading)
			continue
		}
		s.Context = lang.Digest(s.Context, links[d.name])
		if spec, ok := d.node.(*ast.TypeSpec); ok {
			heading = lang.Digest(s.Context, o.code(spec.Pos(), spec.Type.Pos()))
		}
		if d.kind == lang.Variable {
			s.Writes = writes[d.name]
		}
	}
}

// linknames returns the directives that tie a name to one in another package,
// which may stand anywhere in the file.
func (o *outliner) linknames() map[string]string {
	links := map[string]string{}
	for _, d := range o.directives {
		if words := strings.Fields(d.text); len(words) > 1 && words[0] == "//go:linkname" {
			links[words[1]] = lang.Digest(links[words[1]], d.text)
		}
	}
	return links
}

// writes returns, for each of the file's variables, a digest of the statements
// that assign to it or take its address.
func (o *outliner) writes(decls []declaration) map[string]string {
	w := writeFinder{outliner: o, variables: map[string]bool{}, found: map[string][]write{}, allowance: 1<<16 + 32*len(o.text)}
	for _, d := range decls {
		if d.kind == lang.Variable {
			w.variables[d.name] = true
		}
	}
	if len(w.variables) == 0 {
		return nil
	}
	for _, top := range o.Decls {
		ast.PreorderStack(top, nil, w.visit)
	}
	digests := map[string]string{}
	for name, list := range w.found {
		// The order of functions means nothing, but for those called init.
		slices.SortStableFunc(list, func(a, b write) int { return strings.Compare(a.function, b.function) })
		for _, found := range list {
			digests[name] = lang.Digest(digests[name], found.digest)
		}
		if w.allowance < 0 {
			digests[name] = lang.Digest(string(o.text))
		}
	}
	return digests
}

type write struct{ function, digest string }

// A writeFinder walks a file in source order, and keeps track of the local names
// that hide its variables.
type writeFinder struct {
	*outliner
	variables map[string]bool
	locals    map[string][]local
	found     map[string][]write
	allowance int // bytes that may yet be read again, which bounds the cost of deep nesting
}

type local struct{ from, to token.Pos }

func (w *writeFinder) visit(n ast.Node, stack []ast.Node) bool {
	switch n := n.(type) {
	case *ast.FuncDecl:
		w.locals = nil
		w.declareFields(n.Body, n.Recv, n.Type.Params, n.Type.Results)
	case *ast.FuncLit:
		w.declareFields(n.Body, n.Type.Params, n.Type.Results)
	case *ast.ValueSpec:
		for _, name := range n.Names {
			w.declare(name, n.End(), scopeOf(stack))
		}
	case *ast.AssignStmt:
		if n.Tok != token.DEFINE {
			w.assign(n, stack, n.Lhs...)
			break
		}
		for _, name := range n.Lhs {
			w.declare(name, n.End(), scopeOf(stack))
		}
	case *ast.RangeStmt:
		if n.Tok == token.DEFINE {
			w.declare(n.Key, n.Body.Pos(), n)
			w.declare(n.Value, n.Body.Pos(), n)
		} else {
			w.assign(n, stack, n.Key, n.Value)
		}
	case *ast.IncDecStmt:
		w.assign(n, stack, n.X)
	case *ast.UnaryExpr:
		if n.Op == token.AND {
			w.assign(stack[len(stack)-1], stack[:len(stack)-1], n.X)
		}
	case *ast.CallExpr:
		if id, ok := n.Fun.(*ast.Ident); ok && len(n.Args) > 0 && (id.Name == "clear" || id.Name == "copy" || id.Name == "delete") {
			w.assign(n, stack, n.Args[0])
		}
	}
	return true
}

// scopeOf returns the innermost block of a stack, explicit or not, or nil.
func scopeOf(stack []ast.Node) ast.Node {
	for _, n := range slices.Backward(stack) {
		switch n.(type) {
		case *ast.BlockStmt, *ast.CaseClause, *ast.CommClause, *ast.IfStmt, *ast.ForStmt, *ast.SwitchStmt, *ast.TypeSwitchStmt:
			return n
		}
	}
	return nil
}

func (w *writeFinder) declareFields(body *ast.BlockStmt, lists ...*ast.FieldList) {
	for _, list := range lists {
		if list == nil || body == nil {
			continue
		}
		for _, field := range list.List {
			for _, name := range field.Names {
				w.declare(name, body.Pos(), body)
			}
		}
	}
}

func (w *writeFinder) declare(name ast.Expr, from token.Pos, scope ast.Node) {
	if id, ok := name.(*ast.Ident); ok && scope != nil && w.variables[id.Name] {
		if w.locals == nil {
			w.locals = map[string][]local{}
		}
		w.locals[id.Name] = append(w.locals[id.Name], local{from, scope.End()})
	}
}

func (w *writeFinder) isLocal(id *ast.Ident) bool {
	w.allowance -= len(w.locals[id.Name])
	return w.allowance >= 0 && slices.ContainsFunc(w.locals[id.Name], func(l local) bool { return l.from <= id.Pos() && id.Pos() < l.to })
}

func (w *writeFinder) assign(statement ast.Node, stack []ast.Node, targets ...ast.Expr) {
	var found write
	for _, target := range targets {
		id := rootOf(target)
		if id == nil || !w.variables[id.Name] || w.isLocal(id) {
			continue
		}
		if found.digest == "" {
			found = w.describeWrite(statement, stack)
		}
		w.found[id.Name] = append(w.found[id.Name], found)
	}
}

// describeWrite sums up a statement with the function and the conditions around it.
func (w *writeFinder) describeWrite(statement ast.Node, stack []ast.Node) (found write) {
	add := func(from, to token.Pos) {
		w.allowance -= int(to-from) + 1
		if w.allowance >= 0 {
			found.digest = lang.Digest(found.digest, w.code(from, to))
		}
	}
	for i, n := range stack {
		w.allowance--
		if w.allowance < 0 {
			break
		}
		switch n := n.(type) {
		case *ast.FuncDecl:
			add(n.Pos(), n.Name.End())
			found.function = found.digest
		case *ast.CaseClause:
			add(n.Pos(), n.Colon)
		case *ast.CommClause:
			add(n.Pos(), n.Colon)
		case *ast.IfStmt:
			add(n.Pos(), n.Body.Pos())
			if i+1 < len(stack) && stack[i+1] == n.Else {
				found.digest = lang.Digest(found.digest, "else")
			}
		case *ast.ForStmt:
			add(n.Pos(), n.Body.Pos())
		case *ast.RangeStmt:
			add(n.Pos(), n.Body.Pos())
		case *ast.SwitchStmt:
			add(n.Pos(), n.Body.Pos())
		case *ast.TypeSwitchStmt:
			add(n.Pos(), n.Body.Pos())
		case *ast.FuncLit:
			add(n.Pos(), n.Body.Pos())
		}
	}
	end := statement.End()
	if loop, ok := statement.(*ast.RangeStmt); ok {
		end = loop.Body.Pos()
	}
	add(statement.Pos(), end)
	return found
}

// rootOf returns v of v, v.a[i], *v and the like, or nil.
func rootOf(e ast.Expr) *ast.Ident {
	for {
		switch x := e.(type) {
		case *ast.Ident:
			return x
		case *ast.SelectorExpr:
			e = x.X
		case *ast.IndexExpr:
			e = x.X
		case *ast.SliceExpr:
			e = x.X
		case *ast.StarExpr:
			e = x.X
		case *ast.ParenExpr:
			e = x.X
		default:
			return nil
		}
	}
}
