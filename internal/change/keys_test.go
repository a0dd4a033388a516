package change

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"
)

// An edit is written in one text, as «old¦new».
var editMark = regexp.MustCompile(`(?s)«(.*?)¦(.*?)»`)

func editOf(path, text string) *File {
	side := func(group string) State { return Of([]byte(editMark.ReplaceAllString(text, group))) }
	return &File{Path: path, Before: side("$1"), After: side("$2")}
}

func TestTouchedKeys(t *testing.T) {
	for _, c := range []struct{ name, path, text, want string }{
		{"bump", "a.json", `{"deps": {"x": "«1¦2»"}}`, "deps.x body"},
		{"addition", "a.json", `{"deps": {"x": "1"«¦, "lodash.get": "2"»}}`, `deps."lodash.get" addition`},
		{"first member", "a.json", `{"deps": {«¦"x": 1»}}`, "deps.x addition"},
		{"comments and layout", "a.jsonc", "{«¦ // why\n»\"a\": [1,«¦ /* b */\n»2«¦,»]}«¦ // end»", ""},
		{"escapes", "a.json", `{"«a¦\u0061»": "«/¦\/»"}`, ""},
		{"half a surrogate", "a.json", `{"a": "\ud80«0¦1»"}`, "a body"},
		{"type", "a.json", `{"a": «1¦"1"»}`, "a body"},
		{"list order", "a.json", `{"a": [«1, 2¦2, 1»]}`, "a body"},
		{"in a list", "a.json", `{"a": [{"b": «1¦2»}]}`, "a body"},
		{"member order", "a.json", `{"a": {«"b": 1, "c": 2¦"c": 2, "b": 1»}}`, "a body"},
		{"repeated parent", "a.json", `{"a": {"b": 1}«¦, "\u0061": {}»}`, "a signature, a.b context"},
		{"other repeat", "a.json", `{"a": {«"b": 1¦»}, "a": {«¦"b": 1»}}`, "a body, a.b context"},
		{"dotted is not nested", "a.json", `{«"a.b": 1¦"a": {"b": 1}»}`, `"a.b" deletion, a addition, a.b addition`},
		{"behind a carriage return", "a.json", "{\"a\": 1 // c«¦\r, \"b\": 2»\n}", "a unparsed"},
		{"carriage returns alone", "a.json", "{\"a\": 1 // c\r«¦, \"b\": 2\r»}", "b addition"},
		{"a comment that ends in two places", "a.json", "{\"a\": 1«¦, //\r/*\n\"a\": 2 //*/»\n}", "a unparsed"},
		{"behind a line separator", "a.json", "{\"a\": 1 // c«¦\u2028, \"a\": 2»\n}", "a unparsed"},
		{"broken", "a.json", `{"a": 1«}¦»`, "a unparsed"},

		{"bump", "a.yml", "jobs:\n  test:\n    image: «a¦b»\n  lint: {}\n", "jobs.test.image body"},
		{"layout", "a.yml", "«¦---\n# c\n»a:«\n  - b\n  - 'c d'¦ [\"b\", c d]»\n", ""},
		{"quotes that matter", "a.yml", "a: «no¦'no'»\nb: «1.10¦\"1.10\"»\n", "a body, b body"},
		{"bare tag", "a.yml", "a: «¦! »1\n", "a body"},
		{"tag", "a.yml", "a: «¦!reset»\n  b: «¦!Ref »c\n", "a body, a.b body"},
		{"tagged parent", "a.yml", "a: «¦!reset»\n  b: c\n", "a body, a.b context"},
		{"indentation", "a.yml", "a:\n  b: 1\n«  ¦»c: 2\n", "a.c deletion, c addition"},
		{"comment in a block", "a.yml", "a: |\n  b\n«¦  # c\n»", "a body"},
		{"alias", "a.yml", "base: &b {x: «1¦2»}\nprod: *b\nall: [*b]\n", "base.x body, prod.x body, all body"},
		{"anchor taken over", "a.yml", "a: &x 1\nb: «¦&x »2\nc: *x\n", "c body"},
		{"alias as a key", "a.yml", "a: &k b\nb: 1\n«¦*k : 2\n»", "b signature"},
		{"merge", "a.yml", "base: &b {x: 1«¦, z: 2»}\nprod:\n  <<: *b\n", "base.z addition, prod.z addition"},
		{"overridden merge", "a.yml", "base: &b {x: «1¦2»}\nprod:\n  <<: *b\n  x: 5\n", "base.x body"},
		{"merge after the key", "a.yml", "prod:\n  x: 5\n«¦  <<: {x: 6}\n»", "prod.x signature"},
		{"merge order", "a.yml", "a: &a {x: 1}\nb: &b {x: 2}\nc: {<<: [«*a, *b¦*b, *a»]}\n", "c.x body"},
		{"second document", "a.yml", "a: 1\n---\na: «2¦3»\n", "a body"},
		{"document in front", "a.yml", "«¦b: 1\n---\n»a: 1\n", "a context, b addition"},
		{"version", "a.yml", "%YAML 1.«1¦2»\n---\na: no\n", "a context"},
		{"rare line break", "a.yml", "# c«\n¦\u2028»a: 1\n", "a unparsed"},
		{"encoded key", "a.yml", "a: 1\n«¦!!binary YQ==: 2\n»", "a unparsed"},
		{"cycle", "a.yml", "a: «1¦&a [*a]»\n", "a unparsed"},

		{"bump", "a.toml", "[deps]\nx = { version = \"«1¦2»\" }\n", "deps.x.version body"},
		{"spelling", "a.toml", "«[a.b]\nc = 'x'\nd = 16¦a . \"\\u0062\" = { c = \"x\", d = 0x10 } # e»\n", ""},
		{"from afar", "a.toml", "[a]\nb = 1\n[z]\n«¦[a.c]\n»", "a.c addition"},
		{"heading in between", "a.toml", "[a]\n«¦[b]\n»c = 1\n", "a.c deletion, b addition, b.c addition"},
		{"array of tables", "a.toml", "[[a]]\nb = 1\n[z]\n«¦[a.c]\n»", "a body"},
		{"type", "a.toml", "a = «1¦1.0»\n", "a body"},
		{"repeated", "a.toml", "a = 1\n«¦a = 2\n»", "a unparsed"},

		{"body", "a.tf", `resource "db" "main" { size = «1¦2» }`, "db.main body"},
		{"layout", "a.tf", "variable «\"a\"¦a» {«¦ # c\n» default = [«¦\n»{ for k in b :«¦\n» k => 1 }«¦,\n»]«¦\n» }", ""},
		{"line break", "a.tf", "locals {\n a = { b = f«\n¦»(c)«¦\n»-d = 1 }\n e = 1\n}", "local.a body"},
		{"text", "a.tf", "output \"a\" { value = \"b«¦ » ${c}\" }", "output.a body"},
		{"moved", "a.tf", "data \"x\" \"y\" {}\nmodule \"m\" {}\n«¦moved {\n from = module.m[0].a.b\n to = c.d\n}\n»", "module.m context, module.m addition, c.d addition"},
		{"removed", "a.tf", "«resource \"a\" \"b\" {}¦removed { from = a.b }»", "a.b deletion, a.b addition"},
		{"import", "a.tf", "«¦import { to = resource.a.b[each.key] }»", "a.b addition"},
		{"override", "a_override.tf.json", `{«¦"resource": [{"a": {"\u0062": {"count": 0}}}]»}`, "a.b addition"},
		{"JSON", "a.tf.json", `{"locals": {"a": «1¦2», "b": [«¦ »1]«¦, "//": "c"»}}`, "local.a body"},
		{"import in JSON", "a.tf.json", `{«¦"import": [{"to": "a.b[each.key]", "id": "c"}]»}`, "a.b addition"},
	} {
		t.Run(c.path+"/"+c.name, func(t *testing.T) {
			windows := "\uFEFF" + strings.ReplaceAll(c.text, "\n", "\r\n")
			for _, text := range []string{c.text, windows} {
				touches, err := editOf(c.path, text).Touched()
				var got []string
				for _, touch := range touches {
					got = append(got, fmt.Sprint(touch.Name, " ", touch.How))
				}
				if strings.Join(got, ", ") != c.want || err != nil {
					t.Errorf("touched %q (%v), want %q", got, err, c.want)
				}
			}
		})
	}
}

