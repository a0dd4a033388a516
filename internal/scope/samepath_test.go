package scope_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/byleave/byleave/internal/scope"
)

func TestOneFileOnMacOSOrWindowsIsOnePath(t *testing.T) {
	for path, c := range map[string]struct{ same, other []string }{
		"infra/db.tf": {
			same: []string{
				"Infra/DB.tf", "infra./db.tf", "infra /db.tf. .", "in\u200cfra/db.tf\ufeff", `infra\db.tf`, `x\..\infra\.\db.tf`,
				"infra/db.tf::$DATA", "infra::$INDEX_ALLOCATION/db.tf", "infra/db.tf:x",
			},
			other: []string{"infra/db.tfx", ".infra/db.tf", " infra/db.tf", "infra~1/db.tf", "ínfra/db.tf", "ｉnfra/db.tf"},
		},
		"données/a":           {same: []string{"donne\u0301es/a", "DONNÉES/a", "DONNE\u0301ES/A"}, other: []string{"donnees/a"}},
		"pass/keys/config":    {same: []string{"paß/\u212aeyſ/conﬁg"}},
		"notes./a":            {same: []string{"notes/a"}},
		".byleave/config.yml": {same: []string{"BYLEAV~1/config.yml", "BYLEA~10/config.yml", "BY3F0C~1/config.yml"}, other: []string{"BYLEAX~1/config.yml"}},
		"a/package.json":      {same: []string{"a/PACKAG~1.JSO"}, other: []string{"a/PACKAG~1.YAM", "a/PACKAG~1", "a/PACK~1.JSO", "a/package~1.json"}},
	} {
		symbol := item(t, path+"::F")
		for _, spelling := range slices.Concat(c.same, c.other) {
			want := slices.Contains(c.same, spelling)
			got := []bool{scope.SamePath(path, spelling), scope.SamePath(spelling, path), scope.Patterns{path}.Match(spelling), symbol.Protects(spelling),
				len(scope.NewPathSet([]string{path}).Same(spelling)) > 0}
			if slices.Contains(got, !want) {
				t.Errorf("%q and %q: got %v, want %v", path, spelling, got, want)
			}
			if item(t, path).Reaches(spelling) || symbol.Reaches(spelling) {
				t.Errorf("a grant for %q covers %q", path, spelling)
			}
		}
	}
}

func TestOtherSpellingsOnlySelectMore(t *testing.T) {
	for _, c := range []struct{ patterns, yes, no string }{
		{"infra/ !infra/README.md", "infra/readme.MD infra/README.md. INFRA/README.md", "infra/README.md"},
		{"infra/ !*.md !infra/docs/", `infra/db.tf:x.md infra/docs/..\db.tf`, "infra/a.md infra/docs/a"},
		{"*.sql", "A:B.SQL a.sql. a.sql:x MIGRAT~1.SQL", "a.sq MIGRAT~1.TXT"},
		{"caf?/", "cafe\u0301/a CAFÉ/a", "caf/a"},
		{".github/workflows/*.{yml,yaml}", "GITHUB~1/WORKFL~1/RELEAS~1.YAM", "GITHUB~1/ACTION~1/a.yml GITHUB~1/WORKFL~1/README~1.MD"},
		{"secret*", "SECRET~1.TXT", "PUBLIC~1.TXT"},
	} {
		for _, path := range strings.Fields(c.yes + " " + c.no) {
			if got := scope.Patterns(strings.Fields(c.patterns)).Match(path); got != slices.Contains(strings.Fields(c.yes), path) {
				t.Errorf("%s on %q: got %v", c.patterns, path, got)
			}
		}
	}
	if it := item(t, "infra/*.tf::var.*"); !it.Protects("Infra/a.TF") || !it.Protects(`infra\a.tf`) || it.Protects("infra/a.tf/b") {
		t.Errorf("%s protects the wrong files", it)
	}
}

func TestALinkStandsForWhatIsNamedBeneathIt(t *testing.T) {
	for _, c := range []struct{ patterns, yes, no string }{
		{"lib/auth/", "lib Lib lib. lib/auth lib/auth/x", "lib/other x/lib libs"},
		{"lib/**/*.sql", "lib lib/x/y", "other"},
		{"**/lib/auth.go", "lib x/lib", "x"},
		{"{a/b,c}/d", "a a/b c", "b d"},
		{"app/[id]/x/*", "app/[id]", "app/id"},
		{"infra/ *.sql", "infra", "lib"},
		{"lib/auth/ !lib", "Lib", "lib"},
	} {
		patterns := scope.Patterns(strings.Fields(c.patterns))
		for _, path := range strings.Fields(c.yes + " " + c.no) {
			if got := patterns.MatchLink(path); got != slices.Contains(strings.Fields(c.yes), path) {
				t.Errorf("%s on %s: got %v", c.patterns, path, got)
			}
		}
	}
	if (scope.Patterns{"lib/auth/"}).Match("lib") {
		t.Error("an ordinary file holds nothing")
	}
	if it := item(t, "lib/auth.go::F"); !it.LiesBeneath("LIB.") || it.LiesBeneath("other") {
		t.Errorf("%s lies beneath the wrong links", it)
	}
}

func FuzzPatterns(f *testing.F) {
	f.Add("{a,b/[id]}/**/*.y?ml", "B/[id]/LONGNA~1.YAM")
	f.Add("{,a}/b", "A~1")
	f.Add("données/", "donne\u0301es.\\a:b")
	f.Fuzz(func(t *testing.T, pattern, path string) {
		if len(pattern) > 40 || scope.CheckPattern(pattern) != nil {
			return
		}
		patterns := scope.Patterns{pattern}
		excepted := !scope.Patterns{"/", "!" + strings.TrimSpace(pattern)}.Match(path)
		if patterns.Match(path) && !patterns.MatchLink(path) || !scope.SamePath(path, path) {
			t.Fatalf("%q on %q: a wider match selects less", pattern, path)
		}
		if excepted && path != "" && len(patterns.Samples()) > 0 && !patterns.Match(path) {
			t.Fatalf("%q excepts %q, and does not select it", pattern, path)
		}
	})
}
