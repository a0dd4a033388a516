package golang

import (
	"go/ast"
	"go/parser"
	"go/scanner"
	"go/token"
	"slices"
	"sort"
	"strconv"
	"strings"

	"github.com/byleave/byleave/internal/graph/lang"
)

// Outline implements [lang.Language].
func (Language) Outline(_ string, src []byte) lang.Outline {
	o := outliner{source: parse(token.NewFileSet(), hollow{text: src}, parser.ParseComments), imports: map[string]string{}}
	for _, spec := range o.Imports {
		o.imports[importName(spec)] = spec.Path.Value
	}
	o.imports["C"] += o.preamble()
	o.tokenize()
	decls := declarations(o.File)
	outline := lang.Outline{Shapes: make([]lang.Shape, len(decls)), Broken: o.gap != ""}
	file := lang.Digest(o.Name.Name, o.buildLine()) // which can take any declaration out of the program
	for i, d := range decls {
		s := &outline.Shapes[i]
		if i > 0 && d.node == decls[i-1].node {
			*s = outline.Shapes[i-1]
		} else {
			*s = o.shape(d)
			s.Context = lang.Digest(file, s.Context)
		}
		s.Decl = o.describe(d)
	}
	o.addSurroundings(decls, outline.Shapes)
	return outline
}

type outliner struct {
	source
	imports            map[string]string // paths by name
	tokens, directives []word

	// The constant before the one in hand: where it is in its group, and the
	// last spec up to it that has a type or values.
	group  *ast.GenDecl
	iota   int
	valued *ast.ValueSpec
	value  value
}

// A value is what a spec gives its names, and perhaps the constants after it.
type value struct {
	typ, expression string
	hasIota         bool
}

// A word is a token or a compiler directive.
type word struct {
	offset int
	text   string
}

func (o *outliner) tokenize() {
	o.tokens = make([]word, 0, len(o.text)/5)
	scan(o.text, scanner.ScanComments, func(offset int, tok token.Token, text string) {
		last := len(o.tokens) - 1
		switch tok {
		case token.COMMENT:
			if strings.HasPrefix(text, "//go:") || strings.HasPrefix(text, "//export ") {
				o.directives = append(o.directives, word{offset, strings.TrimSpace(text) + "\n"})
			}
			return
		case token.RBRACE, token.RPAREN, token.RBRACK:
			// A separator before a closing bracket comes and goes with the layout.
			for ; last >= 0 && (o.tokens[last].text == ";" || o.tokens[last].text == ","); last-- {
				o.tokens = o.tokens[:last]
			}
		case token.PERIOD:
			// Importing another package under the same name changes the program.
			if last >= 0 && o.imports[o.tokens[last].text] != "" && (last == 0 || o.tokens[last-1].text != ".") {
				o.tokens[last].text += o.imports[o.tokens[last].text]
			}
		}
		o.tokens = append(o.tokens, word{offset, text})
	})
}

// between joins the words that start in [from, to).
func (o *outliner) between(words []word, from, to token.Pos) string {
	start := o.offset(from)
	end := o.offset(to)
	if to < from { // the parser met the end of the file
		end = len(o.text)
	}
	var b strings.Builder
	first := sort.Search(len(words), func(i int) bool { return words[i].offset >= start })
	for _, w := range words[first:] {
		if w.offset >= end {
			break
		}
		b.WriteString(w.text)
		b.WriteByte(' ')
	}
	return b.String()
}

func (o *outliner) code(from, to token.Pos) string { return o.between(o.tokens, from, to) }

