package judge_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/byleave/byleave/grants"
	"github.com/byleave/byleave/internal/change"
	"github.com/byleave/byleave/internal/judge"
	"github.com/byleave/byleave/internal/permit"
	"github.com/byleave/byleave/internal/policy"
	"github.com/byleave/byleave/internal/sandbox"
	"github.com/byleave/byleave/refs"
	"github.com/byleave/byleave/signing"
)

// A signers makes policies with the approvers ana, bo and cy, and verified grants
// of theirs. The name twin has ana's key too.
type signers struct {
	t     *testing.T
	box   *sandbox.Box
	keys  map[string]sandbox.Key
	made  map[string]*grants.Grant
	files []policy.File
}

func newSigners(t *testing.T) *signers {
	s := &signers{t: t, box: sandbox.New(t), keys: map[string]sandbox.Key{}, made: map[string]*grants.Grant{}}
	for _, name := range []string{"ana", "bo", "cy"} {
		s.keys[name] = s.box.SSHKey(name)
	}
	s.keys["twin"] = s.keys["ana"]
	for name, key := range s.keys {
		s.files = append(s.files, policy.File{Path: policy.KeysDir + "/" + name + ".pub", Data: key.Public})
	}
	return s
}

func (s *signers) policy(protect, rule string) *policy.Policy {
	s.t.Helper()
	files := append([]policy.File{{Path: policy.ConfigPath, Data: []byte("version: 1\nid: x\nprotect: [" + protect + "]")}}, s.files...)
	if rule != "" {
		files = append(files, policy.File{Path: policy.RulesDir + "/r.md", Data: []byte("---\nlevel: block\ndetect: " + rule + "\n---\n")})
	}
	p := policy.Parse(files)
	if err := p.Err(); err != nil {
		s.t.Fatal(err)
	}
	return p
}

// grant returns the grant that is written NAME=ITEM, or NAME=pin. Whether a pin
// fits the change is not for the judge to say, so one serves for all.
func (s *signers) grant(written string) *grants.Grant {
	s.t.Helper()
	if g := s.made[written]; g != nil {
		return g
	}
	name, item, _ := strings.Cut(written, "=")
	now := time.Now()
	statement := grants.Statement{Policy: "x", Target: "main", Branch: "work", Scope: []string{item}, Issued: now, Expires: now.Add(time.Hour)}
	if item == "pin" {
		id := refs.BlobID(nil)
		statement.Scope = nil
		statement.Pin = &grants.Pin{Commit: id, Files: []grants.PinnedFile{{Path: "f", After: grants.Content{Mode: refs.Regular, ID: id}}}}
	}
	entry, err := grants.Sign(s.t.Context(), signing.Settings{Format: "ssh", Key: s.keys[name].SigningKey, Env: s.box.Env}, statement)
	if err == nil {
		s.made[written], err = permit.Trust(s.policy("", ""), "main", now).Verify(entry)
	}
	if err != nil {
		s.t.Fatal(err)
	}
	return s.made[written]
}

// verdict judges a case with some grants, and says who is still asked for what.
// Its pins have shown the approver shown.
func (s *signers) verdict(c judge.Case, written string, shown *change.File) string {
	s.t.Helper()
	var permits judge.Permits
	for word := range strings.FieldsSeq(written) {
		if g := s.grant(word); g.Statement().Pin != nil {
			permits.Pins = append(permits.Pins, judge.Pin{Grant: g, Shown: shown})
		} else {
			permits.Scopes = append(permits.Scopes, g)
		}
	}
	c.Permits = func(string) (judge.Permits, error) { return permits, nil }
	v := judge.Judge(c)
	if err := v.Err(); err != nil {
		s.t.Fatal(err)
	}
	var asked []string
	for _, f := range v.Findings {
		noun := "grant"
		if f.Pin {
			noun = "pin"
		}
		asked = append(asked, fmt.Sprintf("%s: %s from %s", f.Level, noun, strings.Join(f.Approvers, " ")))
	}
	if len(asked) == 0 && len(v.Uses) == 0 {
		return "free"
	}
	return strings.Join(asked, "; ")
}

