package unseen

import (
	"path"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/byleave/byleave/internal/graph"
	"github.com/byleave/byleave/internal/graph/lang"
	"github.com/byleave/byleave/internal/text"
)

// A target is a symbol, and the ways in which a caller can spell it.
type target struct {
	graph.Symbol
	audience
	module     string // the last word of what imports its file
	top, owner string // the outermost declaration that holds it or is it, and the one around it
	member     bool

	names          []string // its own, and those that other languages give it
	accessors      []string // of the members that a tool generates from it
	anonymous      bool     // an importer need not name it: it is a file, or a default export
	templateHelper bool     // it is registered for templates to call
}

// An audience says which files could call a target unseen.
type audience struct {
	language string
	exported bool // to any language, through a foreign function interface
	// Which of the indexed files of its language may hide a caller.
	byAccessor, byImport bool
	home                 string // a file whose dependents are known to import it well, or in Go, its module
}

// reaches reports whether a file is in an audience.
func (s *search) reaches(a audience, f *file) bool {
	switch {
	case f.language == "":
		return false
	case f.language == a.language:
		return f.unread != "" || f.gap || a.byAccessor || a.byImport && !s.resolvesTo(f, a.home)
	case f.unread == graph.Vendored || f.unread == graph.Minified:
		return false
	}
	return a.exported || graph.MayCall(f.language, a.language)
}

func (s *search) addTargets(symbols []graph.Symbol) {
	read := s.Source
	if read == nil {
		read = func(path string) []byte {
			src, _ := s.disk.Read(path) // without it, the plain name is still searched for
			return src
		}
	}
	sources := map[string][]string{}
	for _, symbol := range symbols {
		if symbol.Test || lang.Of(symbol.Path) == "terraform" {
			continue
		}
		if sources[symbol.Path] == nil {
			sources[symbol.Path] = strings.Split(text.Clean(read(symbol.Path)), "\n")
		}
		t := s.newTarget(symbol, sources[symbol.Path])
		if len(t.names)+len(t.accessors) == 0 && !t.anonymous {
			continue
		}
		s.targets = append(s.targets, t)
		for _, word := range slices.Concat(t.names, t.accessors) {
			s.words[word] = true
		}
		if t.anonymous {
			s.words[t.module] = true
		}
	}
}

func (s *search) newTarget(symbol graph.Symbol, lines []string) *target {
	t := &target{Symbol: symbol, module: moduleOf(symbol.Path)}
	t.language = lang.Of(symbol.Path)
	t.top, _, t.member = strings.Cut(symbol.Name, ".")
	name := lang.LastName(symbol.Name)
	t.owner = strings.TrimSuffix(strings.TrimSuffix(symbol.Name, name), ".")
	own := heading(lines, symbol.Line)
	outer := ""
	if owners := s.Graph.Lookup(symbol.Path, t.owner); t.member && owners != nil {
		outer = heading(lines, owners[0].Line)
	}
	scripted := t.language == "typescript" || t.language == "python"
	t.anonymous = scripted && (name == "" || symbol.Name == "default" || !t.member && strings.Contains(own, "export default"))
	t.exported = hasAny(own+outer, "//export ", "no_mangle", "pyfunction", "pyclass", "wasm_bindgen", "#[napi", "tauri::command",
		"uniffi::", "UnmanagedCallersOnly", "JSInvokable", "JavascriptInterface")
	t.templateHelper = hasAny(own, "@register.", "template_filter", "template_global")
	t.accessors = accessors(t, own, outer, lines)
	t.names = t.spellings(own)
	t.byAccessor = len(t.accessors) > 0
	t.byImport = t.language != "java" && t.language != "csharp" && !t.private(own, lines)
	t.home = t.Path
	if t.language == "go" {
		t.home = s.goModule(t.Path)
	} else if s.importers[t.Path] == nil {
		s.importers[t.Path] = s.Graph.FileDependents(t.Path)
	}
	return t
}

// private reports whether no import can bring a target into another file.
func (t *target) private(heading string, lines []string) bool {
	if t.language == "go" {
		return !startsUpper(lang.LastName(t.Name))
	}
	exportsByName := func(line string) bool {
		return hasAny(line, "export {", "exports", "export default", "export =", "export type {")
	}
	return t.language == "typescript" && !t.anonymous && !t.member && !hasWord(heading, "export") && !slices.ContainsFunc(lines, exportsByName)
}