func TestReadersDifferOnASecondByteOrderMark(t *testing.T) {
	if !editOf("a.yml", "\uFEFF«¦\uFEFF»a: 1\n").Unreadable() {
		t.Error("the file counts as read")
	}
}

func TestConfinedToKeys(t *testing.T) {
	for _, c := range []struct {
		path, text string
		want       bool
	}{
		{"a.json", "{\"a\": {\"x\": 1«¦,\n // why\n \"b\": 2 // new\n»}}", true},
		{"a.json", `{"a": {«¦"b": {"c": 2}, »"x": 1}}`, true},
		{"a.json", `{"a": {"b": «1¦2», "x": «1¦2»}}`, false},
		{"a.json", `{"a": {"b": «1¦2», "x": 1«¦ /* c */»}}`, false},
		{"a.yml", "a:\n  é: {ü: 1}\n«¦  # why\n  b:\n    - 1\n»z: 1\n", true},
		{"a.yml", "a:\n  b: «1¦2»\n«¦# c\n»z: 1\n", false},
		{"a.yml", "a:\n  b: &b «1¦2»\nz: *b\n", false},
		{"a.yml", "a:\n  b: «1¦2»\n---\n- c«¦ »d\n", false},
		{"a.yml", "- run: rm -r /«¦ »tmp\n", false},
		{"a.json", `[«1, 23¦12, 3»]`, false},
		{"a.toml", "[a]\nx = 1\n«¦b = [\n 1,\n] # why\n»[z]\n", true},
		{"a.toml", "[a]\nx = 1\n[z]\n«¦\n# why\n[a.b]\nc = { d = 1 }\n»", true},
		{"a.toml", "[a]\nb = «1¦2»\nx = 1«¦ # c»\n", false},
		{"a.tf", "locals {}\n«¦\n# why\nresource \"a\" \"b\" {\n}\n»", true},
		{"a.tf", "locals {«¦ c = 1 »}\nresource \"a\" \"b\" {«¦ c = 1 »}\n", false},
	} {
		got, err := editOf(c.path, c.text).Confined(func(s Symbol) bool { return s.Name == "a.b" })
		if got != c.want || err != nil {
			t.Errorf("Confined = %v (%v) for:\n%s", got, err, c.text)
		}
	}
}

func TestKeysLieWithinTheirParents(t *testing.T) {
	touches, err := editOf("a.yml", "a:\n  b.c:\n    d: «1¦2»\n").Touched()
	want := []Symbol{{Name: `a."b.c".d`, Kind: "key"}, {Name: `a."b.c"`, Kind: "key"}, {Name: "a", Kind: "key"}}
	if err != nil || len(touches) != 1 || !slices.Equal(touches[0].Within, want) || touches[0].Line != 3 {
		t.Errorf("touched %+v (%v)", touches, err)
	}
}
