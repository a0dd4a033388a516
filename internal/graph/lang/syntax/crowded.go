//go:build cgo

package syntax

import "fmt"

// maxNames bounds the names that one declaration makes in an indexed file. Each
// depends on all that they share, so their references take quadratic room.
const maxNames = 250

// Crowded describes a declaration with too many names as a gap, or returns "".
func Crowded(list []Declaration) string {
	names := 0
	for i := range list {
		if !sharesNode(list, i) {
			names = 0
		}
		names++
		if names > maxNames {
			return crowdedAt(list[i].Node)
		}
	}
	return ""
}

// CrowdedBy is [Crowded] for a grammar that has a kind of node for each name.
func (t *Tree) CrowdedBy(kind string) string {
	names := map[Node]int{}
	for n := range t.Root().Descendants() {
		if n.Kind() != kind {
			continue
		}
		names[n.Parent()]++
		if names[n.Parent()] > maxNames {
			return crowdedAt(n.Parent())
		}
	}
	return ""
}

func crowdedAt(n Node) string {
	return fmt.Sprintf("the declaration at line %d has over %d names", n.Line(), maxNames)
}
