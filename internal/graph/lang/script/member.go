package script

import (
	"slices"
	"strings"
)

// A lookup is the answer to what a name stands for.
type lookup struct {
	// targets are Decls and Modules, or the values of what is not declared.
	targets []target
	// With no targets, doubt says whether the name may be the project's all
	// the same, and outside is what it is if not.
	doubt   doubt
	outside value
}

type doubt uint8

const (
	open    doubt = iota // the receiver is unknown
	remote               // the receiver came out of foreign code, or lacks the member
	settled              // the receiver is foreign, or a module
)

var foreignName = lookup{doubt: settled, outside: value{foreign}}

func (l *lookup) merge(other lookup) {
	if len(l.targets) == 0 {
		l.targets = other.targets
	} else {
		l.targets = append(slices.Clip(l.targets), other.targets...)
	}
	l.doubt = max(l.doubt, other.doubt)
	l.outside = l.outside.with(other.outside...)
}

type memberKey struct {
	thing
	name string
}

// resolve follows bindings, imports and re-exports to what e names in the end.
func (ev *evaluator) resolve(e *Expr, in *env) (found lookup) {
	if e == nil || e.Op == Decl || e.Op > Member {
		return lookup{targets: []target{{e, in}}}
	}
	if !ev.enter() {
		return found
	}
	defer ev.leave()
	switch e.Op {
	case Binding:
		if slices.Contains(ev.following, e) {
			break
		}
		if e.N&TopLevel != 0 {
			in = nil
		}
		ev.following = append(ev.following, e)
		for _, a := range e.Args {
			found.merge(ev.resolve(a, in))
		}
		ev.following = ev.following[:len(ev.following)-1]
	case Import:
		f := ev.imported(e)
		if f == nil {
			return foreignName
		}
		found.targets = []target{{expr: f.exports}}
	case Global:
		return ev.global(e)
	default:
		for _, t := range ev.eval(e.first(), in) {
			found.merge(ev.member(t, e.Name))
		}
	}
	return found
}

func (ev *evaluator) global(e *Expr) (found lookup) {
	for _, t := range ev.eval(e.first(), nil).with(thing{expr: ev.open(PreludePath).exports}) {
		found = ev.member(t, e.Name)
		if len(found.targets) > 0 {
			return found
		}
	}
	if provided := ev.ambient(e); len(provided.targets) > 0 {
		return provided
	}
	// A check reports a common name that is no built-in, and so must seek it everywhere.
	name := strings.TrimPrefix(e.Name, TypeName(""))
	if ev.HasGlobals && (!ev.common[name] || ev.checking && !ev.builtins[name]) {
		ev.asked[globalLookup(name)] = true
		for _, i := range ev.byName().topLevel[name] {
			if globals := ev.open(ev.paths[i]).globals; len(globals.Args) > 0 {
				found.merge(ev.member(thing{expr: globals}, e.Name))
			}
		}
	}
	if len(found.targets) == 0 {
		return foreignName
	}
	return found
}

// member looks a name up in t and in what t inherits from.
func (ev *evaluator) member(t thing, name string) lookup {
	switch {
	case t == vague:
		return lookup{doubt: remote}
	case t.expr.Op == Foreign, t.expr.Op == Func:
		return foreignName
	}
	key := memberKey{t, name}
	found, ok := ev.members[key]
	if ok || !ev.enter() {
		return found
	}
	defer ev.leave()
	if t.expr.Op == Module {
		// A package that imports the name from itself means its submodule.
		ev.members[key] = ev.submodule(t.expr.file, name)
		found = ev.export(t, name)
		if len(found.targets) == 0 {
			found.merge(ev.members[key])
		}
	} else {
		ev.members[key] = lookup{}
		found = ev.inherited(t, name)
	}
	ev.members[key] = found
	return found
}

func (ev *evaluator) submodule(parent *file, name string) lookup {
	if parent.path == PreludePath {
		return foreignName
	}
	if ev.Submodule != nil {
		if path := ev.Submodule(parent.path, name, ev.asked); path != "" {
			return lookup{targets: []target{{expr: ev.open(path).exports}}}
		}
	}
	return lookup{doubt: settled}
}

