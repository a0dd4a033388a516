package graph

import (
	"fmt"
	"strings"
	"testing"
)

// Linked in full, each of these takes gigabytes.
func TestCrowdedDeclarationsAreGaps(t *testing.T) {
	names := make([]string, 10_000)
	for i := range names {
		names[i] = fmt.Sprint("a", i)
	}
	for path, template := range map[string]string{
		"a.go":   "package p\nvar @ = f(@)\n",
		"b.go":   "package p\ntype T struct{ @ [f(@)]int }\n",
		"a.ts":   "export const {@} = x\n",
		"a.py":   "@ = @\n",
		"A.java": "class A { int @; }",
		"A.cs":   "class A { [@] int @; }",
	} {
		if _, built := LanguageOf(path); !built {
			continue
		}
		src := strings.ReplaceAll(template, "@", strings.Join(names, ","))
		_, report, err := Build(t.Context(), []string{path}, func(string) ([]byte, error) { return []byte(src), nil })
		if err != nil || len(report.Gaps) != 1 || !strings.Contains(report.Gaps[0].Reason, "names") || report.Edges > 0 {
			t.Errorf("%s: %+v, %v", path, report, err)
		}
	}
}
