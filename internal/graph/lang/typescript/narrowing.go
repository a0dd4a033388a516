//go:build cgo

package typescript

import (
	"strings"

	"github.com/byleave/byleave/internal/graph/lang/script"
	"github.com/byleave/byleave/internal/graph/lang/syntax"
)

// Control flow is not followed. A test of a name holds for all of its scope.

// testedType returns the T of a function whose result says that its first argument "is T".
func testedType(function syntax.Node) syntax.Node {
	predicate := function.Field("return_type")
	for predicate.Kind() == "type_predicate_annotation" || strings.HasPrefix(predicate.Kind(), "asserts") {
		predicate = predicate.First()
	}
	if predicate.Kind() != "type_predicate" || predicate.Field("name").Text() != function.Field("parameters").First().Field("pattern").Text() {
		return syntax.Node{}
	}
	return predicate.Field("type")
}

// allowMember notes that code tests whether an object has a key, and so may then use it.
func (t *translator) allowMember(key syntax.Node, object *expr) {
	if t.Checking && key.Kind() == "string" {
		t.Narrow(object, t.Numbered(script.Object, script.Probed, t.Entry(script.Field, keyName(key), nil)))
	}
}

// markUntested marks a parameter, until [noteTest] sees a test of it. One whose type
// is computed is left out, as it may seem to have more alternatives than it does.
func (t *translator) markUntested(pattern, annotation syntax.Node) {
	kind := annotation.First().Kind()
	if t.Checking && isName(pattern) && (kind == "union_type" || kind == "type_identifier") && !strings.Contains(annotation.Text(), "&") {
		t.values.Own(pattern.Text()).N |= script.Untested
	}
}

// noteTest takes the mark off a name if its use at n may tell its types apart.
func noteTest(n syntax.Node, name *expr) {
	if name == nil || name.Op != script.Binding || name.N&script.Untested == 0 {
		return
	}
	for ; ; n = n.Parent() {
		switch n.Parent().Kind() {
		case "member_expression", "subscript_expression", "parenthesized_expression", "non_null_expression", "arguments", "call_expression":
			continue
		case "expression_statement", "return_statement", "augmented_assignment_expression", "template_substitution", "await_expression", "pair":
		default:
			name.N &^= script.Untested
		}
		return
	}
}
