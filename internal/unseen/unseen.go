// Package unseen searches by name for the callers that the graph cannot see: those
// in a language that it does not read, in a file that it passes over or reads only in
// part, behind an import that does not resolve, or behind an accessor that a tool generates.
//
// It reads only code that could call the symbol, less its comments and plain
// strings, so prose that mentions a name is no caller. It reads many files, and
// is not for the hook.
package unseen

import (
	"cmp"
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/byleave/byleave/internal/graph"
	"github.com/byleave/byleave/internal/graph/lang"
	"github.com/byleave/byleave/internal/graph/lang/golang"
	"github.com/byleave/byleave/internal/text"
)

// A Tree is a work tree and what was indexed of it.
type Tree struct {
	Root      string
	Paths     []string // all of its files, sorted
	Generated []string // sorted
	Gaps      []graph.Gap
	Graph     *graph.Graph
	// Source returns the file of a symbol as the graph has it. If nil, that is on disk.
	Source func(path string) []byte
}

// A Caller is a place that names a symbol, and has no edge to it.
type Caller struct {
	// From is the symbol around the place. In a file that is not indexed, it has only a path.
	From graph.Symbol
	Line int
	To   graph.Symbol
	// Where says what hides it, as in "in Kotlin, which is not read".
	Where string
}

// A search is the state of one [Search].
type search struct {
	Tree
	disk    lang.Sources
	targets []*target
	words   lang.Vocabulary // all the spellings of the targets

	importers    map[string][]string // the dependents of the targets' files
	packages     *golang.Packages
	manifests    map[string]string          // see manifestText
	vocabularies map[string]lang.Vocabulary // see vocabularyOf
	users        map[string]map[string]bool // see buildsOn
}

// Search returns the first place in each file that may call each of the symbols.
func Search(t Tree, symbols []graph.Symbol) []Caller {
	s := &search{
		Tree: t, disk: graph.SourcesOf(t.Root, nil, ""), words: lang.Vocabulary{},
		importers: map[string][]string{},
		manifests: map[string]string{}, users: map[string]map[string]bool{}, vocabularies: map[string]lang.Vocabulary{},
	}
	s.addTargets(symbols)
	if len(s.targets) == 0 {
		return nil
	}
	var callers []Caller
	for _, f := range s.mentioning() {
		for _, t := range s.targets {
			if c, ok := s.callerIn(f, t); ok {
				callers = append(callers, c)
			}
		}
	}
	return callers
}

// Summary says in a clause for each cause how many files hold callers.
func Summary(callers []Caller) (clauses []string) {
	var causes []string
	files := map[string]map[string]bool{}
	for _, c := range callers {
		if files[c.Where] == nil {
			files[c.Where] = map[string]bool{}
			causes = append(causes, c.Where)
		}
		files[c.Where][c.From.Path] = true
	}
	for _, cause := range causes {
		clauses = append(clauses, text.Count(len(files[cause]), "file")+" may use it "+cause)
	}
	return clauses
}

// mentioning returns, by path, the files that could call a target and hold one of the words.
func (s *search) mentioning() (files []*file) {
	var audiences []audience
	for _, t := range s.targets {
		if !slices.Contains(audiences, t.audience) {
			audiences = append(audiences, t.audience)
		}
	}
	var mu sync.Mutex
	lang.Each(len(s.Paths), func(i int) {
		f := s.describe(s.Paths[i])
		if !slices.ContainsFunc(audiences, func(a audience) bool { return s.reaches(a, f) }) || graph.Installed(f.path) {
			return
		}
		src, _ := s.disk.Read(f.path) // what cannot be read is counted as not read, or is a gap
		if f.scan(src, s.words) {
			mu.Lock()
			defer mu.Unlock()
			files = append(files, f)
		}
	})
	slices.SortFunc(files, func(a, b *file) int { return cmp.Compare(a.path, b.path) })
	return files
}

func (s *search) describe(path string) *file {
	f := &file{path: path, unread: graph.WhyUnread(path)}
	f.language, _ = graph.LanguageOf(path)
	f.language = cmp.Or(f.language, graph.ForeignLanguage(path))
	if _, generated := slices.BinarySearch(s.Generated, path); generated {
		f.unread = graph.Generated
	}
	f.gap = slices.ContainsFunc(s.Gaps, func(g graph.Gap) bool { return g.Path == path })
	return f
}

