package policy

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
	"time"

	"go.yaml.in/yaml/v3"

	"github.com/byleave/byleave/internal/scope"
	"github.com/byleave/byleave/internal/text"
)

// A reader walks a YAML document and keeps its first problem, so that a schema
// reads as a list of keys. Whatever could be misread is a problem with a line.
type reader struct {
	err      error
	unknown  []Problem // keys that were passed over
	warnings []Problem
	visits   int
}

// maxVisits bounds what aliases can multiply a small document into.
const maxVisits = 200_000

// maxUnknown is how many unknown keys of one file are reported.
const maxUnknown = 20

// A key is one key that a mapping may have, and what to do with its value.
type key struct {
	name string
	read func(value *yaml.Node)
}

// document parses source, which must be one YAML document.
func (r *reader) document(source string) *yaml.Node {
	var doc, extra yaml.Node
	decoder := yaml.NewDecoder(strings.NewReader(source))
	err := decoder.Decode(&doc)
	if errors.Is(err, io.EOF) {
		return &yaml.Node{Kind: yaml.MappingNode}
	}
	for err == nil {
		if err = decoder.Decode(&extra); err == nil && !isNull(extra.Content[0]) {
			r.fail(&extra, "a second YAML document starts here; remove the --- line")
		}
	}
	if !errors.Is(err, io.EOF) {
		problem := Problem{Message: strings.TrimPrefix(err.Error(), "yaml: ")}
		if _, scanErr := fmt.Sscanf(problem.Message, "line %d:", &problem.Line); scanErr == nil {
			_, problem.Message, _ = strings.Cut(problem.Message, ": ")
		}
		problem.Message = "not valid YAML: " + problem.Message + "; " + syntaxHint(source)
		r.err = problem
		return &yaml.Node{Kind: yaml.MappingNode}
	}
	return doc.Content[0]
}

// syntaxHint names the likeliest cause of a syntax error.
func syntaxHint(source string) string {
	if before, _, found := strings.Cut(source, "\u00a0"); found {
		return fmt.Sprintf("line %d has a no-break space, so type an ordinary one there", strings.Count(before, "\n")+1)
	}
	return "indent with spaces, and quote values that start with *, ! or @"
}

func (r *reader) fail(n *yaml.Node, format string, args ...any) {
	if r.err == nil {
		r.err = Problem{Line: n.Line, Message: fmt.Sprintf(format, args...)}
	}
}

func (r *reader) warn(n *yaml.Node, format string, args ...any) {
	r.warnings = append(r.warnings, Problem{Line: n.Line, Message: fmt.Sprintf(format, args...)})
}

func (r *reader) check(n *yaml.Node, err error) {
	if err != nil {
		r.fail(n, "%v", err)
	}
}

// visit resolves an alias, and reports whether there is any point in going on.
func (r *reader) visit(n *yaml.Node) (*yaml.Node, bool) {
	if n.Kind == yaml.AliasNode {
		n = n.Alias
	}
	r.visits++
	if r.visits > maxVisits {
		r.fail(n, "more than %d values", maxVisits)
	}
	if n.Style&yaml.TaggedStyle != 0 {
		r.fail(n, "YAML reads %s as a tag; put it in quotes", n.Tag)
	}
	return n, r.err == nil
}

func isNull(n *yaml.Node) bool { return n.Kind == yaml.ScalarNode && n.Tag == "!!null" }

// mapping reads the values of keys, and reports whether it met no other key.
func (r *reader) mapping(n *yaml.Node, keys ...key) (known bool) {
	names := make([]string, len(keys))
	for i, k := range keys {
		names[i] = k.name
	}
	known = true
	r.pairs(n, "key: value, with the keys "+text.List(names, "or"), func(name, value *yaml.Node) {
		if i := slices.Index(names, name.Value); i >= 0 {
			keys[i].read(value)
			return
		}
		known = false
		if len(r.unknown) < maxUnknown {
			r.unknown = append(r.unknown, Problem{Line: name.Line, UnknownKey: cmp.Or(name.Value, `""`), Message: fmt.Sprintf(
				"unknown key %q; the keys here are %s. If it is not misspelt, upgrade byleave", name.Value, text.List(names, "and"))})
		}
	})
	return known
}

