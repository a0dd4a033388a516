package collision

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/byleave/byleave/internal/change"
	"github.com/byleave/byleave/internal/git"
	"github.com/byleave/byleave/internal/graph"
	"github.com/byleave/byleave/internal/graph/lang"
	"github.com/byleave/byleave/internal/text"
)

// A meeting is two works side by side. They may have begun at different commits of
// the target, and what lies between those is the work of neither.
type meeting struct {
	repo         *git.Repo
	mine, theirs work
	pairs        []pair
}

// A pair is a file that both change. Its paths differ if one has moved it.
type pair struct {
	origin       string
	mine, theirs *edit
}

func meet(repo *git.Repo, mine, theirs work) meeting {
	m := meeting{repo: repo, mine: mine, theirs: theirs}
	for _, e := range mine {
		if other := theirs.at(e.Path); other != nil {
			m.pairs = append(m.pairs, pair{origin: e.Path, mine: mine.followed(e), theirs: theirs.followed(other)})
		}
	}
	return m
}

// turned returns the meeting as the neighbour sees it.
func (m meeting) turned() meeting {
	turned := meeting{repo: m.repo, mine: m.theirs, theirs: m.mine}
	for _, p := range m.pairs {
		turned.pairs = append(turned.pairs, pair{origin: p.origin, mine: p.theirs, theirs: p.mine})
	}
	return turned
}

// followed returns an edit, or if it deletes a file that the work has only moved, that move.
// As for git, a file has moved if a new one is at least half the same.
func (w work) followed(e *edit) *edit {
	if e.After.Exists() {
		return e
	}
	old, _ := textOf(e.Before)
	found := e
	best := 0.5
	for _, other := range w.mayHaveMoved(e.Path) {
		current, _ := textOf(other.After)
		if share := likeness(old, current); share >= best {
			best = share
			found = &edit{File: &change.File{Path: other.Path, Before: e.Before, After: other.After}}
		}
	}
	return found
}

// mayHaveMoved returns the new files that have an old one's name, and a bounded number of the rest.
func (w work) mayHaveMoved(from string) (created work) {
	const maxRenamed = 100
	renamed := 0
	for _, e := range w {
		switch {
		case !e.Created():
		case path.Base(e.Path) == path.Base(from):
			created = append(created, e)
		case renamed < maxRenamed:
			created = append(created, e)
			renamed++
		}
	}
	return created
}

// likeness returns the share of the longer text that lies in lines which both have.
func likeness(a, b string) float64 {
	lines := map[string]int{}
	for line := range strings.Lines(a) {
		lines[line]++
	}
	shared := 0
	for line := range strings.Lines(b) {
		if lines[line] > 0 {
			lines[line]--
			shared += len(line)
		}
	}
	return float64(shared) / float64(max(len(a), len(b), 1))
}

// textOf returns a file's text, with plain line ends. Where there is no file, it is empty.
func textOf(s change.State) (content string, isText bool) {
	data, err := s.Content()
	if err != nil || s.IsLink() || len(data) > graph.MaxFileSize || text.IsBinary(data) {
		return "", false
	}
	content = text.Clean(data)
	return content, !strings.Contains(content, "\x00")
}

// sameSymbols returns the symbols that both change, unless alike, or one from where the other left it.
func (m meeting) sameSymbols() (found []Collision) {
	for _, p := range m.pairs {
		var differences []map[string]bool
		for _, own := range p.mine.touches() {
			other, touched := touchOf(p.theirs, own.Name)
			if !touched || own.How == other.How && own.How == change.Deletion {
				continue
			}
			if differences == nil {
				differences = p.differences()
			}
			if !slices.ContainsFunc(differences, func(differs map[string]bool) bool { return !differs[own.Name] }) {
				found = append(found, sameSymbol(p.mine.Path, own, fmt.Sprintf("%s here, %s there", done(own.How), done(other.How))))
			}
		}
	}
	return append(found, m.addedTwice()...)
}

// differences compares each side's result with the other's, and with where the other began.
func (p pair) differences() []map[string]bool {
	all := []map[string]bool{differing(p.origin, p.mine.After, p.theirs.After)}
	if !same(p.mine.Before, p.theirs.Before) {
		all = append(all, differing(p.origin, p.mine.After, p.theirs.Before), differing(p.origin, p.mine.Before, p.theirs.After))
	}
	return all
}

