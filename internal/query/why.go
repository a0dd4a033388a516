package query

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/byleave/byleave/grants"
	"github.com/byleave/byleave/internal/change"
	"github.com/byleave/byleave/internal/checkout"
	"github.com/byleave/byleave/internal/forge"
	"github.com/byleave/byleave/internal/graph/lang"
	"github.com/byleave/byleave/internal/judge"
	"github.com/byleave/byleave/internal/permit"
	"github.com/byleave/byleave/internal/scope"
	"github.com/byleave/byleave/internal/text"
	"github.com/byleave/byleave/refs"
)

// A WhyResult is a symbol's history. Its lists are newest first.
type WhyResult struct {
	Symbol  string     `json:"symbol"`
	Commits []Revision `json:"commits"`
	Reverts int        `json:"reverts"`
	Gaps    []string   `json:"gaps"` // why commits may be missing
	Tasks   []Task     `json:"tasks"`
	Grants  []Grant    `json:"grants"`

	places []lang.Symbol // every file and name that it has had, the present ones first
}

// A Revision is a commit that changed a symbol's tokens, moved it or renamed it.
type Revision struct {
	Commit      refs.ID    `json:"commit"`
	Time        time.Time  `json:"time"`
	Author      string     `json:"author"`
	Subject     string     `json:"subject"`
	Body        string     `json:"body,omitempty"` // the start of the rest of the message
	Change      change.How `json:"change"`
	Path        string     `json:"path"`
	MovedFrom   string     `json:"moved_from,omitempty"`
	RenamedFrom string     `json:"renamed_from,omitempty"`
	Revert      bool       `json:"revert"`
	Reverts     refs.ID    `json:"reverts,omitempty"`
	Tasks       []string   `json:"tasks,omitempty"`
}

// A Task is one that declared a symbol, or that one of its commits names.
type Task struct {
	ID       string `json:"id"`
	Title    string `json:"title"`
	Owner    string `json:"owner"`
	Open     bool   `json:"open"`
	Declared string `json:"declared,omitempty"` // the scope item that covers the symbol
	Reason   string `json:"reason,omitempty"`
}

// A Grant is one whose scope or pin covers a symbol.
type Grant struct {
	ID       string    `json:"id"`
	Task     string    `json:"task,omitempty"`
	Reason   string    `json:"reason,omitempty"`
	Pinned   bool      `json:"pinned"`
	Issued   time.Time `json:"issued"`
	Valid    bool      `json:"valid"` // it verifies now
	Approver string    `json:"approver,omitempty"`
	Problem  string    `json:"problem,omitempty"`
}

// Why returns the history of a symbol or file, up to HEAD.
func Why(c *checkout.Checkout, typed string) (WhyResult, error) {
	FetchLogs(c)
	_, found, err := resolve(c, typed)
	if err != nil {
		return WhyResult{}, err
	}
	s := WhyResult{Symbol: found[0].String(), Commits: []Revision{}, Gaps: []string{}, Tasks: []Task{}, Grants: []Grant{},
		places: []lang.Symbol{{Path: found[0].Path, Name: found[0].Name}}}
	for _, add := range []func(*checkout.Checkout) error{s.addCommits, s.addTasks, s.addGrants} {
		if err := add(c); err != nil {
			return WhyResult{}, err
		}
	}
	return s, nil
}

