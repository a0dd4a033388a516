package judge

import (
	"fmt"
	"slices"
	"strings"

	"github.com/byleave/byleave/grants"
	"github.com/byleave/byleave/internal/change"
	"github.com/byleave/byleave/internal/policy"
	"github.com/byleave/byleave/internal/scope"
	"github.com/byleave/byleave/internal/text"
)

// maxMatches is how many lines of one file are reported for one rule.
const maxMatches = 100

// content holds the lines that a change adds against the rules' detectors.
func (t *trial) content(f *change.File) error {
	if !slices.ContainsFunc(t.rules, func(r *policy.Rule) bool { return r.Detect != nil }) {
		return nil
	}
	added, err := f.Added()
	if err != nil {
		return err
	}
	var failed error
	for _, rule := range t.rules {
		if rule.Detect == nil {
			continue
		}
		findings := violations(rule, f.Path, added.Text, func(index int) int {
			if f.Vague {
				return 0
			}
			return added.Numbers[index]
		})
		if len(findings) == 0 {
			continue
		}
		waiver := demand{anyone(), coveredByOne(func(g *grants.Grant) bool { return g.Waives(rule.ID, f.Path) })}
		permits, signed, err := t.gather(f, waiver)
		if err != nil {
			// There may be a waiver, so the rule cannot block. It can still be told.
			failed = err
			for i := range findings {
				if findings[i].Level == policy.Block {
					findings[i].Level = policy.Advisory
				}
			}
		}
		if len(signed) == 0 {
			t.unwaived(findings, permits)
		}
	}
	return failed
}

// unwaived records a rule's findings with the way round them.
func (t *trial) unwaived(findings []Finding, permits Permits) {
	for _, f := range findings {
		if f.Level == policy.Block && len(t.Policy.KeyFiles) > 0 {
			waiver := scope.ForPath(f.Path)
			waiver.Rule = f.Rule
			f.Needs = []scope.Item{waiver}
			f.Approvers = t.Policy.Names()
		}
		for _, r := range slices.Backward(permits.Rejected) {
			if _, pins := r.Entry.Statement.Pin.File(f.Path); pins || wouldHelp(r.Entry, f.Needs) {
				f.Message += "\nIts waiver does not count: " + r.Error() + "."
				break
			}
		}
		t.find(f)
	}
}

// violations returns a finding for each line of lines that breaks a rule.
func violations(rule *policy.Rule, path, lines string, number func(index int) int) (findings []Finding) {
	for index, line := range rule.Detect.Find(lines) {
		f := Finding{Level: rule.Level, Guard: Content, Path: path, Line: number(index), Rule: rule.ID, Key: "rule " + rule.ID + " " + path}
		place := path
		if f.Line > 0 {
			place = fmt.Sprintf("%s:%d", path, f.Line)
		}
		f.Message = fmt.Sprintf("%s breaks the rule %s: %s", text.Line(place), titled(rule), text.Cut(strings.TrimSpace(line), 120))
		if rule.Text != "" {
			f.Message += "\n" + text.Cut(rule.Text, 1500)
		}
		findings = append(findings, f)
		if len(findings) == maxMatches {
			break
		}
	}
	return findings
}

// titled names a rule by its id, and by its title if it has one.
func titled(r *policy.Rule) string {
	if r.Title == r.ID {
		return r.ID
	}
	return r.ID + " (" + r.Title + ")"
}

// Catalogue returns a function that holds a whole file against the rules, old
// lines and all. It is safe for concurrent use, and does not keep content.
func Catalogue(p *policy.Policy) func(path string, content []byte) []Finding {
	sieve := policy.NewSieve(p.Rules)
	return func(path string, content []byte) (findings []Finding) {
		var lines string
		for _, rule := range sieve.Candidates(content) {
			if !rule.Governs(path) {
				continue
			}
			if lines == "" {
				lines = text.Clean(content)
			}
			findings = append(findings, violations(rule, path, lines, func(index int) int { return index + 1 })...)
		}
		return findings
	}
}

// checkpoint greets a new file with the conventions of the place.
func (t *trial) checkpoint(f *change.File) error {
	if !f.Created() {
		return nil
	}
	for _, rule := range t.rules {
		if !rule.Checkpoint {
			continue
		}
		var b strings.Builder
		fmt.Fprintf(&b, "%s is a new file under the rule %s.", text.Line(f.Path), titled(rule))
		if rule.Layer != "" {
			fmt.Fprintf(&b, " Layer: %s.", rule.Layer)
		}
		if rule.Skill != "" {
			fmt.Fprintf(&b, " Use the skill %s.", rule.Skill)
		}
		if rule.Text != "" {
			b.WriteString("\n" + text.Cut(rule.Text, 1500))
		}
		var others []string
		for _, other := range t.rules {
			if other != rule {
				others = append(others, titled(other))
			}
		}
		if len(others) > 0 {
			b.WriteString("\nThese rules govern it too: " + text.Cut(strings.Join(others, "; "), 4000) + ".")
		}
		key := "create " + rule.ID
		if rule.OncePerPath {
			key += " " + f.Path
		}
		t.find(Finding{Level: rule.Level, Guard: Checkpoint, Path: f.Path, Rule: rule.ID, Message: b.String(), Key: key})
	}
	return nil
}