// addedTwice returns the names that both add to one Go package, in different files.
func (m meeting) addedTwice() (found []Collision) {
	for _, e := range m.mine {
		moved := slices.ContainsFunc(m.pairs, func(p pair) bool { return p.mine.Path == e.Path && p.origin != e.Path })
		if lang.Of(e.Path) != "go" || moved {
			continue // a file that has moved adds nothing
		}
		for _, other := range m.theirs {
			if lang.Of(other.Path) != "go" || e.Path == other.Path || path.Dir(e.Path) != path.Dir(other.Path) {
				continue
			}
			for _, own := range e.touches() {
				isNew := own.How == change.Addition && len(own.Within) == 1 && own.Name != "init" && own.Name != "_"
				if t, _ := touchOf(other, own.Name); isNew && t.How == change.Addition {
					found = append(found, sameSymbol(e.Path, own, "added here, and there in "+other.Path))
				}
			}
		}
	}
	return found
}

func touchOf(e *edit, name string) (change.Touch, bool) {
	i := slices.IndexFunc(e.touches(), func(t change.Touch) bool { return t.Name == name })
	if i < 0 {
		return change.Touch{}, false
	}
	return e.touches()[i], true
}

func sameSymbol(path string, t change.Touch, why string) Collision {
	return Collision{Kind: SameSymbol, Path: path, Symbol: path + "::" + t.Name, Line: t.Line, Why: why}
}

func done(how change.How) string {
	switch how {
	case change.Addition:
		return "added"
	case change.Deletion:
		return "removed"
	}
	return string(how) + " changed"
}

// conflicts returns the places that git could not merge.
func (m meeting) conflicts() (found []Collision, err error) {
	for _, p := range m.pairs {
		if why := p.wholeConflict(); why != "" {
			found = append(found, Collision{Kind: Conflict, Path: p.mine.Path, Why: why})
			continue
		}
		lines, err := m.conflictLines(p)
		if err != nil {
			return found, err
		}
		for _, line := range lines {
			c := Collision{Kind: Conflict, Path: p.mine.Path, Line: line, Why: "both change these lines"}
			if name := p.mine.SymbolAt(line); name != "" {
				c.Symbol = c.Path + "::" + name
			}
			found = append(found, c)
		}
	}
	return found, nil
}

// settled reports whether there is nothing to merge: the two end alike, or one began where the other ends.
func (p pair) settled() bool {
	return same(p.mine.After, p.theirs.After) || same(p.mine.After, p.theirs.Before) || same(p.mine.Before, p.theirs.After)
}

// movedApart reports whether each side has moved the file, and to another place.
func (p pair) movedApart() bool {
	return p.mine.Path != p.origin && p.theirs.Path != p.origin && p.mine.Path != p.theirs.Path
}

// wholeConflict says why a file cannot be merged line by line, if that is so.
func (p pair) wholeConflict() string {
	notText := func(s change.State) bool {
		_, isText := textOf(s)
		return !isText
	}
	switch {
	case p.movedApart():
		return "moved here from " + p.origin + ", and there to " + p.theirs.Path
	case p.settled():
	case !p.mine.After.Exists():
		return "deleted here, changed there"
	case !p.theirs.After.Exists():
		return "changed here, deleted there"
	case slices.ContainsFunc([]change.State{p.mine.Before, p.mine.After, p.theirs.Before, p.theirs.After}, notText):
		return "both change it, and it is binary or too large to merge"
	}
	return ""
}

// merge carries their change over to our file.
func (m meeting) merge(p pair) (git.MergedText, error) {
	base, _ := textOf(p.theirs.Before)
	ours, _ := textOf(p.mine.After)
	theirs, _ := textOf(p.theirs.After)
	return m.repo.MergeText(base, ours, theirs)
}

// conflictLines returns where the conflicts of a text begin, in our file.
func (m meeting) conflictLines(p pair) (lines []int, err error) {
	if p.settled() {
		return nil, nil
	}
	merged, err := m.merge(p)
	if err != nil || len(merged.Conflicts) == 0 || m.repo.MergesByUnion(p.origin) {
		return nil, err
	}
	if !same(p.mine.Before, p.theirs.Before) {
		// If our change fits into their file, the conflict is theirs with the target.
		back, err := m.merge(pair{mine: p.theirs, theirs: p.mine})
		if err != nil || len(back.Conflicts) == 0 {
			return nil, err
		}
	}
	ours, _ := textOf(p.mine.After)
	alignment := change.Align(ours, merged.Ours)
	for _, at := range merged.Conflicts {
		line, _ := alignment.Origin(at)
		lines = append(lines, line)
	}
	return lines, nil
}