func (s *WhyResult) addCommits(c *checkout.Checkout) error {
	head, err := c.Repo.Ref("HEAD")
	if err != nil || head == "" {
		return err
	}
	t := history{repo: c.Repo.Repo, name: s.places[0].Name, versions: map[versionKey]version{}}
	if err := t.follow(head, s.places[0].Path); err != nil {
		return err
	}
	for i, step := range t.steps {
		_, body, _ := strings.Cut(step.Message, "\n")
		r := Revision{Commit: step.ID, Time: step.Time, Author: step.Author, Subject: text.Cut(strings.TrimSpace(step.Subject()), 200),
			Body: text.Cut(strings.TrimSpace(body), 600), Change: step.how(), Path: step.path, RenamedFrom: step.formerName}
		if step.from != step.path {
			r.MovedFrom = step.from
		}
		r.Reverts, r.Revert = t.reverted(i)
		if r.Revert {
			s.Reverts++
		}
		if step.from != "" {
			s.places = append(s.places, lang.Symbol{Path: step.from, Name: cmp.Or(step.formerName, s.places[len(s.places)-1].Name)})
		}
		if strings.Contains(strings.ToLower(step.Message), strings.ToLower(judge.TaskTrailer)) {
			if r.Tasks, err = permit.Trailers(c.Repo, cmp.Or(step.Parents...), step.ID); err != nil {
				return err
			}
		}
		s.Commits = append(s.Commits, r)
	}
	if t.truncated != "" {
		s.Gaps = append(s.Gaps, "the history is cut: "+t.truncated)
	}
	if t.unreadable > 0 {
		s.Gaps = append(s.Gaps, "the file could not be parsed before or after "+text.Count(t.unreadable, "commit"))
	}
	return nil
}

// covers reports whether an item names the symbol, a member of it, or anything
// that holds it.
func covers(it scope.Item, path, name string) bool {
	if it.Symbol == "" || name == "" {
		return it.Reaches(path)
	}
	return it.Path == path && (strings.HasPrefix(name+".", it.Symbol+".") || strings.HasPrefix(it.Symbol, name+"."))
}

func (s *WhyResult) coveredBy(it scope.Item) bool {
	return slices.ContainsFunc(s.places, func(p lang.Symbol) bool { return covers(it, p.Path, p.Name) })
}

func (s *WhyResult) addTasks(c *checkout.Checkout) error {
	b, err := c.Board()
	if err != nil {
		return err
	}
	tasks, err := b.Tasks()
	var named []string
	for _, r := range s.Commits {
		named = append(named, r.Tasks...)
	}
	for _, t := range slices.Backward(tasks) {
		task := Task{ID: t.ID, Title: t.Title, Owner: t.Owner, Open: t.Open(c.Now())}
		for _, d := range t.Declarations() {
			if s.coveredBy(d.Item) {
				task.Declared = d.Item.String()
				task.Reason = d.Reason
			}
		}
		if task.Declared != "" || slices.ContainsFunc(named, func(prefix string) bool { return strings.HasPrefix(t.ID, prefix) }) {
			s.Tasks = append(s.Tasks, task)
		}
	}
	return err
}

func (s *WhyResult) addGrants(c *checkout.Checkout) error {
	target, err := c.Target()
	if err != nil {
		return err
	}
	b, err := permit.ForTask(c, forge.Any, target, "", "")
	if errors.Is(err, checkout.ErrNoPolicy) {
		return nil
	} else if err != nil {
		return err
	}
	ids, err := b.Log.IDs()
	for _, id := range ids {
		e, err := b.Log.Entry(id)
		if err != nil {
			return err
		}
		if e == nil || !s.mentionedIn(e) {
			continue
		}
		st := e.Statement
		g := Grant{ID: id, Task: st.Task, Reason: cmp.Or(st.Reason, st.Title), Pinned: st.Pin != nil, Issued: st.Issued}
		var rejection *grants.Rejection
		if verified, err := b.Verify(e); errors.As(err, &rejection) {
			g.Problem = rejection.Cause
		} else {
			g.Valid = true
			g.Approver = verified.Approver()
		}
		s.Grants = append(s.Grants, g)
	}
	slices.SortFunc(s.Grants, func(a, b Grant) int { return cmp.Or(b.Issued.Compare(a.Issued), cmp.Compare(a.ID, b.ID)) })
	return err
}

