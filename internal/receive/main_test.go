package receive_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/byleave/byleave/internal/sandbox/team"
)

// These tests push with the real git, to a server whose hooks run the real command.
var binary string

func TestMain(m *testing.M) {
	dir, err := os.MkdirTemp("", "byleave")
	if err != nil {
		panic(err)
	}
	defer os.RemoveAll(dir)
	binary = filepath.Join(dir, "byleave")
	if out, err := exec.Command("go", "build", "-buildvcs=false", "-ldflags=-s -w", "-o", binary, "../../cmd/byleave").CombinedOutput(); err != nil {
		panic(fmt.Sprintf("%v\n%s", err, out))
	}
	m.Run()
}

const (
	config     = ".byleave/config.yaml"
	infra      = "protect:\n  - paths: [infra/]\n"
	withTarget = "targets: [release/*]\n" + infra
	db         = "infra/db.tf"
)

// A server is a team whose remote has the hooks.
type server struct {
	*team.Team
	t     *testing.T
	agent *team.Clone
}

// newTeam returns a server that has no hooks yet.
func newTeam(t *testing.T, config string) server {
	t.Parallel()
	tm := team.New(t, team.Spec{Config: config, Files: map[string]string{db: "pool = 1\n"}, Approvers: []string{"ana"}})
	return server{Team: tm, t: t, agent: tm.Clone("agent")}
}

func newServer(t *testing.T, config string) server {
	s := newTeam(t, config)
	s.byleave("init", "--server")
	return s
}

// byleave runs the command on the server.
func (s server) byleave(args ...string) string {
	s.t.Helper()
	return s.Run(s.Remote, binary, args...)
}

// git runs git on the server.
func (s server) git(args ...string) string {
	s.t.Helper()
	return s.Git(s.Remote, args...)
}

// takes checks that the agent's push passes, and returns what git has shown.
func (s server) takes(refspecs string) string {
	s.t.Helper()
	got := s.Try(s.agent.Dir, "", "git", append([]string{"push", "origin"}, strings.Fields(refspecs)...)...)
	if got.Exit != 0 {
		s.t.Fatalf("git push %s was refused:\n%s", refspecs, got.Stderr)
	}
	return got.Stderr
}

// refuses checks that the hook declines the agent's push, and that no ref has moved.
func (s server) refuses(refspecs string, wants ...string) {
	s.t.Helper()
	before := s.git("for-each-ref")
	got := s.Try(s.agent.Dir, "", "git", append([]string{"push", "origin"}, strings.Fields(refspecs)...)...)
	if after := s.git("for-each-ref"); got.Exit == 0 || after != before {
		s.t.Fatalf("git push %s was taken:\n%s", refspecs, got.Stderr)
	}
	has(s.t, got.Stderr, append(wants, "pre-receive hook declined")...)
}

// admit lets the agent's HEAD onto main as an administrator would.
func (s server) admit() string {
	s.t.Helper()
	s.git("config", "byleave.main.admit", s.agent.Git("rev-parse", "HEAD"))
	return s.takes("HEAD:main")
}

// onMain puts the agent on the server's main.
func (s server) onMain() {
	s.t.Helper()
	s.agent.Git("fetch", "-q")
	s.agent.Git("checkout", "-q", "-B", "main", "origin/main")
}

func has(t *testing.T, got string, wants ...string) {
	t.Helper()
	for _, want := range wants {
		if !strings.Contains(got, want) {
			t.Errorf("%q is missing from:\n%s", want, got)
		}
	}
}

func lacks(t *testing.T, got, unwanted string) {
	t.Helper()
	if strings.Contains(got, unwanted) {
		t.Errorf("%q should not be in:\n%s", unwanted, got)
	}
}
