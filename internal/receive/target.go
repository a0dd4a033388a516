package receive

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/byleave/byleave/grants"
	"github.com/byleave/byleave/internal/checkout"
	"github.com/byleave/byleave/internal/forge"
	"github.com/byleave/byleave/internal/gitcmd"
	"github.com/byleave/byleave/internal/judge"
	"github.com/byleave/byleave/internal/landing"
	"github.com/byleave/byleave/internal/policy"
	"github.com/byleave/byleave/internal/text"
)

func (d door) judgeTarget(name string, u Update) (*pending, error) {
	env := d.c.Env
	env.ReadOnly = true // a verdict rests on no cache
	c, err := checkout.Open(d.c.Context(), env)
	if err != nil {
		return nil, err
	}
	defer c.Close()
	d.c = c
	if err := d.checkMove(name, u); err != nil {
		return nil, err
	}
	p := &pending{Update: u, Target: name}
	err = d.judgeChange(p)
	if err == nil || errors.Is(err, landing.ErrNoPolicy) {
		return p, nil
	}
	if d.isAdmitted(name, u) {
		d.c.Notifyf("an administrator has admitted %s to %s; what lacks a grant stays in byleave inbox until it is ratified", text.Short(string(u.New)), name)
		return p, nil
	}
	return nil, err
}

// checkMove reports an update that no grant could allow.
func (d door) checkMove(name string, u Update) error {
	tip, err := d.c.Repo.Ref(branchPrefix + name)
	switch {
	case err != nil:
		return err
	case u.deletes():
		return errors.New("it is a target, and a target cannot be deleted")
	case tip != u.Old:
		return errors.New("it has moved since this push began; fetch it, and push again")
	case tip != "" && !d.c.Repo.Contains(u.New, tip):
		return errors.New("it is a target, and only moves forward; merge or rebase onto it, and undo a commit with git revert")
	case d.layout.adopted && slices.Contains(d.layout.ahead, name):
		return fmt.Errorf("it would become the default branch in place of %s, which has the policy, as the server's HEAD names no branch that exists.\n"+
			"An administrator mends that with: git symbolic-ref HEAD %s", d.layout.main.Name, text.Shell(branchPrefix+d.layout.main.Name))
	}
	return nil
}

// AdmitKey returns the setting with which an administrator lets one commit onto a target.
func AdmitKey(target string) string { return "byleave." + target + ".admit" }

// isAdmitted reports whether the server's git config, which no push can write,
// names this very commit for the target. Once that has landed, the setting is idle.
func (d door) isAdmitted(name string, u Update) bool {
	get, err := d.c.Repo.Config()
	return err == nil && get(AdmitKey(name)) == string(u.New)
}

// judgeChange reports why a target may not take a change, and else fills in what it has used.
func (d door) judgeChange(p *pending) error {
	if p.Old == p.New {
		return nil
	}
	if err := d.checkDefaultPolicy(p.Target); err != nil {
		return err
	}
	base := cmp.Or(string(p.Old), gitcmd.FormatOf(string(p.New)).ZeroID())
	l, err := landing.Open(d.c, landing.Request{Forge: forge.Any, Target: p.Target, Base: base, Head: string(p.New), Final: true})
	if err != nil {
		return err
	}
	defer l.Close()
	if err := d.checkGoverned(l); err != nil {
		return err
	}
	var log *grants.Log
	if l.Policy != nil {
		if log, err = l.Log(); err != nil {
			return err
		}
		defer log.Close()
	}
	verdict, err := l.Judge(log)
	if err != nil {
		return err
	}
	if verdict.Blocked() {
		return blocked(l, verdict)
	}
	for _, use := range verdict.Uses {
		p.Tasks = append(p.Tasks, use.Grant.Statement().Task)
	}
	p.Tasks = slices.Compact(p.Tasks)
	p.Receipts, err = l.Receipts(verdict)
	return err
}

// checkDefaultPolicy keeps the other targets shut while the config that governs them cannot be read.
func (d door) checkDefaultPolicy(name string) error {
	main := d.layout.main
	if name == main.Name {
		return nil
	}
	p, err := policy.At(d.c.Repo.Repo, main.Tip)
	if p != nil && p.ID == "" {
		return fmt.Errorf("the policy on %s, which governs it, is invalid; an administrator must admit a mended one:\n%w", main.Name, p.Err())
	}
	return err
}

// checkGoverned reports a new target that would not answer to the default branch's
// keys. A commit in the middle of some push can have any policy, as only tips are judged.
func (d door) checkGoverned(l *landing.Landing) error {
	if l.TargetTip != "" || !d.layout.adopted || l.Policy != nil && l.Policy.Governed {
		return nil
	}
	return fmt.Errorf("the policy of %s would not govern it, as the one at %s has another id; cut it from a later commit",
		d.layout.main.Name, text.Short(string(l.Base)))
}

// maxShown bounds the blocks that a refusal spells out.
const maxShown = 20

// blocked words a verdict for somebody whose commits the server is about to forget.
func blocked(l *landing.Landing, v judge.Verdict) error {
	var b strings.Builder
	b.WriteString("blocked on purpose.\n")
	blocks := v.Blocks()
	for _, f := range blocks[:min(len(blocks), maxShown)] {
		fmt.Fprintf(&b, "  %s\n", text.Lines(f.Message(), "    "))
	}
	if len(blocks) > maxShown {
		fmt.Fprintf(&b, "  and %d more, which byleave check lists\n", len(blocks)-maxShown)
	}
	if !v.Grantable() {
		b.WriteString("No grant can lift all of that. Change the commits, and push again.")
		return errors.New(b.String())
	}
	name := text.Shell(l.Target)
	if l.TargetTip == "" {
		start := cmp.Or(l.Base, "COMMIT")
		fmt.Fprintf(&b, "A grant is for a target that exists, so first make it where it was cut:  git push origin %s:%s\n", start, text.Shell(branchPrefix+l.Target))
	}
	fmt.Fprintf(&b, "To get a grant, push the change to a branch, and ask:  byleave ask BRANCH --target %s --reason \"why you need it\"\n", name)
	fmt.Fprintf(&b, "An approver signs it with byleave grant, or:  byleave grant --pin BRANCH --target %s\n", name)
	b.WriteString("Then push or merge again.")
	return errors.New(b.String())
}
