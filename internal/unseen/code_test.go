package unseen

import (
	"slices"
	"strings"
	"testing"

	"github.com/byleave/byleave/internal/graph"
	"github.com/byleave/byleave/internal/graph/lang"
)

// In each sample, yes is code and no is not.
var samples = []struct{ language, source string }{
	{"Kotlin", "f('\"', yes) // no\n/* no */ \"say no\" \"\"\"\nno\n\"\"\""},
	{"Kotlin", `"a \" no" + "${a.yes} no"`},
	{"python", "'''no\n'''\nx = a // yes # no"},
	{"typescript", "const a = /\\'/, b = yes, c = 'say no'"},
	{"go", "a := `\nno\n`\nyes()"},
	{"rust", "fn f<'a>(x: yes, y: &'a str) {} // no"},
	{"Visual Basic", "yes() ' no"},
	{graph.Template, `<a title="no" (click)="yes()">no</a><!-- {{ no }} --><code>{{ no }}</code>`},
	{graph.Template, "no<script>\nyes()</script>"},
	{"MDX", "import {\n yes } from './a'\n\nSay no.\n```js\nimport { no } from './a'\n```"},
	{"XAML", `<A B="say no" C="{Binding yes}">no</A>`},
	{"Razor", "<p>no</p><p>@a.yes</p>"},
	{"notebook", `{"cell_type": "markdown", "source": "no"}, {"cell_type": "code", "source": "# no\nyes()"}`},
}

func TestCodeOf(t *testing.T) {
	for _, s := range samples {
		if code := codeOf(s.language, s.source); !hasWord(code, "yes") || hasWord(code, "no") {
			t.Errorf("the code of %s %q is %q", s.language, s.source, code)
		}
	}
}

func FuzzScan(f *testing.F) {
	for i, s := range samples {
		f.Add(uint8(i), s.source)
	}
	f.Fuzz(func(t *testing.T, sample uint8, source string) {
		scanned := &file{language: samples[int(sample)%len(samples)].language}
		if !scanned.scan([]byte(source), lang.Vocabulary{"yes": true}) {
			return
		}
		if len(scanned.code) != len(scanned.source) || strings.Count(scanned.code, "\n") != strings.Count(scanned.source, "\n") {
			t.Fatalf("%q has moved to %q", scanned.source, scanned.code)
		}
		if slices.ContainsFunc(scanned.words["yes"], func(at int) bool { return scanned.wordAt(at) != "yes" }) {
			t.Errorf("yes is not at all of %v in %q", scanned.words["yes"], scanned.code)
		}
		for _, i := range scanned.importStatements() {
			if i.from == "" {
				t.Errorf("an import from nowhere in %q", scanned.code)
			}
		}
	})
}
