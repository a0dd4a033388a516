package graph

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/byleave/byleave/internal/cache"
	"github.com/byleave/byleave/internal/text"
)

// The kinds of file that are passed over although their language is read.
const (
	Vendored  = "vendored"
	TestData  = "test data"
	Minified  = "minified"
	Generated = "generated"
)

// Unread counts the files of code that an index lacks, the commonest kind first.
type Unread []UnreadKind

// An UnreadKind is a language that is not read, or a reason to pass a file over.
type UnreadKind struct {
	Kind  string `json:"kind"`
	Files int    `json:"files"`
}

// String returns "120 C++ files and 1 generated file", or "" if all was read.
func (u Unread) String() string {
	var parts []string
	for _, k := range u {
		parts = append(parts, text.Count(k.Files, k.Kind+" file"))
	}
	return text.List(parts, "and")
}

// UnreadOf counts what an index of paths lacks, given those that it found to be generated.
func UnreadOf(paths, generated []string) Unread {
	counts := map[string]int{Generated: len(generated)}
	for _, file := range paths {
		counts[WhyUnread(file)]++
	}
	u := Unread{}
	for kind, n := range counts {
		if kind != "" && n > 0 {
			u = append(u, UnreadKind{Kind: kind, Files: n})
		}
	}
	slices.SortFunc(u, func(a, b UnreadKind) int { return cmp.Or(b.Files-a.Files, cmp.Compare(a.Kind, b.Kind)) })
	return u
}

// Generated returns the files that were found to be generated when g was built.
// A nil Graph has none.
func (g *Graph) Generated() (paths []string) {
	if g == nil {
		return nil
	}
	for _, r := range cache.GetList(cache.NewDecoder(string(g.whole(secRecords))), getRecord) {
		if _, end := g.span(r.path); end == 0 && sourceLanguage(r.path) != nil {
			paths = append(paths, r.path)
		}
	}
	return paths
}

// WhyUnread returns the kind of a file of code that its path keeps out of the
// index. It returns "" for one that is indexed, and for one that is not code.
func WhyUnread(file string) string {
	language, on := LanguageOf(file)
	if language == "" {
		language = ForeignLanguage(file)
	}
	if language == "" {
		return ""
	}
	if kind := passedOver(file); kind != "" || on {
		return kind
	}
	return language
}

// passedOver returns the kind of a file that is not the team's own source, or "".
func passedOver(file string) string {
	dir, name := path.Split(file)
	for start := 0; start < len(dir); {
		folder, below, _ := strings.Cut(dir[start:], "/")
		switch {
		case folder == "testdata":
			return TestData
		case folder == "third_party", installs(folder), folder == "vendor" && !ownsVendor(dir[:start], below, name):
			return Vendored
		}
		start += len(folder) + 1
	}
	if strings.Contains(name, ".min.") || strings.HasSuffix(name, ".bundle.js") {
		return Minified
	}
	return ""
}

// Installed reports whether a package manager put a file there. Such a file calls
// nothing of the repository's.
func Installed(file string) bool { return slices.ContainsFunc(strings.Split(file, "/"), installs) }

func installs(folder string) bool {
	switch folder {
	case "node_modules", "bower_components", "site-packages", ".venv", ".yarn", ".terraform":
		return true
	}
	return false
}

// ownsVendor reports whether a folder named vendor is about vendors, and holds no
// copies. It is given the folders above and below it, and the name of a file.
func ownsVendor(above, below, name string) bool {
	if strings.HasSuffix(name, ".go") || name == "go.mod" {
		return above != "" && below == "" // the go command's own rule
	}
	folders := strings.Split(strings.TrimSuffix(above, "/"), "/")
	oneOf := func(names string) func(string) bool {
		return func(folder string) bool { return slices.Contains(strings.Fields(names), folder) }
	}
	return slices.ContainsFunc(folders, oneOf("src app apps features modules components pages routes domain domains")) &&
		!slices.ContainsFunc(folders, oneOf("assets static public wwwroot")) &&
		!oneOf("src lib libs js scripts")(folders[len(folders)-1]) &&
		(len(folders) < 2 || folders[len(folders)-2] != "apps") // apps/web is the root of a project
}

// ForeignLanguage returns the language of a file of code that no build reads, or "".
func ForeignLanguage(file string) string {
	extension := strings.ToLower(strings.TrimPrefix(path.Ext(file), "."))
	for _, f := range &foreignLanguages {
		if slices.Contains(f.extensions, extension) {
			return f.name
		}
	}
	return ""
}

