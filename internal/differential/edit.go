package main

import (
	"math/rand/v2"
	"regexp"
	"strings"
)

// An editor makes small edits, which may or may not leave a file valid.
type editor struct {
	*dialect
	random *rand.Rand
}

func newEditor(d *dialect, seed uint64) *editor {
	return &editor{dialect: d, random: rand.New(rand.NewPCG(seed, 0))}
}

func pick[T any](e *editor, list []T) T { return list[e.random.IntN(len(list))] }

// edit returns the kind of edit that it made, and the new text.
func (e *editor) edit(p *program) (kind, edited string) {
	if e.markup != nil && e.random.IntN(2) == 0 {
		return "markup", e.remark(p)
	}
	switch e.random.IntN(6) {
	case 0:
		return "whitespace", e.whitespace(p)
	case 1:
		return "comments", e.comment(p)
	case 2:
		return "line breaks", e.lineBreak(p)
	case 3:
		return "reordering", e.reorder(p)
	case 4:
		return "wrapping", e.wrap(p)
	}
	return "rebinding", e.rebind(p)
}

var (
	tokens     = regexp.MustCompile(`\w+|\S`)
	blanks     = regexp.MustCompile(`[ \t]+`)
	indents    = regexp.MustCompile(`(?m)^[ \t]*`)
	lineEnds   = regexp.MustCompile(`[;,]?\s*\n\s*`)
	separators = regexp.MustCompile(`[;,]`)
	closers    = regexp.MustCompile(`[)\]}]`)
	keywords   = regexp.MustCompile(`\b(?:return|throw|yield|await|async|break|continue|static|get|type|const|new|not|else)\b`)
	tagEdges   = regexp.MustCompile(`(?m)\A|>$|\z`)
	scripts    = regexp.MustCompile(`(?s)<script.*?</script>`)
	scriptTags = regexp.MustCompile(`<script`)
	operators  = regexp.MustCompile(`\+\+|--|=>|!|\[|\(|<|\bas\b|\bin\b`)
)

// find returns the span of some match, or the end of the text.
func (e *editor) find(text string, pattern *regexp.Regexp) (start, end int) {
	all := pattern.FindAllStringIndex(text, -1)
	if all == nil {
		return len(text), len(text)
	}
	match := pick(e, all)
	return match[0], match[1]
}

// boundary returns an offset beside a token, often one where a line break matters.
func (e *editor) boundary(p *program) int {
	switch e.random.IntN(5) {
	case 0:
		_, end := e.find(p.text, keywords)
		return end
	case 1:
		start, _ := e.find(p.text, operators)
		return start
	case 2:
		return pick(e, p.nodes).End
	case 3:
		return pick(e, p.nodes).Start
	}
	start, _ := e.find(p.text, tokens)
	return start
}

func splice(text string, start, end int, with string) string { return text[:start] + with + text[end:] }

func (e *editor) insert(p *program, text string) string {
	at := e.boundary(p)
	return splice(p.text, at, at, text)
}

func (e *editor) replace(p *program, pattern *regexp.Regexp, with string) string {
	start, end := e.find(p.text, pattern)
	return splice(p.text, start, end, with)
}

func (e *editor) whitespace(p *program) string {
	switch e.random.IntN(5) {
	case 0:
		return e.replace(p, blanks, pick(e, []string{"", " ", "\t"}))
	case 1:
		start, end := e.find(p.text, indents)
		return e.replace(p, indents, p.text[start:end]+pick(e, []string{"", "", "", "\f", "\t", "\\\n", "\f    "}))
	case 2:
		start, _ := e.find(p.text, closers)
		return splice(p.text, start, start, pick(e, []string{",", ";", ",,"}))
	}
	return e.insert(p, pick(e, []string{" ", " ", "  ", "\t", "\f", "\v", "\u00a0", "\u200b", "\ufeff", "\u3000"}))
}

var breaks = []string{"\n", "\n", "\n", "\n", "\r", "\u2028", "\u2029", "\u0085", "\f"}

func (e *editor) lineBreak(p *program) string {
	switch e.random.IntN(5) {
	case 0:
		return e.replace(p, lineEnds, pick(e, []string{" ", "; ", "\n", "\n\u00a0", "\r", " \\\n"}))
	case 1:
		return e.replace(p, separators, pick(e, []string{"", "\n", ";", ","}))
	}
	return e.insert(p, pick(e, []string{"", "", "", ";", " \\"})+pick(e, breaks)+pick(e, []string{"", "", "    ", "        "}))
}

