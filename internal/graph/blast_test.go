package graph

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/byleave/byleave/internal/graph/lang"
)

func describe(list []Dependent) []string {
	var lines []string
	for _, d := range list {
		name := d.Name
		if name == "" {
			name = d.Path
		}
		lines = append(lines, fmt.Sprint(name, " ", d.Depth, " ", d.Confidence))
	}
	return lines
}

func dependents(g *Graph, roots ...Symbol) []string { return describe(g.Blast(roots...).Dependents) }

// sketch makes a graph from lines such as "a calls b likely", so that edges which
// Go never yields can be tested too. "C.m" is a method of class C, and "." the file.
func sketch(t *testing.T, lines ...string) *Graph {
	u := &unit{}
	var decl func(name string) int
	decl = func(name string) int {
		i := slices.IndexFunc(u.Decls, func(d lang.Decl) bool { return d.Name == name })
		if i >= 0 || name == "." {
			return i
		}
		d := lang.Decl{Name: name, Kind: lang.Function, Parent: -1, Test: strings.HasPrefix(name, "test")}
		if class, _, ok := strings.Cut(name, "."); ok {
			d.Kind = lang.Method
			d.Parent = decl(class)
			u.Decls[d.Parent].Kind = lang.Class
		}
		u.Decls = append(u.Decls, d)
		return len(u.Decls) - 1
	}
	var refs []lang.Ref
	for _, line := range lines {
		w := append(strings.Fields(line), "confirmed")
		r := lang.Ref{From: decl(w[0]), To: decl(w[2])}
		for r.Relation.String() != w[1] {
			r.Relation++
		}
		for r.Confidence.String() != w[3] {
			r.Confidence++
		}
		refs = append(refs, r)
	}
	x := newIndexer(t.Context(), []string{"a.go"}, nil)
	f := x.files[0]
	f.key = "new"
	f.load.Do(func() { f.unit = u })
	f.list.Do(f.listSymbols)
	if err := x.number(); err != nil {
		t.Fatal(err)
	}
	linking{&project{indexer: x, sources: x.files}}.add(0, refs, 0)
	return x.assemble()
}

func TestConfidenceIsTheWeakestLinkOfTheSurestPath(t *testing.T) {
	g := sketch(t,
		"a calls root", "b calls a", "c calls b likely", "d calls c",
		"guess calls root potential", "e calls guess",
		"both calls root likely", "both calls b",
		"far calls root potential", "far calls d",
		"root calls d")
	got := dependents(g, one(t, g, "root"))
	slices.Sort(got)
	expect(t, "dependents", got, "a 1 confirmed", "b 2 confirmed", "both 1 confirmed", "c 3 likely", "d 4 likely",
		"e 2 potential", "far 5 likely", "guess 1 potential")
	if s := g.Summarize(one(t, g, "root"), 0); s.Direct != 2 || s.Total != 6 {
		t.Errorf("summary = %+v, want 2 direct of 6", s)
	}
}

func TestCallersOfAnInterfaceDependOnItsImplementations(t *testing.T) {
	g, _ := files{"a.go": `package p
		type Reader interface{ Read() }
		type File struct{}
		func (File) Read() {}
		type Pipe struct{}
		func (Pipe) Read() {}
		func Drain(r Reader) { r.Read() }
		func Main() { Drain(nil) }
		func Direct(p Pipe) { p.Read() }`,
	}.build(t)
	expect(t, "File.Read", dependents(g, one(t, g, "File.Read")), "Drain 1 likely", "Main 2 likely")
	expect(t, "Pipe.Read", dependents(g, one(t, g, "Pipe.Read")), "Direct 1 confirmed", "Drain 1 likely", "Main 2 likely")
	expect(t, "Reader.Read", dependents(g, one(t, g, "Reader.Read")),
		"Drain 1 confirmed", "Pipe.Read 1 likely", "File.Read 1 likely", "Main 2 confirmed", "Direct 2 likely")
	for _, e := range g.Dependencies(one(t, g, "Drain")) {
		if !strings.HasPrefix(e.To.Name, "Reader") {
			t.Errorf("Drain has an edge to %v", e.To)
		}
	}
	if one(t, g, "File.Read").Percentile <= one(t, g, "Main").Percentile {
		t.Error("an implementation gets no rank from the interface's callers")
	}
}

