//go:build cgo

package java

import "github.com/byleave/byleave/internal/graph/lang/syntax"

func mends() []syntax.Mend {
	return []syntax.Mend{
		// String @Nullable ... a
		{Find: syntax.Pattern(`((?:@[\w.]*\w(?:\((?:[\w\s=,.{}-]|"[^"\\\n]+")*\))?\s*)+)\.\.\.`, " "), Lands: "spread_parameter"},
		// case Shape.Circle(var r)
		{
			Find:  syntax.Pattern(`(?:\bcase\s|\binstanceof\s|[(,])\s*((?:\w+\.)+)[A-Z]\w*(?:<[\w\s,.?<>]*>)?\s*\(`, " "),
			Lands: "switch_label instanceof_expression record_pattern_body",
		},
		// case A _, B _ ->
		{Find: syntax.Pattern(`\bcase\s[^,:;]*[_)]((?:,\s*[\w.<>?]+(?:\s+_|\([\w\s,._]*\)))+)`, " "), Lands: "switch_rule switch_label switch_block_statement_group"},
		// case final A a
		{Find: syntax.Pattern(`\bcase\s+(final)\b`, " "), Lands: "switch_label"},
		// import module java.base;
		{Find: syntax.Pattern(`\bimport\s+(module)\s+\w`, " "), Lands: "import_declaration"},
		// check(a); super(a);
		{Find: syntax.Pattern(`[;}](?:\s|//.*\n)*(super|this)\s*\(`, "x"), Lands: "identifier"},
	}
}
