package task

import (
	"slices"
	"time"

	"github.com/byleave/byleave/grants"
	"github.com/byleave/byleave/internal/board"
	"github.com/byleave/byleave/internal/checkout"
	"github.com/byleave/byleave/internal/forge"
	"github.com/byleave/byleave/internal/history"
	"github.com/byleave/byleave/internal/permit"
	"github.com/byleave/byleave/internal/remote"
	"github.com/byleave/byleave/internal/scope"
	"github.com/byleave/byleave/refs"
)

// An arrival is what a target has gained since a commit.
type arrival struct {
	c      *checkout.Checkout
	target checkout.Target
	since  refs.ID
	// exact is set if the task in question was made when the target stood at since.
	// Otherwise only their dates tell which steps came after it.
	exact   bool
	steps   []history.Step
	changes map[refs.ID][]refs.Delta
	// When each task and branch was last named by a step.
	tasks, branches map[string]time.Time
	pins            map[string]time.Time // see landedPins; nil until it is needed
}

func newArrival(c *checkout.Checkout, target checkout.Target, since refs.ID) *arrival {
	return &arrival{c: c, target: target, since: since, tasks: map[string]time.Time{}, branches: map[string]time.Time{}}
}

func (a *arrival) read() (err error) {
	if a.steps, err = history.Steps(a.c.Repo, a.since, a.target.Tip); err != nil {
		return err
	}
	for _, step := range a.steps {
		for _, id := range permit.TrailersOf(step.Brings) {
			a.tasks[id] = step.Time
		}
		if _, branch := permit.MergedBranch(forge.Any, step.Commit); branch != "" {
			a.branches[branch] = step.Time
		}
	}
	a.changes, err = history.Changes(a.c.Repo, a.steps)
	return err
}

// began returns when a task was made or last opened again, as finely as a commit is dated.
func began(t *board.Task) time.Time {
	return slices.MaxFunc([]time.Time{t.Created, t.Reopened()}, time.Time.Compare).Truncate(time.Second)
}

func (a *arrival) stepsSince(t *board.Task) []history.Step {
	return slices.DeleteFunc(slices.Clone(a.steps), func(step history.Step) bool { return !a.exact && step.Time.Before(began(t)) })
}

// names reports whether a step says that it came from a task. Branch names come
// round again, and a task can be opened again, so the step must not be older.
func (a *arrival) names(t *board.Task) bool {
	start := began(t)
	if at, named := a.branches[t.Branch]; named && !at.Before(start) {
		return true
	}
	for digits := 4; digits <= len(t.ID); digits++ {
		if at, named := a.tasks[t.ID[:digits]]; named && (t.Reopened().IsZero() || at.After(start)) {
			return true
		}
	}
	return false
}

// holdsBranch reports whether a branch has work of its own, and the target now has
// all of it, in whatever style it came.
func (a *arrival) holdsBranch(t *board.Task, branch string) bool {
	tips := a.c.Repo.BranchTips(branch)
	return len(tips) > 0 && a.touches(t) && !slices.ContainsFunc(tips, func(tip refs.ID) bool { return !a.holds(t, tip) })
}

func (a *arrival) holds(t *board.Task, tip refs.ID) bool {
	steps := a.stepsSince(t)
	for _, step := range steps {
		if step.ID == tip { // a fast-forward, or a branch that has no commit yet
			return (a.exact || a.wasPushed(t.Branch, tip)) && a.isWorkOf(t, step, t.Scope())
		}
		if slices.ContainsFunc(step.Brings, func(c refs.Commit) bool { return c.ID == tip }) {
			return true
		}
	}
	return a.absorbs(steps, tip)
}

// holdsPin reports whether a change that was pinned for a task has landed as signed. That
// tells a clone which never had the task's branch. Anybody may close a task, so the pin is not verified.
func (a *arrival) holdsPin(t *board.Task) bool {
	if !a.touches(t) {
		return false
	}
	if a.pins == nil {
		a.pins = a.landedPins()
	}
	issued, found := a.pins[t.ID]
	return found && !issued.Before(began(t))
}

