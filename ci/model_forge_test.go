package ci_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/byleave/byleave/ci"
	"github.com/byleave/byleave/grants"
	"github.com/byleave/byleave/internal/checkout"
	"github.com/byleave/byleave/internal/sandbox/team"
	"github.com/byleave/byleave/refs"
	"github.com/byleave/byleave/signing"
)

// This file plays the forge, the developers and the approvers, with real git,
// and holds each verdict against the model.

// A simulation is one random history of one target.
type simulation struct {
	world
	signatures
	random  *rand.Rand
	target  string
	tip     string
	state   snapshot    // of the tip
	runner  *team.Clone // where the check runs
	counter int         // numbers values, branches and pull requests
	styles  []string    // still to be drawn
	open    []*pullRequest
	records []landingRecord
	seen    map[string]bool // the kinds of event so far
}

// A pullRequest is an offering with its commits.
type pullRequest struct {
	offering
	number int
	head   string
	landed bool // it, or an earlier request from its branch
}

const simulatedPolicy = `groups:
  security: [ana, bo]
targets: ["release/*"]
grants: {once: %t, follow: %t}
protect:
  - paths: [infra/]
  - {paths: [vault/], approvers: ["@security"], threshold: 2}
  - {paths: [deps/], bots: [renovate]}
`

// simulate starts a history. A release branch keeps the first policy, which
// protects less and still has dee's key, and is governed by main's.
func simulate(t *testing.T, seed uint64, target string, rules signatures) *simulation {
	spec := team.Spec{Config: "protect: [{paths: [infra/]}]\n", Approvers: []string{"ana", "bo", "cy", "dee"}, Files: map[string]string{}}
	for _, path := range append([]string{freeFile}, protectedFiles...) {
		spec.Files[path] = slots{}.text()
	}
	tm := team.New(t, spec)
	s := &simulation{world: world{Team: tm, t: t, dev: tm.Main}, signatures: rules, target: target, seen: map[string]bool{}}
	s.random = rand.New(rand.NewPCG(seed, 0))
	s.dev.Git("push", "-q", "origin", "main:release/1")
	s.tick()
	bot := s.SSHKey("renovate")
	s.UseKey(s.dev.Dir, bot)
	s.dev.Git("rm", "-q", ".byleave/keys/dee.pub")
	s.moveMain(configPath, team.Header+fmt.Sprintf(simulatedPolicy, s.once, s.follow), ".byleave/bots/"+bot.File, string(bot.Public))
	s.tip = s.dev.Git("rev-parse", "origin/"+target)
	s.state = s.read(s.tip)
	s.runner = s.Clone("runner")
	return s
}

// text returns a file whose blocks differ in little but their headings.
func (values slots) text() string {
	var b strings.Builder
	for i, value := range values {
		fmt.Fprintf(&b, "slot \"%d\" {\n  zone = \"a\"\n  value = %d\n  public = false\n}\n", i, value)
	}
	return b.String()
}

func (s *simulation) read(rev string) snapshot {
	state := snapshot{}
	filled := map[string]int{}
	for line := range strings.Lines(s.dev.Git("grep", "value = ", rev, "--", "*.tf")) {
		fields := strings.Split(line, ":")
		path := fields[1]
		values := state[path]
		_, err := fmt.Sscanf(fields[2], "  value = %d", &values[filled[path]])
		s.must(err)
		state[path] = values
		filled[path]++
	}
	return state
}

func (s *simulation) tick() {
	s.Advance(time.Second)
	s.Env = append(s.Env, fmt.Sprintf("GIT_AUTHOR_DATE=%d +0000", s.Now.Unix()))
}

func (s *simulation) next() int {
	s.counter++
	return s.counter
}

func (s *simulation) flip() bool { return s.random.IntN(2) == 0 }

func (s *simulation) oneOf(choices ...string) string { return choices[s.random.IntN(len(choices))] }

// note records an event in the story that a failing test prints.
func (s *simulation) note(event string, details ...any) {
	s.t.Helper()
	s.seen[event] = true
	s.t.Log(append([]any{event}, details...)...)
}

