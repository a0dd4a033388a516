package config

import (
	"bytes"
	"errors"
	"io"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"go.yaml.in/yaml/v3"

	"github.com/byleave/byleave/internal/graph/lang"
)

// YAML is the [lang.Outliner] of YAML. The documents of a file share their names.
type YAML struct{}

// Outline implements [lang.Outliner].
func (YAML) Outline(_ string, src []byte) lang.Outline {
	src = withLineFeeds(src)
	if !utf8.Valid(src) || hasRareBreak(src) || hasLongTagPrefix(src) {
		return lang.Outline{Broken: true}
	}
	text, context := withoutVersions(src)
	roots, err := decodeDocuments(text)
	if err != nil {
		return lang.Outline{Broken: true}
	}
	r := yamlReader{src: src, lines: lang.LinesOf(src), anchored: map[*yaml.Node]*value{}, room: maxMerged}
	documents := make([]*value, len(roots))
	for i, root := range roots {
		end := len(src)
		if i+1 < len(roots) {
			end = r.lineStart(roots[i+1].Line)
		}
		if documents[i], err = r.value(root.Content[0], end, 0); err != nil {
			return lang.Outline{Broken: true}
		}
	}
	return outline(r.lines, documents, context)
}

// withoutVersions makes each %YAML directive name the one version that the parser
// takes. It returns the directives too, as they decide what "no" or "010" is.
func withoutVersions(src []byte) (text []byte, directives string) {
	const directive = "%YAML "
	if !bytes.Contains(src, []byte(directive)) {
		return src, ""
	}
	text = bytes.Clone(src)
	var found []string
	for line := range bytes.Lines(text) {
		if version, ok := bytes.CutPrefix(line, []byte(directive)); ok {
			found = append(found, string(bytes.TrimSpace(version)))
			copy(version, bytes.Replace(version, []byte("1.2"), []byte("1.1"), 1))
		}
	}
	return text, lang.Digest(found...)
}

// maxName bounds a key or the prefix of a tag, which a few bytes can repeat.
const maxName = 1024

func hasLongTagPrefix(src []byte) bool {
	for line := range bytes.Lines(src) {
		if len(line) > maxName && bytes.Contains(line, []byte("%TAG")) {
			return true
		}
	}
	return false
}

func decodeDocuments(text []byte) (roots []*yaml.Node, err error) {
	decoder := yaml.NewDecoder(bytes.NewReader(text))
	for {
		root := new(yaml.Node)
		err := decoder.Decode(root)
		if errors.Is(err, io.EOF) {
			return roots, nil
		}
		if err != nil {
			return nil, err
		}
		roots = append(roots, root)
	}
}

// maxMerged bounds the members that the merge keys of one file bring in.
const maxMerged = 200_000

var errOddKey = errors.New("a key is a list, a mapping or has a tag, and so has no name")

type yamlReader struct {
	src      []byte
	lines    lang.Lines
	anchored map[*yaml.Node]*value
	room     int // for merged members

	// The last position that was looked up. Without it a long line would be
	// counted from its start for every key.
	line, column, offset int
}

// value reads a node whose text ends no later than end.
func (r *yamlReader) value(n *yaml.Node, end, depth int) (v *value, err error) {
	if depth > maxDepth {
		return nil, errTooComplex
	}
	switch n.Kind {
	case yaml.AliasNode:
		if r.anchored[n.Alias] == nil { // it lies within what it names
			return nil, errTooComplex
		}
		return r.anchored[n.Alias], nil
	case yaml.MappingNode:
		v, err = r.mapping(n, end, depth+1)
	case yaml.SequenceNode:
		v, err = r.sequence(n, depth+1)
	default:
		v = r.scalar(n)
	}
	if n.Anchor != "" && err == nil {
		v.whole() // now, or a long chain of aliases would recurse through all of them
		r.anchored[n] = v
	}
	return v, err
}

func (r *yamlReader) sequence(n *yaml.Node, depth int) (*value, error) {
	items := make([]*value, len(n.Content))
	for i, item := range n.Content {
		var err error
		if items[i], err = r.value(item, 0, depth); err != nil {
			return nil, err
		}
	}
	return list(explicitTag(n), items), nil
}

// scalar lets quotes come and go only around what every schema reads as text.
func (r *yamlReader) scalar(n *yaml.Node) *value {
	v := str(n.Value)
	switch {
	case n.Style&yaml.TaggedStyle != 0:
		v.text = n.Tag + " " + v.text
	case n.Style == 0 && !isText(n.Value):
		v.text = "plain " + r.bareTag(n) + v.text
	}
	return v
}

// bareTag returns the "!" that makes text of a plain scalar, which the parser drops.
func (r *yamlReader) bareTag(n *yaml.Node) string {
	rest := r.src[r.locate(n):]
	if n.Anchor != "" {
		rest = bytes.TrimSpace(bytes.TrimPrefix(rest, []byte("&"+n.Anchor)))
	}
	if bytes.HasPrefix(rest, []byte("!")) {
		return "!"
	}
	return ""
}

