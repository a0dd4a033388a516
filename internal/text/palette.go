package text

// A Palette colours text if it is true, and otherwise leaves it as it is.
type Palette bool

// Bold is for what the eye should find first.
func (p Palette) Bold(s string) string { return p.paint("1", s) }

// Dim is for what can be skipped.
func (p Palette) Dim(s string) string { return p.paint("2", s) }

// Red is for a block or a removal.
func (p Palette) Red(s string) string { return p.paint("31", s) }

// Green is for a pass or an addition.
func (p Palette) Green(s string) string { return p.paint("32", s) }

// Yellow is for a nudge or a warning.
func (p Palette) Yellow(s string) string { return p.paint("33", s) }

func (p Palette) paint(code, s string) string {
	if !p {
		return s
	}
	return "\x1b[" + code + "m" + s + "\x1b[0m"
}