// entries resolves the entries of one form and name in holder.
func (ev *evaluator) entries(holder *Expr, op Op, name string, in *env) (found lookup, ok bool) {
	for _, p := range holder.Args {
		if p.is(op) && p.Name == name {
			found.merge(ev.resolve(p.first(), in))
			ok = true
		}
	}
	return found, ok
}

func (ev *evaluator) export(module thing, name string) lookup {
	ev.asked[exportLookup(module.expr.file.path, name)] = true
	found, ok := ev.entries(module.expr, Field, name, nil)
	if ok || name == Whole || name == Starred {
		return found
	}
	ev.asked[exportLookup(module.expr.file.path, starImports)] = true
	for _, p := range module.expr.Args {
		if !p.is(Base) {
			continue
		}
		for _, from := range ev.eval(p.first(), nil) {
			if ev.starTakes(from, name) {
				found.merge(ev.member(from, name))
			}
		}
		if len(found.targets) > 0 {
			return found
		}
	}
	whole := ev.member(module, Whole)
	if name == "default" {
		return whole
	}
	for _, t := range ev.valueOf(whole) {
		found.merge(ev.member(t, name))
	}
	return found
}

func (ev *evaluator) starTakes(module thing, name string) bool {
	if module.expr.Op != Module {
		return true
	}
	lists := ev.valueOf(ev.member(module, Starred))
	if len(lists) == 0 {
		return !ev.Hidden(name)
	}
	return slices.ContainsFunc(lists, func(list thing) bool { return len(ev.member(list, name).targets) > 0 })
}

// inherited looks a name up in a class, an instance or an object.
func (ev *evaluator) inherited(t thing, name string) lookup {
	line := ev.lineage(nil, t, 0)
	receiver := value{{expr: t.expr, env: t.env}}
	for ; name != ""; name = fallback(name) {
		var found lookup
		for _, holder := range line {
			own, ok := ev.own(holder, name, t.static, receiver)
			found.merge(own)
			if ok {
				return found
			}
		}
		if len(found.targets) > 0 {
			return found
		}
	}
	// What a built-in or foreign ancestor may supply is not to be guessed at.
	if slices.ContainsFunc(line, func(t thing) bool { return t.expr.file == nil || t.expr.file.index < 0 }) {
		return lookup{doubt: settled, outside: value{vague}}
	}
	return lookup{doubt: remote}
}

// own looks a name up in holder alone, and reports whether that ends the search.
func (ev *evaluator) own(holder thing, name string, static bool, receiver value) (lookup, bool) {
	if holder.expr.Op == Module {
		found := ev.member(holder, name)
		return found, len(found.targets) > 0
	}
	if !slices.ContainsFunc(holder.expr.Args, func(p *Expr) bool { return p != nil && p.Name == name }) {
		return lookup{}, false
	}
	in := holder.env
	if self := holder.expr.Part(Self); self != nil {
		in = &env{typeVar: self, self: receiver, outer: in}
	}
	if !static {
		if found, ok := ev.entries(holder.expr, Field, name, in); ok {
			return found, true
		}
	}
	if found, ok := ev.entries(holder.expr, Static, name, in); ok {
		return found, true
	}
	found, _ := ev.entries(holder.expr, Assigned, name, in)
	return found, false
}

// fallback returns the member that stands in for a missing one, or "".
func fallback(name string) string {
	switch name {
	case Index:
		return Item
	case Item, AnyName, Invoke, Init, Awaited, Keyed, Unwrapped:
		return ""
	}
	if '0' <= name[0] && name[0] <= '9' {
		return Index
	}
	return AnyName
}

// lineage appends t and its ancestors to line in the order of search. An
// ancestor that is shared comes after all its heirs, as in Python.
func (ev *evaluator) lineage(line []thing, t thing, depth int) []thing {
	const maxAncestry = 24
	if depth > maxAncestry || !ev.enter() {
		return line
	}
	defer ev.leave()
	line = append(slices.DeleteFunc(line, func(seen thing) bool { return seen.expr == t.expr }), t)
	for _, p := range t.expr.Args {
		if p.is(Base) && t.expr.Op != Module {
			for _, base := range ev.eval(p.first(), t.env) {
				if base.expr != t.expr {
					line = ev.lineage(line, base, depth+1)
				}
			}
		}
	}
	return line
}
