package graph

import (
	"cmp"
	"context"
	"slices"
	"sync"

	"github.com/byleave/byleave/internal/graph/lang"
)

// A Tree is the files over which a change is laid.
type Tree struct {
	open func(context.Context) (*indexer, error)
}

// Tree returns the work tree, with its index and cache to read. The index may be
// out of date, or missing, which only costs time.
func (o Options) Tree() Tree { return Tree{open: o.open} }

// TreeOf returns the files at paths, as for [Build].
func TreeOf(paths []string, read func(path string) ([]byte, error)) Tree {
	return Tree{open: func(ctx context.Context) (*indexer, error) { return newStrictIndexer(ctx, paths, read), nil }}
}

// A Side is one of the two versions in a [Comparison].
type Side int

// The sides.
const (
	Base Side = iota
	Result
)

// An Edit gives a file's content on each [Side]. It is nil where there is no file.
type Edit struct {
	Path    string
	Content [2][]byte
}

// A Comparison is two versions of a tree. It is held in memory, parses and
// resolves only what it is asked about, and writes nothing.
type Comparison struct {
	x       *indexer
	files   [2][]*file // by Side, and then by path
	used    []*language
	ballast []byte                        // see ballastSize
	words   map[*language]lang.Vocabulary // of the suspects
}

// Checked reports whether the file at path is a source or a manifest in a language
// whose references a [Comparison] can check.
func Checked(path string) bool {
	l, _ := classify(path)
	if l == nil {
		return false
	}
	_, checks := parser(l.name).(lang.Checker)
	return checks
}

// Compare lays edits over a tree. The caller closes the result.
func Compare(ctx context.Context, tree Tree, edits []Edit) (*Comparison, error) {
	x, err := tree.open(ctx)
	if err != nil {
		return nil, err
	}
	c := &Comparison{x: x, words: map[*language]lang.Vocabulary{}}
	edited := map[string]bool{}
	for _, e := range edits {
		l, manifest := classify(e.Path)
		if !Checked(e.Path) {
			continue
		}
		edited[e.Path] = true
		if !slices.Contains(c.used, l) {
			c.used = append(c.used, l)
		}
		for side, content := range e.Content {
			if content != nil {
				c.files[side] = append(c.files[side], &file{record: record{path: e.Path}, language: l, manifest: manifest, given: content})
			}
		}
	}
	given := slices.Concat(c.files[:]...)
	shared := slices.DeleteFunc(x.files, func(f *file) bool { return edited[f.path] || !slices.Contains(c.used, f.language) })
	x.files = shared
	if len(shared) > tiny {
		c.ballast = make([]byte, ballastSize)
	}
	if x.old != nil {
		given = append(given, x.restamp()...)
	}
	lang.Each(len(given), func(i int) { x.examine(given[i]) })
	shared = slices.DeleteFunc(shared, func(f *file) bool { return f.absent })
	for side := range c.files {
		c.files[side] = append(c.files[side], shared...)
		slices.SortFunc(c.files[side], func(a, b *file) int { return cmp.Compare(a.path, b.path) })
	}
	x.files = c.files[Result]
	if err := c.Err(); err != nil {
		c.Close()
		return nil, err
	}
	return c, nil
}

// Close releases the index and the cache.
func (c *Comparison) Close() {
	if c.x.cancel != nil {
		c.x.cancel(nil)
	}
	c.x.store.close()
	if c.x.old != nil {
		_ = c.x.old.Close() // it was only read
	}
}

// Err says why the answers so far cannot be trusted, if they cannot.
func (c *Comparison) Err() error { return context.Cause(c.x.ctx) }

// Suspects returns the files of the result in which a reference may have stopped working.
func (c *Comparison) Suspects() (paths []string) {
	for _, l := range c.used {
		result := c.x.project(l, c.files[Result])
		c.markStale(result)
		suspects := result.threatenedSince(c.x.project(l, c.files[Base]))
		c.words[l] = suspects.Words
		for _, i := range suspects.Files {
			paths = append(paths, result.paths[i])
		}
	}
	return paths
}

// markStale marks the files whose lookups in the index may be those of neither side.
func (c *Comparison) markStale(result *project) {
	if c.x.old == nil {
		for _, f := range result.sources {
			f.stale = true
		}
		return
	}
	// Where the index agrees with the base, comparing the two sides says it all.
	var indexed []*file
	known := map[string]bool{}
	for _, f := range c.x.indexed() {
		known[f.path] = true
		if base := findFile(c.files[Base], f.path); base != nil && base.surface == f.surface {
			f = findFile(c.files[Result], f.path)
		}
		if f != nil {
			indexed = append(indexed, f)
		}
	}
	for _, f := range result.files {
		if !known[f.path] && findFile(c.files[Base], f.path) == nil {
			indexed = append(indexed, f)
		}
	}
	slices.SortFunc(indexed, func(a, b *file) int { return cmp.Compare(a.path, b.path) })
	for _, i := range result.affectedSince(c.x.project(result.language, indexed)) {
		result.sources[i].stale = true
	}
}

// threatenedSince returns the sources in which a reference that worked in an
// earlier version may not.
func (p *project) threatenedSince(before *project) lang.Suspects {
	changes, comparable := p.changesSince(before)
	narrower, narrows := parser(p.language.name).(lang.Narrower)
	if comparable && narrows {
		return narrower.Threatened(lang.Diff{Before: before, After: p, Changes: changes, Askers: p.askers})
	}
	// An edit within a surface may still break the references of its own file.
	files := p.affectedSince(before)
	for i, f := range p.sources {
		if f.given != nil {
			files = append(files, i)
		}
	}
	slices.Sort(files)
	return lang.Suspects{Files: slices.Compact(files)}
}

// Sites checks those of the files that one side has, less any that are generated.
// After [Comparison.Suspects], it may pass over code that cannot have broken.
func (c *Comparison) Sites(side Side, paths []string) map[string][]lang.Site {
	var mu sync.Mutex
	sites := map[string][]lang.Site{}
	for _, l := range c.used {
		p := c.x.project(l, c.files[side])
		var files []int
		for _, path := range paths {
			if i, ok := slices.BinarySearch(p.paths, path); ok {
				files = append(files, i)
			}
		}
		if files == nil {
			continue
		}
		parser(l.name).(lang.Checker).Check(p, lang.Suspects{Files: files, Words: c.words[l]}, func(file int, found []lang.Site) {
			if src, err := p.Read(p.paths[file]); err != nil || lang.Generated(src) || minified(p.paths[file], src) {
				return
			}
			mu.Lock()
			defer mu.Unlock()
			sites[p.paths[file]] = found
		})
	}
	return sites
}

// Read returns the text of a file on one side, or nil if it has none.
func (c *Comparison) Read(side Side, path string) []byte {
	f := findFile(c.files[side], path)
	if f == nil {
		return nil
	}
	src, _, _ := c.x.reread(f) // a failure is the comparison's, or the file has just gone
	return src
}

// Declares reports whether one side has a symbol.
func (c *Comparison) Declares(side Side, s lang.Symbol) bool {
	f := findFile(c.files[side], s.Path)
	named := func(d lang.Decl) bool { return d.Name == s.Name }
	return f != nil && (s.Name == "" || slices.ContainsFunc(c.x.unitOf(f).Decls, named))
}

// HasGap reports whether some of a file on one side could not be read.
func (c *Comparison) HasGap(side Side, path string) bool {
	f := findFile(c.files[side], path)
	return f != nil && !f.manifest && c.x.unitOf(f).Gap != ""
}
