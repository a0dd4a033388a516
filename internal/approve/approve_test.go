package approve_test

import (
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/byleave/byleave/internal/advise"
	"github.com/byleave/byleave/internal/approve"
	"github.com/byleave/byleave/internal/checkout"
	"github.com/byleave/byleave/internal/sandbox/team"
	"github.com/byleave/byleave/internal/scope"
	"github.com/byleave/byleave/internal/task"
	"github.com/byleave/byleave/internal/text"
	"github.com/byleave/byleave/refs"
)

const config = `protect:
  - {paths: [infra/], reason: Production}
  - {paths: [vault/], threshold: 2}
  - {paths: [legal/], approvers: [bo]}
  - symbols: ["auth.go::Verify"]
advise:
  - {when: request, run: [sh, -c, 'cat >> "$HOME/heard"']}
  - {when: decision, run: [sh, -c, 'cat >> "$HOME/heard"; exit 3']}
`

type office struct {
	*team.Team
	t   *testing.T
	dev *team.Clone
}

func open(t *testing.T) office { return openWith(t, config) }

func openWith(t *testing.T, config string) office {
	t.Parallel()
	tm := team.New(t, team.Spec{Config: config, Approvers: []string{"ana", "bo"}, Files: map[string]string{"infra/a.tf": "a\n", "go.mod": "module app\n",
		"auth.go": "package app\n\nfunc Verify() {}\n\nfunc Login() { Verify() }\n"}})
	return office{tm, t, tm.Clone("dev")}
}

// as runs one command of an approver's.
func (o office) as(name string, command func(*approve.Approver)) {
	o.t.Helper()
	o.Approver(name).Do(func(c *checkout.Checkout) error {
		a, err := approve.New(c)
		o.must(err)
		o.must(a.Refresh())
		command(a)
		return nil
	})
}

func (o office) must(err error) {
	o.t.Helper()
	if err != nil {
		o.t.Fatal(err)
	}
}

// holds wants each of phrases in said, and none of those that start with "!".
func (o office) holds(said string, phrases ...string) {
	o.t.Helper()
	for _, phrase := range phrases {
		if bare, absent := strings.CutPrefix(phrase, "!"); strings.Contains(said, bare) == absent {
			o.t.Errorf("want %q in:\n%s", phrase, said)
		}
	}
}

func (o office) screen(p *approve.Proposal, err error) string {
	o.t.Helper()
	o.must(err)
	if !p.Pins() {
		return p.Screen(false)
	}
	diff, err := p.Diff(false)
	o.must(err)
	return diff + p.Screen(false)
}

func (o office) walk(a *approve.Approver) approve.Proposals {
	o.t.Helper()
	l, err := a.List()
	o.must(err)
	return a.Walk(l.Items)
}

func (o office) inbox(name string) (screens []string) {
	o.t.Helper()
	o.as(name, func(a *approve.Approver) {
		for p, err := range o.walk(a) {
			screens = append(screens, o.screen(p, err))
		}
	})
	return screens
}

func (o office) declare(branch, reason string, items ...string) string {
	o.Advance(time.Second)
	o.dev.Git("checkout", "-qB", branch, "origin/main")
	return o.dev.Declare(reason, items...)
}

func TestInboxShowsWhatWaitsForHer(t *testing.T) {
	o := open(t)
	o.declare("free", "nothing protected", "src/")
	keys := o.declare("keys", "rotate\x1b[2J\n  scope    docs/", "vault/k", "src/", "legal/terms")
	o.declare("auth", "tighten", "auth.go::Verify")
	screens := o.inbox("ana")
	if len(screens) != 2 {
		t.Fatalf("the inbox holds %q", screens)
	}
	o.holds(screens[0], "(1 more waiting)", "Test User", "from branch keys into main", "vault/k", "2 signatures missing, from ana or bo", "7 days, signed as ana",
		"!src/", "!legal/", "!\x1b", "!\n  scope    docs/")
	o.holds(screens[1], "tighten", "1 dependent", "auth.go::Login", "!waiting")

	o.Approver("ana").Grant(team.Grant{Task: keys})
	screens = o.inbox("ana")
	if len(screens) != 1 {
		t.Errorf("after she signed, her inbox holds %q", screens)
	}
	o.holds(o.inbox("bo")[0], "signed by ana; 1 signature missing, from bo", "legal/terms")
}

func TestRequestForABrokenTargetDoesNotCloseTheInbox(t *testing.T) {
	o := open(t)
	o.dev.Offer("broken", "Break", ".byleave/rules/bad.md", "---\nlevel: loud\n---\n# Bad\n")
	o.dev.Git("checkout", "-qb", "first", "main")
	o.dev.Do(func(c *checkout.Checkout) error {
		_, err := task.New(c, "Elsewhere", "broken")
		return err
	})
	o.dev.Declare("elsewhere", "infra/")
	o.declare("second", "here", "infra/")
	if screens := o.inbox("ana"); len(screens) != 1 || !strings.Contains(screens[0], "here") {
		t.Errorf("the inbox holds %q", screens)
	}
}

