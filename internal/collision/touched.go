package collision

import (
	"os"
	"slices"

	"github.com/byleave/byleave/internal/cache"
	"github.com/byleave/byleave/internal/change"
	"github.com/byleave/byleave/internal/checkout"
	"github.com/byleave/byleave/internal/judge"
)

// storeTouches writes a table of the symbols that neighbours have changed. Where there
// are none there is no table, so an edit pays only for learning that.
func (s *survey) storeTouches(c *checkout.Checkout) {
	byPath := map[string][]tableRow{}
	for _, other := range s.Others {
		for _, e := range other.Edits {
			if len(e.Touches) > 0 {
				byPath[e.Path] = append(byPath[e.Path], tableRow{Neighbour: other.Neighbour, stamp: e.Stamp, touches: e.Touches})
			}
		}
	}
	if len(byPath) == 0 {
		_ = os.Remove(cachePath(c, touchesFile)) // mostly there is none
		return
	}
	var rows []cache.Row
	for path, list := range byPath {
		var e cache.Encoder
		e.Time(s.At)
		e.Text(s.Branch)
		cache.PutList(&e, list, putRow)
		rows = append(rows, cache.Row{Key: path, Value: e.String()})
	}
	cache.NewTable(cachePath(c, touchesFile), "", rows)
}

// A tableRow is what one neighbour has changed in one file.
type tableRow struct {
	Neighbour
	stamp   string
	touches []sightedTouch
}

func putRow(e *cache.Encoder, r tableRow) {
	e.Text(r.Name)
	e.Text(r.WorkTree)
	e.Text(r.stamp)
	cache.PutList(e, r.touches, func(e *cache.Encoder, t sightedTouch) {
		e.Text(t.Name)
		e.Text(string(t.How))
	})
}

func getRow(d *cache.Decoder) tableRow {
	getTouch := func(d *cache.Decoder) sightedTouch { return sightedTouch{Name: d.Text(), How: change.How(d.Text())} }
	return tableRow{Neighbour: Neighbour{Name: d.Text(), WorkTree: d.Text()}, stamp: d.Text(), touches: cache.GetList(d, getTouch)}
}

// Touched returns the symbols of a file that neighbours had changed when [Find] last
// looked, and have not put back. It starts no process.
func Touched(c *checkout.Checkout, f *change.File) (found []judge.ChangedNearby) {
	for _, row := range rowsFor(c, f.Path) {
		if !row.isThere(c) {
			continue
		}
		if stampOf(row.WorkTree, f.Path) != row.stamp {
			differs := differing(f.Path, f.Before, onDisk(row.WorkTree, f.Path).After)
			row.touches = slices.DeleteFunc(row.touches, func(t sightedTouch) bool { return !differs[t.Name] })
		}
		for _, t := range row.touches {
			found = append(found, judge.ChangedNearby{Neighbour: row.String(), Name: t.Name, How: t.How})
		}
	}
	return found
}

// rowsFor reads the table. One that is missing, damaged or out of date says nothing, until it is written again.
func rowsFor(c *checkout.Checkout, path string) []tableRow {
	table, err := cache.OpenTable(cachePath(c, touchesFile))
	if err != nil {
		return nil
	}
	defer table.Close()
	value, err := table.Get(path)
	if err != nil || value == "" {
		return nil
	}
	d := cache.NewDecoder(value)
	branch, _ := c.Repo.Branch()
	if c.Now().Sub(d.Time()) >= maxAge || d.Text() != branch {
		return nil
	}
	return cache.GetList(d, getRow)
}
