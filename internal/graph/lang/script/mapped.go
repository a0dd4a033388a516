package script

import "slices"

// mapping marks, as the newest bindings of its env, each [Mapped] that a type came through.
var mapping = &Expr{Op: TypeVar}

// mapped marks the types in v. Only a check has a use for that.
func (ev *evaluator) mapped(v value, through *Expr) value {
	if !ev.checking {
		return v
	}
	marked := slices.Clone(v)
	for i, t := range marked {
		if t.expr.Op == Class || t.expr.Op == Object {
			marked[i].env = &env{typeVar: mapping, to: target{expr: through}, outer: t.env}
		}
	}
	return marked
}

// mappings are [Mapped] types, from the outermost in.
type mappings []*Expr

func (m mappings) and(t thing) mappings {
	for in := t.env; in != nil && in.typeVar == mapping; in = in.outer {
		m = append(slices.Clip(m), in.to.expr)
	}
	return m
}

// require reports whether a value must supply an entry of the type that they map.
func (m mappings) require(entry *Expr) bool {
	all := false
	for _, mapped := range m {
		listed := slices.Contains(tagsOf(mapped.Args[1]), entry.Name)
		if mapped.N == NoKeys || mapped.N == OnlyKeys && !listed || mapped.N == OtherKeys && listed {
			return false
		}
		all = all || mapped.N == AllKeys
	}
	return entry.N&Required != 0 || all && entry.Name != Index && entry.Name != AnyName
}
