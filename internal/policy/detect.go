package policy

import (
	"iter"
	"regexp"
	"regexp/syntax"
	"strings"
	"sync"

	"go.yaml.in/yaml/v3"
)

// A Detector finds what a rule forbids, one line at a time.
type Detector struct {
	// Literal is the rule's pattern or, for a regex, text that every match must
	// hold. Most edits lack it, and so the hook seldom compiles a regex.
	Literal string
	Regex   string

	once     sync.Once
	compiled *regexp.Regexp
}

func (r *reader) detector(n *yaml.Node) *Detector {
	d := new(Detector)
	r.mapping(n,
		key{"pattern", func(n *yaml.Node) { d.Literal = strings.TrimSuffix(r.text(n), "\n") }},
		key{"regex", func(n *yaml.Node) { d.Regex = strings.TrimSuffix(r.text(n), "\n") }})
	if (d.Literal == "") == (d.Regex == "") {
		r.fail(n, "detect takes either a pattern or a regex")
	}
	if d.Regex != "" {
		re, err := syntax.Parse(d.Regex, syntax.Perl)
		if err != nil {
			r.fail(n, "%v; the syntax is RE2, without look-around or back-references", err)
			return nil
		}
		d.Literal = required(re)
	}
	if strings.ContainsAny(d.Literal+d.Regex, "\n\b") {
		r.fail(n, `detect is matched against one line at a time, and this holds a line break or backspace; in single quotes, \n and \b stay as typed`)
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

// Find yields each line of text that the detector matches, with its index from 0.
func (d *Detector) Find(text string) iter.Seq2[int, string] {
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
			if d.matches(line) && !yield(index, line) {
				return
			}
		}
	}
}

func (d *Detector) matches(line string) bool {
	if d.Regex == "" {
		return true
	}
	d.once.Do(func() { d.compiled = regexp.MustCompile(d.Regex) }) // it parsed when the rule was read
	return d.compiled.MatchString(line)
}
