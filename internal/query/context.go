package query

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/byleave/byleave/internal/checkout"
	"github.com/byleave/byleave/internal/graph"
	"github.com/byleave/byleave/internal/graph/lang"
	"github.com/byleave/byleave/internal/scope"
	"github.com/byleave/byleave/internal/text"
)

// The budgets of [Context], in tokens.
const (
	minBudget     = 200
	DefaultBudget = 4000
	maxBudget     = 100_000
)

const (
	// bytesPerToken errs on the safe side: source code has nearer four.
	bytesPerToken   = 3
	maxTask         = 16 << 10
	maxExcerpts     = 60
	maxRelated      = 8
	maxCommentLines = 12 // lines of comment above a symbol
)

// A ContextResult is the source that is relevant to a task, most relevant first.
type ContextResult struct {
	Budget   int          `json:"budget"`
	Tokens   int          `json:"tokens"` // an estimate for the whole answer, as text or as JSON
	Files    []LikelyFile `json:"files"`
	Excerpts []Excerpt    `json:"excerpts"`
	Related  []string     `json:"related"` // the next best symbols, whose source did not fit
	// HistoryGap says why earlier commits could not all be used as evidence.
	HistoryGap string       `json:"history_gap,omitempty"`
	Unread     graph.Unread `json:"unread,omitempty"`
}

// An Excerpt is a symbol's source, and what to know before changing it.
type Excerpt struct {
	Symbol     string       `json:"symbol"`
	Kind       lang.Kind    `json:"kind"`
	Line       int          `json:"line"` // on which Source starts
	EndLine    int          `json:"end_line"`
	Link       string       `json:"link,omitempty"` // how it relates to a better match
	HighImpact bool         `json:"high_impact,omitempty"`
	Protection []Protection `json:"protection,omitempty"`
	Rules      []string     `json:"rules,omitempty"`
	Declared   []ClaimView  `json:"declared,omitempty"` // by other open tasks
	Source     string       `json:"source"`
	Omitted    int          `json:"omitted_lines,omitempty"` // at the end

	path string
}

// Context returns the source most relevant to a task, described in words or by
// its symbols, within a budget of tokens.
func Context(c *checkout.Checkout, task string, budget int) (ContextResult, error) {
	task = strings.TrimSpace(task)
	switch {
	case task == "" || len(task) > maxTask:
		return ContextResult{}, fmt.Errorf("describe the task in a few words, and at most %d bytes, or name a symbol", maxTask)
	case budget < minBudget || budget > maxBudget:
		return ContextResult{}, fmt.Errorf("the budget is %d tokens, and must be from %d to %d", budget, minBudget, maxBudget)
	}
	FetchLogs(c)
	g, report, err := c.WorkGraph()
	if err != nil {
		return ContextResult{}, err
	}
	named, err := namedIn(c, g, task)
	if err != nil {
		return ContextResult{}, err
	}
	history := readPast(c)
	s := newSearch(g, c.Repo.Root(), task, named, history)
	r := ContextResult{Budget: budget, Tokens: budget, Files: []LikelyFile{}, Excerpts: []Excerpt{}, Related: []string{}}
	r.HistoryGap = history.gap
	r.Unread = report.Unread[:min(len(report.Unread), budget/minBudget)] // the commonest kinds, in a small budget
	r.addFiles(s.likelyFiles(history, c.WorkPaths()))
	if err := r.addMatches(c, g, s.rank(named)); err != nil {
		return ContextResult{}, err
	}
	r.Tokens = r.size()
	return r, g.Err()
}

// addFiles gives the list of files at most a quarter of the budget.
func (r *ContextResult) addFiles(files []LikelyFile) {
	for _, f := range files {
		r.Files = append(r.Files, f)
		if r.size() > r.Budget/4 {
			r.Files = r.Files[:len(r.Files)-1]
			return
		}
	}
}

func (r *ContextResult) addMatches(c *checkout.Checkout, g *graph.Graph, matches []*match) error {
	var leftOut []string
	for _, m := range matches[:min(len(matches), maxExcerpts)] {
		if slices.ContainsFunc(r.Excerpts, func(e Excerpt) bool { return e.overlaps(m.Symbol) }) {
			continue
		}
		// Once a few have not fitted, any that still fits is too small to be useful.
		if len(leftOut) < 3 {
			e, err := excerpt(c, g, m)
			if err != nil {
				return err
			}
			if r.addExcerpt(e) {
				continue
			}
		}
		leftOut = append(leftOut, m.String())
	}
	for _, symbol := range leftOut[:min(len(leftOut), maxRelated)] {
		r.Related = append(r.Related, symbol)
		if r.size() > r.Budget {
			r.Related = r.Related[:len(r.Related)-1]
		}
	}
	return nil
}

// namedIn returns the symbols that a task names directly: by its whole text, or by
// a word that is written as code.
func namedIn(c *checkout.Checkout, g *graph.Graph, task string) (named []graph.Symbol, err error) {
	fields := strings.Fields(task)
	for _, field := range fields[:min(len(fields), 200)] {
		word := strings.TrimRight(strings.Trim(field, "`'\"(),;?!"), ".:()`")
		if len(fields) > 1 && !strings.ContainsAny(word, "_./:") && field[0] != '`' && len(words(word)) < 2 {
			continue
		}
		_, found, err := resolve(c, word)
		switch {
		case err != nil && len(fields) == 1 && strings.Contains(word, "::"):
			return nil, err
		case err != nil:
			found, _ = g.Find(word) // every symbol with the name
		case found[0].Name == "":
			found = g.File(found[0].Path)
		}
		named = append(named, found...)
	}
	return named, nil
}

