//go:build cgo

package nominal_test

import (
	"fmt"
	"io/fs"
	"maps"
	"math/rand"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"
	"testing"

	"golang.org/x/tools/txtar"

	"github.com/byleave/byleave/internal/graph/lang"
	"github.com/byleave/byleave/internal/graph/lang/csharp"
	"github.com/byleave/byleave/internal/graph/lang/java"
	"github.com/byleave/byleave/internal/graph/lang/rust"
)

var languages = map[string]lang.Language{".java": java.New(), ".cs": csharp.New(), ".rs": rust.New()}

// A story is a txtar archive. Each line of its comment is a reference that must
// be found, as "FROM RELATION [PATH::]TO [CONFIDENCE]", or one that must not, as
// "FROM never [PATH::]TO". A file as a whole is named by its path.
type story struct{ name, archive string }

func stories() []story { return slices.Concat(javaStories, csharpStories, rustStories) }

type project struct {
	language         lang.Language
	files, manifests []string
	text             map[string]string
	units            []lang.Unit
}

func (p *project) Files() []string                  { return p.files }
func (p *project) Manifests() []string              { return p.manifests }
func (p *project) Unit(i int) *lang.Unit            { return &p.units[i] }
func (p *project) Read(path string) ([]byte, error) { return []byte(p.text[path]), nil }

func (s story) texts() map[string]string {
	text := map[string]string{}
	for _, f := range txtar.Parse([]byte(s.archive)).Files {
		text[f.Name] = string(f.Data)
	}
	return text
}

func newProject(text map[string]string) *project {
	p := &project{text: text}
	for _, name := range slices.Sorted(maps.Keys(text)) {
		if l := languages[path.Ext(name)]; l != nil {
			p.language = l
			p.files = append(p.files, name)
			p.units = append(p.units, l.Parse(name, []byte(text[name])))
		} else {
			p.manifests = append(p.manifests, name)
		}
	}
	return p
}

// link returns the references of the given files, or of all.
func (p *project) link(dirty ...int) map[int][]lang.Ref {
	if dirty == nil {
		for i := range p.files {
			dirty = append(dirty, i)
		}
	}
	refs := map[int][]lang.Ref{}
	p.language.Link(p, dirty, func(file int, list []lang.Ref) { refs[file] = list })
	return refs
}

// describe returns each reference as four words.
func (p *project) describe() (all [][4]string) {
	for file, refs := range p.link() {
		for _, r := range refs {
			from := p.files[file]
			to := p.files[r.File]
			if r.From != lang.WholeFile {
				from = p.units[file].Decls[r.From].Name
			}
			if r.To != lang.WholeFile {
				to += "::" + p.units[r.File].Decls[r.To].Name
			}
			all = append(all, [4]string{from, r.Relation.String(), to, r.Confidence.String()})
		}
	}
	return all
}

func (s story) check(t *testing.T, text map[string]string) {
	p := newProject(text)
	for i, u := range p.units {
		if u.Gap != "" {
			t.Errorf("%s: %s", p.files[i], u.Gap)
		}
	}
	all := p.describe()
	for line := range strings.Lines(strings.TrimSpace(string(txtar.Parse([]byte(s.archive)).Comment))) {
		want := append(strings.Fields(line), "confirmed")
		var found [][4]string
		for _, r := range all {
			if r[0] == want[0] && (r[2] == want[2] || strings.HasSuffix(r[2], "::"+want[2])) {
				found = append(found, r)
			}
		}
		holds := slices.ContainsFunc(found, func(r [4]string) bool { return r[1] == want[1] && r[3] == want[3] })
		if !holds && (want[1] != "never" || found != nil) {
			t.Errorf("want %s; got %v", strings.TrimSpace(line), found)
		}
	}
}

func TestResolution(t *testing.T) {
	for _, s := range stories() {
		t.Run(s.name, func(t *testing.T) { s.check(t, s.texts()) })
	}
}

func TestBOMAndCRLFChangeNothing(t *testing.T) {
	for _, s := range stories() {
		text := s.texts()
		for name := range text {
			text[name] = "\ufeff" + strings.ReplaceAll(text[name], "\n", "\r\n")
		}
		t.Run(s.name, func(t *testing.T) { s.check(t, text) })
	}
}

func TestLibrariesParse(t *testing.T) {
	for dir, ext := range map[string]string{"java": ".java", "csharp": ".cs", "rust": ".rs"} {
		src, err := os.ReadFile("../" + dir + "/library.txt")
		if err != nil {
			t.Fatal(err)
		}
		if gap := languages[ext].Parse("library"+ext, src).Gap; gap != "" {
			t.Errorf("%s: %s", dir, gap)
		}
	}
}

// mutate replaces one word of src by another from the same story, or by nothing.
func mutate(r *rand.Rand, src, archive string) string {
	word := regexp.MustCompile(`\w+`)
	places := word.FindAllStringIndex(src, -1)
	words := append(word.FindAllString(archive, -1), "", "", "")
	if places == nil {
		return src
	}
	at := places[r.Intn(len(places))]
	return src[:at[0]] + words[r.Intn(len(words))] + src[at[1]:]
}

