package shell

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// fields expands words into arguments: braces, parameters and substitutions,
// splitting, then globs. The library's expander cannot say "unknown", which is
// the answer that matters most here.
func (r *reader) fields(words []*syntax.Word, s *state) []string {
	var all []string
	for _, word := range words {
		split := *word // SplitBraces rewrites its word, which a loop reads again
		syntax.SplitBraces(&split)
		for _, parts := range r.braces(split.Parts) {
			e := expansion{reader: r, state: s, split: true}
			e.word(parts)
			e.endField()
			all = append(all, e.fields...)
		}
	}
	return all
}

// operand expands a word that must give one argument.
func (r *reader) operand(word *syntax.Word, s *state) string {
	if fields := r.fields([]*syntax.Word{word}, s); len(fields) == 1 {
		return fields[0]
	}
	return hole
}

// text expands a word as an assignment does, with no splitting or globs.
func (r *reader) text(word *syntax.Word, s *state) string {
	if word == nil {
		return ""
	}
	e := expansion{reader: r, state: s}
	e.word(word.Parts)
	return string(e.field)
}

func (r *reader) hereDocument(rd *syntax.Redirect, s *state) string {
	if rd.Hdoc == nil {
		return ""
	}
	delimiter := rd.Word.Lit()
	verbatim := delimiter == "" || strings.Contains(delimiter, `\`)
	e := expansion{reader: r, state: s}
	for i, part := range rd.Hdoc.Parts {
		lit, ok := part.(*syntax.Lit)
		if !ok {
			e.part(part, true)
			continue
		}
		text := lit.Value
		if rd.Op == syntax.DashHdoc {
			lines := strings.Split(text, "\n")
			for n := range lines {
				if n > 0 || i == 0 {
					lines[n] = strings.TrimLeft(lines[n], "\t")
				}
			}
			text = strings.Join(lines, "\n")
		}
		if !verbatim {
			text = unquote(text, "$`\\")
		}
		e.add(strings.ReplaceAll(text, spelledHole, hole), true)
	}
	return string(e.field)
}

// substitutions reads the commands inside a node whose value is not worked out.
func (r *reader) substitutions(node syntax.Node, s *state) {
	syntax.Walk(node, func(n syntax.Node) bool {
		switch n := n.(type) {
		case *syntax.CmdSubst:
			r.list(n.Stmts, s, streams{in: hole})
		case *syntax.ProcSubst:
			r.list(n.Stmts, s, streams{in: hole})
		default:
			return r.spend(stepCost / 8)
		}
		return false
	})
}

// braces returns each word that the braces in parts stand for.
func (r *reader) braces(parts []syntax.WordPart) [][]syntax.WordPart {
	if !r.spend(stepCost + len(parts)*64) {
		return nil
	}
	for i, part := range parts {
		if brace, ok := part.(*syntax.BraceExp); ok {
			var words [][]syntax.WordPart
			for _, choice := range r.choices(brace) {
				if r.err == nil {
					words = append(words, r.braces(slices.Concat(parts[:i], choice.Parts, parts[i+1:]))...)
				}
			}
			return words
		}
	}
	return [][]syntax.WordPart{parts}
}

// choices lists {a,b} or a plain {1..9}. Any other sequence is a hole.
func (r *reader) choices(brace *syntax.BraceExp) []*syntax.Word {
	if !brace.Sequence {
		return brace.Elems
	}
	literal := func(text string) *syntax.Word {
		return &syntax.Word{Parts: []syntax.WordPart{&syntax.Lit{Value: text}}}
	}
	first := brace.Elems[0].Lit()
	last := brace.Elems[1].Lit()
	from, _ := strconv.Atoi(first)
	to, _ := strconv.Atoi(last)
	if len(brace.Elems) > 2 || from > to || fmt.Sprint(from, to) != first+" "+last {
		return []*syntax.Word{literal(hole)}
	}
	var words []*syntax.Word
	for n := from; n <= to && r.spend(stepCost); n++ {
		words = append(words, literal(strconv.Itoa(n)))
	}
	return words
}

// An expansion builds the arguments that one word gives.
type expansion struct {
	*reader
	state *state
	split bool // unquoted text is split and globbed

	fields  []string
	field   []byte
	pattern []byte // field, with its quoted characters escaped
	started bool   // there is a field, even if it is empty
	wild    bool   // it has an unquoted *, ? or [
}

