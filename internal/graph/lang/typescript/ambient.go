//go:build cgo

package typescript

import (
	"iter"
	"path"
	"slices"
	"strings"
	"unicode"

	"github.com/byleave/byleave/internal/graph/lang/markup"
	"github.com/byleave/byleave/internal/graph/lang/script"
)

// nuxtAbove returns the config of the Nuxt application or layer that a folder is in, or nil.
func (l *layout) nuxtAbove(dir string) *toolConfig {
	for c := range l.configsAbove(dir) {
		if c.nuxt {
			return c
		}
	}
	return nil
}

// sourceDir returns the folder of an application's own code. Which that is
// depends on the files that there are.
func (l *layout) sourceDir(c *toolConfig) string {
	if c.sourceDir != "" {
		return c.sourceDir
	}
	app := path.Join(c.dir, "app")
	for file := range l.filesIn(app) {
		if !strings.HasPrefix(path.Base(file), "router.options.") { // which Nuxt 3 has there
			return app
		}
	}
	return c.dir
}

// nuxtTarget returns the path for a specifier that starts with one of Nuxt's aliases, or "".
func (l *layout) nuxtTarget(dir, spec string) string {
	alias, rest, _ := strings.Cut(spec, "/")
	if !slices.Contains([]string{"~", "@", "~~", "@@", "#shared", "#server"}, alias) {
		return ""
	}
	c := l.nuxtAbove(dir)
	switch {
	case c == nil:
		return ""
	case alias[0] == '#':
		return path.Join(c.dir, alias[1:], rest)
	case len(alias) == 2:
		return path.Join(c.dir, rest)
	}
	l.asked[script.AnyPath()] = true
	return path.Join(l.sourceDir(c), rest)
}

// filesIn yields the source files under a folder, at any depth.
func (l *layout) filesIn(dir string) iter.Seq[string] {
	prefix := strings.TrimPrefix(dir+"/", "./")
	return func(yield func(string) bool) {
		files := l.project.Files()
		i, _ := slices.BinarySearch(files, prefix)
		for i < len(files) && strings.HasPrefix(files[i], prefix) && yield(files[i]) {
			i++
		}
	}
}

// A side is the server's or the browser's half of an application.
type side struct {
	config *toolConfig
	server bool
}

// ambient implements [script.Dialect.Ambient].
func (l *layout) ambient(from string) *script.Ambient {
	c := l.nuxtAbove(path.Dir(from))
	if c == nil {
		return l.pluginAmbient(path.Dir(from))
	}
	s := side{config: c, server: within(from, path.Join(c.dir, "server")) || within(from, path.Join(l.sourceDir(c), "server"))}
	if outer := l.nuxtAbove(path.Dir(c.dir)); outer != nil && slices.Contains(l.layersOf(outer), c) {
		s.config = outer
	}
	return l.ambientOn(s)
}

// pluginAmbient returns what a plugin of Vite imports into the files of a folder, or nil.
func (l *layout) pluginAmbient(dir string) *script.Ambient {
	for c := range l.configsAbove(dir) {
		if len(c.importDirs) > 0 {
			return l.ambientOn(side{config: c})
		}
	}
	return nil
}

func (l *layout) ambientOn(s side) *script.Ambient {
	known, ok := l.ambients.Load(s)
	if !ok {
		known, _ = l.ambients.LoadOrStore(s, l.autoImports(s))
	}
	return known.(*script.Ambient)
}

// layersOf returns an application and the local layers that it extends, the one that wins first.
func (l *layout) layersOf(app *toolConfig) []*toolConfig {
	layers := []*toolConfig{app}
	for i := 0; i < len(layers); i++ {
		dirs := slices.Clone(layers[i].layers)
		for _, name := range l.project.Manifests() {
			if dir := path.Dir(name); path.Dir(dir) == path.Join(layers[i].dir, "layers") {
				dirs = append(dirs, dir)
			}
		}
		for _, dir := range dirs {
			if c := l.configIn(dir); c != nil && c.nuxt && !slices.Contains(layers, c) {
				layers = append(layers, c)
			}
		}
	}
	return layers
}

func (l *layout) autoImports(s side) *script.Ambient {
	a := &script.Ambient{Defaults: map[string]string{}, Library: vueLibrary}
	offer := func(name, file string) {
		if a.Defaults[name] == "" {
			a.Defaults[name] = file
		}
	}
	for _, layer := range l.layersOf(s.config) {
		for _, pattern := range l.importPatterns(layer, s.server) {
			for file := range l.scan(pattern) {
				a.Modules = append(a.Modules, file)
				offer(markup.Camel(moduleName(file)), file)
			}
		}
		components := path.Join(l.sourceDir(layer), "components")
		for file := range l.filesIn(components) {
			if layer.nuxt && !s.server && !strings.HasSuffix(file, ".d.ts") {
				name := componentName(file[len(components)+1:])
				offer(name, file)
				offer("Lazy"+name, file)
			}
		}
	}
	return a
}

