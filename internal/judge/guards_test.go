package judge_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/byleave/byleave/internal/board"
	"github.com/byleave/byleave/internal/change"
	"github.com/byleave/byleave/internal/graph"
	"github.com/byleave/byleave/internal/judge"
	"github.com/byleave/byleave/internal/policy"
	"github.com/byleave/byleave/internal/sandbox"
	"github.com/byleave/byleave/internal/scope"
)

const guardedSource = "package p\n\ntype T struct{}\n\nfunc (T) M() int { return 1 }\n\nfunc Free() int { return 2 }\n"

func guardedPolicy(t *testing.T) *policy.Policy {
	p := policy.Parse([]policy.File{
		{Path: policy.ConfigPath, Data: []byte("version: 1\nid: x\nprotect:\n- paths: [infra/, '!infra/README.md']\n- paths: ['*.tf']\n- symbols: ['p.go::T.M']\n")},
		{Path: policy.KeysDir + "/ana.pub", Data: sandbox.New(t).SSHKey("ana").Public},
		{Path: policy.RulesDir + "/bad.md", Data: []byte("---\nlevel: block\npaths: [src/]\ndetect: {pattern: BAD}\n---\n")},
		{Path: policy.RulesDir + "/meh.md", Data: []byte("---\nlevel: advisory\ndetect: {regex: '^MEH$'}\n---\n")},
		{Path: policy.RulesDir + "/new.md", Data: []byte("---\nwhen: create\npaths: [src/]\n---\n")},
	})
	if err := p.Err(); err != nil {
		t.Fatal(err)
	}
	return p
}

// changed returns a change to a file. Empty content stands for no file.
func changed(path, before, after string) *change.File {
	state := func(content string) (s change.State) {
		if content != "" {
			s = change.Of([]byte(content))
		}
		return s
	}
	return &change.File{Path: path, Before: state(before), After: state(after)}
}

func outcome(v judge.Verdict) string {
	var parts []string
	for _, f := range v.Findings {
		parts = append(parts, fmt.Sprint(f.Level, " ", f.Guard, ":", f.Line, " ", f.Needs))
	}
	for _, f := range v.Failures {
		parts = append(parts, "failed "+string(f.Guard))
	}
	return strings.Join(parts, "; ")
}

func TestGuards(t *testing.T) {
	p := guardedPolicy(t)
	broken := errors.New("broken")
	code := func(from, to string) *change.File {
		return changed("p.go", guardedSource, strings.Replace(guardedSource, from, to, 1))
	}
	declared := func(own scope.Item, others ...board.Claim) judge.Case {
		return judge.Case{Declared: func(string) ([]scope.Item, []board.Claim, error) { return []scope.Item{own}, others, nil }}
	}
	free := scope.Item{Path: "p.go", Symbol: "Free"}
	for name, test := range map[string]struct {
		with judge.Case
		file *change.File
		want string
	}{
		"two entries, one finding": {file: changed("infra/a.tf", "a", "b"), want: "block protection:0 [infra/a.tf]"},
		"deletion":                 {file: changed("infra/a", "a", ""), want: "block protection:0 [infra/a]"},
		"exception":                {file: changed("infra/README.md", "a", "b")},
		"other case":               {file: changed("INFRA/a", "a", "b"), want: "block protection:0 [INFRA/a]"},
		"the policy":               {file: changed(".byleave/rules/x.md", "", "MEH"), want: "block protection:0 [.byleave/rules/x.md]"},
		"symbol":                   {file: code("1", "3"), want: "block protection:5 [p.go::T.M]"},
		"its neighbour":            {file: code("2", "3")},
		"its layout":               {file: code("{ return 1 }", "{\n\treturn 1\n}")},
		"its file unparsed":        {file: code("2 }", "2"), want: "block protection:5 [p.go]"},
		"blocks first":             {file: changed("src/a", "", "MEH\nBAD"), want: "block content:2 [rule:bad@src/a]; nudge checkpoint:0 []; advisory content:1 []"},
		"old violation":            {file: changed("src/a", "BAD\nx\n", "y\r\nBAD\r\n")},
		"out of scope":             {declared(free), changed("a", "a", "b"), "advisory scope:0 [a]"},
		"blocked and out of scope": {declared(free), changed("a.tf", "a", "b"), "block protection:0 [a.tf]"},
		"claimed symbol":           {declared(free, board.Claim{Task: "t", Item: free}), code("2", "3"), "nudge overlap:0 []"},
		"beside a claimed symbol":  {declared(free, board.Claim{Task: "t", Item: free}), code("func Free", "// Free.\nfunc Free"), ""},
		"no grant log": {judge.Case{Permits: func(string) (judge.Permits, error) { return judge.Permits{}, broken }},
			changed("src/a.tf", "", "BAD"), "nudge checkpoint:0 []; advisory content:1 []; failed protection; failed content"},
		"a guard panics": {judge.Case{Ranks: func() (*graph.Graph, error) { panic(broken) }}, code("1", "3"), "block protection:5 [p.go::T.M]; failed gate"},
	} {
		test.with.Policy = p
		test.with.Files = []*change.File{test.file}
		if got := outcome(judge.Judge(test.with)); got != test.want {
			t.Errorf("%s: got %q, want %q", name, got, test.want)
		}
	}
}

