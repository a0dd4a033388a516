package collision

import (
	"encoding/gob"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/byleave/byleave/internal/cache"
	"github.com/byleave/byleave/internal/change"
	"github.com/byleave/byleave/internal/checkout"
	"github.com/byleave/byleave/refs"
)

// The files that [Find] leaves in a work tree's cache.
const (
	surveyFile  = "neighbours"         // a survey
	touchesFile = "neighbours-touches" // its symbols by path, for the hook before an edit
)

// maxAge is how long the hook goes by a survey.
const maxAge = 24 * time.Hour

// A survey is a report, with what each side had changed at the time.
type survey struct {
	Report
	At     time.Time
	Branch string // that the work tree was on
	Self   sighting
	Others []sighting
}

// A sighting is a side's work, without the content.
type sighting struct {
	Neighbour
	Edits []sightedEdit
}

type sightedEdit struct {
	Path          string
	Before, After refs.Entry // what is only on disk has no id
	Stamp         string
	Words         vocabulary
	Touches       []sightedTouch
}

type sightedTouch struct {
	Name string
	How  change.How
}

func (s *survey) omit(format string, args ...any) {
	s.Incomplete = append(s.Incomplete, fmt.Sprintf(format, args...))
}

func record(n Neighbour, w work) sighting {
	n.Files = len(w)
	s := sighting{Neighbour: n}
	for _, e := range w {
		s.Edits = append(s.Edits, sightedEdit{
			Path: e.Path, Before: e.Before.Entry, After: e.After.Entry, Stamp: e.stamp, Words: *e.vocabulary(),
		})
	}
	return s
}

// markTouches notes the symbols that a neighbour's work changes, unless this work tree has them so already.
func (s sighting) markTouches(c *checkout.Checkout, w work) {
	for i, e := range w {
		here := onDisk(c.Repo.Root(), e.Path).After
		if !here.Exists() {
			continue
		}
		touches := e.touches()
		if len(touches) > 0 && !same(here, e.Before) {
			differs := differing(e.Path, here, e.After)
			touches = slices.DeleteFunc(slices.Clone(touches), func(t change.Touch) bool { return !differs[t.Name] })
		}
		for _, t := range touches {
			s.Edits[i].Touches = append(s.Edits[i].Touches, sightedTouch{Name: t.Name, How: t.How})
		}
	}
}

func cachePath(c *checkout.Checkout, file string) string {
	return c.Repo.CachePath(c.Repo.Name(), file)
}

// store leaves the survey for the hook. If that fails, the hook has less to say.
func (s *survey) store(c *checkout.Checkout) {
	if c.ReadOnly {
		return
	}
	s.Branch, _ = c.Repo.Branch()
	s.storeTouches(c)
	if s.Self.Name == "" { // there was nobody to compare with
		_ = os.Remove(cachePath(c, surveyFile))
		return
	}
	var b strings.Builder
	if gob.NewEncoder(&b).Encode(s) == nil {
		_ = cache.Store(cachePath(c, surveyFile), "", b.String())
	}
}

func load(c *checkout.Checkout, path string) (s survey, ok bool) {
	value, ok := cache.Load(path, "")
	ok = ok && gob.NewDecoder(strings.NewReader(value)).Decode(&s) == nil
	return s, ok && c.Now().Sub(s.At) < maxAge
}

// ownSurvey returns the work tree's last survey, unless it has gone to another branch since.
func ownSurvey(c *checkout.Checkout) (survey, bool) {
	s, ok := load(c, cachePath(c, surveyFile))
	if branch, _ := c.Repo.Branch(); !ok || branch != s.Branch {
		return survey{}, false
	}
	return s, true
}

// isThere reports whether a neighbour's work tree or branch still exists.
func (n Neighbour) isThere(c *checkout.Checkout) bool {
	if n.WorkTree == "" {
		tip, _ := c.Repo.Ref("refs/remotes/" + n.Name) // what cannot be read is not there
		return tip != ""
	}
	_, err := os.Lstat(filepath.Join(n.WorkTree, ".git"))
	return err == nil
}

// A Memory is what was last seen of the neighbours.
type Memory struct {
	Report
	At    time.Time
	Paths map[string][]string // that each has changed, by its name
}

// Last returns what [Find] last found, less the neighbours that have gone, and with the files
// that other sessions have begun to change since. A work tree that has not looked yet is
// told what a sibling saw of the other work trees, and of no collision.
func Last(c *checkout.Checkout) Memory {
	s, ok := ownSurvey(c)
	if !ok {
		s = borrowedSurvey(c)
	}
	m := Memory{Report: Report{Incomplete: s.Incomplete}, At: s.At, Paths: map[string][]string{}}
	for _, other := range s.recall(c) {
		m.Neighbours = append(m.Neighbours, other.Neighbour)
		for _, e := range other.work {
			m.Paths[other.Name] = append(m.Paths[other.Name], e.Path)
		}
	}
	m.Collisions = slices.DeleteFunc(s.Collisions, func(found Collision) bool { return m.Paths[found.With] == nil })
	return m
}

func borrowedSurvey(c *checkout.Checkout) (newest survey) {
	trees, _ := os.ReadDir(c.Repo.CacheDir()) // no folder, no survey
	for _, tree := range trees {
		if s, ok := load(c, c.Repo.CachePath(tree.Name(), surveyFile)); ok && s.At.After(newest.At) {
			newest = survey{At: s.At, Others: append(s.Others, s.Self)}
		}
	}
	newest.Others = slices.DeleteFunc(newest.Others, func(s sighting) bool { return s.WorkTree == "" || s.WorkTree == c.Repo.Root() })
	return newest
}
