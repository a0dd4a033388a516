package git

import (
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
)

// The attributes under which git may store a file as anything but its bytes.
var (
	filterAttributes  = []string{"filter", "ident", "working-tree-encoding"}
	lineEndAttributes = []string{"text", "eol", "crlf"}
)

// attributeFiles reads the work tree's attributes just well enough to know when
// git need not be asked. Whatever it does not understand could apply.
type attributeFiles struct {
	root    string
	shared  []string          // the files that bear on every path
	unknown bool              // git reads attributes from a tree
	texts   map[string]string // by file, once read
}

func (r *Repo) attributeFiles() *attributeFiles {
	return &attributeFiles{
		root:    r.git.Root,
		shared:  []string{filepath.Join(r.git.Common, "info", "attributes"), r.git.Settings.AttributesFile, "/etc/gitattributes"},
		unknown: r.git.Settings.AttributesTree || r.git.Getenv("GIT_ATTR_SOURCE") != "",
		texts:   map[string]string{},
	}
}

// maySet reports whether any line could give a file one of the attributes.
func (a *attributeFiles) maySet(file string, attributes []string) bool {
	sources := slices.Clone(a.shared)
	for dir := file; dir != path.Dir(dir); {
		dir = path.Dir(dir)
		sources = append(sources, filepath.Join(a.root, dir, ".gitattributes"))
	}
	return a.unknown || slices.ContainsFunc(sources, func(source string) bool {
		for line := range strings.Lines(a.read(source)) {
			if words := strings.Fields(line); len(words) > 1 && setsAny(words[1:], attributes) && mayMatch(words[0], file) {
				return true
			}
		}
		return false
	})
}

func (a *attributeFiles) read(file string) string {
	text, ok := a.texts[file]
	if !ok {
		data, _ := os.ReadFile(file) // most folders have none
		text = strings.TrimPrefix(string(data), "\ufeff")
		a.texts[file] = text
	}
	return text
}

func setsAny(settings, attributes []string) bool {
	return slices.ContainsFunc(settings, func(setting string) bool {
		name, _, _ := strings.Cut(setting, "=")
		return slices.Contains(attributes, name)
	})
}

// mayMatch compares only the last element of the pattern, in any letter case.
func mayMatch(pattern, file string) bool {
	if strings.HasPrefix(pattern, "#") {
		return false
	}
	if strings.ContainsAny(pattern, `"[?\`) { // a quoted pattern, a macro, or one in which bytes and characters differ
		return true
	}
	matched, err := path.Match(strings.ToLower(path.Base(pattern)), strings.ToLower(path.Base(file)))
	return matched || err != nil
}
