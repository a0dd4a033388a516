package change

import (
	"slices"
	"strings"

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

// mentions reports whether a source that does not parse may have a symbol's name.
func (s *side) mentions(name string) bool {
	return maybeWide(s.source) || strings.Contains(s.source, strings.Trim(lang.LastName(name), `"`))
}

// maybeWide reports whether text may be UTF-16 or UTF-32, which some compilers
// read, and in which no name can be seen.
func maybeWide(text string) bool { return strings.Contains(text, "\x00") }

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

// SymbolAt returns the name of the innermost symbol around a line of the new file, or "".
func (f *File) SymbolAt(line int) (name string) {
	o, err := f.outline()
	if err != nil {
		return ""
	}
	for _, shape := range o.after.Shapes {
		if shape.Line <= line && line <= shape.EndLine {
			name = shape.Name
		}
	}
	return name
}

// Members returns the simple names of a symbol's members in the old file.
func (f *File) Members(name string) (members []string) {
	o, err := f.outline()
	if err != nil {
		return nil
	}
	for _, shape := range o.before.Shapes {
		if shape.Parent >= 0 && o.before.Shapes[shape.Parent].Name == name {
			members = append(members, lang.LastName(shape.Name))
		}
	}
	return members
}
