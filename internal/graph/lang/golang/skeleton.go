package golang

import (
	"crypto/sha256"
	"go/ast"
	"go/build/constraint"
	"go/scanner"
	"go/token"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/byleave/byleave/internal/cache"
)

// facts is what Link needs of a file that it does not read in full.
type facts struct {
	name       string // of its package
	constraint string // its //go:build line
	generated  bool
	broken     bool     // its skeleton is the whole file
	imports    []string // those of the skeleton
	skeleton   string
}

func (f facts) encode() string {
	var e cache.Encoder
	e.Text(f.name)
	e.Text(f.constraint)
	e.Bool(f.generated)
	e.Bool(f.broken)
	cache.PutList(&e, f.imports, (*cache.Encoder).Text)
	e.Text(f.skeleton)
	return e.String()
}

func decodeFacts(data string) facts {
	d := cache.NewDecoder(data)
	return facts{
		name:       d.Text(),
		constraint: d.Text(),
		generated:  d.Bool(),
		broken:     d.Bool(),
		imports:    cache.GetList(d, (*cache.Decoder).Text),
		skeleton:   d.Text(),
	}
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

// skeleton returns the tokens of a hollow file, less the imports that only its
// bodies need. It also returns the imports that are left.
func (s source) skeleton() (text string, imports []string) {
	first := slices.IndexFunc(s.Decls, func(top ast.Decl) bool {
		g, ok := top.(*ast.GenDecl)
		return !ok || g.Tok != token.IMPORT
	})
	var rest []byte
	if first >= 0 {
		rest = s.text[s.offset(s.Decls[first].Pos()):]
	}
	tokens := make([]byte, 0, len(rest))
	qualifiers := map[string]bool{}
	previous := ""
	scan(rest, 0, func(_ int, tok token.Token, text string) {
		if tok == token.PERIOD {
			qualifiers[previous] = true
		}
		tokens = append(append(tokens, text...), ' ')
		previous = text
	})

	head := "package " + s.Name.Name + ";"
	specs := neededImports(s.Imports, qualifiers)
	for _, spec := range specs {
		head += "import "
		if spec.Name != nil {
			head += spec.Name.Name
		}
		head += spec.Path.Value + ";"
	}
	return head + string(tokens), importPaths(specs)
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
