package policy

import (
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/byleave/byleave/internal/cache"
	"github.com/byleave/byleave/internal/sandbox"
	"github.com/byleave/byleave/internal/text"
)

// publicKeys returns a function that gives one SSH key for each name.
func publicKeys(t *testing.T) func(name string) string {
	box := sandbox.New(t)
	made := map[string]string{}
	return func(name string) string {
		if made[name] == "" {
			made[name] = string(box.SSHKey(name).Public)
		}
		return made[name]
	}
}

func wantProblem(t *testing.T, p *Policy, want string) {
	t.Helper()
	if err := p.Err(); err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("got %v, want %q", err, want)
	}
}

func TestAnUnknownKeyCostsOnlyItself(t *testing.T) {
	p := parse("config.yaml", head+`quorum: 3
protect:
  - {paths: [infra/], hours: [9, 17]}
  - {owners: [db]}
advise: [{when: start, script: x}, {when: start, run: [a]}]
grants: {once: true, twice: true}
`, "rules/a.md", "---\nlevel: block\nowner: ana\ndetect: {pattern: x}\n---\n")
	if len(p.Protect) != 1 || len(p.Advise) != 1 || len(p.Rules) != 1 || !p.Once {
		t.Errorf("got %+v", p)
	}
	var keys []string
	for _, problem := range p.UnknownKeys() {
		keys = append(keys, problem.UnknownKey)
	}
	if want := []string{"quorum", "hours", "owners", "script", "twice", "owner"}; !slices.Equal(keys, want) {
		t.Errorf("got %v, want %v", keys, want)
	}
	wantProblem(t, p, "upgrade byleave")
}

func TestOnlyTheTargetSaysHowGrantsEnd(t *testing.T) {
	on := parse("config.yaml", head+"grants: {once: true, follow: true}\ntargets: [stable]")
	off := parse("config.yaml", head)
	for i, p := range []*Policy{Combine(off, on), Combine(nil, on), Combine(parse("config.yaml", "broken"), on)} {
		if p.Once || p.Follow || p.Governs("stable") {
			t.Errorf("row %d: got %+v", i, p)
		}
	}
	if p := Combine(on, off); !p.Once || !p.Follow || !p.Governs("stable") {
		t.Errorf("got %+v", p)
	}
}

func TestGroups(t *testing.T) {
	key := publicKeys(t)
	with := func(config string) *Policy {
		return parse("config.yaml", head+config, "keys/ana.pub", key("ana"), "keys/bo.pub", key("bo"), "keys/@cy.pub", key("cy"))
	}
	target := with("protect: [{paths: [a], approvers: ['@security', bo, '@cy'], threshold: 3}]\ngroups: {security: [ana, bo], cy: [ana]}")
	local := with("groups: {security: [bo], db: [ana]}\nprotect: [{paths: [b], approvers: ['@db']}]")
	p := Combine(target, local)
	got := [][]string{p.Eligible(p.Protect[0]), p.Eligible(p.Protect[1])}
	if want := [][]string{{"ana", "bo", "@cy"}, {"ana"}}; p.Err() != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("got %v, %v; want %v", got, p.Err(), want)
	}
	for config, want := range map[string]string{
		"protect: [{paths: [a], approvers: ['@db']}]":                                         `there is no group "db"`,
		"groups: {db: [ana, eve]}\nprotect: [{paths: [a], approvers: ['@db']}]":               `approver "eve" has no key`,
		"groups: {db: [ana]}\nprotect: [{paths: [a], approvers: ['@db', ana], threshold: 2}]": "has 1 distinct approver",
	} {
		wantProblem(t, with(config), want)
	}
}

func TestABotIsNeverAnApprover(t *testing.T) {
	key := publicKeys(t)
	const config = head + "protect: [{paths: [a.lock], bots: [renovate]}]"
	p := parse("config.yaml", config, "keys/ana.pub", key("ana"), "bots/renovate.pub", key("bot"), "bots/idle.pub", key("idle"), "bots/run.sh", "true")
	if bots := p.Bots(); p.Err() != nil || len(bots) != 1 || bots[0].Name != "renovate" || !slices.Equal(p.Names(), []string{"ana"}) {
		t.Errorf("got %+v, %v", bots, p.Err())
	}
	if local := Combine(parse("config.yaml", head), p); len(local.Bots()) > 0 {
		t.Error("the work tree supplied a bot's key")
	}

	both := parse("config.yaml", config, "keys/ana.pub", key("ana")+key("bot"), "bots/renovate.pub", key("bot"))
	wantProblem(t, both, "a bot cannot be an approver")
	if keys := both.Approvers()[0].Keys; len(keys) != 1 {
		t.Errorf("ana has %d keys, want only her own", len(keys))
	}
	wantProblem(t, parse("config.yaml", config), `the bot "renovate" has no key`)

	fingerprint := p.Bots()[0].Keys[0].Fingerprint()
	defer func(known []string) { forgeKeys = known }(forgeKeys)
	forgeKeys = []string{fingerprint[len(fingerprint)-16:]}
	wantProblem(t, parse("config.yaml", config, "bots/renovate.pub", key("bot")), "it is no bot's")
}

