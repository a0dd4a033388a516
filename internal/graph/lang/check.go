package lang

import (
	"bytes"
	"unicode"
)

// A Checker is a [Language] that can say which references do not work. It knows
// less than a compiler, so a fault counts only beside another version of the
// project that does not have it.
type Checker interface {
	// Check calls emit once for each of the suspect files, from any goroutine, with
	// its faults and with those of its references that are seen to work.
	Check(p Project, suspects Suspects, emit func(file int, sites []Site))
}

// A Narrower is an [Incremental] for which what can break is not what is affected.
type Narrower interface {
	// Threatened returns where in d.After a reference may have been broken.
	Threatened(d Diff) Suspects
}

// Suspects is the code that a change may have broken.
type Suspects struct {
	Files []int
	// Words, unless it is nil, has a word of each declaration in them that may be broken.
	Words Vocabulary
}

// A Vocabulary is a set of identifiers.
type Vocabulary map[string]bool

// In reports whether a text has any of the words. Every text has one of nil.
func (w Vocabulary) In(text []byte) bool {
	if w == nil {
		return true
	}
	separates := func(r rune) bool { return r != '_' && !unicode.IsLetter(r) && !unicode.IsDigit(r) }
	for word := range bytes.FieldsFuncSeq(text, separates) {
		if w[string(word)] {
			return true
		}
	}
	return false
}

// A Demand is what a [Site] needs in order to work.
type Demand uint8

// The demands.
const (
	Resolves Demand = iota // its name is declared, and visible
	Fits                   // its arguments or values suit what takes them
	Meets                  // its type or literal has all that an interface or type requires
	Binds                  // its name is a local one, which a site says only if it works
	Unique                 // it is a declaration, and no other has its name, which a site says only if one does
)

// A Site is one demand that a line makes of other code.
type Site struct {
	Demand Demand
	Line   int
	Name   string // as it is written there
	// Target is the declaration that it relies on, if one is known.
	Target Symbol
	// Types describes what a working site passes to and takes from Target. Two
	// versions can be compared item by item, where neither item is empty.
	Types []string
	// Passed describes the arguments that a working call gives by position, in a
	// language where a parameter can come or go and leave their number right. Where a
	// function stands in for Target, they are its parameters.
	Passed []Argument
	// Parameters names all the parameters of that call's Target.
	Parameters []string

	// Fault says why it does not work, or is empty.
	Fault      string
	Confidence Confidence
	// Module says that the name is that of a module, which may be outside the project.
	Module bool
	// Unbound says that the name lacks an import or a declaration in its own file,
	// whether or not what it meant is still there.
	Unbound bool
	// Involves names the declarations whose change could cause the fault, likeliest
	// first. For a name that does not resolve, they are all that it could have meant.
	// With a leading dot, a name is that of a member of any type.
	Involves []string
	// Nearby is like Involves, for what the code around the site uses.
	Nearby []string
}

// An Argument is some text in a call, with the parameter that takes it.
type Argument struct {
	Text, Parameter string
	Type            string // of the parameter, as in [Site.Types]
}

// A Symbol names a declaration, or without a Name, a file.
type Symbol struct{ Path, Name string }

// String returns "path::Name", or the path of a file.
func (s Symbol) String() string {
	if s.Name == "" {
		return s.Path
	}
	return s.Path + "::" + s.Name
}

// SymbolOf returns the name of a declaration, or of a file for [WholeFile].
func SymbolOf(p Project, file, decl int) Symbol {
	s := Symbol{Path: p.Files()[file]}
	if decls := p.Unit(file).Decls; decl >= 0 && decl < len(decls) {
		s.Name = decls[decl].Name
	}
	return s
}
