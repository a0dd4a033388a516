package ci_test

import (
	"cmp"
	"fmt"
	"maps"
	"os"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/byleave/byleave/grants"
	"github.com/byleave/byleave/internal/audit"
	"github.com/byleave/byleave/internal/checkout"
	"github.com/byleave/byleave/refs"
)

// TestModel lands random histories with real git, and holds every verdict and the
// audit against a model of what was signed. BYLEAVE_MODEL_SEEDS=N plays N of them.
func TestModel(t *testing.T) {
	const usualSeeds = 4 // one for each setting of once and follow
	seeds, err := strconv.Atoi(cmp.Or(os.Getenv("BYLEAVE_MODEL_SEEDS"), fmt.Sprint(usualSeeds)))
	if err != nil {
		t.Fatal(err)
	}
	t.Parallel()
	var mu sync.Mutex
	seen := map[string]bool{}
	played := 0
	t.Cleanup(func() {
		for _, event := range modelEvents {
			if played >= usualSeeds && !seen[event] {
				t.Errorf("no history had this: %s", event)
			}
		}
	})
	for seed := range seeds {
		t.Run(fmt.Sprint("seed=", seed), func(t *testing.T) {
			t.Parallel()
			target := "main"
			if seed%3 == 1 {
				target = "release/1"
			}
			s := simulate(t, uint64(seed), target, signatures{once: seed&1 != 0, follow: seed&2 != 0})
			for _, i := range s.random.Perm(len(modelPlots)) {
				modelPlots[i](s)
			}
			s.audit()
			mu.Lock()
			defer mu.Unlock()
			maps.Copy(seen, s.seen)
			played++
		})
	}
}

// modelEvents must each occur, or the histories prove less than they seem to.
var modelEvents = []string{
	"landing by merge", "landing by squash", "landing by rebase", "landing by fast-forward",
	"the target is merged into a branch", "a landed branch is deleted", "a group meets a threshold",
	"a spent grant is refused", "a grant is used again", "a stacked branch keeps a spent grant", "a stacked branch lands only once",
	"a pin follows", "a stale pin is refused", "a reverted pin is refused", "an altered pin is refused", "a rollback lands by a merge",
	"only a rebase would land what is not granted", "a bot needs no grant", "a broken chain is refused",
	"a grant falls short", "a push is ratified",
}

// A plot only arranges events. What may land is for the model to say.
var modelPlots = []func(*simulation){
	(*simulation).reuseGrant,
	(*simulation).stackBranches,
	(*simulation).revertPin,
	(*simulation).alterPin,
	(*simulation).rollBack,
	(*simulation).hideFromMerge,
	(*simulation).bumpByBot,
	(*simulation).fallShort,
	(*simulation).ratifyPush,
}

func (s *simulation) anyGuarded() string { return s.oneOf(infraFiles[0], infraFiles[1], vaultFile) }

func (s *simulation) newTask() string { return fmt.Sprintf("%016x", s.random.Uint64()) }

// reuseGrant lands a change under a scope grant, and offers another under the same.
func (s *simulation) reuseGrant() {
	p := s.branch()
	if s.flip() {
		p.task = s.newTask()
	}
	path := s.anyGuarded()
	s.grantScope(p, path, s.random.IntN(5) == 0, s.enough(path)...)
	s.edit(p, path)
	s.meanwhile(p)
	s.edit(p, s.oneOf(path, freeFile))
	if !s.offer(p) {
		return
	}
	switch s.random.IntN(3) {
	case 0:
		p.head = s.tip
	case 1:
		s.update(p)
	default:
		p = s.stack(p) // too late to be stacked
	}
	s.edit(p, path)
	if s.offer(p) {
		s.note("a grant is used again")
	} else if s.once {
		s.note("a spent grant is refused")
	}
}

// stackBranches lands a branch, then one that was built on it, and then more of that.
func (s *simulation) stackBranches() {
	lower := s.branch()
	lower.task = s.newTask()
	s.grantScope(lower, infraFiles[0], false, s.enough()...)
	s.edit(lower, infraFiles[0])
	upper := s.stack(lower)
	s.edit(upper, infraFiles[1])
	s.push(upper)
	if !s.offer(lower) {
		return
	}
	s.meanwhile(upper)
	if !s.offer(upper) || !s.once {
		return
	}
	s.note("a stacked branch keeps a spent grant")
	s.update(upper)
	s.edit(upper, infraFiles[1])
	if !s.offer(upper) {
		s.note("a stacked branch lands only once")
	}
}

