package audit

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/byleave/byleave/grants"
	"github.com/byleave/byleave/internal/git"
	"github.com/byleave/byleave/internal/text"
)

// entries returns what there is to say about the wanted paths of step i.
func (a *auditor) entries(i int, wanted func(path string) bool) (entries []Entry, err error) {
	rulings, err := a.rule(i, wanted)
	if err != nil {
		return nil, err
	}
	for _, r := range rulings {
		answers, err := a.describe(i, r)
		if err != nil {
			return nil, err
		}
		for _, answer := range answers {
			at := slices.IndexFunc(entries, func(e Entry) bool { return e.Grant == answer.Grant && e.Status == answer.Status && e.Bot == answer.Bot })
			if at < 0 {
				at = len(entries)
				entries = append(entries, answer)
			}
			entries[at].add(r)
		}
	}
	return entries, a.markSelf(i, entries)
}

func (e *Entry) add(r ruling) {
	e.Paths = append(e.Paths, r.file.Path)
	for _, f := range r.demands {
		if f.Symbol != "" && !slices.Contains(e.Symbols, f.Symbol) {
			e.Symbols = append(e.Symbols, f.Symbol)
		}
	}
}

// describe returns an entry, still without paths, for each grant that let a file
// in, or a single one to say that none did.
func (a *auditor) describe(i int, r ruling) (entries []Entry, err error) {
	step := a.steps[i]
	blank := Entry{Commit: step.ID, Time: step.Time, Author: step.Author, Subject: step.Subject(), Status: Ungranted}
	if r.ungranted() {
		blank.Detail = r.lacks[0].Message()
		return []Entry{blank}, nil
	}
	names, err := a.namesOf(i)
	if err != nil {
		return nil, err
	}
	if r.bot != "" {
		e := blank
		e.Status = ByBot
		e.Bot = r.bot
		entries = append(entries, e)
	}
	for _, g := range r.grants {
		signed := g.Statement()
		e := blank
		e.Grant = g.ID()
		e.Approver = g.Approver()
		e.Reason = cmp.Or(signed.Reason, signed.Title)
		e.Task = signed.Task
		e.Link = a.link(i, names, g)
		e.Status, e.Detail = a.status(i, r, g)
		revocation, err := a.revocation(g)
		if err != nil {
			return nil, err
		}
		e.Detail = strings.TrimSpace(e.Detail + " " + revocation)
		if revocation != "" && e.Status == Granted {
			e.Status = Revoked
		}
		entries = append(entries, e)
	}
	return entries, nil
}

func (a *auditor) status(i int, r ruling, g *grants.Grant) (status Status, detail string) {
	switch signed := g.Statement(); {
	case signed.Landed != "":
		return Ratified, "It landed without this approver's grant, and was ratified on " + signed.Issued.Format(time.DateOnly) + "."
	case r.interim:
		return Interim, "The approver saw the content as " + text.Short(string(a.steps[r.last].ID)) + " left it, not this."
	case signed.Pin == nil && a.lateness(g, i) > 0: // a pin names the tip that it was signed on, and so came first
		return Late, fmt.Sprintf("The grant is %s younger than the commit, and history does not show when that was pushed.", text.Span(a.lateness(g, i)))
	}
	return Granted, ""
}

// revocation says that a grant was revoked after it had been used, or "".
func (a *auditor) revocation(g *grants.Grant) (string, error) {
	e, err := a.log.Entry(g.ID())
	if e == nil {
		return "", err
	}
	if e.Revoked {
		dates, err := a.revoked()
		return "The grant was revoked later, on " + dates[e.ID].UTC().Format(time.DateOnly) + ".", err
	}
	current, err := a.policyAt(a.target.Tip, a.c.Now())
	if current != nil && slices.ContainsFunc(current.Revoked, func(id string) bool { return strings.HasPrefix(e.ID, id) }) {
		return "The grant was revoked later, in the policy.", nil
	}
	return "", err
}

// markSelf marks the entries whose approver wrote some of step i. Who merely made
// its merge commit did not.
func (a *auditor) markSelf(i int, entries []Entry) error {
	if !slices.ContainsFunc(entries, func(e Entry) bool { return e.Approver != "" }) {
		return nil
	}
	authors, err := a.repo.Authors(a.parent(i), a.steps[i].ID)
	for j, e := range entries {
		entries[j].Self = e.Approver != "" && slices.ContainsFunc(authors, func(author git.Author) bool { return goesBy(author, e.Approver) })
	}
	return err
}

// goesBy reports whether an approver's name is an author's name, address or mailbox.
func goesBy(author git.Author, approver string) bool {
	mailbox, _, _ := strings.Cut(author.Email, "@")
	_, login, _ := strings.Cut(mailbox, "+") // a forge's private address is ID+LOGIN
	names := []string{strings.Join(strings.Fields(author.Name), "-"), author.Email, mailbox, login}
	return slices.ContainsFunc(names, func(name string) bool { return strings.EqualFold(name, approver) })
}
