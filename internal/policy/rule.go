package policy

import (
	"cmp"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"
	"unicode/utf8"

	"go.yaml.in/yaml/v3"

	"github.com/byleave/byleave/internal/scope"
	"github.com/byleave/byleave/internal/text"
)

// Status says whether a rule is enforced.
type Status string

// The statuses. Only an active rule is enforced.
const (
	Active  Status = "active"
	Draft   Status = "draft"
	Retired Status = "retired"
)

// A Rule is one file of the catalogue. With a detector it judges changed lines, as
// a checkpoint it greets new files, and with neither it is a document that
// checkpoints point to.
type Rule struct {
	ID     string
	Title  string
	Text   string // the body below the title
	Level  Level
	Status Status
	Paths  scope.Patterns // empty: every file

	Detect    *Detector
	Bad, Good []string // examples

	Checkpoint   bool // when: create
	OncePerPath  bool
	Layer, Skill string
}

// Governs reports whether the rule is active for the file at p. No rule governs
// the policy, where rules quote what they forbid.
func (r *Rule) Governs(p string) bool {
	return r.Status == Active && !Holds(p) && (len(r.Paths) == 0 || r.Paths.Match(p))
}

// Rule returns the rule with this id, or nil.
func (p *Policy) Rule(id string) *Rule {
	if i := slices.IndexFunc(p.Rules, func(r *Rule) bool { return r.ID == id }); i >= 0 {
		return p.Rules[i]
	}
	return nil
}

// CheckWaivers catches a mistyped rule before a person is asked to waive it.
func (p *Policy) CheckWaivers(items []scope.Item) error {
	for _, it := range items {
		if it.Rule != "" && p.Rule(it.Rule) == nil {
			return fmt.Errorf("scope %q: there is no rule %q; byleave rules list shows them", it, it.Rule)
		}
	}
	return nil
}

// Governing returns the rules that govern the file at path.
func (p *Policy) Governing(path string) []*Rule {
	var rules []*Rule
	var last scope.Patterns // catalogues repeat the same few paths
	var known, governs bool
	for _, r := range p.Rules {
		if r.Status != Active {
			continue
		}
		if !known || !slices.Equal(r.Paths, last) {
			known = true
			last = r.Paths
			governs = r.Governs(path)
		}
		if governs {
			rules = append(rules, r)
		}
	}
	return rules
}

func (p *Policy) readRule(f File) error {
	id := f.Name()
	if path.Dir(f.Path) != RulesDir || !strings.EqualFold(path.Ext(f.Path), ".md") {
		return errors.New("a rule file is " + RulesDir + "/ID.md; rename or remove this one")
	}
	if CheckName(id) != nil || strings.Contains(id, "@") {
		return errors.New("a rule's name takes letters, digits and - _ . +; rename the file")
	}
	if p.Rule(id) != nil {
		return fmt.Errorf("another file is also the rule %s; rename one", id)
	}
	var r reader
	rule, err := r.rule(id, f.Data)
	p.note(f.Path, &r)
	if err == nil {
		p.Rules = append(p.Rules, rule)
	}
	return err
}

func (r *reader) rule(id string, data []byte) (*Rule, error) {
	if !utf8.Valid(data) {
		return nil, errors.New("the file is not UTF-8; save it as UTF-8")
	}
	front, body, err := splitFrontMatter(text.Clean(data))
	if err != nil {
		return nil, err
	}
	rule := &Rule{ID: id, Title: id, Status: Active, Text: strings.TrimSpace(body)}
	if heading, rest, _ := strings.Cut(rule.Text, "\n"); strings.HasPrefix(heading, "#") {
		rule.Title = cmp.Or(strings.TrimSpace(strings.TrimLeft(heading, "#")), id)
		rule.Text = strings.TrimSpace(rest)
	}
	var checkpointKey *yaml.Node
	doc := r.document(front)
	r.mapping(doc,
		key{"level", func(n *yaml.Node) { rule.Level = oneOf(r, n, Block, Nudge, Advisory) }},
		key{"status", func(n *yaml.Node) { rule.Status = oneOf(r, n, Active, Draft, Retired) }},
		key{"paths", func(n *yaml.Node) { rule.Paths = r.patterns(n) }},
		key{"detect", func(n *yaml.Node) { rule.Detect = r.detector(n) }},
		key{"examples", func(n *yaml.Node) {
			r.mapping(n,
				key{"bad", func(n *yaml.Node) { rule.Bad = r.texts(n) }},
				key{"good", func(n *yaml.Node) { rule.Good = r.texts(n) }})
		}},
		key{"when", func(n *yaml.Node) { rule.Checkpoint = oneOf(r, n, "create") != "" }},
		key{"once", func(n *yaml.Node) {
			checkpointKey = n
			rule.OncePerPath = oneOf(r, n, "rule", "path") == "path"
		}},
		key{"layer", func(n *yaml.Node) {
			checkpointKey = n
			rule.Layer = r.text(n)
		}},
		key{"skill", func(n *yaml.Node) {
			checkpointKey = n
			rule.Skill = r.text(n)
		}},
	)
	switch {
	case rule.Checkpoint && rule.Detect != nil:
		r.fail(doc, "a rule has either detect or when: create; split it in two")
	case rule.Checkpoint && rule.Level == Block:
		r.fail(doc, "a checkpoint cannot block; use level: nudge, or protect the path in the config")
	case rule.Checkpoint:
		rule.Level = cmp.Or(rule.Level, Nudge)
	case checkpointKey != nil:
		r.fail(checkpointKey, "once, layer and skill belong to a checkpoint; add when: create")
	case rule.Detect != nil && rule.Level == "":
		r.fail(doc, `the key "level" is missing; add level: block, nudge or advisory`)
	case rule.Detect == nil && len(rule.Bad)+len(rule.Good) > 0:
		r.fail(doc, "the rule has examples and no detect to try them on; add one")
	default:
		rule.Level = cmp.Or(rule.Level, Advisory)
	}
	return rule, r.err
}

// splitFrontMatter returns the YAML between the first two --- lines, padded so
// that its line numbers are the file's, and the text after it.
func splitFrontMatter(source string) (front, body string, err error) {
	var b strings.Builder
	open := false
	rest := source
	for line := range strings.Lines(source) {
		rest = rest[len(line):]
		fence := strings.TrimRight(line, " \t\n") == "---"
		switch {
		case open && fence:
			return b.String(), rest, nil
		case open:
			b.WriteString(line)
		case fence || strings.TrimSpace(line) == "":
			open = fence
			b.WriteByte('\n')
		default:
			return "", "", errors.New("a rule starts with front matter between two --- lines; add it above the text")
		}
	}
	return "", "", errors.New("the front matter is missing or not closed; put it between two --- lines")
}
