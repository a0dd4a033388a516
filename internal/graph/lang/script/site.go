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
}

// Literal is the Text of the [Place] of an object literal.
const Literal = "{}"

type siteKind uint8

const (
	nameSite     siteKind = iota
	localSite             // subject is a variable or a parameter
	callSite              // subject is called with args
	valueSite             // subject is used as a wanted
	classSite             // subject is an instance of a class that must implement wanted
	overrideSite          // subject is a method that stands in for wanted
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
