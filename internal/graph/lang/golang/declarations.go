package golang

import (
	"go/ast"
	"go/token"

	"github.com/byleave/byleave/internal/graph/lang"
)

// A declaration is a package-level name, a method, or a named member of a
// package-level struct or interface. The names of "a, b int" share their nodes.
type declaration struct {
	name   string
	kind   lang.Kind
	parent int
	ident  *ast.Ident
	node   ast.Node // a FuncDecl, TypeSpec, ValueSpec or Field
	outer  ast.Node // node, or with its keyword if it is not in a group
	top    ast.Decl

	doc, comment *ast.CommentGroup
}

// declarations lists those of file in source order. A skeleton gives the same
// list as the file that it came from.
func declarations(file *ast.File) []declaration {
	list := make(declarationList, 0, len(file.Decls))
	for _, top := range file.Decls {
		switch top := top.(type) {
		case *ast.FuncDecl:
			d := declaration{kind: lang.Function, parent: -1, node: top, outer: top, top: top, doc: top.Doc}
			owner := ownerOf(top)
			if owner != "" {
				d.kind = lang.Method
			}
			list.add(d, owner, top.Name)
		case *ast.GenDecl:
			for _, spec := range top.Specs {
				list.addSpec(top, spec)
			}
		}
	}
	return list
}

// ownerOf returns "T." for a method of T, and "" for a function.
func ownerOf(fn *ast.FuncDecl) string {
	if fn.Recv != nil && len(fn.Recv.List) > 0 {
		if id := typeName(fn.Recv.List[0].Type); id != nil {
			return id.Name + "."
		}
	}
	return ""
}

type declarationList []declaration

func (l *declarationList) add(d declaration, owner string, names ...*ast.Ident) {
	for _, id := range names {
		if id.Name != "_" {
			d.name = owner + id.Name
			d.ident = id
			*l = append(*l, d)
		}
	}
}

func (l *declarationList) addSpec(top *ast.GenDecl, spec ast.Spec) {
	d := declaration{parent: -1, node: spec, outer: spec, top: top}
	place := func(doc, comment *ast.CommentGroup) {
		d.doc = doc
		d.comment = comment
		if !top.Lparen.IsValid() {
			d.doc = top.Doc
			d.outer = top
		}
	}
	switch spec := spec.(type) {
	case *ast.ValueSpec:
		place(spec.Doc, spec.Comment)
		d.kind = lang.Variable
		if top.Tok == token.CONST {
			d.kind = lang.Constant
		}
		l.add(d, "", spec.Names...)
	case *ast.TypeSpec:
		place(spec.Doc, spec.Comment)
		member := declaration{kind: lang.Field, parent: len(*l), top: top}
		d.kind = lang.Type
		if _, ok := spec.Type.(*ast.InterfaceType); ok {
			d.kind = lang.Interface
			member.kind = lang.Method
		}
		l.add(d, "", spec.Name)
		if len(*l) == member.parent {
			return
		}
		for _, f := range members(spec) {
			member.node = f
			member.outer = f
			member.doc = f.Doc
			member.comment = f.Comment
			l.add(member, spec.Name.Name+".", f.Names...)
		}
	}
}

// members returns the fields or methods that spec lists, embedded ones included.
func members(spec *ast.TypeSpec) []*ast.Field {
	switch t := spec.Type.(type) {
	case *ast.StructType:
		return t.Fields.List
	case *ast.InterfaceType:
		return t.Methods.List
	}
	return nil
}

// typeName returns the name in an expression such as *p.T[K], or nil.
func typeName(e ast.Expr) *ast.Ident {
	for {
		switch x := e.(type) {
		case *ast.Ident:
			return x
		case *ast.SelectorExpr:
			return x.Sel
		case *ast.StarExpr:
			e = x.X
		case *ast.ParenExpr:
			e = x.X
		case *ast.IndexExpr:
			e = x.X
		case *ast.IndexListExpr:
			e = x.X
		default:
			return nil
		}
	}
}