func TestEntriesAgainstGrants(t *testing.T) {
	s := newSigners(t)
	const (
		anyone = "{paths: [a.go]}"
		anas   = "{paths: [a.go], approvers: [ana]}"
		bos    = "{paths: [a.go], approvers: [bo]}"
		two    = "{paths: [a.go], threshold: 2}"
		pin    = "{paths: [a.go], pin: true}"
		pins   = "{paths: [a.go], approvers: [ana, bo], threshold: 2, pin: true}"
		symbol = "{symbols: ['*.go::A*'], approvers: [bo]}"
	)
	for name, test := range map[string]struct {
		protect string
		stage   judge.Stage
		grants  string
		want    string
	}{
		"no entry":          {protect: "{paths: [b.go]}", grants: "ana=a.go", want: "free"},
		"no grant":          {protect: anyone, want: "block: grant from ana bo cy twin"},
		"the file":          {protect: anyone, grants: "cy=a.go"},
		"a glob":            {protect: anyone, grants: "cy=*.go"},
		"a pin":             {protect: anyone, grants: "cy=pin"},
		"another file":      {protect: bos, grants: "bo=b.go", want: "block: grant from bo"},
		"another spelling":  {protect: bos, grants: "bo=A.go", want: "block: grant from bo"},
		"a waiver":          {protect: bos, grants: "bo=rule:r@a.go", want: "block: grant from bo"},
		"an outsider":       {protect: bos, grants: "ana=a.go ana=pin", want: "block: grant from bo"},
		"all its symbols":   {protect: bos, grants: "bo=a.go::A bo=a.go::B"},
		"half its symbols":  {protect: bos, grants: "bo=a.go::A ana=a.go::B", want: "block: grant from bo"},
		"symbols, by stars": {protect: bos, grants: "bo=*.go::*"},

		"a symbol":              {protect: symbol, grants: "bo=a.go::A"},
		"a symbol, by its file": {protect: symbol, grants: "bo=a.go"},
		"another symbol":        {protect: symbol, grants: "bo=a.go::B", want: "block: grant from bo"},
		"another kind":          {protect: symbol, grants: "bo=a.go::A::type", want: "block: grant from bo"},

		"one of two":           {protect: two, grants: "bo=a.go", want: "block: grant from ana cy twin"},
		"one person twice":     {protect: two, grants: "bo=a.go bo=*.go bo=pin", want: "block: grant from ana cy twin"},
		"one key, two names":   {protect: two, grants: "ana=a.go twin=a.go", want: "block: grant from bo cy"},
		"a grant and a pin":    {protect: two, stage: judge.Landing, grants: "ana=a.go bo=pin"},
		"both entries":         {protect: anas + "," + bos, grants: "ana=a.go bo=a.go"},
		"the first entry only": {protect: anas + "," + bos, grants: "ana=a.go", want: "block: grant from bo"},
		"a later threshold":    {protect: anyone + "," + two, grants: "bo=a.go", want: "block: grant from ana cy twin"},
		"an earlier threshold": {protect: two + "," + anyone, grants: "bo=a.go", want: "block: grant from ana cy twin"},
		"a later pin":          {protect: anyone + "," + pin, stage: judge.Landing, grants: "bo=a.go", want: "block: pin from ana bo cy twin"},
		"an earlier pin":       {protect: pin + "," + anyone, stage: judge.Landing, grants: "bo=a.go", want: "block: pin from ana bo cy twin"},

		"work needs a grant":     {protect: pins, stage: judge.Editing, want: "block: grant from ana bo"},
		"one lets it begin":      {protect: pins, stage: judge.Editing, grants: "bo=a.go"},
		"finished work is told":  {protect: pins, stage: judge.Finishing, grants: "bo=a.go", want: "nudge: pin from ana bo"},
		"until it has every pin": {protect: pins, stage: judge.Finishing, grants: "bo=pin", want: "nudge: pin from ana"},
		"and then no more":       {protect: pins, stage: judge.Finishing, grants: "ana=pin bo=pin"},
		"no pin to remind of":    {protect: bos, stage: judge.Finishing, grants: "bo=a.go"},
		"only pins land":         {protect: pins, stage: judge.Landing, grants: "ana=a.go bo=pin", want: "block: pin from ana"},
		"two pins":               {protect: pins, stage: judge.Landing, grants: "ana=pin bo=pin"},
	} {
		p := s.policy(test.protect, "")
		c := judge.Case{Policy: p, Next: p, Stage: test.stage, Files: []*change.File{goChange("a.go", "A B", "A:1 B:1")}}
		if got := s.verdict(c, test.grants, nil); got != test.want {
			t.Errorf("%s: got %q, want %q", name, got, test.want)
		}
	}
}

