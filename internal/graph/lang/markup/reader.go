package markup

import (
	"fmt"
	"slices"
	"strings"
)

// maxDepth bounds the nesting of elements and blocks.
const maxDepth = 400

// A dialect is what one framework makes of markup.
type dialect interface {
	// brace reads what starts with the "{" at which the reader stands.
	brace()
	// value reads an attribute's value, or an attribute that starts with "{".
	value(t *tag, a *attribute)
	// element writes the code of an opening tag, and reads its content if that is not markup.
	element(t tag)
}

// A reader goes through a file once, and writes the template's code as it goes.
type reader struct {
	*Component
	writer
	dialect dialect
	src     string
	at      int
	open    []frame // the first is the file
}

// A frame is an element or a block that has not been closed.
type frame struct {
	name string
	at   int
	// block is set for what no closing tag reaches past.
	block bool
	// closers end the scopes that it has opened, from the outside in.
	closers []string
	// branch is set for an element that an "else" may follow.
	branch bool
}

func newReader(framework Framework, src string) *reader {
	r := &reader{Component: &Component{Framework: framework}, src: src, open: []frame{{block: true}}}
	r.writer = newWriter(r.Component, src)
	r.skip("\ufeff")
	switch framework {
	case Vue:
		r.dialect = &vue{reader: r}
	case Svelte:
		r.dialect = svelte{r}
	case Astro:
		r.dialect = &astro{reader: r}
	}
	return r
}

func (r *reader) readFile() {
	r.write(";(function(){")
	if strings.Contains(r.src[:min(len(r.src), 4)], "\x00") {
		r.fail(0, "text that is not UTF-8 starts")
	}
	if r.Framework == Astro {
		r.frontmatter()
	}
	for r.more() {
		r.step()
	}
	if len(r.open) > 1 && r.Framework != Astro {
		last := r.top()
		r.fail(last.at, last.name+" is not closed")
	}
	r.closeDownTo(0)
	r.write("});")
}

// finish puts the scripts in their places.
func (r *reader) finish() *Component {
	for _, s := range r.Scripts {
		copy(r.Code[s.Start:], r.src[s.Start:s.End])
		if s.Sealed {
			copy(r.Code[s.End:], "0;")
		} else {
			copy(r.Code[s.End:], "\r;") // which ends a comment, and is no new line
		}
	}
	if r.Framework != Astro && (countTags(r.src, "<script") != len(r.Scripts) || countTags(r.src, "</script") != len(r.Scripts)) {
		r.Doubtful = true
	}
	return r.Component
}

func (r *reader) more() bool   { return r.at < len(r.src) }
func (r *reader) rest() string { return r.src[r.at:] }
func (r *reader) top() *frame  { return &r.open[len(r.open)-1] }
func (r *reader) atRoot() bool { return len(r.open) == 1 }

// skip passes over a prefix, if it is there.
func (r *reader) skip(prefix string) bool {
	found := strings.HasPrefix(r.rest(), prefix)
	if found {
		r.at += len(prefix)
	}
	return found
}

func (r *reader) skipSpace() { r.at = len(r.src) - len(strings.TrimLeft(r.rest(), spaces)) }

// upTo reads to the first of some bytes, or to the end.
func (r *reader) upTo(stops string) piece {
	length := strings.IndexAny(r.rest(), stops)
	if length < 0 {
		length = len(r.rest())
	}
	return r.take(length)
}

// through returns what lies before a delimiter, and passes over both.
func (r *reader) through(delimiter, what string) piece {
	length := strings.Index(r.rest(), delimiter)
	if length < 0 {
		r.fail(r.at, what+" is not closed")
		return piece{at: r.at}
	}
	p := r.take(length)
	r.at += len(delimiter)
	return p
}

func (r *reader) take(length int) piece {
	p := piece{at: r.at, text: r.rest()[:length]}
	r.at += length
	return p
}

// fail gives up on the rest of the file.
func (r *reader) fail(at int, why string) {
	if !r.Broken {
		r.Gap = fmt.Sprintf("%.60s at line %d", why, r.lineOf(at))
	}
	r.Broken = true
	r.at = len(r.src)
}