// try runs a git command that may meet a conflict, and returns the commit that it leaves, or "".
func (s *simulation) try(from, command string, args ...string) string {
	s.dev.Git("checkout", "-qf", "--detach", from)
	if s.Try(s.dev.Dir, "", "git", append([]string{command, "-q"}, args...)...).Exit != 0 {
		s.dev.Git(command, "--abort")
		return ""
	}
	return s.dev.Git("rev-parse", "HEAD")
}

// branch starts a branch at the target's tip.
func (s *simulation) branch() *pullRequest {
	p := &pullRequest{number: s.next(), head: s.tip}
	p.branch = fmt.Sprint("work-", p.number)
	s.open = append(s.open, p)
	return p
}

// stack starts a branch on another's head.
func (s *simulation) stack(below *pullRequest) *pullRequest {
	p := s.branch()
	p.head = below.head
	p.task = below.task
	p.touched = slices.Clone(below.touched)
	if !below.landed {
		p.below = &below.offering
	}
	return p
}

// commit gives a file new content on a branch.
func (s *simulation) commit(p *pullRequest, path string, values slots, flags ...string) {
	s.tick()
	s.dev.Git("checkout", "-qf", "--detach", p.head)
	s.dev.Write(path, values.text())
	message := "Edit " + path
	if p.task != "" {
		message += "\n\nByleave-Task: " + p.task
	}
	s.dev.Git(append([]string{"commit", "-qam", message, "--allow-empty"}, flags...)...)
	p.head = s.dev.Git("rev-parse", "HEAD")
	p.touched = append(p.touched, path)
	s.note("commit", p.branch, p.head, path, values, flags)
}

// edit puts a new number in a slot. Branches use the first half of a file and the
// target's other changes the second, so that they seldom conflict.
func (s *simulation) edit(p *pullRequest, path string, flags ...string) (step botStep) {
	step.before = s.read(p.head)[path]
	step.after = step.before
	step.after[s.random.IntN(slotsInFile/2)] = s.next()
	s.commit(p, path, step.after, flags...)
	return step
}

// update merges the target into a branch.
func (s *simulation) update(p *pullRequest, flags ...string) {
	s.tick()
	subject := s.oneOf("Merge branch '"+s.target+"' into "+p.branch, "Catch up")
	merged := s.try(p.head, "merge", append(flags, "-m", subject, s.tip)...)
	if merged == "" || merged == p.head {
		return
	}
	p.head = merged
	s.note("the target is merged into a branch", p.branch, p.head)
}

func (s *simulation) push(p *pullRequest) {
	args := []string{"push", "-qf", "origin", fmt.Sprintf("%s:refs/pull/%d/head", p.head, p.number)}
	if !p.fork {
		args = append(args, p.head+":refs/heads/"+p.branch)
	}
	s.dev.Git(args...)
}

// sign publishes a statement under each approver's key, and returns the last one's id.
func (s *simulation) sign(statement grants.Statement, approvers ...string) (id string) {
	s.tick()
	statement.Policy = "9f2c41d7a0b35e68"
	statement.Target = s.target
	statement.Issued = s.Now
	statement.Expires = s.Now.Add(time.Hour)
	s.dev.Do(func(c *checkout.Checkout) error {
		for _, approver := range approvers {
			entry, err := grants.Sign(s.t.Context(), s.signer(approver), statement)
			s.must(err)
			s.must(grants.Store(c.Repo.Repo, s.target, s.Now, entry))
			id = entry.ID
		}
		return nil
	})
	s.dev.Sync()
	return id
}

func (s *simulation) signer(approver string) signing.Settings {
	return signing.Settings{Format: "ssh", Key: s.Keys[approver].SigningKey, Env: s.Env}
}

// enough returns just enough approvers for some files.
func (s *simulation) enough(paths ...string) []string {
	if slices.Contains(paths, vaultFile) {
		s.note("a group meets a threshold")
		return []string{"ana", "bo"}
	}
	return []string{s.oneOf("ana", "bo", "cy")}
}