func TestAnEntryIsRemovedOnlyByItsApproversPins(t *testing.T) {
	s := newSigners(t)
	c := judge.Case{
		Policy: s.policy("{paths: [a.go], approvers: [bo]}", ""),
		Next:   s.policy("", ""),
		Stage:  judge.Landing,
		Files:  []*change.File{changed(policy.ConfigPath, "a", "b")},
	}
	for written, want := range map[string]string{"ana=pin": "block: pin from bo", "ana=pin bo=.": "block: pin from bo", "bo=pin": ""} {
		if got := s.verdict(c, written, nil); got != want {
			t.Errorf("%s: got %q, want %q", written, got, want)
		}
	}
}

func TestAFollowedPinSettlesOnlyWhatItShowed(t *testing.T) {
	s := newSigners(t)
	const (
		symbols = "{symbols: ['a.go::A*'], approvers: [bo]}"
		deletes = "{symbols: ['a.go::A*'], approvers: [bo], changes: [delete]}"
		added   = "{pattern: BAD}"
		removed = "{pattern: KEEP, lines: removed}"
		across  = `{regex: '\{\s*\}', multiline: true}`
	)
	code := func(before, after string) *change.File { return goChange("a.go", before, after) }
	lines := func(before, after string) *change.File {
		return changed("f", strings.ReplaceAll(before, " ", "\n"), strings.ReplaceAll(after, " ", "\n"))
	}
	for name, test := range map[string]struct {
		protect, rule  string
		shown, landing *change.File
		settled        bool
	}{
		"a whole file":              {protect: "{paths: [a.go]}", shown: code("A", "A:1"), landing: code("A:2", "A:21"), settled: true},
		"beside another symbol":     {protect: symbols, shown: code("A A2", "A:1 A2"), landing: code("A A2:2", "A:1 A2:2"), settled: true},
		"a symbol that drifted":     {protect: symbols, shown: code("A", "A:1"), landing: code("A:2", "A:21")},
		"a deletion that it had":    {protect: deletes, shown: code("A B", "B"), landing: code("A B:1", "B:1"), settled: true},
		"a deletion that it lacks":  {protect: deletes, shown: code("A B", "B"), landing: code("A A2 B", "B")},
		"a file that is unreadable": {protect: deletes, shown: code("A", "A B"), landing: changed("a.go", "package", goFile("A B"))},

		"a breach that it had":     {rule: added, shown: lines("a", "a BAD"), landing: lines("b a", "b a BAD"), settled: true},
		"a breach that it lacks":   {rule: added, shown: lines("BAD a", "a BAD"), landing: lines("a", "a BAD")},
		"a removal that it had":    {rule: removed, shown: lines("a KEEP", "a"), landing: lines("b a KEEP", "b a"), settled: true},
		"a removal that it lacks":  {rule: removed, shown: lines("a KEEP", "a"), landing: lines("a KEEP KEEP2", "a")},
		"a passage that it had":    {rule: across, shown: lines("{ a }", "{ }"), landing: lines("b { a }", "b { }"), settled: true},
		"a passage that both made": {rule: across, shown: lines("{ a b }", "{ b }"), landing: lines("{ a }", "{ }")},
	} {
		p := s.policy(test.protect, test.rule)
		got := s.verdict(judge.Case{Policy: p, Next: p, Stage: judge.Landing, Files: []*change.File{test.landing}}, "bo=pin", test.shown)
		if settled := got == ""; settled != test.settled || got == "free" {
			t.Errorf("%s: got %q", name, got)
		}
	}
}
