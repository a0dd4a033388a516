package codeowners

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/byleave/byleave/internal/policy"
	"github.com/byleave/byleave/internal/scope"
)

// A rule gives the files of one glob to its owners, who may be nobody.
type rule struct {
	target
	owners []string
	line   int
}

// A section is rules of which the last match decides. Each section applies by itself.
type section struct {
	name      string
	required  bool
	approvals int
	rules     []rule
	excluded  []rule // these win wherever they stand
}

type heading struct {
	name      string
	optional  bool
	approvals int
	rest      string
}

type reader struct {
	dialect  Dialect
	sections []*section
	current  *section
	defaults []string // the owners that the last heading names
	line     int
	rules    int
	notes    []Note
}

func newReader(dialect Dialect) *reader {
	first := &section{required: true, approvals: 1}
	return &reader{dialect: dialect, sections: []*section{first}, current: first}
}

func (r *reader) notef(line int, format string, args ...any) {
	r.notes = append(r.notes, Note{Line: line, Message: fmt.Sprintf(format, args...)})
}

func (r *reader) read(line string) {
	words, comment := split(line)
	h, isHeading := parseHeading(line)
	switch {
	case len(words) == 0:
	case !utf8.ValidString(strings.Join(words, " ")):
		r.notef(r.line, "left out: it is not UTF-8")
	case isHeading && r.dialect == GitHub:
		r.notef(r.line, "left out: GitHub has no sections")
	case isHeading:
		r.enter(h)
	case r.dialect == GitLab && strings.HasPrefix(strings.TrimPrefix(words[0], "^"), "["):
		r.notef(r.line, "left out: it is no section heading, which is written [Name][2] @owner")
	default:
		r.readRule(words[0], words[1:])
		if r.dialect == GitLab && slices.ContainsFunc(strings.Fields(comment), isOwner) {
			r.notef(r.line, "GitLab takes the names in its comment for owners, and they were left out")
		}
	}
}

// split returns a line's words, with their backslashes, and the comment after them.
func split(line string) (words []string, comment string) {
	start := 0
	escaped := false
	for i, c := range line + " " {
		switch {
		case escaped && i < len(line):
			escaped = false
		case c == '\\':
			escaped = true
		case c == '#' && i == start:
			return words, line[i+1:]
		case unicode.IsSpace(c):
			if i > start {
				words = append(words, line[start:i])
			}
			start = i + utf8.RuneLen(c)
		}
	}
	return words, ""
}

// parseHeading reads a line such as ^[Name][2] @owner.
func parseHeading(line string) (h heading, ok bool) {
	line, h.optional = strings.CutPrefix(strings.TrimSpace(line), "^")
	if line, ok = strings.CutPrefix(line, "["); !ok {
		return h, false
	}
	if h.name, h.rest, ok = strings.Cut(line, "]"); !ok {
		return h, false
	}
	if count, rest, closed := strings.Cut(h.rest, "]"); closed && strings.HasPrefix(count, "[") {
		h.approvals, _ = strconv.Atoi(strings.TrimSpace(count[1:])) // GitLab takes anything else for 1
		h.rest = rest
	}
	h.name = strings.TrimSpace(h.name)
	next, _ := utf8.DecodeRuneInString(h.rest + " ")
	return h, h.name != "" && unicode.IsSpace(next)
}

// enter starts a section, or goes on with one of the same name.
func (r *reader) enter(h heading) {
	i := slices.IndexFunc(r.sections, func(s *section) bool { return strings.EqualFold(s.name, h.name) })
	if i < 0 {
		i = len(r.sections)
		r.sections = append(r.sections, &section{name: h.name, approvals: 1})
		r.rules++
	}
	r.current = r.sections[i]
	r.current.required = r.current.required || !h.optional
	r.current.approvals = max(r.current.approvals, h.approvals)
	words, _ := split(h.rest)
	r.defaults, _ = r.owners(words)
}

