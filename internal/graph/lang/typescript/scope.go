//go:build cgo

package typescript

import (
	"strings"

	"github.com/byleave/byleave/internal/graph/lang"
	"github.com/byleave/byleave/internal/graph/lang/script"
	"github.com/byleave/byleave/internal/graph/lang/syntax"
)

type expr = script.Expr

// A translator walks one file and describes it to a [script.Builder].
type translator struct {
	*script.Builder
	context
	javaScript bool
	declared   map[syntax.Node]*expr // the Decl for each node in declarations.Index
	objects    map[*expr]*expr       // for a Binding, the Object or Class that assignments add members to
	prototypes map[*expr]*expr

	component *component // if the file is one
	props     *expr      // the Union of the types of its props
	// hiddenNames is set if its template may have more in scope than we see, as through a mixin.
	hiddenNames bool
	template    *template // once its scripts have been walked
}

// A context is what surrounds the code being walked. Code that changes it puts
// it back: defer t.restore(t.context).
type context struct {
	values, types *script.Scope
	vars          *script.Scope // where "var" declares
	exports       *expr         // the Module or namespace that "export" adds to
	class         *expr         // the Class to which assignments to this.x add
	this, super   *expr
	returns       *expr // the Union of what the function returns, if its type is not declared
	wantReturn    *expr
	ambient       bool // the code is under "declare", or in a .d.ts file
}

func (t *translator) restore(c context) { t.context = c }

func (t *translator) place(n syntax.Node) script.Place {
	at := script.Place{Offset: n.Start(), Line: n.Line(), Text: n.Text()}
	if t.template != nil {
		at.Offset = 0 // where the component starts
		at.Line = t.component.Line(at.Line)
	}
	return at
}

func (t *translator) pushScope() {
	t.values = &script.Scope{Parent: t.values}
	t.types = &script.Scope{Parent: t.types}
}

func translate(f *file, checking bool) *script.Builder {
	t := &translator{
		Builder:    script.NewBuilder(f.decls()),
		javaScript: f.javaScript,
		component:  f.component,
		declared:   make(map[syntax.Node]*expr, len(f.found.List)),
		objects:    map[*expr]*expr{},
		prototypes: map[*expr]*expr{},
	}
	t.Checking = checking
	for n, i := range f.found.Index {
		t.declared[n] = t.Numbered(script.Decl, i)
	}
	top := &script.Scope{}
	t.context = context{values: top, types: &script.Scope{}, vars: top, exports: t.Exports, ambient: f.ambient}
	root := f.tree.Root()
	if f.component != nil {
		t.componentFile(root)
		return t.Builder
	}
	t.statements(root)
	if !f.javaScript && !root.Child("import_statement").Exists() && !root.Child("export_statement").Exists() {
		t.exportAll(root, t.Globals)
	} else if f.ambient {
		t.exportUnmarked(root)
	}
	return t.Builder
}

// A space says whether a name is a value, a type or both.
type space uint8

const (
	valueSpace space = 1 << iota
	typeSpace
	bothSpaces = valueSpace | typeSpace
)

// eachDeclared calls f with each name that a statement declares in its block.
func eachDeclared(n syntax.Node, f func(ident syntax.Node, in space)) {
	switch n.Kind() {
	case "export_statement":
		eachDeclared(n.Field("declaration"), f)
	case "ambient_declaration", "expression_statement":
		eachDeclared(n.First(), f)
	case "function_declaration", "generator_function_declaration", "function_signature":
		f(n.Field("name"), valueSpace)
	case "class_declaration", "abstract_class_declaration", "enum_declaration", "internal_module", "module":
		f(n.Field("name"), bothSpaces)
	case "interface_declaration", "type_alias_declaration":
		f(n.Field("name"), typeSpace)
	case "lexical_declaration", "variable_declaration":
		for v := range n.Children() {
			eachBound(v.Field("name"), func(ident syntax.Node) { f(ident, valueSpace) })
		}
	case "ERROR":
		for c := range n.Children() {
			eachDeclared(c, f)
		}
	}
}

// boundName returns the name that ident puts in scope: A for "namespace A.B".
func boundName(ident syntax.Node) string {
	name, _, _ := strings.Cut(ident.Text(), ".")
	return name
}

// statements walks a block in the current scope, whose names are visible from
// its start.
func (t *translator) statements(block syntax.Node) {
	t.hoist(block)
	t.walkChildren(block, nil)
}

// hoist declares the names of a block.
func (t *translator) hoist(block syntax.Node) {
	for n := range block.Children() {
		values := t.values
		switch n.Kind() {
		case "import_statement":
			t.importStatement(n)
		case "labeled_statement":
			t.declareReactive(n)
		case "variable_declaration":
			values = t.vars
		}
		eachDeclared(n, func(ident syntax.Node, in space) {
			if in&valueSpace != 0 {
				t.declare(values, ident)
			}
			if in&typeSpace != 0 {
				t.declare(t.types, ident)
			}
		})
	}
}