func (t *target) spellings(heading string) []string {
	name := lang.LastName(t.Name)
	switch {
	case name == "" || t.Name == "default" || t.Name == "main" || t.Name == "init" && t.language == "go":
		return nil
	case t.language == "java" && slices.Contains(strings.Fields(heading), "private"):
		return nil
	case t.member && (name == "constructor" || name == "__init__" || name == lang.LastName(t.owner)):
		t.member = false // a caller names its class
		return []string{lang.LastName(t.owner)}
	case t.language == "java" && t.Kind == lang.Method:
		// Kotlin, Groovy and templates write getName() as name.
		for _, prefix := range []string{"get", "set", "is"} {
			if property, ok := strings.CutPrefix(name, prefix); ok && startsUpper(property) {
				return []string{name, withFirst(unicode.ToLower, property)}
			}
		}
	case t.exported && strings.Contains(name, "_"):
		return []string{name, withFirst(unicode.ToLower, pascal(name))}
	}
	return []string{name}
}

// accessors returns the names of the members that an annotation makes of a target,
// given the headings of that and of its owner.
func accessors(t *target, own, outer string, lines []string) []string {
	name := lang.LastName(t.Name)
	field := t.Kind == lang.Field || t.Kind == lang.Constant
	switch t.language {
	case "java":
		lombok := slices.ContainsFunc(lines, func(line string) bool { return strings.Contains(line, "lombok.") })
		if field && lombok && hasAny(own+outer, "Getter", "Setter", "@Data", "@Value", "Builder", "@With", ".Data", ".Value") {
			return lombokAccessors(name, own+outer)
		}
	case "csharp":
		property := pascal(strings.TrimPrefix(name, "m_"))
		if field && property != name && strings.Contains(outer, "partial ") && strings.HasPrefix(strings.TrimSpace(own), "[") {
			return []string{property}
		}
		if hasAny(own, "RelayCommand", "ReactiveCommand", "[ICommand") {
			name = strings.TrimSuffix(name, "Async")
			if rest, ok := strings.CutPrefix(name, "On"); ok && startsUpper(rest) {
				name = rest
			}
			return []string{name + "Command"}
		}
	case "rust":
		if field && hasAny(own+outer, "Getters", "Setters", "Builder", "getset") {
			return []string{name, "get_" + name, "set_" + name, "with_" + name, name + "_mut"}
		}
	}
	return nil
}

func lombokAccessors(field, annotations string) []string {
	property := withFirst(unicode.ToUpper, field)
	names := []string{"get" + property, "is" + property, "set" + property, "with" + property}
	rest, ok := strings.CutPrefix(field, "is")
	if ok && startsUpper(rest) {
		names = append(names, "set"+rest)
	}
	if ok && startsUpper(rest) || hasAny(annotations, "Builder", "fluent") {
		names = append(names, field)
	}
	return names
}

// heading returns the line of a declaration's name, after the annotations and
// directives that lead it.
func heading(lines []string, line int) string {
	line = min(max(line, 1), len(lines))
	first := line - 1
	for first > 0 && leads(strings.TrimSpace(lines[first-1])) {
		first--
	}
	return strings.Join(lines[first:line], "\n") + "\n"
}

// leads reports whether a line can be part of an annotation, and ends no declaration.
func leads(line string) bool {
	return line != "" && !strings.ContainsAny(line[len(line)-1:], ";{}") && !strings.HasSuffix(line, "*/") &&
		(strings.ContainsAny(line[:1], "@[#)") || strings.HasPrefix(line, "//export ") || strings.ContainsAny(line[len(line)-1:], ",)"))
}

// moduleOf returns the name by which an import ends that leads to a file.
func moduleOf(file string) string {
	name := stem(file)
	dir := path.Dir(file)
	switch {
	case name == "lib" && path.Base(dir) == "src" && lang.Of(file) == "rust":
		name = path.Base(path.Dir(dir))
	case name == "index" || name == "__init__" || name == "mod" || lang.Of(file) == "go":
		name = path.Base(dir)
	}
	return name[strings.LastIndexByte(name, '-')+1:]
}

func hasAny(s string, parts ...string) bool {
	return slices.ContainsFunc(parts, func(part string) bool { return strings.Contains(s, part) })
}

func startsUpper(s string) bool {
	first, _ := utf8.DecodeRuneInString(s)
	return unicode.IsUpper(first)
}

func withFirst(convert func(rune) rune, s string) string {
	if s == "" {
		return ""
	}
	first, size := utf8.DecodeRuneInString(s)
	return string(convert(first)) + s[size:]
}

// pascal turns _retry_count into RetryCount.
func pascal(name string) string {
	parts := strings.Split(name, "_")
	for i, part := range parts {
		parts[i] = withFirst(unicode.ToUpper, part)
	}
	return strings.Join(parts, "")
}
