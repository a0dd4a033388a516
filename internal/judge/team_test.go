package judge_test

import (
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/byleave/byleave/internal/change"
	"github.com/byleave/byleave/internal/judge"
	"github.com/byleave/byleave/internal/policy"
	"github.com/byleave/byleave/internal/sandbox"
	"github.com/byleave/byleave/refs"
)

// policies returns a function that makes a policy with the approvers ana, bo and
// cy, and the bots renovate and other. It takes the config, then each rule's
// front matter.
func policies(t *testing.T) func(config string, rules ...string) *policy.Policy {
	box := sandbox.New(t)
	var keys []policy.File
	for _, name := range []string{"keys/ana", "keys/bo", "keys/cy", "bots/renovate", "bots/other"} {
		keys = append(keys, policy.File{Path: policy.Dir + "/" + name + ".pub", Data: box.SSHKey(name[len("keys/"):]).Public})
	}
	return func(config string, rules ...string) *policy.Policy {
		t.Helper()
		files := append(slices.Clone(keys), policy.File{Path: policy.ConfigPath, Data: []byte("version: 1\nid: x\n" + config)})
		for i, rule := range rules {
			files = append(files, policy.File{Path: policy.RulesDir + "/" + string(rune('a'+i)) + ".md", Data: []byte("---\n" + rule + "\n---\n")})
		}
		p := policy.Parse(files)
		if err := p.Err(); err != nil {
			t.Fatal(err)
		}
		return p
	}
}

// needs returns the scope that a case's blocks ask for.
func needs(t *testing.T, c judge.Case, files ...*change.File) string {
	t.Helper()
	c.Files = files
	v := judge.Judge(c)
	if err := v.Err(); err != nil {
		t.Fatal(err)
	}
	var items []string
	for _, f := range v.Blocks() {
		items = append(items, f.Needs[0].String())
	}
	return strings.Join(items, " ")
}

// link returns a change that adds a symlink or a submodule.
func link(path string, mode refs.Mode) *change.File {
	return &change.File{Path: path, After: change.Lazy(mode, func() ([]byte, error) { return []byte("elsewhere"), nil })}
}

func TestWhatCouldTakeAProtectedPlace(t *testing.T) {
	p := policies(t)(`protect:
  - paths: [lib/auth/, "*.sql"]
  - symbols: ["pkg/auth.go::Verify"]
  - {paths: [migrations/], changes: [modify]}
`)
	const verify = "package p\n\nfunc Verify() {}\n"
	c := judge.Case{Policy: p, Paths: func() ([]string, error) { return []string{"migrations/1.rb", "pkg/auth.go"}, nil }}
	for name, test := range map[string]struct {
		file    *change.File
		blocked bool
	}{
		"a submodule above a path":        {link("lib", refs.Submodule), true},
		"a symlink above a symbol":        {link("Pkg", refs.Symlink), true},
		"a symlink that goes":             {&change.File{Path: "lib", Before: link("", refs.Symlink).After}, true},
		"a symlink for a symbol's file":   {link("pkg/auth.go", refs.Symlink), true},
		"a file for a symbol's symlink":   {&change.File{Path: "pkg/auth.go", Before: link("", refs.Symlink).After, After: change.Of(nil)}, true},
		"a symlink, whatever the kind":    {link("migrations/2.rb", refs.Symlink), true},
		"a submodule elsewhere":           {link("vendor/x", refs.Submodule), false},
		"a file where a folder would be":  {changed("lib", "", "a"), false},
		"a twin of a symbol's file":       {changed("pkg/Auth.go", "", "package p\n"), true},
		"a twin in no language":           {changed("pkg/auth.go.", verify, "package p\n"), true},
		"a twin of a file that must stay": {changed("migrations/1.RB", "", "a"), true},
		"a file that is only new":         {changed("migrations/2.rb", "", "a"), false},
		"the policy by its short name":    {changed("BYLEAV~1/keys/eve.pub", "", "a"), true},
	} {
		if got := needs(t, c, test.file); (got == test.file.Path) != test.blocked || !test.blocked && got != "" {
			t.Errorf("%s: needs %q", name, got)
		}
	}
	if got := needs(t, c, changed("Pkg/auth.go", verify, "package p\n")); got != "Pkg/auth.go::Verify" {
		t.Errorf("a symbol in another spelling of its file needs %q", got)
	}
	if got := needs(t, c, changed("migrations/1.RB", "", "a"), changed("migrations/1.rb", "a", "")); got != "" {
		t.Errorf("a twin that replaces the file is a rename, and needs %q", got)
	}
}

