//go:build cgo

package typescript

import (
	"cmp"
	"slices"
	"strings"

	"github.com/byleave/byleave/internal/graph/lang"
	"github.com/byleave/byleave/internal/graph/lang/markup"
	"github.com/byleave/byleave/internal/graph/lang/script"
	"github.com/byleave/byleave/internal/graph/lang/syntax"
)

// A template is what the code of one has in scope, beside its locals.
type template struct {
	// within is searched for a name that nothing binds.
	within *expr
	// declaredOnly is set where a name that nothing binds is no reference.
	declaredOnly bool
}

// componentFile walks the scripts and the template. The component is a class that
// is made from its props, and has what its scripts export.
func (t *translator) componentFile(root syntax.Node) {
	t.props = t.New(script.Union)
	t.hoist(root)
	if t.component.Framework == markup.Astro {
		t.props.Add(t.Apply(script.Instance, t.types.Own("Props")))
		t.Assign(t.Declare(t.values, "Astro"), t.New(script.Object, t.Entry(script.Field, "props", t.props), t.New(script.Base, t.Foreign)))
	}
	var code syntax.Node
	for n := range root.Children() {
		if n.Start() < len(t.component.src) {
			t.walk(n, nil)
		} else {
			code = n
		}
	}
	t.template = &template{}
	if t.component.Framework == markup.Vue {
		t.vueScope(root)
	}
	t.walk(code, nil)

	class := t.New(script.Class)
	if t.component.Framework == markup.Svelte {
		t.props.Add(t.Exports)
		class.Add(t.New(script.Base, t.Exports))
	}
	class.Add(t.New(script.Base, t.Foreign))
	class.Add(t.Entry(script.Static, script.Init, t.New(script.Func, t.New(script.Param, t.Map(script.NoKeys, t.props, nil)))))
	whole := t.named(root, class)
	t.export(t.Exports, "default", whole, whole)
}

// vueScope sets what a Vue template sees: its props, and its script's names, or
// without <script setup> only those that its options list.
func (t *translator) vueScope(root syntax.Node) {
	t.template.within = t.props
	scope := &script.Scope{Parent: t.values}
	if !slices.ContainsFunc(t.component.Scripts, func(s markup.Script) bool { return s.Setup }) {
		scope.Parent = &script.Scope{}
		t.hiddenNames = true
	}
	for n := range root.Children() {
		if options := bare(exportedValue(n)); n.Kind() == "export_statement" && options.Exists() {
			t.vueOptions(optionsOf(options), scope)
		}
	}
	t.values = scope
}

// optionsOf returns the object in defineComponent({…}) and the like, or else n.
func optionsOf(n syntax.Node) syntax.Node {
	if n.Kind() == "call_expression" {
		return bare(n.Field("arguments").First())
	}
	return n
}

func (t *translator) vueOptions(options syntax.Node, scope *script.Scope) {
	for key, value := range properties(options) {
		switch key {
		case "data", "setup":
			value = returned(value)
		case "components", "methods", "computed", "props", "inject", "filters":
		default:
			continue
		}
		for name, member := range properties(value) {
			binding := t.values.Own(member.Text())
			if binding == nil {
				binding = t.New(script.Binding)
			}
			scope.Set(name, binding)
		}
	}
}

// returned returns the value with which a function ends.
func returned(function syntax.Node) syntax.Node {
	body := bare(function.Field("body"))
	if last := body.Last(); last.Kind() == "return_statement" {
		return bare(last.First())
	}
	return body
}

// noteProps notes the type of the component's props, if a call declares them.
func (t *translator) noteProps(call, function syntax.Node, args []*expr) {
	switch {
	case t.component == nil:
	case function.Text() == "defineProps" && len(args) > 0:
		t.props.Add(args[0])
		declared := cmp.Or(call.Field("type_arguments"), call.Field("arguments")).First()
		inSight := declared.Kind() == "object_type" || declared.Kind() == "object" && !declared.Child("spread_element").Exists()
		t.hiddenNames = t.hiddenNames || !inSight
	case function.Text() == "$props":
		t.props.Add(t.typ(call.Parent().Field("type")))
	}
}