// grantScope lets a branch, and its task if it has one, change the folder of a file.
func (s *simulation) grantScope(p *pullRequest, path string, keep bool, approvers ...string) string {
	folder := path[:strings.IndexByte(path, '/')+1]
	statement := grants.Statement{Scope: []string{folder}, Branch: p.branch, Task: p.task}
	if s.once {
		statement.Base = refs.ID(s.tip)
		statement.Keep = keep
	}
	for _, approver := range approvers {
		s.scopes = append(s.scopes, &signedScope{approver: approver, folder: folder, branch: p.branch, task: p.task, keep: keep})
	}
	s.note("scope grant", p.branch, p.task, folder, keep, approvers)
	return s.sign(statement, approvers...)
}

// grantPin pins what merging a branch would do to the protected files.
func (s *simulation) grantPin(p *pullRequest) {
	merged := s.try(s.tip, "merge", "--no-edit", p.head)
	shown := transition{before: s.state, after: s.read(merged)}
	pin := s.pinOf(s.tip, merged, shown.changed())
	approvers := s.enough(shown.changed()...)
	for _, approver := range approvers {
		s.pins = append(s.pins, &signedPin{transition: shown, approver: approver, paths: shown.changed()})
	}
	if s.follow {
		s.dev.Do(func(c *checkout.Checkout) error {
			for _, f := range pin.Files {
				s.must(c.Repo.KeepBlobs(s.Now, f.After.ID))
			}
			return nil
		})
	}
	s.note("pin", p.branch, shown.changed(), approvers)
	s.sign(grants.Statement{Pin: pin}, approvers...)
}

func (s *simulation) pinOf(before, after string, paths []string) *grants.Pin {
	pin := &grants.Pin{Commit: refs.ID(before)}
	for _, path := range paths {
		blobs := strings.Fields(s.dev.Git("rev-parse", before+":"+path, after+":"+path))
		pin.Files = append(pin.Files, grants.PinnedFile{
			Path:   path,
			Before: grants.Content{Mode: refs.Regular, ID: refs.ID(blobs[0])},
			After:  grants.Content{Mode: refs.Regular, ID: refs.ID(blobs[1])},
		})
	}
	return pin
}

// drawStyle deals the styles from a shuffled deck, so that each comes round.
func (s *simulation) drawStyle() string {
	if len(s.styles) == 0 {
		s.styles = []string{"merge", "squash", "rebase", "fast-forward"}
		s.random.Shuffle(len(s.styles), func(i, j int) { s.styles[i], s.styles[j] = s.styles[j], s.styles[i] })
	}
	return s.styles[0]
}

// offer checks a pull request, lands it if it passes, and reports whether it has.
func (s *simulation) offer(p *pullRequest) bool {
	s.t.Helper()
	style := s.drawStyle()
	if style == "fast-forward" {
		s.update(p)
	}
	s.push(p)
	s.tick()
	owner := "acme"
	options := ci.Options{Target: s.target, Head: p.head, Source: p.branch}
	if p.fork {
		owner = "outsider"
		options.Source = ""
	}
	report, err := s.check(s.runner, options)
	merged := s.try(s.tip, "merge", "--no-ff", "-m", fmt.Sprintf("Merge pull request #%d from %s/%s", p.number, owner, p.branch), p.head)
	if merged == "" {
		if err == nil {
			s.t.Fatalf("%s has a conflict, and got a verdict:\n%s", p.branch, report.Text(false))
		}
		s.note("conflict", p.branch)
		return false
	}
	s.must(err)
	rebased := s.try(p.head, "rebase", "--force-rebase", s.tip)
	s.compare(p, report, merged, rebased)
	if !report.OK {
		return false
	}
	switch {
	case style == "squash":
		s.landAs(p, style, s.squash(p))
	case style == "rebase" && rebased != "" && rebased != s.tip:
		s.landAs(p, style, rebased)
	case style == "fast-forward":
		s.landAs(p, style, p.head)
	default:
		s.landAs(p, "merge", merged)
	}
	s.styles = s.styles[1:]
	return true
}

