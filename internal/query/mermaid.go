package query

import (
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/byleave/byleave/internal/graph"
	"github.com/byleave/byleave/internal/graph/lang"
	"github.com/byleave/byleave/internal/text"
)

// The limits of a picture, beyond which nobody can read it.
const (
	maxPictureRoots = 10
	maxPictureNodes = 30
	maxLabel        = 100
)

// Mermaid draws the nearest dependents of roots as a flowchart, without a code
// fence. Arrows lead from a dependent to what it depends on, and are dotted where
// that is only likely. Tests and potential dependents are left out.
func Mermaid(g *graph.Graph, roots ...graph.Symbol) string {
	return flowchart(g.Blast(roots...), roots)
}

func flowchart(blast graph.Blast, roots []graph.Symbol) string {
	dependents := slices.DeleteFunc(blast.Dependents, func(d graph.Dependent) bool { return !d.Counts() })
	var b strings.Builder
	b.WriteString("flowchart RL\n")
	ids := map[string]string{}
	node := func(s graph.Symbol, class string) string {
		if ids[s.String()] == "" {
			ids[s.String()] = fmt.Sprint("n", len(ids))
			label := mermaidText(s.Path)
			if s.Name != "" {
				label = mermaidText(s.Name) + "<br/>" + label
			}
			fmt.Fprintf(&b, "  %s[\"%s\"]%s\n", ids[s.String()], label, class)
		}
		return ids[s.String()]
	}
	// Where not all roots fit, those with the nearest dependents come first.
	var ordered []graph.Symbol
	for _, d := range dependents {
		if d.Depth == 1 && len(roots) > maxPictureRoots {
			ordered = append(ordered, d.Via)
		}
	}
	for _, s := range append(ordered, roots...) {
		if len(ids) < maxPictureRoots {
			node(s, ":::root")
		}
	}
	rest := 0
	for _, d := range dependents {
		to := ids[d.Via.String()]
		arrow := "-->"
		if to == "" || len(ids) >= maxPictureNodes {
			rest++
			continue
		}
		if d.Confidence == lang.Likely {
			arrow = "-.->"
		}
		from := node(d.Symbol, "")
		fmt.Fprintf(&b, "  %s %s|%s| %s\n", from, arrow, d.Relation, to)
	}
	if rest > 0 {
		fmt.Fprintf(&b, "  more([\"and %s\"])\n", text.Count(rest, "more dependent"))
	}
	if blast.LowerBound != "" {
		fmt.Fprintf(&b, "  bound([\"%s\"])\n", mermaidText("a lower bound: "+blast.LowerBound))
	}
	b.WriteString("  classDef root stroke:#d73a49,stroke-width:3px\n")
	return b.String()
}

// mermaidText returns s for a quoted label. All but plain characters become
// entities, since a label may hold HTML and Markdown, and a line may end a fence.
func mermaidText(s string) string {
	var b strings.Builder
	for _, r := range text.Cut(text.Line(s), maxLabel) {
		if unicode.IsLetter(r) || unicode.IsDigit(r) || strings.ContainsRune(" ./-", r) {
			b.WriteRune(r)
		} else {
			fmt.Fprintf(&b, "#%d;", r)
		}
	}
	return b.String()
}
