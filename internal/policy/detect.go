package policy

import (
	"iter"
	"regexp"
	"regexp/syntax"
	"strings"
	"sync"

	"go.yaml.in/yaml/v3"
)

// A Search is what a rule looks for, and where.
type Search struct {
	// Literal is the rule's pattern or, for a regex, text that every match must
	// hold. Most edits lack it, and so the hook seldom compiles a regex.
	Literal   string
	Regex     string
	Removed   bool // in what a change removes, not in what it adds
	Multiline bool // in the whole text, not in each line
}

// A Detector finds what a rule forbids.
type Detector struct {
	Search

	once     sync.Once
	compiled *regexp.Regexp
}

func (r *reader) detector(n *yaml.Node) *Detector {
	d := new(Detector)
	written := n
	expression := func(into *string) func(*yaml.Node) {
		return func(n *yaml.Node) {
			written = n
			*into = strings.TrimSuffix(r.text(n), "\n")
		}
	}
	r.mapping(n,
		key{"pattern", expression(&d.Literal)},
		key{"regex", expression(&d.Regex)},
		key{"lines", func(n *yaml.Node) { d.Removed = oneOf(r, n, "added", "removed") == "removed" }},
		key{"multiline", func(n *yaml.Node) { d.Multiline = r.flag(n) }})
	if (d.Literal == "") == (d.Regex == "") {
		r.fail(n, "detect takes either a pattern or a regex")
	}
	if strings.Contains(d.Literal+d.Regex, "\b") {
		r.fail(written, `this holds a backspace; in single quotes, \b stays as typed`)
	}
	re := &syntax.Regexp{Op: syntax.OpLiteral, Rune: []rune(d.Literal)}
	if d.Regex != "" {
		var err error
		if re, err = syntax.Parse(d.Regex, syntax.Perl); err != nil {
			r.fail(written, "%v; the syntax is RE2, without look-around or back-references", err)
			return nil
		}
		d.Literal = required(re)
	}
	if why := futile(written, re, d.Multiline); why != "" {
		r.warn(written, "%q %s", written.Value, why)
	}
	return d
}

// required returns the longest text that it can see in every match of re.
func required(re *syntax.Regexp) string {
	switch re.Op {
	case syntax.OpLiteral:
		if re.Flags&syntax.FoldCase == 0 {
			return string(re.Rune)
		}
	case syntax.OpCapture, syntax.OpPlus, syntax.OpConcat:
		longest := ""
		for _, sub := range re.Sub {
			if s := required(sub); len(s) > len(longest) {
				longest = s
			}
		}
		return longest
	}
	return ""
}

// Find yields the whole lines that each match lies in, with the index of the
// first, from 0.
func (d *Detector) Find(text string) iter.Seq2[int, string] {
	if d.Multiline {
		return d.findAcrossLines(text)
	}
	return func(yield func(int, string) bool) {
		for index := 0; text != ""; index++ {
			at := strings.Index(text, d.Literal)
			if at < 0 {
				return
			}
			start := strings.LastIndexByte(text[:at], '\n') + 1
			index += strings.Count(text[:start], "\n")
			var line string
			line, text, _ = strings.Cut(text[start:], "\n")
			line = strings.TrimSuffix(line, "\r")
			matches := strings.Contains(line, d.Literal) && (d.Regex == "" || d.regexp().MatchString(line))
			if matches && !yield(index, line) {
				return
			}
		}
	}
}

func (d *Detector) findAcrossLines(text string) iter.Seq2[int, string] {
	return func(yield func(int, string) bool) {
		if !strings.Contains(text, d.Literal) {
			return
		}
		var index, start int // of the first line of the last match
		end := -1
		for _, match := range d.regexp().FindAllStringIndex(text, -1) {
			last := max(match[0], match[1]-1)
			if last <= end || last == len(text) {
				continue // in lines that were yielded, or in none
			}
			first := strings.LastIndexByte(text[:match[0]], '\n') + 1
			index += strings.Count(text[start:first], "\n")
			start = first
			rest, _, _ := strings.Cut(text[last:], "\n")
			end = last + len(rest)
			if !yield(index, text[start:end]) {
				return
			}
		}
	}
}

func (d *Detector) regexp() *regexp.Regexp {
	d.once.Do(func() {
		expression := d.Regex
		if expression == "" {
			expression = regexp.QuoteMeta(d.Literal)
		}
		if d.Multiline {
			expression = "(?m)" + expression
		}
		d.compiled = regexp.MustCompile(expression) // it parsed when the rule was read
	})
	return d.compiled
}
