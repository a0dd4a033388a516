package query

import (
	"fmt"
	"io"
	"slices"

	"github.com/byleave/byleave/internal/checkout"
	"github.com/byleave/byleave/internal/collision"
	"github.com/byleave/byleave/internal/text"
)

// A CollisionsResult is where the work tree and its neighbours get in each other's way.
type CollisionsResult struct{ collision.Report }

// Collisions compares the work tree with the other work trees and the fetched branches.
func Collisions(c *checkout.Checkout) (CollisionsResult, error) {
	report, err := collision.Find(c, collision.MaxTime)
	return CollisionsResult{report}, err
}

// Show lists the collisions by neighbour.
func (r CollisionsResult) Show(w io.Writer, s Style) {
	// A conflict within a symbol says that both change it.
	shown := slices.DeleteFunc(slices.Clone(r.Collisions), func(c collision.Collision) bool {
		return c.Kind == collision.SameSymbol && slices.ContainsFunc(r.Collisions, func(other collision.Collision) bool {
			return other.Kind == collision.Conflict && other.With == c.With && other.Symbol == c.Symbol
		})
	})
	compared := text.Count(len(r.Neighbours), "neighbour")
	switch {
	case len(shown) > 0:
		fmt.Fprintf(w, "%s, among %s with unlanded work.\n", s.Red(text.Count(len(shown), "collision")), compared)
	case len(r.Incomplete) > 0:
		fmt.Fprintf(w, "No collisions found with %s, but not all could be compared.\n", compared)
	case len(r.Neighbours) > 0:
		fmt.Fprintf(w, "No collisions with %s.\n", compared)
	default:
		fmt.Fprintln(w, "No collisions: no other work tree or recently fetched branch has unlanded work of its own.")
	}
	for _, n := range r.Neighbours {
		with := slices.DeleteFunc(slices.Clone(shown), func(c collision.Collision) bool { return c.With != n.Name })
		section(w, s, "With "+n.String(), with, 10, collision.Collision.String)
	}
	section(w, s, "Not compared", r.Incomplete, 10, text.Line)
}
