package main

import (
	"maps"
	"slices"
	"strings"
)

// A fact is one thing that the binary shows, such as {"grant --ttl", "takes a value"}.
type fact struct {
	subject, claim string
}

func (f fact) String() string { return f.subject + ": " + f.claim }

// isDemand reports whether f asks something of a caller. A demand may go away,
// but a released subject must not gain one.
func (f fact) isDemand() bool { return f.claim == "null" || strings.HasPrefix(f.claim, "requires ") }

// facts is a set.
type facts map[fact]bool

func (s facts) add(subject, claim string) { s[fact{subject: subject, claim: claim}] = true }

func parseFacts(text string) facts {
	s := facts{}
	for line := range strings.Lines(text) {
		subject, claim, _ := strings.Cut(strings.TrimSpace(line), ": ")
		s.add(subject, claim)
	}
	return s
}

func (s facts) sorted() []fact {
	return slices.SortedFunc(maps.Keys(s), func(a, b fact) int { return strings.Compare(a.String(), b.String()) })
}

func (s facts) String() string {
	var b strings.Builder
	for _, f := range s.sorted() {
		b.WriteString(f.String() + "\n")
	}
	return b.String()
}

// brokenBy lists the offers that current has lost, and the demands that it has added.
func (s facts) brokenBy(current facts) []string {
	var broken []string
	released := map[string]bool{}
	for _, f := range s.sorted() {
		released[f.subject] = true
		if !f.isDemand() && !current[f] {
			broken = append(broken, "lost: "+f.String())
		}
	}
	for _, f := range current.sorted() {
		if f.isDemand() && released[f.subject] && !s[f] {
			broken = append(broken, "new: "+f.String())
		}
	}
	return broken
}
