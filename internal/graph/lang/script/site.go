package script

import "github.com/byleave/byleave/internal/graph/lang"

// A site is a demand that the file makes. They are many, and the index has no use
// for them, so a Builder keeps them only if it is Checking.
type site struct {
	kind siteKind
	at   Place
	// subject is a name, a callee or a value, and wanted is what that must be like.
	subject, wanted *Expr
	args            []Argument
	count           int // of type arguments
}

// Literal is the Text of the [Place] of an object literal.
const Literal = "{}"

type siteKind uint8

const (
	nameSite       siteKind = iota
	keySite                 // subject is a member that a literal gives to the type written beside it
	localSite               // subject is a variable or a parameter
	callSite                // subject is called with args
	valueSite               // subject is used as a wanted
	classSite               // subject is an instance of a class that must implement wanted
	typeSite                // subject is a type that is given count arguments
	overrideSite            // subject is a method that stands in for wanted
	itemSite                // subject is a member that a subscript names, which counts if its holder is [Keyed]
	dictionarySite          // subject is an Object of a literal's keys, which counts if wanted is [Keyed]
)

func (b *Builder) demand(s site) {
	if b.Checking && s.subject != nil && s.subject != b.Foreign {
		b.sites = append(b.sites, s)
	}
}

// Calls notes a call, for [Check].
func (b *Builder) Calls(callee *Expr, args []Argument, at Place) {
	b.demand(site{kind: callSite, at: at, subject: callee, args: args})
}

// Needs notes that a name which the code does not spell out must resolve, for [Check].
func (b *Builder) Needs(name *Expr, at Place) { b.demand(site{kind: nameSite, at: at, subject: name}) }

// Key is [Builder.Match] for a key of a literal that may have none but those of its type.
func (b *Builder) Key(typ *Expr, name string, relation lang.Relation, at Place) *Expr {
	member := b.Member(typ, name)
	b.note(use{expr: member, relation: relation}, at)
	b.demand(site{kind: keySite, at: at, subject: member})
	return member
}

// byName is the N of a [Parameter] that is known by its Name. Only [Builder.Passes] and its like take one.
const byName = -1

// NamedParameter returns the type of a function's parameter, for a demand.
func (b *Builder) NamedParameter(function *Expr, name string) *Expr {
	if function == nil || function == b.Foreign {
		return nil
	}
	e := b.share(Parameter, name, function)
	e.N = byName
	return e
}

// Subscripts notes that a dictionary is asked for the key at a place, for [Check].
func (b *Builder) Subscripts(dictionary *Expr, at Place) {
	if b.Checking && dictionary != nil {
		b.demand(site{kind: itemSite, at: at, subject: b.Member(dictionary, at.Text)})
	}
}

// PassesKeys is [Builder.Passes] for a dictionary, given as an [Object] of its keys.
func (b *Builder) PassesKeys(keys, typ *Expr, at Place) {
	if typ != nil {
		b.demand(site{kind: dictionarySite, at: at, subject: keys, wanted: typ})
	}
}

// Instantiates notes how many arguments a type is given, for [Check].
func (b *Builder) Instantiates(typ *Expr, count int, at Place) {
	b.demand(site{kind: typeSite, at: at, subject: typ, count: count})
}

// Passes notes that a value stands where one of some type is expected, for [Check].
func (b *Builder) Passes(value, typ *Expr, at Place) {
	if typ != nil {
		b.demand(site{kind: valueSite, at: at, subject: value, wanted: typ})
	}
}

// Implements notes that a class must have all the [Required] members of a type, for [Check].
func (b *Builder) Implements(class, typ *Expr, at Place) {
	if b.Checking {
		b.demand(site{kind: classSite, at: at, subject: b.New(Instance, class), wanted: typ})
	}
}

// Overrides notes that a method must take the calls that another does, for [Check].
func (b *Builder) Overrides(method, inherited *Expr, at Place) {
	if inherited != nil {
		b.demand(site{kind: overrideSite, at: at, subject: method, wanted: inherited})
	}
}

// A detailed is a project in which some files have been translated with their sites.
type detailed struct {
	lang.Project
	units []*lang.Unit // nil for the others
}

func (p detailed) Unit(i int) *lang.Unit {
	if p.units[i] != nil {
		return p.units[i]
	}
	return p.Project.Unit(i)
}