// noteRegistration notes a component that app.component("name", value) makes global.
func (t *translator) noteRegistration(function, arguments syntax.Node, args []*expr) {
	if len(args) != 2 || function.Field("property").Text() != "component" {
		return
	}
	if name := syntax.StringValue(arguments.First()); name != "" {
		t.Register(markup.Capital(markup.Camel(name)), args[1])
	}
}

// receiver walks an expression whose members are read. A Vue template sees through a ref.
func (t *translator) receiver(n syntax.Node) *expr {
	value := t.walk(n, nil)
	if t.template != nil && t.component.Framework == markup.Vue {
		return t.Unwrap(value)
	}
	return value
}

// freeName returns what a name that nothing binds stands for.
func (t *translator) freeName(name string) *expr {
	switch {
	case t.template == nil:
		return t.Global(name, nil)
	case t.template.declaredOnly:
		return nil
	case t.hiddenNames:
		return t.Uncertain(name, t.template.within)
	}
	return t.Global(name, t.template.within)
}

// store returns the variable whose value a Svelte component reads as $name, or nil.
func (t *translator) store(n syntax.Node) *expr {
	name, ok := strings.CutPrefix(n.Text(), "$")
	if !ok || t.component == nil || t.component.Framework != markup.Svelte || t.values.Lookup(n.Text()) != nil || isRune(n) {
		return nil
	}
	return t.values.Lookup(name)
}

// isRune reports whether n starts a call such as $state() or $derived.by().
func isRune(n syntax.Node) bool {
	switch n.Text() {
	case "$state", "$derived", "$effect", "$props", "$bindable", "$inspect", "$host":
		member := n.Parent().Field("property").Text()
		return n.Role() == "function" || slices.Contains([]string{"by", "eager", "pre", "raw", "root", "snapshot", "tracking"}, member)
	}
	return false
}

// declareReactive declares the names that Svelte's "$: name = value" introduces.
func (t *translator) declareReactive(n syntax.Node) {
	if t.component == nil || n.Field("label").Text() != "$" {
		return
	}
	assignment := n.Field("body").First()
	if assignment.Kind() == "parenthesized_expression" {
		assignment = assignment.First()
	}
	eachBound(assignment.Field("left"), func(ident syntax.Node) {
		if !strings.HasPrefix(ident.Text(), "$") {
			t.Declare(t.values, ident.Text())
		}
	})
}

// templateCall walks a call of one of package markup's functions, and reports whether n is one.
func (t *translator) templateCall(n, function syntax.Node) bool {
	first := n.Field("arguments").First()
	switch function.Text() {
	case markup.Tag:
		props := t.Parameter(t.tagNamed(first), 0)
		for pair := range first.Next().Children() {
			key := pair.Field("key")
			var want *expr
			if name := keyName(key); name != "" {
				want = t.Fills(props, name, t.place(key))
			}
			t.walk(pair.Field("value"), want)
		}
	case markup.Each:
		t.callback(first.Next(), t.Member(t.receiver(first), script.Index))
	case markup.Await:
		t.callback(first.Next(), t.Apply(script.Await, t.walk(first, nil)))
	case markup.Maybe:
		t.walk(first, nil)
	case markup.Own:
		was := t.template.declaredOnly
		t.template.declaredOnly = true
		t.walk(first, nil)
		t.template.declaredOnly = was
	default:
		return false
	}
	return true
}

func (t *translator) callback(function syntax.Node, argument *expr) {
	t.walk(function, t.New(script.Func, t.New(script.Param, argument)))
}

// tagNamed records the use of a component by a tag, and returns it.
func (t *translator) tagNamed(n syntax.Node) *expr {
	if n.Kind() != "string" {
		return t.reference(bare(n), lang.Calls)
	}
	at := t.place(n)
	at.Text = keyName(n)
	camel := markup.Camel(at.Text)
	pascal := markup.Capital(camel)
	for _, name := range [...]string{at.Text, camel, pascal} {
		if binding := t.values.Lookup(name); binding != nil {
			t.Use(binding, lang.Calls, at)
			return binding
		}
	}
	return t.Registered(pascal, at)
}
