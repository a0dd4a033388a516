package markup

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
)

const spaces = " \t\r\n\f"

// A piece is some text, and where in the file it starts.
type piece struct {
	at   int
	text string
}

func (p piece) from(i int) piece { return piece{at: p.at + i, text: p.text[i:]} }
func (p piece) to(i int) piece   { return piece{at: p.at, text: p.text[:i]} }

func (p piece) trimmed() piece {
	p = p.from(len(p.text) - len(strings.TrimLeft(p.text, spaces)))
	return p.to(len(strings.TrimRight(p.text, spaces)))
}

// with returns other text in p's place.
func (p piece) with(text string) piece { return piece{at: p.at, text: text} }

// A tag is an opening tag.
type tag struct {
	name        piece
	attributes  []attribute
	selfClosing bool
}

// An attribute has no name if it is all in braces.
type attribute struct {
	name, value piece
	expressions []piece // those in braces
}

// attribute returns the first that has one of the names.
func (t tag) attribute(names ...string) (attribute, bool) {
	i := slices.IndexFunc(t.attributes, func(a attribute) bool { return slices.Contains(names, a.name.text) })
	if i < 0 {
		return attribute{}, false
	}
	return t.attributes[i], true
}

func (t tag) has(name string) bool {
	_, ok := t.attribute(name)
	return ok
}

// heading returns the tag in a form that the order and quotes of its attributes do not change.
func (t tag) heading() string {
	sorted := slices.Clone(t.attributes)
	slices.SortStableFunc(sorted, func(a, b attribute) int { return cmp.Compare(a.name.text, b.name.text) })
	words := []string{t.name.text}
	for _, a := range sorted {
		words = append(words, a.name.text+"="+strconv.Quote(strings.ReplaceAll(a.value.text, "\r\n", "\n")))
	}
	return strings.Join(words, " ")
}

// tag reads the opening tag at which the reader stands.
func (r *reader) tag() (t tag) {
	r.at++
	t.name = r.upTo(spaces + "/>")
	for r.skipSpace(); r.more(); r.skipSpace() {
		switch {
		case r.skip(">"):
			return t
		case r.skip("/>"):
			t.selfClosing = true
			return t
		case r.Framework == Svelte && r.skip("//"):
			r.upTo("\n")
		case r.Framework == Svelte && r.skip("/*"):
			r.through("*/", "a comment")
		case r.skip("/"):
			r.Doubtful = r.Doubtful || r.Framework != Astro
		default:
			t.attributes = append(t.attributes, r.attribute(&t))
		}
	}
	r.fail(t.name.at, "a tag is not closed")
	return t
}

func (r *reader) attribute(t *tag) (a attribute) {
	a.name = piece{at: r.at}
	if r.Framework != Vue && r.rest()[0] == '{' {
		r.dialect.value(t, &a)
		return a
	}
	r.at++ // a name may start with "="
	r.upTo(spaces + "=/>")
	a.name.text = r.src[a.name.at:r.at]
	a.value = piece{at: a.name.at}
	r.skipSpace()
	if r.skip("=") {
		r.skipSpace()
		r.dialect.value(t, &a)
	}
	return a
}

// plainValue reads a value in which braces mean nothing.
func (r *reader) plainValue() piece {
	for _, quote := range [...]string{`"`, `'`} {
		if r.skip(quote) {
			return r.through(quote, "an attribute")
		}
	}
	return r.upTo(spaces + ">")
}

// script reads a block whose declarations are the component's.
func (r *reader) script(t tag) {
	const most = 2
	body := r.raw(t)
	language, _ := t.attribute("lang")
	s := Script{Start: body.at, End: body.at + len(body.text), Heading: t.heading(), Setup: t.has("setup")}
	switch s.Lang = cmp.Or(language.value.text, "js"); s.Lang {
	case "js", "jsx", "ts", "tsx":
	case "typescript":
		s.Lang = "ts"
	case "javascript", "babel":
		s.Lang = "js"
	default:
		r.fail(t.name.at, "a script is in "+strconv.Quote(s.Lang))
	}
	if len(r.Scripts) == most {
		r.fail(t.name.at, "there is a third script")
	}
	if r.Broken {
		return
	}
	if source, ok := t.attribute("src"); ok {
		r.imports(source.value)
	}
	if generics, ok := t.attribute("generic", "generics"); ok {
		r.fragment(Statements, generics.value.with("function _<"+generics.value.text+">(){}"))
	}
	if t.selfClosing {
		r.Options = append(r.Options, s.Heading)
		return
	}
	s.Sealed = strings.HasSuffix(strings.TrimRight(body.text, " \t"), "\n")
	r.Scripts = append(r.Scripts, s)
}

// hasTag reports whether text starts with a tag's opener and whole name, in any letter case.
func hasTag(text, opener string) bool {
	if len(text) < len(opener) || !strings.EqualFold(text[:len(opener)], opener) {
		return false
	}
	return len(text) == len(opener) || !isWordByte(text[len(opener)]) && text[len(opener)] != '-'
}

func indexTag(text, opener string) int {
	for i := range len(text) {
		if text[i] == '<' && hasTag(text[i:], opener) {
			return i
		}
	}
	return -1
}

func countTags(text, opener string) (count int) {
	for i := indexTag(text, opener); i >= 0; i = indexTag(text, opener) {
		count++
		text = text[i+1:]
	}
	return count
}

// listed reports whether a word is in a list that has a space on each side of each.
func listed(list, word string) bool { return strings.Contains(list, " "+word+" ") }
