package text

import (
	"bytes"
	"encoding/binary"
	"strings"
	"unicode/utf16"
	"unicode/utf8"
)

// An Encoding is how a file stores its text.
type Encoding string

// The encodings. Whatever is in none of the others counts as UTF-8.
const (
	UTF8    Encoding = "UTF-8"
	UTF16LE Encoding = "UTF-16LE"
	UTF16BE Encoding = "UTF-16BE"
	UTF32LE Encoding = "UTF-32LE"
	UTF32BE Encoding = "UTF-32BE"
)

// SniffSize is how much of a file [EncodingOf] and [IsBinary] look at, as git does.
const SniffSize = 8000

// EncodingOf tells a file's encoding as YAML does: by a byte order mark, or by
// the zeros around ASCII at its start. Text has no NUL character.
func EncodingOf(data []byte) Encoding {
	data = data[:min(len(data), SniffSize)]
	ascii := func(r rune) bool { return r >= ' ' && r < 0x7f || r == '\t' || r == '\n' || r == '\r' }
	for _, e := range []Encoding{UTF32LE, UTF32BE, UTF16LE, UTF16BE} {
		size := e.unitSize()
		marked := len(data) >= size && e.unit(data) == '\uFEFF'
		plain := len(data) >= 2*size && ascii(e.unit(data)) && ascii(e.unit(data[size:]))
		if (marked || plain) && !strings.Contains(e.Decode(data), "\x00") {
			return e
		}
	}
	return UTF8
}

// IsBinary reports whether a file is no text in any [Encoding].
func IsBinary(data []byte) bool {
	return bytes.IndexByte(data[:min(len(data), SniffSize)], 0) >= 0 && EncodingOf(data) == UTF8
}

// Decode returns data as UTF-8, with its byte order mark. Each byte that is part
// of no character becomes two invalid ones, so different files never decode alike.
func (e Encoding) Decode(data []byte) string {
	if e == UTF8 {
		return string(data)
	}
	var b strings.Builder
	for len(data) > 0 {
		r, size := e.next(data)
		if utf8.ValidRune(r) {
			b.WriteRune(r)
		} else {
			for _, c := range data[:size] {
				b.Write([]byte{0xf8 | c>>6, 0x80 | c&0x3f})
			}
		}
		data = data[size:]
	}
	return b.String()
}

// next returns the first character of data, which may be invalid, and its size.
func (e Encoding) next(data []byte) (r rune, size int) {
	size = e.unitSize()
	if len(data) < size {
		return -1, len(data)
	}
	r = e.unit(data)
	if size == 2 && len(data) >= 4 {
		if pair := utf16.DecodeRune(r, e.unit(data[2:])); pair != utf8.RuneError {
			return pair, 4
		}
	}
	return r, size
}

func (e Encoding) unitSize() int {
	if e == UTF32LE || e == UTF32BE {
		return 4
	}
	return 2
}

func (e Encoding) unit(data []byte) rune {
	switch e {
	case UTF16LE:
		return rune(binary.LittleEndian.Uint16(data))
	case UTF16BE:
		return rune(binary.BigEndian.Uint16(data))
	case UTF32LE:
		return rune(binary.LittleEndian.Uint32(data))
	}
	return rune(binary.BigEndian.Uint32(data))
}

// Clean returns a file's text in this encoding, without a byte order mark and
// with Unix line endings.
func (e Encoding) Clean(data []byte) string {
	return strings.ReplaceAll(strings.TrimPrefix(e.Decode(data), "\uFEFF"), "\r\n", "\n")
}

// Clean is [Encoding.Clean] for UTF-8.
func Clean(data []byte) string { return UTF8.Clean(data) }