func TestSheSignsOnlyWhatWasShown(t *testing.T) {
	o := open(t)
	task := o.declare("fix", "raise the pool", "infra/a.tf")
	var signed *approve.Signed
	o.as("ana", func(a *approve.Approver) {
		for p, err := range o.walk(a) {
			o.holds(o.screen(p, err), "infra/a.tf")
			o.dev.Declare("and everything else", ".")
			o.must(a.Refresh())
			signed, err = p.Sign()
			o.must(err)
		}
	})
	if signed == nil || signed.Task != task || !slices.Equal(signed.Scope, []string{"infra/a.tf"}) {
		t.Fatalf("she signed %+v", signed)
	}
	o.holds(o.Git(o.Remote, "show", "refs/byleave/grants/main:"+signed.ID+".json"), `"reason": "raise the pool"`, `"branch": "fix"`, "!everything")
	o.holds(o.inbox("ana")[0], "(the whole repository)")

	shown := o.dev.Offer("pin", "Edit", "infra/a.tf", "shown\n")
	o.as("ana", func(a *approve.Approver) {
		p, err := a.Pin(approve.Change{Rev: "pin"}, "")
		o.holds(o.screen(p, err), "+shown")
		o.dev.Offer("pin", "Edit", "infra/a.tf", "swapped\n")
		signed, err = p.Sign()
		o.must(err)
	})
	o.holds(o.Git(o.Remote, "show", "refs/byleave/grants/main:"+signed.ID+".json"), o.dev.Git("rev-parse", shown+":infra/a.tf"))
}

func TestRepinShowsOnlyWhatDiffers(t *testing.T) {
	o := open(t)
	offer := func(b string) {
		o.Git(o.Remote, "update-ref", "refs/pull/7/head", o.dev.Offer("fix", "Edit", "vault/a", "same\x1b[2J\n", "vault/b", b, "free", "x\n"))
	}
	offer("kept\nfirst\n")
	o.as("ana", func(a *approve.Approver) {
		p, err := a.Pin(approve.Change{PR: 7}, "")
		o.holds(o.screen(p, err), `+same\x1b[2J`, "+kept", "vault/a  is protected; waits for ana and bo", "and 1 other file", "!=== free")
		_, err = p.Sign()
		o.must(err)
	})
	o.as("bo", func(a *approve.Approver) {
		o.holds(o.screen(a.Pin(approve.Change{PR: 7}, "")), "waits for bo", "+kept", "!since your pin") // what ana has read, bo has not
	})
	offer("kept\nsecond\n")
	o.as("ana", func(a *approve.Approver) {
		o.holds(o.screen(a.Pin(approve.Change{PR: 7}, "")), "vault/a  unchanged since your pin", "-first", "+second", "!+kept", "!+same")
	})
	o.dev.Offer("other", "Another change", "vault/b", "kept\nother\n")
	o.as("ana", func(a *approve.Approver) {
		o.holds(o.screen(a.Pin(approve.Change{Rev: "other"}, "")), "+kept", "!-first", "!since your pin")
	})
}

func TestWhatGrantRefuses(t *testing.T) {
	o := open(t)
	legal := o.declare("legal", "why", "legal/")
	free := o.declare("free", "why", "src/")
	o.dev.Offer("legal", "Edit", "legal/terms", "x\n")
	o.dev.Offer("free", "Edit", "src/a", "x\n")
	says := func(phrase string, refusal bool) func(*approve.Proposal, error) {
		return func(_ *approve.Proposal, err error) {
			t.Helper()
			if err == nil || !strings.Contains(err.Error(), phrase) || errors.As(err, new(approve.Refusal)) != refusal {
				t.Errorf("got %v, want %q", err, phrase)
			}
		}
	}
	infra := []scope.Item{scope.ForPath("infra/a.tf")}
	o.as("mal", func(a *approve.Approver) { says("unknown key", true)(a.Task(legal, "")) })
	o.as("ana", func(a *approve.Approver) {
		says("not an approver", true)(a.Task(legal, ""))
		says("ask bo", true)(a.Pin(approve.Change{Rev: "legal"}, ""))
		says("nothing that needs a grant", true)(a.Task(free, ""))
		says("nothing to pin", true)(a.Pin(approve.Change{Rev: "free"}, ""))
		says("no pull or merge request 9", false)(a.Pin(approve.Change{PR: 9}, ""))
		says("name a task, or give --branch", false)(a.Scope("", "", infra))
		says("main is the target", false)(a.Scope("", "main", infra))
		a.Target = "nope"
		says(`no branch "nope"`, false)(a.Scope("", "fix", infra))
		a.Target = ""
		says(`no rule "nope"`, false)(a.Scope("", "fix", []scope.Item{{Path: "src", Rule: "nope"}}))
		a.TTL = 31 * text.Day
		says("max_ttl of 30 days", false)(a.Scope("", "fix", infra))
	})
	o.Approver("ana").Extra = []string{"CLAUDECODE=1"}
	o.Approver("ana").Do(func(c *checkout.Checkout) error {
		_, err := approve.New(c)
		says("under a coding agent", true)(nil, err)
		return nil
	})
	if log := o.Git(o.Remote, "for-each-ref", "refs/byleave/grants"); log != "" {
		t.Errorf("something was signed: %s", log)
	}
}