// compare holds a verdict against the model's, on what a merge and a rebase would land.
func (s *simulation) compare(p *pullRequest, report *ci.Report, merged, rebased string) {
	s.t.Helper()
	byMerge := s.allows(&p.offering, transition{before: s.state, after: s.read(merged)})
	allowed := byMerge
	if rebased != "" {
		allowed = min(allowed, s.allows(&p.offering, transition{before: s.state, after: s.read(rebased)}))
	}
	s.note("check", p.branch, p.head, report.OK)
	if report.OK && allowed == never || !report.OK && allowed == surely {
		s.t.Fatalf("the check of %s gave ok=%t, which the model rules out:\n%s", p.branch, report.OK, report.Text(false))
	}
	if byMerge == surely && allowed == never {
		s.note("only a rebase would land what is not granted")
	}
}

func (s *simulation) squash(p *pullRequest) string {
	s.try(s.tip, "merge", "--squash", p.head)
	message := fmt.Sprintf("Work (#%d)", p.number)
	if p.task != "" && s.flip() {
		message += "\n\nByleave-Task: " + p.task
	}
	return s.dev.Commit(message)
}

// landAs moves the target to a commit, which the check on the push must pass too.
func (s *simulation) landAs(p *pullRequest, style, commit string) {
	s.t.Helper()
	record := s.moveTarget(&p.offering, commit)
	s.note("landing by "+style, p.branch, commit)
	// Nothing in git ties a branch that is deleted for the second time to its grant.
	if !p.fork && (!p.landed || p.task != "") && s.random.IntN(3) == 0 {
		s.dev.Git("push", "-q", "origin", ":"+p.branch)
		s.note("a landed branch is deleted")
	}
	p.landed = true
	p.number = s.next()
	report := s.checkPush(record)
	if !report.OK {
		s.t.Fatalf("%s passed, and fails once it has landed:\n%s", p.branch, report.Text(false))
	}
	needsGrant := slices.ContainsFunc(record.changed(), func(path string) bool { return path != botFile || !p.botAccountsFor(record.transition) })
	if needsGrant && report.Receipts == 0 {
		s.t.Fatalf("%s got no receipt: %q", p.branch, report.Remarks)
	}
}

// A landingRecord is one move of the target.
type landingRecord struct {
	transition
	base, tip string
	bypass    bool // an administrator pushed it past the check
	ratified  bool
}

func (s *simulation) moveTarget(o *offering, commit string) landingRecord {
	s.dev.Git("push", "-q", "origin", commit+":refs/heads/"+s.target)
	record := landingRecord{transition: transition{before: s.state, after: s.read(commit)}, base: s.tip, tip: commit, bypass: o.branch == ""}
	var stacked []*offering
	for _, other := range s.open {
		if other.below == o {
			stacked = append(stacked, &other.offering)
			other.below = nil
		}
	}
	s.land(o, record.transition, stacked)
	s.tip = commit
	s.state = record.after
	s.records = append(s.records, record)
	return record
}

func (s *simulation) checkPush(r landingRecord) *ci.Report {
	s.t.Helper()
	s.tick()
	const push = `{"ref": "refs/heads/%s", "before": %q, "after": %q, "repository": {"full_name": "acme/app"}}`
	report, err := s.check(s.github(s.runner, "push", push, s.target, r.base, r.tip), ci.Options{Receipt: true})
	s.must(err)
	return report
}

// bypass has an administrator push new content for a file.
func (s *simulation) bypass(path string, values slots) landingRecord {
	p := &pullRequest{head: s.tip}
	s.commit(p, path, values)
	return s.moveTarget(&p.offering, p.head)
}

// moveOn changes the second half of a file on the target.
func (s *simulation) moveOn(path string) landingRecord {
	values := s.state[path]
	values[slotsInFile/2+s.random.IntN(slotsInFile/2)] = s.next()
	return s.bypass(path, values)
}

// meanwhile may move the target, and may have a branch merge it in.
func (s *simulation) meanwhile(p *pullRequest) {
	if s.flip() {
		s.moveOn(s.oneOf(freeFile, infraFiles[0], infraFiles[1]))
	}
	if s.flip() {
		s.update(p)
	}
}
