package change

import "slices"

// SwapsLiterals reports whether a touch only puts strings in place of strings, and
// numbers in place of numbers, in a symbol's body.
func (f *File) SwapsLiterals(t Touch) bool {
	o, err := f.outline()
	if err != nil || t.How != Body {
		return false
	}
	old, oldMembers := o.before.ownWords(f.Path, t.Symbol)
	current, members := o.after.ownWords(f.Path, t.Symbol)
	return slices.Equal(oldMembers, members) && slices.EqualFunc(old, current, func(a, b string) bool {
		return a == b || isLiteral(a) && isLiteral(b) && isString(a) == isString(b)
	})
}
