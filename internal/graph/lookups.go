package graph

import (
	"github.com/byleave/byleave/internal/graph/lang"
)

// lookups is what linking one file looked up, as words. It is a string so
// that decoding a record copies nothing.
type lookups string

func encodeLookups(asked lang.Lookups) lookups {
	data := make([]byte, 0, 4*len(asked))
	for l := range asked {
		data = appendWords(data, int(l))
	}
	return lookups(data)
}

func (l lookups) len() int { return len(l) / 4 }

func (l lookups) at(i int) lang.Lookup {
	word := l[4*i:][:4]
	return lang.Lookup(word[0]) | lang.Lookup(word[1])<<8 | lang.Lookup(word[2])<<16 | lang.Lookup(word[3])<<24
}

// A sieve tests the lookups of many files against one set.
type sieve struct {
	wanted lang.Lookups
	likely set // by their low bits, which spares most of the probes of the map
}

const sieveBits = 1 << 16

func newSieve(wanted lang.Lookups) sieve {
	s := sieve{wanted: wanted, likely: make(set, sieveBits/64)}
	for l := range wanted {
		if bit := int(l % sieveBits); !s.likely.has(bit) {
			s.likely.flip(bit)
		}
	}
	return s
}

// catches reports whether any of asked is in the set.
func (s sieve) catches(asked lookups) bool {
	for i := range asked.len() {
		if l := asked.at(i); s.likely.has(int(l%sieveBits)) && s.wanted[l] {
			return true
		}
	}
	return false
}
