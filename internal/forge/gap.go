package forge

import (
	"net/http"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
)

// A Target is a branch that the policy governs, or a pattern with * for those to come.
type Target string

func (t Target) isPattern() bool { return strings.Contains(string(t), "*") }

// branch returns the branch, or one that the pattern matches and no rule is likely to name.
func (t Target) branch() string {
	return strings.NewReplacer("**", "any/name", "*", "any-name").Replace(string(t))
}

// A Gap is a way past the check, or something that could not be seen.
type Gap struct {
	Targets []string // that it is about; empty for the whole repository
	Open    bool     // whoever can write gets past, without any trick
	Unseen  bool     // it is not known to be a gap
	Message string
	Fix     string
}

// gaps collects them. One that several targets have is listed once.
type gaps []Gap

// warn adds a gap of a target, or of the repository if that is "".
func (g *gaps) warn(t Target, message, fix string) { g.add(t, Gap{Message: message, Fix: fix}) }

func (g *gaps) open(t Target, message, fix string) {
	g.add(t, Gap{Open: true, Message: message, Fix: fix})
}

func (g *gaps) add(t Target, gap Gap) {
	i := slices.IndexFunc(*g, func(other Gap) bool { return other.Message == gap.Message })
	if i < 0 {
		i = len(*g)
		*g = append(*g, gap)
	}
	if t != "" && !slices.Contains((*g)[i].Targets, string(t)) {
		(*g)[i].Targets = append((*g)[i].Targets, string(t))
	}
}

// unseen adds what only an administrator's token can read.
func (g *gaps) unseen(t Target, what string) {
	message := "did not look at " + what + ", which this token cannot read"
	g.add(t, Gap{Unseen: true, Message: message, Fix: "have an administrator of the repository run byleave doctor"})
}

func (g *gaps) unprotected(t Target, fix string) {
	if t.isPattern() {
		g.open(t, "not protected, so any writer can create such a branch, with any content", fix)
	} else {
		g.open(t, "not protected, so any writer can push past the check", fix)
	}
}

// The messages that several forges share.
const (
	stalePass   = "an old pass still counts after the target has moved"
	forcePushes = "force pushes are allowed, which can undo what has landed"
)

// isHidden reports whether the token may not read something. Forges say that either way.
func isHidden(err error) bool { return hasStatus(err, http.StatusForbidden, http.StatusNotFound) }

// matchesAcross matches a pattern in which * takes in slashes too.
func matchesAcross(pattern, name string) bool {
	flatten := strings.NewReplacer("/", "\x00")
	return pattern == name || doublestar.MatchUnvalidated(flatten.Replace(pattern), flatten.Replace(name))
}
