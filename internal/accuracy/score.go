package main

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/byleave/byleave/internal/graph"
	"github.com/byleave/byleave/internal/graph/lang"
)

// A ratio is so many out of so many.
type ratio struct{ hits, all int }

func (r *ratio) add(hit bool) {
	r.all++
	if hit {
		r.hits++
	}
}

func (r ratio) String() string {
	if r.all == 0 {
		return "none"
	}
	return fmt.Sprintf("%.4f (%d of %d)", float64(r.hits)/float64(r.all), r.hits, r.all)
}

// A score is how the graph compares with an oracle.
type score struct {
	precision  [lang.Confirmed + 1]ratio
	excusable  [lang.Confirmed + 1]int // false references to names that the oracle could not resolve
	recall     ratio                   // of confirmed and likely references
	implements ratio                   // precision of the interfaces that types are said to satisfy
	skipped    int                     // the oracle's references that touch vendored or generated files
	details    []string
	// The precision of confirmed references and the recall, of those with a component at either end.
	componentPrecision, componentRecall ratio
}

func compare(g *graph.Graph, t *truth) *score {
	s := &score{}
	claims := map[pair]lang.Confidence{}
	for e := range g.Edges() {
		p := pair{id{e.From.Path, e.From.Name}, id{e.To.Path, e.To.Name}}
		if e.Relation == lang.Implements {
			if t.implements != nil {
				s.judgeImplements(t, p)
				continue
			}
			if k := e.From.Kind; k == lang.Method || k == lang.Field || k == lang.Function {
				continue // an override does not name what it overrides
			}
		}
		if !t.bySymbol {
			p.user.name = ""
		}
		if t.scores(p) {
			claims[p] = max(claims[p], e.Confidence)
		}
	}
	for p, confidence := range claims {
		s.precision[confidence].add(t.uses[p])
		if confidence == lang.Confirmed && p.hasComponent() {
			s.componentPrecision.add(t.uses[p])
		}
		if t.uses[p] || confidence == lang.Potential {
			continue
		}
		note := ""
		if t.unknown[id{p.user.path, p.decl.name[strings.LastIndexByte(p.decl.name, '.')+1:]}] {
			s.excusable[confidence]++
			note = " (unknown to the oracle)"
		}
		s.detail("false "+confidence.String(), p, note)
	}
	for p := range t.uses {
		if !t.scores(p) {
			continue
		}
		// A file that could not be parsed is still listed, and its misses count.
		if g.Lookup(p.user.path, "") == nil || g.Lookup(p.decl.path, "") == nil {
			s.skipped++
			continue
		}
		confidence, claimed := claims[p]
		s.recall.add(confidence > lang.Potential)
		if p.hasComponent() {
			s.componentRecall.add(confidence > lang.Potential)
		}
		if !claimed {
			s.detail("missed", p, "")
		} else if confidence == lang.Potential {
			s.detail("missed", p, " (potential)")
		}
	}
	slices.Sort(s.details)
	return s
}

func (p pair) hasComponent() bool { return isComponent(p.user.path) || isComponent(p.decl.path) }

// scores reports whether the oracle has a say on p.
func (t *truth) scores(p pair) bool {
	return t.universe[p.decl] && t.files[p.user.path] && p.user != p.decl && (t.bySymbol || p.user.path != p.decl.path)
}

func (s *score) judgeImplements(t *truth, p pair) {
	if holds, known := t.implements(p); known {
		s.implements.add(holds)
		if !holds {
			s.detail("false implements", p, "")
		}
	}
}

func (s *score) detail(what string, p pair, note string) {
	s.details = append(s.details, fmt.Sprintf("%s %s <- %s%s", what, p.decl, p.user, note))
}

func (s *score) print(out io.Writer, verbose bool) error {
	if s.recall.all == 0 {
		return errors.New("the oracle found no references, so there is nothing to score")
	}
	if verbose {
		fmt.Fprintln(out, strings.Join(s.details, "\n"))
	}
	fmt.Fprintln(out, "precision of confirmed:        ", s.precision[lang.Confirmed])
	fmt.Fprintln(out, "recall of confirmed and likely:", s.recall)
	fmt.Fprintln(out, "precision of likely:           ", s.precision[lang.Likely])
	fmt.Fprintln(out, "precision of potential:        ", s.precision[lang.Potential])
	if s.componentRecall.all > 0 {
		fmt.Fprintf(out, "with a component at either end: precision %s, recall %s\n", s.componentPrecision, s.componentRecall)
	}
	if s.implements.all > 0 {
		fmt.Fprintln(out, "precision of likely implements:", s.implements)
	}
	confirmed := s.excusable[lang.Confirmed]
	likely := s.excusable[lang.Likely]
	if confirmed+likely > 0 {
		fmt.Fprintf(out, "counted as false, though the oracle could not resolve the name: %d confirmed, %d likely\n", confirmed, likely)
	}
	if s.skipped > 0 {
		fmt.Fprintf(out, "left out, being from or to vendored or generated files: %d references\n", s.skipped)
	}
	return nil
}