func (s *WhyResult) mentionedIn(e *grants.Entry) bool {
	mentioned := slices.ContainsFunc(s.places, func(p lang.Symbol) bool { return e.Mentions(p.Path) })
	return mentioned && (e.Statement.Pin != nil || slices.ContainsFunc(e.Statement.Scope, func(item string) bool {
		it, err := scope.Parse(item)
		return err == nil && s.coveredBy(it)
	}))
}

// Show writes the result as text.
func (s WhyResult) Show(w io.Writer, style Style) {
	summary := text.Count(len(s.Commits), "commit") + " changed it"
	switch {
	case len(s.Commits)+len(s.Gaps) == 0:
		summary = "it is not committed yet"
	case len(s.Commits) == 0:
		summary = "none of the commits that could be read changed it"
	case s.Reverts > 0:
		summary += ", with " + style.Yellow(text.Count(s.Reverts, "revert"))
	}
	fmt.Fprintf(w, "%s: %s\n", style.Bold(text.Line(s.Symbol)), summary)
	for _, gap := range s.Gaps {
		fmt.Fprintf(w, "Incomplete: %s.\n", gap)
	}
	const recent = 15
	section(w, style, "Commits, newest first", s.Commits, recent, style.revision)
	if shown, rest := truncate(style, s.Commits, recent); rest > 0 {
		older := slices.DeleteFunc(slices.Clone(s.Commits[len(shown):]), func(r Revision) bool { return !r.Revert })
		section(w, style, "Older reverts", older, 5, style.revision)
	}
	section(w, style, "Tasks", s.Tasks, 8, Task.line)
	section(w, style, "Grants", s.Grants, 8, Grant.line)
}

func (s Style) revision(r Revision) string {
	const indent = "\n            "
	line := fmt.Sprintf("%s  %s  %-9s  %s %s", text.Short(string(r.Commit)), r.Time.Format(time.DateOnly), r.Change,
		text.Line(text.Cut(r.Subject, 100)), s.Dim("("+oneLine(r.Author, 40)+")"))
	if paragraph, _, _ := strings.Cut(r.Body, "\n\n"); paragraph != "" && !isTrailer(paragraph) {
		line += indent + s.Dim(oneLine(paragraph, 160))
	}
	if r.Revert {
		line += indent + s.Yellow("reverts "+cmp.Or(text.Short(string(r.Reverts)), "an earlier change"))
	}
	if r.RenamedFrom != "" {
		line += indent + "was " + text.Line(r.RenamedFrom)
	}
	if r.MovedFrom != "" {
		line += indent + "from " + text.Line(r.MovedFrom)
	}
	for _, task := range r.Tasks[:min(len(r.Tasks), 3)] {
		line += indent + "task " + text.Short(task)
	}
	return line
}

// isTrailer reports whether a paragraph starts as "Signed-off-by: …" does.
func isTrailer(paragraph string) bool {
	key, _, found := strings.Cut(paragraph, ": ")
	return found && strings.Contains(key, "-") && !strings.ContainsAny(key, " \n")
}

func (t Task) line() string {
	state := "closed"
	if t.Open {
		state = "open"
	}
	line := fmt.Sprintf("%s  %s (%s, %s)", text.Short(t.ID), oneLine(t.Title, 100), oneLine(t.Owner, 40), state)
	if t.Declared != "" {
		line += " declared " + oneLine(t.Declared, 200)
	}
	if t.Reason != "" && t.Reason != t.Title {
		line += ": " + oneLine(t.Reason, 160)
	}
	return line
}

func (g Grant) line() string {
	kind := "scope"
	status := "does not count now, as it " + oneLine(g.Problem, 160)
	if g.Pinned {
		kind = "pinned"
	}
	if g.Valid {
		status = "signed by " + text.Line(g.Approver) + ", verifies now"
	}
	line := fmt.Sprintf("%s  %s  %s grant, %s", text.Short(g.ID), g.Issued.Format(time.DateOnly), kind, status)
	if g.Reason != "" {
		line += ": " + oneLine(g.Reason, 160)
	}
	return line
}
