//go:build cgo

package typescript

import (
	"strings"

	"github.com/byleave/byleave/internal/graph/lang"
	"github.com/byleave/byleave/internal/graph/lang/script"
	"github.com/byleave/byleave/internal/graph/lang/syntax"
)

// module returns the module that a string literal names, and records the import.
func (t *translator) module(source syntax.Node) *expr {
	if source.Kind() != "string" {
		t.walk(source, nil)
		return nil
	}
	module := t.Import(keyName(source))
	t.Use(module, lang.Imports, t.importPlace(source))
	return module
}

// importPlace is place for a part of an import. A statement belongs to its file,
// though a component is declared around it.
func (t *translator) importPlace(n syntax.Node) script.Place {
	at := t.place(n)
	if t.component != nil && n.Parent().Kind() != "arguments" {
		at.Offset = -1
	}
	return at
}

// required returns what require gives: module.exports if that was replaced, and
// the module's named exports.
func (t *translator) required(source syntax.Node) *expr {
	module := t.module(source)
	return t.Numbered(script.Binding, script.Linked, t.Member(module, script.Whole), module)
}

// importName returns the value and the type that a module exports under a name.
func (t *translator) importName(module *expr, name string, at syntax.Node) (value, typ *expr) {
	place := t.importPlace(at)
	place.Text = name
	return t.Match(module, name, lang.Imports, place), t.Match(module, script.TypeName(name), lang.Imports, place)
}

func (t *translator) bindImport(ident syntax.Node, value, typ *expr) {
	t.Link(t.Declare(t.values, ident.Text()), value)
	t.Link(t.Declare(t.types, ident.Text()), typ)
}

func (t *translator) importStatement(n syntax.Node) {
	if clause := n.Child("import_require_clause"); clause.Exists() {
		module := t.required(clause.Field("source"))
		t.bindImport(clause.First(), module, module)
		return
	}
	module := t.module(n.Field("source"))
	for c := range n.Child("import_clause").Children() {
		switch c.Kind() {
		case "identifier":
			value, typ := t.importName(module, "default", c)
			t.bindImport(c, value, typ)
		case "namespace_import":
			t.bindImport(c.First(), module, module)
		case "named_imports":
			for spec := range c.Children() {
				value, typ := t.importName(module, keyName(spec.Field("name")), spec)
				t.bindImport(spec.Last(), value, typ)
				t.importFromFramework(keyName(n.Field("source")), spec)
			}
		}
	}
}

// importFromFramework binds a name from a module that is not in the repository, and is known all the same.
func (t *translator) importFromFramework(module string, spec syntax.Node) {
	name := keyName(spec.Field("name"))
	var library *expr
	switch module {
	case "#imports", "#components": // where Nuxt gathers what needs no import
		t.bindImport(spec.Last(), t.Global(name, nil), t.Global(script.TypeName(name), nil))
		return
	case "vue":
		library = t.Global(vueLibrary, nil)
	case "svelte/store":
		library = t.Global(svelteLibrary, nil)
	default:
		return
	}
	t.bindImport(spec.Last(), t.Member(library, name), t.Member(library, script.TypeName(name)))
}

// export adds a name to the module or namespace. Either meaning may be nil.
func (t *translator) export(to *expr, name string, value, typ *expr) {
	if value != nil {
		to.Add(t.Entry(script.Field, name, value))
	}
	if typ != nil {
		to.Add(t.Entry(script.Field, script.TypeName(name), typ))
	}
}

// exportDeclared exports what a statement declares, under its own name or as.
func (t *translator) exportDeclared(n syntax.Node, to *expr, as string) {
	eachDeclared(n, func(ident syntax.Node, in space) {
		name := boundName(ident)
		var value, typ *expr
		if in&valueSpace != 0 {
			value = t.values.Lookup(name)
		}
		if in&typeSpace != 0 {
			typ = t.types.Lookup(name)
		}
		if as != "" {
			name = as
		}
		t.export(to, name, value, typ)
	})
}

func (t *translator) exportAll(block syntax.Node, to *expr) {
	for n := range block.Children() {
		t.exportDeclared(n, to, "")
	}
}

// exportUnmarked exports the rest of what a .d.ts module declares, unless it lists its exports.
func (t *translator) exportUnmarked(root syntax.Node) {
	for n := range root.Children() {
		if n.Kind() == "export_statement" && !n.Field("declaration").Exists() {
			return
		}
	}
	for n := range root.Children() {
		if n.Kind() != "export_statement" {
			t.exportDeclared(n, t.Exports, "")
		}
	}
}

func (t *translator) exportStatement(n syntax.Node) {
	var module *expr
	if source := n.Field("source"); source.Exists() {
		module = t.module(source)
	}
	as := ""
	if n.Child("default").Exists() {
		as = "default"
	} else if n.Child("=").Exists() {
		as = script.Whole
	}
	if n.Child("*").Exists() {
		t.exports.Add(t.New(script.Base, module))
	}
	for c := range n.Children() {
		switch {
		case c.Kind() == "export_clause":
			t.exportClause(c, module)
		case c.Kind() == "namespace_export":
			t.export(t.exports, keyName(c.First()), module, module)
		case c.Role() == "declaration":
			t.walk(c, nil)
			t.exportDeclared(c, t.exports, as)
		case c != exportedValue(n):
			t.walk(c, nil)
		case isName(c):
			t.exportLocal(c, as)
		default:
			decl := t.named(n, t.walk(c, nil))
			t.export(t.exports, as, decl, decl)
		}
	}
}

