package graph

import (
	"bytes"
	"errors"
	"strings"

	"github.com/byleave/byleave/internal/graph/lang"
	"github.com/byleave/byleave/internal/graph/lang/config"
)

// MaxFileSize is the size in bytes of the largest file that is parsed.
const MaxFileSize = 4 << 20

// ErrUnsupported reports a file that is not source code in a known language.
var ErrUnsupported = errors.New("not a source file in a supported language")

// An OffError reports a file in a language that this build lacks.
type OffError struct{ Language string }

func (e *OffError) Error() string {
	return "this byleave was built without cgo and cannot read " + e.Language + ": install one built with CGO_ENABLED=1"
}

// Outline returns the declarations in src, the content of the file at path. It
// needs no index. A file over [MaxFileSize] is Broken, and has none.
func Outline(path string, src []byte) (lang.Outline, error) {
	name := lang.Of(path)
	reader := outliner(name)
	switch {
	case name == "":
		return lang.Outline{}, ErrUnsupported
	case reader == nil:
		return lang.Outline{}, &OffError{Language: name}
	case len(src) > MaxFileSize:
		return lang.Outline{Broken: true}, nil
	}
	text := trimBOM(src)
	outline := reader.Outline(path, text)
	for i := range outline.Shapes {
		s := &outline.Shapes[i]
		s.Start += len(src) - len(text)
		s.End += len(src) - len(text)
		// A string that spans lines is one token, and holds the file's line endings.
		s.Signature = strings.ReplaceAll(s.Signature, "\r\n", "\n")
		s.Body = strings.ReplaceAll(s.Body, "\r\n", "\n")
	}
	return outline, nil
}

// outliner returns the reader of the named language, or nil if this build lacks it.
func outliner(name string) lang.Outliner {
	switch name {
	case "json":
		return config.JSON{}
	case "yaml":
		return config.YAML{}
	case "toml":
		return config.TOML{}
	}
	return parser(name)
}

func trimBOM(src []byte) []byte { return bytes.TrimPrefix(src, []byte("\uFEFF")) }
