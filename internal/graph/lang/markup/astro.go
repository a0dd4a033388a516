package markup

import "strings"

// astro reads a component of Astro, whose expressions may hold markup.
type astro struct {
	*reader
	nesting int // of expressions
}

const fence = "---"

// frontmatter reads the script between the fences, if the file starts with one.
func (r *reader) frontmatter() {
	for r.skipSpace(); r.skip("<!--"); r.skipSpace() {
		r.comment()
	}
	// Astro also finds one behind text, and behind some of what looks like a tag.
	before, _, found := strings.Cut(r.rest(), fence)
	r.Doubtful = r.Doubtful || found && before != ""
	if !found || strings.ContainsAny(before, "<{") {
		return
	}
	r.at += len(before) + len(fence)
	body := r.through("\n"+fence, "the frontmatter")
	if r.Broken {
		return
	}
	// Astro also takes a fence that does not start a line.
	for l := (lexer{src: body.text}); l.more(); l.next() {
		r.Doubtful = r.Doubtful || strings.HasPrefix(body.text[l.at:], fence)
	}
	r.Scripts = []Script{{Start: body.at, End: body.at + len(body.text) + 1, Heading: fence, Lang: "ts", Sealed: true}}
}

// brace reads an expression, in which markup becomes a function.
func (a *astro) brace() {
	const maxNesting = 32
	if a.nesting == maxNesting {
		a.fail(a.at, "expressions are nested too deeply")
		return
	}
	a.nesting++
	f := a.begin(List, a.at)
	start := a.at
	a.at++
	l := lexer{src: a.src, at: a.at}
	for l.more() && !l.atClosingBrace() {
		if l.afterOperand || !startsMarkup(a.src[l.at:]) {
			l.next()
			continue
		}
		a.copy(a.take(l.at - a.at))
		a.markup()
		l.at = a.at
		l.afterOperand = true
	}
	a.copy(a.take(l.at - a.at))
	if !a.skip("}") {
		a.fail(start, "an expression is not closed")
	}
	a.end(f)
	a.write(";")
	a.nesting--
}

func startsMarkup(text string) bool { return startsTag(text) || strings.HasPrefix(text, "<!--") }

// markup reads the elements that stand side by side in an expression.
func (a *astro) markup() {
	a.push(frame{at: a.at, block: true})
	depth := len(a.open)
	a.scope("(()=>{", "})")
	for startsMarkup(a.rest()) {
		for a.step(); a.more() && len(a.open) > depth; {
			a.step()
		}
		a.skipSpace()
	}
	a.closeDownTo(depth - 1)
}

func (a *astro) value(_ *tag, attr *attribute) {
	switch {
	case strings.HasPrefix(a.rest(), "{"):
		attr.expressions = []piece{a.braces()}
	case strings.HasPrefix(a.rest(), "`"):
		l := lexer{src: a.src, at: a.at}
		for l.next(); l.more() && len(l.open) > 0; {
			l.next()
		}
		attr.expressions = []piece{a.take(l.at - a.at)}
	default:
		attr.value = a.plainValue()
	}
}

func (a *astro) element(t tag) {
	a.enter(t)
	a.openProps(t)
	for _, attr := range t.attributes {
		a.bracedProp(attr)
	}
	a.write("});")
	source, external := t.attribute("src")
	script := t.name.text == "script"
	switch {
	case script && len(t.attributes) == 0: // a module of its own, which is bundled for the browser
		a.fragment(Statements, a.raw(t))
	case script && len(t.attributes) == 1 && external && source.value.text != "":
		a.imports(source.value)
		a.raw(t)
	case t.has("is:raw"):
		a.raw(t)
	default:
		a.content(t)
		return
	}
	a.closeDownTo(len(a.open) - 1)
}