func TestABotOpensOnlyItsOwnEntries(t *testing.T) {
	p := policies(t)(`protect:
  - {paths: ["*.lock", .byleave/], bots: [renovate], approvers: [ana], pin: true}
  - {paths: [both.lock], pin: true}
  - {symbols: ["a.go::*"], bots: [other, renovate]}
`)
	signedBy := func(bot string) judge.Case {
		return judge.Case{Policy: p, Next: p, Stage: judge.Landing, Bots: func(string) ([]string, error) { return []string{bot}, nil }}
	}
	for _, test := range []struct{ bot, path, want string }{
		{"renovate", "a.lock", ""},
		{"other", "a.lock", "a.lock"},
		{"renovate", "both.lock", "both.lock"},
		{"renovate", ".byleave/bots/renovate.pub", ".byleave/bots/renovate.pub"},
	} {
		if got := needs(t, signedBy(test.bot), changed(test.path, "a", "b")); got != test.want {
			t.Errorf("%s by %s: needs %q, want %q", test.path, test.bot, got, test.want)
		}
	}

	c := signedBy("renovate")
	c.Files = []*change.File{changed("a.go", "", "package p\n\nfunc A() {}\n\nfunc B() {}\n"), changed("free", "a", "b"), changed(".byleave/x", "a", "b")}
	if v := judge.Judge(c); !slices.Equal(v.BotUses, []judge.BotUse{{Path: "a.go", Bot: "renovate"}}) {
		t.Errorf("got %+v", v.BotUses)
	}
	c.Bots = func(string) ([]string, error) { return []string{"renovate"}, errors.New("broken") }
	if v := judge.Judge(c); v.Err() == nil || len(v.BotUses) > 0 {
		t.Errorf("a chain that cannot be read gave %+v", v)
	}
}

func TestWhoMustPinAChangeToThePolicy(t *testing.T) {
	with := policies(t)
	const config = `groups: {db: [ana], idle: [ana]}
protect:
  - {paths: [a], approvers: ["@db"]}
  - {paths: [b], approvers: [bo], bots: [renovate]}
  - {paths: [c], approvers: [cy], changes: [add]}
`
	const targets = "targets: [stable]\n"
	edit := func(old, current string) string { return strings.Replace(config, old, current, 1) }
	for name, test := range map[string]struct{ path, before, after, want string }{
		"a comment":                   {"config.yaml", config, config + "#", "ana bo cy"},
		"a group in use":              {"config.yaml", config, edit("db: [ana]", "db: [ana, bo]"), "ana"},
		"an idle group":               {"config.yaml", config, edit("idle: [ana]", "idle: [bo]"), "ana bo cy"},
		"an idle group under targets": {"config.yaml", targets + config, targets + edit("idle: [ana]", "idle: [bo]"), "ana; bo; cy"},
		"an entry's bots":             {"config.yaml", config, edit("[renovate]", "[renovate, other]"), "bo"},
		"an entry's changes":          {"config.yaml", config, edit("[add]", "[delete]"), "cy"},
		"targets":                     {"config.yaml", config, targets + config, "ana; bo; cy"},
		"once":                        {"config.yaml", config + "grants: {once: true}", config, "ana; bo; cy"},
		"follow":                      {"config.yaml", config, config + "grants: {follow: true}", "ana; bo; cy"},
		"a bot's key":                 {"bots/renovate.asc", config, config, "bo"},
		"an idle bot's key":           {"bots/other.pub", config, config, "ana bo cy"},
		"any bot's key under targets": {"bots/other.pub", targets + config, targets + config, "ana; bo; cy"},
		"a twin of the config":        {"Config.yaml", config, config, "ana; bo; cy"},
		"a twin of a key":             {"keys./ana.pub", config, config, "ana; bo; cy"},
	} {
		v := judge.Judge(judge.Case{
			Policy: with(test.before), Next: with(test.after), Stage: judge.Landing,
			Files: []*change.File{changed(policy.Dir+"/"+test.path, "a", "b")},
		})
		var asked []string
		for _, f := range v.Blocks() {
			asked = append(asked, strings.Join(f.Approvers, " "))
		}
		if got := strings.Join(asked, "; "); got != test.want {
			t.Errorf("%s: asks %q, want %q", name, got, test.want)
		}
	}
}

func TestOnlyANewRuleThatCannotMatchIsBlocked(t *testing.T) {
	with := policies(t)
	const futile = "level: block\ndetect: {regex: 'a\\nb'}"
	for name, test := range map[string]struct {
		before, after *policy.Policy
		want          string
	}{
		"added": {with(""), with("", futile), "block policy:3 []"},
		"kept":  {with("", futile), with("", "paths: [src/]\n"+futile), ""},
	} {
		if got := outcome(judge.Judge(judge.Case{Policy: test.before, Next: test.after, Stage: judge.Landing})); got != test.want {
			t.Errorf("%s: got %q, want %q", name, got, test.want)
		}
	}
}
