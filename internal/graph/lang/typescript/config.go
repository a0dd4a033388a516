//go:build cgo

package typescript

import (
	"cmp"
	"iter"
	"path"
	"slices"
	"strings"

	"github.com/byleave/byleave/internal/graph/lang/syntax"
)

// A toolConfig is what the config files of Vite, Svelte, Nuxt, Astro and Vue CLI
// in one folder plainly say. They are programs, and none is run. Paths are from
// the root of the repository.
type toolConfig struct {
	dir     string
	aliases entryPoints
	// importDirs hold what needs no import. They are relative to Nuxt's source folder, or else to dir.
	importDirs []string

	// The rest is Nuxt's.
	nuxt      bool
	sourceDir string // if it is set
	layers    []string
}

// configIn returns the config of a folder, or nil if it has none.
func (l *layout) configIn(dir string) *toolConfig {
	if known, ok := l.tools.Load(dir); ok {
		return known.(*toolConfig)
	}
	var c *toolConfig
	for _, name := range l.project.Manifests() {
		tool, _, isConfig := strings.Cut(path.Base(name), ".config.")
		if isConfig && path.Dir(name) == dir && path.Ext(name) != ".json" {
			c = cmp.Or(c, &toolConfig{dir: dir, aliases: entryPoints{}})
			l.readToolConfig(c, tool, name)
		}
	}
	known, _ := l.tools.LoadOrStore(dir, c)
	return known.(*toolConfig)
}

// configsAbove yields the configs of a folder and of those around it, nearest first.
func (l *layout) configsAbove(dir string) iter.Seq[*toolConfig] {
	return func(yield func(*toolConfig) bool) {
		for at := dir; ; at = path.Dir(at) {
			if c := l.configIn(at); c != nil && !yield(c) || at == path.Dir(at) {
				return
			}
		}
	}
}

func (l *layout) readToolConfig(c *toolConfig, tool, name string) {
	c.nuxt = c.nuxt || tool == "nuxt"
	if tool == "vue" {
		c.alias("@", "src")
	}
	src, err := l.project.Read(name)
	if err != nil {
		return
	}
	tree, err := grammarOf(name).Parse(src)
	if err != nil {
		return
	}
	known := constantsOf(tree.Root())
	for n := range tree.Root().Descendants() {
		if key, value := property(n); key != "" {
			c.set(ownerOf(n.Parent()), key, known.follow(value), known)
		}
	}
}

// ownerOf returns the property whose value an object is, or the plugin that it is given to.
func ownerOf(object syntax.Node) string {
	if object.Parent().Parent().Field("function").Text() == "AutoImport" { // unplugin-auto-import
		return "imports"
	}
	owner, _ := property(object.Parent())
	return owner
}

// set takes in one property of an object.
func (c *toolConfig) set(owner, key string, value syntax.Node, known constants) {
	switch {
	case key == "alias":
		for name, target := range properties(value) {
			c.alias(name, known.path(target))
		}
		for entry := range value.Children() { // [{ find, replacement }]
			c.alias(syntax.StringValue(propertyNamed(entry, "find")), known.path(propertyNamed(entry, "replacement")))
		}
	case owner == "files" && key == "lib":
		c.alias("$lib", known.path(value))
	case owner == "imports" && key == "dirs":
		c.importDirs = append(c.importDirs, known.paths(value)...)
	case owner == "" && key == "srcDir":
		c.sourceDir = path.Join(c.dir, known.path(value))
	case owner == "" && key == "extends":
		for _, layer := range known.paths(value) {
			c.layers = append(c.layers, path.Join(c.dir, layer))
		}
	}
}

// alias makes a name stand for a file, and for a folder at the start of a path.
func (c *toolConfig) alias(name, target string) {
	name = strings.TrimSuffix(strings.TrimSuffix(name, "*"), "/")
	if name == "" || target == "" {
		return
	}
	target = path.Join(c.dir, strings.TrimSuffix(target, "*"))
	c.aliases[name] = append(c.aliases[name], target)
	c.aliases[name+"/*"] = append(c.aliases[name+"/*"], target+"/*")
}

// constants holds the values of a file's variables, whatever their scope.
type constants map[string]syntax.Node

func constantsOf(root syntax.Node) constants {
	known := constants{}
	for n := range root.Descendants() {
		if n.Kind() == "variable_declarator" {
			known[n.Field("name").Text()] = bare(n.Field("value"))
		}
	}
	return known
}

func (known constants) follow(n syntax.Node) syntax.Node {
	if value, ok := known[n.Text()]; ok {
		return value
	}
	return n
}

// paths returns those in a list, or the one that n is.
func (known constants) paths(n syntax.Node) []string {
	paths := []string{known.path(n)}
	if n.Kind() == "array" {
		for element := range n.Children() {
			paths = append(paths, known.path(element))
		}
	}
	return slices.DeleteFunc(paths, func(p string) bool { return p == "" })
}

// path returns the path that n gives, from the config's folder, or "" if that is not plain.
func (known constants) path(n syntax.Node) string {
	steps := 64
	return known.evaluate(n, &steps)
}

// evaluate takes any call, such as resolve(__dirname, "src") or
// fileURLToPath(new URL("./src", import.meta.url)), to join its arguments.
func (known constants) evaluate(n syntax.Node, steps *int) string {
	*steps--
	switch n.Text() {
	case "__dirname", "__filename", "import.meta.dirname", "import.meta.url", "process.cwd()":
		return "."
	}
	var parts []syntax.Node
	switch n.Kind() {
	case "string", "string_fragment":
		return keyName(n)
	case "identifier", "shorthand_property_identifier":
		parts = []syntax.Node{known[n.Text()]}
	case "call_expression", "new_expression":
		parts = slices.Collect(n.Field("arguments").Children())
	case "member_expression":
		if n.Field("property").Text() == "pathname" {
			parts = []syntax.Node{n.First()}
		}
	case "template_string", "template_substitution", "binary_expression", "parenthesized_expression":
		parts = slices.Collect(n.Children())
	}
	joined := ""
	for _, part := range parts {
		if *steps < 0 {
			return ""
		}
		next := known.evaluate(part, steps)
		if next == "" {
			return ""
		}
		joined = path.Join(joined, next)
	}
	return joined
}

// property returns the name and the value of one in an object literal. It has no name if n is none.
func property(n syntax.Node) (name string, value syntax.Node) {
	switch n.Kind() {
	case "pair":
		return keyName(n.Field("key")), bare(n.Field("value"))
	case "shorthand_property_identifier":
		return n.Text(), n
	case "method_definition":
		return keyName(n.Field("name")), n
	}
	return "", syntax.Node{}
}

// properties yields those of an object literal.
func properties(object syntax.Node) iter.Seq2[string, syntax.Node] {
	return func(yield func(string, syntax.Node) bool) {
		for n := range object.Children() {
			if name, value := property(n); name != "" && !yield(name, value) {
				return
			}
		}
	}
}

func propertyNamed(object syntax.Node, wanted string) syntax.Node {
	for name, value := range properties(object) {
		if name == wanted {
			return value
		}
	}
	return syntax.Node{}
}
