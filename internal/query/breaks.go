package query

import (
	"fmt"
	"io"
	"slices"

	"github.com/byleave/byleave/internal/breaks"
	"github.com/byleave/byleave/internal/change"
	"github.com/byleave/byleave/internal/checkout"
	"github.com/byleave/byleave/internal/text"
)

// UntouchedCallers are the symbols that hold the breaks of one changed symbol.
type UntouchedCallers struct {
	Symbol  string     `json:"symbol"`
	Change  change.How `json:"change"`
	Callers []string   `json:"callers"`
}

// findBreaks lists the references that files break, by line and by caller.
func (a *impactBuilder) findBreaks(c *checkout.Checkout, files []*change.File) error {
	tree, err := c.WorkTree()
	if err != nil {
		return err
	}
	report, err := breaks.Find(c.Context(), tree, files, breaks.Options{Advice: true})
	a.Breaks = append([]breaks.Break{}, report.Breaks...)
	a.PossibleBreaks = append([]breaks.Break{}, report.Advice...)
	for _, group := range breaks.BySymbol(report.Breaks) {
		left := UntouchedCallers{Symbol: group[0].Symbol, Change: change.Signature}
		if exact, _ := a.now.Find(left.Symbol); len(exact) == 0 {
			left.Change = change.Deletion
		}
		for _, b := range group {
			if caller := a.symbolAt(b.Path, b.Line); !slices.Contains(left.Callers, caller) {
				left.Callers = append(left.Callers, caller)
			}
		}
		a.UntouchedCallers = append(a.UntouchedCallers, left)
	}
	return err
}

// symbolAt returns the innermost symbol around a line, or else its file.
func (a *impactBuilder) symbolAt(path string, line int) string {
	for _, s := range slices.Backward(a.now.File(path)) {
		if s.Line <= line && line <= s.EndLine {
			return s.String()
		}
	}
	return path
}

func showBreaks(w io.Writer, s Style, title string, list []breaks.Break) {
	section(w, s, title, breaks.BySymbol(list), 10, func(group []breaks.Break) string {
		lines := text.Line(group[0].Symbol)
		shown, rest := truncate(s, group, 5)
		for _, b := range shown {
			lines += fmt.Sprintf("\n    %s:%d  %s", text.Line(b.Path), b.Line, text.Line(b.Why))
		}
		if rest > 0 {
			lines += "\n    " + s.more(rest)
		}
		return lines
	})
}
