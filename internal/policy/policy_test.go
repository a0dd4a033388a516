package policy

import (
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/byleave/byleave/internal/cache"
	"github.com/byleave/byleave/internal/graph/lang"
	"github.com/byleave/byleave/internal/sandbox"
	"github.com/byleave/byleave/internal/scope"
	"github.com/byleave/byleave/internal/text"
)

const head = "version: 1\nid: 0012345678901234\n"

const fullConfig = head + `protect:
  - paths: [infra/, "*.sql", "!infra/README.md"]
    reason: Production infrastructure
  - symbols: ["auth/token.go::Verify"]
    approvers: [ana, bo]
    threshold: 2
    pin: true
    changes: [Modify, add, add]
groups:
  security: [ana, bo]
targets: ["release/*"]
gate: {enabled: true, sensitivity: Strict, level: BLOCK}
scope:
  level: off
advise:
  - {when: edit, paths: ["*.go"], run: [gofmt, -w, "{path}"], timeout: 2s}
grants:
  max_ttl: 3d
  revoked: [4BE1]
  once: true
  follow: yes
remote_refs: refs/heads/byleave
`

const castRule = `---
level: block
paths: [src/]
detect: {pattern: "as unknown as"}
examples: {bad: ["x as unknown as T"], good: ["x as T"]}
---
# No double casts
Parse it instead.
`

// parse takes paths under .byleave, each followed by its content.
func parse(pairs ...string) *Policy {
	var files []File
	for pair := range slices.Chunk(pairs, 2) {
		files = append(files, File{Dir + "/" + pair[0], []byte(pair[1])})
	}
	return Parse(files)
}

func TestEveryKeyIsRead(t *testing.T) {
	want := &Policy{
		ID: "0012345678901234",
		Protect: []Entry{
			{Paths: scope.Patterns{"infra/", "*.sql", "!infra/README.md"}, Reason: "Production infrastructure", Threshold: 1, Line: 4},
			{Symbols: []scope.Item{{Path: "auth/token.go", Symbol: "Verify"}}, Changes: []Change{Add, Modify},
				Approvers: []string{"ana", "bo"}, Threshold: 2, Pin: true, Line: 6},
		},
		Groups: []Group{{Name: "security", Members: []string{"ana", "bo"}}}, Targets: []string{"release/*"}, Once: true, Follow: true,
		Gates: []Gate{{Sensitivity: lang.Strict, Level: Block, Bodies: Nudge}}, ScopeLevel: Off,
		Advise: []Advice{{AtEdit, scope.Patterns{"*.go"}, []string{"gofmt", "-w", "{path}"}, 2 * time.Second}},
		MaxTTL: 3 * text.Day, Revoked: []string{"4be1"}, RemoteRefs: "refs/heads/byleave",
		Rules: []*Rule{{ID: "casts", Title: "No double casts", Text: "Parse it instead.", Level: Block, Status: Active, Paths: scope.Patterns{"src/"},
			Detect: &Detector{Search: Search{Literal: "as unknown as"}}, Bad: []string{"x as unknown as T"}, Good: []string{"x as T"}}},
	}
	windows := func(s string) string { return "\uFEFF" + strings.ReplaceAll(s, "\n", "\r\n") + "\r\n" }
	for _, p := range []*Policy{
		parse("config.yaml", fullConfig, "rules/casts.md", castRule, "rules/README.md", "Our rules.", "keys/.gitkeep", ""),
		parse("config.yaml", windows(fullConfig), "rules/casts.MD", windows("\n"+castRule)),
	} {
		if !reflect.DeepEqual(p, want) {
			t.Errorf("got %+v\nwant %+v", p, want)
		}
	}
}

