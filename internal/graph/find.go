package graph

import (
	"bytes"
	"cmp"
	"slices"
	"strings"
)

const maxCandidates = 8

// Find returns the symbols that text names: "path::Name", "path::Name::kind", a
// path, or a name in any file. A method's type may be left out unless something
// else has the bare name. If nothing matches exactly, candidates are the few
// symbols that text most resembles, best first.
func (g *Graph) Find(text string) (exact, candidates []Symbol) {
	path, name, qualified := strings.Cut(text, "::")
	name, kind, _ := strings.Cut(name, "::")
	if !qualified {
		if file := g.Lookup(text, ""); file != nil {
			return file, nil
		}
		path = ""
		name = text
	}
	first := 0
	end := g.count()
	if qualified {
		first, end = g.span(path)
	}
	var partial []Symbol
	for id := first; id < end && name != ""; id++ {
		owner, ok := bytes.CutSuffix(g.name(id), []byte(name))
		if !ok || len(owner) > 0 && owner[len(owner)-1] != '.' {
			continue
		}
		switch s := g.symbol(id); {
		case kind != "" && !strings.EqualFold(kind, string(s.Kind)):
		case len(owner) == 0:
			exact = append(exact, s)
		default:
			partial = append(partial, s)
		}
	}
	if exact == nil {
		exact = partial
	}
	if exact == nil {
		return nil, g.resembling(path, name)
	}
	slices.SortStableFunc(exact, func(a, b Symbol) int { return cmp.Compare(b.Percentile, a.Percentile) })
	return exact, nil
}

// resembling returns the symbols whose names are nearest to name. Among equals,
// those in the file at path come first, and then the more central.
func (g *Graph) resembling(path, name string) []Symbol {
	type match struct{ id, distance, elsewhere int }
	var matches []match
	want := []byte(strings.ToLower(name))
	first, end := g.span(path)
	for id := 0; id < g.count() && name != ""; id++ {
		if d, ok := resemblance(want, bytes.ToLower(g.name(id))); ok {
			m := match{id: id, distance: d}
			if id < first || id >= end {
				m.elsewhere = 1
			}
			matches = append(matches, m)
		}
	}
	slices.SortStableFunc(matches, func(a, b match) int {
		return cmp.Or(a.distance-b.distance, a.elsewhere-b.elsewhere,
			cmp.Compare(g.standing(b.id).percentile(), g.standing(a.id).percentile()))
	})
	var symbols []Symbol
	for _, m := range matches[:min(len(matches), maxCandidates)] {
		symbols = append(symbols, g.symbol(m.id))
	}
	return symbols
}

// resemblance says how far want is from a name, or from its last part. Holding
// want somewhere inside ranks behind any typing slip.
func resemblance(want, name []byte) (distance int, ok bool) {
	if len(name) == 0 {
		return 0, false
	}
	slips := min(1+len(want)/6, 3)
	last := func(s []byte) []byte { return s[bytes.LastIndexByte(s, '.')+1:] }
	distance = min(editDistance(want, name, slips), editDistance(want, last(name), slips))
	if distance <= slips {
		return distance, true
	}
	return slips + 1, len(want) >= 3 && bytes.Contains(name, want) || bytes.Equal(last(want), last(name))
}

// editDistance counts the insertions, deletions, replacements and swaps that turn
// a into b. Past limit it is not exact.
func editDistance(a, b []byte, limit int) int {
	if len(a) > len(b)+limit || len(b) > len(a)+limit {
		return limit + 1
	}
	n := len(b) + 1
	cells := make([]int, 3*n)
	older := cells[:n]
	above := cells[n : 2*n]
	row := cells[2*n:]
	for j := range row {
		row[j] = j
	}
	for i := range a {
		older, above, row = above, row, older
		row[0] = i + 1
		for j := range b {
			replace := above[j]
			if a[i] != b[j] {
				replace++
			}
			row[j+1] = min(replace, above[j+1]+1, row[j]+1)
			if i > 0 && j > 0 && a[i] == b[j-1] && a[i-1] == b[j] {
				row[j+1] = min(row[j+1], older[j-1]+1)
			}
		}
	}
	return row[len(b)]
}