func (e *expansion) word(parts []syntax.WordPart) {
	for i, part := range parts {
		lit, ok := part.(*syntax.Lit)
		if !ok {
			e.part(part, false)
			continue
		}
		text := lit.Value
		if i == 0 && strings.HasPrefix(text, "~") {
			user, _, _ := strings.Cut(text, "/")
			text = text[len(user):]
			if user == "~" {
				e.add(e.get(e.state, "HOME"), true)
			} else {
				e.add(hole, true)
			}
		}
		for text != "" {
			plain, rest, _ := strings.Cut(text, `\`)
			e.add(plain, false)
			text = rest
			if rest != "" {
				e.add(rest[:1], true)
				text = rest[1:]
			}
		}
	}
}

func (e *expansion) part(part syntax.WordPart, quoted bool) {
	switch part := part.(type) {
	case *syntax.Lit: // within double quotes
		e.add(unquote(part.Value, "$`\\\""), true)
	case *syntax.SglQuoted:
		text := strings.ReplaceAll(part.Value, spelledHole, hole)
		if part.Dollar {
			text = unescape(text)
		}
		e.add(text, true)
	case *syntax.DblQuoted:
		e.started = true
		for _, inner := range part.Parts {
			e.part(inner, true)
		}
	case *syntax.CmdSubst:
		var out strings.Builder
		e.list(part.Stmts, e.state, streams{hole, &out})
		if len(part.Stmts) == 1 && part.Stmts[0].Cmd == nil { // $(<file)
			out.WriteString(hole)
		}
		e.value(strings.TrimRight(out.String(), "\n"), quoted)
	case *syntax.ParamExp:
		e.parameter(part, quoted)
	default:
		e.substitutions(part, e.state)
		e.add(hole, true)
	}
}

func (e *expansion) parameter(p *syntax.ParamExp, quoted bool) {
	if p.Param == nil || p.Excl || p.Length || p.Width || p.Index != nil || p.Slice != nil || p.Repl != nil || p.Names != 0 {
		e.substitutions(p, e.state)
		e.add(hole, true)
		return
	}
	if p.Param.Value == "@" && p.Exp == nil && e.split {
		for i, arg := range e.state.positional() {
			if i > 0 {
				e.endField()
			}
			e.value(arg, quoted)
		}
		return
	}
	value := e.get(e.state, p.Param.Value)
	if p.Exp != nil {
		value = operate(value, p.Exp.Op, e.text(p.Exp.Word, e.state))
	}
	e.value(value, quoted)
}

// operate works out ${x:-word}, and ${x%word} and its kin for a literal word.
func operate(value string, op syntax.ParExpOperator, word string) string {
	literal := known(word) && !strings.ContainsAny(word, `*?[\`)
	switch {
	case !known(value) || value == "":
	case op == syntax.DefaultUnsetOrNull, op == syntax.DefaultUnset, op == syntax.ErrorUnsetOrNull, op == syntax.ErrorUnset:
		return value
	case literal && (op == syntax.RemSmallSuffix || op == syntax.RemLargeSuffix):
		return strings.TrimSuffix(value, word)
	case literal && (op == syntax.RemSmallPrefix || op == syntax.RemLargePrefix):
		return strings.TrimPrefix(value, word)
	}
	return hole
}

func (s *state) positional() []string {
	if len(s.params) < 2 {
		return []string{hole}
	}
	return s.params[1:]
}

// value adds the result of an expansion, which is split unless it is quoted.
func (e *expansion) value(text string, quoted bool) {
	if quoted || !e.split {
		e.add(text, true)
		return
	}
	// Next to a hole, or with another separator, no piece is certain.
	if _, custom := e.state.vars["IFS"]; custom || !known(text) && strings.ContainsAny(text, " \t\n") {
		text = hole
	}
	for e.err == nil {
		end := strings.IndexAny(text, " \t\n")
		if end < 0 {
			e.add(text, false)
			return
		}
		e.add(text[:end], false)
		e.endField()
		text = text[end+1:]
	}
}

func (e *expansion) add(text string, quoted bool) {
	if !e.spend(len(text) + 1) {
		text = hole
	}
	e.started = e.started || quoted || text != ""
	e.field = append(e.field, text...)
	if !e.split {
		return
	}
	for i := range len(text) {
		special := strings.IndexByte("*?[", text[i]) >= 0
		if text[i] == '\\' || quoted && special {
			e.pattern = append(e.pattern, '\\')
		}
		e.pattern = append(e.pattern, text[i])
		e.wild = e.wild || special && !quoted
	}
}

func (e *expansion) endField() {
	if !e.started {
		return
	}
	e.spend(stepCost / 8)
	field := string(e.field)
	matches := []string{field}
	if e.wild && known(field) {
		// A shell passes on a pattern that matches nothing. That names a real file
		// in app/[id].tsx, but hardly in *.bak.
		if found := e.glob(string(e.pattern), e.state); len(found) > 0 {
			matches = found
		} else if strings.ContainsAny(field, "*?") {
			matches[0] += hole
		}
	}
	e.fields = append(e.fields, matches...)
	e.field = e.field[:0]
	e.pattern = e.pattern[:0]
	e.started = false
	e.wild = false
}

// unquote removes the backslash before each of the special characters.
func unquote(text, special string) string {
	var out strings.Builder
	for i := 0; i < len(text); i++ {
		if text[i] == '\\' && i+1 < len(text) && strings.IndexByte(special, text[i+1]) >= 0 {
			i++
		}
		out.WriteByte(text[i])
	}
	return out.String()
}

// unescape reads C's escapes. Those on which shells and programs differ are holes.
func unescape(text string) string {
	var out strings.Builder
	for {
		plain, rest, found := strings.Cut(text, `\`)
		out.WriteString(plain)
		if !found {
			return out.String()
		}
		escape := rest[:min(1, len(rest))]
		if i := strings.IndexAny(`ntr\`, escape); i >= 0 {
			out.WriteByte("\n\t\r\\"[i])
		} else {
			out.WriteString(hole)
		}
		text = rest[len(escape):]
	}
}
