package grants_test

import (
	"os/exec"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/byleave/byleave/grants"
	"github.com/byleave/byleave/internal/sandbox"
	"github.com/byleave/byleave/refs"
)

func TestTrustAt(t *testing.T) {
	const config = "version: 1\nid: 9f2c41d7a0b35e68\n"
	box := sandbox.New(t)
	dir := box.Init("repo")
	commit := func(path, content string) refs.ID {
		box.Write(dir, path, content)
		return refs.ID(box.Commit(dir, "Change "+path))
	}
	bare := commit("README.md", "")
	commit(".byleave/keys/ana.pub", string(box.SSHKey("ana").Public))
	tip := commit(".byleave/config.yaml", config+"grants: {max_ttl: 2h, revoked: [4be1]}\n")
	commit(".byleave/keys/eve.pub", string(box.SSHKey("eve").Public))
	invalid := commit(".byleave/config.yaml", config+"grants: {max_ttl: soon}\n")

	repo, err := refs.Open(t.Context(), dir, refs.Options{Env: box.Env})
	if err != nil {
		t.Fatal(err)
	}
	defer repo.Close()
	now := time.Now()
	got, err := grants.TrustAt(repo, "main", tip, now)
	if err != nil {
		t.Fatal(err)
	}
	if got.Policy != "9f2c41d7a0b35e68" || got.Target != "main" || got.MaxTTL != 2*time.Hour || !slices.Equal(got.Revoked, []string{"4be1"}) || got.Now != now {
		t.Errorf("got %+v", got)
	}
	if len(got.Approvers) != 1 || got.Approvers[0].Name != "ana" || len(got.Approvers[0].Keys) != 1 {
		t.Errorf("the approvers are %+v, want ana alone: eve's key came later", got.Approvers)
	}

	unknown := refs.ID(strings.Repeat("1", len(tip)))
	for tip, want := range map[refs.ID]string{"": "no commit", bare: "has no policy", invalid: "config.yaml:3", unknown: "cannot read"} {
		if _, err := grants.TrustAt(repo, "main", tip, now); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("at %q: got %v, want %q", tip, err, want)
		}
	}
}

// A program that only verifies grants should not have to compile a grammar.
func TestLinksNoGrammar(t *testing.T) {
	deps, err := exec.CommandContext(t.Context(), "go", "list", "-deps", ".").CombinedOutput()
	if err != nil {
		t.Fatalf("go list: %v\n%s", err, deps)
	}
	for dep := range strings.FieldsSeq(string(deps)) {
		if strings.Contains(dep, "tree-sitter") {
			t.Errorf("package grants links %s", dep)
		}
	}
}
