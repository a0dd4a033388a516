//go:build cgo

package typescript

import (
	"cmp"
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/byleave/byleave/internal/graph/lang"
	"github.com/byleave/byleave/internal/graph/lang/script"
)

// A layout finds the source file that a module specifier names. Nothing has been
// built or installed, so it goes by the sources and manifests alone.
type layout struct {
	project  lang.Project
	packages func() []npmPackage
	vueFiles func() map[string][]string
	configs  *sync.Map    // folder → []aliases
	tools    *sync.Map    // folder → *toolConfig
	ambients *sync.Map    // side → *script.Ambient
	asked    lang.Lookups // by one call of resolve
}

func newLayout(p lang.Project) *layout {
	l := &layout{project: p, configs: &sync.Map{}, tools: &sync.Map{}, ambients: &sync.Map{}}
	l.vueFiles = sync.OnceValue(l.indexNamesakes)
	l.packages = sync.OnceValue(l.readPackages)
	return l
}

// resolve implements [script.Dialect.Resolve].
func (l *layout) resolve(from, spec string, asked lang.Lookups) string {
	own := *l
	own.asked = asked
	return own.find(from, spec)
}

func (l *layout) find(from, spec string) string {
	dir := path.Dir(from)
	if spec == "." || spec == ".." || strings.HasPrefix(spec, "./") || strings.HasPrefix(spec, "../") {
		if base := path.Base(spec); base == "." || base == ".." || strings.HasSuffix(spec, "/") {
			return l.folder(path.Join(dir, spec))
		}
		return l.module(path.Join(dir, spec))
	}
	for _, target := range l.aliased(dir, spec) {
		if file := l.module(target); file != "" {
			return file
		}
	}
	if strings.HasPrefix(spec, "#") {
		p := l.nearest(dir, func(p *npmPackage) bool { return within(dir, p.dir) })
		return l.entry(p, func() []string { return p.Imports.targets(spec) })
	}
	p, subpath := l.packageFor(dir, spec)
	return l.entry(p, func() []string { return p.targets(subpath) })
}

// aliased returns the paths that a specifier may be short for, best first.
func (l *layout) aliased(dir, spec string) (targets []string) {
	for _, a := range l.aliasesFor(dir) {
		targets = append(targets, a.targets(spec)...)
	}
	for c := range l.configsAbove(dir) {
		targets = append(targets, c.aliases.targets(spec)...)
	}
	if target := l.nuxtTarget(dir, spec); target != "" {
		targets = append(targets, target)
	}
	if within(spec, "$lib") { // SvelteKit's, in the nearest folder that has one
		for at, last := dir, ""; at != last; at, last = path.Dir(at), at {
			targets = append(targets, path.Join(at, "src/lib", spec[len("$lib"):]))
		}
	}
	return targets
}

// module returns the source file for a path that may lack its extension, or
// have the one that compiling would give it.
func (l *layout) module(name string) string {
	if file := l.file(name); file != "" {
		return file
	}
	return l.folder(name)
}

func (l *layout) file(name string) string {
	stem := name
	switch ext := path.Ext(name); ext {
	case ".vue", ".svelte", ".astro":
		return l.first(name, "", ".ts", ".js")
	case ".js", ".jsx":
		stem = strings.TrimSuffix(name, ext)
	case ".mjs", ".cjs":
		stem = strings.TrimSuffix(name, ext)
		return l.first(stem, ext[:2]+"ts", ext, ".d"+ext[:2]+"ts")
	}
	if file := l.first(stem, ".ts", ".tsx", ".js", ".jsx", ".d.ts"); file != "" {
		return file
	}
	return l.first(name, "", ".mts", ".mjs", ".cts", ".cjs", ".vue")
}

func (l *layout) folder(dir string) string {
	if file := l.file(path.Join(dir, "index")); file != "" {
		return file
	}
	p := l.nearest(dir, func(p *npmPackage) bool { return p.dir == dir })
	return l.entry(p, func() []string { return p.targets(".") })
}

func (l *layout) first(stem string, extensions ...string) string {
	l.asked[script.PathLookup(stem)] = true
	for _, ext := range extensions {
		if _, ok := slices.BinarySearch(l.project.Files(), stem+ext); ok {
			return stem + ext
		}
	}
	return ""
}

// entry returns the source of the first of a package's targets that has one.
// A target is usually built, so dist/esm/a/b.js is also sought as a/b under src
// and under the package's own folder.
func (l *layout) entry(p *npmPackage, targets func() []string) string {
	if p == nil {
		return ""
	}
	for _, target := range targets() {
		target = path.Clean(target)
		for _, ext := range [...]string{".d.ts", ".d.mts", ".d.cts", ".mjs", ".cjs"} {
			target = strings.TrimSuffix(target, ext)
		}
		rest := target
		for more := true; more; {
			for _, name := range [...]string{path.Join(p.dir, "src", rest), path.Join(p.dir, rest)} {
				if file := cmp.Or(l.file(name), l.file(path.Join(name, "index"))); file != "" {
					return file
				}
			}
			_, rest, more = strings.Cut(rest, "/")
			more = more && isBuilt(target)
		}
	}
	return ""
}

func isBuilt(target string) bool {
	switch top, _, _ := strings.Cut(target, "/"); top {
	case "dist", "build", "lib", "out", "es", "esm", "cjs", "types":
		return true
	}
	return false
}

// packageFor splits a specifier into a package of the project, if it names one,
// and a subpath such as "." or "./utils".
func (l *layout) packageFor(dir, spec string) (*npmPackage, string) {
	p := l.nearest(dir, func(p *npmPackage) bool { return p.Name != "" && within(spec, p.Name) })
	if p == nil {
		return nil, ""
	}
	return p, "." + spec[len(p.Name):]
}

// nearest returns the matching package that shares the most folders with dir.
func (l *layout) nearest(dir string, match func(*npmPackage) bool) *npmPackage {
	packages := l.packages()
	var found []*npmPackage
	for i := range packages {
		if match(&packages[i]) {
			found = append(found, &packages[i])
		}
	}
	for ; len(found) > 0; dir = path.Dir(dir) {
		if i := slices.IndexFunc(found, func(p *npmPackage) bool { return within(p.dir, dir) }); i >= 0 {
			return found[i]
		}
	}
	return nil
}

// within reports whether name is dir or lies under it.
func within(name, dir string) bool {
	rest, ok := strings.CutPrefix(name, dir)
	return dir == "." || ok && (rest == "" || rest[0] == '/')
}
