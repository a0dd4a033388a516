package policy

import (
	"fmt"
	"strings"
	"testing"
)

func withDetect(lines string) *Policy {
	return parse("config.yaml", head, "rules/a.md", "---\nlevel: block\ndetect:\n  "+strings.ReplaceAll(lines, "\n", "\n  ")+"\n---\n")
}

func TestWhatCanNeverMatchIsAWarning(t *testing.T) {
	for detect, want := range map[string]string{
		"pattern: “as any”":                  "curly quotes",
		`regex: ‘as\s+any’`:                  "curly quotes",
		`pattern: "a\nb"`:                    "multiline: true",
		`regex: 'catch \{\s*\n\s*\}'`:        "multiline: true",
		`regex: '(?i)a\r?\nb'`:               "multiline: true",
		`regex: 'a[\r\n]+b|c\nd'`:            "multiline: true",
		`regex: '$_GET\['`:                   `write \^ or \$`,
		`regex: '\d+^2'`:                     `write \^ or \$`,
		"regex: '$_GET'\nmultiline: true":    `write \^ or \$`,
		`pattern: "“as any”"`:                "",
		"pattern: “":                         "",
		`pattern: 'a\nb'`:                    "",
		`regex: 'a[^\n]*b\n?|c\nd'`:          "",
		`regex: '(^|x)a$\s*'`:                "",
		"regex: 'a$\\s+^b'\nmultiline: true": "",
	} {
		p := withDetect(detect)
		trial := p.TestRules()
		if p.Err() != nil || len(p.Rules) != 1 || trial.OK != (want == "") {
			t.Errorf("%s: got %+v, %v", detect, trial, p.Err())
		} else if want != "" && (!strings.Contains(trial.Failures[0].Message, want) || !strings.Contains(trial.Failures[0].Message, "rules/a.md:4: ")) {
			t.Errorf("%s: got %+v, want %q", detect, trial.Failures, want)
		}
	}
}

func TestFindAcrossLines(t *testing.T) {
	const source = "x a\nb y\n\na\nb a\nb\n"
	for detect, want := range map[string]string{
		"pattern: \"a\\nb\"\nmultiline: true": `0"x a\nb y" 3"a\nb a" 4"b a\nb" `,
		"regex: '^a\\n'\nmultiline: true":     `3"a" `,
		"regex: '^$'\nmultiline: true":        `2"" `,
		"regex: '[xy]|x a'\nmultiline: true":  `0"x a" 1"b y" `,
		"regex: 'x.*y'\nmultiline: true":      "",
		"pattern: \"a\\nb\"":                  "",
	} {
		var got string
		for index, lines := range withDetect(detect).Rules[0].Detect.Find(source) {
			got += fmt.Sprintf("%d%q ", index, lines)
		}
		if got != want {
			t.Errorf("%s: got %s, want %s", detect, got, want)
		}
	}
}
