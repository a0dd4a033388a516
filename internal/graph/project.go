package graph

import (
	"cmp"
	"io/fs"
	"slices"

	"github.com/byleave/byleave/internal/graph/lang"
)

// A project shows one version of the files of one language to that language, as
// a [lang.Project].
type project struct {
	indexer          *indexer
	language         *language
	files            []*file // sorted by path
	sources          []*file // those that are not manifests
	paths, manifests []string
}

// project returns those of the sorted files that are in one language.
func (x *indexer) project(l *language, files []*file) *project {
	p := &project{indexer: x, language: l}
	for _, f := range files {
		if f.language != l {
			continue
		}
		p.files = append(p.files, f)
		if f.manifest || l.configures(f.path) {
			p.manifests = append(p.manifests, f.path)
		}
		if !f.manifest {
			p.sources = append(p.sources, f)
			p.paths = append(p.paths, f.path)
		}
	}
	return p
}

func (p *project) Files() []string       { return p.paths }
func (p *project) Manifests() []string   { return p.manifests }
func (p *project) Unit(i int) *lang.Unit { return &p.indexer.unitOf(p.sources[i]).Unit }

func (p *project) Read(path string) ([]byte, error) {
	f := findFile(p.files, path)
	if f == nil {
		return nil, &fs.PathError{Op: "read", Path: path, Err: fs.ErrNotExist}
	}
	src, _, err := p.indexer.reread(f)
	return src, err
}

// findFile returns the one of the sorted files that is at path, or nil.
func findFile(files []*file, path string) *file {
	i, ok := slices.BinarySearchFunc(files, path, func(f *file, path string) int { return cmp.Compare(f.path, path) })
	if !ok {
		return nil
	}
	return files[i]
}