func TestGoverns(t *testing.T) {
	p := parse("config.yaml", head+`targets: ["release/*", stable, "lts/**"]`)
	for branch, want := range map[string]bool{
		"release/1.2": true, "stable": true, "lts/1/x": true,
		"release": false, "release/1/fix": false, "stable/x": false, "x/stable": false, "Release/1": false,
	} {
		if p.Governs(branch) != want {
			t.Errorf("%s: want %v", branch, want)
		}
	}
}

func TestTheDefaultBranchGovernsItsTargets(t *testing.T) {
	key := publicKeys(t)
	const shared = "  - {paths: [infra/], approvers: ['@security'], threshold: 2}\n"
	nudge := strings.Replace(castRule, "block", "nudge", 1)
	main := parse("config.yaml", head+"targets: ['release/*']\ngroups: {security: [ana, cy]}\ngrants: {follow: true, revoked: [aaaa]}\n"+
		"gate: {level: block}\nprotect:\n"+shared+"  - {paths: [new/], bots: [renovate]}\n",
		"keys/ana.pub", key("ana"), "keys/cy.pub", key("cy"), "bots/renovate.pub", key("bot"), "rules/a.md", castRule, "rules/b.md", nudge)
	own := parse("config.yaml", head+"groups: {security: [ana, bo]}\ngrants: {once: true, max_ttl: 2d, revoked: [bbbb]}\nadvise: [{when: request, run: [x]}]\n"+
		"protect:\n"+shared+"  - {paths: [old/], approvers: [bo]}\n  - {paths: [later/], approvers: [cy]}\n",
		"keys/ana.pub", key("ana"), "keys/bo.pub", key("bo"), "rules/a.md", nudge, "rules/b.md", castRule)

	p := Govern(main, "release/1", own)
	got := []any{p.Err(), p.Names(), len(p.Protect), p.Eligible(p.Protect[0]), len(p.Bots()), p.Revoked, p.MaxTTL, p.Once, p.Follow, len(p.Advise), p.GateBlocks()}
	want := []any{nil, []string{"ana", "cy"}, 4, []string{"ana", "cy"}, 1, []string{"aaaa", "bbbb"}, 2 * text.Day, true, true, 0, true}
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got  %v\nwant %v", got, want)
	}
	if len(p.Rules) != 2 || len(blockingRules(p)) != 2 {
		t.Errorf("each branch's block rule must hold once: %+v", p.Rules)
	}
	if len(p.Warnings) != 1 || !strings.Contains(p.Warnings[0].Message, `"bo" has no key`) {
		t.Errorf("warnings: %v", p.Warnings)
	}
	if hook := Combine(p, own); hook.Err() != nil || len(hook.Protect) != 4 || !slices.Equal(hook.Eligible(hook.Protect[0]), []string{"ana", "cy"}) {
		t.Errorf("in a work tree of the branch: %+v", hook)
	}
	var e cache.Encoder
	Put(&e, p)
	if cached := Get(cache.NewDecoder(e.String())); !cached.Governed || len(cached.Bots()) != 1 || !slices.Equal(cached.Warnings, p.Warnings) {
		t.Errorf("the cache gives %+v", cached)
	}

	if early := Govern(main, "release/0", nil); len(early.Protect) != 2 || !slices.Equal(early.Names(), main.Names()) {
		t.Errorf("a branch cut before the policy: %+v", early)
	}
	if broken := Govern(main, "release/1", parse("config.yaml", "broken")); broken.Err() == nil || len(broken.Protect) != 2 {
		t.Errorf("a branch whose config cannot be read: %+v", broken)
	}
	other := parse("config.yaml", "version: 1\nid: other")
	if Govern(main, "release/1", other) != other || Govern(main, "feature", own) != own || Govern(nil, "release/1", own) != own {
		t.Error("a branch that is no target, or has another id, was governed")
	}
}

func TestTwoSpellingsOfANameAreOneApprover(t *testing.T) {
	key := publicKeys(t)
	for _, other := range []string{"Ana", "ana."} {
		p := parse("config.yaml", head+"protect: [{paths: [a], threshold: 2}]", "keys/ana.pub", key("ana"), "keys/"+other+".pub", key("other"))
		if p.Person("ana") != p.Person(other) || p.Err() != nil || len(p.Warnings) != 1 {
			t.Errorf("%s: got %+v, %v", other, p.Warnings, p.Err())
		}
	}
}
