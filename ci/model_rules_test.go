package ci_test

import (
	"slices"
	"strings"
)

// This file is the model: who has signed what, and what that lets in. It knows
// nothing of git or of byleave.

const (
	slotsInFile = 6
	vaultFile   = "vault/key.tf"
	botFile     = "deps/lock.tf"
	freeFile    = "src/app.tf"
)

var (
	infraFiles     = []string{"infra/a.tf", "infra/b.tf"}
	protectedFiles = []string{"infra/a.tf", "infra/b.tf", vaultFile, botFile}
)

// quorum returns who may sign for a protected file, and how many of them must.
func quorum(path string) (eligible []string, threshold int) {
	if path == vaultFile {
		return []string{"ana", "bo"}, 2
	}
	return []string{"ana", "bo", "cy"}, 1
}

// Every file is a row of slots, each with a number in it.
type (
	slots    [slotsInFile]int
	snapshot map[string]slots
)

// A transition is what a change does to a tree.
type transition struct{ before, after snapshot }

func (t transition) changed() []string {
	return slices.DeleteFunc(slices.Clone(protectedFiles), func(path string) bool { return t.before[path] == t.after[path] })
}

// A certainty is the model's answer. It is maybe where the design allows either verdict.
type certainty int

const (
	never certainty = iota
	maybe
	surely
)

func surelyIf(condition bool) certainty {
	if condition {
		return surely
	}
	return never
}

// An offering is a branch, as the model knows it.
type offering struct {
	branch  string
	task    string    // in the trailer of each of its commits
	fork    bool      // its branch is not in the base repository
	below   *offering // the unlanded branch that it was cut from
	touched []string  // by any of its commits
	byBot   []botStep
}

// A botStep is a commit to the bot's file that the bot has signed.
type botStep struct{ before, after slots }

type signedScope struct {
	approver, folder, branch, task string
	keep, revoked                  bool
	spent                          certainty
	stacked                        []*offering // when it was spent
}

type signedPin struct {
	transition
	approver string
	paths    []string
	dead     certainty
}

// signatures is all that the approvers have signed for one target.
type signatures struct {
	once, follow bool
	scopes       []*signedScope
	pins         []*signedPin
}

func (g *signedScope) namedBy(o *offering) bool {
	return !o.fork && g.branch == o.branch || g.task != "" && g.task == o.task
}

func (s *signatures) scopeHolds(g *signedScope, o *offering) certainty {
	if g.revoked || !g.namedBy(o) {
		return never
	}
	if !s.once || g.keep || slices.Contains(g.stacked, o) {
		return surely
	}
	return surely - g.spent
}

// matches reports whether a transition does to a file just what the pin does.
func (s *signatures) matches(p *signedPin, path string, t transition) bool {
	want := t.before[path]
	for i, was := range p.before[path] {
		pinned := was != p.after[path][i]
		if want[i] != was && (pinned || !s.follow) {
			return false
		}
		if pinned {
			want[i] = p.after[path][i]
		}
	}
	return t.after[path] == want
}

func (s *signatures) pinHolds(p *signedPin, t transition) certainty {
	whole := !slices.ContainsFunc(p.paths, func(path string) bool { return !s.matches(p, path, t) })
	return min(surelyIf(whole), surely-p.dead)
}

func (o *offering) botAccountsFor(t transition) bool {
	reached := []slots{t.before[botFile]}
	for _, step := range o.byBot {
		if slices.Contains(reached, step.before) {
			reached = append(reached, step.after)
		}
	}
	return slices.Contains(reached, t.after[botFile])
}

// signedFor says whether one approver has signed for what a transition does to a file.
func (s *signatures) signedFor(approver, path string, o *offering, t transition) (signed certainty) {
	for _, g := range s.scopes {
		if g.approver == approver && strings.HasPrefix(path, g.folder) {
			signed = max(signed, s.scopeHolds(g, o))
		}
	}
	for _, p := range s.pins {
		if p.approver == approver && slices.Contains(p.paths, path) {
			signed = max(signed, s.pinHolds(p, t))
		}
	}
	return signed
}

// allows says whether an offering may make a transition.
func (s *signatures) allows(o *offering, t transition) certainty {
	allowed := surely
	for _, path := range t.changed() {
		if path == botFile && o.botAccountsFor(t) {
			continue
		}
		eligible, threshold := quorum(path)
		var answers []certainty
		for _, approver := range eligible {
			answers = append(answers, s.signedFor(approver, path, o, t))
		}
		slices.Sort(answers)
		allowed = min(allowed, answers[len(answers)-threshold])
	}
	return allowed
}

// land records that an offering has made a transition, with others stacked on it.
func (s *signatures) land(o *offering, t transition, stacked []*offering) {
	spent := map[*signedScope]certainty{}
	for _, g := range s.scopes {
		if s.scopeHolds(g, o) == never || !slices.ContainsFunc(o.touched, func(path string) bool { return strings.HasPrefix(path, g.folder) }) {
			continue
		}
		g.revoked = true // to see whether the landing could have done without it
		spent[g] = max(maybe, surelyIf(s.allows(o, t) == never))
		g.revoked = false
	}
	for g, used := range spent {
		if g.spent == never {
			g.stacked = slices.Clone(stacked)
		}
		g.spent = max(g.spent, used)
		g.stacked = slices.DeleteFunc(g.stacked, func(other *offering) bool { return other == o })
	}
	for _, p := range s.pins {
		if s.pinHolds(p, t) != never {
			p.dead = surely
		} else if s.disturbs(p, o, t) {
			p.dead = max(p.dead, maybe)
		}
	}
}

// disturbs reports whether another change has landed some of a pin or, where
// pins do not follow, has touched one of its files.
func (s *signatures) disturbs(p *signedPin, o *offering, t transition) bool {
	for _, path := range p.paths {
		if !s.follow && slices.Contains(o.touched, path) {
			return true
		}
		for i, value := range p.after[path] {
			if value != p.before[path][i] && value == t.after[path][i] {
				return true
			}
		}
	}
	return false
}
