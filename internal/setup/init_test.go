package setup_test

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/byleave/byleave/internal/agent"
	"github.com/byleave/byleave/internal/checkout"
	"github.com/byleave/byleave/internal/policy"
	"github.com/byleave/byleave/internal/setup"
)

var (
	everyAgent = "--agent=" + strings.Join(agent.Names(), ",")
	someCommit = strings.Repeat("ab", 20)
	someSource = "--source=https://example.com/byleave.git@" + someCommit
)

func (r repo) protected(path string) bool {
	r.t.Helper()
	p := policy.OnDisk(r.dir)
	if err := p.Err(); err != nil {
		r.t.Fatal(err)
	}
	return slices.ContainsFunc(p.Protect, func(e policy.Entry) bool { return e.Paths.Match(path) })
}

func TestInitFromNothing(t *testing.T) {
	r := newRepo(t)
	key := r.PGPKey("test") // git finds it by the user's identity
	r.git("config", "user.name", "test")
	r.write("infra/db.tf", "")
	r.write("a.go", "package a\n\nfunc A() {}\n")
	out := r.at(filepath.Join(r.dir, "infra")).ok("init")
	has(t, out, "for claude", "You are the approver test", "Indexed 1 symbol", "Infrastructure: /infra/")
	lacks(t, out, "Warning")
	has(t, r.ok("key", "list"), key.SigningKey, "not yet")
	if !r.protected(".claude/settings.json") || r.protected("infra/db.tf") {
		t.Errorf("only the hook should be protected:\n%s", r.read(config))
	}

	r.Run(filepath.Join(r.dir, "infra"), "sh", "-c", out[strings.LastIndex(out, "git add"):])
	if left := r.git("ls-files", "--others"); left != "a.go\ninfra/db.tf" {
		t.Errorf("the printed git add left %q", left)
	}
	r.write(config, strings.ReplaceAll(r.read(config), "  # ", "  "))
	if !r.protected("infra/db.tf") {
		t.Errorf("the suggestion does not work once uncommented:\n%s", r.read(config))
	}
}

func TestInitKeepsWhatIsThere(t *testing.T) {
	r := newRepo(t)
	r.write(".claude/settings.json", "{\n\t// ours\n\t\"hooks\": {\"PreToolUse\": [{\"hooks\": [{\"type\": \"command\", \"command\": \"lint\"}]}]}\n}")
	r.write(".gemini/settings.json", "\uFEFF{\r\n  \"theme\": \"dark\"\r\n}\r\n")
	r.write("AGENTS.md", "# Rules\nBe brief.")
	r.script(".git/hooks/pre-commit", "#!/bin/sh\nexec true\n")
	r.Run(r.dir, "chmod", "600", ".claude/settings.json")
	args := []string{"init", everyAgent, "--git-hooks", "--ci=github", someSource}
	before := r.files(false)
	untouched := r.files(true)

	planned := decode[setup.Result](r, r.ok(append(args, "--dry-run", "--json")...))
	r.same(untouched, r.files(true))
	if done := decode[setup.Result](r, r.ok(append(args, "--json")...)); !slices.Equal(planned.Changes, done.Changes) {
		t.Errorf("planned %v, and did %v", planned.Changes, done.Changes)
	}
	has(t, r.read(".claude/settings.json"), "// ours", `"lint"`, "byleave hook")

	once := r.files(false)
	has(t, r.ok(args...), "Nothing to change")
	has(t, r.ok("init"), "Nothing to change")
	has(t, r.ok("init", "--remove", "--dry-run"), "delete")
	r.same(once, r.files(false))
	r.removalRestores(before)
	has(t, r.ok("init", "--remove"), "Nothing to remove")
}

func TestInitRefusesBadInput(t *testing.T) {
	r := newRepo(t)
	r.refuses("choose from claude", "init", "--agent=emacs")
	r.refuses("gitea, github or gitlab", "init", "--ci=jenkins")
	r.refuses("add --ci", "init", someSource)
	r.refuses("give it alone", "init", "--remove", "--agent=claude")
	r.write(".gemini/settings.json", "{\n\"hooks\": [")
	r.refuses(".gemini/settings.json", "init", "--agent=claude,gemini")
	r.write(config, "version: 1\nid: x\nprotekt: []\n")
	r.refuses("config.yaml:3", "init", "--agent=claude")

	linked := r.at(r.Init("linked"))
	linked.Run(linked.dir, "ln", "-s", r.Home, ".byleave")
	linked.refuses("cannot read "+config, "init")
}

