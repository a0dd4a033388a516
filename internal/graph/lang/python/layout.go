//go:build cgo

package python

import (
	"path"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/byleave/byleave/internal/graph/lang"
	"github.com/byleave/byleave/internal/graph/lang/script"
)

// A layout finds the file that a module's name stands for. sys.path is known
// only at run time, so it goes by where packages lie. A namespace package, which
// has no __init__.py, is given the path that one would have.
type layout struct {
	files []string
	// homes lists, for each top-level package, the folders that hold one.
	homes func() map[string][]string
	asked lang.Lookups // by one call of resolve or submodule
}

// conftestPrefix and a number n name the nth conftest.py above a file.
const conftestPrefix = "conftest "

func newLayout(p lang.Project) *layout {
	l := &layout{files: p.Files(), asked: lang.Lookups{}}
	l.homes = sync.OnceValue(l.findHomes)
	return l
}

// asking returns a layout that notes its lookups in asked.
func (l *layout) asking(asked lang.Lookups) *layout {
	return &layout{files: l.files, homes: l.homes, asked: asked}
}

func homeLookup(top string) lang.Lookup { return lang.LookupOf('h', "", top) }

func (l *layout) resolve(from, spec string) string {
	dir := path.Dir(from)
	if n, ok := strings.CutPrefix(spec, conftestPrefix); ok {
		return l.conftest(from, n)
	}
	name := strings.TrimLeft(spec, ".")
	relative := strings.ReplaceAll(name, ".", "/")
	if up := len(spec) - len(name) - 1; up >= 0 {
		return l.find([]string{path.Join(dir, strings.Repeat("../", up))}, relative)
	}
	switch name {
	case "typing", "typing_extensions", "collections", "collections.abc", "contextlib", "contextvars", "copy", "dataclasses", "abc", "enum":
		return script.PreludePath
	}
	top, _, _ := strings.Cut(name, ".")
	return l.find(l.roots(dir, top), relative)
}

func (l *layout) submodule(parent, name string) string {
	if !strings.HasPrefix(path.Base(parent), "__init__.") {
		return ""
	}
	return l.find([]string{path.Dir(parent)}, name)
}

// find returns the module under the first root that has it.
func (l *layout) find(roots []string, relative string) string {
	for _, root := range roots {
		for _, suffix := range [...]string{"/__init__.py", ".py", "/__init__.pyi", ".pyi"} {
			if file := path.Clean(path.Join(root, relative) + suffix); l.has(file) && (relative != "" || suffix[0] == '/') {
				return file
			}
		}
	}
	for _, root := range roots {
		dir := path.Join(root, relative) + "/"
		l.asked[script.PathLookup(dir)] = true
		if dir == "./" || script.HasFolder(l.files, dir) {
			return path.Join(dir, "__init__.py")
		}
	}
	return ""
}

func (l *layout) has(file string) bool {
	l.asked[script.PathLookup(file)] = true
	_, ok := slices.BinarySearch(l.files, file)
	return ok
}

func (l *layout) isPackage(dir string) bool { return l.has(path.Join(dir, "__init__.py")) }

// roots returns the folders in which code in dir may find a top-level name,
// nearest first: those above it that are not packages, their src, and then
// wherever else the project keeps such a package.
func (l *layout) roots(dir, top string) (roots []string) {
	for up := dir; ; up = path.Dir(up) {
		if !l.isPackage(up) || up == "." {
			roots = append(roots, up, path.Join(up, "src"))
		}
		if up == "." {
			break
		}
	}
	l.asked[homeLookup(top)] = true
	homes := l.homes()[top]
	if len(homes) == 0 || isStandard(top) {
		return roots
	}
	homes = slices.Clone(homes)
	slices.SortStableFunc(homes, func(a, b string) int { return sharedFolders(b, dir) - sharedFolders(a, dir) })
	return append(roots, homes...)
}

func sharedFolders(a, b string) (n int) {
	x := strings.Split(a, "/")
	y := strings.Split(b, "/")
	for n < min(len(x), len(y)) && x[n] == y[n] {
		n++
	}
	return n
}

func (l *layout) findHomes() map[string][]string {
	homes := map[string][]string{}
	add := func(home, name string) {
		if !slices.Contains(homes[name], home) {
			homes[name] = append(homes[name], home)
		}
	}
	for _, file := range l.files {
		if before, after, ok := strings.Cut(file, "/src/"); ok && !l.isPackage(before+"/src") {
			top, _, _ := strings.Cut(after, "/")
			add(before+"/src", strings.TrimSuffix(top, ".py"))
		} else if dir := path.Dir(file); path.Base(file) == "__init__.py" && !l.isPackage(path.Dir(dir)) {
			add(path.Dir(dir), path.Base(dir))
		}
	}
	return homes
}

// isStandard reports whether a name is that of a standard module which projects
// also like for their own folders. A far-off folder of that name is not meant.
func isStandard(name string) bool {
	switch name {
	case "abc", "array", "ast", "asyncio", "calendar", "cmd", "code", "csv", "datetime", "email", "enum", "html", "http",
		"io", "json", "locale", "logging", "math", "os", "platform", "queue", "random", "re", "secrets", "select", "signal",
		"socket", "ssl", "string", "sys", "test", "time", "token", "types", "unittest", "uuid", "warnings", "xml":
		return true
	}
	return false
}

// conftest returns the nth conftest.py in the folders from a file's upward.
func (l *layout) conftest(from, nth string) string {
	n, _ := strconv.Atoi(nth) // the translator wrote it
	for dir := path.Dir(from); ; dir = path.Dir(dir) {
		if file := path.Join(dir, "conftest.py"); file != from && l.has(file) {
			n--
			if n < 0 {
				return file
			}
		}
		if dir == "." {
			return ""
		}
	}
}
