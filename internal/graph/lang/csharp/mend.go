//go:build cgo

package csharp

import "github.com/byleave/byleave/internal/graph/lang/syntax"

// assigns matches an assignment's operator.
const assigns = `\s*(?:[-+*/%&|^]|\?\?|<<|>>)?=[^=>]`

func mends() []syntax.Mend {
	return []syntax.Mend{
		// extension(string s) { … } becomes a class. The grammar may take it for a
		// constructor, with no error, so this cannot wait for one.
		{Find: syntax.Pattern(`(extension)(?:<[^(){};]*>)?\s*\([^{};]*\)\s*(?:where\s[^{};]*)?\{`, "class x"), Lands: "class_declaration", Eager: true},
		// extension(List<T>), whose receiver has no name
		{Find: syntax.Pattern(`class xxx(?:<[^(){};]*>)?\s*(\()[\w.]+(?:<[^()]*>)?[?\[\]]*(\))`, ":", " "), Lands: "base_list"},
		// a?.B = 1, a?[0] += 1
		{Find: syntax.Pattern(`(\?)[.\[](?:[\w.\[\]!]|\([^()\n]*\)|"[^"\n]*")*`+assigns, " "), Lands: "member_access_expression element_access_expression"},
		// F(a) = 1, of a method that returns a reference
		{Find: syntax.Pattern(`[\w>](\()(?:[^()\n]|\([^()\n]*\))+(\))`+assigns, "[", "]"), Lands: "bracketed_argument_list"},
		{Find: syntax.Pattern(`[\w>](\(\))`+assigns, " "), Lands: "assignment_expression"},
		// F(async, b), partial = 1, case A or:
		{Find: syntax.Pattern(`\b(and|async|await|file|or|partial|record|required|scoped|when)\s*(?:[,);:?&|\]]|\.[A-Za-z]|=|!=)`, "x"), Lands: "identifier"},
		// [type], a collection and no attribute
		{Find: syntax.Pattern(`\[\s*(assembly|field|method|module|param|property|type|typevar)\s*[^:\w\s]`, "x"), Lands: "identifier"},
		// *(int*)p, *p++ = 1
		{Find: syntax.Pattern(`(?m)(?:^|[=(,?:]|=>|\breturn|\bref|[-+&|^] )\s*(\*+)\(+[\w.]+\s*(?:\*+\)|[-+])`, " ")},
		{Find: syntax.Pattern(`\*\w+(\+\+|--)`+assigns, " ")},
		{Find: syntax.Pattern(`(?m)(?:^|[;{])\s*(\*+\([\w\s.*+()\[\]-]*)\s`+assigns, "x "), Lands: "identifier"},
		// struct A { };
		{Find: syntax.Pattern(`\}\s*(;)`, " "), Lands: "declaration_list compilation_unit"},
		// @$"a ""{b}""", whose last quotes the grammar takes for those of a raw string
		{Find: syntax.Pattern(`(?:@\$|\$@)"(?:[^"]|""[^"])*\}("")"`, "x"), Lands: "string_content"},
		// (a, out b) => c
		{Find: syntax.Pattern(`[(,]\s*(in|out|ref|scoped)\s+\w+(?:\s*,[\w\s,]*)?\)\s*=>`, " "), Lands: "parameter_list"},
		{Find: syntax.Pattern(`[(,]\s*(in|out|ref)\s+\w+\s*,\s*(in|out|ref)\s+\w+(?:\s*,[\w\s,]*)?\)\s*=>`, " ", " "), Lands: "parameter_list"},
		// operator +=
		{Find: syntax.Pattern(`\boperator\s*(?:checked\s*)?(?:[-+*/%&|^]|<<|>>>?)(=)`, " "), Lands: "operator_declaration"},
		// where T : allows ref struct
		{Find: syntax.Pattern(`\b(allows\s+ref\s+struct)\b`, "class "), Lands: "type_parameter_constraint"},
		// ref partial struct A
		{Find: syntax.Pattern(`\b(ref)\s+(?:(?:partial|readonly|unsafe)\s+)+struct\b`, "new"), Lands: "modifier"},
		// a is [1, .. var rest]
		{Find: syntax.Pattern(`(\.\.)\s*(?:var\s|[{\[])`, " "), Lands: "list_pattern"},
		// #:package A, in a program of one file
		{Find: syntax.Pattern(`(?m)^(#:)`, "/"), Lands: "comment"},
	}
}
