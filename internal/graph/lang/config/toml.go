package config

import (
	"bytes"
	"cmp"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/pelletier/go-toml/v2"
	"github.com/pelletier/go-toml/v2/unstable"

	"github.com/byleave/byleave/internal/graph/lang"
)

// TOML is the [lang.Outliner] of TOML. The decoder says what the keys hold, however
// they were dotted or split over tables. The parser says where they are written.
type TOML struct{}

// Outline implements [lang.Outliner].
func (TOML) Outline(_ string, src []byte) lang.Outline {
	places, err := locateKeys(src)
	if err != nil {
		return lang.Outline{Broken: true}
	}
	var root map[string]any
	if err := toml.Unmarshal(src, &root); err != nil {
		return lang.Outline{Broken: true}
	}
	return outline(lang.LinesOf(src), []*value{tomlValue(root, places)}, "")
}

// tomlValue converts what the decoder gave. Within a list, keys have no places.
func tomlValue(decoded any, places *keyPlaces) *value {
	switch v := decoded.(type) {
	case map[string]any:
		mapping := &value{text: mappingText}
		for _, key := range slices.Sorted(maps.Keys(v)) {
			inner := places.of(key)
			mapping.members = append(mapping.members, member{key: key, value: tomlValue(v[key], inner), place: inner.place})
		}
		slices.SortStableFunc(mapping.members, func(a, b member) int { return cmp.Compare(a.name, b.name) })
		return mapping
	case []any:
		items := make([]*value, len(v))
		for i, item := range v {
			items[i] = tomlValue(item, &keyPlaces{})
		}
		return list("", items)
	case string:
		return str(v)
	case time.Time:
		return &value{text: v.Format(time.RFC3339Nano)}
	}
	return &value{text: fmt.Sprintf("%T %[1]v", decoded)}
}

// keyPlaces is where a key is written, from its first mention to its last, and
// where those within it are.
type keyPlaces struct {
	place
	inner map[string]*keyPlaces
}

func (p *keyPlaces) of(key string) *keyPlaces {
	if p.inner == nil {
		p.inner = map[string]*keyPlaces{}
	}
	if p.inner[key] == nil {
		p.inner[key] = &keyPlaces{}
	}
	return p.inner[key]
}

// A tomlLocator finds the places of one file's keys.
type tomlLocator struct{ src []byte }

func locateKeys(src []byte) (*keyPlaces, error) {
	l := tomlLocator{src: src}
	table := []*keyPlaces{{}} // the root, down to the current table
	var parser unstable.Parser
	parser.Reset(src)
	for parser.NextExpression() {
		var err error
		if n := parser.Expression(); n.Kind == unstable.KeyValue {
			err = l.keyValue(table, n)
		} else {
			table, err = l.heading(table[:1], n)
		}
		if err != nil {
			return nil, err
		}
	}
	return table[0], parser.Error()
}

// heading notes a table's heading, and returns the path to the table.
func (l tomlLocator) heading(root []*keyPlaces, n *unstable.Node) ([]*keyPlaces, error) {
	path, written, err := l.descend(root, n)
	if err != nil {
		return nil, err
	}
	written.start = len(bytes.TrimRight(l.src[:written.start], "[ \t"))
	written.end = len(l.src) - len(bytes.TrimLeft(l.src[written.end:], "] \t"))
	l.mention(path, written)
	return path, nil
}

func (l tomlLocator) keyValue(table []*keyPlaces, n *unstable.Node) error {
	path, written, err := l.descend(table, n)
	if err != nil {
		return err
	}
	written.end = max(written.end, int(n.Raw.Offset+n.Raw.Length))
	l.mention(path, written)
	return l.within(path, n.Value())
}

// within notes the keys of the inline tables in a value.
func (l tomlLocator) within(path []*keyPlaces, n *unstable.Node) error {
	if len(path) > maxDepth {
		return errTooComplex
	}
	for children := n.Children(); children.Next(); {
		var err error
		if child := children.Node(); child.Kind == unstable.KeyValue {
			err = l.keyValue(path, child)
		} else {
			err = l.within(append(slices.Clip(path), &keyPlaces{}), child)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// descend follows the dotted key of n, and returns where that is written.
func (l tomlLocator) descend(from []*keyPlaces, n *unstable.Node) (path []*keyPlaces, written place, err error) {
	path = slices.Clip(from)
	for keys := n.Key(); keys.Next(); {
		key := keys.Node()
		if len(path) == len(from) {
			written.start = int(key.Raw.Offset)
			written.name = written.start
		}
		written.end = int(key.Raw.Offset + key.Raw.Length)
		path = append(path, path[len(path)-1].of(string(key.Data)))
		if len(path) > maxDepth {
			return nil, place{}, errTooComplex
		}
	}
	return path, written, nil
}

// mention stretches each key on a path over one more piece of text.
func (l tomlLocator) mention(path []*keyPlaces, written place) {
	written.start = lang.WithComments(l.src, written.start, "#")
	written.end = lang.WithTrailingComment(l.src, written.end, "#")
	for _, p := range path {
		if p.end == 0 {
			p.place = written
		}
		p.end = max(p.end, written.end)
	}
}
