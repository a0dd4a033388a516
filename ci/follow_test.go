package ci_test

import (
	"strings"
	"testing"

	"github.com/byleave/byleave/ci"
	"github.com/byleave/byleave/internal/sandbox/team"
)

const (
	follow    = protectInfra + "grants: {follow: true}\n"
	depsPath  = "infra/deps.txt"
	deps      = "a 1\n\nb 1\n\nc 1\n"
	twoBlocks = "staging {\n  x\n  size 1\n  y\n}\n"
)

// bump offers and pins a change of one dependency.
func (w world) bump(name string) {
	w.t.Helper()
	w.dev.Offer(name, "Bump", depsPath, strings.Replace(deps, name+" 1", name+" 2", 1))
	w.pin("ana")
}

func TestPinsOfOneFileLandOneAfterAnother(t *testing.T) {
	w := begin(t, follow, []string{"ana"}, depsPath, deps)
	for _, name := range []string{"a", "b", "c"} {
		w.bump(name)
	}
	w.afterPush(w.Land(team.Squash, "a", "Bump a"))

	// The bot makes its branch anew, and the pinned commit is pruned.
	w.dev.Git("fetch", "-q")
	w.dev.Offer("b", "Bump", depsPath, "a 2\n\nb 2\n\nc 1\n")
	w.Git(w.Remote, "gc", "-q", "--prune=now")
	w.passes(w.Clone("fresh", "--depth=1"), ci.Options{Head: "b"}, "pinned grant")

	// Two of them in one push, as a queue lands them.
	before, _ := w.Land(team.Merge, "b", "Bump b")
	_, after := w.Land(team.Squash, "c", "Bump c")
	w.afterPush(before, after, "wrote 2 receipts")
	w.wantLog("granted "+depsPath, "granted "+depsPath, "granted "+depsPath)

	w.moveMain(depsPath, "a 2\n\nb 2\n\nc 1\n")
	w.dev.Git("fetch", "-q")
	w.dev.Offer("c", "Again", depsPath, "a 2\n\nb 2\n\nc 2\n")
	w.fails(w.dev, head, "once already")
}

func TestPinGoesStaleUnlessThePolicySaysFollow(t *testing.T) {
	w := simple(t, depsPath, deps)
	w.bump("c")
	w.moveMain(depsPath, strings.Replace(deps, "a 1", "a 2", 1))
	w.fails(w.dev, head, "is stale")
}

func TestFollowedPinLetsInNothingElse(t *testing.T) {
	w := begin(t, follow, []string{"ana"}, depsPath, deps)
	w.bump("c")
	w.moveMain(depsPath, strings.Replace(deps, "a 1", "a 2", 1))
	w.passes(w.dev, head)
	w.amend(depsPath, "a 1\n\nb 1\n\nc 2\nd 1\n")
	w.fails(w.dev, head, "is stale")
}

func TestFollowedPinLandsInNoOtherBlock(t *testing.T) {
	w := begin(t, follow, []string{"ana"}, depsPath, twoBlocks)
	w.dev.Offer("fix", "Grow", depsPath, strings.Replace(twoBlocks, "size 1", "size 9", 1))
	w.pin("ana")
	w.moveMain(depsPath, strings.Replace(twoBlocks, "staging", "production", 1))
	w.fails(w.dev, head, "is stale")
}

func TestPinOfThePolicyNeverFollows(t *testing.T) {
	w := begin(t, follow, []string{"ana"}, rulePath, castRule+"\n"+deps)
	w.dev.Offer("fix", "Reword", rulePath, castRule+"\n"+strings.Replace(deps, "c 1", "c 2", 1))
	w.pin("ana")
	w.moveMain(rulePath, castRule+"\n"+strings.Replace(deps, "a 1", "a 2", 1))
	w.fails(w.dev, head, "is stale")
}
