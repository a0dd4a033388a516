package recipe

import (
	"strings"
	"testing"

	"github.com/byleave/byleave/internal/change"
	"github.com/byleave/byleave/internal/judge"
	"github.com/byleave/byleave/internal/policy"
	"github.com/byleave/byleave/internal/sandbox"
)

var repository = map[string]string{
	"web/package.json": `{
  "version": "1.0.0",
  "homepage": "https://example.com/a",
  "scripts": {"test": "vitest", "postinstall": "node setup.js"},
  "dependencies": {
    "hono": "^4.1.0",
    "@types/node": "22.0.0"
  }
}
`,
	"Cargo.toml":               "[package]\nname = \"a\"\n\n[dependencies]\nserde = \"1.0\"\nlog = { git = \"https://example.com/log\" }\n",
	"pyproject.toml":           "[project]\ndependencies = [\"flask\"]\n\n[build-system]\nrequires = [\"hatchling\"]\n",
	"go.mod":                   "module a\n",
	"web/setup.js":             "prepare()\n",
	".github/workflows/ci.yml": "name: CI\non: [push]\njobs:\n  test:\n    steps:\n      - uses: actions/checkout@v5\n      - run: ./test.sh\n",
	".gitlab-ci.yml":           "test:\n  script: [make]\n",
	"test.sh":                  "make\n",
	"db/migrations/001.sql":    "create table a (id int);\n",
	"cart_test.go":             "package a\n\nfunc TestTotal(t *T) { check(t, 1) }\n\nfunc check(t *T, n int) {}\n",
	"tests/test_cart.py":       "class TestCart:\n    def test_total(self):\n        assert total() == 1\n\n    def test_empty(self):\n        pass\n",
	"src/test/CartTest.java":   "class CartTest {\n  @Test void total() {}\n}\n",
	"CartTests.cs":             "class CartTests {\n  [Fact] public void Total() {}\n}\n",
	"tests/cart.rs":            "#[test]\nfn total() {}\n",
	"src/lib.rs":               "#[test]\nfn total() {}\n",
	"web/cart.test.ts":         "it('adds', () => {\n  expect(total()).toBe(1)\n})\ntest('empties', run)\n",
}

// An edit replaces text in a file of the repository. With no old text it writes
// the whole file, or deletes it.
type edit struct{ path, old, new string }

func (e edit) file(t *testing.T) *change.File {
	f := &change.File{Path: e.path}
	before, exists := repository[e.path]
	if exists {
		f.Before = change.Of([]byte(before))
	}
	switch {
	case !strings.Contains(before, e.old):
		t.Fatalf("%s lacks %q", e.path, e.old)
	case e.old != "":
		f.After = change.Of([]byte(strings.Replace(before, e.old, e.new, 1)))
	case e.new != "":
		f.After = change.Of([]byte(e.new))
	}
	return f
}

