//go:build cgo

package python

import (
	"strings"

	"github.com/byleave/byleave/internal/graph/lang"
	"github.com/byleave/byleave/internal/graph/lang/script"
	"github.com/byleave/byleave/internal/graph/lang/syntax"
)

type expr = script.Expr

// A translator walks one file and describes it to a [script.Builder].
//
// It goes in the order in which Python would run the code: a name is bound where
// it is first assigned, and a function waits until the code around it is done.
type translator struct {
	*script.Builder
	context
	index    map[syntax.Node]int // of the declarations, by name
	module   *script.Scope
	stars    *expr           // the module, once it has a star import
	typeVars map[*expr]*expr // for a Binding, the TypeVar that was assigned to it
	keyed    []string        // the typed dictionaries so far
	waiting  []task
	// Where pytest finds fixtures: with this module, and without.
	fixtures, conftests *expr
}

// A context is what surrounds the code being walked. Code that changes it puts
// it back: defer t.restore(t.context).
type context struct {
	scope    *script.Scope
	holder   *expr         // the Module or Class whose body this is, if any
	class    *class        // around the function or body, if any
	self     *expr         // the Binding of the method's first parameter
	body     syntax.Node   // of the function
	result   *expr         // the Union of what the function returns
	yields   *expr         // and of what it yields
	declared *expr         // the type that it says it returns
	quote    syntax.Node   // the string from which this annotation was parsed
	outer    *script.Scope // in a class's body, the scope that its methods see
}

type task struct {
	context
	run func()
}

func (t *translator) restore(c context) { t.context = c }

func (t *translator) later(run func()) { t.waiting = append(t.waiting, task{t.context, run}) }

func translate(root syntax.Node, found *declarations, checking bool) *script.Builder {
	t := &translator{
		Builder:  script.NewBuilder(syntax.Decls(found.List)),
		index:    found.Index,
		module:   &script.Scope{},
		typeVars: map[*expr]*expr{},
	}
	t.Checking = checking
	t.scope = t.module
	t.holder = t.Exports
	t.walk(root)
	for i := 0; i < len(t.waiting); i++ {
		t.context = t.waiting[i].context
		t.waiting[i].run()
	}
	return t.Builder
}

// place returns where n is in the file. An attribute is where its last name is.
func (t *translator) place(n syntax.Node) script.Place {
	if t.quote.Exists() {
		n = t.quote
	}
	name := n
	if n.Kind() == "attribute" {
		name = n.Last()
	}
	return script.Place{Offset: n.Start(), Line: name.Line(), Text: name.Text()}
}

func (t *translator) named(name string) *expr {
	if e := t.scope.Lookup(name); e != nil {
		return e
	}
	return t.Global(name, t.stars)
}

// builtin returns an instance of one of the prelude's generic types.
func (t *translator) builtin(name string, args ...*expr) *expr {
	return t.Apply(script.Instance, t.Global(name, nil), args...)
}

// declare returns the binding of a name in the current scope. A module's or a
// class's names are its members.
func (t *translator) declare(name string) *expr {
	if binding := t.scope.Own(name); binding != nil {
		return binding
	}
	binding := t.Declare(t.scope, name)
	switch {
	case t.holder == t.Exports:
		t.holder.Add(t.Entry(script.Field, name, binding))
	case t.holder != nil:
		t.holder.Add(t.Entry(script.Static, name, binding))
	}
	return binding
}

// define binds a name to a value, and returns what then stands for it.
func (t *translator) define(ident syntax.Node, value *expr) *expr {
	binding := t.declare(ident.Text())
	i, declared := t.index[ident]
	if !declared {
		t.Assign(binding, value)
		return binding
	}
	if binding.N&script.Typed != 0 {
		value = nil
	}
	decl := t.Numbered(script.Decl, i, value)
	t.Link(binding, decl)
	return decl
}

// bind assigns value to a target, which may unpack it.
func (t *translator) bind(target syntax.Node, value *expr) {
	switch target.Kind() {
	case "identifier":
		t.define(target, value)
	case "pattern_list", "tuple_pattern", "list_pattern", "tuple", "list":
		i := 0
		for c := range target.Children() {
			t.bind(c, t.Element(value, i))
			i++
		}
	case "list_splat_pattern", "list_splat":
		t.bind(target.First(), t.builtin("list", value))
	case "as_pattern_target", "parenthesized_expression":
		t.bind(target.First(), value)
	case "attribute":
		t.assignAttribute(target, value)
	default:
		t.walk(target)
	}
}

