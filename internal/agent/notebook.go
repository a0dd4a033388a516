package agent

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/tailscale/hujson"
)

// A cellEdit changes one cell of a Jupyter notebook. The other cells keep
// their bytes, though the tool may lay the whole file out anew.
type cellEdit struct {
	id     string // the cell's own, or cell-N for the one at index N
	mode   string // "insert" (after the cell, or first if there is no id), "delete", or else replace
	kind   string // of an inserted cell
	source string
}

func (c cellEdit) apply(text string) (string, bool) {
	body := strings.TrimPrefix(text, bom)
	if book, err := hujson.Parse([]byte(body)); err == nil && c.change(&book) {
		return text[:len(text)-len(body)] + book.String(), true
	}
	return sketch(c.source).apply(text)
}

func (c cellEdit) change(book *hujson.Value) bool {
	found := book.Find("/cells")
	if found == nil {
		return false
	}
	cells, ok := found.Value.(*hujson.Array)
	if !ok {
		return false
	}
	at := c.index(cells.Elements)
	switch {
	case at < 0 && (c.mode != "insert" || c.id != ""):
		return false
	case c.mode == "insert":
		cell := fmt.Sprintf(`{"cell_type": %s, "metadata": {}, "source": %s}`, encode(cmp.Or(c.kind, "code")), encode(c.source))
		cells.Elements = slices.Insert(cells.Elements, at+1, hujson.Value{BeforeExtra: hujson.Extra("\n"), Value: hujson.Literal(cell)})
	case c.mode == "delete":
		cells.Elements = slices.Delete(cells.Elements, at, at+1)
	default:
		source := cells.Elements[at].Find("/source")
		if source == nil {
			return false
		}
		source.Value = hujson.Literal(encode(c.source))
	}
	return true
}

func (c cellEdit) index(cells []hujson.Value) int {
	for i := range cells {
		if id := cells[i].Find("/id"); id != nil {
			if lit, ok := id.Value.(hujson.Literal); ok && lit.String() == c.id {
				return i
			}
		}
	}
	var i int
	if _, err := fmt.Sscanf(c.id, "cell-%d", &i); err != nil || i < 0 || i >= len(cells) {
		return -1
	}
	return i
}
