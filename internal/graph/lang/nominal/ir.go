//go:build cgo

package nominal

import "github.com/byleave/byleave/internal/graph/lang"

// A Sort says what a [Def] is. Sorts combine into the set that a name may mean.
type Sort uint16

// The sorts.
const (
	Namespace Sort = 1 << iota // merged with all others of its full name
	Module                     // a file or block whose names nothing else adds to
	Block                      // holds what is declared inside a function
	Type
	TypeParam
	Alias
	Impl    // adds members and traits to a type from outside it
	Variant // a case of an enum, which may have fields
	Func
	Constructor
	Value // a field, property, constant or variable
	Macro
	Import // brings in one name
	Glob   // brings in all the members of something

	// Types is what a name may mean where a type is expected.
	Types = Namespace | Module | Type | TypeParam | Alias
	// Anything is what an import may name.
	Anything = Types | Variant | Func | Value | Macro
)

// Flags qualify a [Def].
type Flags uint32

// The flags.
const (
	Private      Flags = 1 << iota
	Interface          // also a trait
	Partial            // one of several parts of a type
	Final              // has no subtypes, and in the library no supertypes but those listed
	Abstract           // a function without a body
	Static             // belongs to the type, not to its values
	Variadic           // the last parameter repeats, and has the type of one argument
	Receiver           // the first parameter may be written before the dot
	Overrides          // may override a member of a base class
	Implements         // may implement a member of an interface
	Global             // an import for the whole assembly, a macro at its root, or a module that passes its macros outwards
	Elsewhere          // a module whose body is another file
	Unusual            // compiled only for some other platform or configuration
	Required           // a member that a type must supply, unless it is Incomplete
	Incomplete         // an abstract class
	MustOverride       // says that it overrides or implements a member
	Internal           // is visible only in its package or crate

	local   // declared inside a function
	unknown // declared neither in the project nor in the library
)

// A Def introduces a name, a scope, or both.
type Def struct {
	Sort  Sort
	Flags Flags
	Name  string
	// Type is the type of a value or of a function's result, or what an alias,
	// impl or import stands for. For a module it may name the file.
	Type   *Expr
	Supers []*Expr // supertypes, bounds, or the trait of an impl
	Params []*Expr
	// ParamNames is for a language in which an argument may be passed by name.
	ParamNames []string
	Optional   int // how many of Params have a default

	Parent   *Def
	Children []*Def
	// Whole is the Def that holds the members of this one: the first part of a
	// partial type, the merged namespace, or the file of a module. Otherwise it
	// is the Def itself.
	Whole *Def

	line       int
	decl       int // index in the file's Decls, or lang.WholeFile
	file       *File
	typeParams []*Def
	globs      []*Def
	parts      []*Def // the other parts of a partial type
	impls      []*Def
	members    map[string][]*Def
	ancestors  []*value
	generic    *value
}

func (d *Def) is(f Flags) bool { return d.Flags&f != 0 }

// ours reports whether d is declared in the project.
func (d *Def) ours() bool { return d.file != nil && d.file.index >= 0 }

// An Op says what an [Expr] does.
type Op uint8

// The operations. Each Expr evaluates to a type; a value and its type are not
// told apart.
const (
	Name    Op = iota // Name<TypeArgs>, as a member of X if there is one
	Call              // X.Name<TypeArgs>(Args), where X is optional
	Method            // like Call, with X as the first argument too
	Apply             // a call of the function value X
	New               // a constructor of X with Args; without X, of the expected type
	This              // the enclosing type
	Super             // the base class of the enclosing type
	Root              // the global namespace
	Builtin           // the library's type Name<TypeArgs>
	Lambda            // a function of the parameters Args, giving X
	Param             // has the type that its Lambda, or the Call X, gives it
	Either            // any one of Args
	Part              // the field Name of X, matched against the pattern Args[0]
	Literal           // a value or pattern of the type X that lists all its fields, as the Parts in Args
	Unknown           // a value of which nothing is known

	expect // Args[0], where an X is expected
)

// A Mode qualifies an [Expr].
type Mode uint8

// The modes.
const (
	Silent    Mode = 1 << iota // is implied by the text, and so is no reference
	AnyArgs                    // a call whose arguments are not known
	Unordered                  // a call whose arguments are named, or only counted
	Certain                    // is never guessed by its name alone
	Outside                    // does not see the members or imports of its own scope; with modules, starts an import
)

// An Expr mentions a name, or derives a type from others. Nil is a valid Expr
// whose type is not known.
type Expr struct {
	Op       Op
	Mode     Mode
	Sorts    Sort // what Name may mean
	Relation lang.Relation
	Name     string
	X        *Expr
	Args     []*Expr
	TypeArgs []*Expr
	Labels   []string // the names by which arguments are passed
	Line     int      // by default, the Builder's

	scope *Def
	from  int // the Decl in which it stands

	inBody        bool // not in the header, and so evaluated only for its own file
	started, done bool
	confidence    lang.Confidence
	value         *value
	targets       []hit
}

// A File is one source file while it is being linked.
type File struct {
	Path string
	Root *Def
	// Assembly and Outer are for [Language.Arrange] to set.
	Assembly *Assembly
	Outer    *Def // the module that declares this file as its child

	index int // in the project, or -1 for the library
	defs  []*Def
	exprs []*Expr
	body  string // not yet decoded
}

// An Assembly is the files that are compiled together: a C# project or a crate.
type Assembly struct {
	Root    *Def            // the root module
	Externs map[string]*Def // the root modules of other assemblies, by name
	Usings  []string        // namespaces that every file imports
	Rooted  bool            // an import starts from Root, as in Rust 2015

	globals []*Def
	macros  map[string][]*Def
}
