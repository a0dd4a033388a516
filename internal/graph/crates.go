package graph

import (
	"cmp"
	"path"

	"github.com/pelletier/go-toml/v2"

	"github.com/byleave/byleave/internal/graph/lang"
)

// crates are Rust's [units], as their manifests tie them together.
type crates struct {
	byDir  map[string]cargoManifest
	byName map[string][]string // folders; also by what a workspace renames a package to
	// unsure is set if a manifest could not be read. Any crate may then use any other.
	unsure bool
}

type cargoManifest struct {
	Package   struct{ Name string }
	Workspace cargoDependencies
	Target    map[string]cargoDependencies
	cargoDependencies
}

// In cargoDependencies, a value is a version or a table.
type cargoDependencies struct {
	Normal map[string]any `toml:"dependencies"`
	Dev    map[string]any `toml:"dev-dependencies"`
}

func packageName(key string, dependency any) string {
	table, _ := dependency.(map[string]any)
	name, _ := table["package"].(string)
	return cmp.Or(name, key)
}

func readCrates(s lang.Sources) *crates {
	c := &crates{byDir: map[string]cargoManifest{}, byName: map[string][]string{}}
	for _, file := range s.Manifests() {
		var m cargoManifest
		src, err := s.Read(file)
		if err != nil || toml.Unmarshal(src, &m) != nil {
			c.unsure = true
		}
		c.byDir[path.Dir(file)] = m
		c.byName[m.Package.Name] = append(c.byName[m.Package.Name], path.Dir(file))
	}
	for _, m := range c.byDir {
		for key, dependency := range m.Workspace.Normal {
			if name := packageName(key, dependency); name != key {
				c.byName[key] = append(c.byName[key], c.byName[name]...)
			}
		}
	}
	return c
}

func (c *crates) Of(file string) string {
	for dir := path.Dir(file); dir != "." && !c.unsure; dir = path.Dir(dir) {
		if _, ok := c.byDir[dir]; ok {
			return dir
		}
	}
	return "."
}

func (c *crates) Uses(dir string, tests bool) (dirs []string) {
	add := func(dependencies map[string]any) {
		for key, dependency := range dependencies {
			dirs = append(dirs, c.byName[packageName(key, dependency)]...)
		}
	}
	tables := []cargoDependencies{c.byDir[dir].cargoDependencies}
	for _, table := range c.byDir[dir].Target {
		tables = append(tables, table)
	}
	for _, table := range tables {
		add(table.Normal)
		if tests {
			add(table.Dev)
		}
	}
	return dirs
}
