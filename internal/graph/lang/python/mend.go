//go:build cgo

package python

import (
	"regexp"

	"github.com/byleave/byleave/internal/graph/lang/syntax"
)

func mends() []syntax.Mend {
	return []syntax.Mend{
		{Find: typeDefaults, Lands: "constrained_type"},
		// return *a, *[b]
		{Find: syntax.Pattern(`(?:[,=]|\breturn|\byield|\bin)[ \t]*(\*)[\[({"']`, "-"), Lands: "unary_operator"},
		// {**a for a in b}
		{Find: syntax.Pattern(`\{\s*(\*\*)[\w.]+\s+for\b`, "-"), Lands: "unary_operator"},
		// b'\N', where only text has such an escape
		{Find: syntax.Pattern(`(?i:\bb)['"][^\n]*\\([NuU])`, "n"), Lands: "escape_sequence"},
		// lazy import a
		{Find: syntax.Pattern(`\b(lazy[ \t]+import)\b`, "import "), Lands: "import_statement"},
		{Find: syntax.Pattern(`\b(lazy[ \t]+from)\b`, "from "), Lands: "import_from_statement"},
		// A line that ends in an operator, within brackets, before one that is indented less than its block.
		{
			Find:  syntax.Pattern(`(?m)^[^#\n]*(?:[-+/%&|^<>=]|[^\d.\n]\.| \*| (?:and|else|for|if|in|is|not|or))[ \t]*(\r\n|\n[ \t])`, "\\\n"),
			Lands: "line_continuation",
		},
	}
}

// typeDefaults makes a bound of each default in "class A[T = int]".
func typeDefaults(text []byte) (edits []syntax.Edit) {
	headings := regexp.MustCompile(`\b(?:class|def|type)[ \t]+\w+\[`)
	at := 0
	for _, heading := range headings.FindAllIndex(text, -1) {
		at = max(at, heading[1])
		for depth := 1; depth > 0 && at < len(text); at++ {
			switch text[at] {
			case '[', '(':
				depth++
			case ']', ')':
				depth--
			case '=':
				if depth == 1 {
					edits = append(edits, syntax.Edit{At: at, Text: ":"})
				}
			}
		}
	}
	return edits
}