func TestWhatCouldBeMisreadIsAProblemWithALine(t *testing.T) {
	rule := func(front string) string { return "---\n" + front + "\n---\n# Title\n" }
	for _, c := range []struct{ file, content, want string }{
		{"config.yaml", head + "protekt: []", `config.yaml:3: unknown key "protekt"`},
		{"config.yaml", head + "protect:\n  - path: [a]", `:4: unknown key "path"`},
		{"config.yaml", head + "id: again", `:3: key "id" is given twice`},
		{"config.yaml", head + "---\nprotect: []", "second YAML document"},
		{"config.yaml", head + "protect:\n  - paths:\n    - infra/\n    - !infra/README.md", ":6: YAML reads !infra/README.md as a tag"},
		{"config.yaml", head + "protect:\n  - paths: [*.sql]", "quote values that start with *"},
		{"config.yaml", head + "protect:\n  - paths: infra/, db/", ":4: expected a list"},
		{"config.yaml", head + "protect:\n  - paths: ['!a']", "only make exceptions"},
		{"config.yaml", head + "protect:\n  - reason: none", ":4: this entry protects nothing"},
		{"config.yaml", head + "protect:\n  - {paths: [a], threshold: 0}", "from 1 up"},
		{"config.yaml", head + "protect:\n  - {paths: [a], approvers: []}", "approvers is empty"},
		{"config.yaml", head + "protect:\n  - symbols: [a.go]", "not a symbol"},
		{"config.yaml", head + "protect:\n  - symbols: ['a.txt::x']", "reads no symbols"},
		{"config.yaml", head + "protect:\n  - {paths: [a], changes: []}", "changes is empty"},
		{"config.yaml", head + "protect:\n  - {paths: [a], changes: [rename]}", "not one of add, modify or delete"},
		{"config.yaml", head + "protect:\n  - {paths: [a], approvers: [@db]}", "quote values that start with *, ! or @"},
		{"config.yaml", head + "protect:\n  - symbols: ['**/*.txt::x']", "reads no symbols"},
		{"config.yaml", head + "scope:\u00a0{}\ngate: {}", "line 3 has a no-break space"},
		{"config.yaml", head + "groups: [ana]", "NAME: [ana, bo]"},
		{"config.yaml", head + "groups: {db: []}", "is empty"},
		{"config.yaml", head + "groups: {'@db': [ana]}", "cannot be a group's name"},
		{"config.yaml", head + "groups: {db: [ana], db: [bo]}", "given twice"},
		{"config.yaml", head + "groups: {all: ['@db'], db: [ana]}", "cannot hold the group @db"},
		{"config.yaml", head + "targets: [refs/heads/stable]", "names no branch"},
		{"config.yaml", head + "targets: ['release/']", "names no branch"},
		{"config.yaml", head + "targets: ['!release/old']", "names no branch"},
		{"config.yaml", head + "gate: {level: advisory}", "not one of nudge or block"},
		{"config.yaml", head + "grants: {max_ttl: 30}", "not a duration"},
		{"config.yaml", head + "advise: [{when: start, run: make setup}]", "expected a list"},
		{"config.yaml", head + "remote_refs: refs/heads", "cannot hold the logs"},
		{"config.yaml", "version: 2\nid: a", "upgrade byleave"},
		{"config.yaml", "version: 1", `"id" is missing`},
		{"config.yaml", "", `"version" is missing`},
		{"config.yaml", head + "#" + strings.Repeat("x", MaxFile), "larger than"},
		{"rules/a.md", "# No front matter", "starts with front matter"},
		{"rules/a.md", "---\nlevel: block\n", "not closed"},
		{"rules/a.md", "\xff\xfe-\x00", "not UTF-8"},
		{"rules/a.md", rule("level: block\ndetect: {regex: '(?<=a)b'}"), "a.md:3: "},
		{"rules/a.md", rule("level: block\ndetect: {regex: \"\\bany\"}"), "single quotes"},
		{"rules/a.md", rule("level: block\ndetect: {pattern: a, regex: b}"), "either a pattern or a regex"},
		{"rules/a.md", rule("detect: {pattern: a}"), `"level" is missing`},
		{"rules/a.md", rule("when: create\nlevel: block"), "cannot block"},
		{"rules/a.md", rule("layer: domain"), "add when: create"},
		{"rules/a.txt", castRule, "a rule file is"},
		{"rules/web/a.md", castRule, "a rule file is"},
		{"keys/ana.pub", "not a key", "keys/ana.pub:1: "},
		{"keys/ana.gpg", "", "a key file is"},
	} {
		p := parse(c.file, c.content)
		if c.file != "config.yaml" {
			p = parse("config.yaml", head, c.file, c.content, "rules/sound.md", castRule)
			if p.Rule("sound") == nil {
				t.Errorf("%s cost another rule", c.want)
			}
		}
		if err := p.Err(); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%.80q: got %v, want %q", c.content, err, c.want)
		}
	}
	if err := parse("config.yml", head).Err(); err == nil || !strings.Contains(err.Error(), "exactly this name") {
		t.Errorf("config.yml: got %v", err)
	}
}

