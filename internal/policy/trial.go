package policy

import (
	"fmt"
	"path"
)

// test tries the rule on its examples and describes each that it gets wrong.
func (r *Rule) test() (failures []string) {
	matches := func(example string) bool {
		for range r.Detect.Find(example) {
			return true
		}
		return false
	}
	for _, example := range r.Bad {
		if !matches(example) {
			failures = append(failures, fmt.Sprintf("misses the bad example %q", example))
		}
	}
	for _, example := range r.Good {
		if matches(example) {
			failures = append(failures, fmt.Sprintf("flags the good example %q", example))
		}
	}
	return failures
}

// A Trial is how the catalogue did on its own examples.
type Trial struct {
	OK       bool          `json:"ok"`
	Rules    int           `json:"rules"`
	Examples int           `json:"examples"`
	Failures []RuleFailure `json:"failures"`
}

// A RuleFailure is an example that its rule gets wrong, or a detector that can
// never match.
type RuleFailure struct {
	Rule    string `json:"rule"`
	Message string `json:"message"`
}

// TestRules tries every rule, enforced or not, on its examples.
func (p *Policy) TestRules() Trial {
	t := Trial{Rules: len(p.Rules), Failures: []RuleFailure{}}
	for _, r := range p.Rules {
		t.Examples += len(r.Bad) + len(r.Good)
		for _, message := range r.test() {
			t.Failures = append(t.Failures, RuleFailure{Rule: r.ID, Message: message})
		}
	}
	for _, warning := range p.Warnings {
		if path.Dir(warning.Path) == RulesDir {
			t.Failures = append(t.Failures, RuleFailure{Rule: File{Path: warning.Path}.Name(), Message: "at " + warning.Error()})
		}
	}
	t.OK = len(t.Failures) == 0 && p.Err() == nil
	return t
}
