package lang

// A Checker is a [Language] that can say which references do not work. It knows
// less than a compiler, so a fault counts only beside another version of the
// project that does not have it.
type Checker interface {
	// Check calls emit once for each of files, from any goroutine, with its
	// faults and with those of its references that are seen to work.
	Check(p Project, files []int, emit func(file int, sites []Site))
}

// A Narrower is an [Incremental] for which what can break is not what is affected.
type Narrower interface {
	// Threatened returns the lookups of the references that d may break. The
	// edited files count too, unless it returns nil.
	Threatened(d Diff) Lookups
}

// A Demand is what a [Site] needs in order to work.
type Demand uint8

// The demands.
const (
	Resolves Demand = iota // its name is declared, and visible
	Fits                   // its arguments or values suit what takes them
	Meets                  // its type or literal has all that an interface or type requires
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

	// Fault says why it does not work, or is empty.
	Fault      string
	Confidence Confidence
	// Involves names the declarations whose change could cause the fault, likeliest
	// first. For a name that does not resolve, they are all that it could have meant.
	// With a leading dot, a name is that of a member of any type.
	Involves []string
	// Nearby is like Involves, for what the code around the site uses.
	Nearby []string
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
