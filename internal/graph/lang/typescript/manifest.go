//go:build cgo

package typescript

import (
	"bytes"
	"cmp"
	"encoding/json"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/tailscale/hujson"
)

// readJSON decodes as much of a manifest as fits into v. One that is missing or
// malformed gives nothing, and the imports that need it count as foreign.
func (l *layout) readJSON(name string, v any) {
	if !slices.Contains(l.project.Manifests(), name) {
		return
	}
	data, err := l.project.Read(name)
	if err != nil {
		return
	}
	// Standardize works in place, and wants a line comment to end.
	data = append(bytes.Clone(bytes.TrimPrefix(data, []byte("\ufeff"))), '\n')
	if data, err = hujson.Standardize(data); err == nil {
		_ = json.Unmarshal(data, v) // a field of another type stays empty
	}
}

// An npmPackage is a package.json.
type npmPackage struct {
	dir                         string
	Name                        string
	Source, Types, Module, Main string
	Exports, Imports            entryPoints
}

func (l *layout) readPackages() (packages []npmPackage) {
	for _, name := range l.project.Manifests() {
		if path.Base(name) == "package.json" {
			p := npmPackage{dir: path.Dir(name)}
			l.readJSON(name, &p)
			packages = append(packages, p)
		}
	}
	// Of two packages that are equally near, the one less deeply buried counts.
	slices.SortStableFunc(packages, func(a, b npmPackage) int { return cmp.Compare(len(a.dir), len(b.dir)) })
	return packages
}

// targets returns the files that may serve a subpath, best first.
func (p *npmPackage) targets(subpath string) []string {
	targets := p.Exports.targets(subpath)
	if subpath != "." {
		return append(targets, subpath)
	}
	return slices.DeleteFunc(append(targets, p.Source, p.Module, p.Main, p.Types, "index"), func(s string) bool { return s == "" })
}

// entryPoints maps subpath patterns to their targets under any condition.
type entryPoints map[string][]string

func (e *entryPoints) UnmarshalJSON(data []byte) error {
	value, err := hujson.Parse(data)
	*e = entryPoints{}
	e.collect(".", value.Value)
	return err
}

func (e entryPoints) collect(subpath string, value hujson.ValueTrimmed) {
	switch v := value.(type) {
	case hujson.Literal:
		if v.Kind() == '"' {
			e[subpath] = append(e[subpath], v.String())
		}
	case *hujson.Array:
		for _, element := range v.Elements {
			e.collect(subpath, element.Value)
		}
	case *hujson.Object:
		for _, m := range v.Members {
			if key, _ := m.Name.Value.(hujson.Literal); strings.IndexAny(key.String(), ".#") == 0 {
				e.collect(key.String(), m.Value.Value)
			} else {
				e.collect(subpath, m.Value.Value)
			}
		}
	}
}

// targets returns those of the pattern that matches spec most closely.
func (e entryPoints) targets(spec string) (targets []string) {
	if exact, ok := e[spec]; ok {
		return slices.Clone(exact)
	}
	longest := -1
	for _, pattern := range slices.Sorted(maps.Keys(e)) {
		prefix, suffix, wild := strings.Cut(pattern, "*")
		rest, hasPrefix := strings.CutPrefix(spec, prefix)
		middle, hasSuffix := strings.CutSuffix(rest, suffix)
		if wild && hasPrefix && hasSuffix && len(prefix) > longest {
			longest = len(prefix)
			targets = nil
			for _, target := range e[pattern] {
				targets = append(targets, strings.ReplaceAll(target, "*", middle))
			}
		}
	}
	return targets
}

// aliases are the baseUrl and paths that a tsconfig.json ends up with.
type aliases struct {
	baseURL   string
	paths     entryPoints
	pathsDir  string // of the file that set paths
	configDir string // of the file that extends all the others
}

// locate returns the path for a setting that is relative to dir.
func (a aliases) locate(dir, setting string) string {
	if rest, ok := strings.CutPrefix(setting, "${configDir}"); ok {
		return path.Join(a.configDir, rest)
	}
	return path.Join(dir, setting)
}

func (a aliases) targets(spec string) []string {
	targets := a.paths.targets(spec)
	for i, target := range targets {
		targets[i] = a.locate(cmp.Or(a.baseURL, a.pathsDir), target)
	}
	if a.baseURL != "" {
		targets = append(targets, path.Join(a.baseURL, spec))
	}
	return targets
}

// aliasesFor returns the aliases of the nearest folder that has a tsconfig.json
// or jsconfig.json. Files such as tsconfig.app.json beside it come second.
func (l *layout) aliasesFor(dir string) []aliases {
	if known, ok := l.configs.Load(dir); ok {
		return known.([]aliases)
	}
	var main, variants []aliases
	for _, name := range l.project.Manifests() {
		switch base := path.Base(name); {
		case path.Dir(name) != dir:
		case base == "tsconfig.json", base == "jsconfig.json":
			main = append(main, l.readConfig(name, aliases{configDir: dir}, nil))
		case strings.HasPrefix(base, "tsconfig."):
			variants = append(variants, l.readConfig(name, aliases{configDir: dir}, nil))
		}
	}
	found := append(main, variants...)
	if main == nil && dir != "." {
		found = append(found, l.aliasesFor(path.Dir(dir))...)
	}
	l.configs.Store(dir, found)
	return found
}

// readConfig returns a with the settings of one file and of those it extends.
func (l *layout) readConfig(name string, a aliases, extending []string) aliases {
	const maxExtends = 8
	if len(extending) > maxExtends || slices.Contains(extending, name) {
		return a
	}
	var config struct {
		Extends         entryPoints // a string or a list, which it holds under "."
		CompilerOptions struct {
			BaseURL *string
			Paths   map[string][]string
		}
	}
	l.readJSON(name, &config)
	dir := path.Dir(name)
	for _, spec := range config.Extends["."] {
		parent := path.Join(dir, spec)
		if p, subpath := l.packageFor(dir, spec); p != nil {
			parent = path.Join(p.dir, subpath)
		}
		if !strings.HasSuffix(parent, ".json") {
			a = l.readConfig(path.Join(parent, "tsconfig.json"), a, append(extending, name))
			parent += ".json"
		}
		a = l.readConfig(parent, a, append(extending, name))
	}
	if base := config.CompilerOptions.BaseURL; base != nil {
		a.baseURL = a.locate(dir, *base)
	}
	if paths := config.CompilerOptions.Paths; paths != nil {
		a.paths = paths
		a.pathsDir = dir
	}
	return a
}
