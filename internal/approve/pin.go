package approve

import (
	"fmt"
	"slices"
	"strings"

	"github.com/byleave/byleave/grants"
	"github.com/byleave/byleave/internal/change"
	"github.com/byleave/byleave/internal/forge"
	"github.com/byleave/byleave/internal/judge"
	"github.com/byleave/byleave/internal/landing"
	"github.com/byleave/byleave/internal/permit"
	"github.com/byleave/byleave/internal/policy"
	"github.com/byleave/byleave/internal/remote"
	"github.com/byleave/byleave/internal/task"
	"github.com/byleave/byleave/internal/text"
	"github.com/byleave/byleave/refs"
)

// Pin returns the proposal for a finished change, named by a revision or by the
// number of its pull request. It pins each file that would be blocked without a
// grant. The task is optional, and only lends its title.
func (a *Approver) Pin(rev string, pr int, target, taskID string) (*Proposal, error) {
	t, err := remote.FindTarget(a.c, target)
	if err != nil {
		return nil, err
	}
	l, err := landing.Open(a.c, landing.Request{Forge: forge.Any, Target: t.Name, Head: rev, PR: pr})
	if err != nil {
		return nil, err
	}
	defer l.Close()
	verdict, err := l.Judge(nil)
	if err != nil {
		return nil, err
	}
	if i := slices.IndexFunc(verdict.Findings, func(f judge.Finding) bool { return f.Level == policy.Block && f.Guard == judge.Validity }); i >= 0 {
		a.c.Notifyf("no grant will settle this: %s", verdict.Findings[i].Message())
	}
	if !slices.ContainsFunc(verdict.Findings, func(f judge.Finding) bool { return len(f.Approvers) > 0 }) {
		return nil, Refusal{fmt.Sprintf("nothing in %s needs a grant to land on %s, so there is nothing to pin", text.Short(string(l.Head)), l.Target)}
	}
	p, err := a.propose(l.Policy, l.Target)
	if err != nil {
		return nil, err
	}
	p.head = l.Head
	p.pr = pr
	if l.Next != nil {
		p.fallback = l.Next.RemoteRefs
	}
	files, err := p.pinFiles(l, verdict)
	if err != nil {
		return nil, err
	}
	p.radius = radiusOfChange(a.c, files)
	p.diff = func(paint text.Palette) (string, error) { return p.pinDiff(files, paint) }
	return p, p.entitle(taskID)
}

// pinFiles puts into the pin the files on which this approver has a say.
func (p *Proposal) pinFiles(l *landing.Landing, v judge.Verdict) (files []*change.File, err error) {
	log, err := l.Log()
	if err != nil {
		return nil, err
	}
	defer log.Close()
	now, err := l.Judge(log)
	if err != nil {
		return nil, err
	}
	p.notes = map[string]string{}
	var others []string
	for _, f := range v.Findings {
		if !p.isAmong(f.Approvers) {
			others = append(others, f.Approvers...)
		} else if p.notes[f.Path] == "" {
			p.notes[f.Path] = pinNote(f, now)
		}
	}
	p.statement.Pin = &grants.Pin{Commit: l.TargetTip}
	for _, f := range l.Files {
		if p.notes[f.Path] != "" {
			files = append(files, f)
			p.statement.Pin.Files = append(p.statement.Pin.Files, permit.Pinned(f))
		}
	}
	if len(files) == 0 {
		slices.Sort(others)
		return nil, Refusal{fmt.Sprintf("%s is not an approver of what this change touches; ask %s", p.names[0], text.List(slices.Compact(others), "or"))}
	}
	p.unshown = len(l.Files) - len(files)
	return files, nil
}

// pinNote says why a file takes leave, and whose it still lacks, given a finding
// without any grant and the verdict with those signed so far.
func pinNote(f judge.Finding, now judge.Verdict) string {
	why := f.Why()
	i := slices.IndexFunc(now.Findings, func(open judge.Finding) bool { return open.Path == f.Path && len(open.Approvers) > 0 })
	if i < 0 {
		return why + "; granted already"
	}
	return why + "; waits for " + text.List(now.Findings[i].Approvers, "or")
}

func (p *Proposal) entitle(taskID string) error {
	c := p.approver.c
	if taskID != "" {
		t, err := task.Find(c, taskID)
		if err != nil {
			return err
		}
		p.statement.Task = t.ID
		p.statement.Title = t.Title
		return nil
	}
	commits, err := c.Repo.Commits(refs.Walk{From: p.head, Limit: 1})
	if err == nil && len(commits) > 0 {
		p.statement.Title = text.Cut(commits[0].Subject(), 200)
	}
	return err
}

// pinDiff shows the files. Of one that she has pinned before, it shows only what
// differs from that.
func (p *Proposal) pinDiff(files []*change.File, paint text.Palette) (string, error) {
	var b strings.Builder
	for _, f := range files {
		id, earlier, err := p.lastPin(f)
		if err != nil {
			return "", err
		}
		before := f.Before
		remark := ""
		if id != "" && earlier.After == permit.Pinned(f).After {
			b.WriteString(paint.Dim(fmt.Sprintf("=== %s  unchanged since your pin %s", text.Line(f.Path), text.Short(id))) + "\n")
			continue
		}
		if seen := change.Stored(p.approver.c.Repo.Repo, refs.Entry(earlier.After)); id != "" {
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
// What another approver has read, she has not.
func (p *Proposal) lastPin(f *change.File) (id string, pinned grants.PinnedFile, err error) {
	c := p.approver.c
	log, err := c.Grants(p.statement.Target)
	if err != nil {
		return "", pinned, err
	}
	entries, err := log.Pinning(f.Path)
	trust := permit.Trust(p.policy, p.statement.Target, c.Now())
	for _, e := range slices.Backward(entries) {
		earlier, _ := e.Statement.Pin.File(f.Path)
		if g, err := trust.Verify(e); err == nil && g.SignedBy(p.names) && earlier.Before == permit.Pinned(f).Before {
			if earlier == permit.Pinned(f) || id == "" {
				id = e.ID
				pinned = earlier
			}
		}
	}
	return id, pinned, err
}
