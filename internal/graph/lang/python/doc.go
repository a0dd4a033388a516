// Package python reads Python.
//
// One pass over a file's syntax tree finds its declarations, which is all that
// an outline needs. A second translates scopes, imports, annotations and
// expressions for package script, which does the linking; this package tells it
// which file a module's name stands for. Without cgo the package is empty.
package python
