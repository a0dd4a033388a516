package approve

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/byleave/byleave/grants"
	"github.com/byleave/byleave/internal/board"
	"github.com/byleave/byleave/internal/change"
	"github.com/byleave/byleave/internal/judge"
	"github.com/byleave/byleave/internal/landing"
	"github.com/byleave/byleave/internal/permit"
	"github.com/byleave/byleave/internal/task"
	"github.com/byleave/byleave/internal/text"
	"github.com/byleave/byleave/refs"
)

// Pin returns the proposal for a finished change. It pins each file that would be
// blocked without a grant, and on which she has a say. The task is optional, and only
// lends its title.
func (a *Approver) Pin(named Change, taskID string) (*Proposal, error) {
	o, l, err := a.locate(named)
	if err != nil {
		return nil, err
	}
	defer l.Close()
	return a.pin(o, l, taskID)
}

func (a *Approver) pin(o offered, l *landing.Landing, taskID string) (*Proposal, error) {
	ungranted, err := l.Judge(nil)
	if err != nil {
		return nil, err
	}
	if paths, _ := task.Lacking(ungranted.Findings); len(paths) == 0 {
		a.reportObstacle(ungranted)
		return nil, Refusal{fmt.Sprintf("nothing in %s needs a grant to land on %s, so there is nothing to pin", text.Short(string(l.Head)), l.Target)}
	}
	p, err := a.propose(l.Policy, l.Target)
	if err != nil {
		return nil, err
	}
	log, err := l.Log()
	if err != nil {
		return nil, err
	}
	defer log.Close()
	now, err := l.Judge(log)
	if err != nil {
		return nil, err
	}
	a.reportObstacle(now)
	p.change = &o
	p.statement.Branch = o.Branch
	if l.Next != nil {
		p.fallback = l.Next.RemoteRefs
	}
	if err := p.pinFiles(l.TargetTip, l.Files, ungranted.Findings, now.Findings); err != nil {
		return nil, err
	}
	return p, p.entitle(taskID)
}

func (a *Approver) reportObstacle(v judge.Verdict) {
	if i := slices.IndexFunc(v.Findings, func(f judge.Finding) bool { return f.Blocks() && len(f.Approvers) == 0 }); i >= 0 {
		a.c.Notifyf("no grant will settle this: %s", v.Findings[i].Message())
	}
}

// pinFiles pins all the files on which this approver has a say, even those that have
// her signature already, since a pin holds only whole. It takes the findings without
// any grant, and those that are left with the grants so far.
func (p *Proposal) pinFiles(base refs.ID, files []*change.File, ungranted, left []judge.Finding) error {
	for _, f := range left {
		p.wanted = p.wanted || p.isAmong(f.Approvers)
		p.leave(task.Short([]judge.Finding{f}), f.Approvers)
	}
	waiting := byPath(left)
	p.notes = map[string][]string{}
	for path, findings := range byPath(ungranted) {
		if slices.ContainsFunc(findings, func(f judge.Finding) bool { return p.isAmong(f.Approvers) }) {
			p.notes[path] = pinNotes(findings, waiting[path])
		}
	}
	p.statement.Pin = &grants.Pin{Commit: base}
	for _, f := range files {
		if p.notes[f.Path] != nil {
			p.files = append(p.files, f)
			p.statement.Pin.Files = append(p.statement.Pin.Files, permit.Pinned(f))
		}
	}
	if len(p.files) == 0 {
		_, others := task.Lacking(ungranted)
		return Refusal{fmt.Sprintf("%s is not an approver of what this change touches; ask %s", p.names[0], text.List(others, "or"))}
	}
	p.unshown = len(files) - len(p.files)
	p.radius = radiusOfChange(p.approver.c, p.files)
	p.diff = p.pinDiff
	return nil
}

// byPath returns the findings that a signature would settle.
func byPath(findings []judge.Finding) map[string][]judge.Finding {
	found := map[string][]judge.Finding{}
	for _, f := range findings {
		if len(f.Approvers) > 0 {
			found[f.Path] = append(found[f.Path], f)
		}
	}
	return found
}

// pinNotes says each reason for which a file takes leave, as a pin settles them all, and whose it still lacks.
func pinNotes(findings, waiting []judge.Finding) (notes []string) {
	for _, f := range findings {
		notes = append(notes, f.Why())
	}
	notes = slices.Compact(notes)
	state := "; granted already"
	if _, approvers := task.Lacking(waiting); len(approvers) > 0 {
		state = "; waits for " + task.Whom(task.Short(waiting), approvers)
	}
	notes[len(notes)-1] += state
	return notes
}

