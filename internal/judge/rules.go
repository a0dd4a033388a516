package judge

import (
	"errors"
	"fmt"
	"iter"
	"slices"

	"github.com/byleave/byleave/grants"
	"github.com/byleave/byleave/internal/change"
	"github.com/byleave/byleave/internal/policy"
	"github.com/byleave/byleave/internal/scope"
	"github.com/byleave/byleave/refs"
)

// maxMatches is how many lines of one file are reported for one rule.
const maxMatches = 100

// content holds the lines that a change adds or removes against the rules' detectors.
func (t *trial) content(f *change.File) error {
	var failed error
	for _, rule := range t.rules {
		findings, err := breaches(rule, f)
		if err != nil {
			return err
		}
		if len(findings) == 0 || repeatsTooLarge(t.Findings[t.first:], findings[0]) {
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

// breaches returns a finding for each new passage that breaks a rule, or one for
// a file that is too large to search.
func breaches(rule *policy.Rule, f *change.File) ([]Finding, error) {
	if rule.Detect == nil {
		return nil, nil
	}
	read := f.Gained
	if rule.Detect.Removed {
		read = f.Lost
	}
	readings, err := read()
	if errors.Is(err, refs.ErrTooLarge) {
		return []Finding{tooLarge(rule, f.Path)}, nil
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", f.Path, err)
	}
	for _, r := range readings {
		// A match in a binary is likely chance, but a NUL must be no way round a block.
		if r.Binary && rule.Level != policy.Block {
			continue
		}
		search := r.NewLines
		if rule.Detect.Multiline {
			search = r.NewPassages
		}
		if findings := violations(rule, f.Path, search(rule.Detect.Find)); len(findings) > 0 {
			return findings, nil
		}
	}
	return nil, nil
}

// violations returns a finding for each of the first passages.
func violations(rule *policy.Rule, path string, passages iter.Seq[change.Passage]) (findings []Finding) {
	for p := range passages {
		f := ruleFinding(rule, path, Breach{Rule: rule, Text: p.Text})
		f.Line = p.Line
		findings = append(findings, f)
		if len(findings) == maxMatches {
			break
		}
	}
	return findings
}

// tooLarge returns the finding for a file that a rule cannot search. Only a
// block rule holds the file up.
func tooLarge(rule *policy.Rule, path string) Finding {
	f := ruleFinding(rule, path, TooLarge{Rule: rule})
	if !f.Blocks() {
		f.Level = policy.Advisory
	}
	return f
}

// repeatsTooLarge reports whether f only says again that a file was not searched.
func repeatsTooLarge(earlier []Finding, f Finding) bool {
	isTooLarge := func(f Finding) bool {
		_, ok := f.Detail.(TooLarge)
		return ok
	}
	return isTooLarge(f) && !f.Blocks() && slices.ContainsFunc(earlier, isTooLarge)
}

func ruleFinding(rule *policy.Rule, path string, detail Detail) Finding {
	return Finding{Level: rule.Level, Guard: Content, Path: path, Rule: rule.ID, Detail: detail, Key: "rule " + rule.ID + " " + path}
}

// waiverDemand is met by a waiver of the rule, or by a pin that showed each breach.
func waiverDemand(rule *policy.Rule, path string, found []Finding) demand {
	seenIn := func(shown *change.File) (bool, error) {
		seen, err := breaches(rule, shown)
		return slices.EqualFunc(seen, found, func(a, b Finding) bool { return a.Detail == b.Detail }), err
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