func TestInitExtendsAnyConfig(t *testing.T) {
	r := newRepo(t)
	const head = "version: 1\nid: x # mine\n"
	for _, old := range []string{
		head,
		strings.TrimSpace(head),
		head + "protect:   # none yet\ngate: {enabled: false}\n",
		head + "protect: []\n",
		head + "protect: [{paths: [é/]}]\n",
		head + "protect:\n# first\n- paths: [a/]\n  reason: |\n    Two\n    lines\n",
		head + "protect:\n    -   paths:\n        - a/\n",
		head + "protect:\n  - reason: The files that run byleave\n    paths:\n      - /old # gone",
		"\uFEFF" + strings.ReplaceAll(head+"protect:\n  - paths: [a/]\n", "\n", "\r\n"),
	} {
		r.write(config, old)
		r.ok("init", "--agent=codex")
		got := r.read(config)
		rest := old
		for i := range len(got) {
			rest = strings.TrimPrefix(rest, got[i:i+1])
		}
		if rest != "" || !r.protected(".codex/hooks.json") || strings.Contains(old, "\r") && strings.Count(got, "\r") != strings.Count(got, "\n") {
			t.Errorf("%q became %q", old, got)
		}
		r.ok("init", "--remove")
	}

	r.write(".byleave/bots/bot.pub", string(r.SSHKey("bot").Public))
	r.write(config, head+"protect:\n  - {paths: [a/], bots: [bot]}\n")
	lacks(t, r.ok("init", "--agent=codex"), "could not extend")
	r.ok("init", "--remove")

	const flow = `{"version": 1, "id": "x"}`
	r.write(config, flow)
	has(t, r.ok("init", "--agent=codex"), "Add .codex/hooks.json to protect")
	if got := r.read(config); got != flow {
		t.Errorf("a config that cannot be extended became %q", got)
	}
}

func TestInitForAnotherAgent(t *testing.T) {
	r := guarded(t)
	want := strings.Replace(r.read(config), "/.claude/settings.json\n", "/.claude/settings.json\n      - /.gemini/settings.json\n", 1)
	linked := r.at(filepath.Join(r.Dir, "linked"))
	r.git("worktree", "add", "-q", linked.dir)
	has(t, linked.ok("init", "--agent=gemini", "--git-hooks"), "grant --pin")
	if got := linked.read(config); got != want {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
	has(t, r.read(".git/hooks/pre-commit"), "byleave check")
	if changed := r.git("status", "--short"); changed != "" {
		t.Errorf("the main work tree changed: %s", changed)
	}
}

func TestInitByATeammate(t *testing.T) {
	r := guarded(t)
	clone := r.at(r.Clone(r.dir, "clone"))
	clone.UseKey(clone.dir, r.SSHKey("bo"))
	clone.git("config", "user.email", "1234+Bo@users.noreply.example.com")
	has(t, clone.ok("init"), "Nothing to change", "byleave key add bo")
	clone.git("rm", "-qr", ".byleave")
	clone.refuses("main has a policy that this work tree lacks", "init")
}

func TestInitWithoutASigningKey(t *testing.T) {
	r := newRepo(t)
	has(t, r.ok("init"), "ssh-keygen -t ed25519")
	key := r.SSHKey("id_ed25519")
	// An answer on a pipe is not a person's.
	has(t, r.Try(r.dir, "y\n", binary, "init").Stdout, "byleave key add test ~/.ssh/id_ed25519.pub")
	has(t, r.ok("key", "list"), "No approvers")

	c, err := checkout.Open(t.Context(), checkout.Env{Dir: r.dir, Environ: r.Env, Now: time.Now})
	if err != nil {
		t.Fatal(err)
	}
	defer c.Close()
	for _, agree := range []bool{false, true} {
		got, err := setup.Init(c, setup.Options{Confirm: func(string) bool { return agree }})
		if err != nil || (got.Approver == "test") != agree {
			t.Fatalf("after answering %t: %+v, %v", agree, got, err)
		}
	}
	has(t, r.git("config", "user.signingkey"), key.SigningKey)
	has(t, r.ok("key", "add", "test"), "Nothing to change")
}

func TestInitWarns(t *testing.T) {
	r := newRepo(t)
	r.write(".gitignore", ".claude/settings.json\n")
	r.git("config", "gpg.format", "ssh")
	r.git("config", "user.signingkey", "gone.pub")
	has(t, r.withoutByleave().ok("init"), "not on PATH", "Git ignores .claude/settings.json", "signing key was not added")
}

func TestInitAndDoctorSayWhatIsNotRead(t *testing.T) {
	r := newRepo(t)
	r.write("a.cpp", "")
	r.write("b.cpp", "")
	r.write("a.go", "// Code generated by hand. DO NOT EDIT.\n\npackage a\n")
	has(t, r.ok("init"), "Not read: 2 C++ files and 1 generated file.")
	has(t, r.doctor(0), "not read: 2 C++ files and 1 generated file")
}