func (t *translator) assignAttribute(target syntax.Node, value *expr) {
	object := t.walk(target.First())
	name := lastName(target)
	t.Match(object, name, lang.Uses, t.place(target))
	if object == nil || object != t.self || t.class == nil {
		return
	}
	if binding := t.class.scope.Own(name); binding != nil {
		t.Assign(binding, value)
	} else {
		t.class.expr.Add(t.Entry(script.Assigned, name, t.Value(value)))
	}
}

func (t *translator) assignment(n syntax.Node) *expr {
	left := n.Field("left")
	right := n.Field("right")
	annotation := n.Field("type")
	if annotation.Exists() && lastName(annotation.First()) != "TypeAlias" {
		value := t.walk(right)
		typ := t.annotated(left, annotation, value)
		t.demandValue(right, value, typ)
		return typ
	}
	var value *expr
	if t.holder != nil && (annotation.Exists() || isTypeExpression(right)) {
		value = t.New(script.Alias)
		t.later(func() { value.Add(t.New(script.Result, t.typ(right))) })
	} else {
		value = t.walk(right)
	}
	// What a function always assigns replaces what the name held before.
	if old := t.scope.Own(left.Text()); old != nil && old.N == 0 && n.Parent().Parent() == t.body {
		t.scope.Set(left.Text(), t.New(script.Binding))
	}
	t.bind(left, value)
	if value != nil && value.Op == script.TypeVar && right.Kind() == "call" && left.Kind() == "identifier" {
		t.typeVars[t.scope.Own(left.Text())] = value
	}
	if left.Text() == "__all__" {
		t.listExports(right)
	}
	return value
}

func (t *translator) annotated(target, annotation syntax.Node, value *expr) *expr {
	switch lastName(annotation.First()) {
	case "Final", "ClassVar":
		t.bind(target, value)
		return value
	}
	typ := t.New(script.Union)
	t.later(func() { typ.Add(t.typ(annotation)) })
	t.bind(target, typ)
	if binding := t.scope.Own(target.Text()); binding != nil {
		binding.N |= script.Typed
	}
	return typ
}

// listExports notes the names in __all__. If it is computed, any may be there.
func (t *translator) listExports(list syntax.Node) {
	if t.holder != t.Exports {
		return
	}
	names := t.New(script.Object)
	for c := range list.Children() {
		name := c.Child("string_content").Text()
		if c.Kind() != "string" {
			name = script.AnyName
		}
		names.Add(t.Entry(script.Field, name, nil))
	}
	t.Exports.Add(t.Entry(script.Field, script.Starred, names))
}

// shareNames walks "global" or "nonlocal".
func (t *translator) shareNames(n syntax.Node) {
	for ident := range n.Children() {
		binding := t.scope.Parent.Lookup(ident.Text())
		if n.Kind() == "global_statement" {
			binding = t.module.Own(ident.Text())
			t.Use(binding, lang.Uses, t.place(ident))
		}
		if binding != nil {
			t.scope.Set(ident.Text(), binding)
		}
	}
}

// moduleName returns a dotted name without any layout.
func moduleName(n syntax.Node) string {
	return strings.Join(strings.Fields(strings.ReplaceAll(n.Text(), `\`, "")), "")
}

func (t *translator) importModule(name syntax.Node) *expr {
	module := t.Import(moduleName(name))
	t.Use(module, lang.Imports, t.place(name))
	return module
}

func (t *translator) importStatement(n syntax.Node) {
	for c := range n.Children() {
		if c.Kind() == "aliased_import" {
			t.Link(t.declare(c.Last().Text()), t.importModule(c.First()))
		} else {
			t.importModule(c)
			t.Link(t.declare(c.First().Text()), t.Import(c.First().Text()))
		}
	}
}

func (t *translator) importFrom(n syntax.Node) {
	module := t.importModule(n.First())
	for c := n.First().Next(); c.Exists(); c = c.Next() {
		if c.Kind() == "wildcard_import" {
			t.Exports.Add(t.New(script.Base, module))
			t.stars = t.Exports
		} else {
			t.Link(t.declare(c.Last().Text()), t.Match(module, c.First().Text(), lang.Imports, t.place(c)))
		}
	}
}
