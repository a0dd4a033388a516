package unseen

import (
	"bytes"
	"iter"
	"path"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/byleave/byleave/internal/graph"
	"github.com/byleave/byleave/internal/graph/lang"
	"github.com/byleave/byleave/internal/text"
)

// A file is code that may hold a caller.
type file struct {
	path     string
	language string // one that is read, or a foreign one
	unread   string // the kind of file that the index lacks, or ""
	gap      bool   // the index lacks some of it

	// code has spaces in place of all that is not code. Its offsets are the source's.
	source, code string
	words        map[string][]int // where in code each word that is searched for stands

	imports []importStatement // see [file.importStatements]
	edges   []graph.Edge      // see [search.edgesOf]
}

// fewWords is how many words are quicker to search for in turn than to look up.
const fewWords = 16

// scan takes in the content of f, and reports whether that has any of the words.
func (f *file) scan(src []byte, wanted lang.Vocabulary) bool {
	if !bytes.Contains(src[:min(len(src), 64)], []byte{0}) && !mayHold(src, wanted) { // UTF-16 has to be decoded first
		return false
	}
	f.source = text.Clean(src)
	f.code = codeOf(f.language, f.source)
	f.words = map[string][]int{}
	for at, word := range wordsOf(f.code) {
		if wanted[word] {
			f.words[word] = append(f.words[word], at)
		}
	}
	return len(f.words) > 0
}

func mayHold(src []byte, wanted lang.Vocabulary) bool {
	if len(wanted) > fewWords {
		return true
	}
	for word := range wanted {
		if bytes.Contains(src, []byte(word)) {
			return true
		}
	}
	return false
}

func inWord(r rune) bool { return r == '_' || unicode.IsLetter(r) || unicode.IsDigit(r) }

// wordsOf yields each identifier of some code with its offset.
func wordsOf(code string) iter.Seq2[int, string] {
	return func(yield func(int, string) bool) {
		start := -1
		for i, r := range code {
			switch {
			case inWord(r) && start < 0:
				start = i
			case !inWord(r) && start >= 0:
				if !yield(start, code[start:i]) {
					return
				}
				start = -1
			}
		}
		if start >= 0 {
			yield(start, code[start:])
		}
	}
}

func hasWord(code, word string) bool {
	for rest := code; word != ""; {
		before, after, found := strings.Cut(rest, word)
		if !found {
			break
		}
		last, _ := utf8.DecodeLastRuneInString(code[:len(code)-len(rest)+len(before)])
		next, _ := utf8.DecodeRuneInString(after)
		if !inWord(last) && !inWord(next) {
			return true
		}
		rest = after
	}
	return false
}

func (f *file) has(word string) bool { return hasWord(f.code, word) }
func (f *file) line(at int) int      { return 1 + strings.Count(f.code[:at], "\n") }

func (f *file) wordAt(at int) string {
	rest := f.code[at:]
	return rest[:len(rest)-len(strings.TrimLeftFunc(rest, inWord))]
}

// uses returns, in order, the places where one of the spellings could mean a target.
// A member takes a receiver, unless the file is in its class or binds to one.
func (f *file) uses(t *target, spellings []string) (places []int) {
	for _, word := range spellings {
		places = append(places, f.words[word]...)
	}
	if !t.exported && f.language != "XAML" {
		places = slices.DeleteFunc(places, f.quoted)
	}
	slices.Sort(places)
	if len(places) == 0 || !t.member || f.inScopeOf(t) {
		return slices.Compact(places)
	}
	return slices.DeleteFunc(slices.Compact(places), func(at int) bool {
		before := strings.TrimRight(f.code[:at], " \t\n")
		return !strings.HasSuffix(before, ".") && !strings.HasSuffix(before, "::") && !strings.HasSuffix(before, "->")
	})
}

// quoted reports whether a word is part of a string such as "auth.register". The
// value of an attribute in a page is code.
func (f *file) quoted(at int) bool {
	inPath := func(r rune) bool { return inWord(r) || strings.ContainsRune("./:@~#%-", r) }
	before := strings.TrimRightFunc(f.code[:at], inPath)
	after := strings.TrimLeftFunc(f.code[at:], inPath)
	if after == "" || f.isPage() && strings.HasSuffix(before, `="`) || f.language == "notebook" {
		return false
	}
	return strings.ContainsAny(after[:1], "\"'`") && strings.HasSuffix(before, after[:1])
}

func (f *file) isPage() bool {
	return slices.Contains([]string{graph.Template, "Razor", "JSP", "Web Forms"}, f.language)
}

// inScript reports whether a place in a page is in a script, and not between a template's marks.
func (f *file) inScript(at int) bool {
	open := func(opener, closer string) bool {
		return strings.LastIndex(f.code[:at], opener) > strings.LastIndex(f.code[:at], closer)
	}
	return open("<script", "</script") && !open("{{", "}}") && !open("{%", "%}")
}

// receiver returns the word before the dot that leads a place, or "".
func (f *file) receiver(at int) string {
	before, dotted := strings.CutSuffix(f.code[:at], ".")
	if !dotted {
		return ""
	}
	return before[len(strings.TrimRightFunc(before, inWord)):]
}

// stem returns a file's name less its extensions.
func stem(file string) string {
	name, _, _ := strings.Cut(path.Base(file), ".")
	return name
}

func (f *file) inScopeOf(t *target) bool {
	if f.unread == "" && (t.language == "rust" || t.language == "java" && f.path != t.Path) {
		return false
	}
	return f.language == "XAML" || stem(f.path) == stem(t.Path) || f.has(lang.LastName(t.owner))
}