// revertPin lands a pin after other changes, takes it back, and offers it again.
func (s *simulation) revertPin() {
	p := s.branch()
	path := s.anyGuarded()
	s.edit(p, path)
	s.edit(p, s.oneOf(path, freeFile))
	s.grantPin(p)
	bystander := s.branch()
	s.edit(bystander, freeFile)
	s.moveOn(path)
	if s.offer(p) {
		s.note("a pin follows")
	} else {
		s.note("a stale pin is refused")
		s.grantPin(p)
		if !s.offer(p) {
			return
		}
	}
	landed := s.records[len(s.records)-1]
	s.bypass(path, landed.before[path])
	if s.flip() {
		s.offer(bystander)
	}
	again := s.branch()
	s.commit(again, path, landed.after[path])
	if !s.offer(again) {
		s.note("a reverted pin is refused")
	}
}

// alterPin offers less or more than was pinned, and then what was.
func (s *simulation) alterPin() {
	p := s.branch()
	s.edit(p, infraFiles[0])
	second := s.oneOf(infraFiles[1], vaultFile)
	step := s.edit(p, second)
	bystander := s.branch()
	s.edit(bystander, freeFile)
	s.moveOn(infraFiles[0])
	s.grantPin(p)
	pinned := p.head
	switch s.random.IntN(3) {
	case 0:
		s.commit(p, second, step.before)
	case 1:
		s.edit(p, second)
	default:
		s.update(p)
		s.edit(p, second, "--amend")
	}
	if !s.offer(p) {
		s.note("an altered pin is refused")
	}
	s.offer(bystander)
	p.head = pinned
	s.offer(p)
}

// rollBack undoes the target's change by a merge alone, without a grant and then with a pin.
func (s *simulation) rollBack() {
	p := s.branch()
	s.edit(p, freeFile)
	path := s.anyGuarded()
	undone := s.moveOn(path)
	s.update(p, "--strategy=ours")
	p.touched = append(p.touched, path)
	s.offer(p)
	s.grantPin(p)
	if !s.offer(p) || s.state[path] != undone.before[path] {
		return
	}
	s.note("a rollback lands by a merge")
	s.bypass(path, undone.after[path])
	again := s.branch()
	s.commit(again, path, undone.before[path])
	s.offer(again)
}

// hideFromMerge takes an edit back in a commit that a rebase drops: a merge, or
// one whose patch the target has.
func (s *simulation) hideFromMerge() {
	p := s.branch()
	path := s.anyGuarded()
	if s.flip() {
		step := s.edit(p, path)
		s.moveOn(freeFile)
		s.update(p)
		s.commit(p, path, step.before, "--amend")
	} else {
		there := s.moveOn(path)
		s.bypass(path, there.before[path])
		s.edit(p, freeFile)
		s.commit(p, path, there.after[path], "--amend")
		s.commit(p, path, there.before[path])
	}
	s.offer(p)
}

// bumpByBot offers a bot's commits with somebody else's among them, and alone.
func (s *simulation) bumpByBot() {
	bump := func(p *pullRequest) { p.byBot = append(p.byBot, s.edit(p, botFile, "--gpg-sign")) }
	p := s.branch()
	bump(p)
	tampered := s.stack(p)
	tampered.byBot = slices.Clone(p.byBot)
	s.edit(tampered, botFile)
	if s.flip() {
		bump(tampered)
	}
	if !s.offer(tampered) {
		s.note("a broken chain is refused")
	}
	if s.flip() {
		bump(p)
	}
	s.meanwhile(p)
	if s.offer(p) {
		s.note("a bot needs no grant")
	}
}

