package graph

import (
	"path"

	"github.com/byleave/byleave/internal/graph/lang"
	"github.com/byleave/byleave/internal/graph/lang/golang"
)

// Binaries tells what is compiled into a test's binary. A test of Go or Rust cannot
// run what is not, though it calls an interface that the code implements.
type Binaries struct {
	root   string
	paths  []string
	units  map[string]units           // by language
	linked map[string]map[string]bool // by a test's language and unit
}

// units are the packages or crates of one language, each named by its folder.
type units interface {
	Of(file string) string
	Uses(unit string, tests bool) []string
}

// NewBinaries returns the binaries of the files at paths, in the work tree at root.
func NewBinaries(root string, paths []string) *Binaries {
	return &Binaries{root: root, paths: paths, units: map[string]units{}, linked: map[string]map[string]bool{}}
}

// Lacks reports whether the binary of a test file is known not to hold another file.
func (b *Binaries) Lacks(test, file string) bool {
	language := lang.Of(test)
	u := b.unitsOf(language)
	if u == nil || lang.Of(file) != language {
		return false
	}
	own := u.Of(test)
	key := path.Join(language, own)
	if b.linked[key] == nil {
		linked := map[string]bool{own: true}
		for queue := u.Uses(own, true); len(queue) > 0; queue = queue[1:] {
			if !linked[queue[0]] {
				linked[queue[0]] = true
				queue = append(queue, u.Uses(queue[0], false)...)
			}
		}
		b.linked[key] = linked
	}
	return !b.linked[key][u.Of(file)]
}

func (b *Binaries) unitsOf(language string) units {
	if b.units[language] == nil {
		switch language {
		case "go":
			b.units[language] = golang.NewPackages(SourcesOf(b.root, b.paths, language))
		case "rust":
			b.units[language] = readCrates(SourcesOf(b.root, b.paths, language))
		}
	}
	return b.units[language]
}
