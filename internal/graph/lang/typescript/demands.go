//go:build cgo

package typescript

import (
	"cmp"
	"strings"
	"unicode"

	"github.com/byleave/byleave/internal/graph/lang/script"
	"github.com/byleave/byleave/internal/graph/lang/syntax"
)

// sign gives a function its signature. The index has no use for that of one which nothing can name.
func (t *translator) sign(n syntax.Node, f *expr) {
	if n.Parent().Kind() == "arguments" && !t.Checking {
		return
	}
	// JavaScript takes any call, so only the body says what it cannot do without.
	body := n.Field("body").Text()
	s := script.Signature{Result: typeText(n.Field("return_type")), Rest: t.javaScript, Unsure: t.javaScript}
	s.Overload = body == ""
	add := func(name, annotation syntax.Node, optional bool) {
		optional = optional || strings.Contains(annotation.Text(), "void") || t.javaScript && !needs(body, name.Text())
		formal := script.Formal{Name: "its options", Type: typeText(annotation), Optional: optional, ByPosition: true}
		formal.Ignored = annotation.Exists() && (formal.Type == "" || annotation.First().Text() == "unknown")
		if isName(name) {
			formal.Name = name.Text()
			formal.Ignored = formal.Ignored || !annotation.Exists() && !strings.Contains(body, name.Text())
		}
		s.Params = append(s.Params, formal)
	}
	if only := n.Field("parameter"); only.Exists() {
		add(only, syntax.Node{}, false)
	}
	for p := range n.Field("parameters").Children() {
		switch pattern := p.Field("pattern"); pattern.Kind() {
		case "this":
		case "rest_pattern":
			s.Rest = true
			if item := itemText(p.Field("type").First()); item != "" {
				s.Params = append(s.Params, script.Formal{Name: pattern.First().Text(), Type: item, Optional: true})
			}
		default:
			add(pattern, p.Field("type"), p.Kind() == "optional_parameter" || p.Field("value").Exists())
		}
	}
	t.Sign(f, s)
}

// needs reports whether a body uses a parameter and never asks whether it was given.
func needs(body, name string) bool {
	used := strings.HasPrefix(name, "{") || strings.HasPrefix(name, "[")
	isWord := func(r rune) bool { return r == '_' || r == '$' || unicode.IsLetter(r) || unicode.IsDigit(r) }
	for rest := body; name != ""; {
		before, after, found := strings.Cut(rest, name)
		if !found {
			break
		}
		rest = after
		if strings.TrimRightFunc(before, isWord) != before || strings.TrimLeftFunc(after, isWord) != after {
			continue
		}
		used = true
		before = strings.TrimRight(before, " (")
		after = strings.TrimLeft(after, " ")
		for _, test := range [...]string{"!", "if", "typeof", "&&", "||"} {
			if strings.HasSuffix(before, test) && !strings.HasPrefix(after, ".") {
				return false
			}
		}
		for _, test := range [...]string{"||", "&&", "?", "==", "!=", "instanceof"} {
			if strings.HasPrefix(after, test) {
				return false
			}
		}
	}
	return used && !strings.Contains(body, "arguments")
}

func typeText(annotation syntax.Node) string {
	switch text := annotation.First().Text(); text {
	case script.String, script.Number, script.Boolean:
		return text
	case "any":
		return ""
	default:
		return tupleForm(annotation.First()) + script.TypeText(text)
	}
}

// itemText is typeText for the items of an array type.
func itemText(list syntax.Node) string {
	switch {
	case list.Kind() == "readonly_type":
		return itemText(list.First())
	case list.Kind() == "array_type":
		return typeText(list)
	case strings.HasSuffix(list.Field("name").Text(), "Array"):
		return typeText(list.Field("type_arguments"))
	}
	return ""
}

// tupleForm returns the form of a tuple type or an array literal whose length is fixed, and otherwise "".
func tupleForm(n syntax.Node) string {
	if n.Kind() != "tuple_type" && n.Kind() != "array" {
		return ""
	}
	length := 0
	for c := range n.Children() {
		if strings.HasPrefix(c.Kind(), "optional_") || strings.HasPrefix(c.Text(), "...") {
			return ""
		}
		length++
	}
	return script.List(length)
}

// tag returns the value of a member that is a string or a boolean, or whose type is a choice of such.
func (t *translator) tag(n syntax.Node, value *expr) *expr {
	if literals := literalsIn(n); literals != nil {
		return t.Tag(literals...)
	}
	return value
}

// enumValue returns the value of an enum's member. For a check, it is a tag.
func (t *translator) enumValue(member syntax.Node) *expr {
	if !t.Checking {
		return t.Foreign
	}
	return t.tag(member.Field("value"), t.Tag(keyName(enumMemberName(member))))
}

