package ci

import (
	"github.com/byleave/byleave/internal/graph"
	"github.com/byleave/byleave/internal/landing"
	"github.com/byleave/byleave/internal/query"
)

// draw pictures what depends on the symbols that the change touches. The picture
// is for the reviewer, and a failure to draw it is only a remark.
func (r *Report) draw(l *landing.Landing) {
	var roots []graph.Symbol
	for _, f := range l.Files {
		if f.Created() || !graph.Wanted(f.Path) {
			continue
		}
		touches, err := f.Touched()
		var g *graph.Graph
		if err == nil && len(touches) > 0 {
			g, err = l.Graph()
		}
		if err != nil {
			r.remark("cannot draw the blast radius: " + err.Error())
			return
		}
		for _, touch := range touches {
			roots = append(roots, g.Lookup(f.Path, touch.Name)...)
		}
	}
	if len(roots) > 0 {
		g, _ := l.Graph() // the roots came from it
		r.Picture = query.Mermaid(g, roots...)
	}
}
