package golang

import (
	"crypto/sha256"
	"go/ast"
	"go/build/constraint"
	"go/scanner"
	"go/token"
	"path"
	"strconv"
	"strings"

	"github.com/byleave/byleave/internal/cache"
)

// facts is what Link needs of a file that it does not read in full.
type facts struct {
	name       string // of its package
	constraint string // its //go:build line
	generated  bool
	imports    []string // those of the skeleton
	skeleton   string
}

func (f facts) encode() string {
	var e cache.Encoder
	e.Text(f.name)
	e.Text(f.constraint)
	e.Bool(f.generated)
	cache.PutList(&e, f.imports, (*cache.Encoder).Text)
	e.Text(f.skeleton)
	return e.String()
}

func decodeFacts(data string) facts {
	d := cache.NewDecoder(data)
	return facts{d.Text(), d.Text(), d.Bool(), cache.GetList(d, (*cache.Decoder).Text), d.Text()}
}

func digest(s string) string {
	sum := sha256.Sum256([]byte(s))
	return string(sum[:16])
}

// buildLine returns the file's build constraint, in the current syntax.
func (s source) buildLine() string {
	var legacy []string
	for _, group := range s.Comments {
		if group.Pos() > s.Package {
			break
		}
		for _, c := range group.List {
			expr, err := constraint.Parse(c.Text)
			switch {
			case err != nil:
			case constraint.IsGoBuild(c.Text):
				return expr.String()
			default:
				legacy = append(legacy, "("+expr.String()+")")
			}
		}
	}
	return strings.Join(legacy, " && ")
}

// skeleton returns the tokens of the file without all that no other file can
// see: function bodies, the elements of literals, and the imports that only those
// need. It also returns the imports that are left.
func (s source) skeleton() (text string, imports []string) {
	var kept []byte
	qualifiers := map[string]bool{}
	for _, top := range s.Decls {
		if g, ok := top.(*ast.GenDecl); ok && g.Tok == token.IMPORT {
			continue
		}
		from := top.Pos()
		cut := func(start, end token.Pos) {
			kept = append(kept, s.text[s.offset(from):s.offset(start)]...)
			from = end
		}
		var visit func(ast.Node) bool
		visit = func(n ast.Node) bool {
			switch n := n.(type) {
			case *ast.SelectorExpr:
				if id, ok := n.X.(*ast.Ident); ok {
					qualifiers[id.Name] = true
				}
			case *ast.BlockStmt:
				if _, ok := top.(*ast.FuncDecl); ok && n.End() == top.End() {
					cut(n.Pos(), n.End())
				} else {
					cut(n.Lbrace+1, n.Rbrace)
				}
				return false
			case *ast.CompositeLit:
				if n.Type != nil && !sizedByElements(n.Type) {
					ast.Inspect(n.Type, visit)
					cut(n.Lbrace+1, n.Rbrace)
					return false
				}
			}
			return true
		}
		ast.Inspect(top, visit)
		cut(top.End(), top.End())
		kept = append(kept, '\n')
	}

	var b strings.Builder
	b.Grow(len(kept))
	b.WriteString("package " + s.Name.Name + ";")
	specs := neededImports(s.Imports, qualifiers)
	for _, spec := range specs {
		b.WriteString("import ")
		if spec.Name != nil {
			b.WriteString(spec.Name.Name)
		}
		b.WriteString(spec.Path.Value + ";")
	}
	scan(kept, 0, func(_ int, _ token.Token, text string) {
		b.WriteString(text)
		b.WriteByte(' ')
	})
	return b.String(), importPaths(specs)
}

func sizedByElements(t ast.Expr) bool {
	array, ok := t.(*ast.ArrayType)
	if ok {
		_, ok = array.Len.(*ast.Ellipsis)
	}
	return ok
}

// neededImports returns the imports that the qualifiers may refer to. A package's
// name need not be the one that its path suggests, so while any qualifier is
// unexplained, all unnamed imports stay.
func neededImports(specs []*ast.ImportSpec, qualifiers map[string]bool) []*ast.ImportSpec {
	explained := map[string]bool{}
	for _, spec := range specs {
		if name := importName(spec); qualifiers[name] {
			explained[name] = true
		}
	}
	var needed []*ast.ImportSpec
	for _, spec := range specs {
		if name := importName(spec); explained[name] || name == "." || spec.Name == nil && len(explained) < len(qualifiers) {
			needed = append(needed, spec)
		}
	}
	return needed
}

func importPath(spec *ast.ImportSpec) string {
	p, _ := strconv.Unquote(spec.Path.Value) // a malformed path is the empty one, which no package has
	return p
}

func importPaths(specs []*ast.ImportSpec) []string {
	paths := make([]string, len(specs))
	for i, spec := range specs {
		paths[i] = importPath(spec)
	}
	return paths
}

func importName(spec *ast.ImportSpec) string {
	if spec.Name != nil {
		return spec.Name.Name
	}
	return likelyName(importPath(spec))
}

// likelyName returns the name that the package at an import path has by convention.
func likelyName(importPath string) string {
	name := path.Base(importPath)
	if len(name) > 1 && name[0] == 'v' && strings.Trim(name[1:], "0123456789") == "" && name != importPath {
		name = path.Base(path.Dir(importPath))
	}
	name, _, _ = strings.Cut(strings.TrimPrefix(name, "go-"), ".")
	return strings.TrimSuffix(name, "-go")
}

// scan calls visit for each token of text. Every semicolon is spelled ";".
func scan(text []byte, mode scanner.Mode, visit func(offset int, tok token.Token, text string)) {
	file := token.NewFileSet().AddFile("", -1, len(text))
	var s scanner.Scanner
	s.Init(file, text, nil, mode)
	for {
		pos, tok, literal := s.Scan()
		if tok == token.EOF {
			return
		}
		if literal == "" || tok == token.SEMICOLON {
			literal = tok.String()
		}
		visit(int(pos)-file.Base(), tok, literal)
	}
}
