package hook_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/byleave/byleave/internal/checkout"
	"github.com/byleave/byleave/internal/collision"
	"github.com/byleave/byleave/internal/sandbox/team"
)

const newCall = "package shop\n\nfunc Gift() int {\n\treturn Tax(2)\n}\n"

// beginPair returns sessions in two work trees of one clone.
func beginPair(t *testing.T) (s, neighbour *chat) {
	s = begin(t, team.Spec{Files: goShop.files()})
	s.Git("switch", "-qc", "mine")
	return s, s.sibling("theirs")
}

func (s *chat) sibling(branch string) *chat {
	dir := filepath.Join(filepath.Dir(s.Dir), branch)
	s.Git("worktree", "add", "-q", "-b", branch, dir, "origin/main")
	other := s.in(s.team.At(dir))
	other.id = branch
	return other
}

// survey does what the hook has done in the background.
func (s *chat) survey() {
	s.Do(func(c *checkout.Checkout) error {
		_, err := collision.Find(c, time.Hour)
		return err
	})
}

func renamedTax() string { return strings.Replace(goShop.source(), "Tax", "Levy", 1) }

func TestSymbolThatANeighbourHasChanged(t *testing.T) {
	s, neighbour := beginPair(t)
	neighbour.Write(goShop.path, strings.Replace(goShop.source(), "/ 10", "/ 5", 1))
	s.survey()
	settle()
	s.tryPrice().silent()
	calls := filepath.Join(t.TempDir(), "calls")
	s.Extra = []string{"GIT_CALLS=" + calls}
	s.tryPrice().silent()
	if said, err := os.ReadFile(calls); err == nil {
		t.Errorf("an ordinary edit ran git:\n%s", said)
	}
	s.tryEdit(goShop.path, "/ 10", "/ 20").refuses(nudged, neighbour.Dir, "(theirs) has already changed the body of shop/price.go::Tax")
	s.tryEdit(goShop.path, "/ 10", "/ 20").silent()

	neighbour.Write(goShop.path, goShop.source())
	s.fresh().tryEdit(goShop.path, "/ 10", "/ 20").silent()
}

func TestSurveyGoesStale(t *testing.T) {
	s, neighbour := beginPair(t)
	neighbour.Write(goShop.path, renamedTax())
	s.survey()
	try := func() answer { return s.fresh().tryEdit(goShop.path, "/ 10", "/ 20") }
	try().refuses("removed, renamed or moved")
	s.Git("switch", "-qc", "other")
	try().silent()
	s.survey()
	s.wait(25 * time.Hour)
	try().silent()
	s.survey()
	s.Git("worktree", "remove", "--force", neighbour.Dir)
	try().silent()
}

func TestStopTellsOfABreakWithANeighbour(t *testing.T) {
	s, neighbour := beginPair(t)
	neighbour.Write(goShop.path, renamedTax())
	s.Write("shop/old.go", strings.Replace(newCall, "Gift", "Old", 1)) // a person's
	s.survey()
	s.write("NOTES.md", "more\n")
	s.write("shop/other.go", "package shop\n\nfunc Other() {}\n")
	s.stop().silent()
	s.write("shop/gift.go", newCall)
	s.stop().refuses("change to shop/price.go::Tax in the work tree", "1 reference that you wrote", "shop/gift.go:4").omits("old.go")
	s.stop().silent()

	s = s.fresh()
	s.write("shop/more.go", strings.Replace(newCall, "Gift", "More", 1))
	neighbour.Write(goShop.path, goShop.source())
	s.stop().silent()
}

func TestSessionsSeeEachOtherBeforeAnySurvey(t *testing.T) {
	s, neighbour := beginPair(t)
	s.write(goShop.path, renamedTax())
	neighbour.start("startup").advises("unlanded work", s.Dir+": shop/price.go")
	neighbour.write("shop/gift.go", newCall)
	s.stop().refuses("your change to shop/price.go::Tax breaks 1 reference written in the work tree "+neighbour.Dir, "shop/gift.go:4")
	neighbour.stop().refuses("that you wrote")
}

func TestBriefingNamesNeighboursAndCollisions(t *testing.T) {
	s, neighbour := beginPair(t)
	s.start("startup").omits("unlanded")
	neighbour.Write(goShop.path, renamedTax())
	s.Write("shop/gift.go", newCall)
	s.survey()
	s.start("startup").advises("(theirs): shop/price.go", "1 collision", "breaks your shop/gift.go:4")
	s.sibling("third").start("startup").advises("(theirs): shop/price.go", "(mine): shop/gift.go").omits("breaks")
}

func TestWorkTreesAreSurveyedOnceAMinute(t *testing.T) {
	s := begin(t, team.Spec{})
	called := s.background()
	noted := s.Path(".git/byleave/main/surveyed")
	s.write("NOTES.md", "alone\n")
	if _, err := os.Stat(noted); err == nil {
		t.Error("a lone work tree was surveyed after an edit")
	}
	s.sibling("theirs")
	s.write("NOTES.md", "one\n")
	called("collisions")
	first, err := os.Stat(noted)
	s.must(err)
	s.write("NOTES.md", "two\n")
	if second, _ := os.Stat(noted); !os.SameFile(first, second) {
		t.Error("surveyed twice in a minute")
	}
	s.wait(time.Minute)
	s.stop().silent()
	called("collisions")
}
