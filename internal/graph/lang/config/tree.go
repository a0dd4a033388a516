// Package config reads the keys of JSON, YAML and TOML files as symbols.
//
// A format turns its text into a tree of values, as the programs that load the
// file would see it: escapes are decoded, and aliases and dotted keys spelled out.
// Each key of a mapping is then a symbol, named by its path. A scalar or a list is
// its key's body. Keys have no references, so the index leaves these files out.
package config

import (
	"encoding/binary"
	"errors"
	"strconv"

	"github.com/byleave/byleave/internal/graph/lang"
)

// A value is a mapping, a list or a scalar. Aliases make values shared.
type value struct {
	// text is equal only for equal values. That of a mapping leaves the members out.
	text    string
	members []member
	items   []*value // of a list
	digest  string   // memoizes whole
}

// mappingText is the text of a plain mapping.
const mappingText = "{}"

// A member is a key with its value.
type member struct {
	key string
	// form is whatever else about the key may matter to a reader, such as its type.
	form  string
	value *value
	place
	// borrowed is set if the value is written elsewhere, and only referred to here.
	borrowed bool
}

// A place is where a member is written, with the comments that lead it.
type place struct {
	start, end int
	name       int // the offset of its key
}

// whole returns a text that is equal only for equal values, members and all.
func (v *value) whole() string {
	if len(v.members) == 0 {
		return v.text
	}
	if v.digest == "" {
		text := appendPart(make([]byte, 0, 256), v.text)
		for _, m := range v.members {
			text = appendPart(text, m.key)
			text = appendPart(text, m.form)
			text = appendPart(text, m.value.whole())
		}
		v.digest = "mapping " + lang.Abridge(string(text))
	}
	return v.digest
}

func list(tag string, items []*value) *value {
	text := appendPart(make([]byte, 0, 256), tag)
	for _, item := range items {
		text = appendPart(text, item.whole())
	}
	return &value{text: "list " + lang.Digest(string(text)), items: items}
}

// appendPart adds a string behind its length, so that no two lists read alike.
func appendPart(text []byte, part string) []byte {
	return append(binary.AppendUvarint(text, uint64(len(part))), part...)
}

// str returns a string. A long one is abridged, as aliases may repeat it.
func str(s string) *value { return &value{text: lang.Abridge(strconv.Quote(s))} }

const (
	maxDepth = 100 // of mappings and lists within each other
	// maxRoom bounds the bytes of an outline, which aliases of aliases multiply.
	maxRoom   = 48 << 20
	shapeSize = 150 // without its name
)

var errTooComplex = errors.New("too deeply nested, or too large with its aliases spelled out")

// An outliner lists the keys of one file.
type outliner struct {
	lines  lang.Lines
	shapes []lang.Shape
	room   int
}

// outline lists the keys of a file's documents. The context bears on all of them.
func outline(lines lang.Lines, documents []*value, context string) lang.Outline {
	o := outliner{lines: lines, shapes: make([]lang.Shape, 0, min(len(lines), 1<<13)), room: maxRoom}
	for i, rivalry := range rivalries(documents) {
		if err := o.add(documents[i], scope{parent: -1, context: lang.Digest(context, rivalry, tagOf(documents[i]))}); err != nil {
			return lang.Outline{Broken: true}
		}
	}
	return lang.Outline{Shapes: o.shapes}
}

// rivalries returns a context for each of the values that go by one name. Readers
// take the first, or the last, or merge them, so each depends on the others being there.
func rivalries(values []*value) []string {
	contexts := make([]string, len(values))
	if len(values) < 2 {
		return contexts
	}
	var texts []string
	for _, v := range values {
		texts = append(texts, v.text)
	}
	all := lang.Digest(texts...)
	for i := range contexts {
		contexts[i] = strconv.Itoa(i) + " of " + all
	}
	return contexts
}

// tagOf returns what sets a mapping apart from a plain one.
func tagOf(v *value) string {
	if v.text == mappingText {
		return ""
	}
	return v.text
}

// A scope is what a mapping hands down to its members.
type scope struct {
	parent, depth int
	prefix        string
	context       string
	borrowed      bool // the members have no text here, and stand at the alias
	alias         int
}

func (o *outliner) add(mapping *value, in scope) error {
	if in.depth > maxDepth {
		return errTooComplex
	}
	repeats := repeatedKeys(mapping.members)
	for i, m := range mapping.members {
		if in.borrowed {
			m.place = place{start: in.alias, end: in.alias, name: in.alias}
		}
		shape := lang.Shape{Body: m.value.text, Context: in.context}
		shape.Decl = lang.Decl{
			Name: in.prefix + lang.QuoteKey(m.key), Kind: lang.Key, Parent: in.parent,
			Start: m.start, End: m.end, Line: o.lines.At(m.name), EndLine: o.lines.At(max(m.end-1, m.name)),
		}
		if m.form != "" || repeats[i] != "" {
			shape.Context = lang.Digest(in.context, m.form, repeats[i])
		}
		o.room -= shapeSize + len(shape.Name) + len(shape.Body)
		if o.room < 0 {
			return errTooComplex
		}
		o.shapes = append(o.shapes, shape)
		if len(m.value.members) == 0 {
			continue
		}
		inner := scope{
			parent: len(o.shapes) - 1, depth: in.depth + 1, prefix: shape.Name + ".", context: shape.Context,
			borrowed: in.borrowed || m.borrowed, alias: m.name,
		}
		if tag := tagOf(m.value); tag != "" {
			inner.context = lang.Digest(shape.Context, tag)
		}
		if err := o.add(m.value, inner); err != nil {
			return err
		}
	}
	return nil
}

// repeatedKeys returns the [rivalries] of the members whose keys repeat, by index.
func repeatedKeys(members []member) map[int]string {
	count := map[string]int{}
	for _, m := range members {
		count[m.key]++
	}
	if len(count) == len(members) {
		return nil
	}
	values := map[string][]*value{}
	indexes := map[string][]int{}
	for i, m := range members {
		values[m.key] = append(values[m.key], m.value)
		indexes[m.key] = append(indexes[m.key], i)
	}
	contexts := map[int]string{}
	for key := range count {
		for i, context := range rivalries(values[key]) {
			contexts[indexes[key][i]] = context
		}
	}
	return contexts
}
