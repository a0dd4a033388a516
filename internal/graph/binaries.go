package graph

import (
	"fmt"
	"maps"
	"path"
	"slices"

	"github.com/byleave/byleave/internal/cache"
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
	uses   map[string][]string        // the answers of units so far
}

// units are the packages or crates of one language, each named by its folder.
type units interface {
	Of(file string) string
	Uses(unit string, tests bool) []string
}

// NewBinaries returns the binaries of the files at paths, in the work tree at root.
func NewBinaries(root string, paths []string) *Binaries {
	return &Binaries{root: root, paths: paths, units: map[string]units{}, linked: map[string]map[string]bool{}, uses: map[string][]string{}}
}

// Cached calls ask, with what b has read kept in the file at cachePath for as long
// as stamp stays the same.
func (b *Binaries) Cached(cachePath, stamp string, ask func()) {
	data, fresh := cache.Load(cachePath, stamp)
	for _, entry := range cache.GetList(cache.NewDecoder(data), (*cache.Decoder).Texts) {
		if fresh && len(entry) > 0 {
			b.uses[entry[0]] = entry[1:]
		}
	}
	known := len(b.uses)
	ask()
	if len(b.uses) == known {
		return
	}
	var e cache.Encoder
	cache.PutList(&e, slices.Collect(maps.Keys(b.uses)), func(e *cache.Encoder, key string) {
		e.Texts(append([]string{key}, b.uses[key]...))
	})
	_ = cache.Store(cachePath, stamp, e.String()) // the next question reads the files again
}

func (b *Binaries) usesOf(language, unit string, tests bool) []string {
	key := fmt.Sprint(language, tests, unit)
	if _, known := b.uses[key]; !known {
		b.uses[key] = slices.Compact(slices.Sorted(slices.Values(b.unitsOf(language).Uses(unit, tests))))
	}
	return b.uses[key]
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
		for queue := slices.Clone(b.usesOf(language, own, true)); len(queue) > 0; queue = queue[1:] {
			if !linked[queue[0]] {
				linked[queue[0]] = true
				queue = append(queue, b.usesOf(language, queue[0], false)...)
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
