//go:build cgo

package python

import (
	"strconv"
	"strings"

	"github.com/byleave/byleave/internal/graph/lang"
	"github.com/byleave/byleave/internal/graph/lang/script"
	"github.com/byleave/byleave/internal/graph/lang/syntax"
)

// A class is a class statement as its methods see it.
type class struct {
	expr, self, super *expr
	scope             *script.Scope
	abstract          []string // the methods that it marks so
}

// enclosing returns the scope that a function defined here would see.
func (c *context) enclosing() *script.Scope {
	if c.outer != nil {
		return c.outer
	}
	return c.scope
}

func (t *translator) classDefinition(n syntax.Node) {
	c := &class{super: t.New(script.Object)}
	c.expr, c.self = t.NewClass()
	around := t.context
	t.scope = &script.Scope{Parent: t.scope}
	t.generics(n.Field("type_parameters"), c.expr)
	for base := range n.Field("superclasses").Children() {
		if base.Kind() == "keyword_argument" {
			t.walk(base)
			continue
		}
		t.addTypeVars(base, c.expr)
		if !addsNoMembers(base) {
			part := t.New(script.Base, t.typeAs(base, lang.Extends))
			c.expr.Add(part)
			c.super.Add(part)
		}
	}
	t.outer = t.scope
	t.scope.Parent = around.enclosing()
	c.scope = &script.Scope{Parent: t.outer}
	t.scope = c.scope
	t.holder = c.expr
	t.class = c
	t.self = nil
	t.walk(n.Field("body"))
	t.completeClass(n, c)
	t.restore(around)
	t.define(n.Field("name"), c.expr)
}

// addsNoMembers reports whether a base class only says what kind of class its heir is.
func addsNoMembers(base syntax.Node) bool {
	if name := lastName(base.First()); name == "Generic" || name == "Protocol" {
		return true
	}
	return base.Text() == "object" || lastName(base) == "ABC" || lastName(base) == "TypedDict"
}

func (t *translator) function(n syntax.Node) {
	ident := n.Field("name")
	marks := decoratorsOf(n)
	f := t.New(script.Func)
	for p := range n.Field("parameters").Children() {
		t.walk(p.Field("value"))
	}
	t.sign(n, f, marks)
	value := f
	if marks&property != 0 {
		value = t.Apply(script.Call, f)
	} else if marks&accessor != 0 {
		value = nil
	}
	defined := t.define(ident, value)
	if t.outer != nil {
		t.method(ident, defined)
	}
	if t.outer != nil && marks&abstract != 0 {
		t.class.abstract = append(t.class.abstract, ident.Text())
	}
	if marks&fixture != 0 && t.holder != nil {
		t.holder.Add(t.Entry(script.Field, fixturePrefix+ident.Text(), defined))
	}
	t.later(func() { t.functionBody(n, f, marks) })
}

// method notes what a method overrides, and the operator that it serves.
func (t *translator) method(ident syntax.Node, defined *expr) {
	serve := func(name string, value *expr) { t.class.expr.Add(t.Entry(script.Static, name, value)) }
	switch ident.Text() {
	case "__init__":
		serve(script.Init, defined)
		return // it replaces nothing for those who call the base's
	case "__call__":
		serve(script.Invoke, t.Value(defined))
	case "__getitem__":
		serve(script.Index, t.Apply(script.Call, defined))
	case "__next__", "__anext__":
		serve(script.Item, t.Apply(script.Call, defined))
	case "__iter__", "__aiter__":
		serve(script.Item, t.Value(t.Member(t.Apply(script.Call, defined), script.Item)))
	}
	for _, base := range t.class.super.Args {
		inherited := t.Match(base.Args[0], ident.Text(), lang.Implements, t.place(ident))
		t.Overrides(defined, inherited, t.place(ident))
	}
}

