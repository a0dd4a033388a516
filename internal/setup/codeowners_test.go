package setup_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/byleave/byleave/internal/policy"
	"github.com/byleave/byleave/internal/setup"
)

// needs says who must grant a change to path, under a policy that must load.
func (r repo) needs(path, want string) {
	r.t.Helper()
	p := policy.OnDisk(r.dir)
	var got []string
	for _, e := range p.Protect {
		if e.Paths.Match(path) {
			got = append(got, fmt.Sprint(e.Threshold, p.Eligible(e)))
		}
	}
	if p.Err() != nil || strings.Join(got, " ") != want {
		r.t.Errorf("%s needs %v, want %s; %v\n%s", path, got, want, p.Err(), r.read(config))
	}
}

func TestInitFromCodeOwners(t *testing.T) {
	r := newRepo(t)
	r.UseKey(r.dir, r.SSHKey("test"))
	r.refuses("no CODEOWNERS", "init", "--codeowners")
	r.write("CODEOWNERS", "# soon\n")
	r.refuses("gives no file an owner", "init", "--codeowners")
	r.write("CODEOWNERS", "/db/ @Bo cy@example.com\n/db/free/\n/ops/ @org/ops\n[Pay][2] @bo @test\n/pay/\n../up\n")
	has(t, r.ok("init", "--codeowners"), "gitlab reads, gives 3 protected areas and 1 group", `line 6: left out: "../up"`,
		"line 5: [Pay] takes 2 approvals", "do not name them: bo, cy@example.com.", "stand in for the members of 1 group", "log --what-if")
	r.needs("db/a", "1 [test]")
	r.needs("db/free/a", "")
	r.needs("pay/a", "1 [test]")
	has(t, r.ok("init", "--codeowners"), "Nothing to change")

	has(t, r.ok("key", "add", "bo", r.SSHKey("bo").SigningKey+".pub"), "init --codeowners")
	r.ok("key", "add", "cy", r.SSHKey("cy").SigningKey+".pub")
	r.write(config, strings.Replace(r.read(config), `["test"] # stand-ins for the members of @org/ops`, "[cy]", 1)+"  - paths: [mine/]\n")
	lacks(t, r.ok("init", "--codeowners"), "no key", "stand in", "approvals")
	r.needs("db/a", "1 [bo cy]")
	r.needs("ops/a", "1 [cy]")
	r.needs("pay/a", "2 [bo test]")
	r.needs("mine/a", "1 [bo cy test]")

	sound := r.read(config)
	r.write(config, strings.Replace(sound, "threshold: 2", "pin: true", 1))
	r.refuses("would be lost", "init", "--codeowners")
	r.write(config, strings.Replace(sound, "# End of", "# Not", 1))
	r.refuses("lost their last line", "init", "--codeowners")
}

func TestCodeOwnersIntoAnyConfig(t *testing.T) {
	r := newRepo(t)
	r.write(".github/CODEOWNERS", "* @org/all\n")
	const head = "version: 1\nid: x\n"
	for _, old := range []string{
		strings.TrimSpace(head),
		head + "groups: {}\nprotect: []\n",
		head + "protect:\n- paths: [a/]\ngroups:\n    ours: [test]\n",
		"\uFEFF" + strings.ReplaceAll(head+"# Ours\nprotect:\n    -   paths: [a/]\n", "\n", "\r\n"),
	} {
		r.write(config, old)
		out := r.ok("init", "--codeowners")
		has(t, out, "nearly every change")
		if warned := strings.Contains(out, "have everyone upgrade"); warned == strings.Contains(old, "ours:") {
			t.Errorf("with %q:\n%s", old, out)
		}
		r.needs("b", "1 [test]")
		has(t, r.ok("init", "--codeowners"), "Nothing to change")
	}
	r.write(config, head+"protect: [{paths: [a/]}]\n")
	r.refuses("one element a line", "init", "--codeowners")
}

func TestTheForgeChoosesTheFileAndItsForm(t *testing.T) {
	r := newRepo(t)
	r.write(".github/CODEOWNERS", "a @ana")
	r.write("docs/CODEOWNERS", "a @ana")
	for url, want := range map[string]string{
		"../elsewhere":           ".github/CODEOWNERS, in the form that github",
		"git@gitlab.com:a/b.git": "docs/CODEOWNERS, in the form that gitlab",
		"https://gitea.com/a/b":  "docs/CODEOWNERS, in the form that gitea",
	} {
		r.git("config", "remote.origin.url", url)
		has(t, r.ok("init", "--codeowners", "--dry-run"), want)
	}
}

func TestSuggestionsFromCodeOwners(t *testing.T) {
	r := newRepo(t)
	owners := "* @all\n/db/ @ana\n/db/free/\n"
	for i := range 20 {
		owners += fmt.Sprintf("/d%d/ @o%[1]d\n", i)
	}
	r.write("docs/CODEOWNERS", owners)
	all := decode[setup.Result](r, r.ok("init", "--dry-run", "--json")).Suggestions
	if len(all) != 21 || !slices.Equal(all[0].Paths, []string{"/db/", "!/db/free/"}) {
		t.Errorf("got %+v", all)
	}
	has(t, r.ok("init"), "Owned by @ana: /db/ !/db/free/", "and 9 more", "init --codeowners")
	has(t, r.read(config), "# 9 more")
	r.needs("db/a", "")
}

func TestInitWithRecipes(t *testing.T) {
	r := newRepo(t)
	r.refuses("choose dependencies,", "init", "--recipe=test")
	has(t, r.ok("init", "--recipe=all", "--dry-run"), "No recipe fits")
	r.write("package.json", `{"dependencies": {"a": "1.0.0"}}`)
	r.Commit(r.dir, "Start")
	r.write("package.json", `{"dependencies": {"a": "1.0.1"}}`)
	r.Commit(r.dir, "Bump")
	r.write("package.json", `{"dependencies": {"a": "1.0.1", "b": "1.0.0"}}`)
	r.Commit(r.dir, "Add b")
	out := r.ok("init")
	has(t, out, "A new dependency", "install-scripts", "byleave init --recipe all", "byleave log --what-if")
	lacks(t, out, "migrations")

	const rule = ".byleave/rules/registry-versions.md"
	has(t, r.ok("init", "--recipe=all"), rule)
	lacks(t, r.read(config), "Cargo.toml", "migrations")
	has(t, r.ok("log", "--what-if"), "would have stopped 1,", "Add b")
	explained := r.ok("explain", "package.json::dependencies.c")
	has(t, explained, "::dependencies.* is protected")
	lacks(t, explained, "devDependencies", "scripts")
	lacks(t, r.doctor(0), "matches no file")
	r.write(rule, r.read(rule)+"Ours.\n")
	r.write(config, strings.Replace(r.read(config), `changes: ["add"]`, "changes: [add, delete]", 1))
	has(t, r.ok("init", "--recipe=Dependencies,install-scripts"), "Nothing to change")
	r.ok("init", "--recipe=migrations")
	r.needs("migrations/1.sql", "1 []")
	if _, err := os.Stat(filepath.Join(r.dir, ".byleave/rules/keep-tests.md")); err == nil {
		t.Error("a rule was written that nobody asked for")
	}
}
