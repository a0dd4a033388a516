package graph

import (
	"cmp"
	"io/fs"
	"slices"

	"github.com/byleave/byleave/internal/graph/lang"
)

// A project shows the files of one language to that language, as a [lang.Project].
type project struct {
	indexer          *indexer
	sources          []*file
	paths, manifests []string
}

func (p *project) Files() []string       { return p.paths }
func (p *project) Manifests() []string   { return p.manifests }
func (p *project) Unit(i int) *lang.Unit { return &p.indexer.unitOf(p.sources[i]).Unit }

func (p *project) ReportGap(file int, reason string) { p.sources[file].linkGap = reason }

func (p *project) Read(path string) ([]byte, error) {
	files := p.indexer.files
	i, ok := slices.BinarySearchFunc(files, path, func(f *file, path string) int { return cmp.Compare(f.path, path) })
	if !ok {
		return nil, &fs.PathError{Op: "read", Path: path, Err: fs.ErrNotExist}
	}
	src, _, err := p.indexer.reread(files[i])
	return src, err
}

// emit turns the references of one file into links. Generated files have no
// symbols, so references from and to them fall away here.
func (p *project) emit(file int, refs []lang.Ref) {
	f := p.sources[file]
	links := slices.Grow(f.links, len(refs))
	for _, r := range refs {
		from := p.number(file, r.From)
		to := p.number(r.File, r.To)
		if from < 0 || to < 0 || from == to {
			continue
		}
		a := newArc(to, r.Relation, r.Confidence)
		if r.Implicit {
			a |= arcImplicit
		}
		links = append(links, newLink(from, a))
	}
	slices.Sort(links)
	kept := links[:0]
	for i, l := range links {
		if i+1 == len(links) || !l.repeats(links[i+1]) {
			kept = append(kept, l)
		}
	}
	f.links = slices.Clone(kept)
	p.indexer.progress.add(1)
}

// number returns the number in the new index of a declaration, or -1.
func (p *project) number(file, decl int) int {
	if file < 0 || file >= len(p.sources) {
		return -1
	}
	f := p.sources[file]
	p.indexer.unitOf(f)
	s := f.symbol(decl)
	if s < 0 || s >= f.count {
		return -1
	}
	return f.first + s
}