func literalsIn(n syntax.Node) (literals []string) {
	switch n.Kind() {
	case "string", "true", "false":
		return []string{keyName(n)}
	case "literal_type", "union_type":
		for c := range n.Children() {
			more := literalsIn(c)
			if more == nil {
				return nil
			}
			literals = append(literals, more...)
		}
	}
	return literals
}

// demandCall notes what a call asks of its callee, and of the values that it passes.
func (t *translator) demandCall(function, arguments syntax.Node, callee *expr, typeArgs, values []*expr) {
	if !t.Checking || arguments.Exists() && arguments.Kind() != "arguments" { // a template's tag
		return
	}
	var args []script.Argument
	for n := range arguments.Children() {
		arg := script.Argument{Text: n.Text(), Spread: n.Kind() == "spread_element"}
		switch n.Kind() {
		case "string", "template_string":
			arg.Literal = script.String
		case "number":
			arg.Literal = script.Number
		case "true", "false":
			arg.Literal = script.Boolean
		case "object":
			arg.Literal = script.Record
		case "array":
			arg.Literal = tupleForm(n)
		}
		t.demandValue(n, values[len(args)], t.Parameter(callee, len(args), typeArgs...))
		args = append(args, arg)
	}
	if len(args) > 0 && callee != nil {
		t.Narrow(values[0], t.Apply(script.Tested, callee))
	}
	if function.Kind() == "member_expression" {
		function = function.Field("property")
	}
	t.Calls(callee, args, t.place(function))
}

// demandValue notes that what was made elsewhere must have all that a type requires.
func (t *translator) demandValue(n syntax.Node, value, want *expr) {
	switch n.Kind() {
	case "identifier", "this", "new_expression", "member_expression", "call_expression":
		t.Passes(value, want, t.place(n))
	}
}

// demandLiteral notes that an object or a function must have all that its type requires,
// unless it is only a part of one, or its type is merely asserted.
func (t *translator) demandLiteral(n syntax.Node, object, want *expr) {
	if !t.Checking || t.javaScript || isFunction(n) && gainsMembers(n.Parent()) {
		return
	}
	for around := n.Parent(); ; around = around.Parent() {
		switch around.Kind() {
		case "as_expression", "type_assertion", "spread_element":
			if !strings.HasSuffix(around.Text(), "as const") {
				return
			}
		case "pair", "object", "array", "parenthesized_expression", "ternary_expression", "binary_expression":
		default:
			t.Passes(object, want, script.Place{Line: t.place(n).Line, Text: script.Literal})
			return
		}
	}
}

// gainsMembers reports whether a statement after a variable's declaration assigns a member of it.
func gainsMembers(declarator syntax.Node) bool {
	if declarator.Kind() != "variable_declarator" || !declarator.Field("type").Exists() {
		return false
	}
	statement := declarator.Parent()
	if statement.Parent().Kind() == "export_statement" {
		statement = statement.Parent()
	}
	for ; statement.Exists(); statement = statement.Next() {
		if statement.First().Field("left").Field("object").Text() == declarator.Field("name").Text() {
			return true
		}
	}
	return false
}

// demandProps notes that a JSX tag must give all the props that its component requires.
func (t *translator) demandProps(tag syntax.Node, props *expr) {
	if !t.Checking || t.javaScript {
		return
	}
	given := t.New(script.Object)
	if tag.Kind() == "jsx_opening_element" {
		given.Add(t.Entry(script.Field, "children", nil))
	}
	for c := range tag.Children() {
		switch c.Kind() {
		case "jsx_attribute":
			given.Add(t.Entry(script.Field, c.First().Text(), nil))
		case "jsx_expression": // a spread
			return
		}
	}
	t.Passes(given, props, t.place(tag.Field("name")))
}

// demandImplementation notes that a class must have the members of a supertype,
// unless it is abstract or only declared.
func (t *translator) demandImplementation(class syntax.Node, supertype *expr, name syntax.Node) {
	if class.Kind() != "abstract_class_declaration" && class.Parent().Kind() != "ambient_declaration" {
		at := script.Place{Line: t.place(cmp.Or(class.Field("name"), class)).Line, Text: name.Text()}
		t.Implements(t.class, supertype, at)
	}
}

// isRequired reports whether a member has no value of its own, and may not be left out.
func isRequired(member syntax.Node) bool {
	switch {
	case member.Child("?").Exists():
		return false
	case member.Parent().Kind() == "class_body":
		return member.Child("abstract").Exists()
	}
	return true
}