// pairs calls each for the keys and values of a mapping, whose lines have this form.
func (r *reader) pairs(n *yaml.Node, form string, each func(name, value *yaml.Node)) {
	n, ok := r.visit(n)
	if !ok || isNull(n) {
		return
	}
	if n.Kind != yaml.MappingNode {
		r.fail(n, "expected lines of the form %s", form)
		return
	}
	seen := map[string]bool{}
	for pair := range slices.Chunk(n.Content, 2) {
		name, ok := r.visit(pair[0])
		if !ok {
			return
		}
		if seen[name.Value] {
			r.fail(pair[0], "key %q is given twice; keep one", name.Value)
		}
		seen[name.Value] = true
		each(name, pair[1])
	}
}

// list calls each for the elements of a sequence. One value counts as a list of one.
func (r *reader) list(n *yaml.Node, each func(*yaml.Node)) {
	n, ok := r.visit(n)
	switch {
	case !ok || isNull(n):
	case n.Kind == yaml.SequenceNode:
		for _, element := range n.Content {
			each(element)
		}
	case n.Kind == yaml.ScalarNode && strings.ContainsAny(n.Value, ", \n"):
		r.fail(n, "expected a list; write it as [a, b], with quotes around a value that has a space or comma")
	default:
		each(n)
	}
}

func (r *reader) text(n *yaml.Node) string {
	n, ok := r.visit(n)
	if ok && n.Kind != yaml.ScalarNode {
		r.fail(n, "expected one value; put it in quotes if it has brackets or a colon")
	}
	if r.err != nil || isNull(n) {
		return ""
	}
	return n.Value
}

func (r *reader) texts(n *yaml.Node) (list []string) {
	r.list(n, func(n *yaml.Node) { list = append(list, r.text(n)) })
	return list
}

// names reads a list of approvers' or bots' names.
func (r *reader) names(n *yaml.Node) (list []string) {
	r.list(n, func(n *yaml.Node) {
		name := strings.TrimSpace(r.text(n))
		r.check(n, CheckName(name))
		list = append(list, name)
	})
	return list
}

func (r *reader) patterns(n *yaml.Node) (list scope.Patterns) {
	r.list(n, func(n *yaml.Node) {
		list = append(list, r.text(n))
		r.check(n, scope.CheckPattern(list[len(list)-1]))
	})
	if len(list) > 0 && len(list.Samples()) == 0 {
		r.fail(n, `the patterns only make exceptions; put "**" first to start from every file`)
	}
	return list
}

func (r *reader) number(n *yaml.Node) int {
	v, err := strconv.Atoi(r.text(n))
	if err != nil || v < 1 {
		r.fail(n, "expected a whole number from 1 up, not %q", n.Value)
	}
	return v
}

func (r *reader) flag(n *yaml.Node) bool {
	return slices.Contains([]string{"true", "yes", "on"}, oneOf(r, n, "true", "false", "yes", "no", "on", "off"))
}

func (r *reader) duration(n *yaml.Node) time.Duration {
	d, err := text.ParseDuration(r.text(n))
	r.check(n, err)
	if d == 0 {
		r.fail(n, "the duration must be longer than zero")
	}
	return d
}

// oneOf reads one of a few words, in any letter case.
func oneOf[T ~string](r *reader, n *yaml.Node, choices ...T) T {
	word := strings.TrimSpace(r.text(n))
	names := make([]string, len(choices))
	for i, choice := range choices {
		names[i] = string(choice)
		if strings.EqualFold(word, names[i]) {
			return choice
		}
	}
	r.fail(n, "%q is not one of %s", word, text.List(names, "or"))
	return ""
}
