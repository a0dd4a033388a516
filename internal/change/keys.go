package change

import "strings"

// withoutKeys is [side.without] for a file of keys. One key's text may lie in
// several places, and brings commas and line breaks with it. Those are left out
// everywhere: where they mean something, they touch a key.
func (s *side) withoutKeys(cut func(Symbol) bool) string {
	// cuts[i] is how many more spans start at offset i than end there.
	cuts := make([]int32, len(s.source)+1)
	for _, shape := range s.Shapes {
		if cut(Symbol{shape.Name, shape.Kind}) {
			cuts[shape.Start]++
			cuts[shape.End]--
		}
	}
	var kept strings.Builder
	var open int32
	for i, b := range []byte(s.source) {
		open += cuts[i]
		if open == 0 && strings.IndexByte(" \t\r\n,", b) < 0 {
			kept.WriteByte(b)
		}
	}
	return kept.String()
}