// fallShort offers a change with a grant that is not enough, or is not its own.
func (s *simulation) fallShort() {
	p := s.branch()
	s.edit(p, vaultFile)
	switch s.random.IntN(4) {
	case 0:
		s.grantScope(p, vaultFile, false, "ana", s.oneOf("ana", "cy"))
	case 1:
		s.edit(p, infraFiles[0])
		s.grantScope(p, vaultFile, false, "ana", "bo")
		s.grantScope(p, infraFiles[0], false, "dee")
	case 2:
		s.revoke(s.grantScope(p, vaultFile, false, "ana", "bo"))
	default:
		s.grantScope(p, vaultFile, false, "ana", "bo")
		s.push(p)
		p = s.stack(p)
		p.branch = p.below.branch
		p.fork = true
		s.edit(p, vaultFile)
	}
	if !s.offer(p) {
		s.note("a grant falls short")
	}
}

// revoke ends the latest scope grant.
func (s *simulation) revoke(id string) {
	s.scopes[len(s.scopes)-1].revoked = true
	s.dev.Do(func(c *checkout.Checkout) error {
		revocation := grants.Revocation{Policy: "9f2c41d7a0b35e68", Target: s.target, Grant: id, Issued: s.Now}
		return grants.Revoke(s.t.Context(), c.Repo.Repo, s.signer("ana"), revocation)
	})
	s.dev.Sync()
}

// ratifyPush has an administrator push past the check, and approvers sign for it in turn.
func (s *simulation) ratifyPush() {
	path := s.anyGuarded()
	pushed := s.moveOn(path)
	if s.checkPush(pushed).OK {
		s.t.Fatalf("the administrator's push %s passes", pushed.tip)
	}
	for _, approver := range s.enough(path) {
		if _, unsigned := s.readAudit(); !slices.Contains(unsigned, pushed.tip) {
			s.t.Fatalf("%s is not listed as unsigned before %s has ratified it", pushed.tip, approver)
		}
		s.sign(grants.Statement{Landed: refs.ID(pushed.tip), Pin: s.pinOf(pushed.base, pushed.tip, []string{path})}, approver)
	}
	s.records[len(s.records)-1].ratified = true
	s.note("a push is ratified")
}

func (s *simulation) readAudit() (entries []audit.Entry, unsigned []string) {
	s.runner.Do(func(c *checkout.Checkout) error {
		log, err := audit.Log(c, audit.Query{Target: s.target})
		s.must(err)
		entries = log.Entries
		all, err := audit.Unsigned(c, checkout.Target{Name: s.target, Tip: log.Tip}, time.Time{})
		for _, landed := range all {
			unsigned = append(unsigned, string(landed.Commit))
		}
		return err
	})
	return entries, unsigned
}

// audit holds the log, and the list of what is unsigned, against the whole history.
func (s *simulation) audit() {
	entries, unsigned := s.readAudit()
	for i, r := range s.records {
		want := []audit.Status{audit.Granted, audit.Late, audit.ByBot}
		if r.ratified {
			want = []audit.Status{audit.Ratified}
		} else if r.bypass {
			want = []audit.Status{audit.Ungranted}
		}
		commits := strings.Fields(s.dev.Git("rev-list", r.base+".."+r.tip))
		for _, path := range r.changed() {
			if !slices.ContainsFunc(entries, func(e audit.Entry) bool {
				return slices.Contains(commits, string(e.Commit)) && slices.Contains(e.Paths, path) && slices.Contains(want, e.Status)
			}) {
				s.t.Errorf("the log does not show %s as %v in %s..%s", path, want, r.base, r.tip)
			}
		}
		listed := slices.ContainsFunc(commits, func(commit string) bool { return slices.Contains(unsigned, commit) })
		if standing := r.bypass && !r.ratified && s.stands(i); listed != standing {
			s.t.Errorf("%s..%s is listed as unsigned: %t, want %t", r.base, r.tip, listed, standing)
		}
	}
}

// stands reports whether an administrator's push has changed a protected file, and
// does not lie between an unratified push and the landing that takes that back.
func (s *simulation) stands(i int) bool {
	changed := s.records[i].changed()
	if len(changed) == 0 {
		return false
	}
	path := changed[0]
	for first := 0; first <= i; first++ {
		r := s.records[first]
		if !r.bypass || r.ratified || !slices.Contains(r.changed(), path) {
			continue
		}
		first += 1 + slices.IndexFunc(s.records[first+1:], func(later landingRecord) bool { return later.after[path] == r.before[path] })
		if s.records[first].tip != r.tip && first >= i {
			return false
		}
	}
	return true
}
