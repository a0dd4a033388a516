// Package jsonedit adds values to a JSON file that belongs to someone else, and
// takes them out again.
//
// Edits are splices in the text, so comments, key order, indentation, line
// endings and a byte-order mark all stay. Deleting what was added, last first,
// restores every byte, and removes the objects, arrays and file that were made
// to hold it.
//
// That takes one bit of memory, which is kept in the layout, as most readers of
// these files allow no comments: a container that was found empty gets a blank
// line before its first value, and a blank file gets no final newline. If a
// formatter tidies that away, the cost is that the empty thing goes too.
package jsonedit

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/tailscale/hujson"
)

const space = " \t\r\n"

// A Doc is a JSON object with comments. A path into it is a list of keys, with
// array indexes in decimal.
type Doc struct {
	bom, text string
	exists    bool
	root      hujson.Value // its Value is nil while the text is blank
}

// Parse reads a file's content; nil stands for a file that does not exist.
// Errors name the line.
func Parse(data []byte) (*Doc, error) {
	text := strings.TrimPrefix(string(data), "\ufeff")
	d := &Doc{bom: string(data[:len(data)-len(text)]), exists: data != nil}
	if err := d.load(text); err != nil {
		return nil, err
	}
	if d.root.Value != nil && d.root.Value.Kind() != '{' {
		return nil, d.misfit(&d.root, "the file", "an object")
	}
	return d, nil
}

func (d *Doc) load(text string) (err error) {
	d.text = text
	d.root = hujson.Value{}
	if strings.Trim(text, space) == "" {
		return nil
	}
	// The parser wants even a last comment to end with a newline.
	if d.root, err = hujson.Parse([]byte(text + "\n")); err != nil {
		return errors.New(strings.TrimPrefix(err.Error(), "hujson: "))
	}
	return nil
}

// Bytes returns the file's content, or nil if there should be no file.
func (d *Doc) Bytes() []byte {
	if !d.exists {
		return nil
	}
	return append([]byte{}, d.bom+d.text...)
}

// Get returns the value at path as standard JSON, or nil if there is none.
func (d *Doc) Get(path ...string) json.RawMessage {
	v, rest := d.walk(path)
	if len(rest) > 0 || v.Value == nil {
		return nil
	}
	c := v.Clone()
	c.Minimize()
	return c.Pack()
}

// Keys lists the keys or indexes of the container at path, in order.
func (d *Doc) Keys(path ...string) (keys []string) {
	if v, rest := d.walk(path); len(rest) == 0 {
		for _, it := range items(v) {
			keys = append(keys, it.key)
		}
	}
	return keys
}

// Add puts value at path, unless something is there already.
func (d *Doc) Add(value json.RawMessage, path ...string) error {
	if d.root.Value == nil {
		return d.create(nest(path, value))
	}
	v, rest := d.walk(path)
	if len(rest) == 0 {
		return nil
	}
	if v.Value.Kind() != '{' {
		return d.misfit(v, strings.Join(path[:len(path)-len(rest)], "."), "an object")
	}
	return d.insert(v, string(hujson.String(rest[0]))+": ", nest(rest[1:], value))
}

// Replace puts value in place of the one at path, if there is one.
func (d *Doc) Replace(value json.RawMessage, path ...string) error {
	v, rest := d.walk(path)
	if len(rest) > 0 || v.Value == nil {
		return nil
	}
	return d.load(d.text[:v.StartOffset] + string(value) + d.text[v.EndOffset:])
}

// Append puts value at the end of the array at path.
func (d *Doc) Append(value json.RawMessage, path ...string) error {
	v, rest := d.walk(path)
	if len(rest) > 0 {
		return d.Add(json.RawMessage("["+string(value)+"]"), path...)
	}
	if v.Value.Kind() != '[' {
		return d.misfit(v, strings.Join(path, "."), "an array")
	}
	return d.insert(v, "", value)
}

// Delete removes the value at path, if there is one, along with the containers
// that were made to hold it.
func (d *Doc) Delete(path ...string) error {
	if len(path) == 0 {
		d.exists = d.root.EndOffset == len(d.text)
		return d.load(d.text[:d.root.StartOffset])
	}
	parent, rest := d.walk(path[:len(path)-1])
	all := items(parent)
	i := index(all, path[len(path)-1])
	if len(rest) > 0 || i < 0 {
		return nil
	}
	it := all[i]
	start := d.trimBack(it.start)
	tail := d.text[it.value.EndOffset:]
	head := d.text[:start]
	switch {
	case it.comma:
		tail = string(it.value.AfterExtra) + tail[len(it.value.AfterExtra)+1:]
	case i > 0:
		prev := all[i-1].value
		comma := prev.EndOffset + len(prev.AfterExtra)
		head = head[:comma] + head[comma+1:]
	case strings.Count(d.text[start:it.start], "\n") > 1:
		tail = strings.TrimPrefix(tail, d.eol()+d.indentAt(parent.StartOffset))
	case start == parent.StartOffset+1 && d.trimBack(parent.EndOffset-1) == it.value.EndOffset && !d.commented(parent):
		return d.Delete(path[:len(path)-1]...)
	}
	// What follows must not be drawn up into a comment.
	if endsInLineComment(it.before) && !strings.HasPrefix(strings.TrimLeft(tail, " \t\r"), "\n") {
		head += d.text[start:it.start]
	}
	return d.load(head + tail)
}