func TestOverrides(t *testing.T) {
	g := sketch(t,
		"Mid.run implements Base.run", "Leaf.run implements Mid.run",
		"Sibling.run implements Base.run", "Sibling.run calls Base.run",
		"testMock.run implements Base.run", "testMock.run calls helper",
		"caller calls Base.run")
	expect(t, "an override of an override", dependents(g, one(t, g, "Leaf.run")), "caller 1 likely")
	expect(t, "what only a mock calls", dependents(g, one(t, g, "helper")), "testMock.run 1 confirmed")
}

func TestAClassHasItsMembersDependents(t *testing.T) {
	g := sketch(t, "C.b calls C.a", "user calls C.b", "maker uses C", "C.a calls leaf")
	b := g.Blast(one(t, g, "C"))
	expect(t, "the class as root", describe(b.Dependents), "user 1 confirmed", "maker 1 confirmed")
	if via := b.Dependents[0].Via.Name; via != "C" {
		t.Errorf("user depends via %q, want the root", via)
	}
	expect(t, "through a member", dependents(g, one(t, g, "leaf")), "C.a 1 confirmed", "C.b 2 confirmed", "user 3 confirmed")
}

func TestAnImportCountsOnlyWhereNothingUsesIt(t *testing.T) {
	g := sketch(t, ". imports used", "f calls used", ". imports idle")
	expect(t, "used", dependents(g, one(t, g, "used")), "f 1 confirmed")
	expect(t, "idle", dependents(g, one(t, g, "idle")), "a.go 1 confirmed")
}

func TestSummaryAgreesWithBlast(t *testing.T) {
	g, _ := files{
		"a.go":      "package p\nfunc Root() {}\nfunc A() { Root() }\nfunc B() { Root() }\nfunc C() { B() }\nfunc D() { C() }",
		"a_test.go": "package p\nfunc TestD() { D() }",
		"z_test.go": "package p\nfunc TestRoot() { Root() }\nfunc TestA() { A() }",
	}.build(t)
	root := one(t, g, "Root")
	s := g.Summarize(root, 3)
	b := g.Blast(root)
	if s.Direct != 2 || s.Total != 4 || s.Tests != 3 || s.Risk != b.Risk || s.LowerBound != "" {
		t.Errorf("summary = %+v", s)
	}
	var top []Dependent
	for _, use := range s.Top {
		top = append(top, use.Dependent)
	}
	expect(t, "Top", top, slices.DeleteFunc(b.Dependents, func(d Dependent) bool { return d.Test })[:3]...)
	expect(t, "Top", describe(top), "B 1 confirmed", "A 1 confirmed", "C 2 confirmed")
	expect(t, "TestFiles", s.TestFiles, "z_test.go", "a_test.go")
}

func TestOtherFilesComeFirstAndRaiseTheRisk(t *testing.T) {
	all := files{
		"a.go": "package p\nfunc Root() {}\nfunc Near() { Root() }\nfunc A() { Near() }\nfunc B() { Near() }",
		"c.go": "package p\nfunc C() {\n\n\tRoot()\n}",
		"d.go": "package p\nfunc D() { Root() }",
	}
	g, _ := all.build(t)
	s := g.Summarize(one(t, g, "Root"), 3)
	var places []string
	for _, use := range s.Top {
		places = append(places, fmt.Sprint(use.Path, ":", use.At))
	}
	expect(t, "Top", places, "c.go:4", "d.go:2", "a.go:3")
	all["e.go"] = "package p\nfunc E() { Root() }"
	wider, _ := all.build(t)
	expect(t, "Risk", []Risk{s.Risk, wider.Summarize(one(t, wider, "Root"), 0).Risk}, Medium, High)
}

func TestFilesThatOnlySupportTestsComeLast(t *testing.T) {
	g, _ := files{
		"app.py":            "def root(): pass\ndef far(): root()\n",
		"tests/conftest.py": "from app import root\ndef fixture(): root()\n",
		"tests/test_far.py": "from app import far\ndef test_far(): far()\n",
	}.build(t)
	expect(t, "Tests", g.Summarize(one(t, g, "root"), 0).TestFiles, "tests/test_far.py", "tests/conftest.py")
}

func TestSummaryOfAVastRadiusSaysThatItStopped(t *testing.T) {
	var src strings.Builder
	src.WriteString("package p\nfunc Root() {}\nfunc Hub() { Root() }\n")
	for i := range summaryBudget + 10 {
		fmt.Fprintf(&src, "func f%d() { Hub() }\n", i)
	}
	g, _ := files{"a.go": src.String()}.build(t)
	if s := g.Summarize(one(t, g, "Root"), 1); s.Direct != 1 || s.Total > summaryBudget || s.LowerBound == "" {
		t.Errorf("Root: %+v", s)
	}
	if s := g.Summarize(one(t, g, "Hub"), 1); s.Direct != summaryBudget+10 {
		t.Errorf("Hub has %d direct dependents", s.Direct)
	}
}

