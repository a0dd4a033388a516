package policy

import "strings"

// A Sieve finds, in one pass over a file, the few rules of a catalogue that
// could match in it. It is an Aho-Corasick automaton over the rules' literals.
type Sieve struct {
	rules  []*Rule
	class  [256]uint16 // bytes that no literal holds share class 0
	width  int         // number of classes
	next   []int32     // by state plus class; a state is a multiple of width, complemented if literals end there
	ending [][]int     // by state over width: the rules whose literals end there
}

// sieveDepth is how much of each literal the automaton holds, which bounds it.
const sieveDepth = 24

// NewSieve returns a sieve over the rules that have a detector.
func NewSieve(rules []*Rule) *Sieve {
	s := &Sieve{width: 1, ending: make([][]int, 1)}
	var literals []string
	for _, r := range rules {
		if r.Detect == nil {
			continue
		}
		literal, _, _ := strings.Cut(r.Detect.Literal, "\n") // the file may end its lines otherwise
		literal = literal[:min(len(literal), sieveDepth)]
		s.rules = append(s.rules, r)
		literals = append(literals, literal)
		for _, b := range []byte(literal) {
			if s.class[b] == 0 {
				s.class[b] = uint16(s.width)
				s.width++
			}
		}
	}
	s.next = make([]int32, s.width)
	for i, literal := range literals {
		state := 0
		for _, b := range []byte(literal) {
			edge := state + int(s.class[b])
			if s.next[edge] == 0 {
				s.next[edge] = int32(len(s.next))
				s.next = append(s.next, make([]int32, s.width)...)
				s.ending = append(s.ending, nil)
			}
			state = int(s.next[edge])
		}
		s.ending[state/s.width] = append(s.ending[state/s.width], i)
	}
	s.link()
	return s
}

// link turns the trie into an automaton: where no literal goes on, a state goes
// wherever its longest proper suffix does.
func (s *Sieve) link() {
	type step struct{ state, suffix int }
	for queue := []step{{}}; len(queue) > 0; queue = queue[1:] {
		at := queue[0]
		if at.suffix != 0 {
			s.ending[at.state/s.width] = append(s.ending[at.state/s.width], s.ending[at.suffix/s.width]...)
		}
		for class := range s.width {
			var fallback int32
			if at.state != 0 {
				fallback = s.next[at.suffix+class]
			}
			if child := s.next[at.state+class]; child != 0 {
				queue = append(queue, step{int(child), int(fallback)})
			} else {
				s.next[at.state+class] = fallback
			}
		}
	}
	for i, state := range s.next {
		if state != 0 && len(s.ending[int(state)/s.width]) > 0 {
			s.next[i] = ^state
		}
	}
}

// Candidates returns, in catalogue order, the rules that could match in data.
func (s *Sieve) Candidates(data []byte) []*Rule {
	hit := make([]bool, len(s.rules))
	mark := func(state int32) {
		for _, i := range s.ending[int(state)/s.width] {
			hit[i] = true
		}
	}
	mark(0) // a regex with no literal is always a candidate
	var state int32
	for _, b := range data {
		state = s.next[state+int32(s.class[b])]
		if state < 0 {
			state = ^state
			mark(state)
		}
	}
	var rules []*Rule
	for i, r := range s.rules {
		if hit[i] {
			rules = append(rules, r)
		}
	}
	return rules
}