func (s *search) callerIn(f *file, t *target) (Caller, bool) {
	if !s.reaches(t.audience, f) {
		return Caller{}, false
	}
	places := f.uses(t, slices.Concat(t.names, t.accessors))
	if len(places) == 0 && !t.anonymous {
		return Caller{}, false
	}
	var where string
	switch {
	case f.language != t.language:
		places, where = s.acrossLanguages(f, t, places)
	case f.unread != "":
		places, where = s.passedOver(f, t, places)
	default:
		places, where = s.indexed(f, t)
	}
	if len(places) == 0 {
		return Caller{}, false
	}
	line := f.line(places[0])
	from := s.symbolAt(f.path, line)
	if f.unread != "" {
		// It is a test if it would be one in the symbol's language.
		from.Test = graph.IsTest(strings.TrimSuffix(f.path, path.Ext(f.path)) + path.Ext(t.Path))
	}
	return Caller{From: from, Line: line, To: t.Symbol, Where: where}, true
}

// passedOver asks more than the name of a file in the symbol's own language, since
// a copy of another project is full of the same names.
func (s *search) passedOver(f *file, t *target, places []int) ([]int, string) {
	if !s.inView(f, t) {
		return nil, ""
	}
	if t.anonymous {
		places = f.words[t.module]
	}
	if f.unread == graph.TestData {
		return places, "in test data, which is not indexed"
	}
	return places, "in " + f.unread + " code, which is not indexed"
}

func (s *search) indexed(f *file, t *target) ([]int, string) {
	places := slices.DeleteFunc(f.uses(t, t.accessors), func(at int) bool { return s.explained(f, t, at) })
	if len(places) > 0 && s.buildsOn(f.path, t.Path) {
		return places, "through a generated accessor"
	}
	if places = s.behindImport(f, t); len(places) > 0 || !f.gap {
		return places, "through an import that does not resolve"
	}
	return s.inGap(f, t), "in a part that could not be read"
}

// inGap returns the places that could mean a target in a file that is indexed only in part.
func (s *search) inGap(f *file, t *target) []int {
	// The import may be in the part that is lost, or a framework may need none.
	if f.path != t.Path && !t.byImport && !s.inView(f, t) {
		return nil
	}
	return slices.DeleteFunc(f.uses(t, t.names), func(at int) bool { return s.explained(f, t, at) })
}

// explained reports whether the graph has resolved the word at a place to a declaration.
func (s *search) explained(f *file, t *target, at int) bool {
	word := f.wordAt(at)
	line := f.line(at)
	from := s.symbolAt(f.path, line)
	edges := s.Graph.Dependencies(from)
	namesake := func(e graph.Edge) bool { return e.Confidence == lang.Confirmed && lang.LastName(e.To.Name) == word }
	owner := func(e graph.Edge) bool { return e.To.Path == t.Path && e.To.Name == t.owner }
	declares := lang.LastName(from.Name) == word && from.Line == line
	return declares || slices.ContainsFunc(edges, namesake) && !slices.ContainsFunc(edges, owner)
}

// buildsOn reports whether a file depends on another through any chain of files,
// as it must to hold a value of a type declared there.
func (s *search) buildsOn(user, path string) bool { return s.usersOf(path)[user] }

func (s *search) usersOf(path string) map[string]bool {
	if s.users[path] == nil {
		users := map[string]bool{}
		for queue := []string{path}; len(queue) > 0; queue = queue[1:] {
			if !users[queue[0]] {
				users[queue[0]] = true
				queue = append(queue, s.Graph.FileDependents(queue[0])...)
			}
		}
		s.users[path] = users
	}
	return s.users[path]
}

func (s *search) symbolAt(path string, line int) graph.Symbol {
	for _, symbol := range slices.Backward(s.Graph.File(path)) {
		if symbol.Line <= line && line <= symbol.EndLine {
			return symbol
		}
	}
	return graph.Symbol{Path: path}
}
