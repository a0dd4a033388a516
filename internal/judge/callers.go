package judge

import (
	"strings"

	"github.com/byleave/byleave/internal/breaks"
	"github.com/byleave/byleave/internal/policy"
)

// BreakFindings returns a finding at the given level for each symbol that has
// breaks, and then an advisory for each that has advice.
func BreakFindings(r breaks.Report, level policy.Level) (findings []Finding) {
	for _, group := range breaks.BySymbol(r.Breaks) {
		findings = append(findings, Broken{Breaks: group}.finding(level, "broken "))
	}
	for _, group := range breaks.BySymbol(r.Advice) {
		findings = append(findings, Broken{Breaks: group, Unsure: true}.finding(policy.Advisory, "maybe broken "))
	}
	return findings
}

func (b Broken) finding(level policy.Level, keyPrefix string) Finding {
	symbol := b.Breaks[0].Symbol
	path, _, _ := strings.Cut(symbol, "::")
	return Finding{Level: level, Guard: Callers, Path: path, Symbol: symbol, Detail: b, Key: keyPrefix + symbol}
}
