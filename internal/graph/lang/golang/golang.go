// Package golang reads Go, with the standard library's parser and type checker.
//
// Parse reduces a file to its skeleton: the declarations without their bodies.
// Link checks skeletons to serve imports, and checks each dirty file in full
// among the skeletons of its package. So packages are checked independently, on
// all cores, and an edit to one body costs little more than that file.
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

// Parse implements [lang.Language].
func (Language) Parse(_ string, src []byte) lang.Unit {
	s := parse(token.NewFileSet(), src, parser.ParseComments)
	f := facts{name: s.Name.Name, constraint: s.buildLine(), generated: lang.Generated(src)}
	unit := lang.Unit{Gap: s.gap}
	for _, d := range declarations(s.File) {
		unit.Decls = append(unit.Decls, s.describe(d))
	}
	if s.gap == "" {
		f.skeleton, f.imports = s.skeleton()
	} else {
		// Where the bodies end is in doubt, so none can be left out.
		f.skeleton, f.imports = string(src), importPaths(s.Imports)
	}
	unit.Facts = f.encode()
	unit.Surface = digest(unit.Facts)
	return unit
}

// A source is a parsed file with its text.
type source struct {
	*ast.File
	positions *token.File
	text      []byte
	gap       string // the first syntax error
}

func parse(fset *token.FileSet, text []byte, mode parser.Mode) source {
	// Short of AllErrors, the parser gives up after ten and returns nothing.
	file, err := parser.ParseFile(fset, "", text, mode|parser.SkipObjectResolution|parser.AllErrors)
	s := source{File: file, positions: fset.File(file.FileStart), text: text}
	if list, ok := errors.AsType[scanner.ErrorList](err); ok {
		s.gap = fmt.Sprintf("syntax error on line %d: %s", list[0].Pos.Line, list[0].Msg)
	}
	return s
}

func (s source) offset(p token.Pos) int { return s.positions.Offset(p) }

// line disregards //line directives.
func (s source) line(p token.Pos) int { return s.positions.PositionFor(p, false).Line }

func (s source) describe(d declaration) lang.Decl {
	start, end := d.outer.Pos(), d.outer.End()
	if end < start { // the parser met the end of the file
		end = s.FileEnd
	}
	endLine := s.line(end)
	if d.doc != nil {
		start = d.doc.Pos()
	}
	if d.comment != nil {
		end = d.comment.End()
	}
	return lang.Decl{
		Name: d.name, Kind: d.kind, Parent: d.parent,
		Start: s.offset(start), End: s.offset(end), Line: s.line(d.ident.Pos()), EndLine: endLine,
	}
}