func (e Excerpt) overlaps(s graph.Symbol) bool {
	return e.path == s.Path && s.Line <= e.EndLine-e.Omitted && e.Line <= s.EndLine
}

func excerpt(c *checkout.Checkout, g *graph.Graph, m *match) (Excerpt, error) {
	source, err := readSource(c.Repo.Root(), m.Path)
	if err != nil {
		return Excerpt{}, err
	}
	p, _, err := policyOf(c)
	if err != nil {
		return Excerpt{}, err
	}
	e := Excerpt{Symbol: m.String(), Kind: m.Kind, Link: m.why, HighImpact: g.HighImpact(m.Symbol, p.Sensitivity()), path: m.Path}
	lines := strings.Split(source, "\n")
	e.Line, e.EndLine = extent(lines, m.Symbol)
	e.Line = max(e.Line, min(m.Line, e.EndLine)-maxCommentLines)
	e.Source = strings.Join(lines[e.Line-1:e.EndLine], "\n")

	x, err := Explain(c, m.Path)
	if errors.Is(err, checkout.ErrNoPolicy) {
		return e, nil
	}
	elsewhere := func(item string) bool {
		it, err := scope.Parse(item)
		return err == nil && !covers(it, m.Path, m.Name)
	}
	e.Protection = slices.DeleteFunc(x.Protection, func(p Protection) bool { return p.Symbol != "" && elsewhere(p.Symbol) })
	e.Declared = slices.DeleteFunc(x.Declared, func(d ClaimView) bool { return elsewhere(d.Scope) })
	e.Declared = e.Declared[:min(len(e.Declared), 5)]
	for _, rule := range x.Rules[:min(len(x.Rules), 10)] {
		e.Rules = append(e.Rules, rule.ID)
	}
	return e, err
}

// addExcerpt adds as much of an excerpt as there is room for. The first may take half
// of the budget and any other a fifth, and a little is kept for related symbols.
func (r *ContextResult) addExcerpt(e Excerpt) bool {
	share := r.Budget / 5
	least := 6
	if len(r.Excerpts) == 0 {
		share = r.Budget / 2
		least = 1
	}
	lines := strings.Split(e.Source, "\n")
	for n := len(lines); n >= min(least, len(lines)); n -= 1 + n/10 {
		e.Source = strings.Join(lines[:n], "\n")
		e.Omitted = len(lines) - n
		if len(e.Source) > share*bytesPerToken {
			continue
		}
		r.Excerpts = append(r.Excerpts, e)
		if r.size() <= r.Budget-min(r.Budget/20, 100) {
			return true
		}
		r.Excerpts = r.Excerpts[:len(r.Excerpts)-1]
	}
	return false
}

// size estimates the tokens of the answer in the longer of its two forms.
func (r ContextResult) size() int {
	var shown, encoded bytes.Buffer
	r.Show(&shown, Style{})
	enc := json.NewEncoder(&encoded)
	enc.SetEscapeHTML(false)
	enc.SetIndent("", "  ")
	_ = enc.Encode(r) // strings and numbers always encode
	return (max(shown.Len(), encoded.Len()) + bytesPerToken - 1) / bytesPerToken
}

// Show writes the result as text.
func (r ContextResult) Show(w io.Writer, s Style) {
	if len(r.Excerpts)+len(r.Related) == 0 {
		fmt.Fprintln(w, "No symbol matches. Try the words that the code would use, or a symbol's name.")
	} else {
		fmt.Fprintf(w, "%s, most relevant first; about %d of %d tokens, at %d bytes each.\n",
			text.Count(len(r.Excerpts), "symbol"), r.Tokens, r.Budget, bytesPerToken)
	}
	if r.HistoryGap != "" {
		fmt.Fprintf(w, "Ranked with little history: %s.\n", r.HistoryGap)
	}
	showUnread(w, r.Unread)
	section(w, s, "Files likely to change", r.Files, len(r.Files), func(f LikelyFile) string { return s.noted(f.Path, f.Why) })
	for _, e := range r.Excerpts {
		e.show(w, s)
	}
	section(w, s, "Also relevant", r.Related, maxRelated, text.Line)
}

func (e Excerpt) show(w io.Writer, s Style) {
	about := fmt.Sprintf("%s, lines %d-%d", e.Kind, e.Line, e.EndLine)
	if e.HighImpact {
		about += ", high-impact"
	}
	if e.Link != "" {
		about += ", " + text.Line(e.Link)
	}
	fmt.Fprintf(w, "\n%s (%s)\n", s.Bold(text.Line(e.Symbol)), about)
	for _, p := range e.Protection {
		fmt.Fprintf(w, "%s (%s): a change needs %s from %s\n", s.Red("protected"), oneLine(cmp.Or(p.Reason, "no reason given"), 160),
			text.Count(p.Threshold, "grant"), text.Line(cmp.Or(text.List(p.Approvers, "or"), "an approver")))
	}
	if len(e.Rules) > 0 {
		fmt.Fprintln(w, "rules:", text.Line(strings.Join(e.Rules, ", ")))
	}
	for _, d := range e.Declared {
		fmt.Fprintf(w, "%s by %s for task %s: %s\n", s.Yellow("declared"), oneLine(d.Owner, 40), text.Short(d.Task), oneLine(d.Title, 100))
	}
	// The indent keeps a line of source from being taken for byleave's own output.
	fmt.Fprintln(w, " ", text.Lines(e.Source, "  "))
	if e.Omitted > 0 {
		fmt.Fprintln(w, " ", s.Dim("… "+text.Count(e.Omitted, "more line")))
	}
}
