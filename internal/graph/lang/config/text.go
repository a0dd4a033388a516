package config

import "bytes"

// withLineFeeds returns src with a line feed for each lone carriage return.
func withLineFeeds(src []byte) []byte {
	if bytes.Count(src, []byte("\r")) == bytes.Count(src, []byte("\r\n")) {
		return src
	}
	text := bytes.Clone(src)
	for i, b := range text {
		if b == '\r' && !bytes.HasPrefix(text[i:], []byte("\r\n")) {
			text[i] = '\n'
		}
	}
	return text
}

// hasRareBreak reports whether text holds a character that ends a line, and so a
// comment, for some readers and not for others.
func hasRareBreak(text []byte) bool {
	return bytes.Contains(text, []byte("\u0085")) || bytes.Contains(text, []byte("\u2028")) || bytes.Contains(text, []byte("\u2029"))
}
