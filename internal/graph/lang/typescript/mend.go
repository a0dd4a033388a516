//go:build cgo

package typescript

import (
	"bytes"
	"strings"

	"github.com/byleave/byleave/internal/graph/lang/syntax"
)

const (
	nameKinds    = "identifier property_identifier shorthand_property_identifier shorthand_property_identifier_pattern"
	memberLists  = "interface_body object_type class_body"
	fieldsOfType = "public_field_definition method_definition method_signature abstract_method_signature"
)

func plainMends() []syntax.Mend {
	// Recovering from this error costs several parses, and may lose the whole file.
	return append(mends(), syntax.Mend{Find: callSignatures, Lands: memberLists, Eager: true})
}

func jsxMends() []syntax.Mend {
	return append(mends(),
		syntax.Mend{Find: callSignatures, Lands: memberLists},
		// <p>Tom & Jerry</p>, <a href="?a=1&b=2">
		syntax.Mend{Find: syntax.Pattern(`(&+)(?:[^#\w]|#?\w*[^;\w])`, "|"), Lands: "jsx_text string_fragment"},
	)
}

func mends() []syntax.Mend {
	return []syntax.Mend{
		// in_stock: boolean, on the line after a member without a semicolon
		{Find: syntax.Pattern(`(?m)^[ \t]*(i)n(?:stanceof)?(?:[\d_$]|\??:)`, "x"), Lands: nameKinds},
		// abstract: boolean, let as = [], using.x
		{Find: syntax.Pattern(`\b(abstract|accessor|as|await|interface|satisfies|using)[ \t]*(?:\??:|[=.;,)}])`, "x"), Lands: nameKinds},
		// [symbol: string, new?: T]
		{Find: syntax.Pattern(`[\[,.]\s*(any|boolean|never|new|number|object|readonly|string|symbol|unknown|void)\??:`, "x"), Lands: "identifier"},
		// asserts object is T
		{Find: syntax.Pattern(`asserts\s+(any|boolean|number|object|string|symbol)\b`, "x"), Lands: "identifier"},
		// export { type }
		{Find: syntax.Pattern(`[{,]\s*(type)\s*[,}]`, "x"), Lands: nameKinds},
		// export type * from 'm'
		{Find: syntax.Pattern(`export\s+(type)\s*\*`, " "), Lands: "export_statement"},
		// export * from 'm' with { type: 'json' }
		{Find: syntax.Pattern(`['"][ \t]*(with|assert)\s*\{`, ";! "), Lands: "export_statement"},
		// export import a = require('m')
		{Find: syntax.Pattern(`(export\s+import)\s+\w+\s*=\s*require\b`, "import "), Lands: "import_statement"},
		// import defer * as a from 'm'
		{Find: syntax.Pattern(`import\s+(defer|source)\s+(?:\*|\w+\s+from\b)`, " "), Lands: "import_statement"},
		// import('m').T[], f<typeof import('m')>()
		{Find: syntax.Pattern(`\b(import\(['"][\w@./:#~$-]*['"]\))(?:>|(?:\.\w+)*\.[A-Z])`, "x"), Lands: "identifier"},
		// interface A<in T, out U>
		{Find: syntax.Pattern(`(?m)(?:^|[<,/]|const)\s*\b(in\s+out|in|out)[ \t]+[A-Z_$]`, " "), Lands: "type_parameters type_parameter"},
		// static accessor a, abstract override b
		{Find: syntax.Pattern(`\b(?:abstract|override|static)[ \t]+(abstract|accessor|declare|override|protected|public)[ \t]+[\w#\[]`, " "), Lands: fieldsOfType},
		// for (using a of b)
		{Find: syntax.Pattern(`for\s*(?:await\s*)?\(((?:await\s+)?using)\s+\w+\s+of\b`, "const "), Lands: "for_in_statement"},
		// keyof readonly T[]
		{Find: syntax.Pattern(`keyof\s+(readonly)\b`, " "), Lands: "index_type_query"},
		// f<['a'?]>()
		{Find: syntax.Pattern(`['"\d](\?)[\],]`, " "), Lands: "tuple_type"},
		// String.raw`C:\users`
		{Find: syntax.Pattern(`\\([ux])[^\da-fA-F{]`, "n"), Lands: "escape_sequence"},
	}
}

// callSignatures puts a semicolon in the indentation before a generic call
// signature that follows another without one. The grammar would take its type
// parameters for arguments of the type before.
func callSignatures(text []byte) (edits []syntax.Edit) {
	offset := 0
	afterType := false
	for line := range bytes.Lines(text) {
		code := bytes.TrimSpace(line)
		if len(code) > 0 && code[0] != '/' && code[0] != '*' {
			if code[0] == '<' && afterType && line[0] != '<' {
				edits = append(edits, syntax.Edit{At: offset, Text: ";"})
			}
			afterType = !strings.ContainsRune("{([<,;:=|&?", rune(code[len(code)-1])) && !bytes.HasSuffix(code, []byte("=>"))
		}
		offset += len(line)
	}
	return edits
}
