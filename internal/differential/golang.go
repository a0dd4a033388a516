package main

import (
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"slices"
	"strconv"
)

// goOracle parses with go/parser, and resolves names with go/types.
type goOracle struct{}

func (goOracle) stop() {}

func (goOracle) parse(f file) (*node, error) {
	fset := token.NewFileSet()
	syntax, err := parser.ParseFile(fset, f.path, f.text, parser.SkipObjectResolution)
	if err != nil {
		return nil, nil //nolint:nilerr // a syntax error is an answer
	}
	t := goTree{base: syntax.FileStart, info: &types.Info{Uses: map[*ast.Ident]types.Object{}}}
	config := types.Config{Error: func(error) {}}
	t.pkg, _ = config.Check("p", fset, []*ast.File{syntax}, t.info) // the imports and the package's other files are missing
	list := &node{Kind: "declarations", List: true}
	for _, decl := range syntax.Decls {
		list.Children = append(list.Children, t.declaration(decl))
	}
	return &node{Kind: "package " + syntax.Name.Name, Children: []*node{list}}, nil
}

type goTree struct {
	base token.Pos
	info *types.Info
	pkg  *types.Package
}

func (t goTree) declaration(decl ast.Decl) *node {
	out := t.convert(decl)
	switch decl := decl.(type) {
	case *ast.FuncDecl:
		out.Name = decl.Name.Name
		if decl.Recv != nil && len(decl.Recv.List) > 0 {
			for n := range ast.Preorder(decl.Recv.List[0].Type) {
				if receiver, ok := n.(*ast.Ident); ok {
					out.Name = receiver.Name + "." + out.Name
					break
				}
			}
		}
	case *ast.GenDecl:
		out = &node{Kind: decl.Tok.String(), Start: out.Start, End: out.End, Children: []*node{{Kind: "specs", List: true, Children: out.Children}}}
		t.specs(decl, out.Children[0].Children)
	}
	return out
}

func (t goTree) specs(group *ast.GenDecl, out []*node) {
	var repeated string
	var hasIota bool
	for i, spec := range group.Specs {
		switch spec := spec.(type) {
		case *ast.TypeSpec:
			out[i].Name = spec.Name.Name
			members := out[i].Children[len(out[i].Children)-1]
			if members.Kind != "*ast.StructType" && members.Kind != "*ast.InterfaceType" {
				break
			}
			members.Children[0].List = true
			for _, field := range members.Children[0].Children {
				if name := field.Children[0].Kind; len(field.Children) > 1 && name[0] != '*' {
					field.Name = spec.Name.Name + "." + name
				}
			}
		case *ast.ValueSpec:
			out[i].Name = spec.Names[0].Name
			if len(spec.Values) > 0 {
				repeated = out[i].Children[len(out[i].Children)-len(spec.Values)].sum()
				hasIota = slices.ContainsFunc(slices.Collect(ast.Preorder(spec.Values[0])), func(n ast.Node) bool { return fmt.Sprint(n) == "iota" })
			}
			if group.Tok == token.CONST {
				out[i].Value = repeated
				if hasIota {
					out[i].Value += strconv.Itoa(i)
				}
			}
		}
	}
}

func (t goTree) convert(n ast.Node) *node {
	out := &node{Kind: goKind(n), Start: int(n.Pos() - t.base), End: int(n.End() - t.base)}
	switch n := n.(type) {
	case *ast.BlockStmt:
		out.List = true
	case *ast.FuncDecl, *ast.FuncLit, *ast.CaseClause, *ast.CommClause:
		out.Function = true
	case *ast.AssignStmt:
		out.Writes = t.written(n.Lhs...)
	case *ast.IncDecStmt:
		out.Writes = t.written(n.X)
	}
	ast.Inspect(n, func(child ast.Node) bool {
		if _, empty := child.(*ast.EmptyStmt); child != n && child != nil && !empty {
			out.Children = append(out.Children, t.convert(child))
		}
		return child == n
	})
	if loop, ok := n.(*ast.RangeStmt); ok && loop.Tok == token.ASSIGN {
		out.Children[0].Writes = t.written(loop.Key)
	}
	return out
}

func goKind(n ast.Node) string {
	var detail any = ""
	switch n := n.(type) {
	case *ast.Ident:
		return n.Name
	case *ast.BasicLit:
		detail = n.Value
	case *ast.BinaryExpr:
		detail = n.Op
	case *ast.UnaryExpr:
		detail = n.Op
	case *ast.AssignStmt:
		detail = fmt.Sprint(n.Tok, len(n.Lhs))
	case *ast.IncDecStmt:
		detail = n.Tok
	case *ast.BranchStmt:
		detail = n.Tok
	case *ast.GenDecl:
		detail = n.Tok
	case *ast.RangeStmt:
		detail = n.Tok
	case *ast.ChanType:
		detail = n.Dir
	case *ast.CallExpr:
		detail = n.Ellipsis.IsValid()
	case *ast.TypeSpec:
		detail = n.Assign.IsValid()
	case *ast.SliceExpr:
		detail = n.Low != nil
	case *ast.CaseClause:
		detail = len(n.List)
	}
	return fmt.Sprintf("%T%v", n, detail)
}

// written returns the package's variables that some targets are, or are part of.
func (t goTree) written(targets ...ast.Expr) (names []string) {
	for _, target := range targets {
		switch x := ast.Unparen(target).(type) {
		case *ast.Ident:
			if v, ok := t.info.Uses[x].(*types.Var); ok && v.Parent() == t.pkg.Scope() {
				names = append(names, x.Name)
			}
		case *ast.SelectorExpr:
			names = append(names, t.written(x.X)...)
		case *ast.IndexExpr:
			names = append(names, t.written(x.X)...)
		}
	}
	return names
}
