// Package scripttest holds the checks that the languages built on package script
// share.
//
// A case is a small project in a txtar archive under testdata. Its comment lists
// references, one a line, as "FROM RELATION TO" followed by the confidence unless
// that is confirmed. A line "no FROM TO" forbids a confirmed or likely reference
// between the two, and "none FROM TO" any at all. Other lines start with "#".
package scripttest

import (
	"fmt"
	"io/fs"
	"maps"
	"math/rand/v2"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"

	"golang.org/x/tools/txtar"

	"github.com/byleave/byleave/internal/graph/lang"
)

// A Project is a [lang.Project] in memory, which notes the units asked of it.
type Project struct {
	language         lang.Language
	content          map[string]string
	files, manifests []string
	units            []lang.Unit
	asked            sync.Map
}

// NewProject parses the files. Those in JSON are its manifests, and a tool's config is both.
func NewProject(language lang.Language, content map[string]string) *Project {
	p := &Project{language: language, content: content}
	for _, name := range slices.Sorted(maps.Keys(content)) {
		if path.Ext(name) == ".json" || strings.Contains(name, ".config.") {
			p.manifests = append(p.manifests, name)
		}
		if path.Ext(name) != ".json" {
			p.files = append(p.files, name)
			p.units = append(p.units, language.Parse(name, []byte(content[name])))
		}
	}
	return p
}

// Files implements [lang.Project].
func (p *Project) Files() []string { return p.files }

// Manifests implements [lang.Project].
func (p *Project) Manifests() []string { return p.manifests }

// Unit implements [lang.Project].
func (p *Project) Unit(i int) *lang.Unit {
	p.asked.Store(p.files[i], true)
	return &p.units[i]
}

// Read implements [lang.Project].
func (p *Project) Read(name string) ([]byte, error) {
	if text, ok := p.content[name]; ok {
		return []byte(text), nil
	}
	return nil, fs.ErrNotExist
}

// Asked reports whether linking has needed the unit of a file.
func (p *Project) Asked(name string) bool {
	_, ok := p.asked.Load(name)
	return ok
}

// Refs links the files that dirty accepts, and returns their references sorted.
func (p *Project) Refs(dirty func(name string) bool) []string {
	var indexes []int
	for i, name := range p.files {
		if dirty(name) {
			indexes = append(indexes, i)
		}
	}
	lines := make([][]string, len(p.files))
	p.language.Link(p, indexes, func(file int, refs []lang.Ref) {
		for _, r := range refs {
			line := fmt.Sprint(p.symbol(file, r.From), " ", r.Relation, " ", p.symbol(r.File, r.To), " ", r.Confidence)
			lines[file] = append(lines[file], strings.TrimSuffix(line, " confirmed"))
		}
	})
	return slices.Compact(slices.Sorted(slices.Values(slices.Concat(lines...))))
}

func (p *Project) symbol(file, decl int) string {
	if decl == lang.WholeFile {
		return p.files[file]
	}
	return p.files[file] + "::" + p.units[file].Decls[decl].Name
}

func everyFile(string) bool { return true }

type testCase struct {
	name, want string
	content    map[string]string
}

func readCases(t testing.TB) (cases []testCase) {
	names, _ := filepath.Glob("testdata/*.txt")
	if len(names) == 0 {
		t.Fatal("there are no cases in testdata")
	}
	for _, name := range names {
		archive, err := txtar.ParseFile(name)
		if err != nil {
			t.Fatal(err)
		}
		c := testCase{
			name:    filepath.Base(name),
			want:    string(archive.Comment),
			content: map[string]string{},
		}
		for _, f := range archive.Files {
			c.content[f.Name] = string(f.Data)
		}
		cases = append(cases, c)
	}
	return cases
}

// Resolution checks each case's references, and that they are the same when its
// files are linked one by one, or saved with a BOM and CRLF.
func Resolution(t *testing.T, language lang.Language) {
	for _, c := range readCases(t) {
		t.Run(c.name, func(t *testing.T) {
			p := NewProject(language, c.content)
			got := p.Refs(everyFile)
			for line := range strings.Lines(c.want) {
				checkLine(t, strings.TrimSpace(line), got)
			}
			var singly []string
			saved := map[string]string{}
			for name, text := range c.content {
				singly = append(singly, p.Refs(func(n string) bool { return n == name })...)
				saved[name] = "\ufeff" + strings.ReplaceAll(text, "\n", "\r\n")
			}
			slices.Sort(singly)
			if !slices.Equal(singly, got) {
				t.Errorf("linked one by one: %q", singly)
			}
			if refs := NewProject(language, saved).Refs(everyFile); !slices.Equal(refs, got) {
				t.Errorf("with a BOM and CRLF: %q", refs)
			}
			for i, u := range p.units {
				if u.Gap != "" {
					t.Errorf("%s: %s", p.files[i], u.Gap)
				}
			}
			if t.Failed() {
				t.Log("references:\n" + strings.Join(got, "\n"))
			}
		})
	}
}

