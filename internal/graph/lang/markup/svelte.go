package markup

import "strings"

// svelte reads a component of Svelte 3, 4 or 5.
type svelte struct{ *reader }

// promise is the variable that holds what an await block waits for.
const promise = "__promise"

func (s svelte) brace() {
	inside := strings.TrimLeft(s.rest()[1:], spaces)
	if strings.HasPrefix(inside, "/") && !strings.HasPrefix(inside, "//") && !strings.HasPrefix(inside, "/*") {
		s.at = len(s.src) - len(inside) + 1
		s.closeBlock(s.through("}", "a block's end").trimmed())
		return
	}
	code := s.braces().trimmed()
	if code.text == "" {
		return
	}
	keyword := code.text[:1] + leadingWord(code.text[1:])
	rest := code.from(len(keyword))
	switch {
	case keyword[0] == '#':
		s.openBlock(keyword, rest)
	case keyword[0] == ':':
		s.continueBlock(keyword, rest)
	case keyword == "@const", keyword == "const", keyword == "let":
		s.bind(rest) // as a parameter with a default
	case keyword[0] == '@':
		s.evaluate(rest)
	default:
		s.evaluate(code)
	}
}

func (s svelte) openBlock(keyword string, code piece) {
	s.push(frame{name: "{" + keyword + "}", at: code.at, block: true})
	switch keyword {
	case "#if":
		s.condition(code)
	case "#each":
		s.each(code)
	case "#await":
		s.await(code)
	case "#snippet":
		s.snippet(code.trimmed())
	default:
		s.evaluate(code)
		s.scope("{", "}")
	}
}

// each reads "items as item, index (key)", where all but the first may be missing.
func (s svelte) each(code piece) {
	source, names, found := cutLast(code, "as")
	if !found || strings.HasPrefix(strings.TrimLeft(names.text, spaces)+",", "const,") {
		source, names, _ = cutLast(code, ",")
		names.text = "_," + names.text
	}
	names, key, keyed := cutLast(names, "(")
	s.bindFrom(Each, source, names)
	if keyed {
		s.evaluate(key.with("(" + key.text))
	}
}

// await reads "promise", which "then value" or "catch error" may follow.
func (s svelte) await(code piece) {
	keyword := ":then"
	source, names, settled := cutLast(code, "then")
	if !settled {
		keyword = ":catch"
		source, names, settled = cutLast(code, "catch")
	}
	s.write("((" + promise + "=")
	s.fragment(Expression, source)
	s.scope(")=>{", "});")
	if settled {
		s.continueBlock(keyword, names)
	}
}

// snippet reads "name<T>(parameters)".
func (s svelte) snippet(code piece) {
	name := leadingWord(code.text)
	_, parameters, _ := cutLast(code, "(")
	if !isName(name) || !strings.HasSuffix(parameters.text, ")") {
		s.fail(code.at, "a snippet has no name or no parameters")
		return
	}
	s.write("function " + name)
	s.fragment(Parameters, parameters.to(len(parameters.text)-1))
	s.scope("{", "}")
}

// innermostBlock closes the elements that the innermost block has left open, and returns its name.
func (s svelte) innermostBlock() string {
	for !s.top().block {
		s.closeDownTo(len(s.open) - 1)
	}
	return s.top().name
}

func (s svelte) continueBlock(keyword string, code piece) {
	code = code.trimmed()
	switch s.innermostBlock() + keyword {
	case "{#if}:else":
		s.endScopes(0)
		s.write("else ")
		if leadingWord(code.text) == "if" {
			s.condition(code.from(len("if")))
		} else {
			s.scope("{", "}")
		}
	case "{#each}:else":
		s.endScopes(0)
		s.scope("{", "}")
	case "{#await}:then":
		s.endScopes(1)
		s.bindFrom(Await, code.with(promise), code)
	case "{#await}:catch":
		s.endScopes(1)
		s.bind(code)
	default:
		s.fail(code.at, "{"+keyword+"} continues no block")
	}
}

func (s svelte) closeBlock(name piece) {
	if s.innermostBlock() != "{#"+name.text+"}" {
		s.fail(name.at, "{/"+name.text+"} closes no block")
		return
	}
	s.closeDownTo(len(s.open) - 1)
}

func (s svelte) value(t *tag, a *attribute) {
	start := s.at
	switch {
	case a.name.text == "":
		a.expressions = []piece{s.braces()}
		// The tag of a script takes none.
		s.Doubtful = s.Doubtful || t.name.text == "script"
	case s.atRoot() && (t.name.text == "script" || t.name.text == "style"):
		a.value = s.plainValue()
		return
	case s.skip(`"`), s.skip(`'`):
		quote := s.src[start:s.at]
		for s.upTo("{" + quote); s.more() && !s.skip(quote); s.upTo("{" + quote) {
			a.expressions = append(a.expressions, s.braces())
		}
	default:
		for s.more() && strings.IndexByte(spaces+">", s.rest()[0]) < 0 && !strings.HasPrefix(s.rest(), "/>") {
			if s.rest()[0] == '{' {
				a.expressions = append(a.expressions, s.braces())
			} else {
				s.at++
			}
		}
	}
	a.value = piece{at: start, text: s.src[start:s.at]}
}

func (s svelte) element(t tag) {
	name := t.name.text
	switch {
	case name == "script" && s.atRoot():
		s.script(t)
		return
	case name == "svelte:options":
		s.Options = append(s.Options, t.heading())
	case s.top().name == "<"+name+">" && listed(" dd dt li option p td th tr ", name): // ends the one before
		s.closeDownTo(len(s.open) - 1)
	}
	s.enter(t)
	// What a slot is given is in scope on the element that fills it, but not on a component that has the slot.
	fillsSlot := t.has("slot")
	if fillsSlot {
		s.slotScope(t)
	}
	component := s.openProps(t)
	for _, a := range t.attributes {
		s.attributeProp(a)
	}
	s.write("});")
	if component {
		s.scope("{", "}") // for its snippets
	}
	if !fillsSlot {
		s.slotScope(t)
	}
	s.content(t)
}

func (s svelte) slotScope(t tag) {
	for _, a := range t.attributes {
		name, isLet := strings.CutPrefix(a.name.text, "let:")
		switch {
		case isLet && len(a.expressions) > 0:
			s.bind(a.expressions[0])
		case isLet:
			s.bind(a.name.with(name))
		}
	}
}

func (s svelte) attributeProp(a attribute) {
	kind, rest, _ := strings.Cut(a.name.text, ":")
	argument, _, _ := strings.Cut(rest, "|")
	name := a.name.with(argument)
	value := name // which it is short for
	if len(a.expressions) > 0 {
		value = a.expressions[0]
	}
	switch {
	case a.name.text == "" && strings.HasPrefix(value.trimmed().text, "@attach"):
		s.prop(a.name, Expression, value.trimmed().from(len("@attach")))
	case argument == "":
		s.bracedProp(a)
	case kind == "let":
	case kind == "bind":
		s.boundProp(name, value)
	case listed(" use transition in out animate ", kind), listed(" class style ", kind) && a.value.text == "":
		if isPath(argument) {
			s.prop(a.name, Expression, name)
		}
		s.bracedProp(a)
	default:
		s.bracedProp(a)
	}
}
