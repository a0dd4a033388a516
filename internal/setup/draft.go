package setup

import (
	"fmt"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/byleave/byleave/internal/policy"
	"github.com/byleave/byleave/internal/text"
)

// A draft is a config that is being edited as text, since encoding the document
// again would lose its layout. Lines keep their numbers while it is open.
type draft struct {
	root  *yaml.Node
	lines []string
	bom   string
	crlf  bool
}

func openDraft(config string) (d *draft, ok bool) {
	var doc yaml.Node
	if yaml.Unmarshal([]byte(text.Clean([]byte(config))), &doc) != nil || len(doc.Content) == 0 {
		return nil, false
	}
	body := strings.TrimPrefix(config, "\uFEFF")
	return &draft{
		root:  doc.Content[0],
		lines: strings.SplitAfter(body, "\n"),
		bom:   strings.TrimSuffix(config, body),
		crlf:  strings.Contains(body, "\r\n"),
	}, true
}

func (d *draft) String() string { return d.bom + strings.Join(d.lines, "") }

// insert adds whole lines after the one with this number.
func (d *draft) insert(after int, added string) {
	if last := d.lines[after-1]; last != "" && !strings.HasSuffix(last, "\n") {
		added = "\n" + added
	}
	if d.crlf {
		added = strings.ReplaceAll(added, "\n", "\r\n")
	}
	d.lines[after-1] += added
}

// insertFlow puts an element first between the brackets or braces of a collection.
func (d *draft) insertFlow(collection *yaml.Node, element string) {
	if len(collection.Content) > 0 {
		element += ", "
	}
	line := []rune(d.lines[collection.Line-1])
	d.lines[collection.Line-1] = string(slices.Insert(line, min(collection.Column, len(line)), []rune(element)...))
}

// prepend puts lines, which come indented by two, first under a top-level key. A
// key that is missing goes before protect, which should stay the last.
func (d *draft) prepend(name, lines string) {
	key, value := member(d.root, name)
	protect, _ := member(d.root, "protect")
	switch {
	case key == nil && protect != nil && protect.Line > 1:
		d.insert(d.above(protect), name+":\n"+lines)
	case key == nil:
		d.insert(len(d.lines), name+":\n"+lines)
	case len(value.Content) == 0:
		d.lines[key.Line-1] = strings.NewReplacer(" []", "", " {}", "").Replace(d.lines[key.Line-1])
		d.insert(key.Line, lines)
	default:
		d.insert(key.Line, indented(lines, value.Column-1))
	}
}

// indented returns lines, which come indented by two, indented by width.
func indented(lines string, width int) string {
	var b strings.Builder
	for line := range strings.Lines(lines) {
		b.WriteString(strings.Repeat(" ", width) + line[2:])
	}
	return b.String()
}

// above returns the last line before a key and the comment that leads to it.
func (d *draft) above(key *yaml.Node) int {
	line := key.Line - 1
	for line > 1 && strings.HasPrefix(d.lines[line-1], "#") {
		line--
	}
	return line
}

// member returns a key of a mapping and its value, or nils.
func member(mapping *yaml.Node, name string) (key, value *yaml.Node) {
	for i := 0; mapping.Kind == yaml.MappingNode && i < len(mapping.Content); i += 2 {
		if mapping.Content[i].Value == name {
			return mapping.Content[i], mapping.Content[i+1]
		}
	}
	return nil, nil
}

// extend returns config with lines first under a top-level key.
func extend(config, key, lines string) (string, error) {
	if lines == "" {
		return config, nil
	}
	return edit(config, key, func(d *draft) { d.prepend(key, lines) })
}

// edit returns config with a change under one key, having read it again to see that it is sound.
func edit(config, key string, change func(*draft)) (string, error) {
	d, ok := openDraft(config)
	if ok {
		change(d)
		config = d.String()
	}
	switch {
	case len(config) > policy.MaxFile:
		return "", fmt.Errorf("%s would be larger than %d bytes; nothing was changed", policy.ConfigPath, policy.MaxFile)
	case !ok || parseConfig(config).ID == "":
		return "", fmt.Errorf("init cannot extend %s as it is laid out in %s; nothing was changed, "+
			"so write it one element a line, with no brackets around them, and try again", key, policy.ConfigPath)
	}
	return config, nil
}
