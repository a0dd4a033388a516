package judge

import (
	"slices"

	"github.com/byleave/byleave/internal/change"
	"github.com/byleave/byleave/internal/policy"
	"github.com/byleave/byleave/internal/text"
)

// A Catalogue holds whole files against the rules, old lines and all. It is safe
// for concurrent use.
type Catalogue struct {
	rules []*policy.Rule
	sieve *policy.Sieve
}

// NewCatalogue returns the catalogue of the rules that can find something in a
// file as it stands.
func NewCatalogue(p *policy.Policy) Catalogue {
	rules := slices.DeleteFunc(slices.Clone(p.Rules), func(r *policy.Rule) bool { return r.Detect == nil || r.Detect.Removed })
	return Catalogue{rules: rules, sieve: policy.NewSieve(rules)}
}

// Governs reports whether the file at path is worth reading.
func (c Catalogue) Governs(path string) bool {
	return slices.ContainsFunc(c.rules, func(r *policy.Rule) bool { return r.Governs(path) })
}

// Search returns the findings in a text file. It does not keep content.
func (c Catalogue) Search(path string, content []byte) (findings []Finding) {
	if encoding := text.EncodingOf(content); encoding != text.UTF8 {
		content = []byte(encoding.Decode(content))
	}
	var lines string
	for _, rule := range c.sieve.Candidates(content) {
		if !rule.Governs(path) {
			continue
		}
		if lines == "" {
			lines = text.Clean(content)
		}
		findings = append(findings, violations(rule, path, change.Passages(rule.Detect.Find, lines))...)
	}
	return findings
}

// TooLarge returns the findings for a text file that is too large to search.
func (c Catalogue) TooLarge(path string) (findings []Finding) {
	for _, rule := range c.rules {
		if f := tooLarge(rule, path); rule.Governs(path) && !repeatsTooLarge(findings, f) {
			findings = append(findings, f)
		}
	}
	return findings
}