func (e *editor) comment(p *program) string {
	switch e.random.IntN(5) {
	case 0: // code behind what may or may not end a comment
		ending := pick(e, append([]string{`\u000a`, `\\u000a`, `\u005c\u000a`, "\\\n", " "}, breaks...))
		return e.beforeItem(p, e.lineComment+" c"+ending+e.binding(p))
	case 1:
		item := pick(e, p.items)
		return splice(p.text, item.Start, item.Start, e.lineComment+" ")
	case 2:
		return e.beforeItem(p, strings.ReplaceAll(pick(e, e.disguises), "CODE", e.binding(p)))
	}
	return e.insert(p, pick(e, e.comments))
}

func (e *editor) reorder(p *program) string {
	siblings := pick(e, p.parents).Children
	for range 20 { // members and statements, more often than not
		if parent := pick(e, p.parents); parent.List {
			siblings = parent.Children
			break
		}
	}
	i := e.random.IntN(len(siblings) - 1)
	a := siblings[i]
	b := pick(e, siblings[i+1:])
	if !p.places(a) || !p.places(b) || a.End > b.Start {
		return p.text
	}
	first := p.text[a.Start:a.End]
	second := p.text[b.Start:b.End]
	between := p.text[a.End:b.Start]
	switch e.random.IntN(6) {
	case 0:
		return splice(p.text, a.Start, b.Start, "")
	case 1: // a new member like the first, ahead of it
		name := a.Name[strings.LastIndexByte(a.Name, '.')+1:]
		return splice(p.text, a.Start, a.Start, strings.Replace(first, name, name+"2", 1)+p.text[a.End:max(a.End, siblings[i+1].Start)])
	}
	return splice(p.text, a.Start, b.End, second+between+first)
}

func (e *editor) wrap(p *program) string {
	n := pick(e, p.nodes)
	switch e.random.IntN(6) {
	case 0:
		return splice(p.text, n.Start, n.End, "("+pick(e, []string{"", "\n"})+p.text[n.Start:n.End]+")")
	case 1: // which may take away an attribute, a modifier or a branch
		return splice(p.text, n.Start, n.End, "")
	case 2: // which may alter a condition or a namespace
		return e.replace(p, tokens, pick(e, []string{"other", "'", `"`, "!"}))
	}
	item := pick(e, p.items)
	for range 3 {
		if item.Name == "" {
			item = pick(e, p.items)
		}
	}
	opening, closing, _ := strings.Cut(pick(e, e.wrappers), "CODE")
	indent := indentation(p.text, item.Start)
	code := strings.ReplaceAll(p.text[item.Start:item.End], "\n", "\n"+indentation(opening, len(opening)))
	return splice(p.text, item.Start, item.End, indented(opening, indent)+code+indented(closing, indent))
}

func (e *editor) rebind(p *program) string {
	if e.random.IntN(3) == 0 {
		return p.text + "\n" + e.binding(p) + "\n"
	}
	return e.beforeItem(p, e.binding(p))
}

// remark edits what stands around a component's scripts.
func (e *editor) remark(p *program) string {
	if e.random.IntN(10) == 0 {
		return e.replace(p, scriptTags, "<script "+pick(e, []string{"", "setup", "module", `context="module"`, `lang="tsx"`, "a='>'", "/"}))
	}
	markup := strings.ReplaceAll(pick(e, e.markup), "NAME", pick(e, p.symbols()))
	start, end := e.find(p.text, scripts)
	if strings.Contains(markup, "CODE") && e.random.IntN(3) > 0 {
		return splice(p.text, start, end, strings.Replace(markup, "CODE", p.text[start:end], 1))
	}
	_, at := e.find(p.text, tagEdges)
	return splice(p.text, at, at, markup)
}

// binding returns code that binds the name of some symbol, or only seems to.
func (e *editor) binding(p *program) string {
	name := pick(e, p.symbols())
	code := strings.NewReplacer("FULL", name, "NAME", name[strings.LastIndexByte(name, '.')+1:]).Replace(pick(e, e.bindings))
	return strings.ReplaceAll(pick(e, e.holders), "CODE", code)
}

// beforeItem puts some lines ahead of a statement or member.
func (e *editor) beforeItem(p *program, lines string) string {
	at := pick(e, p.items).Start
	return splice(p.text, at, at, indented(lines+"\n", indentation(p.text, at)))
}

func indentation(text string, at int) string {
	return indents.FindString(text[strings.LastIndexByte(text[:at], '\n')+1 : at])
}

func indented(lines, indent string) string { return strings.ReplaceAll(lines, "\n", "\n"+indent) }