// step reads one tag, comment, expression or run of text.
func (r *reader) step() {
	switch rest := r.rest(); {
	case rest[0] == '{':
		r.dialect.brace()
	case r.skip("<!--"):
		r.comment()
	case r.skip("</"):
		r.closingTag()
	case startsTag(rest):
		r.dialect.element(r.tag())
	case rest[0] == '<':
		// What parsers make of CDATA and processing instructions differs.
		r.Doubtful = r.Doubtful || r.Framework != Astro && (r.atRoot() || strings.HasPrefix(rest, "<!") || strings.HasPrefix(rest, "<?"))
		r.at++
	default:
		r.upTo("<{")
	}
}

func startsTag(text string) bool {
	return len(text) > 1 && text[0] == '<' && (isWordByte(text[1]) && !isDigit(text[1]) || text[1] == '>')
}

func (r *reader) comment() {
	text := r.through("-->", "a comment").text
	// HTML ends a comment at these too, and not every framework does.
	if strings.HasPrefix(text, ">") || strings.HasPrefix(text, "->") || strings.Contains(text, "--!>") {
		r.Doubtful = true
	}
}

func (r *reader) closingTag() {
	inside := r.through(">", "a tag").text
	name := strings.TrimRight(inside, spaces)
	for i := len(r.open) - 1; !r.open[i].block; i-- {
		if strings.EqualFold(r.open[i].name, "<"+name+">") {
			r.Doubtful = r.Doubtful || r.Framework == Vue && i < len(r.open)-1
			r.closeDownTo(i)
			return
		}
	}
	r.Doubtful = r.Doubtful || r.Framework != Astro
}

func (r *reader) push(f frame) {
	if len(r.open) > maxDepth {
		r.fail(f.at, "markup is nested too deeply")
	}
	r.open = append(r.open, f)
}

// enter opens an element, whose code comes next.
func (r *reader) enter(t tag) { r.push(frame{name: "<" + t.name.text + ">", at: t.name.at}) }

// closeDownTo closes frames until so many are left.
func (r *reader) closeDownTo(count int) {
	for len(r.open) > count {
		r.endScopes(0)
		r.afterBranch = r.top().branch
		r.open = r.open[:len(r.open)-1]
	}
}

// scope writes code that the innermost frame ends with closer.
func (r *reader) scope(opener, closer string) {
	r.write(opener)
	r.top().closers = append(r.top().closers, closer)
}

// endScopes ends those of the innermost frame, but for the first few.
func (r *reader) endScopes(kept int) {
	f := r.top()
	for _, closer := range slices.Backward(f.closers[kept:]) {
		r.write(closer)
	}
	f.closers = f.closers[:kept]
}

// bind declares the names in a list of parameters, for the rest of the innermost frame.
func (r *reader) bind(parameters piece) {
	r.write("(")
	r.fragment(Parameters, parameters)
	r.scope("=>{", "});")
}

// bindFrom is bind for names that take their values from source, as [Each] or [Await] says.
func (r *reader) bindFrom(function string, source, parameters piece) {
	r.write(function + "(")
	r.fragment(Expression, source)
	r.write(",")
	r.fragment(Parameters, parameters)
	r.scope("=>{", "});")
}

// condition opens a branch, which lasts for the rest of the innermost frame.
func (r *reader) condition(test piece) {
	r.write("if")
	r.fragment(Expression, test)
	r.scope("{", "}")
}

// content follows the code of an opening tag. It reads what is not markup, and
// closes an element that has no content.
func (r *reader) content(t tag) {
	const void = " area base br col embed hr img input link meta param source track wbr "
	switch name := t.name.text; {
	case t.selfClosing, listed(void, name):
	case name == "script", name == "style":
		r.raw(t)
	case name == "textarea":
		r.prose(t)
		return
	default:
		return
	}
	r.closeDownTo(len(r.open) - 1)
}

// raw returns the text of an element, and passes over its closing tag.
func (r *reader) raw(t tag) piece {
	if t.selfClosing {
		return piece{at: r.at}
	}
	length := indexTag(r.rest(), "</"+t.name.text)
	if length < 0 {
		r.fail(t.name.at, "<"+t.name.text+"> is not closed")
		return piece{at: r.at}
	}
	text := r.take(length)
	closing := r.through(">", "a tag").text
	if strings.TrimRight(closing, spaces) != "</"+t.name.text && r.Framework != Astro {
		r.Doubtful = true
	}
	return text
}

// prose reads up to the closing tag of an element that holds expressions, and no tags.
func (r *reader) prose(t tag) {
	for r.upTo("<{"); r.more() && !hasTag(r.rest(), "</"+t.name.text); r.upTo("<{") {
		if !r.skip("<") {
			r.dialect.brace()
		}
	}
}
