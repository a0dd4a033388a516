package agent

import (
	"cmp"
	"slices"
	"strings"
)

// An Edit is what a tool call does to one file.
type Edit struct {
	// Path and MoveTo are as the agent sent them: perhaps relative to the
	// event's Dir, perhaps with backslashes. MoveTo is empty unless the file is
	// renamed.
	Path, MoveTo string
	Delete       bool

	steps []step
}

// A step is one change to a file's text. When it cannot tell where its new
// text goes, it puts that somewhere all the same and reports false.
type step interface {
	apply(text string) (after string, exact bool)
}

// Apply returns what the file will hold, given what it holds now (nil for a new
// file). The result is nil only for a deletion.
//
// Some tools match loosely or take a sketch. Then exact is false, and after is
// a best effort that still holds all the new text.
func (e Edit) Apply(before []byte) (after []byte, exact bool) {
	if e.Delete {
		return nil, true
	}
	text := string(before)
	exact = true
	for _, s := range e.steps {
		var ok bool
		text, ok = s.apply(text)
		exact = exact && ok
	}
	return append([]byte{}, text...), exact
}

// mergeEdits folds each edit into the earlier one whose result it works on, so
// that every edit applies to what is on disk.
func mergeEdits(edits []Edit) []Edit {
	var merged []Edit
	producer := map[string]int{} // by path, the edit that leaves the file there
	for _, e := range edits {
		i, ok := producer[e.Path]
		// A second move or a deletion would hide where the first move landed.
		if !ok || merged[i].MoveTo != "" && (e.Delete || e.MoveTo != "") {
			i = len(merged)
			merged = append(merged, e)
		} else {
			m := &merged[i]
			m.Delete = e.Delete
			m.MoveTo = cmp.Or(e.MoveTo, m.MoveTo)
			m.steps = append(m.steps, e.steps...)
		}
		delete(producer, e.Path)
		producer[cmp.Or(e.MoveTo, e.Path)] = i
	}
	return merged
}

// A write replaces the whole file.
type write string

func (w write) apply(string) (string, bool) { return string(w), true }

// An appended is text that goes at the file's end.
type appended string

func (a appended) apply(text string) (string, bool) { return text + string(a), true }

// A sketch is new text whose place the tool chooses itself.
type sketch string

func (s sketch) apply(text string) (string, bool) {
	d := split(text)
	d.splice(len(d.lines), 0, lines(string(s)))
	return d.String(), false
}

// An insert adds lines after the line of that number; 0 is the top.
type insert struct {
	after int
	text  string
}

func (in insert) apply(text string) (string, bool) {
	d := split(text)
	at := min(max(in.after, 0), len(d.lines))
	d.splice(at, 0, lines(in.text))
	return d.String(), at == in.after
}

// A replace swaps one piece of text for another. With no old text it fills an
// empty file.
type replace struct {
	old, new string
	all      bool
}

func (r replace) apply(text string) (string, bool) {
	if r.old == "" {
		if text == "" {
			return r.new, true
		}
		return sketch(r.new).apply(text)
	}
	// Models write LF whatever the file has, and the tools make up for it.
	for _, eol := range []string{lineEnding(text), "\n", "\r\n"} {
		from := withEnding(r.old, eol)
		to := withEnding(r.new, eol)
		switch n := strings.Count(text, from); {
		case n > 0 && r.all:
			return strings.ReplaceAll(text, from, to), true
		case n > 0:
			return strings.Replace(text, from, to, 1), n == 1
		}
	}
	d := split(text)
	old := lines(r.old)
	at := d.find(old, 0)
	if at < 0 {
		return sketch(r.new).apply(text)
	}
	d.splice(at, len(old), lines(r.new))
	return d.String(), false
}

// A document is a text as lines, each with its own ending, so that the lines
// that an edit leaves alone keep their bytes.
type document struct {
	bom, eol string
	lines    []string
}

func split(text string) *document {
	body := strings.TrimPrefix(text, bom)
	return &document{
		bom:   text[:len(text)-len(body)],
		eol:   lineEnding(body),
		lines: slices.Collect(strings.Lines(body)),
	}
}

func (d *document) String() string { return d.bom + strings.Join(d.lines, "") }

// splice puts lines, given without endings, in place of the n lines at index at.
func (d *document) splice(at, n int, lines []string) {
	if at > 0 && len(lines) > 0 && !strings.HasSuffix(d.lines[at-1], "\n") {
		d.lines[at-1] += d.eol
	}
	ended := make([]string, len(lines))
	for i, line := range lines {
		ended[i] = line + d.eol
	}
	d.lines = slices.Replace(d.lines, at, at+n, ended...)
}

// find returns the index, from start on, at which the wanted lines are, or -1.
// Like apply_patch it tries four times, each more tolerant than the last.
func (d *document) find(want []string, start int) int {
	trimEnd := func(s string) string { return strings.TrimRight(s, " \t\r\n") }
	plain := func(s string) string { return strings.TrimSpace(strings.Map(plainRune, s)) }
	for _, fold := range []func(string) string{chomp, trimEnd, strings.TrimSpace, plain} {
		for at := max(start, 0); at+len(want) <= len(d.lines); at++ {
			if slices.EqualFunc(d.lines[at:at+len(want)], want, func(a, b string) bool { return fold(a) == fold(b) }) {
				return at
			}
		}
	}
	return -1
}

// plainRune folds typographic dashes, quotes and spaces to ASCII.
func plainRune(r rune) rune {
	switch {
	case '\u2010' <= r && r <= '\u2015', r == '\u2212':
		return '-'
	case '\u2018' <= r && r <= '\u201b':
		return '\''
	case '\u201c' <= r && r <= '\u201f':
		return '"'
	case '\u2002' <= r && r <= '\u200a', r == '\u00a0', r == '\u202f', r == '\u205f', r == '\u3000':
		return ' '
	}
	return r
}

// lines splits text into lines without their endings.
func lines(text string) (all []string) {
	for line := range strings.Lines(text) {
		all = append(all, chomp(line))
	}
	return all
}

func chomp(line string) string { return strings.TrimSuffix(strings.TrimSuffix(line, "\n"), "\r") }

// lineEnding returns the ending of the first line.
func lineEnding(text string) string {
	if i := strings.IndexByte(text, '\n'); i > 0 && text[i-1] == '\r' {
		return "\r\n"
	}
	return "\n"
}

func withEnding(text, eol string) string {
	return strings.ReplaceAll(strings.ReplaceAll(text, "\r\n", "\n"), "\n", eol)
}
