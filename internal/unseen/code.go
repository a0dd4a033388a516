package unseen

import (
	"regexp"
	"strings"
	"sync"

	"github.com/byleave/byleave/internal/graph"
)

// The parts of a page that hold code, and those that seem to but are comments or examples.
var (
	templateCode = lazyRegexp(`(?s)\{\{.*?\}\}|\{%.*?%\}|<%.*?%>|[$*#]\{.*?\}|<script\b.*?</script>|` +
		`\s(?:on\w+|[(\[*@:][^\s=<>]*|(?:v|x|ng)-[^\s=<>]*)="[^"]*"`)
	xamlCode  = lazyRegexp(`="[^"\s]*"|"\{[^"]*"|<[\w.:]+`)
	mdxCode   = lazyRegexp(`(?m)^(?:import|export)\b[^\n{]*(?:\{[^}]*\})?.*|<[A-Z][\w.]*|\{[^}]*\}`)
	notebook  = lazyRegexp(`"cell_type":\s*"code"(?s:.*?)"source":\s*(\[(?:\s*"(?:[^"\\]|\\.)*",?)*|"(?:[^"\\]|\\.)*")`)
	pageProse = lazyRegexp("(?s)<!--.*?-->|\\{#.*?#\\}|@\\*.*?\\*@|<%--.*?--%>|\\{\\{/\\*.*?\\*/\\}\\}|" +
		"<pre\\b.*?</pre>|<code\\b.*?</code>")
	mdxProse      = lazyRegexp("(?s)```.*?```|`[^`\n]*`")
	cellNoise     = lazyRegexp(`\\[nt]|#(?:[^"\\\n]|\\[^n])*`)
	interpolation = lazyRegexp(`\{[^{}]*\}|\$\w+`)
	markupText    = lazyRegexp(`>[^<>@{};=$]*<`)
)

func lazyRegexp(pattern string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(pattern) })
}

// codeOf returns source with spaces in place of its comments, prose and plain
// strings. It goes by marks that most languages share, and keeps what is in doubt.
func codeOf(language, source string) string {
	switch language {
	case graph.Template:
		return only(templateCode(), without(pageProse(), source))
	case "XAML":
		return only(xamlCode(), without(pageProse(), source))
	case "MDX":
		return only(mdxCode(), without(mdxProse(), source))
	case "notebook":
		return without(cellNoise(), only(notebook(), source))
	case "Razor", "JSP", "Web Forms":
		return without(markupText(), without(pageProse(), source))
	}
	return withoutProse(language, source)
}

func blank(code []byte) {
	for i, c := range code {
		if c != '\n' {
			code[i] = ' '
		}
	}
}

func without(pattern *regexp.Regexp, source string) string {
	code := []byte(source)
	for _, span := range pattern.FindAllStringIndex(source, -1) {
		blank(code[span[0]:span[1]])
	}
	return string(code)
}

// only keeps the matches of a pattern, or those of its last group.
func only(pattern *regexp.Regexp, source string) string {
	code := []byte(source)
	blank(code)
	for _, spans := range pattern.FindAllStringSubmatchIndex(source, -1) {
		span := spans[len(spans)-2:]
		copy(code[span[0]:], source[span[0]:span[1]])
	}
	return string(code)
}

func lineComment(language string) string {
	switch language {
	case "python", "Cython", "Ruby", "Perl", "R", "Julia", "Elixir", "shell", "PowerShell", "CoffeeScript":
		return "#"
	case "Lua", "Haskell":
		return "--"
	case "Clojure":
		return ";"
	case "Visual Basic":
		return "'"
	}
	return "//"
}

// withoutProse keeps a string without spaces, which may be an import's, or name a
// function of another language.
func withoutProse(language, source string) string {
	code := []byte(source)
	comment := lineComment(language)
	quotes := `"'`
	switch language {
	case "go", "typescript":
		quotes += "`"
	case "rust", "Clojure", "F#", "Haskell", "OCaml":
		quotes = `"` // an apostrophe has other uses
	}
	for i := 0; i < len(source); {
		rest := source[i:]
		n := 1
		switch {
		case strings.HasPrefix(rest, comment):
			n = through(rest, 0, "\n")
			blank(code[i : i+n])
		case comment == "//" && strings.HasPrefix(rest, "/*"):
			n = through(rest, 2, "*/")
			blank(code[i : i+n])
		case rest[0] == '\\':
			n = 2
		case strings.HasPrefix(rest, `'"'`):
			n = 3
		case strings.IndexByte(quotes, rest[0]) >= 0:
			n = stringLength(rest)
			if strings.ContainsAny(rest[:n], " \n") {
				copy(code[i:], withoutText(rest[:n]))
			}
		}
		i += n
	}
	return string(code)
}

// withoutText keeps what may be code in a string.
func withoutText(literal string) string {
	if !strings.ContainsAny(literal, "${") {
		spaces := []byte(literal)
		blank(spaces)
		return string(spaces)
	}
	return only(interpolation(), literal)
}

// through returns the length of s up to the end of the first closer after from.
func through(s string, from int, closer string) int {
	if i := strings.Index(s[from:], closer); i >= 0 {
		return from + i + len(closer)
	}
	return len(s)
}

// stringLength returns the length of the string that s starts with. A quote that
// its line does not close is taken for none.
func stringLength(s string) int {
	if triple := strings.Repeat(s[:1], 3); strings.HasPrefix(s, triple) {
		return through(s, 3, triple)
	}
	for i := 1; i < len(s) && (s[i] != '\n' || s[0] == '`'); i++ {
		switch s[i] {
		case '\\':
			i++
		case s[0]:
			return i + 1
		}
	}
	return 1
}
