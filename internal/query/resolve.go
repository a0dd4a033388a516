package query

import (
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/byleave/byleave/internal/checkout"
	"github.com/byleave/byleave/internal/graph"
	"github.com/byleave/byleave/internal/text"
)

const (
	maxName       = 4096 // bytes in a symbol as it is typed
	maxCandidates = 10
)

// resolve returns the file or the symbol that the user means: several only where
// one name in one file has several kinds. A path is tried from the working directory,
// and then from the root, which is how symbols are printed.
func resolve(c *checkout.Checkout, typed string) (*graph.Graph, []graph.Symbol, error) {
	typed = strings.TrimSpace(typed)
	if typed == "" || len(typed) > maxName {
		return nil, nil, errors.New("name one symbol as PATH::Name or Name, or one file")
	}
	g, report, err := c.WorkGraph()
	if err != nil {
		return nil, nil, err
	}
	file, name, qualified := strings.Cut(typed, "::")
	places := []string{path.Clean(filepath.ToSlash(file))}
	if p, err := c.Path(file); err == nil {
		places = slices.Insert(places, 0, path.Clean(p))
	}
	var found, candidates []graph.Symbol
	for _, p := range places {
		switch {
		case found != nil:
		case !qualified:
			found = g.Lookup(p, "")
		case candidates == nil || g.Lookup(p, "") != nil:
			found, candidates = g.Find(p + "::" + name)
		}
	}
	if found == nil && !qualified {
		found, candidates = g.Find(typed)
	}
	switch {
	case g.Err() != nil:
		return nil, nil, g.Err()
	case found == nil:
		return nil, nil, notFound(c, g, report, typed, places, candidates)
	case slices.ContainsFunc(found, func(s graph.Symbol) bool { return s.String() != found[0].String() }):
		return nil, nil, fmt.Errorf("%q names %d symbols; choose one:%s", typed, len(found), candidateList(found))
	}
	return g, found, nil
}

func notFound(c *checkout.Checkout, g *graph.Graph, report graph.Report, typed string, places []string, candidates []graph.Symbol) error {
	for _, p := range places {
		if i := slices.IndexFunc(report.Gaps, func(gap graph.Gap) bool { return gap.Path == p }); i >= 0 {
			return fmt.Errorf("%q is not in the index, and its file could not be read in full: %s", typed, text.Line(report.Gaps[i].Reason))
		}
		info, err := os.Lstat(filepath.Join(c.Repo.Root(), p))
		if err != nil || !filepath.IsLocal(p) || g.Lookup(p, "") != nil {
			continue
		}
		switch language, on := graph.LanguageOf(p); {
		case info.IsDir() && candidates == nil:
			return fmt.Errorf("%q is a directory; name a file in it, or a symbol as PATH::Name", typed)
		case info.IsDir():
		case language == "":
			return fmt.Errorf("%q is %w, so its dependents are unknown; search for its name instead", p, graph.ErrUnsupported)
		case !on:
			return &graph.OffError{Language: language}
		default:
			return fmt.Errorf("%q is not indexed, as it is ignored, vendored, generated or a link; its dependents are unknown", p)
		}
	}
	unread := ""
	if len(report.Unread) > 0 {
		unread = fmt.Sprintf("\nNot read: %s.", report.Unread)
	}
	if candidates == nil {
		candidates = suggestions(g, places)
	}
	if candidates == nil {
		return fmt.Errorf("no symbol or file is named %q; byleave context WORDS searches for one%s", typed, unread)
	}
	return fmt.Errorf("no symbol or file is named %q; the nearest are:%s%s", typed, candidateList(candidates), unread)
}

// suggestions returns the declarations of the file at one of places, or else the
// files elsewhere with the same base name.
func suggestions(g *graph.Graph, places []string) (found []graph.Symbol) {
	for _, p := range places {
		if symbols := g.File(p); len(symbols) > 1 {
			return symbols[1:]
		}
	}
	for s := range g.Symbols() {
		if s.Name == "" && strings.EqualFold(path.Base(s.Path), path.Base(places[0])) {
			found = append(found, s)
		}
	}
	return found
}

func candidateList(symbols []graph.Symbol) string {
	var b strings.Builder
	shown, rest := truncate(Style{}, symbols, maxCandidates)
	for _, s := range shown {
		b.WriteString("\n  " + text.Line(s.String()))
	}
	if rest > 0 {
		b.WriteString("\n  " + Style{}.more(rest))
	}
	return b.String()
}
