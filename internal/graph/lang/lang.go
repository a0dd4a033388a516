// Package lang is what the graph asks of a programming language. Each language
// is one package below this one.
//
// A language works in two steps. Parse sees one file and nothing else, so its
// result is cached by content. Link sees the whole project and turns the names
// that a file mentions into references to declarations. Nothing is built or run.
package lang

// An Outliner reads the symbols of one kind of file. Its methods may be called
// from several goroutines at once.
type Outliner interface {
	// Outline returns a file's declarations with their text, which is all that
	// it takes to tell which of them an edit touches. The hook calls it.
	Outline(path string, src []byte) Outline
}

// A Language is an Outliner whose symbols refer to each other, and so are indexed.
type Language interface {
	Outliner

	// Parse returns what Link needs of a file. The result may depend on the
	// path's extension, and on nothing else but src.
	Parse(path string, src []byte) Unit

	// Link resolves the references in the files p.Files()[i] for each i in
	// dirty, and calls emit once for each, in any order and from any goroutine.
	// A file's references are the same whichever other files are dirty.
	Link(p Project, dirty []int, emit func(file int, refs []Ref))
}

// A Project is the files of one language in one repository. Its methods may be
// called from several goroutines at once.
type Project interface {
	// Files returns the source files, sorted, relative to the root, with slashes.
	Files() []string
	// Unit returns what Parse gave for Files()[i]. It is decoded on first use,
	// so linking one file need not pay for the rest.
	Unit(i int) *Unit
	// Manifests returns the paths of the language's project files, such as
	// go.mod or tsconfig.json. When one changes, every file is linked again.
	Manifests() []string
	// Read returns the content of a source file or a manifest.
	Read(path string) ([]byte, error)
}

// A GapReporter is a [Project] that can be told why the references in one of
// the dirty files could not all be resolved.
type GapReporter interface {
	ReportGap(file int, reason string)
}

// Kind says what sort of thing a declaration is.
type Kind string

// The kinds of declaration.
const (
	Function  Kind = "function"
	Method    Kind = "method"
	Class     Kind = "class"
	Interface Kind = "interface" // also a trait
	Type      Kind = "type"      // a struct, enum, alias or other named type
	Field     Kind = "field"     // also a property or an enum's member
	Variable  Kind = "variable"
	Constant  Kind = "constant"
	Module    Kind = "module"    // a namespace or module that has a body in the file
	Component Kind = "component" // a whole Vue, Svelte or Astro file
	Key       Kind = "key"       // of JSON, YAML or TOML
	Resource  Kind = "resource"  // also a data source
	Block     Kind = "block"     // of Terraform, such as a provider or a moved block
)

// A Decl is one named declaration outside any function body. Declarations of
// one file that share Name and Kind, such as overloads, are one symbol.
type Decl struct {
	Name string // "Verify", "Token.Verify", "Outer.Inner.run"; no package or namespace of the file
	Kind Kind
	// Parent is the index of the declaration that encloses this one in the
	// text, or -1. A parent comes before its children.
	Parent int
	// Start and End are byte offsets. They take in the comment, decorators and
	// modifiers that lead the declaration.
	Start, End int
	// Line and EndLine count from 1. Line is the line of the name.
	Line, EndLine int
	// Test marks test code in a file that is not itself a test.
	Test bool
}

// An Outline is the declarations of one file, in source order.
type Outline struct {
	Shapes []Shape
	// Broken reports a syntax error whose extent is unknown, such as a bracket
	// that is never closed. Any declaration may be hiding behind it.
	Broken bool
	// Unread holds the text of each region that the grammar could not read. Only
	// a declaration whose name is in one can be hiding there.
	Unread []string
}

// A Shape is a declaration with its tokens. Comments and layout are left out,
// except where they have a meaning: compiler directives, and indentation or line
// breaks that change the syntax tree. The tokens of a nested declaration belong
// to that one alone. Two Shapes that are equal but for their Decls, and whose
// members are equal and in the same order, must be the same program.
type Shape struct {
	Decl
	Signature string // what a user of the declaration relies on
	Body      string // all the rest
	// Context is a digest of what gives the declaration its meaning from outside:
	// what encloses it, its position where that gives it a value, and the other
	// statements that bind its name as the file is loaded.
	Context string
	// Writes is a digest of the statements in the file's functions that assign to it.
	Writes string
	// Slot places a member among its parent's own tokens.
	Slot int
}

// A Unit is one parsed file.
type Unit struct {
	Decls []Decl
	// Facts is the language's own encoding of whatever else Link needs.
	Facts string
	// Surface is a digest of all that can change another file's references:
	// the declarations in their order, their types, imports and exports. While
	// no Surface changes, only the edited files are linked again. See [Incremental].
	Surface string
	// Gap says why some of the file could not be read, or is empty.
	Gap string
}

// WholeFile stands in a [Ref] for a file as such: the code outside its
// declarations, or the file as the thing imported.
const WholeFile = -1

// A Ref says that a declaration of the linked file depends on another.
// Repeats are allowed; the graph keeps the most confident.
type Ref struct {
	From       int // index in the linked file's Decls, or WholeFile
	File       int // index in Project.Files
	To         int // index in that file's Decls, or WholeFile
	Relation   Relation
	Confidence Confidence
	Line       int // in the linked file, counting from 1; 0 for the line of From
}

// Relation is the way in which one declaration depends on another.
type Relation uint8

// The relations.
const (
	Calls Relation = iota
	Uses
	Extends
	Implements // also a method that implements or overrides another
	Imports
)

func (r Relation) String() string {
	return [...]string{"calls", "uses", "extends", "implements", "imports"}[r]
}

// MarshalText gives a Relation its name in JSON.
func (r Relation) MarshalText() ([]byte, error) { return []byte(r.String()), nil }

// Confidence is how sure a reference is. Greater is surer.
type Confidence uint8

// The grades of confidence.
const (
	Potential Confidence = iota // by name only
	Likely                      // through an interface or override, or the only candidate
	Confirmed                   // resolved by scope, import or type
)

func (c Confidence) String() string {
	return [...]string{"potential", "likely", "confirmed"}[c]
}

// MarshalText gives a Confidence its name in JSON.
func (c Confidence) MarshalText() ([]byte, error) { return []byte(c.String()), nil }
