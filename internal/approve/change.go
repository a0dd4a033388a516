package approve

import (
	"slices"
	"strings"

	"github.com/byleave/byleave/internal/board"
	"github.com/byleave/byleave/internal/forge"
	"github.com/byleave/byleave/internal/landing"
	"github.com/byleave/byleave/internal/remote"
	"github.com/byleave/byleave/internal/task"
	"github.com/byleave/byleave/refs"
)

// A Change is a finished change as an approver names it: by a revision, or by the
// number of its pull request.
type Change struct {
	Rev string
	PR  int
}

// locate finds the change that she has named, and all that is known of it. The caller
// closes the landing.
func (a *Approver) locate(named Change) (o offered, l *landing.Landing, err error) {
	if named.PR > 0 {
		o = a.locatePull(named.PR)
	} else {
		o = a.locateBranch(named.Rev)
	}
	target, err := remote.FindTarget(a.c, o.Target)
	if err != nil {
		return o, nil, err
	}
	o.Target = target.Name
	request := o.Request()
	request.Head = named.Rev
	request.Guess = named.Rev != ""
	if l, err = landing.Open(a.c, request); err != nil {
		return o, nil, err
	}
	o.Head = l.Head
	a.locateCommit(&o, named.Rev)
	if o.ask, _, err = o.Records(a.c); err != nil {
		l.Close()
	}
	return o, l, err
}

// locatePull asks the forge for a pull request's base and branch. Its head is left to git.
func (a *Approver) locatePull(number int) offered {
	pr, err := a.pulls.numbered(number)
	if err != nil {
		if worthSaying(err) {
			a.c.Notifyf("the base and title of %s are not known: %v", pullName(number), err)
		}
		return offered{Offer: task.Offer{Target: a.Target, PR: number}, pull: forge.PullRequest{Number: number}}
	}
	o := offered{Offer: offerOf(pr), pull: pr}
	o.Head = ""
	if a.Target != "" && a.Target != pr.Base {
		a.c.Notifyf("%s is into %s, where an answer for %s does not count", pullName(number), pr.Base, a.Target)
		o.Target = a.Target
	}
	return o
}

// locateBranch fetches the branch that a revision may name, and finds its target.
func (a *Approver) locateBranch(rev string) (o offered) {
	o.Target = a.Target
	name := strings.TrimPrefix(rev, a.c.Repo.Settings().Remote+"/")
	if refs.CheckBranch(name) != nil || name == "HEAD" {
		return o
	}
	remote.FetchBranch(a.c, name)
	if o.Target != "" {
		return o
	}
	var targets []string
	prs, _ := a.pulls.open() // signing says what is left to do without them
	for _, pr := range prs {
		if offerOf(pr).Branch == name {
			targets = append(targets, pr.Base)
		}
	}
	for _, ask := range slices.Backward(a.asks()) {
		if ask.Branch == name {
			targets = append(targets, ask.Target)
		}
	}
	if i := slices.IndexFunc(targets, func(target string) bool { return isTarget(a.c, target) }); i >= 0 {
		o.Target = targets[i]
	}
	return o
}

// locateCommit finds the pull request and the branch that stand at a change's head.
// A fork's branch is not on the remote.
func (a *Approver) locateCommit(o *offered, rev string) {
	if o.pull.Head != "" {
		return
	}
	named := strings.TrimPrefix(rev, a.c.Repo.Settings().Remote+"/")
	branches := remote.BranchesOf(a.c)
	candidates := []string{named}
	for _, ask := range slices.Backward(a.asks()) {
		candidates = append(candidates, ask.Branch)
	}
	for _, name := range candidates {
		if tip, _ := branches.Tip(name); tip == o.Head && name != o.Target { // what is no branch has no tip
			o.Branch = name
			break
		}
	}
	if o.PR > 0 {
		return
	}
	prs, _ := a.pulls.open() // signing says what is left to do without them
	for _, pr := range prs {
		offer := offerOf(pr)
		if offer.Target == o.Target && offer.Head == o.Head && (o.Branch == "" || o.Branch == offer.Branch) {
			o.Offer = offer
			o.pull = pr
			return
		}
	}
}

// asks returns the asks that stand. They only lend a name or a reason, so none is as good as an error.
func (a *Approver) asks() []*board.PinRecord {
	requests, err := a.c.Requests()
	if err != nil {
		return nil
	}
	asks, _ := requests.Asks(a.c.Now())
	return asks
}
