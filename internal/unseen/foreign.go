package unseen

import (
	"path"
	"slices"
	"strings"

	"github.com/byleave/byleave/internal/graph"
	"github.com/byleave/byleave/internal/graph/lang"
	"github.com/byleave/byleave/internal/text"
)

// acrossLanguages keeps those places in a file of another language that could mean a target.
func (s *search) acrossLanguages(f *file, t *target, places []int) ([]int, string) {
	switch {
	case f.unread == "":
		return places, "from another language"
	case t.exported:
	case f.language == graph.Template:
		places = slices.DeleteFunc(places, func(at int) bool { return !f.templateSees(t, at) })
	case f.language == "MDX" && !f.has(t.top):
		return nil, ""
	case (t.language == "java" || t.language == "csharp") && !f.isPage() && f.language != "XAML":
		places = s.typedUses(f, t, places)
	}
	if f.language == graph.Template || f.language == "notebook" {
		return places, "in a " + f.language + ", which is not read"
	}
	return places, "in " + f.language + ", which is not read"
}

// templateSees reports whether a place in a page could mean a target. A page sees
// the scripts that it names, and else only the members of the values that it is handed.
func (f *file) templateSees(t *target, at int) bool {
	if t.language == "typescript" && strings.Contains(f.source, path.Base(t.Path)) {
		return true
	}
	return !f.inScript(at) && (t.member || t.templateHelper)
}

// typedUses keeps the places that could mean a target in a language whose types have names.
func (s *search) typedUses(f *file, t *target, places []int) []int {
	if t.language == "java" && f.meansAnother(t) {
		return nil
	}
	owner := lang.LastName(t.owner)
	if !t.member {
		return places
	}
	if t.language == "java" {
		// By custom, a receiver with a capital is a class.
		places = slices.DeleteFunc(places, func(at int) bool {
			receiver := f.receiver(at)
			return startsUpper(receiver) && receiver != strings.ToUpper(receiver) && !strings.HasSuffix(receiver, owner)
		})
	}
	universal := slices.Contains([]string{"tostring", "equals", "hashcode", "gethashcode"}, strings.ToLower(lang.LastName(t.Name)))
	if f.has(owner) || !universal && s.canHold(f.language, t) {
		return places
	}
	return nil
}

// meansAnother reports whether the name of a Java target's class stands for another
// in a file, which imports it from elsewhere or has nothing to do with its package.
func (f *file) meansAnother(t *target) bool {
	for line := range strings.Lines(f.code) {
		imported, ok := strings.CutPrefix(strings.TrimRight(line, "; \n"), "import ")
		if from, named := strings.CutSuffix(imported, "."+t.top); ok && named {
			return lang.LastName(from) != path.Base(path.Dir(t.Path))
		}
	}
	return !t.member && f.has("package") && !f.has(path.Base(path.Dir(t.Path)))
}

// canHold reports whether the code of a language can come by a value that has a
// member: it names the class, one that leads to it, or one that it implements.
func (s *search) canHold(language string, t *target) bool {
	known := s.vocabularyOf(language)
	for user := range s.usersOf(t.Path) {
		if known[stem(user)] {
			return true
		}
	}
	return known[t.top] || slices.ContainsFunc(s.Graph.Dependencies(t.Symbol), func(e graph.Edge) bool {
		return e.Relation == lang.Implements && known[stem(e.To.Path)]
	})
}

// vocabularyOf returns every word in the code of a foreign language.
func (s *search) vocabularyOf(language string) lang.Vocabulary {
	if s.vocabularies[language] == nil {
		s.vocabularies[language] = lang.Vocabulary{}
		for _, file := range s.Paths {
			if graph.ForeignLanguage(file) != language {
				continue
			}
			src, _ := s.disk.Read(file) // it is counted as not read
			for _, word := range wordsOf(codeOf(language, text.Clean(src))) {
				s.vocabularies[language][strings.Clone(word)] = true
			}
		}
	}
	return s.vocabularies[language]
}
