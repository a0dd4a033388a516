package unseen

import (
	"path"
	"slices"
	"strings"

	"github.com/byleave/byleave/internal/graph"
	"github.com/byleave/byleave/internal/graph/lang"
	"github.com/byleave/byleave/internal/graph/lang/golang"
)

// In each pattern, the group "from" is what is imported, and "names" what is taken from it.
var (
	scriptImport = lazyRegexp(`\b(?:import|export)\b(?P<names>[^;'"()=]*?)['"](?P<from>[^'"\n]+)['"]|` +
		`(?P<names>\{[^{}]*\}\s*=\s*(?:await\s+)?)?\b(?:require|import)\(\s*['"](?P<from>[^'"\n]+)['"]`)
	pythonImport = lazyRegexp(`(?m)^[ \t]*(?:from[ \t]+(?P<from>[\w.]+)[ \t]+import(?P<names>[ \t]*\([^)]*\)|.*)|` +
		`import[ \t]+(?P<from>[\w.]+))`)
	rustImport = lazyRegexp(`\buse\s+(?:::)?(?P<from>\w+(?:::\w+)*)(?P<names>[^;]*);`)
	goImport   = lazyRegexp(`(?m)^(?:import)?[ \t(]*[\w.]*[ \t]*"(?P<from>[\w-]+\.[\w./-]+)"\)?[ \t]*$`)
)

// An importStatement is an import as it is written.
type importStatement struct {
	at, end     int
	from, names string
}

func (f *file) importStatements() []importStatement {
	if f.imports != nil {
		return f.imports
	}
	f.imports = []importStatement{}
	pattern := scriptImport
	code := f.code
	switch f.language {
	case "python":
		pattern = pythonImport
	case "rust":
		pattern = rustImport
	case "go":
		pattern = goImport
		code, _, _ = strings.Cut(code, "\nfunc ")
	}
	for _, spans := range pattern().FindAllStringSubmatchIndex(code, -1) {
		statement := importStatement{at: spans[0], end: spans[1]}
		for i, group := range pattern().SubexpNames() {
			switch start := spans[2*i]; {
			case start >= 0 && group == "from":
				statement.from = code[start:spans[2*i+1]]
			case start >= 0 && group == "names":
				statement.names = code[start:spans[2*i+1]]
			}
		}
		f.imports = append(f.imports, statement)
	}
	return f.imports
}

// endsIn reports whether the import could be that of a target's own file.
func (i importStatement) endsIn(t *target) bool {
	from := i.from
	switch t.language {
	case "typescript":
		from = moduleOf(from)
	case "rust":
		return hasWord(from+i.names, t.module)
	}
	last := from[strings.LastIndexAny(from, "./-")+1:]
	return last == t.module || t.language == "python" && hasWord(i.names, t.module)
}

// takes reports whether the import names a target, and could be that of a file
// which exports it again.
func (i importStatement) takes(t *target) bool {
	if t.language == "rust" {
		return hasWord(i.from+" "+i.names, t.top)
	}
	last := i.from[strings.LastIndexAny(i.from, "./")+1:]
	return hasWord(i.names, t.top) && (i.local() || slices.Contains(strings.Split(path.Dir(t.Path), "/"), last))
}

// local reports whether the import is relative, or starts as aliases do.
func (i importStatement) local() bool {
	return strings.ContainsAny(i.from[:1], ".~#$/") || strings.HasPrefix(i.from, "@/") || strings.HasPrefix(i.from, "crate::")
}

// resolvesTo reports, without reading an indexed file, that none of its imports
// of an audience's home is lost. Within a Go module, all imports resolve.
func (s *search) resolvesTo(f *file, home string) bool {
	if f.language == "go" {
		return home != "" && s.goModule(f.path) == home
	}
	_, imports := slices.BinarySearch(s.importers[home], f.path)
	return imports
}

// goModule returns the go.mod that is nearest above a file, or "".
func (s *search) goModule(file string) string {
	for dir := file; dir != "."; {
		dir = path.Dir(dir)
		if i, found := slices.BinarySearch(s.Paths, path.Join(dir, "go.mod")); found {
			return s.Paths[i]
		}
	}
	return ""
}

// behindImport returns the places where an indexed file uses a target that it may
// import, although the graph has led that import nowhere.
func (s *search) behindImport(f *file, t *target) []int {
	if !t.byImport || f.path == t.Path {
		return nil
	}
	var toModule, toName bool
	for _, e := range s.edgesOf(f) {
		toModule = toModule || e.To.Path == t.Path || moduleOf(e.To.Path) == t.module
		toName = toName || e.To.Name == t.top || lang.LastName(e.To.Name) == t.top
	}
	if toName || toModule && t.language == "go" {
		return nil
	}
	for _, i := range f.importStatements() {
		asModule := !toModule && i.endsIn(t)
		byName := t.language != "go" && i.takes(t) && !s.resolves(f, i)
		if t.language == "rust" { // one statement names many modules, so it takes both
			asModule = asModule && byName
			byName = false
		}
		if !asModule && !byName || s.foreign(i, t) {
			continue
		}
		places := f.uses(t, t.names)
		// The use says more than the import does.
		if later := slices.IndexFunc(places, func(at int) bool { return at >= i.end }); later >= 0 {
			return places[later:]
		}
		if t.anonymous {
			return []int{i.at}
		}
		return places
	}
	return nil
}

