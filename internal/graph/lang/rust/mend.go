//go:build cgo

package rust

import "github.com/byleave/byleave/internal/graph/lang/syntax"

const tokenTrees = "token_tree token_tree_pattern token_repetition token_repetition_pattern"

func mends() []syntax.Mend {
	return []syntax.Mend{
		// unsafe extern "C" { safe fn f(); unsafe static A: u8; }
		{Find: syntax.Pattern(`\b(unsafe\s+extern)\s*(?:"[\w-]*"\s*)?\{`, "extern "), Lands: "extern_modifier"},
		{Find: syntax.Pattern(`\b(safe\s+fn)\b`, "fn "), Lands: "function_signature_item"},
		{Find: syntax.Pattern(`\b((?:un)?safe\s+static)\b`, "static "), Lands: "static_item"},
		// let A { #[cfg(a)] b, .. } = (c, #[cfg(a)] d);
		{
			Find:  syntax.Pattern(`(#\[(?:[^\[\]"'/#]|"(?:[^"\\]|\\\n)*")*\])`, " "),
			Lands: "struct_pattern tuple_expression closure_parameters let_declaration assignment_expression",
		},
		// async move |a| b, for<'a> |a: &'a A| b, |a, b,| { c }
		{Find: syntax.Pattern(`\b(async\s+move)\s*\|`, "move "), Lands: "closure_expression"},
		{Find: syntax.Pattern(`\b(for<['\w\s,]*>)\s*(?:move\s*)?\|`, " ")},
		{Find: syntax.Pattern(`(,)\s*\|\s*[{-]`, " "), Lands: "closure_parameters"},
		// &raw, try!(a), str![a], char @ 'a'
		{Find: syntax.Pattern(`&(raw)\s*[^\w\s]`, "x"), Lands: "identifier"},
		{Find: syntax.Pattern(`\b(try|str|char|bool|[iuf](?:\d+|size))(?:![(\[{]|\s*@)`, "x"), Lands: "identifier"},
		// m!(~ $)
		{Find: syntax.Pattern(`(~)`, "+"), Lands: tokenTrees},
		{Find: syntax.Pattern(`(\$+)(?:[^\w($]|\s)`, "+"), Lands: tokenTrees},
		// macro_rules ! m
		{Find: syntax.Pattern(`\b(macro_rules\s+!)`, "macro_rules! "), Lands: "macro_definition"},
		// dyn 'a + Send
		{Find: syntax.Pattern(`\b(?:dyn|impl)\s+('\w+)\s*\+`, "x"), Lands: "type_identifier"},
		// f::<a::B::<C>>()
		{Find: syntax.Pattern(`<[\w:]+(::)<`, " "), Lands: "generic_type"},
		// A<-1>
		{Find: syntax.Pattern(`[<,]\s*(-)\d+\s*[,>]`, " "), Lands: "type_arguments"},
		// A { a, .. } = b
		{Find: syntax.Pattern(`(\.\.)\s*\}\s*=[^=>]`, " "), Lands: "field_initializer_list"},
		// auto trait A, impl const A for B, T: ~const A, default type A, box a
		{Find: syntax.Pattern(`\b((?:auto|const)\s+trait)\b`, "trait "), Lands: "trait_item"},
		{Find: syntax.Pattern(`\b(const)\s+[\w:]+(?:<.*>)?\s+for\b`, " "), Lands: "impl_item"},
		{Find: syntax.Pattern(`(~const|\[const\])\s+\w`, " "), Lands: "trait_bounds abstract_type bounded_type"},
		{Find: syntax.Pattern(`\b(default\s+type)\b`, "type "), Lands: "type_item"},
		{Find: syntax.Pattern(`\b(box)\s+[\w(]`, " ")},
	}
}
