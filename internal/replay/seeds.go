package main

import (
	"bytes"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/byleave/byleave/internal/graph"
	"github.com/byleave/byleave/internal/graph/lang"
)

// A seedsPart changes one declaration at a time, and none of its users in other files.
type seedsPart struct {
	tally
	next int // in mutations, which take turns
}

func newSeedsPart(o options) part { return &seedsPart{tally: newTally(o)} }

func (p *seedsPart) report(out io.Writer) { p.print(out, "seeded") }

func (p *seedsPart) play(s *scratch, c commit) error {
	known, err := p.faults(s, c, nil)
	if err != nil {
		return err
	}
	sources, err := readSources(s, c.parent, p.language)
	if err != nil {
		return err
	}
	random := randomFor(c)
	for range p.seeds {
		t, ok := p.sow(sources, random)
		if !ok {
			break
		}
		if err := p.try(s, c, t, known); err != nil {
			return err
		}
	}
	return nil
}

// sow applies the next mutation that applies to any declaration.
func (p *seedsPart) sow(sources []*source, random *rand.Rand) (trial, bool) {
	var all []declaration
	for _, src := range sources {
		all = append(all, src.declarations...)
	}
	random.Shuffle(len(all), func(i, j int) { all[i], all[j] = all[j], all[i] })
	for range mutations {
		m := mutations[p.next%len(mutations)]
		p.next++
		for _, d := range all {
			if after := m.apply(d); after != "" && after != d.text && d.namedElsewhere(sources) {
				return d.trial(m.kind, after), true
			}
		}
	}
	return trial{}, false
}

// A source is a file at a commit's parent.
type source struct {
	path, language, text string
	declarations         []declaration // none in a test, or in a generated file
}

type declaration struct {
	*source
	lang.Decl
	owner lang.Kind // of the declaration around it, if any
	word  string    // the last part of its name
	at    int       // the offset of that
}

func readSources(s *scratch, id, language string) (sources []*source, err error) {
	paths, err := s.files(id)
	if err != nil {
		return nil, err
	}
	for _, path := range slices.DeleteFunc(paths, func(path string) bool { return !inLanguage(path, language) }) {
		content, err := os.ReadFile(filepath.Join(s.dir, path))
		if err != nil {
			continue // a link to nothing
		}
		src := &source{path: path, language: language, text: string(content)}
		sources = append(sources, src)
		if !graph.IsTest(path) && !lang.Generated(content) {
			src.outline()
		}
	}
	return sources, nil
}

func (src *source) outline() {
	outline, _ := graph.Outline(src.path, []byte(src.text)) // then there is nothing to change
	lineStarts := []int{0}
	for line := range strings.Lines(src.text) {
		lineStarts = append(lineStarts, lineStarts[len(lineStarts)-1]+len(line))
	}
	for _, shape := range outline.Shapes {
		d := declaration{source: src, Decl: shape.Decl, word: lang.LastName(shape.Name)}
		if shape.Parent >= 0 {
			d.owner = outline.Shapes[shape.Parent].Kind
		}
		start := min(max(lineStarts[d.Line-1], d.Start), d.End)
		found := wordPattern(d.word).FindStringIndex(src.text[start:d.End])
		if found != nil && !d.Test && d.Kind != lang.Module {
			d.at = start + found[0]
			src.declarations = append(src.declarations, d)
		}
	}
}

func wordPattern(word string) *regexp.Regexp {
	return regexp.MustCompile(`\b` + regexp.QuoteMeta(word) + `\b`)
}

// namedElsewhere keeps out the changes that could not matter to another file.
func (d declaration) namedElsewhere(sources []*source) bool {
	words := lang.Vocabulary{d.word: true}
	return slices.ContainsFunc(sources, func(other *source) bool {
		return other != d.source && strings.Contains(other.text, d.word) && words.In([]byte(other.text))
	})
}

func (d declaration) trial(kind, after string) trial {
	e := edit{path: d.path, before: []byte(d.text), after: []byte(after)}
	endLine := d.EndLine + bytes.Count(e.after, []byte("\n")) - bytes.Count(e.before, []byte("\n"))
	inside := func(f fault) bool { return d.isCallable() && f.Path == d.path && f.Line >= d.Line && f.Line <= endLine }
	return trial{kind: kind, subject: d.path + "::" + d.Name, edits: []edit{e}, inside: inside}
}

func (d declaration) isCallable() bool { return d.Kind == lang.Function || d.Kind == lang.Method }
