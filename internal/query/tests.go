package query

import (
	"bytes"
	"cmp"
	"fmt"
	"io"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/byleave/byleave/internal/cache"
	"github.com/byleave/byleave/internal/checkout"
	"github.com/byleave/byleave/internal/graph"
	"github.com/byleave/byleave/internal/graph/lang"
	"github.com/byleave/byleave/internal/text"
)

// A PossibleTest is a test file that may reach some code in a way that the graph cannot see.
type PossibleTest struct {
	Path string `json:"path"`
	Why  string `json:"why"`
}

// A testTarget is the code for which tests are chosen.
type testTarget struct {
	files   []string
	symbols []graph.Symbol
	whole   bool // anything in the files may be meant, not the symbols alone
}

// How near a test is taken to be where no path says so, as a depth.
const (
	nearChanged   = 0
	nearNamesake  = 0.5
	nearCompanion = 2.5
	nearNeighbour = 3.5
	nearProgram   = 4.5
)

// minCompanionShare is the share of a file's commits that makes a test its companion.
const minCompanionShare = 0.1

// maxNeighbours is how many tests may use a file, for that alone to list them.
const maxNeighbours = 10

// A testCandidate is a test file, and the evidence for it.
type testCandidate struct {
	path      string
	distance  float64
	certain   bool   // it is in the target, or a path of confirmed edges leads there
	reached   bool   // it is in the target, or a path of confirmed and likely edges leads there
	why       string // the best reason besides
	tests     int    // how many of its tests have a path
	companion float64
}

// A testSearch gathers the tests for a target.
type testSearch struct {
	testTarget
	g     *graph.Graph
	paths []string // of the work tree
	found map[string]*testCandidate
}

// chooseTests fills in the tests to run, once the dependents are known.
func (r *Reach) chooseTests(c *checkout.Checkout, g *graph.Graph, target testTarget) {
	s := testSearch{testTarget: target, g: g, paths: c.WorkPaths(), found: map[string]*testCandidate{}}
	s.addReached(r.Dependents)
	s.addNamesakes()
	s.addCompanions(readPast(c))
	s.addNeighbours()
	s.addPackageTests()
	binaries := graph.NewBinaries(c.Repo.Root(), s.paths)
	// The index is written again whenever a source file or a manifest changes.
	binaries.Cached(c.Repo.CachePath(c.Repo.Name(), "imports"), cache.FileStamp(c.IndexPath()), func() { s.dropUnlinked(binaries) })
	s.addProgramTests(c.Repo.Root(), r.Dependents)
	r.Tests = []string{}
	r.PossibleTests = []PossibleTest{}
	for _, t := range slices.SortedFunc(maps.Values(s.found), compareTests) {
		r.Tests = append(r.Tests, t.path)
		if !t.reached {
			r.PossibleTests = append(r.PossibleTests, PossibleTest{Path: t.path, Why: t.why})
		}
	}
}

// compareTests puts the nearest first. Having changed with the code brings a test nearer.
func compareTests(a, b *testCandidate) int {
	distance := func(t *testCandidate) float64 {
		if graph.SupportsTests(t.path) {
			return t.distance + 1000 // running it runs nothing
		}
		return t.distance / (1 + 10*t.companion)
	}
	return cmp.Or(cmp.Compare(distance(a), distance(b)), b.tests-a.tests, cmp.Compare(a.path, b.path))
}

// add notes evidence for a test file. The first reason stays.
func (s *testSearch) add(file string, distance float64, why string) *testCandidate {
	t := s.found[file]
	if t == nil {
		t = &testCandidate{path: file, distance: distance, why: why}
		s.found[file] = t
	}
	t.distance = min(t.distance, distance)
	return t
}

func (s *testSearch) isTest(file string) bool {
	return graph.IsTest(file) && s.g.Lookup(file, "") != nil
}

func (s *testSearch) addReached(dependents []Dependent) {
	for _, file := range s.files {
		if s.whole && s.isTest(file) {
			t := s.add(file, nearChanged, "")
			t.reached = true
			t.certain = true
		}
	}
	for _, d := range dependents {
		switch {
		case !d.Test:
		case d.Confidence != lang.Potential:
			t := s.add(d.path, float64(d.Depth), "")
			t.reached = true
			t.certain = t.certain || d.Confidence == lang.Confirmed
			t.tests++
		case d.Depth <= 2:
			s.add(d.path, float64(d.Depth)+1.5, "it may call the code, by name only")
		}
	}
}

// addNamesakes adds the tests that are named after a file, unless another file
// of that name lies nearer to them.
func (s *testSearch) addNamesakes() {
	namesakes := map[string][]string{}
	for _, file := range s.files {
		namesakes[topic(file)] = []string{}
	}
	for _, file := range s.paths {
		if name := topic(file); namesakes[name] != nil && graph.Wanted(file) {
			namesakes[name] = append(namesakes[name], file)
		}
	}
	for _, file := range s.files {
		if graph.IsTest(file) {
			continue
		}
		for _, test := range namesakes[topic(file)] {
			nearer := func(rival string) bool { return !graph.IsTest(rival) && kinship(test, rival) > kinship(test, file) }
			if lang.Of(test) == lang.Of(file) && s.isTest(test) && !slices.ContainsFunc(namesakes[topic(file)], nearer) {
				s.add(test, nearNamesake, "it is named after "+file)
			}
		}
	}
}

