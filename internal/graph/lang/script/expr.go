// Package script resolves names for TypeScript, JavaScript and Python, in which
// modules, classes and functions are all values.
//
// A language's Parse translates a file with a [Builder] into a graph of [Expr]s.
// Lexical scope is settled there and then, so what remains are questions that
// need other files: "the member run of whatever make() from ./tasks returns".
// A type is written as the value that has it. [Link] answers the questions by
// evaluating the graph abstractly, lazily and without regard to control flow: a
// variable holds all that is ever assigned to it.
//
// The part of the graph that a file's exports reach is all that other files can
// see, so its digest is the file's Surface, and it is all that they decode.
//
// Built-in containers are described by a prelude, a few lines in the language
// itself, so the evaluator knows nothing of arrays, promises or dictionaries.
package script

// An Expr describes what some code may evaluate to. Nil means that nothing is
// known. Exprs may form cycles.
type Expr struct {
	Op   Op
	N    int32
	Name string
	Args []*Expr

	id   int32 // its number in the encoding
	file *file // set by decoding
}

// An Op is a form of [Expr]. Each says what it keeps in the other fields.
type Op uint8

// These forms name something, so a use of one refers to a declaration.
const (
	// Binding is a name in scope. Args are all that it is bound to; N has flags.
	Binding Op = iota
	// Decl is the file's declaration N, whose value is any of Args.
	Decl
	// Import is the module with the specifier Name.
	Import
	// Global is a Name that the file does not bind. It is sought in Args[0],
	// in the prelude, in its file's [Ambient], and then among the project's global declarations.
	Global
	// Member is the member Name of Args[0].
	Member
)

// These forms compute a value.
const (
	// Foreign is something from outside the project, such as a number. A Name lists its values: see [Builder.Tag].
	Foreign Op = iota + Member + 1
	// Union is any of Args.
	Union
	// Call is the result of calling or constructing Args[0] with the rest,
	// of which the first N are type arguments.
	Call
	// Await is what the promise Args[0] settles to, or else Args[0]. With a Name,
	// it is that member of Args[0], or else Args[0].
	Await
	// Parameter is the type of parameter N of the function Args[0]. The rest are type arguments.
	Parameter
	// Instance is a value of the type Args[0], with the rest as type arguments.
	Instance
	// ClassOf is the class of the instance Args[0].
	ClassOf
	// Mapped is the type Args[0], with other members required. N says which, from
	// the keys that are the values of Args[1].
	Mapped
	// Tested is the type for which the function Args[0] tests its first argument, if it does.
	Tested
	// TypeVar is a type parameter. Where it is not bound it is Args[0].
	TypeVar
)

// These forms are values in themselves. Their Args are made of parts.
const (
	// Func is a function of parts Result, Param, Rest, Guard, Shape and Generic, which
	// takes at least N arguments.
	Func Op = iota + TypeVar + 1
	// Class is a class or interface of parts Self, Generic, Base and entries.
	Class
	// Object is a literal or a namespace, of parts Base and entries.
	Object
	// Module is a file's exports: entries, and a Base for each star import.
	Module
	// Alias is a named type, of parts Result and Generic.
	Alias
)

// These are the parts. Each holds one Expr. The last three are entries: they
// give the member Name.
const (
	Result Op = iota + Alias + 1
	Param
	Rest
	Guard    // the type for which a function tests its first argument
	Shape    // holds nothing: its Name is a function's [Signature]
	Generic  // a TypeVar, in the order of declaration
	Self     // the TypeVar that stands for the receiver
	Base     // an instance or module whose members are inherited
	Field    // a member of an instance
	Static   // a member of a class, which its instances see too
	Assigned // a member that a method sets, which hides no inherited one
)

// The flags of a [Binding].
const (
	// Linked marks a name that may stand for a declaration or an import.
	Linked = 1 << iota
	// TopLevel marks a name whose value depends on no type parameter.
	TopLevel
	// Typed marks a name with a declared type, which assignments do not change.
	Typed
	// Untested marks a name that may be each of its types wherever it is used, as nothing tells them apart.
	Untested
)

// Required is the flag of an entry that a value of the type, or an heir that is
// not abstract, must supply. A [Generic] has it if it has no default.
const Required = 1

// Plain is the flag of a [Class] that gets no constructor from out of sight, as from a decorator.
const Plain = 1

// The kinds of [Mapped] type, by the members that a value must have.
const (
	NoKeys    = iota
	AllKeys   // even optional ones
	OnlyKeys  // the required ones that are among its keys
	OtherKeys // the required ones that are not
)

// Written is the flag of an [Object] that is a type, and no literal.
const Written = 1

// Probed is the flag of an [Object] that holds a key for which code tests. It says nothing of other keys.
const Probed = 2

// Primitive is the flag of a [Foreign] type that no object has, such as string.
const Primitive = 2

// Joint is the flag of a [Union] of types that a value must all meet.
const Joint = 1

// Unbounded is the flag of a [Union] that may also be anything else. A check knows nothing of it.
const Unbounded = 2

// Names of members that the evaluator gives a meaning.
const (
	Invoke    = "()"            // the function that calling an instance runs
	Init      = "new()"         // a class's constructor
	Whole     = "="             // what a module is as a whole: module.exports
	Starred   = "*"             // an Object that lists all that a star import takes
	AnyName   = ".*"            // every member that is not declared
	Index     = "__index__"     // what a subscript gives; by default Item
	Item      = "__item__"      // what iteration gives
	Awaited   = "__awaited__"   // what awaiting gives
	Keyed     = "{}"            // marks a class whose members are the keys of a dictionary
	Unwrapped = "__unwrapped__" // what a template sees in its place
)

// TypeName returns the name under which a type is exported, in a language where
// a type and a value may share one.
func TypeName(name string) string { return ":" + name }

// Add appends a part to e.
func (e *Expr) Add(part *Expr) { e.Args = append(e.Args, part) }

// Part returns what e's first part of the given form holds.
func (e *Expr) Part(op Op) *Expr {
	for _, p := range e.Args {
		if p.is(op) {
			return p.first()
		}
	}
	return nil
}

func (e *Expr) is(op Op) bool { return e != nil && e.Op == op }

func (e *Expr) first() *Expr {
	if len(e.Args) == 0 {
		return nil
	}
	return e.Args[0]
}

// rest returns the Args after the first.
func (e *Expr) rest() []*Expr { return e.Args[min(1, len(e.Args)):] }
