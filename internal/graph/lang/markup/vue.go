package markup

import (
	"html"
	"slices"
	"strconv"
	"strings"
)

// vue reads a single-file component of Vue 2 or 3.
type vue struct {
	*reader
	// plainFrom is the depth of the element under which v-pre turns the syntax off, or 0.
	plainFrom int
}

func (v *vue) plain() bool {
	if len(v.open) < v.plainFrom {
		v.plainFrom = 0
	}
	return v.plainFrom > 0
}

func (v *vue) brace() {
	// Between blocks, braces could hide one.
	v.Doubtful = v.Doubtful || v.atRoot()
	if v.plain() || !v.skip("{{") {
		v.at++
		return
	}
	v.evaluate(decoded(v.through("}}", "an expression")))
}

func (v *vue) value(_ *tag, a *attribute) { a.value = decoded(v.plainValue()) }

func (v *vue) element(t tag) {
	if t.name.text == "" || !isLetter(t.name.text[0]) { // text, to Vue
		v.Doubtful = true
	}
	if v.atRoot() {
		v.block(t)
		return
	}
	plain := v.plain()
	v.enter(t)
	switch {
	case plain:
	case t.has("v-pre"):
		v.plainFrom = len(v.open)
	default:
		v.structure(t)
		v.props(t)
		v.slot(t)
	}
	start := v.at
	if t.name.text == "title" && !t.selfClosing {
		v.prose(t)
	} else {
		v.content(t)
	}
	// In SVG and MathML, what is text elsewhere may be markup.
	text := strings.TrimSuffix(v.src[start:v.at], "</"+t.name.text+">")
	if (strings.Contains(text, "<") || strings.Contains(text, "{{") && t.name.text != "title") && slices.ContainsFunc(v.open, isForeign) {
		v.Doubtful = true
	}
}

func isForeign(f frame) bool { return f.name == "<svg>" || f.name == "<math>" }

// block reads an element at the top of the file.
func (v *vue) block(t tag) {
	language, _ := t.attribute("lang")
	switch name := t.name.text; {
	case name == "script":
		v.script(t)
	case name == "style":
		v.style(v.raw(t))
	case name != "template":
		v.raw(t)
	case language.value.text == "" || language.value.text == "html":
		v.plainFrom = 0
		v.enter(t)
		v.content(t)
	default:
		v.Unread = append(v.Unread, strings.ReplaceAll(v.raw(t).text, "\r\n", "\n"))
		v.note("the template is in " + strconv.Quote(language.value.text) + ", which is not read")
	}
}

// structure opens the conditions and loops around an element.
func (v *vue) structure(t tag) {
	if v.afterBranch && (t.has("v-else") || t.has("v-else-if")) {
		v.write("else ")
	}
	if test, ok := t.attribute("v-if", "v-else-if"); ok {
		v.condition(test.value)
		v.top().branch = true
	} else if t.has("v-else") {
		v.scope("{", "}")
	}
	if loop, ok := t.attribute("v-for"); ok {
		v.loop(loop.value)
	}
	if scope, ok := t.attribute("slot-scope"); ok {
		v.write(Maybe) // it is Vue 2's
		v.bind(scope.value)
	}
}

func (v *vue) loop(code piece) {
	for at, token := range outermost(code.text) {
		if at > 0 && (token == "in" || token == "of") {
			names := code.to(at).trimmed()
			if len(names.text) > 1 && names.text[0] == '(' && names.text[len(names.text)-1] == ')' {
				names = names.to(len(names.text) - 1).from(1)
			}
			// A name may be left out, as in (, key).
			v.bindFrom(Each, code.from(at+len(token)), names.with(strings.TrimLeft(names.text, ", ")))
			return
		}
	}
	v.evaluate(code)
}

// slot declares the names that a slot gives an element's children.
func (v *vue) slot(t tag) {
	for _, a := range t.attributes {
		if parseDirective(a.name.text).name == "slot" && a.value.text != "" {
			v.bind(a.value)
			return
		}
	}
}

func (v *vue) props(t tag) {
	name := t.name.text
	component := !isNative(name)
	switch {
	case !component:
		v.write("({")
	case strings.Contains(name, ".") && isPath(name):
		v.write(Tag + "(")
		v.fragment(Expression, t.name)
		v.write(",{")
	default:
		v.write(Tag + "(")
		v.quote(t.name)
		v.write(",{")
	}
	for _, a := range t.attributes {
		switch d := parseDirective(a.name.text); {
		case d.name != "":
			v.directive(d, a)
		case a.name.text == "ref" && isName(a.value.text):
			v.key(a.name)
			v.write(Own + "(")
			v.assignment(a.value)
			v.write("),")
		case component:
			v.key(a.name.with(Camel(a.name.text)))
			v.write("0,")
		}
	}
	v.write("});")
}