func TestAnEditRelinksOnlyWhatItsSurfaceSays(t *testing.T) {
	r := rand.New(rand.NewSource(1))
	kept := 0
	for _, s := range stories() {
		text := s.texts()
		before := newProject(text)
		old := before.link()
		for range 8 {
			edited := r.Intn(len(before.files))
			name := before.files[edited]
			text[name] = mutate(r, text[name], s.archive)
			after := newProject(text)
			full := after.link()
			if one := r.Intn(len(after.files)); !slices.Equal(after.link(one)[one], full[one]) {
				t.Fatalf("%s: %s links differently alone, in\n%v", s.name, after.files[one], text)
			}
			if !maps.EqualFunc(after.link(r.Perm(len(after.files))...), full, slices.Equal) {
				t.Fatalf("%s: the order of linking matters, in\n%v", s.name, text)
			}
			if after.units[edited].Surface == before.units[edited].Surface {
				kept++
				for i := range after.files {
					if i != edited && !slices.Equal(old[i], full[i]) {
						t.Fatalf("%s: the same Surface changed %s, after this edit:\n%s", s.name, after.files[i], text[name])
					}
				}
			}
			before = after
			old = full
		}
	}
	if kept < 30 {
		t.Errorf("only %d edits kept their Surface", kept)
	}
}

func TestABodyIsNoPartOfTheSurface(t *testing.T) {
	for ext, pair := range map[string][3]string{
		".java": {"class A { int f(B b) { %s } int g() { return 1; } }", "return 1;", "class L {}\n new B() { void m() {} }; return b.n(x -> 2);"},
		".cs":   {"class A { int F(B b) { %s } int G => 1; }", "return 1;", "int L() => 2;\n return b.N(x => L());"},
		".rs":   {"fn f(b: B) -> u8 { %s } fn g() -> u8 { 1 }", "1", "use c::D;\n struct L; impl T for L {} b.n(|x| 2)"},
	} {
		parse := func(body string) lang.Unit { return languages[ext].Parse("a"+ext, fmt.Appendf(nil, pair[0], body)) }
		if a, b := parse(pair[1]), parse(pair[2]); a.Surface != b.Surface || a.Facts == b.Facts {
			t.Errorf("%s: a body must change the Facts and not the Surface", ext)
		}
	}
}

func TestAFileThatCannotBeReadLeavesTheRest(t *testing.T) {
	p := newProject(map[string]string{
		"A.java": "class A { void f() { new B().g(); } }",
		"B.java": "class B { void g() {} }",
		"C.java": "class C { void h() { new B().g(); } void cut( {",
		"D.java": "class D { int x = " + strings.Repeat("(", 1e4) + "1" + strings.Repeat(")", 1e4) + "; }",
		"E.java": "",
	})
	p.units[4] = lang.Unit{Gap: "unreadable"}
	if p.units[2].Gap == "" || p.units[3].Gap == "" {
		t.Errorf("gaps are %q and %q", p.units[2].Gap, p.units[3].Gap)
	}
	if all := p.describe(); !slices.Contains(all, [4]string{"A.f", "calls", "B.java::B.g", "confirmed"}) {
		t.Errorf("got %v", all)
	}
}

func TestLongChainsEnd(t *testing.T) {
	var aliases strings.Builder
	for i := range 5000 {
		fmt.Fprintf(&aliases, "type T%d = (T%d, T%[2]d);\n", i, i+1)
	}
	p := newProject(map[string]string{
		"lib.rs": aliases.String() + "struct A; impl A { fn next(self) -> A {} } fn f(a: A, t: T0) {" + strings.Repeat("let a = a.next();", 5000) + "}",
	})
	if !slices.Contains(p.describe(), [4]string{"f", "calls", "lib.rs::A.next", "confirmed"}) {
		t.Error("the start of the chain was not resolved")
	}
}

func TestGuessesAreBounded(t *testing.T) {
	text := map[string]string{"Use.java": "class Use { void run() { Lib.make(this).frob(); } }"}
	for i := range 50 {
		text[fmt.Sprintf("C%d.java", i)] = fmt.Sprintf("class C%d { void frob() {} }", i)
	}
	if all := newProject(text).describe(); all != nil {
		t.Errorf("got %v", all)
	}
}

func FuzzLanguages(f *testing.F) {
	for _, s := range stories() {
		f.Add(s.archive)
	}
	f.Fuzz(func(t *testing.T, archive string) {
		for ext, language := range languages {
			text := story{archive: archive}.texts()
			maps.DeleteFunc(text, func(name, _ string) bool {
				return !fs.ValidPath(name) || languages[path.Ext(name)] != nil && path.Ext(name) != ext
			})
			p := newProject(text)
			if p.files == nil {
				continue
			}
			p.describe() // which panics on a Ref that is out of range
			for i, name := range p.files {
				shapes := language.Outline(name, []byte(text[name])).Shapes
				if !slices.EqualFunc(shapes, p.units[i].Decls, func(s lang.Shape, d lang.Decl) bool { return s.Decl == d }) {
					t.Errorf("Outline and Parse disagree on %s", name)
				}
			}
		}
	})
}
