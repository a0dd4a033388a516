// Package rust reads Rust for the graph. It describes each file to package
// nominal, which resolves the names, and builds the tree of crates and modules.
//
// No macro is expanded. The body of one that wraps items is parsed as those
// items, and in any other the paths and method calls are picked out of the
// tokens. Without cgo the package is empty.
package rust
