package lang

import "strings"

// LastName returns a qualified name without those of the declarations around it.
func LastName(name string) string { return name[strings.LastIndexByte(name, '.')+1:] }

// Blank overwrites text with spaces, and so keeps its offsets and lines.
func Blank(text []byte) {
	for i, b := range text {
		if b != '\n' {
			text[i] = ' '
		}
	}
}
