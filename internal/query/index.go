package query

import (
	"encoding/json"
	"fmt"
	"io"

	"github.com/byleave/byleave/internal/checkout"
	"github.com/byleave/byleave/internal/graph"
	"github.com/byleave/byleave/internal/graph/lang"
	"github.com/byleave/byleave/internal/text"
)

// An IndexResult is what the index holds, and what it lacks.
type IndexResult struct{ graph.Report }

// Index brings the work tree's index up to date.
func Index(c *checkout.Checkout) (IndexResult, error) {
	_, r, err := c.WorkGraph()
	r.Gaps = append([]graph.Gap{}, r.Gaps...)
	r.Off = append([]string{}, r.Off...)
	return IndexResult{r}, err
}

// Show writes the result as text.
func (x IndexResult) Show(w io.Writer, s Style) {
	fmt.Fprintf(w, "Indexed %s (%d parsed now): %s, %s.\n",
		text.Count(x.Files, "file"), x.Parsed, text.Count(x.Symbols, "symbol"), text.Count(x.Edges, "edge"))
	showUnread(w, x.Unread)
	for _, language := range x.Off {
		fmt.Fprintf(w, "%s is off: %v.\n", language, &graph.OffError{Language: language})
	}
	if x.Unsaved != "" {
		fmt.Fprintf(w, "The index could not be saved, so the hook will not see it: %s\n", text.Line(x.Unsaved))
	}
	section(w, s, "Not read in full, so counts of dependents are lower bounds", x.Gaps, 20, gapLine)
}

func gapLine(g graph.Gap) string { return text.Line(g.Path + ": " + text.Cut(g.Reason, 200)) }

// Dump writes every edge of the work tree's graph as a line of JSON.
func Dump(c *checkout.Checkout, w io.Writer) error {
	g, _, err := c.WorkGraph()
	if err != nil {
		return err
	}
	type edge struct {
		From       string          `json:"from"`
		To         string          `json:"to"`
		Kind       lang.Relation   `json:"kind"`
		Confidence lang.Confidence `json:"confidence"`
	}
	enc := json.NewEncoder(w)
	enc.SetEscapeHTML(false)
	for e := range g.Edges() {
		if err := enc.Encode(edge{From: e.From.String(), To: e.To.String(), Kind: e.Relation, Confidence: e.Confidence}); err != nil {
			return err
		}
	}
	return g.Err()
}
