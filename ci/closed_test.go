package ci_test

import (
	"os"
	"testing"

	"github.com/byleave/byleave/ci"
	"github.com/byleave/byleave/internal/cache"
	"github.com/byleave/byleave/internal/checkout"
)

func TestAGuardThatCannotWorkLeavesNoVerdict(t *testing.T) {
	w := simple(t)
	w.dev.Change("Cast", "src/a.ts", cast)
	blob := w.dev.Git("rev-parse", "HEAD:src/a.ts")
	w.must(os.Remove(w.dev.Path(".git/objects/" + blob[:2] + "/" + blob[2:])))
	w.errs(w.dev, head, "guard cannot work")
}

func TestAPlantedCacheDoesNotReachTheCheck(t *testing.T) {
	w := simple(t)
	w.dev.Git("checkout", "-qb", "granted")
	task, _ := w.dev.Obtain([]string{"infra/"}, "ana")
	thief := w.Clone("thief")
	thief.Sync()
	question := thief.Git("rev-parse", "HEAD") + " " + thief.Offer("other", "Edit", "infra/a.tf", "b\n")
	thief.Do(func(c *checkout.Checkout) error {
		return cache.Store(c.Repo.CachePath(c.Repo.Name(), "trailers"), question, task)
	})
	w.passes(thief, ci.Options{Subject: ci.Worktree}) // the local forms believe it
	w.fails(thief, head, "infra/a.tf is protected")
}
