package main

import (
	_ "embed"
	"os/exec"
	"slices"

	"github.com/byleave/byleave/internal/toolchain"
)

// A dialect is a language's parser, and the pieces from which its edits are made.
// In these, CODE stands for some code, NAME for the last name of a symbol, and
// FULL for all of it.
type dialect struct {
	start       func(scratch string) (oracle, error)
	isScript    bool
	lineComment string
	comments    []string // for between two tokens
	disguises   []string // lines in which CODE may or may not be a comment
	wrappers    []string // for around a statement or member
	bindings    []string
	holders     []string // for around a binding
	// markup is for between the tags of a component. It may also stand around a script, as CODE.
	markup []string
}

var (
	//go:embed oracles/tree.py
	pythonOracle string
	//go:embed oracles/tree.cjs
	typescriptOracle []byte
	//go:embed oracles/Tree.java
	javaOracle []byte
	//go:embed oracles/Tree.cs
	csharpOracle []byte
)

var slashComments = []string{"/* c */", "/* a\nb */", "/** c */", "// c\n", "/*/ c */", "/* /* c */ */", "/* \u2028 */", "/* \r */", "/**/"}

var dialects = map[string]*dialect{
	"go": {
		start:       func(string) (oracle, error) { return goOracle{}, nil },
		lineComment: "//",
		comments:    slashComments,
		disguises:   []string{"/* CODE */", "/* c */ CODE", "/*/ CODE /*/", "// /*\nCODE // */"},
		wrappers:    []string{"if false {\nCODE\n}", "{\nCODE\n}", "func() {\nCODE\n}()", "func unused() {\nCODE\n}", "for range 0 {\nCODE\n}", "_\nCODE"},
		bindings: []string{
			"NAME = x", "NAME++", "NAME[0] = x", "NAME.y += x", "a, NAME = x()", "NAME := x; NAME = y", "for NAME = range x {}", "x.NAME = y",
		},
		holders: []string{"CODE", "func init() { CODE }", "func other(x int) { if x > 0 { CODE } }", "var _ = func() int { CODE; return 0 }()"},
	},
	"python": {
		start: func(string) (oracle, error) {
			return startProcess(exec.Command("python3", "-I", "-c", pythonOracle), nil)
		},
		isScript:    true,
		lineComment: "#",
		comments:    []string{"  # c\n", "# c \\\n", "\n# c\n", "\n        # c\n", "# ''' \n", "\n#c\n    "},
		disguises:   []string{"# CODE", "# '''\nCODE # '''", "'''CODE'''", "pass; \\\nCODE", "\\\nCODE"},
		wrappers: []string{
			"if False:\n    CODE", "if x: pass\nelse:\n    CODE", "try:\n    CODE\nexcept E: pass", "with x:\n    CODE", "while x:\n    CODE",
			"for x in y:\n    CODE", "class Other:\n    CODE", "@other\nCODE", "match x:\n  case 1:\n    CODE", "other: int\nCODE", "OTHER = auto()\nCODE",
		},
		bindings: []string{
			"NAME = x", "NAME += x", "del NAME", "from x import NAME", "import x as NAME", "from x import (a, b as NAME)", "(NAME := x)", "a, [*NAME] = x",
			"NAME[0] = x", "NAME.y = x", "FULL = x", "for NAME in x: pass", "with x as NAME: pass", "def NAME(): pass", "class NAME: pass",
			"global NAME; NAME = x", "[(NAME := a) for a in x]", "[NAME for NAME in x]", "NAME: int = x", "f(NAME=x)",
			"try: pass\nexcept E as NAME: pass", "match x:\n  case {1: NAME}: pass", "match x:\n  case {**NAME}: pass", "match x:\n  case 1 as NAME: pass",
		},
		holders: []string{"CODE", "CODE", "CODE", "def other(x): CODE", "if x: CODE", "class Other: CODE"},
	},
	"typescript": {
		isScript:    true,
		start:       startTypeScript,
		lineComment: "//",
		comments:    append([]string{"\n<!--t || true\n", "<!--t", "\n-->t\n"}, slashComments...),
		disguises:   []string{"/* CODE */", "/* c */ CODE", "/*/ CODE /*/", "x\n<!--t; CODE", "x\n/ 1; CODE; 1 / 1", "x = /[/*]/; CODE // */"},
		wrappers: []string{
			"if (false) {\nCODE\n}", "if (false)\nCODE", "{\nCODE\n}", "namespace Other {\nCODE\n}", "declare global {\nCODE\n}",
			"declare module 'm' {\nCODE\n}", "declare CODE", "declare\nCODE", "@other CODE", "static\nCODE", "async\nCODE", "abstract\nCODE",
			"export\nCODE", "other: CODE", "Other,\nCODE", "CODE\n(x)", "CODE\n[x]", "CODE\n`x`", "CODE\n+x", "CODE\n++x", "CODE\nin_x", "CODE\nin x",
			"CODE\n!x", "CODE\n<T>(x)", "CODE\n.5", "CODE\n/* c */ (x)",
		},
		bindings: []string{
			"NAME = x;", "NAME ||= x;", "NAME++;", ";[NAME] = x;", ";({ NAME } = x);", ";({ a: { b: NAME = 1 } } = x);", "for (NAME of x) {}",
			"NAME.y = x;", "NAME[0] = x;", "FULL = x;", "this.NAME = x;", "var NAME = x;", "let NAME; NAME = x;", "{ let NAME } NAME = x;",
			";(NAME as any) = x;", "NAME! = x;", "try {} catch (NAME) { NAME = x }", "function NAME() {}", "interface NAME {}", "x.NAME = y;",
			"NAME() {}",
		},
		holders: []string{
			"CODE", "CODE", "CODE", "function other(x) { CODE }", "if (x) { CODE }", "other() { CODE }", "static { CODE }", "x(() => { CODE });",
		},
	},
	"java": {
		start:       startJava,
		lineComment: "//",
		comments:    append([]string{`\u0020`, `/\u002a c */`, `\u002f\u002f c` + "\n", `/* c \u002a\u002f`}, slashComments...),
		disguises: []string{
			"/* CODE */", `/* \u002a/ CODE /* */`, `/* *\uu002F CODE /* */`, `/* \\u002a/ CODE */`, `String s = "\u0022; CODE String t = \u0022";`,
			`String s = "\u005c"; CODE //";`, `String s = """` + "\n" + `\u0022""; CODE String t = ""\u0022` + "\n" + `""";`,
		},
		wrappers: []string{"if (false) {\nCODE\n}", "{\nCODE\n}", "class Other {\nCODE\n}", "@Other CODE", "static CODE", "OTHER,\nCODE", "int other, CODE"},
		bindings: []string{
			"NAME = null;", "NAME++;", "NAME[0] = 1;", "this.NAME = null;", "FULL = null;", "(NAME) = null;", "int NAME; NAME = 1;",
			"{ int NAME; } NAME = null;", "for (int NAME = 0; ; NAME++) {}", "for (int NAME : x) {} NAME = null;", "x.NAME = null;",
		},
		holders: []string{
			"CODE", "void other(int x) { CODE }", "static { CODE }", "{ CODE }", "Runnable other = () -> { CODE };", "class Other { { CODE } }",
		},
	},
	"csharp": {
		start:       startCSharp,
		lineComment: "//",
		comments:    append([]string{"\n#region c\n#endregion\n", "\n#if X\nother\n#endif\n", "\n#if !X\n#else\n!\n#endif\n", "/// c\n"}, slashComments...),
		disguises: []string{
			"/* CODE */", "#region \\\nCODE\n#endregion", "#region /*\nCODE\n#endregion // */", "#region a/\nCODE\n#endregion", "#region\rCODE\n#endregion",
			"#if X\n/*\n#else\nCODE\n// */\n#endif", "#if false\n/*\n#endif\nCODE\n#if false\n*/\n#endif", "#if X\n#else\nCODE\n#endif",
			"#pragma warning disable // c\u2028CODE", "#region c\rCODE\n#endregion",
		},
		wrappers: []string{
			"#if false\nCODE\n#endif", "#if X\nCODE\n#endif", "#if X\n#else\nCODE\n#endif", "#region c\nCODE\n#endregion", "namespace Other {\nCODE\n}",
			"class Other {\nCODE\n}", "[Other] CODE", "#if X\n[Other]\n#endif\nCODE", "#if X\n#else\nstatic\n#endif\nCODE", "if (false) {\nCODE\n}",
			"Other,\nCODE",
		},
		bindings: []string{
			"NAME = null;", "NAME++;", "NAME[0] = 1;", "this.NAME = null;", "FULL = null;", "(NAME, _) = x;", "F(out NAME);", "F(ref this.NAME);",
			"@NAME ??= x;", "int NAME; NAME = 1;", "{ int NAME; } NAME = null;", "F(out var NAME); NAME = 1;", "_ = new X { NAME = 1 };",
			"_ = new X[] { NAME = 1 };", "x.NAME = 1;", "_ = new X { { 1, NAME = 1 } };",
		},
		holders: []string{
			"CODE", "void Other(int x) { CODE }", "int Other { set { CODE } }", "Action other = () => { CODE };", "class Other { Other() { CODE } }",
		},
	},
	"rust": {
		start:       startRustAnalyzer,
		lineComment: "//",
		comments:    append([]string{"/// c\n", "//// c\n"}, slashComments...),
		disguises:   []string{"/* CODE */", "/* /* */ CODE */", "/* /*/ */ */ CODE", "// /*\nCODE // */", `const _: &str = r#"/*"#; CODE // */`},
		wrappers: []string{
			"#[cfg(any())]\nCODE", "#![cfg(any())]\nCODE", "#! [cfg(any())]\nCODE", "mod other {\nCODE\n}", "other! {\nCODE\n}", "impl Other {\nCODE\n}",
			"if false {\nCODE\n}", "const _: () = {\nCODE\n};", "extern \"C\" {\nCODE\n}", "unsafe CODE", "pub\nCODE", "Other,\nCODE",
			"#[cfg(any())] Other,\nCODE",
		},
		bindings: []string{
			"NAME = x;", "NAME += x;", "NAME[0] = x;", "self::NAME = x;", "(a, NAME) = x;", "x.NAME = y;", "fn NAME() {}", "static mut NAME: u8 = 0;",
		},
		holders: []string{"CODE", "fn other() { CODE }", "fn other() { unsafe { CODE } }"},
	},
}

func startTypeScript(scratch string) (oracle, error) {
	return startProcess(toolchain.TypeScript(scratch, typescriptOracle))
}

func startJava(scratch string) (oracle, error) {
	cmd, err := toolchain.Java(scratch, javaOracle)
	cmd.Args = slices.Insert(cmd.Args, 1, "--add-exports=jdk.compiler/com.sun.tools.javac.api=ALL-UNNAMED", "-XX:TieredStopAtLevel=1")
	return startProcess(cmd, err)
}

func startCSharp(scratch string) (oracle, error) {
	sdk, err := toolchain.FindDotnet()
	if err != nil {
		return nil, err
	}
	return startProcess(sdk.CSharp(scratch, csharpOracle))
}