// MayCall reports whether code in a foreign language can name a symbol of one that
// is read, with nothing in between.
func MayCall(foreign, language string) bool {
	for _, f := range &foreignLanguages {
		if f.name == foreign {
			return slices.Contains(f.calls, language)
		}
	}
	return false
}

// HidesDependents reports whether a file is the team's own, in a language that is
// not read, and of a kind that other code calls.
func HidesDependents(file string) bool {
	kind := WhyUnread(file)
	for _, f := range &foreignLanguages {
		if f.name == kind {
			return !f.page
		}
	}
	return false
}

// Template is the foreign language of HTML, and of the pages that have code between marks.
const Template = "template"

var foreignLanguages = [...]struct {
	name       string
	extensions []string
	calls      []string
	page       bool // it is run or shown, and not called
}{
	{name: "C", extensions: []string{"c"}},
	{name: "C++", extensions: []string{"cc", "cpp", "cxx", "c++", "hh", "hpp", "hxx", "cu"}},
	{name: "C or C++ header", extensions: []string{"h"}},
	{name: "Objective-C", extensions: []string{"m", "mm"}},
	{name: "assembly", extensions: []string{"s", "asm"}, calls: []string{"go"}},
	{name: "templ", extensions: []string{"templ"}, calls: []string{"go"}},
	{name: "Kotlin", extensions: []string{"kt", "kts"}, calls: []string{"java"}},
	{name: "Scala", extensions: []string{"scala"}, calls: []string{"java"}},
	{name: "Groovy", extensions: []string{"groovy"}, calls: []string{"java"}},
	{name: "Clojure", extensions: []string{"clj", "cljc"}, calls: []string{"java"}},
	{name: "JSP", extensions: []string{"jsp"}, calls: []string{"java"}},
	{name: "F#", extensions: []string{"fs", "fsx"}, calls: []string{"csharp"}},
	{name: "Visual Basic", extensions: []string{"vb"}, calls: []string{"csharp"}},
	{name: "Razor", extensions: []string{"razor", "cshtml"}, calls: []string{"csharp"}},
	{name: "XAML", extensions: []string{"xaml", "axaml"}, calls: []string{"csharp"}},
	{name: "Web Forms", extensions: []string{"aspx", "ascx"}, calls: []string{"csharp"}},
	{name: "Cython", extensions: []string{"pyx", "pxd"}, calls: []string{"python"}},
	{name: "notebook", extensions: []string{"ipynb"}, page: true, calls: []string{"python"}},
	{name: "CoffeeScript", extensions: []string{"coffee"}, calls: []string{"typescript"}},
	{name: "Glimmer", extensions: []string{"gjs", "gts"}, calls: []string{"typescript"}},
	{name: "MDX", extensions: []string{"mdx"}, page: true, calls: []string{"typescript"}},
	{
		name:       Template,
		page:       true,
		extensions: []string{"html", "htm", "jinja", "jinja2", "j2", "tmpl", "gohtml", "gotmpl", "hbs", "ejs", "njk", "ftl", "tera"},
		calls:      []string{"go", "typescript", "python", "java", "rust"},
	},
	{name: "Swift", extensions: []string{"swift"}},
	{name: "Ruby", extensions: []string{"rb"}},
	{name: "PHP", extensions: []string{"php"}},
	{name: "Dart", extensions: []string{"dart"}},
	{name: "Elixir", extensions: []string{"ex", "exs"}},
	{name: "Erlang", extensions: []string{"erl"}},
	{name: "Haskell", extensions: []string{"hs"}},
	{name: "OCaml", extensions: []string{"ml"}},
	{name: "Lua", extensions: []string{"lua"}},
	{name: "Perl", extensions: []string{"pl", "pm"}},
	{name: "R", extensions: []string{"r"}},
	{name: "Julia", extensions: []string{"jl"}},
	{name: "Zig", extensions: []string{"zig"}},
	{name: "Fortran", extensions: []string{"f", "f90"}},
	{name: "Solidity", extensions: []string{"sol"}},
	{name: "shell", extensions: []string{"sh", "bash", "zsh"}, page: true},
	{name: "PowerShell", extensions: []string{"ps1", "psm1"}, page: true},
}
