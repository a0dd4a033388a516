package text_test

import (
	"testing"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/encoding/unicode/utf32"

	"github.com/byleave/byleave/internal/text"
)

func TestWideTextIsText(t *testing.T) {
	for want, writer := range map[text.Encoding]encoding.Encoding{
		text.UTF8:    unicode.UTF8,
		text.UTF16LE: unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM),
		text.UTF16BE: unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM),
		text.UTF32LE: utf32.UTF32(utf32.LittleEndian, utf32.IgnoreBOM),
		text.UTF32BE: utf32.UTF32(utf32.BigEndian, utf32.IgnoreBOM),
	} {
		for _, mark := range []string{"", "\uFEFF"} {
			data, err := writer.NewEncoder().Bytes([]byte(mark + "drop 上 😀\r\n"))
			if err != nil {
				t.Fatal(err)
			}
			if got := text.EncodingOf(data); got != want || text.IsBinary(data) || got.Clean(data) != "drop 上 😀\n" {
				t.Errorf("%q is read as %s: %q", data, got, got.Clean(data))
			}
		}
	}
	for _, data := range []string{"\x89PNG\r\n\x1a\n\x00\x00\x00\rIHDR", "a\x00b\x00\x00\x00", "\xff\xfe\x01\x02\x00\x00"} {
		if !text.IsBinary([]byte(data)) {
			t.Errorf("%q is read as text", data)
		}
	}
}

func FuzzDecode(f *testing.F) {
	f.Add("a\x00\x00\xd8", "a\x00\x01\xd8")
	f.Add("a\x00b", "a\x00b\x00")
	f.Add("\xfd\xff", "\x00\xdc")
	f.Fuzz(func(t *testing.T, a, b string) {
		for _, e := range []text.Encoding{text.EncodingOf([]byte(a)), text.UTF16LE, text.UTF32BE} {
			if a != b && e.Decode([]byte(a)) == e.Decode([]byte(b)) {
				t.Errorf("%q and %q are the same in %s", a, b, e)
			}
		}
	})
}