// commented reports whether v is the whole file's value and has comments
// around it, which must not go with it.
func (d *Doc) commented(v *hujson.Value) bool {
	return v == &d.root && strings.Trim(string(v.BeforeExtra)+string(v.AfterExtra), space) != ""
}

func endsInLineComment(extra hujson.Extra) bool {
	_, err := hujson.Parse([]byte(strings.TrimRight(string(extra), space) + "0"))
	return err != nil
}

func (d *Doc) create(value json.RawMessage) error {
	text := d.text + d.layout(value, "")
	if !d.exists {
		text += "\n"
	}
	d.exists = true
	return d.load(text)
}

// insert adds an item to a container, after any comments that end it.
func (d *Doc) insert(into *hujson.Value, label string, value json.RawMessage) error {
	at := d.trimBack(into.EndOffset - 1)
	all := items(into)
	head := d.text[:at]
	tail := d.text[at:]
	eol := d.eol()
	outer := d.indentAt(into.StartOffset)
	indent := outer + d.unit()
	if len(all) == 0 {
		return d.load(head + eol + eol + indent + label + d.layout(value, indent) + eol + outer + tail)
	}
	last := all[len(all)-1]
	if bytes.ContainsRune(last.before, '\n') {
		indent = d.indentAt(last.start)
	}
	if last.comma {
		tail = "," + tail
	} else {
		head = head[:last.value.EndOffset] + "," + head[last.value.EndOffset:]
	}
	return d.load(head + eol + indent + label + d.layout(value, indent) + tail)
}

func (d *Doc) layout(value json.RawMessage, indent string) string {
	var b bytes.Buffer
	if err := json.Indent(&b, value, indent, d.unit()); err != nil {
		return string(value) // load reports it
	}
	return strings.ReplaceAll(b.String(), "\n", d.eol())
}

// unit returns one level of the file's indentation.
func (d *Doc) unit() (unit string) {
	if all := items(&d.root); len(all) > 0 {
		unit = d.indentAt(all[0].start)
	}
	return cmp.Or(unit, "  ")
}

func (d *Doc) eol() string {
	if strings.Contains(d.text, "\r\n") {
		return "\r\n"
	}
	return "\n"
}

// indentAt returns the indentation of the line that holds the offset.
func (d *Doc) indentAt(offset int) string {
	line := d.text[strings.LastIndexByte(d.text[:offset], '\n')+1 : offset]
	return line[:len(line)-len(strings.TrimLeft(line, " \t"))]
}

// trimBack moves an offset back over white space.
func (d *Doc) trimBack(offset int) int { return len(strings.TrimRight(d.text[:offset], space)) }

func (d *Doc) misfit(v *hujson.Value, name, want string) error {
	return fmt.Errorf("line %d: %s is not %s", 1+strings.Count(d.text[:v.StartOffset], "\n"), name, want)
}

// walk follows path as far as it leads, and returns the rest of it.
func (d *Doc) walk(path []string) (v *hujson.Value, rest []string) {
	for v = &d.root; len(path) > 0; path = path[1:] {
		all := items(v)
		i := index(all, path[0])
		if i < 0 {
			break
		}
		v = all[i].value
	}
	return v, path
}

// An item is an object's member or an array's element.
type item struct {
	key    string
	before hujson.Extra // the comments and space that lead up to start
	start  int
	value  *hujson.Value
	comma  bool // one follows it
}

func items(v *hujson.Value) (all []item) {
	switch c := v.Value.(type) {
	case *hujson.Object:
		for i := range c.Members {
			m := &c.Members[i]
			all = append(all, item{
				key:    m.Name.Value.(hujson.Literal).String(),
				before: m.Name.BeforeExtra,
				start:  m.Name.StartOffset,
				value:  &m.Value,
				comma:  true,
			})
		}
	case *hujson.Array:
		for i := range c.Elements {
			e := &c.Elements[i]
			all = append(all, item{
				key:    strconv.Itoa(i),
				before: e.BeforeExtra,
				start:  e.StartOffset,
				value:  e,
				comma:  true,
			})
		}
	}
	if n := len(all); n > 0 {
		all[n-1].comma = all[n-1].value.AfterExtra != nil // hujson's sign for a trailing comma
	}
	return all
}

// index finds the last item with the key, which is the one that readers obey.
func index(all []item, key string) int {
	for i, it := range slices.Backward(all) {
		if it.key == key {
			return i
		}
	}
	return -1
}

// nest wraps value in an object for each key.
func nest(keys []string, value json.RawMessage) json.RawMessage {
	for _, key := range slices.Backward(keys) {
		value = fmt.Appendf(nil, "{%s:%s}", []byte(hujson.String(key)), value)
	}
	return value
}