func (t *translator) declare(scope *script.Scope, ident syntax.Node) {
	binding := t.Declare(scope, boundName(ident))
	if decl := t.declared[ident]; decl != nil {
		t.Link(binding, decl)
	}
}

// define gives a declared name its value.
func (t *translator) define(ident syntax.Node, in space, value *expr) {
	if decl := t.declared[ident]; decl != nil {
		decl.Add(value)
		return
	}
	if in&valueSpace != 0 {
		t.Assign(t.values.Lookup(boundName(ident)), value)
	}
	if in&typeSpace != 0 {
		t.Assign(t.types.Lookup(boundName(ident)), value)
	}
}

// named returns value as the declaration made at ident, if there is one.
func (t *translator) named(ident syntax.Node, value *expr) *expr {
	decl := t.declared[ident]
	if decl == nil {
		return t.Value(value)
	}
	decl.Add(value)
	return decl
}

func (t *translator) valueNamed(name string) *expr {
	if e := t.values.Lookup(name); e != nil {
		return e
	}
	return t.freeName(name)
}

func (t *translator) typeNamed(name string) *expr {
	if e := t.types.Lookup(name); e != nil {
		return e
	}
	return t.Global(script.TypeName(name), nil)
}

// builtin returns an instance of one of the prelude's generic types.
func (t *translator) builtin(name string, arg *expr) *expr {
	return t.Apply(script.Instance, t.Global(script.TypeName(name), nil), arg)
}

func (t *translator) variables(n syntax.Node) {
	for v := range n.Children() {
		name := v.Field("name")
		init := v.Field("value")
		typ := t.typ(v.Field("type"))
		value := t.walk(init, typ)
		t.demandValue(init, value, typ)
		switch {
		case isRequire(init):
			t.bind(name, value, imported)
		case v.Field("type").Exists():
			t.bind(name, typ, typed)
		default:
			t.bind(name, value, inferred)
			if binding := t.values.Own(name.Text()); binding != nil && value != nil && value.Op == script.Object {
				t.objects[binding] = value
			}
		}
	}
}

// A bindMode says how a pattern's names come by their values.
type bindMode uint8

const (
	inferred bindMode = iota // later assignments add to the value
	typed
	imported
)

// bind gives each name in a pattern its part of value. The names are declared.
func (t *translator) bind(pattern syntax.Node, value *expr, mode bindMode) {
	switch pattern.Kind() {
	case "identifier", "shorthand_property_identifier_pattern":
		binding := t.values.Lookup(pattern.Text())
		if binding != nil && mode == imported {
			t.Link(binding, value)
			t.Use(value, lang.Imports, t.place(pattern))
			return
		}
		t.define(pattern, valueSpace, value)
		if binding != nil && mode == typed {
			binding.N |= script.Typed
		}
	case "assignment_pattern", "object_assignment_pattern":
		t.bind(pattern.Field("left"), t.Either(value, t.walk(pattern.Field("right"), value)), mode)
	case "rest_pattern":
		t.bind(pattern.First(), t.Value(value), mode)
	case "array_pattern":
		i := 0
		for c := range pattern.All() {
			switch {
			case c.Kind() == ",":
				i++
			case c.Kind() == "rest_pattern":
				t.bind(c, value, mode)
			case c.Named():
				t.bind(c, t.Element(value, i), mode)
			}
		}
	case "object_pattern":
		for c := range pattern.Children() {
			t.bindProperty(c, value, mode)
		}
	default:
		t.walk(pattern, nil)
	}
}

func (t *translator) bindProperty(n syntax.Node, object *expr, mode bindMode) {
	key := n
	pattern := n
	switch n.Kind() {
	case "rest_pattern":
		t.bind(n, object, mode)
		return
	case "pair_pattern":
		key = n.Field("key")
		pattern = n.Field("value")
		t.walk(key, nil)
	case "object_assignment_pattern":
		key = n.Field("left")
	}
	t.bind(pattern, t.Match(object, keyName(key), lang.Uses, t.place(key)), mode)
}

// declareAndBind is bind for names that are new in the current scope.
func (t *translator) declareAndBind(pattern syntax.Node, value *expr, mode bindMode) {
	eachBound(pattern, func(ident syntax.Node) { t.Declare(t.values, ident.Text()) })
	t.bind(pattern, value, mode)
}

// scoped walks a statement that has a scope of its own.
func (t *translator) scoped(n syntax.Node) {
	defer t.restore(t.context)
	t.pushScope()
	switch n.Kind() {
	case "for_in_statement":
		item := t.Foreign
		source := t.walk(n.Field("right"), nil)
		if n.Child("of").Exists() {
			item = t.Member(source, script.Item)
		}
		if n.Field("kind").Exists() {
			t.declareAndBind(n.Field("left"), item, inferred)
		} else {
			t.bind(n.Field("left"), item, inferred)
		}
		t.walk(n.Field("body"), nil)
	case "catch_clause":
		t.declareAndBind(n.Field("parameter"), nil, inferred)
		t.walk(n.Field("body"), nil)
	default:
		t.statements(n)
	}
}