func checkLine(t *testing.T, line string, refs []string) {
	switch want := strings.Fields(line); {
	case line == "" || line[0] == '#':
	case want[0] == "no" || want[0] == "none":
		for _, ref := range refs {
			if f := strings.Fields(ref); f[0] == want[1] && f[2] == want[2] && (want[0] == "none" || f[len(f)-1] != "potential") {
				t.Errorf("unwanted: %s", ref)
			}
		}
	case !slices.Contains(refs, line):
		t.Errorf("missing: %s", line)
	}
}

// Surface edits the cases at random, and checks that an edit which keeps a file's
// Surface changes the references of no other.
func Surface(t *testing.T, language lang.Language) {
	const editsPerCase = 120
	random := rand.New(rand.NewPCG(1, 2))
	word := regexp.MustCompile(`\w+`)
	kept := 0
	changed := 0
	for _, c := range readCases(t) {
		before := NewProject(language, c.content)
		for range editsPerCase {
			i := random.IntN(len(before.files))
			name := before.files[i]
			text := c.content[name]
			words := word.FindAllStringIndex(text, -1)
			if words == nil {
				continue
			}
			at := words[random.IntN(len(words))]
			from := words[random.IntN(len(words))]
			content := maps.Clone(c.content)
			content[name] = text[:at[0]] + text[from[0]:from[1]] + text[at[1]:]
			if language.Parse(name, []byte(content[name])).Surface != before.units[i].Surface || slices.Contains(before.manifests, name) {
				changed++
				continue
			}
			kept++
			others := func(n string) bool { return n != name }
			if !slices.Equal(before.Refs(others), NewProject(language, content).Refs(others)) {
				t.Fatalf("%s: other files' references changed, but not the Surface of %s:\n%s", c.name, name, content[name])
			}
		}
	}
	if kept < changed/10 || changed < kept/10 {
		t.Errorf("%d edits kept a Surface and %d changed one, which shows too little", kept, changed)
	}
}

// Fuzz checks that no content makes a language panic or misplace a declaration.
// The file is given each of the names, so that it may import itself.
func Fuzz(f *testing.F, language lang.Language, names ...string) {
	const variants = 3
	random := rand.New(rand.NewPCG(3, 4))
	for _, c := range readCases(f) {
		for _, name := range slices.Sorted(maps.Keys(c.content)) {
			src := c.content[name]
			f.Add(src)
			for range variants {
				f.Add(garble(random, src))
			}
		}
	}
	f.Fuzz(func(t *testing.T, src string) {
		content := map[string]string{}
		for _, name := range names {
			content[name] = src
		}
		p := NewProject(language, content)
		p.Refs(everyFile)
		for file, name := range p.files {
			shapes := language.Outline(name, []byte(src)).Shapes
			if len(shapes) != len(p.units[file].Decls) {
				t.Fatalf("the outline has %d declarations, the unit %d", len(shapes), len(p.units[file].Decls))
			}
			for i, s := range shapes {
				if s.Decl != p.units[file].Decls[i] || s.Start > s.End || s.End > len(src) || s.Parent >= i {
					t.Fatalf("declaration %d is %+v", i, s.Decl)
				}
			}
		}
	})
}

// garble overwrites a few bytes in every hundred with others from src.
func garble(random *rand.Rand, src string) string {
	piece := func() (start, end int) {
		start = random.IntN(len(src) + 1)
		return start, min(start+random.IntN(6), len(src))
	}
	for range 1 + len(src)/100 {
		start, end := piece()
		from, to := piece()
		src = src[:start] + src[from:to] + src[end:]
	}
	return src
}

// Touched describes how the outline differs between two versions of a file, as
// "signature NAME", "body NAME", "added NAME" and "deleted NAME", with commas.
func Touched(language lang.Language, name, before, after string) string {
	outline := func(src string) map[string]lang.Shape {
		shapes := map[string]lang.Shape{}
		for _, s := range language.Outline(name, []byte(src)).Shapes {
			shapes[s.Name] = lang.Shape{Signature: shapes[s.Name].Signature + s.Signature, Body: shapes[s.Name].Body + s.Body}
		}
		return shapes
	}
	var changes []string
	old := outline(before)
	now := outline(after)
	for name, was := range old {
		switch is, ok := now[name]; {
		case !ok:
			changes = append(changes, "deleted "+name)
		case is.Signature != was.Signature:
			changes = append(changes, "signature "+name)
		case is.Body != was.Body:
			changes = append(changes, "body "+name)
		}
		delete(now, name)
	}
	for name := range now {
		changes = append(changes, "added "+name)
	}
	slices.Sort(changes)
	return strings.Join(changes, ", ")
}

// Declarations lists a file's as "KIND NAME", with commas.
func Declarations(language lang.Language, name, src string) string {
	var list []string
	for _, d := range language.Parse(name, []byte(src)).Decls {
		list = append(list, string(d.Kind)+" "+d.Name)
	}
	return strings.Join(list, ", ")
}