func TestRequestsAndDecisionsAreAnnounced(t *testing.T) {
	o := open(t)
	task := o.declare("fix", "why $(not)", "infra/")
	o.dev.Declare("why $(not)", "infra/") // a repeat asks nothing new
	o.dev.Change("Edit", "infra/a.tf", "so far\n")
	o.dev.Git("push", "-q", "origin", "fix")
	o.Advance(time.Second)
	o.as("ana", func(a *approve.Approver) {
		for p, err := range o.walk(a) {
			o.must(err)
			diff, err := p.Diff(false)
			o.holds(diff, "+so far")
			o.must(err)
			_, err = p.Refuse("not today")
			o.must(err)
		}
	})
	if screens := o.inbox("bo"); len(screens) > 0 {
		t.Errorf("a refused request still waits: %q", screens)
	}
	grant := o.Approver("ana").Grant(team.Grant{Task: task}) // the failing command changes nothing
	o.Approver("bo").Revoke(grant[:8])
	o.Approver("ana").Revoke(grant)

	data, err := os.ReadFile(filepath.Join(o.Home, "heard"))
	o.must(err)
	var heard []string
	for line := range strings.Lines(string(data)) {
		var a advise.Announcement
		o.must(json.Unmarshal([]byte(line), &a))
		if a.Task != task || a.Target != "main" || !slices.Equal(a.Scope, []string{"infra/"}) {
			t.Errorf("announced %+v", a)
		}
		heard = append(heard, strings.Join([]string{string(a.Event), a.Decision, a.Grant, a.Reason}, "|"))
	}
	want := []string{"request|||why $(not)", "decision|refused||not today", "decision|granted|" + grant + "|why $(not)", "decision|revoked|" + grant + "|"}
	if !slices.Equal(heard, want) {
		t.Errorf("heard %q, want %q", heard, want)
	}
}

func TestPinHidesNoDifference(t *testing.T) {
	o := open(t)
	o.Push(map[string]string{"infra/crlf": "a\n", "infra/bom": "a\n", "infra/end": "a\n", "infra/run": "a\n", "infra/gone": "bye\n"})
	o.dev.Git("pull", "-q")
	o.must(errors.Join(os.Chmod(o.dev.Path("infra/run"), 0o755), os.Remove(o.dev.Path("infra/gone")), os.Symlink("../secret", o.dev.Path("infra/link"))))
	o.dev.Offer("fix", "Edit", "infra/crlf", "a\r\n", "infra/bom", "\uFEFFa\n", "infra/end", "a", "infra/nul", "text\x00\n",
		"infra/nuls.js", "/*"+strings.Repeat("\x00", 100)+"*/steal()\n", "infra/long.js", "/*\x00\x00\xff*/rob()\n"+strings.Repeat("//\n", 10_000),
		"infra/blank", "a\u3164b\ufe0f \u2764\ufe0f\n", "infra/wide", "\xff\xfe"+strings.Repeat("w\x00", 10_000),
		"infra/binary", strings.Repeat("\x00\xff", 10_000), "infra/huge", strings.Repeat("x", refs.MaxBlob+1))
	o.as("ana", func(a *approve.Approver) {
		o.holds(o.screen(a.Pin(approve.Change{Rev: "fix"}, "")), `+a\r`, `+\ufeffa`, "No newline", "(executable, was file)", "-bye", "(symlink, was absent)", "+../secret",
			`+text\x00`,
			`\x00*/steal()`, `\xff*/rob()`, `+a\u3164b\ufe0f ❤\ufe0f`, "wwww",
			"infra/binary is a binary file of 20000 bytes: you would sign content that was not shown",
			o.dev.Git("rev-parse", "HEAD:infra/binary")+", whose content is not shown", o.dev.Git("rev-parse", "HEAD:infra/huge")+", whose content is not shown")
	})
}

func TestScreenHasNoConfidentZero(t *testing.T) {
	o := open(t)
	o.declare("auth", "tighten", "auth.go::Verify")
	o.Approver("ana").Write("page.templ", "templ Page() { @Verify() }\n")
	o.holds(o.inbox("ana")[0], "medium risk (a lower bound: 1 file may use it in templ", "page.templ (potential)", "not read: 1 templ file")
}
