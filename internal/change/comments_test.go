//go:build cgo

package change

import (
	"strings"
	"testing"
)

// A comment ends where the language's compiler says, and what follows is code.
func TestCodeBehindACommentIsSeen(t *testing.T) {
	sources := map[string]string{
		"a.py":   "def f():\n    x = 1 # @\n    return x\n",
		"A.java": "class A {\n  int f() {\n    int x = 1; // @\n    /* # */ return x;\n  }\n}\n",
		"A.cs":   "class A {\n  int f() {\n    int x = 1; // @\n    return x;\n  }\n}\n",
		"a.ts":   "function f() {\n  let x = 1; // @\n  return x;\n}\n",
	}
	for _, test := range []struct {
		path, mark, text string
		touches          bool
	}{
		{"a.py", "@", "\r    x = 2", true},
		{"a.py", "@", "x = 2\r\r", false},
		{"A.java", "@", "\rx = 2;", true},
		{"A.java", "@", `\u000ax = 2;`, true},
		{"A.java", "@", `\uuu000Dx = 2;`, true},
		{"A.java", "#", `\u002a\u002f x = 2; /*`, true},
		{"A.java", "#", `*\u002F x = 2; /*`, true},
		{"A.java", "@", `\\u000ax = 2; \u00e9 \u`, false},
		{"A.cs", "@", "\rx = 2;", true},
		{"A.cs", "@", "\u0085x = 2;", true},
		{"A.cs", "@", "\u2028x = 2;", true},
		{"A.cs", "@", "\u2029x = 2;", true},
		{"A.cs", "@", "x = 2;", false},
		{"a.ts", "@", "\rx = 2;", true},
		{"a.ts", "@", "\u2028x = 2;", true},
		{"a.ts", "@", "\u2029x = 2;", true},
		{"a.ts", "@", "x = 2;", false},
	} {
		before := sources[test.path]
		touches, err := edit(test.path, before, strings.Replace(before, test.mark, test.text, 1)).Touched()
		seen := len(touches) == 1 && touches[0].How == Body && strings.HasSuffix(touches[0].Name, "f")
		if err != nil || test.touches && !seen || !test.touches && len(touches) > 0 {
			t.Errorf("%s with %q: %+v, %v", test.path, test.text, touches, err)
		}
	}
}

func TestAnEncodingCannotHideCode(t *testing.T) {
	const source = "def f():\n    return 1\n"
	for encoding, want := range map[string]int{"utf-8": 0, "latin-1": 0, "unicode_escape": 1, "raw-unicode-escape": 1, "UTF-7": 1} {
		touches, err := edit("a.py", source, "#!/usr/bin/python3\n# -*- coding: "+encoding+" -*-\n"+source).Touched()
		if err != nil || len(touches) != want {
			t.Errorf("%s: %+v, %v", encoding, touches, err)
		}
	}
}
