//go:build cgo

package rust

import (
	"strings"

	"github.com/byleave/byleave/internal/graph/lang/nominal"
	"github.com/byleave/byleave/internal/graph/lang/syntax"
)

// attribute applies what an attribute says to the items that follow.
func (w *walker) attribute(item syntax.Node) {
	n := item.First()
	name := n.First()
	if name.Kind() == "scoped_identifier" {
		name = name.Field("name")
	}
	switch name.Text() {
	case "test", "bench", "rstest", "test_case":
		w.Test = true
	case "cfg":
		condition := n.Field("arguments").First()
		w.Test = w.Test || needsTest(condition)
		if !usually(condition) {
			w.Flags |= nominal.Unusual
		}
	}
}

// findAttribute returns the attribute of a name that the current item has.
func (w *walker) findAttribute(name string) syntax.Node {
	for a := w.lead; a.Kind() == "attribute_item"; a = a.Next() {
		if a.First().First().Text() == name {
			return a.First()
		}
	}
	return syntax.Node{}
}

// globalIf returns the flag Global if the current item has an attribute.
func (w *walker) globalIf(attribute string) nominal.Flags {
	if w.findAttribute(attribute).Exists() {
		return nominal.Global
	}
	return 0
}

// operands returns the conditions inside all(…), any(…) or not(…).
func operands(operator syntax.Node) (list []syntax.Node) {
	for n := range operator.Next().Children() {
		if n.Kind() == "identifier" {
			list = append(list, n)
		}
	}
	return list
}

func count(operator syntax.Node, holds func(syntax.Node) bool) (yes, all int) {
	for _, n := range operands(operator) {
		all++
		if holds(n) {
			yes++
		}
	}
	return yes, all
}

// needsTest reports whether a cfg condition holds only in a test build.
func needsTest(n syntax.Node) bool {
	switch n.Text() {
	case "all":
		yes, _ := count(n, needsTest)
		return yes > 0
	case "any":
		yes, all := count(n, needsTest)
		return yes == all && all > 0
	}
	return n.Text() == "test"
}

// usually reports whether a cfg condition holds on 64-bit Linux with every
// feature on. It only orders alternatives; none is left out.
func usually(n syntax.Node) bool {
	switch n.Text() {
	case "all":
		yes, all := count(n, usually)
		return yes == all
	case "any", "not":
		yes, _ := count(n, usually)
		return yes > 0 == (n.Text() == "any")
	case "feature", "unix", "debug_assertions", "target_has_atomic":
		return true
	}
	switch strings.Trim(n.Next().Text(), `"`) {
	case "linux", "unix", "x86_64", "64", "little", "unwind":
		return n.Next().Kind() == "string_literal"
	}
	return false
}