// topic returns what a file is about, by its name: the same for a file and its test.
func topic(file string) string {
	name, _, _ := strings.Cut(path.Base(file), ".")
	if name == "index" || name == "__init__" || name == "mod" {
		name = path.Base(path.Dir(file))
	}
	for _, suffix := range []string{"_test", "_tests", "Test", "Tests"} {
		name = strings.TrimSuffix(name, suffix)
	}
	return strings.ToLower(strings.TrimLeft(strings.TrimPrefix(name, "test_"), "_"))
}

// kinship grows with the folder names that two paths share, and falls with those that only the second has.
func kinship(a, b string) (n int) {
	folders := strings.Split(path.Dir(a), "/")
	for folder := range strings.SplitSeq(path.Dir(b), "/") {
		if slices.Contains(folders, folder) {
			n += 10
		} else {
			n--
		}
	}
	return n
}

func (s *testSearch) addCompanions(p past) {
	for file, c := range p.companions(s.files) {
		if c.share >= minCompanionShare && s.isTest(file) {
			s.add(file, nearCompanion, "it changed with the code in "+text.Count(c.commits, "commit"))
		}
		if t := s.found[file]; t != nil {
			t.companion = c.share
		}
	}
}

// addNeighbours adds the tests that use other code of a file. A framework or the
// file's top-level code may lead from there, and new code has no path yet. Where
// many tests use the file, that tells nothing.
func (s *testSearch) addNeighbours() {
	if !s.whole && len(s.found) > 0 {
		return
	}
	for _, file := range s.files {
		users := slices.DeleteFunc(s.g.FileDependents(file), func(user string) bool { return !graph.IsTest(user) })
		if graph.IsTest(file) || len(users) > maxNeighbours {
			continue
		}
		for _, user := range users {
			s.add(user, nearNeighbour, "it uses other code of "+file)
		}
	}
}

// addPackageTests adds the tests of a changed Go file's own package, where they are few.
func (s *testSearch) addPackageTests() {
	folders := map[string][]string{}
	for _, file := range s.files {
		if s.whole && lang.Of(file) == "go" && !graph.IsTest(file) {
			folders[path.Dir(file)] = []string{}
		}
	}
	for _, file := range s.paths {
		if dir := path.Dir(file); folders[dir] != nil && lang.Of(file) == "go" && s.isTest(file) {
			folders[dir] = append(folders[dir], file)
		}
	}
	for _, tests := range folders {
		if len(tests) > maxNeighbours {
			continue
		}
		for _, test := range tests {
			s.add(test, nearNeighbour, "it tests the same package")
		}
	}
}

// dropUnlinked drops the tests whose binaries hold none of the code. Files outside
// the graph, which a test may read, excuse only a test that has no path.
func (s *testSearch) dropUnlinked(binaries *graph.Binaries) {
	maps.DeleteFunc(s.found, func(test string, t *testCandidate) bool {
		mayUse := func(file string) bool {
			if lang.Of(file) != lang.Of(test) {
				return !t.reached && t.companion >= minCompanionShare
			}
			return !binaries.Lacks(test, file)
		}
		return !t.certain && !slices.ContainsFunc(s.files, mayUse) && slices.Contains([]string{"go", "rust"}, lang.Of(test))
	})
}

// addProgramTests adds the tests that start one of the repository's programs, if
// the code is part of one.
func (s *testSearch) addProgramTests(root string, dependents []Dependent) {
	var mains []string
	for _, symbol := range s.symbols {
		if symbol.Name == "main" {
			mains = append(mains, symbol.Path)
		}
	}
	for _, d := range dependents {
		if d.Counts() && strings.HasSuffix(d.Symbol, "::main") && !strings.Contains(d.path, "example") {
			mains = append(mains, d.path)
		}
	}
	if len(mains) == 0 {
		return
	}
	sources := graph.SourcesOf(root, s.paths, lang.Of(mains[0]))
	starts := []string{
		"testscript.Run", `Command("go", "build"`, `Command("go", "run"`,
		"CARGO_BIN_EXE", "cargo_bin", "sys.executable", "process.execPath",
	}
	for _, file := range sources.Files() {
		if s.found[file] != nil || !s.isTest(file) {
			continue
		}
		src, _ := sources.Read(file) // the graph reports a file that cannot be read
		if slices.ContainsFunc(starts, func(start string) bool { return bytes.Contains(src, []byte(start)) }) {
			s.add(file, nearProgram, "it starts a program, and "+mains[0]+" reaches the code")
		}
	}
}

func (r Reach) showTests(w io.Writer, s Style) {
	why := map[string]string{}
	for _, t := range r.PossibleTests {
		why[t.Path] = "possibly: " + t.Why
	}
	section(w, s, "Tests to run, nearest first", r.Tests, 8, func(test string) string { return s.noted(test, why[test]) })
	if len(r.Tests) == len(r.PossibleTests) && r.Total+len(r.Tests) > 0 {
		fmt.Fprintln(w, "\nThe graph shows no test that reaches this code.",
			"One still may, through a framework, reflection or another process.")
	}
}