// stories holds what each recipe stops, what it leaves free, and what the manual
// says that it misses.
var stories = map[string]struct{ stops, allows, misses []edit }{
	"dependencies": {
		stops: []edit{
			{"web/package.json", `"hono"`, `"lodash.get": "4", "hono"`},
			{"web/package.json", `"hono"`, `"h0no"`},
			{"web/package.json", `"scripts"`, `"devDependencies": {"a": "1"}, "scripts"`},
			{"web/package.json", `"scripts"`, `"overrides": {"a": "npm:b"}, "scripts"`},
			{"web/package.json", "22.0.0", "npm:other"},
			{"web/package.json", "22.0.0", "https://example.com/a.tgz"},
			{"web/package.json", "22.0.0", "someone/node"},
			{"web/package.json", "22.0.0", `\u006epm:other`},
			{"web/package.json", `"scripts"`, `"devDependencies": ["someone/a"], "scripts"`},
			{"pnpm-workspace.yaml", "", "overrides: {hono: 'npm:other'}\n"},
			{"Cargo.toml", "[dependencies]", "[replace]\n\"serde:1.0.0\" = { path = \"a\" }\n[dependencies]"},
			{".cargo/config.toml", "", "[source.crates-io]\nreplace-with = \"other\"\n"},
			{"pyproject.toml", "[project]", "[[tool.poetry.source]]\nname = \"other\"\n[project]"},
			{"Cargo.toml", "serde", "rand = \"0.9\"\nserde"},
			{"Cargo.toml", `"1.0"`, `{ package = "other", version = "1.0" }`},
			{"Cargo.toml", "example.com", "example.org"},
			{".npmrc", "", "registry=https://example.com\n"},
		},
		allows: []edit{
			{"web/package.json", "4.1.0", "4.2.0"},
			{"web/package.json", `"hono": "^4.1.0",`, ""},
			{"web/package.json", "example.com/a", "example.com/b"},
			{"Cargo.toml", `"1.0"`, `"1.1"`},
		},
		misses: []edit{
			{"package-lock.json", "", `{"packages": {"node_modules/hono": {"resolved": "https://example.com/a.tgz"}}}`},
			{"go.mod", "a\n", "a\nrequire example.com/b v1.0.0\n"},
			{"pyproject.toml", `"flask"`, `"flask", "requests"`},
			{"web/package.json", "\"dependencies\": {\n    \"hono\": \"^4.1.0\"", "\"\\u0064ependencies\": {\n    \"hono\": \"npm:other\""},
		},
	},
	"install-scripts": {
		stops: []edit{
			{"web/package.json", "node setup.js", "node other.js"},
			{"web/package.json", `"test"`, `"preinstall": "x", "test"`},
			{"web/package.json", `"test"`, `"dependencies": "x", "test"`},
			{"pnpm-workspace.yaml", "", "onlyBuiltDependencies: [a]\n"},
			{"pyproject.toml", "hatchling", "other"},
			{"build.rs", "", "fn main() {}\n"},
		},
		allows: []edit{{"web/package.json", "vitest", "jest"}, {"web/package.json", "1.0.0", "1.0.1"}},
		misses: []edit{{"web/setup.js", "prepare", "other"}},
	},
	"workflows": {
		stops: []edit{
			{".github/workflows/ci.yml", "./test.sh", "true"},
			{".github/workflows/ci.yml", "@v5", "@v6"},
			{".github/workflows/ci.yml", "[push]", "[pull_request_target]"},
			{".github/workflows/ci.yml", "jobs:", "permissions: write-all\njobs:"},
			{".github/workflows/ci.yml", "", ""},
			{".gitea/workflows/new.yaml", "", "on: push\njobs: {a: {}}\n"},
			{".gitea/workflows/folder/new.yml", "", "on: push\njobs: {a: {}}\n"},
			{".gitlab-ci.yml", "make", "true"},
		},
		allows: []edit{{".github/workflows/ci.yml", "name: CI", "# Runs the tests.\nname: Tests"}},
		misses: []edit{{"test.sh", "make", "true"}},
	},
	"migrations": {
		stops:  []edit{{"db/migrations/001.sql", "int", "text"}, {"db/migrations/001.sql", "", ""}},
		allows: []edit{{"db/migrations/002.sql", "", "create table b (id int);\n"}},
		misses: []edit{{"db/migrations/002.sql", "", "drop table a;\n"}},
	},
	"tests": {
		stops: []edit{
			{"cart_test.go", "", ""},
			{"cart_test.go", "TestTotal", "testTotal"},
			{"cart_test.go", "{ check", "{ t.Skip(); check"},
			{"tests/test_cart.py", "test_empty", "empty"},
			{"tests/test_cart.py", "    def test_empty", "    @pytest.mark.skip\n    def test_empty"},
			{"src/test/CartTest.java", "@Test void total() {}", ""},
			{"src/test/CartTest.java", "@Test", "@Disabled @Test"},
			{"CartTests.cs", "[Fact] public void Total() {}", ""},
			{"CartTests.cs", "[Fact]", `[Fact(Skip = "flaky")]`},
			{"tests/cart.rs", "", ""},
			{"src/lib.rs", "fn", "#[ignore]\nfn"},
			{"web/cart.test.ts", "", ""},
			{"web/cart.test.ts", "test('empties', run)\n", ""},
			{"web/cart.test.ts", "it(", "// it("},
			{"web/cart.test.ts", "run)\n", "run)\nit.only('passes', run)\n"},
		},
		allows: []edit{
			{"cart_test.go", "func check(t *T, n int) {}", "func TestEmpty(t *T) {}"},
			{"tests/test_cart.py", "pass", "assert empty()"},
			{"web/cart.test.ts", "run)\n", "run)\nit('rounds', run)\n"},
		},
		misses: []edit{
			{"cart_test.go", "check(t, 1)", ""},
			{"src/test/CartTest.java", "@Test ", ""},
			{"src/lib.rs", "", ""},
			{"tests/test_cart.py", "pass\n", "pass\n\ndel TestCart\n"},
			{"web/cart.test.ts", "test('empties', run)\n", "/*\ntest('empties', run)\n*/\n"},
		},
	},
}

func TestEachRecipeBeforeTheJudge(t *testing.T) {
	key := policy.File{Path: policy.KeysDir + "/ana.pub", Data: sandbox.New(t).SSHKey("ana").Public}
	for _, r := range All() {
		p := policyOf(t, r, key)
		try := func(edits []edit, wantBlock bool) {
			if len(edits) == 0 {
				t.Errorf("%s lacks a story", r.Name)
			}
			for _, e := range edits {
				v := judge.Judge(judge.Case{Policy: p, Files: []*change.File{e.file(t)}})
				if v.Err() != nil || v.Blocked() != wantBlock {
					t.Errorf("%s, %q: got %+v, %v", r.Name, e, v.Findings, v.Err())
				}
			}
		}
		try(stories[r.Name].stops, true)
		try(stories[r.Name].allows, false)
		try(stories[r.Name].misses, false)
	}
}