func (v *vue) directive(d directive, a attribute) {
	key := a.name.with(Camel(d.argument))
	if inside, dynamic := strings.CutPrefix(d.argument, "["); dynamic {
		key.text = ""
		v.prop(key, Expression, a.name.with(strings.TrimSuffix(inside, "]")))
	}
	switch d.name {
	case "if", "else-if", "else", "for", "slot":
	case "on":
		v.key(key.with(Camel("on-" + d.argument)))
		v.write("($event)=>")
		v.fragment(Statements, a.value)
		v.write(",")
	case "model":
		if d.argument == "" {
			key.text = "modelValue"
		}
		v.boundProp(key, a.value)
	case "bind":
		value := a.value
		if value.text == "" && isName(key.text) {
			value = key
		}
		if strings.Contains(d.modifiers, ".sync") {
			v.boundProp(key, value)
		} else {
			v.prop(key, Expression, value)
		}
	default:
		if name := Camel("v-" + d.name); isName(name) {
			v.key(key.with(""))
			v.write(Own)
			v.fragment(Expression, a.name.with(name))
			v.write(",")
		}
		v.prop(key.with(""), Expression, a.value)
	}
}

// A directive is an attribute's name, as in v-on:click.stop. It has no name if the attribute is none.
type directive struct{ name, argument, modifiers string }

func parseDirective(text string) (d directive) {
	switch {
	case strings.HasPrefix(text, "v-"):
		end := strings.IndexAny(text+".", ":.")
		d.name = text[len("v-"):end]
		text = strings.TrimPrefix(text[end:], ":")
	case strings.HasPrefix(text, ":"), strings.HasPrefix(text, "."):
		d.name = "bind"
		text = text[1:]
	case strings.HasPrefix(text, "@"):
		d.name = "on"
		text = text[1:]
	case strings.HasPrefix(text, "#"):
		d.name = "slot"
		text = text[1:]
	default:
		return d
	}
	end := strings.LastIndexByte(text, ']') + 1
	end += strings.IndexByte(text[end:]+".", '.')
	d.argument = text[:end]
	d.modifiers = text[end:]
	return d
}

// Camel returns a name with each letter after a hyphen in its place, as a capital.
func Camel(name string) string {
	words := strings.Split(name, "-")
	for i := 1; i < len(words); i++ {
		words[i] = Capital(words[i])
	}
	return strings.Join(words, "")
}

// Capital returns a name with a capital for its first letter.
func Capital(name string) string {
	if name == "" || !isLetter(name[0]) {
		return name
	}
	return strings.ToUpper(name[:1]) + name[1:]
}

// decoded returns code without character references. As in an attribute, a named
// one needs its semicolon, so a&&notB stays as it is.
func decoded(p piece) piece {
	parts := strings.Split(p.text, "&")
	for i := 1; i < len(parts); i++ {
		part := "&" + parts[i]
		name := leadingWord(parts[i])
		whole := strings.HasPrefix(parts[i][len(name):], ";") && len([]rune(html.UnescapeString("&"+name+";"))) <= 2
		bare := listed(" amp lt gt quot nbsp ", name) && !strings.HasPrefix(parts[i][len(name):], "=")
		if whole || bare || strings.HasPrefix(part, "&#") {
			part = html.UnescapeString(part)
		}
		parts[i] = part
	}
	return p.with(strings.Join(parts, ""))
}

// isNative reports whether Vue takes a tag for an element, or for one of its own,
// whatever the component declares. The rarer ones are left out.
func isNative(name string) bool {
	const native = " a abbr address area article aside audio b base bdi bdo blockquote body br button canvas caption cite code col" +
		" colgroup data datalist dd del details dfn dialog div dl dt em embed fieldset figcaption figure footer form h1 h2 h3 h4 h5 h6" +
		" head header hgroup hr html i iframe img input ins kbd label legend li link main map mark menu meta meter nav noscript object" +
		" ol optgroup option output p param picture pre progress q rp rt ruby s samp script section select small source span strong" +
		" style sub summary sup table tbody td template textarea tfoot th thead time title tr track u ul var video wbr" +
		" animate circle clipPath defs desc ellipse filter foreignObject g image line linearGradient marker mask math metadata path" +
		" pattern polygon polyline radialGradient rect set stop svg switch symbol text textPath tspan use view" +
		" component slot "
	return listed(native, name)
}
