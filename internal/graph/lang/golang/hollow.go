package golang

import (
	"bytes"
	"sort"
)

// An extent is a range of bytes.
type extent struct{ start, end int }

// bodies returns the insides of the outermost braces that hold code or data: of
// functions, function literals and composite literals. No other file can see what
// is there, and it is most of a file, so it pays to find it without parsing. If the
// braces do not balance, bodies returns nothing.
func bodies(src []byte) []extent {
	var found []extent
	var last []byte  // the text up to the last token
	counted := false // the next literal is an array that takes its length from its elements
	for i := 0; i < len(src); i++ {
		switch src[i] {
		case ' ', '\t', '\r', '\n':
			continue
		case '/', '"', '\'', '`':
			i = skip(src, i)
			continue
		case ']':
			counted = counted || bytes.HasSuffix(last, []byte("..."))
		case '{':
			switch {
			case endsWithWord(last, "struct"), endsWithWord(last, "interface"):
			case counted:
				counted = false
			default:
				end := closingBrace(src, i)
				if end < 0 {
					return nil
				}
				found = append(found, extent{i + 1, end})
				i = end
			}
		}
		last = src[:i+1]
	}
	return found
}

func endsWithWord(text []byte, word string) bool {
	before, ok := bytes.CutSuffix(text, []byte(word))
	if !ok || len(before) == 0 {
		return ok
	}
	c := before[len(before)-1]
	return c != '_' && c < 0x80 && (c < '0' || c > '9') && (c|0x20 < 'a' || c|0x20 > 'z')
}

// closingBrace returns the offset of the brace that matches src[open], or -1.
func closingBrace(src []byte, open int) int {
	depth := 0
	for i := open; i < len(src); i++ {
		switch src[i] {
		case '/', '"', '\'', '`':
			i = skip(src, i)
		case '{':
			depth++
		case '}':
			depth--
			if depth == 0 {
				return i
			}
		}
	}
	return -1
}

// skip returns the offset of the last byte of the comment or quoted text that
// starts at src[i], or i if none does.
func skip(src []byte, i int) int {
	through := func(from int, closer string) int {
		n := bytes.Index(src[from:], []byte(closer))
		if n < 0 {
			return len(src) - 1
		}
		return from + n + len(closer) - 1
	}
	switch quote := src[i]; {
	case quote == '`':
		return through(i+1, "`")
	case quote != '/':
		for i++; i < len(src) && src[i] != quote && src[i] != '\n'; i++ {
			if src[i] == '\\' {
				i++
			}
		}
		return min(i, len(src)-1)
	case bytes.HasPrefix(src[i:], []byte("//")):
		return through(i, "\n")
	case bytes.HasPrefix(src[i:], []byte("/*")):
		return through(i+2, "*/")
	}
	return i
}

// A hollow is a file less some of its bodies.
type hollow struct {
	text []byte
	cuts []cut
}

// A cut says how many bytes and lines of the file are missing up to an offset in
// the hollow text.
type cut struct{ offset, bytes, lines int }

func hollowOut(src []byte, bodies []extent) hollow {
	h := hollow{cuts: make([]cut, 0, len(bodies))}
	size := len(src)
	for _, b := range bodies {
		size -= b.end - b.start
	}
	h.text = make([]byte, 0, size)
	from := 0
	lines := 0
	for _, b := range bodies {
		h.text = append(h.text, src[from:b.start]...)
		from = b.end
		lines = lines + bytes.Count(src[b.start:b.end], []byte("\n"))
		h.cuts = append(h.cuts, cut{offset: len(h.text), bytes: b.end - len(h.text), lines: lines})
	}
	h.text = append(h.text, src[from:]...)
	return h
}

// missing returns what was cut out before an offset.
func (h hollow) missing(offset int) cut {
	n := sort.Search(len(h.cuts), func(i int) bool { return h.cuts[i].offset > offset })
	if n == 0 {
		return cut{}
	}
	return h.cuts[n-1]
}
