// Package java reads Java for the graph. It describes each file to package
// nominal, which resolves the names. Without cgo the package is empty.
package java
