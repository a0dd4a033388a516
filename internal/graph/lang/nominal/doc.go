// Package nominal resolves names for the languages in which every value has a
// declared, named type: Java, C# and Rust.
//
// A language's package walks a syntax tree and describes it to a [Builder] as
// two kinds of thing. A [Def] introduces a name: a namespace, type, function,
// field or import. An [Expr] mentions one, or says how the type of a value
// follows from others. Local variables are gone by then: each use of one is
// replaced by the Expr that gives its type.
//
// A file is stored in two parts. Its header is the Defs outside function bodies
// with the types that they declare, and is all that another file can see. Linking
// reads every header, settles imports and inheritance in a fixed order, and then
// evaluates the bodies of the files that were asked for. So a file's references
// depend on nothing but its own text and the others' headers.
//
// The standard library is not in the repository, yet values pass through it, as
// in list.get(0).run(). Each language sketches the generic types that matter in
// its own syntax, and a name that the project does not declare is looked up there.
//
// Without cgo the package is empty.
package nominal
