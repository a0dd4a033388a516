package lang

import "bytes"

// TooDeepJSON reports whether JSON, which may have comments, nests deeper than a
// parser that recurses should be given. Running out of stack ends a Go program.
func TooDeepJSON(src []byte) bool {
	const maxDepth = 200
	depth := 0
	for len(src) > 0 && depth <= maxDepth {
		first := src[0]
		src = src[1:]
		switch first {
		case '[', '{':
			depth++
		case ']', '}':
			depth--
		case '"':
			src = afterString(src)
		case '/':
			if comment, ok := bytes.CutPrefix(src, []byte("*")); ok {
				_, src, _ = bytes.Cut(comment, []byte("*/"))
			} else {
				_, src, _ = bytes.Cut(src, []byte("\n"))
			}
		}
	}
	return depth > maxDepth
}

func afterString(src []byte) []byte {
	for i := 0; i < len(src); i++ {
		switch src[i] {
		case '\\':
			i++
		case '"':
			return src[i+1:]
		}
	}
	return nil
}
