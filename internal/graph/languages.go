package graph

import (
	"bytes"
	"path"
	"slices"
	"strings"

	"github.com/byleave/byleave/internal/graph/lang"
)

// A language is what can be told about one from the names of files alone, and
// so in any build.
type language struct {
	name      string
	manifests []string // patterns for a file's name
	configs   []string // patterns for the name of a source file that is a manifest too
	testFiles []string // patterns for a file's name, less its extension
	testDirs  []string // patterns for the name of any folder above a file
	rereads   bool     // its Link reads the dirty files
}

var languages = [...]language{
	{
		name:      "go",
		manifests: []string{"go.mod", "go.work"},
		testFiles: []string{"*_test"},
		rereads:   true,
	},
	{
		name:      "typescript",
		manifests: []string{"package.json", "tsconfig*.json", "jsconfig.json", "pnpm-workspace.yaml"},
		configs:   []string{"vite.config.*", "svelte.config.*", "nuxt.config.*", "astro.config.*", "vue.config.*"},
		testFiles: []string{"*.test", "*.spec", "*.test-d", "*.e2e-spec", "*.cy", "*_test", "test"},
		testDirs:  []string{"test", "tests", "__tests__", "__mocks__", "e2e", "*-tests"},
	},
	{
		name:      "python",
		manifests: []string{"pyproject.toml", "setup.cfg"},
		testFiles: []string{"test_*", "*_test", "tests", "conftest"},
		testDirs:  []string{"tests"},
	},
	{
		name:      "java",
		manifests: []string{"pom.xml"},
		testFiles: []string{"*Test", "*Tests", "*[a-z]IT"},
		testDirs:  []string{"test", "tests", "testFixtures", "*[a-z]Test"},
	},
	{
		name:      "csharp",
		manifests: []string{"*.csproj"},
		testFiles: []string{"*Test", "*Tests"},
		testDirs:  []string{"test", "tests", "*Tests", "*.Test"},
	},
	{
		name:      "rust",
		manifests: []string{"Cargo.toml"},
		testFiles: []string{"tests", "*_test", "*_tests"},
		testDirs:  []string{"tests", "benches"},
	},
	{name: "terraform"},
}

// LanguageOf returns the language of the source file at path, or "" if it is
// none, and whether this build can read it. Files that only have keys are not
// indexed, and so are none: [lang.Of] knows those too.
func LanguageOf(path string) (name string, on bool) {
	l := sourceLanguage(path)
	if l == nil {
		return "", false
	}
	return l.name, parser(l.name) != nil
}

// Off returns the languages that this build lacks.
func Off() []string {
	var off []string
	for _, l := range languages {
		if parser(l.name) == nil {
			off = append(off, l.name)
		}
	}
	return off
}

// IsTest reports whether file is a test, by the conventions of its language.
func IsTest(file string) bool {
	l := sourceLanguage(file)
	if l == nil {
		return false
	}
	dir, name := path.Split(file)
	if matchAny(l.testFiles, strings.TrimSuffix(name, path.Ext(name))) {
		return true
	}
	for folder := range strings.SplitSeq(dir, "/") {
		if matchAny(l.testDirs, folder) {
			return true
		}
	}
	return false
}

// SupportsTests reports whether a test file is of a kind that holds no tests.
func SupportsTests(file string) bool {
	name := path.Base(file)
	return name == "conftest.py" || name == "__init__.py"
}

// Wanted reports whether the index would read the file at path: a source file
// or a manifest, and not a copy of another project's.
func Wanted(path string) bool {
	l, _ := classify(path)
	return l != nil
}

// classify returns the language of a wanted file, or nil.
func classify(file string) (l *language, manifest bool) {
	name := path.Base(file)
	l = sourceLanguage(name)
	if l == nil {
		l = manifestLanguage(name)
		manifest = true
	}
	if l == nil || passedOver(file) != "" {
		return nil, false
	}
	return l, manifest
}

func sourceLanguage(file string) *language {
	name := lang.Of(file)
	for i := range languages {
		if languages[i].name == name {
			return &languages[i]
		}
	}
	return nil
}

func manifestLanguage(name string) *language {
	for i := range languages {
		if matchAny(languages[i].manifests, name) {
			return &languages[i]
		}
	}
	return nil
}

// minified reports whether src is a script that was packed into a few long lines.
func minified(file string, src []byte) bool {
	const longLine = 1000
	return strings.HasSuffix(file, "js") && len(src) > 10*longLine && len(src) > longLine*bytes.Count(src, []byte("\n"))
}

func matchAny(patterns []string, name string) bool {
	return slices.ContainsFunc(patterns, func(pattern string) bool {
		ok, _ := path.Match(pattern, name) // the patterns are constants, and well formed
		return ok
	})
}

// configures reports whether a source file is a manifest too.
func (l *language) configures(file string) bool {
	return strings.Contains(file, ".config.") && matchAny(l.configs, path.Base(file))
}

// index returns the place of l in languages.
func (l *language) index() int {
	return slices.IndexFunc(languages[:], func(other language) bool { return other.name == l.name })
}
