package golang

import (
	"path"
	"slices"
	"strings"

	"github.com/byleave/byleave/internal/graph/lang"
)

// A module is a folder with a go.mod.
type module struct {
	dir, path string
	requires  []string
	// local gives the folder of each module that a replace directive or a
	// workspace ties to this one.
	local map[string]string
}

type modules struct {
	byDir  map[string]*module
	byPath map[string][]*module
}

func readModules(p lang.Sources) modules {
	ms := modules{map[string]*module{}, map[string][]*module{}}
	var workspaces []string
	for _, manifest := range p.Manifests() {
		if path.Base(manifest) == "go.work" {
			workspaces = append(workspaces, manifest)
			continue
		}
		m := &module{dir: path.Dir(manifest), local: map[string]string{}}
		for _, d := range directives(p, manifest) {
			switch d[0] {
			case "module":
				m.path = d[1]
			case "require":
				m.requires = append(m.requires, d[1])
			case "replace":
				addReplacement(m.local, m.dir, d)
			}
		}
		ms.byDir[m.dir] = m
		ms.byPath[m.path] = append(ms.byPath[m.path], m)
	}
	for _, manifest := range workspaces {
		ms.addWorkspace(path.Dir(manifest), directives(p, manifest))
	}
	return ms
}

func (ms modules) addWorkspace(dir string, directives [][]string) {
	var used []*module
	local := map[string]string{}
	for _, d := range directives {
		if m := ms.byDir[path.Join(dir, d[1])]; d[0] == "use" && m != nil {
			used = append(used, m)
			local[m.path] = m.dir
		} else if d[0] == "replace" {
			addReplacement(local, dir, d)
		}
	}
	for _, m := range used {
		for path, dir := range local {
			m.local[path] = dir
		}
	}
}

func addReplacement(local map[string]string, dir string, directive []string) {
	if to := directive[len(directive)-1]; strings.HasPrefix(to, ".") {
		local[directive[1]] = path.Join(dir, strings.ReplaceAll(to, `\`, "/"))
	}
}

// directives returns each line of a go.mod or go.work as a verb and at least one
// argument. It goes by the syntax alone, so that a directive from a later Go, or
// one being typed, costs nothing but itself.
func directives(p lang.Sources, manifest string) [][]string {
	text, _ := p.Read(manifest) // the graph reports a manifest that cannot be read
	var all [][]string
	var block []string
	for line := range strings.Lines(string(text)) {
		line, _, _ = strings.Cut(line, "//")
		fields := strings.Fields(strings.Replace(strings.ReplaceAll(line, `"`, ""), "(", " (", 1))
		switch {
		case len(fields) == 2 && fields[1] == "(":
			block = fields[:1]
		case len(fields) == 1 && fields[0] == ")":
			block = nil
		case len(block)+len(fields) >= 2:
			all = append(all, slices.Concat(block, fields))
		}
	}
	return all
}

// of returns the module that holds dir, or nil.
func (ms modules) of(dir string) *module {
	for {
		if m := ms.byDir[dir]; m != nil || dir == path.Dir(dir) {
			return m
		}
		dir = path.Dir(dir)
	}
}

// folders returns where an import from module m may lead, in order of preference.
// A module of this repository stands in for its published versions: the importer
// will meet a change to it sooner or later.
func (ms modules) folders(m *module, importPath string) []string {
	var dirs []string
	for prefix := importPath; prefix != path.Dir(prefix); prefix = path.Dir(prefix) {
		rest := importPath[len(prefix):]
		if dir, ok := ms.locate(m, prefix); ok {
			dirs = append(dirs, path.Join(dir, rest))
		}
	}
	if dir, ok := ms.locate(m, "std"); ok {
		dirs = append(dirs, path.Join(dir, importPath))
	}
	// Without a go.mod, a path is the repository's address followed by a folder.
	if host, rest, _ := strings.Cut(importPath, "/"); m == nil && strings.Contains(host, ".") {
		for ; rest != ""; _, rest, _ = strings.Cut(rest, "/") {
			dirs = append(dirs, rest)
		}
	}
	return dirs
}

// locate returns the folder of the module that m knows as modulePath.
func (ms modules) locate(m *module, modulePath string) (dir string, ok bool) {
	if m != nil {
		if m.path == modulePath {
			return m.dir, true
		}
		if dir, ok := m.local[modulePath]; ok {
			return dir, true
		}
	}
	if same := ms.byPath[modulePath]; len(same) == 1 {
		return same[0].dir, true
	}
	return "", false
}

// related reports whether a value from one module can reach code in the other.
func (ms modules) related(a, b *module) bool {
	return a == b || a == nil || b == nil || ms.uses(a, b) || ms.uses(b, a)
}

func (ms modules) uses(a, b *module) bool {
	dir, _ := ms.locate(a, b.path)
	_, local := a.local[b.path]
	return dir == b.dir && (local || b.path == "std" || slices.Contains(a.requires, b.path))
}