func TestSymbolInAFileThatNeverParsed(t *testing.T) {
	p := guardedPolicy(t)
	unread := guardedSource + strings.Repeat("/", graph.MaxFileSize)
	for name, test := range map[string]struct{ before, after, want string }{
		"file deleted":   {unread, "", "block protection:0 [p.go::T.M]"},
		"symbol deleted": {unread, "package p\n", "block protection:0 [p.go::T.M]"},
		"symbol kept":    {unread, guardedSource, "block protection:5 [p.go::T.M]"},
		"never there":    {"package p\n\nfunc Free() {\n", "package p\n", ""},
	} {
		if got := outcome(judge.Judge(judge.Case{Policy: p, Files: []*change.File{changed("p.go", test.before, test.after)}})); got != test.want {
			t.Errorf("%s: got %q, want %q", name, got, test.want)
		}
	}
}

func TestANameIsNotOverlookedInUTF16(t *testing.T) {
	c := judge.Case{Policy: policies(t)("protect: [{symbols: ['a.cs::Verify']}]")}
	for _, after := range []string{"", "class Other {}\n", utf16("class Verify { int a; }\n")} {
		if got := needs(t, c, changed("a.cs", utf16("class Verify {}\n"), after)); got != "a.cs::Verify" {
			t.Errorf("a change to %q needs %q", after, got)
		}
	}
}

func TestOrdinaryEditAsksForNothingCostly(t *testing.T) {
	unread := change.Lazy(change.Of(nil).Mode, func() ([]byte, error) { panic("content was read") })
	p := guardedPolicy(t)
	p.Rules = p.Rules[:1]
	v := judge.Judge(judge.Case{
		Policy: p, Files: []*change.File{{Path: "notes.txt", Before: unread, After: unread}},
		Permits: func(string) (judge.Permits, error) { panic("grants were read") },
		Ranks:   func() (*graph.Graph, error) { panic("the index was read") },
	})
	if len(v.Findings)+len(v.Failures) > 0 {
		t.Errorf("%+v", v)
	}
}

func TestMissingProtectedSymbol(t *testing.T) {
	p := guardedPolicy(t)
	for source, want := range map[string]int{guardedSource: 0, "package p\n\nfunc M() {}\n": 1, "": 1} {
		findings, err := judge.Missing(p, func(path string) (change.State, error) { return changed(path, "", source).After, nil })
		if err != nil || len(findings) != want {
			t.Errorf("%q: %+v, %v", source, findings, err)
		}
	}
}

func TestCatalogueReadsOldLinesToo(t *testing.T) {
	scan := judge.NewCatalogue(guardedPolicy(t)).Search
	for path, want := range map[string]string{"src/a": "block content:2 []; advisory content:3 []", "a": "advisory content:3 []", ".byleave/rules/bad.md": ""} {
		if got := outcome(judge.Verdict{Findings: scan(path, []byte("\ufeffx\r\nBAD\r\nMEH\r\n"))}); got != want {
			t.Errorf("%s: got %q, want %q", path, got, want)
		}
	}
}
