package graph

import (
	"cmp"
	"slices"

	"github.com/byleave/byleave/internal/graph/lang"
)

// An arc is an edge as seen from one end: the symbol at the other end in the top
// 23 bits, then the relation in 3, the confidence in 2, and 4 flags.
type arc uint32

// maxSymbols is how many symbols an arc can tell apart.
const maxSymbols = 1 << 23

// arcImplicit is the flag of an arc to a dependency: one that a [lang.Relater] found.
const arcImplicit arc = 1

// The flags of an arc to a dependent. The first two spare a walk from touching
// other parts of the index, which in a fresh process is most of its cost.
const (
	arcTest arc = 1 << iota // the dependent is a test
	arcLast                 // no path goes on from the dependent
	// arcVirtual marks a dependent whose call may run any implementation of the
	// method that it names.
	arcVirtual
	// arcDispatch leads not to a dependent but to a method that this symbol
	// implements, whose virtual callers are the dependents.
	arcDispatch
)

func newArc(end int, r lang.Relation, c lang.Confidence) arc {
	return arc(end)<<9 | arc(r)<<6 | arc(c)<<4
}

func (a arc) end() int                    { return int(a >> 9) }
func (a arc) relation() lang.Relation     { return min(lang.Relation(a>>6&7), lang.Imports) }
func (a arc) confidence() lang.Confidence { return min(lang.Confidence(a>>4&3), lang.Confirmed) }

// to returns the same arc with another end.
func (a arc) to(end int) arc { return arc(end)<<9 | a&(1<<9-1) }

// A link is an arc to a dependency, below the symbol that it leaves. Links sort
// by source, target, relation and confidence.
type link uint64

func newLink(from int, a arc) link { return link(from)<<32 | link(a) }

func (l link) from() int { return int(l >> 32) }
func (l link) arc() arc  { return arc(l) }

// repeats reports whether the links differ at most in confidence and flags.
func (l link) repeats(other link) bool { return l>>6 == other>>6 }

// A reference is a link with the line that makes it, or 0 for its source's own.
type reference struct {
	link
	line int32
}

// distinct sorts references and keeps, of those that repeat each other, the first
// in the text of the most confident.
func distinct(refs []reference) []reference {
	slices.SortFunc(refs, func(a, b reference) int {
		if a.link != b.link {
			return cmp.Compare(a.link, b.link)
		}
		return cmp.Compare(b.line, a.line)
	})
	kept := refs[:0]
	for i, r := range refs {
		if i+1 == len(refs) || !r.repeats(refs[i+1].link) {
			kept = append(kept, r)
		}
	}
	return kept
}

// A standing is all that a walk needs to know of a symbol, in one word: its
// percentile in hundredths in the top 16 bits, and flags.
type standing uint32

const (
	isTest standing = 1 << iota
	isFile
	hasMembers
	highWhenStrict
	highWhenBalanced
	highWhenLenient
	// The same, in the graph without components.
	blocksWhenStrict
	blocksWhenBalanced
	blocksWhenLenient
)

func (s standing) is(flags standing) bool { return s&flags != 0 }
func (s standing) percentile() float64    { return float64(s>>16) / 100 }