// resolves reports whether the graph has led an import to a file. An index file
// does not count, since one of its own imports may be the one that is lost.
func (s *search) resolves(f *file, i importStatement) bool {
	module := moduleOf(i.from)
	if f.language != "typescript" {
		module = i.from[strings.LastIndexAny(i.from, ".:")+1:]
	}
	return slices.ContainsFunc(s.edgesOf(f), func(e graph.Edge) bool {
		name := path.Base(e.To.Path)
		return moduleOf(e.To.Path) == module && !strings.HasPrefix(name, "index.") && !strings.HasPrefix(name, "__init__.")
	})
}

// edgesOf returns the confirmed edges that leave an indexed file.
func (s *search) edgesOf(f *file) []graph.Edge {
	if f.edges == nil {
		f.edges = []graph.Edge{}
		for _, symbol := range s.Graph.File(f.path) {
			f.edges = append(f.edges, s.Graph.Dependencies(symbol)...)
		}
		f.edges = slices.DeleteFunc(f.edges, func(e graph.Edge) bool { return e.Confidence != lang.Confirmed })
	}
	return f.edges
}

// The modules of the platforms whose names a repository is likely to use too.
const (
	nodeModules = "assert buffer cluster console constants crypto dns events fs http https module net os path " +
		"process stream timers url util zlib"
	pythonModules = "abc array asyncio base64 calendar code collections contextlib copy csv dataclasses datetime " +
		"decimal email enum functools glob hashlib html http importlib inspect io json locale logging math os pathlib " +
		"pickle platform queue random re secrets select signal socket ssl string subprocess sys time " +
		"token types typing unittest urllib uuid warnings xml"
)

// foreign reports whether an import is of the platform, or of a declared dependency.
func (s *search) foreign(i importStatement, t *target) bool {
	if i.local() {
		return false
	}
	switch t.language {
	case "go":
		for prefix := i.from; strings.Contains(prefix, "/"); prefix = path.Dir(prefix) {
			if strings.Contains(s.manifestText("go"), prefix+" v") {
				return true
			}
		}
		return false
	case "typescript":
		parts := strings.Split(i.from, "/")
		name := parts[0]
		if name != "" && name[0] == '@' && len(parts) > 1 {
			name += "/" + parts[1]
		}
		_, version, declared := strings.Cut(s.manifestText("typescript"), `"`+name+`":`)
		version = strings.TrimSpace(version)
		inRepository := strings.HasPrefix(version, `"workspace:`) || strings.HasPrefix(version, `"file:`)
		published := declared && strings.HasPrefix(version, `"`) && !inRepository
		return published || strings.Contains(name, ":") || hasWord(nodeModules, name)
	case "python":
		name, _, _ := strings.Cut(i.from, ".")
		own := slices.Contains(strings.Split(path.Dir(t.Path), "/")[:1], name)
		return hasWord(pythonModules, name) || !own && hasWord(s.manifestText("python"), strings.ToLower(name))
	}
	name, _, _ := strings.Cut(i.from, "::")
	return hasWord("std core alloc self super", name) || strings.Contains(strings.ReplaceAll(s.manifestText("rust"), "-", "_"), "\n"+name)
}

// manifestText returns all that a language's project files say, in lower case for Python.
func (s *search) manifestText(language string) string {
	if all, ok := s.manifests[language]; ok {
		return all
	}
	files := graph.SourcesOf(s.Root, s.Paths, language).Manifests()
	if language == "python" {
		files = append(files, slices.DeleteFunc(slices.Clone(s.Paths), func(file string) bool {
			return path.Base(file) != "setup.py" && (!strings.Contains(file, "requirements") || path.Ext(file) != ".txt")
		})...)
	}
	var all strings.Builder
	for _, file := range files {
		src, _ := s.disk.Read(file) // the graph reports a manifest that cannot be read
		all.Write(src)
		all.WriteByte('\n')
	}
	s.manifests[language] = all.String()
	if language == "python" {
		s.manifests[language] = strings.ToLower(all.String())
	}
	return s.manifests[language]
}

// inView reports whether a file that is not indexed can see a target of its own language.
func (s *search) inView(f *file, t *target) bool {
	dir := path.Dir(t.Path)
	switch t.language {
	case "go":
		if s.packages == nil {
			s.packages = golang.NewPackages(graph.SourcesOf(s.Root, s.Paths, "go"))
		}
		imports := func(file, dir string) bool { return slices.Contains(s.packages.ImportedBy(file), dir) }
		// Generated code calls the methods that implement its interfaces.
		implements := t.Kind == lang.Method && f.unread == graph.Generated && imports(t.Path, path.Dir(f.path))
		return path.Dir(f.path) == dir || startsUpper(lang.LastName(t.Name)) && (implements || imports(f.path, dir))
	case "java", "csharp":
		return f.has(t.top) && (f.unread == graph.Generated || f.has(path.Base(dir)))
	}
	return slices.ContainsFunc(f.importStatements(), func(i importStatement) bool {
		named := i.endsIn(t) || i.takes(t)
		return named && !s.foreign(i, t) && (f.unread == graph.Generated || !i.staysIn(f, t))
	})
}

// staysIn reports whether an import is relative, and leads to no folder above a target.
func (i importStatement) staysIn(f *file, t *target) bool {
	switch {
	case !strings.HasPrefix(i.from, "."):
		return strings.HasPrefix(i.from, "crate::")
	case f.language == "python":
		rest := strings.TrimLeft(i.from, ".")
		i.from = strings.Repeat("../", len(i.from)-len(rest)-1) + strings.ReplaceAll(rest, ".", "/")
	}
	to := path.Join(path.Dir(f.path), i.from)
	return to != "." && !strings.HasPrefix(t.Path, strings.TrimSuffix(to, path.Ext(to)))
}
