package main

import (
	"io"
	"slices"
	"strings"
	"testing"

	"github.com/byleave/byleave/internal/graph"
	"github.com/byleave/byleave/internal/sandbox"
)

const (
	price    = "package shop\n\nfunc Price(n int) int { return n }\n"
	newPrice = "package shop\n\nfunc Price(n, tax int) int { return n }\n"
	cart     = "package shop\n\nvar a = Price(1)\n\nvar b = Price(2)\n"
	newCart  = "package shop\n\nvar a = Price(1, 0)\n\nvar b = Price(2, 0)\n"
)

// shopHistory returns a scratch for a repository whose last source commit gives Price a parameter.
func shopHistory(t *testing.T) (*scratch, commit) {
	box := sandbox.New(t)
	dir := box.Init("shop")
	box.Write(dir, "go.mod", "module shop\n\ngo 1.22\n")
	box.Write(dir, "price.go", price)
	box.Write(dir, "cart.go", cart)
	box.Commit(dir, "Start")
	box.Write(dir, "price.go", newPrice)
	box.Write(dir, "cart.go", newCart)
	box.Commit(dir, "Add tax")
	box.Write(dir, "README", "A shop.\n")
	box.Commit(dir, "Describe it")
	s, err := newScratch("byleave", dir)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = s.remove() })
	commits, err := s.history(options{language: "go", commits: 5})
	if err != nil || len(commits) != 1 || commits[0].subject != "Add tax" {
		t.Fatalf("commits = %v, %v", commits, err)
	}
	return s, commits[0]
}

func TestTheCheckerFindsWhatAnOmissionBreaks(t *testing.T) {
	s, c := shopHistory(t)
	o := options{language: "go", check: checkerFor("go")}
	var counts []int
	for _, made := range append(omissions(c, "go"), trial{edits: c.edits}) {
		if _, err := s.git("checkout", "-qf", c.parent); err != nil {
			t.Fatal(err)
		}
		for _, e := range made.edits {
			if err := s.write(e.path, e.after); err != nil {
				t.Fatal(err)
			}
		}
		faults, err := o.faults(s, c, made.edits)
		if err != nil {
			t.Fatal(err)
		}
		counts = append(counts, len(made.breaksIn(faults)))
	}
	if !slices.Equal(counts, []int{2, 1, 0}) {
		t.Errorf("without a caller, without a call, and whole: %v breaks", counts)
	}
}

func TestTheCheckerSeesOtherBuilds(t *testing.T) {
	s, c := shopHistory(t)
	if _, err := s.git("checkout", "-qf", c.id); err != nil {
		t.Fatal(err)
	}
	for _, tag := range []string{"windows", "gift", "ignore"} {
		if err := s.write(tag+".go", []byte("//go:build "+tag+"\n\npackage shop\n\nvar _ = Price(1)\n")); err != nil {
			t.Fatal(err)
		}
	}
	faults, err := checkerFor("go")(s)
	if err != nil || len(faults) != 2 || faults[0].Path != "gift.go" || faults[1].Path != "windows.go" {
		t.Errorf("faults = %v, %v", faults, err)
	}
}

func TestAPackageImportsItself(t *testing.T) {
	box := sandbox.New(t)
	dir := box.Init("shop")
	box.Write(dir, "package.json", `{"name": "shop"}`)
	box.Write(dir, "tsconfig.json", `{"compilerOptions": {"baseUrl": "src", "paths": {"@/*": ["lib/*"]}}} // a comment`+"\n")
	modules := ownModules(dir)
	if !slices.Contains(modules["shop/*"], "./repo/src/*") || !slices.Equal(modules["@/*"], []string{"./repo/src/lib/*"}) {
		t.Errorf("modules = %q", modules)
	}
}

