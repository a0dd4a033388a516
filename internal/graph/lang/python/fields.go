//go:build cgo

package python

import (
	"slices"
	"strings"

	"github.com/byleave/byleave/internal/graph/lang/script"
	"github.com/byleave/byleave/internal/graph/lang/syntax"
)

// addFields gives a dataclass, a named tuple or a typed dictionary the constructor that its fields make.
func (t *translator) addFields(n syntax.Node, c *class, bases []string) {
	isKeyed := slices.ContainsFunc(bases, func(base string) bool { return base == "TypedDict" || slices.Contains(t.keyed, base) })
	isRecord := decoratorsOf(n)&dataclass != 0 || slices.Contains(bases, "NamedTuple")
	if !isKeyed && !isRecord || c.scope.Own("__init__") != nil {
		return
	}
	s := fieldSignature(n)
	s.Fields = !slices.Contains(bases, "NamedTuple")
	if isKeyed {
		t.keyed = append(t.keyed, n.Field("name").Text())
		s.Params = t.addKeys(n, c)
		s.Rest = true // it takes another dictionary too
	}
	constructor := t.New(script.Func)
	t.Sign(constructor, s)
	c.expr.Add(t.Entry(script.Static, script.Init, constructor))
}

// fieldSignature returns the signature of a constructor that takes a class's annotated names.
func fieldSignature(class syntax.Node) (s script.Signature) {
	squeezed := func(n syntax.Node) string { return strings.ReplaceAll(n.Text(), " ", "") }
	byPosition := !strings.Contains(squeezed(class.Prev()), "kw_only=True") || class.Prev().Kind() != "decorator"
	var named []script.Formal // which come after the rest
	for statement := range class.Field("body").Children() {
		field := statement.First()
		annotation := field.Field("type")
		options := ""
		if value := field.Field("right"); lastName(value.Field("function")) == "field" {
			options = squeezed(value)
		}
		switch {
		case field.Kind() != "assignment" || !annotation.Exists():
		case strings.Contains(annotation.Text(), "ClassVar"), strings.Contains(options, "init=False"):
		case strings.HasSuffix(annotation.Text(), "KW_ONLY"):
			byPosition = false
		default:
			formal := script.Formal{
				Name: field.Field("left").Text(), Type: typeText(annotation), ByName: true,
				ByPosition: byPosition && !strings.Contains(options, "kw_only=True"),
				Optional:   field.Field("right").Exists() && (options == "" || strings.Contains(options, "default")),
			}
			if formal.ByPosition {
				s.Params = append(s.Params, formal)
			} else {
				named = append(named, formal)
			}
		}
	}
	s.Params = append(s.Params, named...)
	return s
}

// addKeys marks a typed dictionary and the keys that it requires, and returns them all as parameters.
func (t *translator) addKeys(n syntax.Node, c *class) (keys []script.Formal) {
	total := !strings.Contains(strings.ReplaceAll(n.Field("superclasses").Text(), " ", ""), "total=False")
	for statement := range n.Field("body").Children() {
		annotation := statement.First().Field("type")
		if !annotation.Exists() {
			continue
		}
		required := total || strings.Contains(annotation.Text(), "Required[")
		keys = append(keys, script.Formal{
			Name: statement.First().Field("left").Text(), Type: typeText(annotation), ByName: true,
			Optional: !required || strings.Contains(annotation.Text(), "NotRequired["),
		})
	}
	for _, p := range c.expr.Args {
		if slices.ContainsFunc(keys, func(key script.Formal) bool { return key.Name == p.Name && !key.Optional }) {
			p.N |= script.Required
		}
	}
	c.expr.Add(t.Entry(script.Static, script.Keyed, t.Foreign))
	return keys
}

// demandKeys notes that a dictionary whose keys are all written out stands where a type is expected.
func (t *translator) demandKeys(n syntax.Node, typ *expr) {
	keys := t.New(script.Object)
	for pair := range n.Children() {
		key := plainString(pair.Field("key"))
		if key == "" {
			return
		}
		keys.Add(t.Entry(script.Field, key, t.Tag(plainString(pair.Field("value")))))
	}
	t.PassesKeys(keys, typ, script.Place{Line: n.Line(), Text: script.Literal})
}

// plainString returns the content of a string that has nothing to fill in, and otherwise "".
func plainString(n syntax.Node) string {
	if n.Kind() != "string" || n.Child("interpolation").Exists() {
		return ""
	}
	return n.Child("string_content").Text()
}

// literal returns the type Literal[first, ...].
func (t *translator) literal(first syntax.Node) *expr {
	var values []string
	for n := first; n.Exists(); n = n.Next() {
		t.walk(n)
		if n.Kind() == "type" {
			values = append(values, plainString(n.First()))
		} else {
			values = append(values, plainString(n))
		}
	}
	if slices.Contains(values, "") {
		return t.Foreign
	}
	return t.Tag(values...)
}
