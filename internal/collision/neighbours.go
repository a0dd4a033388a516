package collision

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/byleave/byleave/internal/checkout"
	"github.com/byleave/byleave/internal/git"
	"github.com/byleave/byleave/internal/graph"
	"github.com/byleave/byleave/refs"
)

// A neighbourhood is a work tree with its neighbours.
type neighbourhood struct {
	c       *checkout.Checkout
	target  checkout.Target
	self    *side
	others  []*side // the work trees, and then the branches that moved last
	leftOut int
	limit   time.Duration
	tree    func() (graph.Tree, error)
}

// A side is the work tree, or one of its neighbours.
type side struct {
	Neighbour
	branch  string // without a remote's name
	ref     string // in full; empty on a detached HEAD
	head    refs.ID
	sibling *git.Sibling

	// These are known once it has been read.
	base    refs.ID // where its unlanded work begins
	commits []git.AuthoredCommit
	work    work
	leftOut int // files
	err     error
	late    bool // the error is that time ran out
}

func workTreeSide(root, branch string, head refs.ID) *side {
	s := &side{Neighbour: Neighbour{Name: cmp.Or(branch, root), WorkTree: root}, branch: branch, head: head}
	if branch != "" {
		s.ref = "refs/heads/" + branch
	}
	return s
}

// look finds out who the neighbours are.
func look(c *checkout.Checkout) (*neighbourhood, error) {
	if c.Repo.Bare() {
		return nil, errors.New("a bare repository has no work to compare; run this in a work tree")
	}
	target, targetErr := c.Target()
	head, headErr := c.Repo.Ref("HEAD")
	branch, branchErr := c.Repo.Branch()
	siblings, siblingsErr := c.Repo.Siblings()
	if err := cmp.Or(targetErr, headErr, branchErr, siblingsErr); err != nil {
		return nil, err
	}
	h := &neighbourhood{c: c, target: target, self: workTreeSide(c.Repo.Root(), branch, head)}
	h.tree = sync.OnceValues(func() (graph.Tree, error) { return indexedTree(h.c) })
	if head == "" {
		return h, nil
	}
	if target.Tip == "" {
		return nil, fmt.Errorf("this clone has no branch %s; name the target with git config byleave.target", target.Name)
	}
	for _, sibling := range siblings {
		s := workTreeSide(sibling.Root, sibling.Branch, sibling.Head)
		s.sibling = &sibling
		h.others = append(h.others, s)
	}
	if err := h.addBranches(); err != nil {
		return nil, err
	}
	return h, h.narrow()
}

// addBranches adds the fetched branches that have moved lately, and are no copy of a work tree's.
func (h *neighbourhood) addBranches() error {
	branches, err := h.c.Repo.FetchedBranches(h.target.Tip)
	if err != nil || len(branches) == 0 {
		return err
	}
	upstream := ""
	if h.self.branch != "" {
		if upstream, err = h.c.Repo.Upstream(h.self.branch); err != nil {
			return err
		}
	}
	for _, b := range branches {
		_, name, _ := strings.Cut(b.Name, "/")
		copies := func(s *side) bool { return s.head == b.Tip || s.WorkTree != "" && s.branch == name }
		if h.c.Now().Sub(b.Moved) > maxQuiet || b.Name == upstream || name == h.target.Name {
			continue
		}
		if !copies(h.self) && !slices.ContainsFunc(h.others, copies) {
			h.others = append(h.others, &side{Neighbour: Neighbour{Name: b.Name}, branch: name, ref: "refs/remotes/" + b.Name, head: b.Tip})
		}
	}
	return nil
}

// narrow keeps the neighbours that are within the limit, and bound for the same target.
func (h *neighbourhood) narrow() error {
	h.leftOut = max(len(h.others)-MaxNeighbours, 0)
	h.others = h.others[:len(h.others)-h.leftOut]
	targets, err := h.c.Targets()
	if err != nil || len(targets) == 1 || !slices.Contains(targets, h.target) {
		return err
	}
	h.others = slices.DeleteFunc(h.others, func(s *side) bool {
		nearest, err := h.c.NearestTarget(s.branch, s.head)
		return err == nil && nearest != h.target.Name
	})
	return nil
}

// apart returns what the work tree and a neighbour have each done that the other lacks.
// Where one is stacked on the other, that is their work since they parted.
func (h *neighbourhood) apart(other *side) (mine, theirs work, err error) {
	for _, own := range h.self.commits {
		if !slices.Contains(other.commits, own) {
			continue
		}
		mine, mineErr := h.self.work.since(h.c, own.ID)
		theirs, theirsErr := other.work.since(h.c, own.ID)
		return mine, theirs, cmp.Or(mineErr, theirsErr)
	}
	if h.rewrote(h.self, other) || h.rewrote(other, h.self) {
		return nil, nil, nil
	}
	return h.self.work, other.work, nil
}

// rewrote reports whether one side has amended or rebased commits on which the other
// is stacked. Until that follows, the two differ in ways that are nobody's work.
func (h *neighbourhood) rewrote(lower, upper *side) bool {
	if lower.ref == "" || len(upper.commits) == 0 {
		return false
	}
	first := upper.commits[len(upper.commits)-1]
	copied := slices.ContainsFunc(lower.commits, func(c git.AuthoredCommit) bool { return c.Authored == first.Authored })
	return copied && h.c.Repo.OnceHeld(lower.ref, first.ID)
}