// landedPins returns, by task, when the latest was signed of the pins whose files the steps have brought.
func (a *arrival) landedPins() map[string]time.Time {
	pins := map[string]time.Time{}
	log, err := a.c.Grants(a.target.Name)
	if err != nil {
		return pins
	}
	brought := map[string][]refs.Entry{}
	for _, deltas := range a.changes {
		for _, d := range deltas {
			brought[d.Path] = append(brought[d.Path], d.After)
		}
	}
	missing := func(f grants.PinnedFile) bool { return !slices.Contains(brought[f.Path], refs.Entry(f.After)) }
	for path := range brought {
		entries, _ := log.Pinning(path) // with none, the task stays open
		for _, e := range entries {
			if s := e.Statement; s.Issued.After(pins[s.Task]) && !slices.ContainsFunc(s.Pin.Files, missing) {
				pins[s.Task] = s.Issued
			}
		}
	}
	return pins
}

// absorbs reports whether some steps have landed a branch's work in other commits than its own.
func (a *arrival) absorbs(steps []history.Step, tip refs.ID) bool {
	repo := a.c.Repo
	fork, err := repo.MergeBase(tip, a.target.Tip)
	if err != nil || fork == tip || fork == "" {
		return false
	}
	work, err := repo.Diff(fork, tip)
	if err != nil || len(work) == 0 {
		return false
	}
	// Later commits may have changed the same files again, so each step that touches them is tried.
	return slices.ContainsFunc(steps, func(step history.Step) bool {
		return slices.ContainsFunc(a.changes[step.ID], func(d refs.Delta) bool { return d.Path == work[len(work)-1].Path }) &&
			(repo.Absorbs(step.ID, tip) || repo.Absorbs(a.target.Tip, tip))
	})
}

// touches reports whether the target has changed what a task has declared, if it
// has declared anything.
func (a *arrival) touches(t *board.Task) bool {
	return len(t.Scope()) == 0 || slices.ContainsFunc(a.steps, func(step history.Step) bool { return a.reaches(step, t.Scope()) })
}

func (a *arrival) reaches(step history.Step, items []scope.Item) bool {
	return slices.ContainsFunc(a.changes[step.ID], func(d refs.Delta) bool {
		return slices.ContainsFunc(items, func(it scope.Item) bool { return it.Reaches(d.Path) })
	})
}

// wasPushed reports whether the remote has a branch at tip. Hardly anybody pushes a branch that has no commit yet.
func (a *arrival) wasPushed(branch string, tip refs.ID) bool {
	pushed, _ := remote.Pushed(a.c, branch) // what is no branch has not been pushed
	return pushed == tip && (a.c.Repo.Settings().Remote != "" || a.c.Repo.IsServer())
}

// isWorkOf reports whether a step that names no task is by a task's owner, and
// changes one of items. That is a weak sign, and dates alone are too coarse to back it.
func (a *arrival) isWorkOf(t *board.Task, step history.Step, items []scope.Item) bool {
	byOwner := slices.ContainsFunc(step.Brings, func(c refs.Commit) bool { return c.Author == t.Owner })
	return byOwner && len(permit.TrailersOf(step.Brings)) == 0 && a.reaches(step, items)
}

// holdsWorkTree is [arrival.holdsBranch] for the work tree's own task, which may
// have been declared before it had a branch, or have lost it since. Then its owner's
// change to what was granted to it is the sign.
func (a *arrival) holdsWorkTree(t *board.Task) bool {
	if t.Branch != "" && len(a.c.Repo.BranchTips(t.Branch)) > 0 {
		return a.holdsBranch(t, t.Branch)
	}
	head, _ := a.c.Repo.Ref("HEAD") // without one, there is no work under way
	if head != "" && !a.c.Repo.Contains(a.target.Tip, head) {
		return a.touches(t) && a.holds(t, head)
	}
	if a.holdsPin(t) {
		return true
	}
	log, err := a.c.Grants(a.target.Name)
	if err != nil {
		return false
	}
	entries, _ := log.ForTask(t.ID) // with none, the task stays open
	granted := slices.DeleteFunc(t.Scope(), func(it scope.Item) bool {
		return !slices.ContainsFunc(entries, func(e *grants.Entry) bool { return e.Mentions(it.Sample()) })
	})
	return a.exact && slices.ContainsFunc(a.steps, func(step history.Step) bool { return a.isWorkOf(t, step, granted) })
}
