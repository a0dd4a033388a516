// Package golang reads Go, with the standard library's parser and type checker.
//
// Parse reduces a file to its skeleton: the declarations without their bodies.
// Link checks skeletons to serve imports, and checks each dirty file in full
// among the skeletons of its package. So packages are checked independently, on
// all cores, and an edit costs that file and the skeletons that it imports.
//
// Only the repository's own packages can be imported. What comes from any other
// has no type, and the errors that follow from that are ignored.
package golang

import (
	"errors"
	"fmt"
	"go/ast"
	"go/parser"
	"go/scanner"
	"go/token"

	"github.com/byleave/byleave/internal/graph/lang"
)

// Language is the Go programming language.
type Language struct{}

// Parse implements [lang.Language]. Syntax errors inside bodies are left for Link
// to report.
func (Language) Parse(_ string, src []byte) lang.Unit {
	s := parse(token.NewFileSet(), hollowOut(src, bodies(src)), parser.ParseComments)
	f := facts{generated: lang.Generated(src), broken: s.gap != ""}
	if f.broken {
		// Where the bodies end is in doubt, so none can be left out.
		s = parse(token.NewFileSet(), hollow{text: src}, parser.ParseComments)
		f.skeleton = string(src)
		f.imports = importPaths(s.Imports)
	} else {
		f.skeleton, f.imports = s.skeleton()
	}
	f.name = s.Name.Name
	f.constraint = s.buildLine()
	decls := declarations(s.File)
	unit := lang.Unit{Decls: make([]lang.Decl, len(decls)), Facts: f.encode(), Gap: s.gap}
	for i, d := range decls {
		unit.Decls[i] = s.describe(d)
		if unit.Gap == "" && crowded(d) {
			unit.Gap = fmt.Sprintf("the declaration on line %d has over %d names, so what it uses is not read", unit.Decls[i].Line, maxNames)
		}
	}
	unit.Surface = digest(unit.Facts)
	return unit
}

// A source is a parsed file with its text.
type source struct {
	*ast.File
	hollow
	positions *token.File
	gap       string // the first syntax error
}

func parse(fset *token.FileSet, h hollow, mode parser.Mode) source {
	// Short of AllErrors, the parser gives up after ten and returns nothing.
	file, err := parser.ParseFile(fset, "", h.text, mode|parser.SkipObjectResolution|parser.AllErrors)
	s := source{File: file, hollow: h, positions: fset.File(file.FileStart)}
	if list, ok := errors.AsType[scanner.ErrorList](err); ok {
		s.gap = fmt.Sprintf("syntax error on line %d: %s", list[0].Pos.Line, list[0].Msg)
	}
	return s
}

// offset returns the place of p in s.text.
func (s source) offset(p token.Pos) int { return s.positions.Offset(p) }

// locate returns the place of p in the whole file, disregarding //line directives.
func (s source) locate(p token.Pos) (offset, line int) {
	at := s.positions.PositionFor(p, false)
	missing := s.missing(at.Offset)
	return at.Offset + missing.bytes, at.Line + missing.lines
}

func (s source) describe(d declaration) lang.Decl {
	decl := lang.Decl{Name: d.name, Kind: d.kind, Parent: d.parent}
	start := d.outer.Pos()
	end := d.outer.End()
	if end < start { // the parser met the end of the file
		end = s.FileEnd
	}
	if d.doc != nil {
		start = d.doc.Pos()
	}
	decl.Start, _ = s.locate(start)
	_, decl.Line = s.locate(d.ident.Pos())
	decl.End, decl.EndLine = s.locate(end)
	if d.comment != nil {
		decl.End, _ = s.locate(d.comment.End())
	}
	return decl
}
