// Package csharp reads C# for the graph. It describes each file to package
// nominal, which resolves the names. Without cgo the package is empty.
package csharp