func (t *translator) functionBody(n syntax.Node, f *expr, marks decorators) {
	name := n.Field("name").Text()
	var receiver *expr
	if t.outer != nil && marks&staticMethod == 0 {
		receiver = t.class.self
		if marks&classMethod != 0 || name == "__new__" || name == "__init_subclass__" {
			receiver = t.Apply(script.ClassOf, receiver)
		}
	}
	// Annotations see a class's names; the body does not.
	locals := &script.Scope{Parent: t.enclosing()}
	if list := n.Field("type_parameters"); list.Exists() {
		t.scope = &script.Scope{Parent: t.scope}
		t.generics(list, f)
	}
	annotation := n.Field("return_type")
	declared := t.typ(annotation)
	for p := range n.Field("parameters").Children() {
		ident, value := t.parameter(p, f, receiver != nil)
		if !ident.Exists() {
			continue
		}
		binding := t.Declare(locals, ident.Text())
		switch {
		case receiver != nil:
			t.self = binding
			value = receiver
			receiver = nil
		case marks&fixture != 0 || strings.HasPrefix(name, "test"):
			supplied := t.useFixture(ident, name)
			if p.Kind() == "identifier" {
				value = supplied
			}
		}
		t.Assign(binding, value)
		if p.Field("type").Exists() && value != nil {
			binding.N |= script.Typed
		}
	}
	t.scope = locals
	t.holder = nil
	t.outer = nil
	t.body = n.Field("body")
	t.result = t.New(script.Union)
	t.yields = t.New(script.Union)
	t.declared = declared
	t.walk(t.body)
	switch {
	case annotation.Exists():
		t.result = declared
	case len(t.yields.Args) > 0:
		t.result = t.builtin("Iterator", t.yields)
	}
	if marks&fixture != 0 && len(t.yields.Args) > 0 {
		t.result = t.Member(t.result, script.Item)
	}
	f.Add(t.New(script.Result, t.result))
}

// parameter adds p to f, and returns its name and the value that it has inside.
func (t *translator) parameter(p syntax.Node, f *expr, isReceiver bool) (ident syntax.Node, value *expr) {
	ident = p
	switch p.Kind() {
	case "typed_parameter", "default_parameter", "typed_default_parameter":
		ident = p.First()
	}
	typ := t.typ(p.Field("type"))
	switch ident.Kind() {
	case "list_splat_pattern":
		value = t.builtin("list", typ)
		f.Add(t.New(script.Rest, value))
		return ident.First(), value
	case "dictionary_splat_pattern":
		return ident.First(), t.builtin("dict", t.Foreign, typ)
	case "identifier":
		if !isReceiver {
			f.Add(t.New(script.Param, typ))
		}
		return ident, typ
	}
	return syntax.Node{}, nil
}

func (t *translator) lambda(n syntax.Node) *expr {
	f := t.New(script.Func)
	for p := range n.Field("parameters").Children() {
		t.walk(p.Field("value"))
	}
	t.later(func() {
		t.scope = &script.Scope{Parent: t.enclosing()}
		t.holder = nil
		t.outer = nil
		for p := range n.Field("parameters").Children() {
			if ident, value := t.parameter(p, f, false); ident.Exists() {
				t.bind(ident, value)
			}
		}
		f.Add(t.New(script.Result, t.walk(n.Field("body"))))
	})
	return f
}

// pytest passes a test the fixtures that its parameters name. A module or class
// has each of its fixtures under this prefix, which no Python name can have.
const fixturePrefix = "fixture "

// useFixture returns the value of the nearest fixture that a parameter names: in
// the class, the module or a conftest.py. A fixture may extend one of its name.
func (t *translator) useFixture(parameter syntax.Node, function string) *expr {
	const conftests = 4
	if t.conftests == nil {
		t.conftests = t.New(script.Object)
		for i := range conftests {
			t.conftests.Add(t.New(script.Base, t.Import(conftestPrefix+strconv.Itoa(i))))
		}
		t.fixtures = t.New(script.Object, t.New(script.Base, t.Exports), t.New(script.Base, t.conftests))
	}
	from := t.fixtures
	switch extends := parameter.Text() == function; {
	case t.class == nil && extends:
		from = t.conftests
	case t.class != nil && !extends:
		from = t.New(script.Object, t.New(script.Base, t.class.self), t.New(script.Base, from))
	}
	return t.Apply(script.Call, t.Match(from, fixturePrefix+parameter.Text(), lang.Uses, t.place(parameter)))
}
