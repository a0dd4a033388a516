// Package syntax is the tree-sitter layer that all languages but Go share.
//
// Crossing from Go to C costs more than visiting a node, so a file is parsed and
// its tree copied out in a single call. The result is a [Tree]: a slice of nodes
// in source order that holds no C memory and needs no closing. A language walks
// it through [Node], lists the declarations that it finds as [Declaration]s, and
// has [Decls] and [Rules.Outline] turn those into what package lang asks for.
//
// A program may use tree-sitter's Go binding beside this package, at the same
// time too. Without cgo the package is empty.
package syntax