func callers(n int, prefix, rest string) []string {
	var lines []string
	for i := range n {
		lines = append(lines, fmt.Sprint(prefix, i, " calls ", rest))
	}
	return lines
}

func TestRisk(t *testing.T) {
	g := sketch(t, slices.Concat(callers(12, "a", "big"), callers(3, "a", "some"), callers(2, "a", "few"),
		callers(12, "test", "few"), []string{"big calls x", "x calls y"})...)
	for name, want := range map[string]Risk{"big": High, "y": Medium, "some": Medium, "few": Low, "a0": Low} {
		if got := g.Blast(one(t, g, name)).Risk; got != want {
			t.Errorf("%s: risk %s, want %s", name, got, want)
		}
	}
	if b := g.Blast(Symbol{Path: "a.go", Name: "unknown"}); b.Risk == Low || b.LowerBound == "" {
		t.Errorf("a symbol outside the index: %+v", b)
	}
}

func highImpact(g *Graph, at lang.Sensitivity) []string {
	var list []string
	for s := range g.Symbols() {
		if g.HighImpact(s, at) {
			list = append(list, s.Name)
		}
	}
	slices.Sort(list)
	return list
}

func TestSensitivities(t *testing.T) {
	// Twenty symbols, of which the cuts take 6, 3 and 1.
	var lines []string
	for i, name := range []string{"p", "q", "r", "s", "t", "u", "v", "w"} {
		lines = append(lines, callers(12-i, "a", name)...)
	}
	g := sketch(t, lines...)
	expect(t, "strict", highImpact(g, lang.Strict), "p", "q", "r", "s", "t", "u")
	expect(t, "balanced", highImpact(g, lang.Balanced), "p", "q", "r")
	expect(t, "lenient", highImpact(g, lang.Lenient), "p")
	if top, bottom := one(t, g, "p").Percentile, one(t, g, "a0").Percentile; top != 100 || bottom != 0 {
		t.Errorf("percentiles run from %v to %v", bottom, top)
	}
}

func TestFloors(t *testing.T) {
	for n, want := range []int{1: 0, 2: 1, 3: 2, 4: 2, 5: 3} {
		noise := slices.Concat(callers(9, "test", "f"), callers(9, "guess", "f potential"))
		for _, lines := range [][]string{callers(n, "a", "f"), append(noise, callers(n, "a", "f likely")...)} {
			g := sketch(t, lines...)
			if got := len(highImpact(g, lang.Strict)) + len(highImpact(g, lang.Balanced)) + len(highImpact(g, lang.Lenient)); got != want {
				t.Errorf("with %d callers, high-impact at %d sensitivities, want %d", n, got, want)
			}
		}
	}
}

func TestTiesAreTreatedAlike(t *testing.T) {
	g := sketch(t, append(callers(5, "a", "f"), callers(5, "b", "g")...)...)
	expect(t, "lenient", highImpact(g, lang.Lenient), "f", "g")
}

func TestTestsAndGuessesGiveNoRank(t *testing.T) {
	g := sketch(t, slices.Concat(callers(9, "test", "f"), callers(9, "a", "f potential"), callers(1, "a", "g"))...)
	if f, g := one(t, g, "f").Percentile, one(t, g, "g").Percentile; f != 0 || g != 100 {
		t.Errorf("percentiles: f %v, g %v", f, g)
	}
}

func TestPageRank(t *testing.T) {
	// Solved from a = .15 + .85c, b = .15 + .85a/2, c = .15 + .85(a/2 + b + d), d = .15.
	got := pageRank(4, 4, []flow{{0, 1}, {0, 2}, {1, 2}, {2, 0}, {3, 2}})
	for i, want := range []float64{1.4901, 0.7833, 1.5766, 0.15} {
		if math.Abs(got[i]-want) > 1e-3 {
			t.Errorf("scores = %v, want %v at %d", got, want, i)
		}
	}
}

func TestParseSensitivity(t *testing.T) {
	if s, err := ParseSensitivity("Strict"); s != lang.Strict || err != nil {
		t.Errorf("got %q, %v", s, err)
	}
	if _, err := ParseSensitivity("loose"); err == nil || !strings.Contains(err.Error(), "lenient") {
		t.Errorf("err = %v", err)
	}
}
