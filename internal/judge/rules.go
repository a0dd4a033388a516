package judge

import (
	"slices"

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
		s, err := t.gather(f, waiverDemand(rule, f.Path, findings))
		if err != nil {
			// There may be a waiver, so the rule cannot block. It can still be told.
			failed = err
			for i := range findings {
				if findings[i].Level == policy.Block {
					findings[i].Level = policy.Advisory
				}
			}
		}
		if !s.enough {
			t.unwaived(findings, s.Permits)
		}
	}
	return failed
}

// waiverDemand is met by a waiver of the rule, or by a pin that showed each breach.
func waiverDemand(rule *policy.Rule, path string, breaches []Finding) demand {
	seenIn := func(shown *change.File) (bool, error) {
		added, err := shown.Added()
		if err != nil {
			return false, err
		}
		seen := violations(rule, path, added.Text, func(int) int { return 0 })
		return slices.EqualFunc(seen, breaches, func(a, b Finding) bool { return a.Detail == b.Detail }), nil
	}
	return demand{Entry: anyone(), covers: coveredByOne(func(g *grants.Grant) bool { return g.Waives(rule.ID, path) }), seenIn: seenIn}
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
		f.Shortfall.Rejected = permits.rejectedFor(f)
		t.find(f)
	}
}

// violations returns a finding for each line of lines that breaks a rule.
func violations(rule *policy.Rule, path, lines string, number func(index int) int) (findings []Finding) {
	for index, line := range rule.Detect.Find(lines) {
		findings = append(findings, Finding{
			Level:  rule.Level,
			Guard:  Content,
			Path:   path,
			Line:   number(index),
			Rule:   rule.ID,
			Detail: Breach{Rule: rule, Text: line},
			Key:    "rule " + rule.ID + " " + path,
		})
		if len(findings) == maxMatches {
			break
		}
	}
	return findings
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
