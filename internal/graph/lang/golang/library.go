package golang

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strconv"
	"sync"
)

// A library is sketches of standard packages, by import path.
type library map[string]*types.Package

// A sketch declares a part of a package. Each type that it leaves out is unknown, as any foreign one is.
type sketch struct{ path, text string }

// containers are the generic parts of the standard library through which the
// project's own types pass, and would otherwise be lost.
var containers = []sketch{
	{path: "iter", text: `package iter
		type Seq[V any] func(yield func(V) bool)
		type Seq2[K, V any] func(yield func(K, V) bool)
		func Pull[V any](Seq[V]) (func() (V, bool), func())
		func Pull2[K, V any](Seq2[K, V]) (func() (K, V, bool), func())`},
	{path: "slices", text: `package slices; import "iter"
		func All[S ~[]E, E any](S) iter.Seq2[int, E]
		func Backward[S ~[]E, E any](S) iter.Seq2[int, E]
		func Values[S ~[]E, E any](S) iter.Seq[E]
		func Chunk[S ~[]E, E any](S, int) iter.Seq[S]
		func Collect[E any](iter.Seq[E]) []E
		func Sorted[E any](iter.Seq[E]) []E
		func SortedFunc[E any](iter.Seq[E], func(E, E) int) []E
		func Clone[S ~[]E, E any](S) S
		func Compact[S ~[]E, E any](S) S
		func Concat[S ~[]E, E any](...S) S
		func DeleteFunc[S ~[]E, E any](S, func(E) bool) S
		func MaxFunc[S ~[]E, E any](S, func(E, E) int) E
		func MinFunc[S ~[]E, E any](S, func(E, E) int) E`},
	{path: "maps", text: `package maps; import "iter"
		func All[M ~map[K]V, K comparable, V any](M) iter.Seq2[K, V]
		func Keys[M ~map[K]V, K comparable, V any](M) iter.Seq[K]
		func Values[M ~map[K]V, K comparable, V any](M) iter.Seq[V]
		func Clone[M ~map[K]V, K comparable, V any](M) M`},
	{path: "sync/atomic", text: `package atomic
		type Pointer[T any] struct{}
		func (*Pointer[T]) Load() *T
		func (*Pointer[T]) Swap(*T) *T`},
}

// contracts are the standard interfaces that a project's types most often meet, and
// the functions that take them. Only a check has a use for them.
var contracts = []sketch{
	{path: "io", text: `package io
		type Reader interface{ Read([]byte) (int, error) }
		type Writer interface{ Write([]byte) (int, error) }
		type Closer interface{ Close() error }
		type Seeker interface{ Seek(int64, int) (int64, error) }
		type ReaderAt interface{ ReadAt([]byte, int64) (int, error) }
		type WriterAt interface{ WriteAt([]byte, int64) (int, error) }
		type ReaderFrom interface{ ReadFrom(Reader) (int64, error) }
		type WriterTo interface{ WriteTo(Writer) (int64, error) }
		type ReadCloser interface{ Reader; Closer }
		type WriteCloser interface{ Writer; Closer }
		type ReadWriter interface{ Reader; Writer }
		type ReadSeeker interface{ Reader; Seeker }
		type ReadWriteCloser interface{ Reader; Writer; Closer }
		func Copy(Writer, Reader) (int64, error)
		func ReadAll(Reader) ([]byte, error)
		func ReadFull(Reader, []byte) (int, error)
		func WriteString(Writer, string) (int, error)`},
	{path: "bufio", text: `package bufio; import "io"
		func NewReader(io.Reader) unknown
		func NewScanner(io.Reader) unknown
		func NewWriter(io.Writer) unknown`},
	{path: "fmt", text: `package fmt; import "io"
		type Stringer interface{ String() string }
		func Fprint(io.Writer, ...any) (int, error)
		func Fprintf(io.Writer, string, ...any) (int, error)
		func Fprintln(io.Writer, ...any) (int, error)`},
	{path: "sort", text: `package sort
		type Interface interface{ Len() int; Less(int, int) bool; Swap(int, int) }
		func Reverse(Interface) Interface
		func Sort(Interface)
		func Stable(Interface)`},
	{path: "container/heap", text: `package heap; import "sort"
		type Interface interface{ sort.Interface; Push(any); Pop() any }
		func Init(Interface)
		func Pop(Interface) any
		func Push(Interface, any)`},
	{path: "encoding", text: `package encoding
		type TextMarshaler interface{ MarshalText() ([]byte, error) }
		type TextUnmarshaler interface{ UnmarshalText([]byte) error }`},
	{path: "encoding/json", text: `package json
		type Marshaler interface{ MarshalJSON() ([]byte, error) }
		type Unmarshaler interface{ UnmarshalJSON([]byte) error }`},
	{path: "flag", text: `package flag
		type Value interface{ String() string; Set(string) error }
		func Var(Value, string, string)`},
	{path: "net/http", text: `package http
		type Handler interface{ ServeHTTP(ResponseWriter, *Request) }
		type RoundTripper interface{ RoundTrip(*Request) (*Response, error) }
		func Handle(string, Handler)
		func ListenAndServe(string, Handler) error`},
}

var (
	linkingLibrary  = sync.OnceValue(func() library { return newLibrary(containers) })
	checkingLibrary = sync.OnceValue(func() library { return newLibrary(slices.Concat(containers, contracts)) })
)

// requires reports whether one of the library's interfaces has a method of that name.
func (l library) requires(method string) bool {
	for _, pkg := range l {
		for _, name := range pkg.Scope().Names() {
			t := pkg.Scope().Lookup(name).Type()
			if found, _, _ := types.LookupFieldOrMethod(t, false, pkg, method); found != nil && types.IsInterface(t) {
				return true
			}
		}
	}
	return false
}

func newLibrary(sketches []sketch) library {
	l := library{}
	check := func(path, text string) *types.Package {
		fset := token.NewFileSet()
		config := types.Config{Importer: l, Error: func(error) {}}
		pkg, _ := config.Check(path, fset, []*ast.File{parse(fset, hollow{text: []byte(text)}, 0).File}, nil) // a sketch has gaps
		return pkg
	}
	for _, s := range sketches {
		l[s.path] = check(s.path, s.text)
		// A failed import marks the package as partial. That is a write, so it is done before any is shared.
		check("p", "package p; import "+strconv.Quote(s.path))
	}
	return l
}

// Import implements [types.Importer], for [newLibrary].
func (l library) Import(importPath string) (*types.Package, error) { return l[importPath], errForeign }
