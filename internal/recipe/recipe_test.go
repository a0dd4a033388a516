package recipe

import (
	"io/fs"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/byleave/byleave/internal/policy"
	"github.com/byleave/byleave/internal/scope"
)

// policyOf returns the policy of a team that has pasted a recipe in.
func policyOf(t *testing.T, r Recipe, more ...policy.File) *policy.Policy {
	t.Helper()
	p := policy.Parse(slices.Concat([]policy.File{config("protect:\n" + r.Protect())}, r.Rules, more))
	if trial := p.TestRules(); !trial.OK || len(p.Protect) == 0 {
		t.Fatalf("%s: %+v, %v", r.Name, trial.Failures, p.Err())
	}
	return p
}

func TestARecipeIsWrittenAsItWasRead(t *testing.T) {
	for _, r := range All() {
		if p := policyOf(t, r); !slices.EqualFunc(p.Protect, r.Entries, policy.Entry.Equal) {
			t.Errorf("%s comes back as %+v", r.Name, p.Protect)
		}
	}
}

func TestTheManualShowsEachFileAsItIsKept(t *testing.T) {
	manual, err := os.ReadFile("../../docs/recipes.md")
	if err != nil {
		t.Fatal(err)
	}
	paths, _ := fs.Glob(recipes, "recipes/*/*")
	for _, path := range paths {
		if data, _ := recipes.ReadFile(path); !strings.Contains(string(manual), "\n"+string(data)+"```\n") {
			t.Errorf("docs/recipes.md does not show %s", path)
		}
	}
}

func TestFitting(t *testing.T) {
	for files, want := range map[string]string{
		"README.md main.go":                      "",
		"a_test.go db/migrate/1.sql":             "migrations; tests no-skipped-tests",
		"web/package.json web/a.test.ts":         "dependencies registry-versions; install-scripts; tests keep-tests no-skipped-tests",
		".github/workflows/ci.yml package.jsonc": "workflows",
	} {
		var got []string
		for _, r := range Fitting(strings.Fields(files)) {
			words := []string{r.Name}
			for _, rule := range policyOf(t, r).Rules {
				words = append(words, rule.ID)
			}
			got = append(got, strings.Join(words, " "))
			idle := func(it scope.Item) bool { return !slices.ContainsFunc(strings.Fields(files), it.Reaches) }
			if slices.ContainsFunc(r.Entries[0].Symbols, idle) {
				t.Errorf("%s keeps %v", files, r.Entries[0].Symbols)
			}
		}
		if strings.Join(got, "; ") != want {
			t.Errorf("%s: got %q, want %q", files, got, want)
		}
	}
}
