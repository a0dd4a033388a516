package ci_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/byleave/byleave/ci"
	"github.com/byleave/byleave/internal/sandbox/team"
)

const (
	configPath   = ".byleave/config.yaml"
	rulePath     = ".byleave/rules/no-cast.md"
	protectInfra = "protect:\n  - paths: [infra/, \"!infra/README.md\"]\n    reason: Production\n"
	castRule     = "---\nlevel: block\npaths: [src/]\ndetect: {pattern: \"as unknown as\"}\n---\n# No double casts\nNarrow the type.\n"
	cast         = "x as unknown as T\n"
)

// A world is a team in which infra/ is protected and a rule forbids double casts
// under src/, with a developer's clone.
type world struct {
	*team.Team
	t   *testing.T
	dev *team.Clone
}

// begin makes a world. Files are given as path and content in turn.
func begin(t *testing.T, config string, approvers []string, files ...string) world {
	t.Helper()
	t.Parallel()
	spec := team.Spec{Config: config, Approvers: approvers, Rules: map[string]string{"no-cast": castRule},
		Files: map[string]string{"infra/a.tf": "a\n", "src/a.ts": "const a = 1\n"}}
	for pair := range slices.Chunk(files, 2) {
		spec.Files[pair[0]] = pair[1]
	}
	tm := team.New(t, spec)
	return world{tm, t, tm.Clone("dev")}
}

func simple(t *testing.T, files ...string) world {
	t.Helper()
	return begin(t, protectInfra, []string{"ana"}, files...)
}

func (w world) check(c *team.Clone, o ci.Options) (*ci.Report, error) {
	env := c.Env()
	o.Dir = env.Dir
	o.Environ = env.Environ
	o.Now = env.Now
	return ci.Check(w.t.Context(), o)
}

// verdict runs a check whose report must hold each of phrases, and none of those
// that start with "!".
func (w world) verdict(ok bool, c *team.Clone, o ci.Options, phrases []string) *ci.Report {
	w.t.Helper()
	r, err := w.check(c, o)
	if err != nil {
		w.t.Fatalf("no verdict: %v", err)
	}
	said := r.Text(false) + strings.Join(r.Remarks, "\n")
	if r.OK != ok {
		w.t.Fatalf("ok is %t, want %t:\n%s", r.OK, ok, said)
	}
	w.holds(said, phrases...)
	return r
}

func (w world) holds(said string, phrases ...string) {
	w.t.Helper()
	for _, phrase := range phrases {
		if bare, absent := strings.CutPrefix(phrase, "!"); strings.Contains(said, bare) == absent {
			w.t.Errorf("want %q in:\n%s", phrase, said)
		}
	}
}

func (w world) passes(c *team.Clone, o ci.Options, phrases ...string) *ci.Report {
	w.t.Helper()
	return w.verdict(true, c, o, phrases)
}

func (w world) fails(c *team.Clone, o ci.Options, phrases ...string) *ci.Report {
	w.t.Helper()
	return w.verdict(false, c, o, phrases)
}

func (w world) errs(c *team.Clone, o ci.Options, phrases ...string) {
	w.t.Helper()
	r, err := w.check(c, o)
	if err == nil || r != nil {
		w.t.Fatalf("want an error and no verdict, got %v and %+v", err, r)
	}
	w.holds(err.Error(), phrases...)
}

// head is the options that check HEAD into main.
var head = ci.Options{Target: "main"}

func from(source string) ci.Options { return ci.Options{Target: "main", Source: source} }

func (w world) grant(approver, branch string, scope ...string) string {
	w.t.Helper()
	return w.Approver(approver).Grant(team.Grant{Branch: branch, Scope: scope})
}

// pin pins the developer's HEAD, which has been pushed.
func (w world) pin(approvers ...string) (id string) {
	w.t.Helper()
	for _, name := range approvers {
		id = w.Approver(name).Grant(team.Grant{Pin: w.dev.Git("rev-parse", "HEAD")})
	}
	return id
}

// amend adds a commit to the developer's branch, and pushes it.
func (w world) amend(files ...string) {
	w.t.Helper()
	w.dev.Change("More", files...)
	w.dev.Git("push", "-q", "origin", "HEAD")
}

func (w world) moveMain(files ...string) {
	w.t.Helper()
	w.Main.Change("Move on", files...)
	w.Main.Git("push", "-q", "origin", "main")
}

func (w world) script(dir, path, body string) {
	w.t.Helper()
	w.Write(dir, path, "#!/bin/sh\n"+body+"\n")
	w.must(os.Chmod(filepath.Join(dir, path), 0o755))
}

func (w world) must(err error) {
	w.t.Helper()
	if err != nil {
		w.t.Fatal(err)
	}
}

// github returns c as a job that an event has started.
func (w world) github(c *team.Clone, event, payload string, args ...any) *team.Clone {
	w.Write("", "event.json", fmt.Sprintf(payload, args...))
	job := w.At(c.Dir)
	job.Extra = []string{"GITHUB_EVENT_NAME=" + event, "GITHUB_EVENT_PATH=" + filepath.Join(w.Dir, "event.json"), "GITHUB_REPOSITORY=acme/app"}
	return job
}