// isText reports whether a plain scalar is a string in both YAML 1.1 and 1.2.
func isText(plain string) bool {
	first, _ := utf8.DecodeRuneInString(plain)
	switch {
	case len(plain) <= len("false") && slices.Contains(yamlWords, strings.ToLower(plain)):
		return false
	case strings.HasPrefix(plain, "./"), strings.HasPrefix(plain, "../"), strings.HasPrefix(plain, "--") && plain != "---":
		return true
	}
	return unicode.IsLetter(first) || strings.ContainsRune("/$^(", first)
}

var yamlWords = []string{"y", "n", "yes", "no", "on", "off", "true", "false", "null"}

func explicitTag(n *yaml.Node) string {
	if n.Style&yaml.TaggedStyle == 0 {
		return ""
	}
	return n.Tag
}

func (r *yamlReader) mapping(n *yaml.Node, end, depth int) (*value, error) {
	members := make([]member, len(n.Content)/2)
	for i := range members {
		at := r.locate(n.Content[2*i])
		members[i].place = place{start: lang.WithComments(r.src, at, "#"), name: at}
	}
	merges := false
	for i := range members {
		m := &members[i]
		m.end = end
		if i+1 < len(members) {
			m.end = members[i+1].start
		}
		m.end = m.name + len(bytes.TrimRight(r.src[m.name:max(m.name, m.end)], " \t\r\n"))
		if err := r.member(m, n.Content[2*i], n.Content[2*i+1], depth); err != nil {
			return nil, err
		}
		merges = merges || m.key == mergeKey
	}
	if merges {
		members = r.merge(members)
	}
	if r.room < 0 {
		return nil, errTooComplex
	}
	return &value{text: explicitTag(n) + mappingText, members: members}, nil
}

func (r *yamlReader) member(m *member, key, content *yaml.Node, depth int) (err error) {
	name := key
	if key.Kind == yaml.AliasNode {
		name = key.Alias
	}
	if tag := explicitTag(name); name.Kind != yaml.ScalarNode || tag != "" && tag != "!!str" && tag != "!!merge" {
		return errOddKey
	}
	if len(name.Value) > maxName {
		return errTooComplex
	}
	m.key = name.Value
	if key.Style != 0 || key.Anchor != "" || key != name || !isText(m.key) {
		if m.form, err = r.form(key, depth); err != nil {
			return err
		}
	}
	m.borrowed = content.Kind == yaml.AliasNode
	m.value, err = r.value(content, m.end, depth)
	return err
}

// form returns what a key is besides its name, or "" if it is sure to be text.
func (r *yamlReader) form(key *yaml.Node, depth int) (string, error) {
	v, err := r.value(key, 0, depth)
	if err != nil || strings.HasPrefix(v.text, `"`) {
		return "", err
	}
	return v.text, nil
}

const mergeKey = "<<"

// merge spells out the merge keys among members. It drops a merged key only where
// every reader does: for one from an earlier mapping of the same merge, or for one
// that is written after it. Otherwise both stay, as a repeated key.
func (r *yamlReader) merge(members []member) (all []member) {
	last := map[string]int{}
	for i, m := range members {
		last[m.key] = i
	}
	for i, m := range members {
		sources := m.value.items
		if len(sources) == 0 {
			sources = []*value{m.value}
		}
		if m.key != mergeKey || slices.ContainsFunc(sources, func(v *value) bool { return !strings.HasSuffix(v.text, mappingText) }) {
			all = append(all, m)
			continue
		}
		from := map[string]int{}
		for j, source := range sources {
			r.room -= 1 + len(source.members)
			if r.room < 0 {
				return nil
			}
			for _, merged := range source.members {
				if first, ok := from[merged.key]; ok && first != j || last[merged.key] > i {
					continue
				}
				from[merged.key] = j
				merged.form = lang.Digest(mergeKey, m.form, tagOf(source), merged.form)
				merged.place = m.place
				merged.borrowed = true
				all = append(all, merged)
			}
		}
	}
	return all
}

func (r *yamlReader) lineStart(line int) int { return r.lines[min(max(line, 1), len(r.lines))-1] }

// locate returns the offset of a node. The parser counts columns in characters.
func (r *yamlReader) locate(n *yaml.Node) int {
	if n.Line != r.line {
		r.line = n.Line
		r.column = 1
		r.offset = r.lineStart(n.Line)
	}
	for ; r.column < n.Column && r.offset < len(r.src); r.column++ {
		_, size := utf8.DecodeRune(r.src[r.offset:])
		r.offset += size
	}
	for ; r.column > max(n.Column, 1); r.column-- {
		_, size := utf8.DecodeLastRune(r.src[:r.offset])
		r.offset -= size
	}
	return r.offset
}
