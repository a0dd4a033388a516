package markup

import (
	"slices"
	"strconv"
	"strings"

	"github.com/byleave/byleave/internal/graph/lang"
)

// A writer appends the template's code to a component.
type writer struct {
	out    *Component
	breaks []int // the offsets of the file's line feeds
	// afterBranch is set if the last thing written is a branch that an "else" may follow.
	afterBranch bool
}

func newWriter(c *Component, src string) writer {
	w := writer{out: c}
	for i := range len(src) {
		if src[i] == '\n' {
			w.breaks = append(w.breaks, i)
		}
	}
	c.sourceLines = len(w.breaks) + 1
	c.Code = append(make([]byte, 0, 2*len(src)), src...)
	lang.Blank(c.Code)
	return w
}

func (w *writer) lineOf(offset int) int {
	before, _ := slices.BinarySearch(w.breaks, offset)
	return before + 1
}

// write adds code that has no line feed.
func (w *writer) write(code string) {
	w.out.Code = append(w.out.Code, code...)
	w.afterBranch = false
}

// newLine starts a line of code that stands for one of the file's.
func (w *writer) newLine(line int) {
	w.write("\n")
	w.out.templateLines = append(w.out.templateLines, line)
}

// copy adds some of the file's own code, and ends any comment in it.
func (w *writer) copy(p piece) {
	line := w.lineOf(p.at)
	for text := range strings.SplitSeq(p.text, "\n") {
		w.newLine(min(line, w.out.sourceLines))
		w.write(text)
		line++
	}
	w.newLine(min(line-1, w.out.sourceLines))
	if strings.Contains(p.text, "/*") {
		w.write("/**/")
	}
}

// begin opens a fragment, which end closes.
func (w *writer) begin(form Form, at int) Fragment {
	f := Fragment{Start: len(w.out.Code), Form: form, Line: w.lineOf(at)}
	w.write(form.brackets()[:1] + " ")
	return f
}

func (w *writer) end(f Fragment) {
	w.write(f.Form.brackets()[1:])
	f.End = len(w.out.Code)
	w.out.Fragments = append(w.out.Fragments, f)
}

func (w *writer) fragment(form Form, p piece) {
	if form == Expression && strings.Trim(p.text, spaces) == "" {
		p.text = "0"
	}
	f := w.begin(form, p.at)
	w.copy(p)
	w.end(f)
}

// evaluate writes expressions as a statement.
func (w *writer) evaluate(p piece) {
	w.fragment(List, p)
	w.write(";")
}

// quote writes a name as a string, on its line.
func (w *writer) quote(name piece) {
	w.newLine(w.lineOf(name.at))
	w.write(strconv.QuoteToASCII(name.text))
}

// key starts a prop. Its value and a comma come next.
func (w *writer) key(name piece) {
	w.quote(name)
	w.write(":")
}

func (w *writer) prop(name piece, form Form, value piece) {
	w.key(name)
	w.fragment(form, value)
	w.write(",")
}

// boundProp writes a prop through which the framework assigns to target.
func (w *writer) boundProp(name, target piece) {
	w.key(name)
	w.assignment(target)
	w.write(",")
}

func (w *writer) assignment(target piece) {
	w.write("($event)=>{")
	w.fragment(Expression, target)
	w.write("=$event}")
}

func (w *writer) imports(spec piece) {
	w.write("import(")
	w.quote(spec)
	w.write(");")
}

// openProps starts the statement for a Svelte or Astro tag. Its props come next, and then "});".
func (w *writer) openProps(t tag) (component bool) {
	name := t.name.text
	component = name != "" && (name[0] < 'a' || name[0] > 'z' || strings.Contains(name, ".")) && isPath(name)
	if !component {
		w.write("({")
		return false
	}
	w.write(Tag + "(")
	w.fragment(Expression, t.name)
	w.write(",{")
	return true
}

// bracedProp writes an attribute of Svelte or Astro that is no directive.
func (w *writer) bracedProp(a attribute) {
	switch {
	case a.name.text == "":
		inside := a.expressions[0].trimmed()
		if isName(inside.text) {
			w.prop(inside, Expression, inside)
		} else {
			w.prop(a.name, List, inside)
		}
	case len(a.expressions) == 0:
		w.key(a.name)
		w.write("0,")
	default:
		w.prop(a.name, Expression, a.expressions[0])
		for _, more := range a.expressions[1:] {
			w.prop(more.with(""), Expression, more)
		}
	}
}
