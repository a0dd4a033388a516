package scope

import "github.com/byleave/byleave/internal/cache"

// Put writes an item to a cache file.
func Put(e *cache.Encoder, it Item) {
	e.Text(it.Path)
	e.Text(it.Symbol)
	e.Text(it.Kind)
	e.Text(it.Rule)
}

// Get reads what [Put] wrote.
func Get(d *cache.Decoder) Item {
	return Item{Path: d.Text(), Symbol: d.Text(), Kind: d.Text(), Rule: d.Text()}
}