func TestWhichFaultsAreBreaks(t *testing.T) {
	noModule := fault{Path: "a.ts", Text: "x", Message: "error TS2307: Cannot find module"}
	noName := fault{Path: "a.ts", Text: "x", Message: "error TS2304: Cannot find name"}
	if got := newFaults([]fault{noModule, noName}, []fault{noModule}); !slices.Equal(got, []fault{noName}) {
		t.Errorf("on a line with a fault of another kind: %v", got)
	}
	if got := (trial{}).breaksIn([]fault{noName, {Message: "error TS1005: ';' expected."}}); got != nil {
		t.Errorf("beside a syntax error: %v", got)
	}
}

func TestTheTallyBelievesTheChecker(t *testing.T) {
	broken := []fault{{Path: "cart.go", Line: 3}}
	counts := newTally(options{detail: io.Discard})
	verdicts := []string{
		counts.count("k", "  cart.go:3: undefined", broken, broken),
		counts.count("k", "  cart.go:4: undefined", broken, broken),
		counts.count("k", "  old/cart.go:3: undefined", broken, broken),
		counts.count("k", "", nil, nil),
		counts.count("k", "  cart.go:3: undefined", nil, nil),
		counts.count("k", "", broken, nil),
	}
	if !slices.Equal(verdicts, []string{"", "", "missed", "", "sent back", ""}) {
		t.Errorf("verdicts = %q", verdicts)
	}
	if counts.named != (share{2, 3}) || counts.byLine != (share{1, 3}) || counts.sentBack != (share{1, 2}) || counts.faulty != 1 {
		t.Errorf("counts = %+v", counts)
	}
}

func TestEachCheckersErrorsAreRead(t *testing.T) {
	const out = "src/a.ts(3,14): error TS2554: Expected 2\n  more of it\n" +
		"src/a.py:4:1: error[missing-argument] No argument\nsrc/a.py:9:1: warning[deprecated] Old\n" +
		"src/a.rs:5:9: error[E0061]: this function\nerror: could not compile `a`\n"
	var places []string
	for _, match := range errorLine.FindAllStringSubmatch(out, -1) {
		places = append(places, match[1]+":"+match[2])
	}
	if !slices.Equal(places, []string{"src/a.ts:3", "src/a.py:4", "src/a.rs:5"}) {
		t.Errorf("places = %q", places)
	}
}

func TestMutations(t *testing.T) {
	for _, c := range []struct{ path, text, kind, want string }{
		{path: "a.go", text: "package a\nfunc F(a int, b ...int) {}", kind: "a required parameter", want: "F(a int, seeded int, b ...int)"},
		{path: "a.go", text: "package a\ntype F interface {\n}", kind: "an interface gains a method", want: "{\nSeeded() int\n}"},
		{path: "a.go", text: "package a\ntype F struct {\n}", kind: "a field added", want: "{\nSeeded int\n}"},
		{path: "a.ts", text: "const F = (a: Map<A, B>, f: () => void) => a", kind: "a parameter dropped", want: "(a: Map<A, B>) =>"},
		{path: "a.ts", text: "export class F {}", kind: "an export withdrawn", want: "class F {}"},
		{path: "a.py", text: "def F(a, b=1): pass", kind: "a required parameter", want: "F(a, seeded: int, b=1)"},
		{path: "a.py", text: "def F(a, **k): pass", kind: "an optional parameter", want: "F(a, seeded: int = 0, **k)"},
		{path: "a.rs", text: "fn F(n: u8) { n + x.n }", kind: "a parameter renamed", want: "F(n2: u8) { n2 + x.n }"},
	} {
		language, on := graph.LanguageOf(c.path)
		if !on {
			continue
		}
		src := &source{path: c.path, language: language, text: c.text}
		src.outline()
		m := mutations[slices.IndexFunc(mutations, func(m mutation) bool { return m.kind == c.kind })]
		if got := m.apply(src.declarations[0]); !strings.Contains(got, c.want) || got == c.text {
			t.Errorf("%s in %q gives %q", c.kind, c.text, got)
		}
	}
}
