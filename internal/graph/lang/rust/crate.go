//go:build cgo

package rust

import (
	"cmp"
	"path"
	"strings"

	"github.com/byleave/byleave/internal/graph/lang"
	"github.com/byleave/byleave/internal/graph/lang/nominal"
)

// arrange joins the files into crates. A file that no mod item names is the root
// of one, and every crate sees the libraries of the workspace.
func arrange(p lang.Project, files []*nominal.File) {
	t := moduleTree{byPath: map[string]*nominal.File{}, parents: map[*nominal.File]*nominal.File{}}
	for _, f := range files {
		t.byPath[f.Path] = f
	}
	for _, f := range files {
		dir := path.Dir(f.Path)
		// The modules of a.rs are in a/, unless it is a root or was named by #[path].
		t.mount(f, f.Root, dir, []string{strings.TrimSuffix(f.Path, ".rs"), dir})
	}
	manifests := readManifests(p)
	externs := t.libraries(p, manifests)
	crates := map[*nominal.File]*nominal.Assembly{}
	for _, f := range files {
		root := t.root(f)
		if crates[root] == nil {
			crates[root] = &nominal.Assembly{Root: root.Root, Externs: externs, Rooted: isFirstEdition(manifests, root.Path)}
		}
		f.Assembly = crates[root]
	}
}

type moduleTree struct {
	byPath  map[string]*nominal.File
	parents map[*nominal.File]*nominal.File
}

func (t moduleTree) root(f *nominal.File) *nominal.File {
	for t.parents[f] != nil {
		f = t.parents[f]
	}
	return f
}

// mount finds the files of the modules that scope declares: in one of dirs, or
// by a #[path] from base.
func (t moduleTree) mount(f *nominal.File, scope *nominal.Def, base string, dirs []string) {
	for _, m := range scope.Children {
		if m.Sort != nominal.Module {
			continue
		}
		var places []string
		for _, dir := range dirs {
			places = append(places, path.Join(dir, m.Name))
		}
		if m.Type != nil {
			places = []string{path.Join(base, m.Type.Name)}
		}
		if m.Flags&nominal.Elsewhere == 0 {
			t.mount(f, m, places[len(places)-1], places)
			continue
		}
		for _, place := range places {
			if child := cmp.Or(t.byPath[place], t.byPath[place+".rs"], t.byPath[place+"/mod.rs"]); child != nil && child != f {
				// Several crates may share a file. Its super and crate are those of the first.
				m.Whole = child.Root
				if t.parents[child] == nil && t.root(f) != child {
					t.parents[child] = f
					child.Outer = scope
					child.Root.Flags |= m.Flags & nominal.Global
				}
				break
			}
		}
	}
}

// libraries returns the root modules of the workspace's libraries, under every
// name by which a manifest knows them.
func (t moduleTree) libraries(p lang.Project, manifests map[string]manifest) map[string]*nominal.Def {
	roots := map[string]*nominal.Def{}
	packages := map[string]*nominal.Def{}
	var renames [][2]string
	for _, file := range p.Manifests() {
		m := manifests[path.Dir(file)]
		if lib := t.byPath[path.Join(path.Dir(file), cmp.Or(m.libPath, "src/lib.rs"))]; lib != nil && m.name != "" {
			packages[m.name] = lib.Root
			roots[crateName(cmp.Or(m.libName, m.name))] = lib.Root
		}
		renames = append(renames, m.renames...)
	}
	for _, rename := range renames {
		if name := crateName(rename[0]); roots[name] == nil {
			roots[name] = packages[rename[1]]
		}
	}
	return roots
}

func crateName(name string) string { return strings.ReplaceAll(name, "-", "_") }

// A manifest is what a Cargo.toml says about the names of crates.
type manifest struct {
	name, libName, libPath string
	laterEdition           bool
	renames                [][2]string // a dependency's name here, and its package
}

// readManifests returns the manifests by their folders.
func readManifests(p lang.Project) map[string]manifest {
	manifests := map[string]manifest{}
	for _, file := range p.Manifests() {
		src, _ := p.Read(file) // without it, the crate only cannot be named
		manifests[path.Dir(file)] = readManifest(string(src))
	}
	return manifests
}

// isFirstEdition reports whether the package around a file is in Rust 2015, the default.
func isFirstEdition(manifests map[string]manifest, file string) bool {
	for dir := file; dir != path.Dir(dir); {
		dir = path.Dir(dir)
		if m := manifests[dir]; m.name != "" {
			return !m.laterEdition
		}
	}
	return false
}

// readManifest reads the few keys that matter, each of which Cargo's users write on one line.
func readManifest(src string) (m manifest) {
	section := ""
	for line := range strings.Lines(strings.TrimPrefix(src, "\ufeff")) {
		line = strings.TrimSpace(line)
		if header, ok := strings.CutPrefix(line, "["); ok {
			section, _, _ = strings.Cut(header, "]")
			continue
		}
		key, value, _ := strings.Cut(line, "=")
		_, table, inTable := strings.Cut(section, "dependencies.")
		switch key = strings.TrimSpace(key); {
		case section == "package" && key == "name":
			m.name = quoted(value)
		case section == "package" && strings.HasPrefix(key, "edition"):
			m.laterEdition = quoted(value) != "2015"
		case section == "lib" && key == "name":
			m.libName = quoted(value)
		case section == "lib" && key == "path":
			m.libPath = quoted(value)
		case inTable && key == "package":
			m.renames = append(m.renames, [2]string{table, quoted(value)})
		case strings.HasSuffix(section, "dependencies"):
			if _, rest, ok := strings.Cut(strings.ReplaceAll(value, " ", ""), "package="); ok {
				m.renames = append(m.renames, [2]string{key, quoted(rest)})
			}
		}
	}
	return m
}

// quoted returns the first string literal in s.
func quoted(s string) string {
	i := strings.IndexAny(s, `"'`)
	if i < 0 {
		return ""
	}
	text, _, _ := strings.Cut(s[i+1:], s[i:i+1])
	return text
}
