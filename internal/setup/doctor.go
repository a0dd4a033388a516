package setup

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/byleave/byleave/internal/checkout"
	"github.com/byleave/byleave/internal/graph"
	"github.com/byleave/byleave/internal/judge"
	"github.com/byleave/byleave/internal/policy"
	"github.com/byleave/byleave/internal/recipe"
	"github.com/byleave/byleave/internal/scope"
	"github.com/byleave/byleave/internal/text"
)

// A Health is how one check came out.
type Health string

// The outcomes. A failure means that some protection is not working now.
const (
	Fine    Health = "ok"
	Warning Health = "warning"
	Failure Health = "failure"
)

// A Check is one thing that [Doctor] found.
type Check struct {
	Area    string `json:"area"` // git, policy, keys, hooks, remote, forge, logs, index or server
	Status  Health `json:"status"`
	Message string `json:"message"`
	Fix     string `json:"fix,omitempty"`
}

// A Diagnosis is all that [Doctor] found.
type Diagnosis struct {
	OK     bool    `json:"ok"` // no check failed
	Checks []Check `json:"checks"`
}

type doctor struct {
	*checkout.Checkout
	target checkout.Target
	// policy is the one in force, and theirs the target's own copy or nil.
	policy, theirs *policy.Policy

	area   string
	checks []Check
}

// Doctor examines a checkout, which should be read-only. Whatever goes wrong is
// part of the diagnosis.
func Doctor(c *checkout.Checkout) Diagnosis {
	d := &doctor{Checkout: c}
	d.examine("git", d.git)
	if c.Repo.Bare() {
		d.examine("server", d.server)
	} else {
		d.examine("policy", d.readPolicy)
	}
	if d.policy != nil {
		d.examine("keys", d.keys)
		d.examine("hooks", d.hooks)
		d.examine("hooks", d.outdatedHooks)
		d.examine("hooks", d.displacedGitHooks)
		d.examine("remote", d.remote)
		d.examine("forge", d.forge)
		d.examine("logs", d.logs)
		d.examine("index", d.index)
	}
	return Diagnosis{!slices.ContainsFunc(d.checks, func(c Check) bool { return c.Status == Failure }), d.checks}
}

func (d *doctor) examine(area string, look func() error) {
	d.area = area
	if err := look(); err != nil {
		d.note(Failure, "mend that, and run byleave doctor again; git fsck finds a damaged repository", "%v", err)
	}
}

func (d *doctor) note(status Health, fix, format string, args ...any) {
	d.checks = append(d.checks, Check{Area: d.area, Status: status, Message: fmt.Sprintf(format, args...), Fix: fix})
}

// otherwise notes that all is well, if nothing has been found in this area.
func (d *doctor) otherwise(format string, args ...any) {
	if !slices.ContainsFunc(d.checks, func(c Check) bool { return c.Area == d.area }) {
		d.note(Fine, "", format, args...)
	}
}

func (d *doctor) ago(t time.Time) string { return text.Span(d.Now().Sub(t)) + " ago" }

func (d *doctor) git() error {
	version, err := d.Repo.GitVersion()
	if err != nil {
		return err
	}
	var major, minor int
	if _, err := fmt.Sscanf(version, "%d.%d", &major, &minor); err == nil && (major < 2 || major == 2 && minor < 38) {
		d.note(Failure, "install git 2.38 or newer", "git %s cannot work out what a merge would land", version)
	}
	d.otherwise("git %s", version)
	return nil
}

func (d *doctor) readPolicy() (err error) {
	if d.target, d.theirs, err = targetPolicy(d.Checkout); err != nil {
		return err
	}
	if d.policy, err = d.Policy(); errors.Is(err, checkout.ErrNoPolicy) {
		d.note(Failure, "byleave init", "there is no %s", policy.ConfigPath)
		return nil
	} else if err != nil {
		return err
	}
	ours := policy.OnDisk(d.Repo.Root())
	for _, problem := range d.policy.Problems {
		if ours != nil && slices.Contains(ours.Problems, problem) {
			d.note(Failure, "edit the file; until then the hook goes without it, and the check fails", "%v", problem)
		} else {
			d.note(Failure, "get a mended copy onto "+d.target.Name, "on %s, %v", d.target.Name, problem)
		}
	}
	for _, warning := range d.policy.Warnings {
		d.note(Warning, "edit the file; that part has no effect", "%v", warning)
	}
	missing, err := judge.Missing(d.policy, d.OnDisk)
	for _, f := range missing {
		d.note(Warning, "correct or remove the symbol in "+policy.ConfigPath, "%s", f.Message())
	}
	if err != nil {
		return err
	}
	if err := d.idlePatterns(); err != nil {
		return err
	}
	land := "commit " + policy.Dir + " and get it onto " + d.target.Name
	if d.theirs == nil {
		d.note(Warning, land, "the policy is not on %s yet", d.target.Name)
	} else if n := len(d.policy.Protect) - len(d.theirs.Protect); n > 0 {
		d.note(Warning, land, "%s lacks %d of this work tree's protect entries, and CI goes by its copy", d.target.Name, n)
	}
	d.otherwise("on %s, with %s and %s", d.target.Name, text.Count(len(d.policy.Protect), "protected area"), text.Count(len(d.policy.Rules), "rule"))
	return nil
}

// idlePatterns warns of each protect pattern that matches no file. It may be
// there for files to come, but a misspelt one looks the same and protects nothing.
func (d *doctor) idlePatterns() error {
	files, err := d.Repo.WorkFiles()
	if err != nil {
		return err
	}
	var patterns scope.Patterns
	for _, e := range d.policy.Protect {
		// init protects workflow folders that a change could add, and so do recipes with other files.
		if e.Reason != guardsReason {
			patterns = append(patterns, e.Paths...)
		}
	}
	for _, r := range recipe.All() {
		for _, e := range r.Entries {
			patterns = slices.DeleteFunc(patterns, func(p string) bool { return slices.Contains(e.Paths, p) })
		}
	}
	slices.Sort(patterns)
	for _, p := range slices.Compact(patterns) {
		matches := func(file string) bool { return scope.Patterns{p}.Match(file) }
		if !strings.HasPrefix(p, "!") && !slices.ContainsFunc(files, matches) {
			d.note(Warning, "check its spelling in "+policy.ConfigPath+", unless it is for files to come", "the protected pattern %q matches no file", p)
		}
	}
	return nil
}

func (d *doctor) index() error {
	paths, err := d.Repo.WorkFiles()
	if err != nil {
		return err
	}
	var off []string
	for _, path := range paths {
		if language, on := graph.LanguageOf(path); language != "" && !on && !slices.Contains(off, language) {
			off = append(off, language)
		}
	}
	if len(off) > 0 {
		d.note(Warning, "install a byleave built with cgo", "this build reads no %s, so those symbols are unguarded", strings.Join(off, " or "))
	}
	g, err := d.CachedGraph()
	edges := 0
	if g != nil {
		// Damage shows only when it is met.
		for range g.Edges() {
			edges++
		}
		err = g.Err()
	}
	if err != nil {
		d.note(Failure, "byleave index", "the hook cannot nudge: %v", err)
	} else if g == nil {
		d.note(Warning, "byleave index", "there is no index yet, so the hook knows no high-impact symbols")
	}
	d.otherwise("readable, with %s", text.Count(edges, "edge"))
	if unread := graph.UnreadOf(paths, g.Generated()); len(unread) > 0 {
		d.note(Fine, "", "not read: %s", unread)
	}
	return nil
}
