package query

import (
	"errors"
	"slices"
	"strings"
	"unicode"

	"github.com/byleave/byleave/internal/graph"
	"github.com/byleave/byleave/internal/graph/lang"
	"github.com/byleave/byleave/refs"
)

const (
	minLikeness    = 0.6 // of a symbol's tokens, before and after the commit that renames it
	minRenameBody  = 3   // words; with fewer, a body is like too many others
	maxRenameFiles = 200 // of one commit, searched for a former name
)

// A declaration is a symbol in one version of a file, with its members.
type declaration struct {
	path, name      string
	kind            lang.Kind
	entry           refs.Entry
	signature, body []string // tokens
}

// findFormerName looks, among the symbols that a commit took away, for the one that
// it added under another name.
func (t *history) findFormerName(s *step, deltas []refs.Delta) error {
	var lost, gained []declaration
	for _, d := range deltas {
		if lang.Of(d.Path) != lang.Of(s.path) || d.Path != s.path && len(deltas) > maxRenameFiles {
			continue
		}
		before, err := t.declarationsIn(d.Path, d.Before)
		if err != nil {
			return err
		}
		after, err := t.declarationsIn(d.Path, d.After)
		if err != nil {
			return err
		}
		lost = append(lost, lacking(before, after)...)
		gained = append(gained, lacking(after, before)...)
	}
	i := slices.IndexFunc(gained, func(d declaration) bool { return d.path == s.path && d.name == t.name })
	if i < 0 {
		return nil
	}
	former, likeness := closest(gained[i], lost)
	// Where one symbol became two, or only moved, it lives on in the one most like it.
	if _, best := closest(former, gained); likeness < minLikeness || best > likeness {
		return nil
	}
	s.from = former.path
	s.formerName = former.name
	var err error
	s.before, err = t.versionIn(former.path, former.name, former.entry)
	return err
}

// lacking returns the declarations of some whose names others lacks.
func lacking(some, others []declaration) []declaration {
	names := map[string]bool{}
	for _, d := range others {
		names[d.name] = true
	}
	return slices.DeleteFunc(slices.Clone(some), func(d declaration) bool { return names[d.name] })
}

func closest(d declaration, candidates []declaration) (best declaration, likeness float64) {
	for _, c := range candidates {
		if l := d.likeness(c); l > likeness {
			best = c
			likeness = l
		}
	}
	return best, likeness
}

// likeness goes from 0 to 1, and a little beyond for the same file and the same last name.
func (d declaration) likeness(other declaration) float64 {
	if d.kind != other.kind && (!callable(d.kind) || !callable(other.kind)) {
		return 0
	}
	l := overlap(d.body, other.body)
	if min(len(d.body), len(other.body)) < minRenameBody {
		l = 0
		if d.path == other.path && slices.Equal(d.signature, other.signature) && slices.Equal(d.body, other.body) {
			l = 1
		}
	}
	for _, same := range []bool{d.path == other.path, lang.LastName(d.name) == lang.LastName(other.name)} {
		if same {
			l *= 1.05
		}
	}
	return l * (0.9 + 0.1*overlap(d.signature, other.signature))
}

func callable(k lang.Kind) bool { return k == lang.Function || k == lang.Method }

// overlap returns the share of their pairs of tokens that two texts have in common.
func overlap(a, b []string) float64 {
	pairs := map[[2]string]int{}
	for i := 1; i < len(a); i++ {
		pairs[[2]string{a[i-1], a[i]}]++
	}
	shared := 0
	for i := 1; i < len(b); i++ {
		if pair := [2]string{b[i-1], b[i]}; pairs[pair] > 0 {
			pairs[pair]--
			shared++
		}
	}
	return 2 * float64(shared) / float64(max(len(a)+len(b)-2, 1))
}

func (t *history) declarationsIn(file string, e refs.Entry) ([]declaration, error) {
	if !e.Mode.IsFile() {
		return nil, nil
	}
	blobs, err := t.repo.Blobs(graph.MaxFileSize, e.ID)
	if errors.Is(err, refs.ErrTooLarge) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	outline, err := graph.Outline(file, blobs[0])
	found := make([]declaration, len(outline.Shapes))
	for i, s := range outline.Shapes {
		found[i] = declaration{path: file, name: s.Name, kind: s.Kind, entry: e}
		found[i].signature = tokens(s.Signature, s.Name)
		found[i].body = tokens(s.Body, s.Name)
		for parent := s.Parent; parent >= 0; parent = outline.Shapes[parent].Parent {
			found[parent].body = append(found[parent].body, tokens(s.Signature+" "+s.Body, found[parent].name)...)
		}
	}
	return found, err
}

// tokens returns the words of some code, with one mark for each part of its own name.
func tokens(code, name string) []string {
	own := strings.Split(name, ".")
	found := strings.FieldsFunc(code, func(r rune) bool { return r != '_' && !unicode.IsLetter(r) && !unicode.IsDigit(r) })
	for i, word := range found {
		if slices.Contains(own, word) {
			found[i] = "·"
		}
	}
	return found
}
