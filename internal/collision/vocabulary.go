package collision

import (
	"path"
	"slices"
	"strings"

	"github.com/byleave/byleave/internal/change"
	"github.com/byleave/byleave/internal/graph"
	"github.com/byleave/byleave/internal/graph/lang"
)

// A vocabulary is the names by which an edit could take part in a break. A search for
// breaks costs more than all the rest, and most pairs of works have no name in common.
type vocabulary struct {
	Alters   []string // what others may rely on, and it changes
	Mentions []string // what its new lines may rely on
}

// mayBreak reports whether one work alters a name that another mentions.
func mayBreak(changer, user work) bool {
	altered := map[string]bool{}
	for _, e := range changer {
		for _, name := range e.vocabulary().Alters {
			altered[name] = true
		}
	}
	return len(altered) > 0 && slices.ContainsFunc(user, func(e *edit) bool {
		return slices.ContainsFunc(e.vocabulary().Mentions, func(name string) bool { return altered[name] })
	})
}

func (e *edit) vocabulary() *vocabulary {
	if e.words != nil {
		return e.words
	}
	e.words = new(vocabulary)
	if !graph.Checked(e.Path) {
		return e.words
	}
	before, _ := textOf(e.Before)
	after, _ := textOf(e.After)
	lines := change.Align(before, after)
	mentions := lang.Words(strings.Join(lines.Added, ""))
	alters := e.alteredNames()
	if lang.Of(e.Path) != "go" {
		// An import can give a declaration another name, and an export can take its name away.
		mentions = append(mentions, importedNames(slices.Collect(strings.Lines(after)))...)
		alters = append(alters, importedNames(lines.Removed)...)
		if alters != nil || !e.After.Exists() {
			alters = append(alters, moduleNames(e.Path)...)
		}
	}
	e.words = &vocabulary{Alters: distinct(alters), Mentions: distinct(mentions)}
	return e.words
}

// alteredNames returns the names of the declarations that change in more than a
// function's body, and of the types that hold them.
func (e *edit) alteredNames() (names []string) {
	if e.Created() {
		return nil
	}
	touches, _ := e.Touched() // a file that cannot be outlined explains no break
	added := map[string]bool{}
	for _, t := range touches {
		owner := t.Name[:max(strings.LastIndexByte(t.Name, '.'), 0)]
		added[t.Name] = t.How == change.Addition
		switch {
		case t.How == change.Body && (t.Kind == lang.Function || t.Kind == lang.Method):
			continue
		case t.How == change.Addition && (owner == "" || added[owner]):
			continue
		}
		names = append(names, lang.Words(t.Name)...)
		// A type can meet an interface, and a literal a type, without naming it.
		if t.Kind == lang.Interface {
			names = append(names, e.Members(t.Name)...)
		} else if owner != "" && lang.Of(e.Path) != "go" && t.How == change.Addition {
			names = append(names, e.Members(owner)...)
		}
	}
	return names
}

// importedNames returns the names on those lines that import or export.
func importedNames(lines []string) (names []string) {
	openers := []string{"import", "export", "from", "use", "using", "require", "exports", "as"}
	others := []string{"pub", "crate", "self", "super", "type", "const", "function", "class", "default", "static", "async", "module"}
	for _, line := range lines {
		words := lang.Words(line)
		if slices.ContainsFunc(words, func(word string) bool { return slices.Contains(openers, word) }) {
			names = append(names, words...)
		}
	}
	return slices.DeleteFunc(names, func(word string) bool { return slices.Contains(openers, word) || slices.Contains(others, word) })
}

// moduleNames returns the words by which a file is imported.
func moduleNames(file string) []string {
	stem := strings.TrimSuffix(path.Base(file), path.Ext(file))
	if slices.Contains([]string{"index", "__init__", "mod"}, stem) {
		stem = path.Base(path.Dir(file))
	}
	return lang.Words(stem)
}

func distinct(words []string) []string {
	slices.Sort(words)
	return slices.Compact(words)
}
