package config

import (
	"bytes"
	"errors"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/tailscale/hujson"

	"github.com/byleave/byleave/internal/graph/lang"
)

// JSON is the [lang.Outliner] of JSON, with or without comments and trailing commas.
type JSON struct{}

// Outline implements [lang.Outliner].
func (JSON) Outline(_ string, src []byte) lang.Outline {
	if len(bytes.TrimSpace(src)) == 0 {
		return lang.Outline{}
	}
	text := withLineFeeds(src)
	root, err := parseJSON(text)
	if err != nil || !bytes.Equal(text, src) && readsOtherwise(src, root) {
		return lang.Outline{Broken: true}
	}
	return outline(lang.LinesOf(text), []*value{root}, "")
}

func parseJSON(src []byte) (*value, error) {
	if lang.TooDeepJSON(src) {
		return nil, errTooComplex
	}
	root, err := hujson.Parse(append(slices.Clip(src), '\n')) // which ends a last comment
	if err != nil {
		return nil, err
	}
	return jsonReader{src: src}.value(root), nil
}

// readsOtherwise reports whether src has another value than root to the readers
// whose comments go on past a lone carriage return.
func readsOtherwise(src []byte, root *value) bool {
	other, err := parseJSON(src)
	return errors.Is(err, errTooComplex) || err == nil && other.whole() != root.whole()
}

type jsonReader struct{ src []byte }

func (r jsonReader) value(v hujson.Value) *value {
	switch v := v.Value.(type) {
	case *hujson.Object:
		mapping := &value{text: mappingText, members: make([]member, len(v.Members))}
		for i, m := range v.Members {
			mapping.members[i] = r.member(m)
		}
		return mapping
	case *hujson.Array:
		items := make([]*value, len(v.Elements))
		for i, element := range v.Elements {
			items[i] = r.value(element)
		}
		return list("", items)
	case hujson.Literal:
		if s, exact := decodeString(v); exact {
			return str(s)
		}
		return &value{text: "literal " + string(v)}
	}
	return &value{}
}

func (r jsonReader) member(m hujson.ObjectMember) member {
	name, _ := m.Name.Value.(hujson.Literal) // the parser takes only strings for names
	key, exact := decodeString(name)
	found := member{key: key, value: r.value(m.Value)}
	found.place = place{
		start: lang.WithComments(r.src, m.Name.StartOffset, "//", "/*", "*"),
		end:   lang.WithTrailingComment(r.src, m.Value.EndOffset, "//"),
		name:  m.Name.StartOffset,
	}
	if !exact {
		found.form = string(name)
	}
	return found
}

// decodeString returns what a string stands for. That is not exact for half a
// surrogate pair or for bytes that are not UTF-8, nor for any other literal.
func decodeString(literal hujson.Literal) (s string, exact bool) {
	switch {
	case literal.Kind() != '"':
		return "", false
	case !bytes.Contains(literal, []byte(`\`)) && utf8.Valid(literal):
		return string(literal[1 : len(literal)-1]), true
	}
	s = literal.String()
	return s, !strings.Contains(s, "\uFFFD")
}
