//go:build cgo

package syntax

import (
	"iter"
	"strings"
)

// Descendants yields every node below n, each before those within it.
func (n Node) Descendants() iter.Seq[Node] {
	return func(yield func(Node) bool) {
		for i := n.index + 1; i < n.data().after; i++ {
			if !yield(Node{n.tree, i}) {
				return
			}
		}
	}
}

// Source returns the text of n's whole file.
func (n Node) Source() string { return n.tree.src }

// NextToken returns the sibling after n, be it only punctuation, but no comment.
func (n Node) NextToken() Node {
	for i := n.data().after; i < n.Parent().data().after; i = n.tree.nodes[i].after {
		if next := n.at(i); !next.IsExtra() {
			return next
		}
	}
	return Node{}
}

// GapBefore returns the spaces and comments between n and the code before it.
func (n Node) GapBefore() string {
	before := n.tokenBefore()
	for before.comment().Exists() {
		before = before.comment().tokenBefore()
	}
	return n.tree.src[min(before.End(), n.Start()):n.Start()]
}

// Indentation returns the spaces before n, and whether they start its line.
func (n Node) Indentation() (spaces string, startsLine bool) {
	before := n.tree.src[:n.Start()]
	rest := strings.TrimRight(before, " \t\f")
	return before[len(rest):], rest == "" || strings.HasSuffix(rest, "\n") || strings.HasSuffix(rest, "\r")
}

func (n Node) isLeaf() bool { return n.data().after == n.index+1 }

// between returns the text from one offset to another, without the space around it.
func (t *Tree) between(start, end int) string {
	return strings.TrimSpace(t.src[start:max(start, end)])
}
