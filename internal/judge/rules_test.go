package judge_test

import (
	"strconv"
	"strings"
	"testing"

	"github.com/byleave/byleave/internal/change"
	"github.com/byleave/byleave/internal/judge"
	"github.com/byleave/byleave/refs"
)

// utf16 returns ASCII text as PowerShell saves it.
func utf16(ascii string) string {
	return "\xff\xfe" + strings.Join(strings.Split(strings.ReplaceAll(ascii, "\n", "\r\n"), ""), "\x00") + "\x00"
}

func TestWhatARuleSearches(t *testing.T) {
	with := policies(t)
	const (
		block      = "level: block\ndetect: {regex: '(?i)drop'}"
		nudge      = "level: nudge\ndetect: {pattern: DROP}"
		removed    = "level: nudge\ndetect: {pattern: 'it(', lines: removed}"
		emptyCatch = "level: nudge\ndetect: {regex: 'catch \\{\\s*\\}', multiline: true}"
		guardGoes  = "level: nudge\ndetect: {pattern: \"@Admin\\ndef\", multiline: true, lines: removed}"
	)
	for name, test := range map[string]struct{ rule, before, after, want string }{
		"UTF-16":                        {nudge, utf16("a\n"), utf16("a\nDROP\n"), "nudge content:2 []"},
		"an old line that is recoded":   {block, "DROP\n", utf16("DROP\n"), ""},
		"a script that feigns UTF-16":   {block, "", "\xff\xfe\npsql -c DROP\n", "block content:0 [rule:a@f]"},
		"a binary":                      {nudge, "", "\x00\x01DROP", ""},
		"a binary under a block":        {block, "", "/*\x00*/\nDROP", "block content:2 [rule:a@f]"},
		"a removed line":                {removed, "a\nit(1)\nit(2)\n", "it(2)\n", "nudge content:2 []"},
		"a deleted file":                {removed, "it(1)", "", "nudge content:1 []"},
		"a line that moves or is added": {removed, "it(1)\na\n", "a\r\nit(1)\r\nit(2)\r\n", ""},
		"lines that are added":          {emptyCatch, "a\n", "a\r\ncatch {\r\n}\r\n", "nudge content:2 []"},
		"a match made by a deletion":    {emptyCatch, "catch {\nlog()\n}\n", "catch {\n}\n", "nudge content:1 []"},
		"an old match":                  {emptyCatch, "catch {\n}\na\n", "b\ncatch {\n}\n", ""},
		"the second of two equal":       {emptyCatch, "catch {\n}\na\n", "catch {\n}\na\ncatch {\n}\n", "nudge content:4 []"},
		"a match that is broken up":     {guardGoes, "a\n@Admin\ndef f\n", "a\n@Admin\nx\ndef f\n", "nudge content:2 []"},
	} {
		v := judge.Judge(judge.Case{Policy: with("", test.rule), Files: []*change.File{changed("f", test.before, test.after)}})
		if got := outcome(v); got != test.want {
			t.Errorf("%s: got %q, want %q", name, got, test.want)
		}
	}
}

func TestOnlyABlockRuleHoldsUpAFileThatIsTooLarge(t *testing.T) {
	with := policies(t)
	huge := change.Lazy(refs.Regular, func() ([]byte, error) { return nil, refs.ErrTooLarge })
	same := huge
	same.ID = "1234"
	const block, nudge = "level: block\ndetect: {pattern: BAD}", "level: nudge\ndetect: {pattern: MEH}"
	for name, test := range map[string]struct {
		rules         []string
		before, after change.State
		want          string
	}{
		"it is said once":  {rules: []string{nudge, nudge}, after: huge, want: "advisory content:0 []"},
		"a waiver will do": {rules: []string{nudge, block}, after: huge, want: "block content:0 [rule:b@f]; advisory content:0 []"},
		"it is deleted":    {rules: []string{block}, before: huge},
		"only its mode":    {rules: []string{block}, before: same, after: same},
		"it shrinks":       {rules: []string{block}, before: huge, after: change.Of([]byte("a\nBAD")), want: "block content:2 [rule:a@f]"},
	} {
		v := judge.Judge(judge.Case{Policy: with("", test.rules...), Files: []*change.File{{Path: "f", Before: test.before, After: test.after}}})
		if got := outcome(v); got != test.want {
			t.Errorf("%s: got %q, want %q", name, got, test.want)
		}
	}
	catalogue := judge.NewCatalogue(with("", nudge, nudge, block))
	if got := outcome(judge.Verdict{Findings: catalogue.TooLarge("f")}); got != "advisory content:0 []; block content:0 []" {
		t.Errorf("in the catalogue: %q", got)
	}
}

func TestABreachAmongMoreLinesThanThereAreCharacters(t *testing.T) {
	var content []byte
	for i := range 1_200_000 {
		content = append(strconv.AppendInt(content, int64(i), 10), '\n')
	}
	v := judge.Judge(judge.Case{
		Policy: policies(t)("", "level: nudge\ndetect: {pattern: BAD}"),
		Files:  []*change.File{changed("f", "0\n", "first\n"+string(content)+"BAD\n")},
	})
	if got := outcome(v); got != "nudge content:1200002 []" {
		t.Errorf("got %q", got)
	}
}

func TestTheCatalogueReadsWhatAFileHolds(t *testing.T) {
	catalogue := judge.NewCatalogue(policies(t)("",
		"level: nudge\ndetect: {pattern: \"a\\nb\", multiline: true}",
		"level: block\ndetect: {pattern: a, lines: removed}"))
	for _, content := range []string{"x\r\na\r\nb\r\n", utf16("x\na\nb\n")} {
		if got := outcome(judge.Verdict{Findings: catalogue.Search("f", []byte(content))}); got != "nudge content:2 []" {
			t.Errorf("%q: got %q", content, got)
		}
	}
}