func TestOneKeyUnderTwoNamesIsOneApprover(t *testing.T) {
	box := sandbox.New(t)
	ana := string(box.SSHKey("ana").Public)
	bo := string(box.SSHKey("bo").Public)
	if p := parse("config.yaml", fullConfig, "keys/ana.pub", ana, "keys/bo.pub", bo); p.Err() != nil || p.Person("ana") == p.Person("bo") {
		t.Errorf("two people were not told apart: %v", p.Err())
	}
	for want, p := range map[string]*Policy{
		"has 1 distinct approver":  parse("config.yaml", fullConfig, "keys/ana.pub", ana, "keys/bo.pub", bo+ana),
		`approver "bo" has no key`: parse("config.yaml", fullConfig, "keys/ana.pub", ana),
	} {
		if err := p.Err(); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestTheWorkTreeAddsBlocksAndRemovesNone(t *testing.T) {
	box := sandbox.New(t)
	nudge := strings.Replace(castRule, "block", "nudge", 1)
	target := parse("config.yaml", head+"protect: [{paths: [infra/]}]\ngate: {level: block}\nadvise: [{when: start, run: [a]}]",
		"keys/ana.pub", string(box.SSHKey("ana").Public), "rules/hard.md", castRule, "rules/soft.md", nudge)
	local := parse("config.yaml", "version: 1\nid: other\nprotect: [{paths: [db/]}]\ngate: {enabled: no}\n"+
		"scope: {level: nudge}\nadvise: [{when: start, run: [b]}]",
		"keys/eve.pub", string(box.SSHKey("eve").Public), "rules/hard.md", nudge, "rules/new.md", castRule)
	p := Combine(target, local)
	var rules []string
	for _, r := range p.Rules {
		rules = append(rules, r.ID+" "+string(r.Level))
	}
	got := []any{p.ID, len(p.Protect), p.GateBlocks(), p.ScopeLevel, p.Advise[0].Run, p.Names(), rules}
	if want := []any{target.ID, 2, true, Nudge, []string{"a"}, []string{"ana"}, []string{"hard block", "new block"}}; !reflect.DeepEqual(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
	if p := Combine(target, parse("config.yaml", "broken")); len(p.Protect) != 1 || p.Err() == nil {
		t.Errorf("a broken local config gave %+v", p)
	}
	if p := Combine(nil, local); len(p.Protect) != 1 || len(p.Advise)+len(p.KeyFiles) != 0 {
		t.Errorf("with no target's policy, got %+v", p)
	}
}

func TestFind(t *testing.T) {
	p := parse("config.yaml", head, "rules/a.md", "---\nlevel: nudge\ndetect: {regex: '^\\s*print\\(.*\\)$'}\nexamples: {bad: [x], good: ['print()']}\n---\n")
	var got []int
	for index := range p.Rules[0].Detect.Find("print(1)\r\nsprint(2)\n\n  print(3)") {
		got = append(got, index)
	}
	if !slices.Equal(got, []int{0, 3}) || len(p.Rules[0].test()) != 2 {
		t.Errorf("found lines %v, and the examples gave %q", got, p.Rules[0].test())
	}
}

func TestSieveFindsExactlyTheLiteralsPresent(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	word := func(n int) string {
		b := make([]byte, n)
		for i := range b {
			b[i] = "abc\xff"[random.IntN(4)]
		}
		return string(b)
	}
	for range 500 {
		var rules, want []*Rule
		data := word(random.IntN(30)) + "?"
		for range 1 + random.IntN(8) {
			r := &Rule{Detect: &Detector{Search: Search{Literal: word(random.IntN(5))}}}
			rules = append(rules, r)
			if strings.Contains(data, r.Detect.Literal) {
				want = append(want, r)
			}
		}
		if got := NewSieve(rules).Candidates([]byte(data)); !slices.Equal(got, want) {
			t.Fatalf("in %q, got %d candidates and want %d", data, len(got), len(want))
		}
	}
}

func FuzzParse(f *testing.F) {
	f.Add(fullConfig, castRule)
	f.Add(head+"protect: [&a {paths: [x]}, *a]", "---\nwhen: create\nonce: path\nlayer: a\nskill: b\n---")
	f.Add(head+"new: 1", "---\nlevel: nudge\ndetect: {regex: '^a$\\n*|$b', multiline: true, lines: removed}\nexamples: {bad: a}\n---\n")
	f.Add("a: [", "---\nlevel: nudge\ndetect: {regex: 'a+b'}\nexamples: {bad: ab}\n---\n")
	f.Fuzz(func(t *testing.T, config, rule string) {
		p := parse("config.yaml", config, "rules/a.md", rule)
		if (p.ID == "" || len(p.Rules) == 0) && p.Err() == nil {
			t.Fatal("something was dropped in silence")
		}
		var e cache.Encoder
		Put(&e, p)
		if cached := Get(cache.NewDecoder(e.String())); !reflect.DeepEqual(cached, p) {
			t.Fatalf("the cache gives %+v for %+v", cached, p)
		}
		for _, r := range p.Rules {
			r.test()
		}
	})
}
