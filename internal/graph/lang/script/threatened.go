package script

import (
	"maps"
	"slices"

	"github.com/byleave/byleave/internal/graph/lang"
)

// Threatened implements the method of that name in [lang.Narrower], given what is
// affected. A file can pass a value where a type is expected, and never look that
// type up. So where a type requires more than it did, the exports that mention it
// are threatened too.
func Threatened(d lang.Diff, affected lang.Lookups) lang.Suspects {
	const maxRounds = 3 // a function that takes an heir of an alias of it
	names := map[string]bool{}
	fresh := lang.Lookups{}
	for _, c := range d.Changes {
		before := versionOf(d.Before, c.Before)
		after := versionOf(d.After, c.After)
		had := before.requirements()
		stricter := func(e *Expr) bool { return e.Op >= Field && e.N&Required != 0 && !had[after.requirement(e)] }
		for _, name := range after.exportsReaching(stricter) {
			if affected[exportLookup(c.Path, name)] && c.Before != lang.Absent {
				names[name] = true
				fresh[exportLookup(c.Path, name)] = true
			}
		}
	}
	for round := 0; round < maxRounds && len(fresh) > 0; round++ {
		mentioned := maps.Clone(names)
		askers := d.Askers(fresh)
		fresh = lang.Lookups{}
		for _, i := range askers {
			for _, name := range versionOf(d.After, i).exportsReaching(func(e *Expr) bool { return e.Op == Member && mentioned[e.Name] }) {
				if lookup := exportLookup(d.After.Files()[i], name); !affected[lookup] {
					names[name] = true
					affected[lookup] = true
					fresh[lookup] = true
				}
			}
		}
	}
	return lang.Suspects{Files: d.Askers(affected)}
}

// requirement names a required entry, by its declaration if it has one.
func (v version) requirement(entry *Expr) string {
	value := entry.first()
	if value.is(Binding) {
		value = value.first()
	}
	if value.is(Decl) {
		return v.symbol(int(value.N)).name
	}
	return entry.Name
}

func (v version) requirements() map[string]bool {
	all := map[string]bool{}
	for i := range v.rest.public {
		if e := &v.rest.public[i]; e.Op >= Field && e.N&Required != 0 {
			all[v.requirement(e)] = true
		}
	}
	return all
}

// exportsReaching returns the names of the exports that lead to a matching Expr.
func (v version) exportsReaching(matches func(*Expr) bool) (names []string) {
	holders := map[*Expr][]*Expr{}
	reaching := map[*Expr]bool{v.exports: true} // no path goes through the module itself
	var queue []*Expr
	for i := range v.rest.public {
		e := &v.rest.public[i]
		for _, arg := range e.Args {
			holders[arg] = append(holders[arg], e)
		}
		if matches(e) {
			queue = append(queue, e)
		}
	}
	for i := 0; i < len(queue); i++ {
		if e := queue[i]; !reaching[e] {
			reaching[e] = true
			queue = append(queue, holders[e]...)
		}
	}
	for name, parts := range v.exported() {
		if slices.ContainsFunc(parts, func(p *Expr) bool { return reaching[p] }) {
			names = append(names, name)
		}
	}
	return names
}
