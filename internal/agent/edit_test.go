package agent

import (
	"encoding/json"
	"strings"
	"testing"
)

func TestApply(t *testing.T) {
	const book = `{"cells": [{"id": "a", "source": ["x"]}, {"source": "y"}]}`
	for name, c := range map[string]struct {
		before string
		step   step
		want   string
		exact  bool
	}{
		"whole":          {"a\r\n", write("b\n"), "b\n", true},
		"emptied":        {"a", write(""), "", true},
		"part of a line": {"a b c", replace{old: "b", new: "$1"}, "a $1 c", true},
		"all":            {"a a", replace{"a", "b", true}, "b b", true},
		"ambiguous":      {"a a", replace{old: "a", new: "b"}, "b a", false},
		"creating":       {"", replace{new: "a"}, "a", true},
		"CRLF":           {"a\r\nb\r\nc\r\n", replace{old: "a\nb", new: "x\ny"}, "x\r\ny\r\nc\r\n", true},
		"CRLF, one line": {"a\r\n", replace{old: "a", new: "x\ny"}, "x\r\ny\r\n", true},
		"mixed endings":  {"a\r\nb\nc\n", replace{old: "b\nc", new: "x\ny"}, "a\r\nx\ny\n", true},
		"misindented":    {bom + "\ta\n\tb\nc\n", replace{old: "a\nb", new: "x"}, bom + "x\nc\n", false},
		"absent":         {"a", replace{old: "q", new: "x"}, "a\nx\n", false},
		"sketch":         {"a\n", sketch("x"), "a\nx\n", false},
		"insert":         {"a\r\nb", insert{1, "x"}, "a\r\nx\r\nb", true},
		"insert too far": {"a\n", insert{9, "x"}, "a\nx\n", false},
		"cell":           {book, cellEdit{id: "a", source: "1 < 2"}, `{"cells": [{"id": "a", "source": "1 < 2"}, {"source": "y"}]}`, true},
		"cell by index":  {book, cellEdit{id: "cell-1", mode: "delete"}, `{"cells": [{"id": "a", "source": ["x"]}]}`, true},
		"first cell":     {`{"cells": []}`, cellEdit{mode: "insert", source: "z"}, "{\"cells\": [\n" + `{"cell_type": "code", "metadata": {}, "source": "z"}]}`, true},
		"unknown cell":   {book, cellEdit{id: "q", source: "z"}, book + "\nz\n", false},
	} {
		got, exact := Edit{steps: []step{c.step}}.Apply([]byte(c.before))
		if got == nil || string(got) != c.want || exact != c.exact {
			t.Errorf("%s: got %q, %t; want %q, %t", name, got, exact, c.want, c.exact)
		}
	}
}

func TestPatchChunks(t *testing.T) {
	for name, c := range map[string]struct {
		before, chunks, want string
		exact                bool
	}{
		"no marker":         {"a\nb\n", " a\n-b\n+c", "a\nc\n", true},
		"anchor":            {"f\nx\ng\nx\n", "@@ g\n-x\n+y", "f\nx\ng\ny\n", true},
		"nested anchors":    {"A\nf\nx\nB\nf\nx\n", "@@ B\n@@ f\n-x\n+y", "A\nf\nx\nB\nf\ny\n", true},
		"in order":          {"x\nx\n", "@@\n-x\n+x\n+1\n@@\n-x\n+2", "x\n1\n2\n", true},
		"end of file":       {"x\nx\n", "@@\n-x\n+y\n*** End of File", "x\ny\n", true},
		"only additions":    {"a", "@@\n+b", "a\nb\n", true},
		"exact wins":        {"x \nx\n", "-x\n+y", "x \ny\n", true},
		"trailing space":    {" x\nx \n", "-x\n+y", " x\ny\n", true},
		"leading space":     {"\tx\n", "-x\n+y", "y\n", true},
		"typography":        {"\u201ca\u201d\u00a0\u2014\n", "-\"a\" -\n+y", "y\n", true},
		"bare blank line":   {"a\n\nb\n", " a\n\n-b\n+c\n", "a\n\nc\n", true},
		"BOM and CRLF":      {bom + "a\r\nb\r\n", "-a\n+c", bom + "c\r\nb\r\n", true},
		"header as context": {"*** Add File: x\na\n", " *** Add File: x\n-a\n+b", "*** Add File: x\nb\n", true},
		"not found":         {"a\n", "-q\n+y", "a\ny\n", false},
	} {
		for _, eol := range []string{"\n", "\r\n"} {
			edits, err := ParsePatch(withEnding("*** Begin Patch\n*** Update File: f\n"+c.chunks+"\n*** End Patch", eol))
			if err != nil || len(edits) != 1 {
				t.Fatalf("%s: got %v, %v", name, edits, err)
			}
			if got, exact := edits[0].Apply([]byte(c.before)); string(got) != c.want || exact != c.exact {
				t.Errorf("%s: got %q, %t; want %q, %t", name, got, exact, c.want, c.exact)
			}
		}
	}
}

func TestPatchSections(t *testing.T) {
	for patch, want := range map[string]string{
		// Both ends of a move must be judged, with the new content.
		"*** Update File: src/mv.txt\n*** Move to: infra/mv.txt\n@@\n-one\n+two": `src/mv.txt="two\n" to infra/mv.txt`,

		"*** Update File: mv.txt\n*** Move to: b":                               `mv.txt="one\n" to b`,
		"*** Delete File: mv.txt\n*** Add File: mv.txt\n+new":                   `mv.txt="new\n"`,
		"*** Add File: b\n+1\n\n  *** Update File: b\n-1\n+2":                   `b="2\n"`,
		"*** Update File: mv.txt\n*** Move to: b\n*** Update File: b\n-one\n+2": `mv.txt="2\n" to b`,
		"*** Update File: mv.txt\n*** Move to: b\n*** Delete File: b":           `mv.txt="one\n" to b delete b`,
		"*** Add File: a b\n*** End Patch\nEOF\n*** Delete File: c":             `a b="" delete c`,
	} {
		payload, _ := json.Marshal("apply_patch <<'EOF'\n*** Begin Patch\n" + patch + "\n*** End Patch\nEOF\n")
		e := read(t, `{"turn_id":"t","hook_event_name":"PreToolUse","tool_name":"apply_patch","tool_input":{"command":`+string(payload)+`}}`)
		if got := strings.TrimPrefix(describe(e), "codex before session= dir= "); got != want {
			t.Errorf("%q: got %s, want %s", patch, got, want)
		}
	}
	if _, err := ParsePatch("*** Begin Patch\n*** Add File: \n+x"); err == nil || !strings.Contains(err.Error(), "line 2") {
		t.Errorf("a section without a path: got %v", err)
	}
}

func FuzzParsePatch(f *testing.F) {
	f.Add("*** Begin Patch\n*** Update File: a\n*** Move to: b\n@@ x\n y\n-z\n+w\n*** End of File\n*** Add File: c\n+d\n*** Delete File: e\n*** End Patch", "x\ny\nz\n")
	f.Fuzz(func(t *testing.T, patch, before string) {
		edits, err := ParsePatch(patch)
		if (err == nil) == (len(edits) == 0) {
			t.Fatalf("got %d edits and %v", len(edits), err)
		}
		for _, e := range edits {
			if after, _ := e.Apply([]byte(before)); e.Path == "" || (after == nil) != e.Delete {
				t.Errorf("edit %+v gives %q", e, after)
			}
		}
	})
}
