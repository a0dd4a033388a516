package codeowners

import (
	"fmt"
	"slices"
)

// A pattern adds its files to a selection, or takes them out.
type pattern struct {
	glob   glob
	except bool
}

// A selection is patterns of which the last match decides, as in a policy.
type selection []pattern

// areas returns, section by section, what each set of owners is left with.
func (r *reader) areas() (areas []Area, err error) {
	patterns := 0
	for _, s := range r.sections {
		rules := slices.Concat(s.rules, s.excluded)
		for i, first := range rules {
			if !s.required {
				r.notef(first.line, "left out: the section [%s] is optional, so it needs nobody's approval", s.name)
				continue
			}
			alike := func(other rule) bool { return sameOwners(other.owners, first.owners) }
			if len(first.owners) == 0 || slices.ContainsFunc(rules[:i], alike) {
				continue
			}
			paths := r.owned(rules[i:]).strings()
			patterns += len(paths)
			if patterns > maxPatterns {
				return nil, fmt.Errorf("its lines overlap so much that they take more than %d patterns", maxPatterns)
			}
			if len(paths) > 0 {
				areas = append(areas, Area{Section: s.name, Owners: first.owners, Approvals: s.approvals, Paths: paths, Line: first.line})
			}
		}
	}
	return areas, nil
}

// owned returns the files that rules leave with the owners of the first.
func (r *reader) owned(rules []rule) (s selection) {
	for _, next := range rules {
		except := !sameOwners(next.owners, rules[0].owners)
		if except && !s.reaches(next.glob) || len(s) > maxPatterns {
			continue
		}
		// A policy's pattern takes in all beneath it, so what was decided there is said again.
		var deeper selection
		if next.shallow {
			var exact bool
			if deeper, exact = s.within(next.glob.beneath()); !exact {
				r.notef(next.line, "it takes in no subfolders, and beside the lines above it a policy can say that only roughly")
			}
		}
		s = s.with(pattern{glob: next.glob, except: except})
		for _, p := range deeper {
			s = s.with(p)
		}
	}
	return s
}

// reaches reports whether g may match a file that the selection has taken in.
func (s selection) reaches(g glob) bool {
	return slices.ContainsFunc(s, func(p pattern) bool { return !p.except && mayOverlap(p.glob, g) })
}

// within returns patterns that decide on the files of g as s does, and on no others.
func (s selection) within(g glob) (part selection, exact bool) {
	part = selection{{glob: g, except: true}}
	exact = true
	for _, p := range s {
		in := intersect(p.glob, g)
		exact = exact && !in.inexact
		for _, common := range in.globs {
			part = append(part, pattern{glob: common, except: p.except})
		}
		if len(part) > maxSteps {
			return part[:1], false
		}
	}
	return part, exact
}

// with adds a pattern, and drops those that it leaves without effect.
func (s selection) with(next pattern) selection {
	names := next.glob.names()
	s = slices.DeleteFunc(s, func(p pattern) bool {
		return slices.Equal(names, glob{"**"}) || len(p.glob) >= len(names) && slices.Equal(p.glob[:len(names)], names)
	})
	if next.except && !s.reaches(next.glob) {
		return s
	}
	return append(s, next)
}

// strings returns the selection for a policy, or nothing if no file is in it.
func (s selection) strings() (patterns []string) {
	for _, p := range s {
		if !p.except {
			patterns = append(patterns, p.glob.String())
		} else if len(patterns) > 0 {
			patterns = append(patterns, "!"+p.glob.String())
		}
	}
	return patterns
}
