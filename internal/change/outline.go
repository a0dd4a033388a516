package change

import (
	"slices"

	"github.com/byleave/byleave/internal/graph/lang"
)

// Unreadable reports whether the change may touch symbols that cannot be seen:
// one side does not parse, or a region that the grammar cannot read differs.
func (f *File) Unreadable() bool {
	if lang.Of(f.Path) == "" || f.Vague {
		return false
	}
	o, err := f.outline()
	if err != nil {
		return true
	}
	return o.before.source != o.after.source && (o.before.Broken || o.after.Broken || !slices.Equal(o.before.Unread, o.after.Unread))
}

// DeclarationsGained returns how many more declarations a symbol has after the
// change than before. Overloads are several declarations of one symbol.
func (f *File) DeclarationsGained(s Symbol) int {
	if f.declarationsGained == nil {
		f.declarationsGained = map[Symbol]int{}
		if o, err := f.outline(); err == nil {
			o.before.count(f.declarationsGained, -1)
			o.after.count(f.declarationsGained, 1)
		}
	}
	return f.declarationsGained[s]
}

func (s *side) count(declarations map[Symbol]int, each int) {
	for _, shape := range s.Shapes {
		declarations[Symbol{Name: shape.Name, Kind: shape.Kind}] += each
	}
}