// importPatterns returns where a layer keeps what is imported by itself.
func (l *layout) importPatterns(c *toolConfig, server bool) (patterns []string) {
	if !c.nuxt {
		for _, dir := range c.importDirs {
			patterns = append(patterns, path.Join(c.dir, dir))
		}
		return patterns
	}
	source := l.sourceDir(c)
	patterns = []string{path.Join(c.dir, "shared/utils"), path.Join(c.dir, "shared/types")}
	if server {
		return append(patterns, path.Join(c.dir, "server/utils/**"), path.Join(source, "server/utils/**"))
	}
	for _, dir := range append([]string{"composables", "composables/*/index", "utils", "utils/*/index", "stores"}, c.importDirs...) {
		patterns = append(patterns, path.Join(source, strings.TrimLeft(dir, "~@")))
	}
	return patterns
}

// scan yields the scripts that a pattern names: a file, those right in a folder,
// or those that match, whatever their extension. "**" takes all below it.
func (l *layout) scan(pattern string) iter.Seq[string] {
	fixed, _, _ := strings.Cut(pattern, "*")
	deep := strings.Contains(pattern, "**")
	base, _, _ := strings.Cut(path.Base(pattern), ".")
	stem := path.Join(path.Dir(pattern), base)
	return func(yield func(string) bool) {
		for file := range l.filesIn(path.Dir(fixed)) {
			named, _ := path.Match(stem, strings.TrimSuffix(file, path.Ext(file))) // a malformed pattern matches nothing
			inside, _ := path.Match(pattern, path.Dir(file))
			if (deep || named || inside && fixed == pattern) && markup.FrameworkOf(file) == "" && !yield(file) {
				return
			}
		}
	}
}

// moduleName returns a file's name up to its first dot, or for an index its folder's.
func moduleName(file string) string {
	name, _, _ := strings.Cut(path.Base(file), ".")
	if strings.EqualFold(name, "index") {
		return path.Base(path.Dir(file))
	}
	return name
}

// componentName returns Nuxt's name for a file under components: the words of its
// folders and its own, less the folders that its name repeats.
func componentName(file string) string {
	for _, unprefixed := range [...]string{"global/", "islands/"} {
		file = strings.TrimPrefix(file, unprefixed)
	}
	dir, base := path.Split(file)
	stem, _, _ := strings.Cut(base, ".")
	if strings.EqualFold(stem, "index") {
		stem = ""
	}
	prefix := words(dir)
	own := words(stem)
	for i := range prefix {
		if repeated := prefix[i:]; len(repeated) <= len(own) && slices.EqualFunc(repeated, own[:len(repeated)], strings.EqualFold) {
			prefix = prefix[:i]
			break
		}
	}
	return strings.Join(append(prefix, own...), "")
}

// words splits a name at its separators and capitals, and gives each word a capital.
func words(name string) (list []string) {
	for part := range strings.FieldsFuncSeq(name, func(r rune) bool { return strings.ContainsRune("/-_. ", r) }) {
		start := 0
		for i := 1; i < len(part); i++ {
			isUpper := func(i int) bool { return i < len(part) && unicode.IsUpper(rune(part[i])) }
			if isUpper(i) && (!isUpper(i-1) || i+1 < len(part) && unicode.IsLower(rune(part[i+1]))) {
				list = append(list, markup.Capital(part[start:i]))
				start = i
			}
		}
		list = append(list, markup.Capital(part[start:]))
	}
	return list
}

// indexNamesakes lists the Vue files by the tag that their names suggest.
func (l *layout) indexNamesakes() map[string][]string {
	files := map[string][]string{}
	for _, file := range l.project.Files() {
		if markup.FrameworkOf(file) == markup.Vue {
			name := strings.Join(words(moduleName(file)), "")
			files[name] = append(files[name], file)
		}
	}
	return files
}

// namesakes implements [script.Dialect.Namesakes]. Those in the file's own package hide the rest.
func (l *layout) namesakes(from, name string) []string {
	all := l.vueFiles()[name]
	if all == nil {
		all = l.vueFiles()[strings.TrimPrefix(name, "Lazy")]
	}
	p := l.nearest(path.Dir(from), func(p *npmPackage) bool { return within(from, p.dir) })
	own := slices.DeleteFunc(slices.Clone(all), func(file string) bool { return p == nil || !within(file, p.dir) })
	if len(own) > 0 {
		return own
	}
	return all
}