func (t *translator) exportClause(clause syntax.Node, module *expr) {
	for spec := range clause.Children() {
		if module == nil {
			t.exportLocal(spec.Field("name"), keyName(spec.Last()))
			continue
		}
		value, typ := t.importName(module, keyName(spec.Field("name")), spec)
		t.export(t.exports, keyName(spec.Last()), value, typ)
	}
}

// exportLocal exports a name that the file should have declared or imported.
func (t *translator) exportLocal(ident syntax.Node, as string) {
	value := t.values.Lookup(ident.Text())
	typ := t.types.Lookup(ident.Text())
	if value == nil && typ == nil {
		t.reference(ident, lang.Uses)
	}
	t.export(t.exports, as, value, typ)
}

// namespace walks "namespace A.B { }", or "declare module 'm' { }".
func (t *translator) namespace(n syntax.Node) {
	object := t.New(script.Object)
	t.ambientBlock(n.Field("body"), object)
	names := strings.Split(keyName(n.Field("name")), ".")
	for i := len(names) - 1; i > 0; i-- {
		inner := object
		object = t.New(script.Object)
		t.export(object, names[i], inner, inner)
	}
	t.define(n.Field("name"), bothSpaces, object)
}

// ambientBlock walks a block and adds what it exports to an object. One that is
// only declared exports all its names.
func (t *translator) ambientBlock(block syntax.Node, to *expr) {
	defer t.restore(t.context)
	t.pushScope()
	t.vars = t.values
	t.exports = t.New(script.Object)
	to.Add(t.New(script.Base, t.exports))
	t.statements(block)
	if t.ambient {
		t.exportAll(block, to)
	}
}

func (t *translator) assignment(n syntax.Node) *expr {
	left := n.Field("left")
	right := n.Field("right")
	switch {
	case isExports(left) && t.values.Lookup("exports") == nil:
		return t.replaceExports(left, right)
	case left.Kind() == "member_expression":
		return t.assignMember(left, right)
	case left.Kind() == "subscript_expression":
		return t.walk(right, t.subscript(left))
	}
	var want *expr
	if isName(left) {
		want = t.reference(left, lang.Uses)
		if want == nil || want.Op != script.Binding || want.N&script.Typed == 0 {
			want = nil
		}
	}
	value := t.walk(right, want)
	t.bind(left, value, inferred)
	return value
}

// replaceExports walks "module.exports = right".
func (t *translator) replaceExports(left, right syntax.Node) *expr {
	var value *expr
	if right.Kind() == "object" {
		value = t.object(right, nil, func(e *expr) *expr { return e })
	} else {
		value = t.walk(right, nil)
	}
	if t.declared[left] != nil {
		value = t.named(left, value)
	}
	if left.Text() != "exports" {
		t.export(t.Exports, script.Whole, value, nil)
	}
	return value
}

// assignMember walks "owner.name = right", which may give owner a new member.
func (t *translator) assignMember(left, right syntax.Node) *expr {
	owner := left.Field("object")
	name := left.Field("property").Text()
	if isExports(owner) {
		value := t.walk(right, nil)
		if t.declared[left] != nil {
			value = t.named(left, value)
		}
		t.export(t.Exports, name, value, nil)
		return value
	}
	want := t.Match(t.walk(owner, nil), name, lang.Uses, t.place(left))
	holder, this := t.holder(left)
	if holder == nil {
		return t.walk(right, want)
	}
	defer t.restore(t.context)
	var value *expr
	if right.Kind() == "function_expression" {
		t.this = this
		value = t.function(right, nil)
	} else {
		value = t.walk(right, nil)
	}
	holder.Add(t.Entry(script.Assigned, name, t.named(left, value)))
	return value
}

// holder returns the Class or Object that an assignment to a member adds to, if
// any, and the receiver of a function that is assigned.
func (t *translator) holder(left syntax.Node) (holder, this *expr) {
	owner := left.Field("object")
	if owner.Kind() == "this" && t.javaScript {
		return t.class, t.this
	}
	if t.values.Parent != nil {
		return nil, nil
	}
	if owner.Field("property").Text() == "prototype" {
		class := t.extend(t.prototypes, owner.Field("object"), script.Class)
		return class, t.Apply(script.Instance, t.values.Own(owner.Field("object").Text()))
	}
	object := t.extend(t.objects, owner, script.Object)
	return object, object
}

// extend returns the Expr that collects the members assigned to a top-level name.
func (t *translator) extend(known map[*expr]*expr, ident syntax.Node, op script.Op) *expr {
	binding := t.values.Own(ident.Text())
	if binding != nil && known[binding] == nil {
		known[binding] = t.New(op)
		binding.Add(known[binding])
	}
	return known[binding]
}