func (r *reader) readRule(pattern string, words []string) {
	owners, ok := r.owners(words)
	if !ok {
		return
	}
	if len(words) == 0 {
		owners = r.defaults
	}
	pattern, negated := strings.CutPrefix(pattern, "!")
	targets, err := r.targets(pattern)
	var rules []rule
	for _, t := range targets {
		rules = append(rules, rule{target: t, owners: owners, line: r.line})
	}
	r.rules += len(rules)
	if slices.ContainsFunc(targets, func(t target) bool { return t.shallow && slices.Contains(t.glob, "**") }) {
		r.notef(r.line, "where one folder that it matches lies inside another, it applies only to the outer one")
	}
	switch {
	case err != nil:
		r.notef(r.line, "left out: %v", err)
	case r.dialect == Gitea:
		r.addAlone(rules, negated)
	case negated && r.dialect == GitHub:
		r.notef(r.line, "left out: GitHub has no ! patterns; a line without owners frees its files")
	case negated:
		r.current.excluded = append(r.current.excluded, disowned(rules)...)
	default:
		r.current.rules = append(r.current.rules, rules...)
	}
}

// addAlone adds one of Gitea's lines, none of which overrides another.
func (r *reader) addAlone(rules []rule, negated bool) {
	owners := rules[0].owners
	if len(owners) == 0 {
		r.notef(r.line, "left out: it has no owner, and on Gitea that frees no file")
		return
	}
	s := &section{name: r.current.name, required: true, approvals: 1, rules: rules}
	if negated {
		s.rules = []rule{{target: target{glob: glob{"**"}}, owners: owners, line: r.line}}
		s.excluded = disowned(rules)
	}
	for _, other := range r.sections {
		if !negated && other.name == s.name && len(other.excluded) == 0 && len(other.rules) > 0 && sameOwners(other.rules[0].owners, owners) {
			other.rules = append(other.rules, rules...)
			return
		}
	}
	r.sections = append(r.sections, s)
}

func disowned(rules []rule) []rule {
	for i := range rules {
		rules[i].owners = nil
	}
	return rules
}

// owners returns the words that are owners. It is not ok if the others spoil the line.
func (r *reader) owners(words []string) (owners []string, ok bool) {
	const hint = `write @name, @org/team or an email address, with spaces between them, and "\ " for a space in a path`
	for _, word := range words {
		if r.dialect == Gitea && !strings.Contains(word, "@") {
			word = "@" + word
		}
		if isOwner(word) {
			owners = append(owners, word)
		} else if r.dialect == GitHub {
			r.notef(r.line, "left out: %q is no owner; %s", word, hint)
			return nil, false
		} else {
			r.notef(r.line, "%q is no owner, and was left out; %s", word, hint)
		}
	}
	slices.SortFunc(owners, func(a, b string) int { return strings.Compare(strings.ToLower(a), strings.ToLower(b)) })
	return slices.CompactFunc(owners, strings.EqualFold), true
}

func isOwner(word string) bool {
	name := Name(word)
	return strings.Contains(word, "@") && policy.CheckName(name) == nil && !strings.HasSuffix(name, "@")
}

// Name returns what an owner is called in a policy: ana for @ana, and org.team for @org/team.
func Name(owner string) string {
	return strings.ReplaceAll(strings.TrimLeft(owner, "@"), "/", ".")
}

// IsTeam reports whether an owner is written as a team or a role.
func IsTeam(owner string) bool { return strings.Contains(owner, "/") || strings.HasPrefix(owner, "@@") }

func sameOwners(a, b []string) bool { return slices.EqualFunc(a, b, strings.EqualFold) }

// targets returns what a pattern names.
func (r *reader) targets(pattern string) (targets []target, err error) {
	// Gitea takes for a glob what would make no sense as a regular expression.
	if r.dialect == Gitea && !strings.HasPrefix(pattern, "*") && !strings.Contains(pattern, "/*") {
		targets, err = fromRegexp(unescape(pattern))
	} else {
		targets = []target{fromGlob(pattern, r.dialect)}
	}
	for _, t := range targets {
		if len(t.glob) > maxDepth || strings.Count(t.glob.String(), "*") > maxStars {
			return nil, fmt.Errorf("the pattern has more than %d parts or %d stars", maxDepth, maxStars)
		}
		if pattern == "" || scope.CheckPattern(t.glob.String()) != nil {
			return nil, fmt.Errorf(`%q is no pattern for a path; write it from the repository's root, with "/" between folders`, pattern)
		}
	}
	return targets, err
}