// maxTitle bounds a title that is somebody else's.
const maxTitle = 200

// entitle says what a pin is for in its author's words. The last commit's subject,
// which may be "fix typo", is the last resort.
func (p *Proposal) entitle(taskID string) error {
	o := p.change
	s := &p.statement
	t, err := p.taskOf(taskID)
	if err != nil {
		return err
	}
	var asked, declared string
	if o.ask != nil {
		asked = o.ask.Reason
	}
	s.Title = text.Cut(o.pull.Title, maxTitle)
	if t != nil {
		s.Task = t.ID
		s.Title = cmp.Or(s.Title, t.Title)
		declared = reasonsOf(t.Declarations())
	}
	s.Reason = cmp.Or(s.Reason, asked, text.Cut(o.pull.Title, maxTitle), declared)
	s.Title = cmp.Or(s.Title, text.Cut(asked, maxTitle))
	if s.Title != "" {
		return nil
	}
	commits, err := p.approver.c.Repo.Commits(refs.Walk{From: o.Head, Limit: 1})
	if len(commits) > 0 {
		s.Title = text.Cut(commits[0].Subject(), maxTitle)
	}
	return err
}

// taskOf returns the task that she has named, or else the change's own, or nil.
func (p *Proposal) taskOf(id string) (*board.Task, error) {
	c := p.approver.c
	if id != "" {
		return task.Find(c, id)
	}
	b, err := c.Board()
	if err != nil {
		return nil, err
	}
	if ask := p.change.ask; ask != nil && ask.Task != "" {
		return b.Task(ask.Task)
	}
	return b.OnBranch(p.change.Branch, c.Now())
}

func reasonsOf(declarations []board.Declaration) string {
	var reasons []string
	for _, d := range declarations {
		if d.Reason != "" && !slices.Contains(reasons, d.Reason) {
			reasons = append(reasons, d.Reason)
		}
	}
	return strings.Join(reasons, "; ")
}

// pinDiff shows the files. Of one that she has pinned before, it shows only what
// differs from that.
func (p *Proposal) pinDiff(paint text.Palette) (string, error) {
	var b strings.Builder
	hers := map[string]bool{}
	for _, f := range p.files {
		id, earlier, err := p.lastPin(f, hers)
		if err != nil {
			return "", err
		}
		before := f.Before
		remark := ""
		if id != "" && earlier.After == permit.Pinned(f).After {
			b.WriteString(paint.Dim(fmt.Sprintf("=== %s  unchanged since your pin %s", text.Code(f.Path), text.Short(id))) + "\n")
			continue
		}
		if id != "" {
			seen := change.Stored(p.approver.c.Repo.Repo, refs.Entry(earlier.After))
			if _, err := seen.Content(); err == nil { // a forced push may have taken it away
				before = seen
				remark = "since your pin " + text.Short(id)
			}
		}
		if err := writeDiff(&b, f.Path, remark, before, f.After, paint); err != nil {
			return "", err
		}
	}
	return b.String(), nil
}

// lastPin returns her own latest valid pin of a file on the same starting point.
// What another approver has read, she has not. hers keeps each pin's standing, since
// verifying one takes as long as it has files.
func (p *Proposal) lastPin(f *change.File, hers map[string]bool) (id string, pinned grants.PinnedFile, err error) {
	c := p.approver.c
	log, err := c.Grants(p.statement.Target)
	if err != nil || p.statement.Landed != "" {
		return "", pinned, err
	}
	entries, err := log.Pinning(f.Path)
	for _, e := range slices.Backward(entries) {
		if _, known := hers[e.ID]; !known {
			g, err := permit.Trust(p.policy, p.statement.Target, c.Now()).Verify(e)
			hers[e.ID] = err == nil && g.SignedBy(p.names)
		}
		earlier, _ := e.Statement.Pin.File(f.Path)
		revised := id == "" && earlier.Before == permit.Pinned(f).Before && p.revises(e.Statement)
		if hers[e.ID] && (revised || earlier == permit.Pinned(f)) {
			id = e.ID
			pinned = earlier
		}
	}
	return id, pinned, err
}

// revises reports whether an earlier pin was for this same change. Against another
// change to the same file, the diff would show that one being taken back.
func (p *Proposal) revises(earlier grants.Statement) bool {
	fork := p.change.pull.Fork // it has no branch to go by
	return earlier.Branch == p.statement.Branch && (!fork || earlier.Title == p.statement.Title)
}