// shape returns the tokens of a declaration, which all its names share.
func (o *outliner) shape(d declaration) lang.Shape {
	var s lang.Shape
	start := d.node.Pos()
	end := d.node.End()
	switch n := d.node.(type) {
	case *ast.FuncDecl:
		s.Signature = o.code(start, n.Type.End())
		if n.Body != nil {
			s.Body = o.code(n.Body.Pos(), end)
		}
	case *ast.Field:
		s.Signature = lang.Abridge(o.code(n.Type.Pos(), n.Type.End()))
		if n.Tag != nil {
			s.Body = lang.Abridge(n.Tag.Value)
		}
	case *ast.TypeSpec:
		s.Signature, s.Body = o.typeShape(n)
	case *ast.ValueSpec:
		s = o.valueShape(d.top.(*ast.GenDecl), n)
	}
	s.Body += lang.Abridge(o.between(o.directives, o.leadIn(d), end))
	return s
}

// leadIn returns where the directives that govern d may start. The compiler
// heeds one even across a blank line.
func (o *outliner) leadIn(d declaration) token.Pos {
	if d.parent >= 0 || d.outer != ast.Node(d.top) {
		if d.doc != nil {
			return d.doc.Pos()
		}
		return d.node.Pos()
	}
	i := sort.Search(len(o.Decls), func(i int) bool { return o.Decls[i].Pos() >= d.top.Pos() })
	if i == 0 {
		return o.Name.End()
	}
	return min(o.Decls[i-1].End(), d.top.Pos())
}

// typeShape leaves a type's members to their own shapes, but for their names.
// Whoever implements an interface relies on its list of methods, whereas a struct
// can gain a field unnoticed.
func (o *outliner) typeShape(spec *ast.TypeSpec) (signature, body string) {
	fields := members(spec)
	if len(fields) == 0 {
		return "type " + strings.TrimSuffix(o.code(spec.Pos(), spec.End()), "} "), ""
	}
	var embedded, names strings.Builder
	for _, f := range fields {
		if len(f.Names) == 0 {
			embedded.WriteString(o.code(f.Pos(), f.End()) + "; ")
			names.WriteString("; ")
		}
		for _, id := range f.Names {
			names.WriteString(id.Name + " ")
			if id.Name == "_" {
				names.WriteString(lang.Abridge(o.code(f.Type.Pos(), f.End())))
			}
		}
	}
	signature = "type " + o.code(spec.Pos(), fields[0].Pos()) + embedded.String()
	if _, ok := spec.Type.(*ast.InterfaceType); ok {
		methods := slices.DeleteFunc(strings.Fields(names.String()), func(s string) bool { return s == ";" })
		slices.Sort(methods)
		signature += strings.Join(methods, " ")
	}
	return signature, names.String()
}

// valueShape spells out what a constant takes from its place in a group.
func (o *outliner) valueShape(group *ast.GenDecl, spec *ast.ValueSpec) lang.Shape {
	var v value
	if group.Tok == token.CONST {
		v = o.advance(group, spec)
	} else {
		v = o.valueOf(spec)
	}
	names := lang.Abridge(o.code(spec.Pos(), spec.Names[len(spec.Names)-1].End()))
	s := lang.Shape{Signature: group.Tok.String() + " " + names + v.typ, Body: v.expression}
	if group.Tok == token.CONST && v.hasIota {
		s.Context = strconv.Itoa(o.iota)
	}
	return s
}

func (o *outliner) valueOf(spec *ast.ValueSpec) (v value) {
	if spec.Type != nil {
		v.typ = lang.Abridge(o.code(spec.Type.Pos(), spec.Type.End()))
	}
	if len(spec.Values) > 0 {
		expression := o.code(spec.Values[0].Pos(), spec.End())
		v.expression = lang.Abridge(expression)
		v.hasIota = strings.Contains(" "+expression, " iota ")
	}
	return v
}

// advance moves on to a constant, and returns its value.
func (o *outliner) advance(group *ast.GenDecl, spec *ast.ValueSpec) value {
	if o.group != group {
		o.group = group
		o.iota = 0
		o.value = value{}
	}
	for ; ; o.iota++ {
		at := group.Specs[o.iota].(*ast.ValueSpec)
		if (at.Type != nil || len(at.Values) > 0) && at != o.valued {
			o.valued = at
			o.value = o.valueOf(at)
		}
		if at == spec {
			return o.value
		}
	}
}
