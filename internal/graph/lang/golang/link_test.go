package golang_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"golang.org/x/tools/txtar"

	"github.com/byleave/byleave/internal/graph"
	"github.com/byleave/byleave/internal/graph/lang"
)

// Each case is a repository. Its leading comment lists all of its edges, which
// are confirmed unless they say otherwise.
var repositories = map[string]string{
	"methods of one name": `
a.go::A.Run uses a.go::A
a.go::B.Run uses a.go::B
a.go::f uses a.go::A
a.go::f calls a.go::A.Run
a.go::g uses a.go::B
a.go::g uses a.go::B.Run
-- a.go --
package p
type A struct{}
type B struct{}
func (A) Run() {}
func (*B) Run() {}
func f(a A) { a.Run() }
func g(b B) { f := b.Run; f() }
`,
	"fields and embedding": `
a.go::Inner.Get uses a.go::Inner
a.go::Outer extends a.go::Inner
a.go::Holder.O uses a.go::Outer
a.go::h uses a.go::Holder
a.go::f uses a.go::Inner.N
a.go::f calls a.go::Inner.Get
a.go::f uses a.go::Holder.O
a.go::f uses a.go::h
a.go uses a.go::f
-- a.go --
package p
type Inner struct{ N int }
func (Inner) Get() {}
type Outer struct{ *Inner }
type Holder struct{ O Outer }
var h Holder
func f() { h.O.Get(); _ = h.O.N }
var _ = f
`,
	"interfaces": `
a/a.go::Both extends a/a.go::Reader
b/b.go::base.Read uses b/b.go::base
b/b.go::base implements a/a.go::Reader likely
b/b.go::base.Read implements a/a.go::Reader.Read likely
b/b.go::File extends b/b.go::base
b/b.go::File.Close uses b/b.go::File
b/b.go::File implements a/a.go::Reader likely
b/b.go::File implements a/a.go::Both likely
b/b.go::File.Close implements a/a.go::Both.Close likely
b/b.go::Other.Read uses b/b.go::Other
b/b_test.go::mock.Read uses b/b_test.go::mock
b/b_test.go::mock implements a/a.go::Reader likely
b/b_test.go::mock.Read implements a/a.go::Reader.Read likely
-- a/a.go --
package a
type Reader interface{ Read([]byte) }
type Both interface{ Reader; Close() }
type Empty interface{}
-- b/b.go --
package b
type base struct{}
func (*base) Read(p []uint8) {}
type File struct{ base }
func (File) Close() {}
type Other int
func (Other) Read(string) {}
-- b/b_test.go --
package b
type mock int
func (mock) Read([]byte) {}
`,
	"generics": `
a.go::Box.Get uses a.go::Box
a.go::Box.Get uses a.go::Box.v
a.go::Item.Use uses a.go::Item
a.go::Wrap uses a.go::Box
a.go::f uses a.go::Item
a.go::f calls a.go::Wrap
a.go::f calls a.go::Box.Get
a.go::f calls a.go::Item.Use
-- a.go --
package p
type Box[T any] struct{ v T }
func (b *Box[T]) Get() T { return b.v }
type Item int
func (Item) Use() {}
func Wrap[T any]() *Box[T] { return nil }
func f() { Wrap[Item]().Get().Use() }
`,
	"values that pass through other repositories": `
a.go::list uses a.go::T
a.go::ranged uses a.go::list
a.go::ranged uses a.go::T.N
a.go::asserted uses a.go::T
a.go::asserted uses a.go::T.N
a.go::keyed uses a.go::key likely
a.go::cache uses a.go::T
a.go::guessed uses a.go::cache
a.go::guessed uses a.go::T.only likely
a.go::guessed uses a.go::T.both potential
a.go::guessed uses a.go::U.both potential
-- a.go --
package p
import ("slices"; "sync"; "net/http"; "github.com/x/y/v2")
type T struct{ N, only, both int }
type U struct{ both int }
var cache y.Cache[string, *T]
func guessed() { _ = cache.Get().only + cache.Get().both }
var list []T
const key = "k"
func ranged() { for _, t := range slices.Backward(list) { _ = t.N } }
func asserted(p *sync.Pool) { _ = p.Get().(*T).N }
func keyed() { _ = http.Header{key: nil}; y.F().N() }
`,
	"modules, replacements and a workspace": `
app/a.go::f calls app/in/i.go::In
app/a.go::f calls app/nested/n.go::Nested
app/a.go::f calls fork/f.go::Fork
app/a.go::f calls lib/l.go::Lib
-- go.work --
use (
	./app
	./lib // a comment
)
-- app/go.mod --
module "example.com/app/v2"
replace example.com/upstream v1.0.0 => ../fork
-- app/a.go --
package app
import (
	"example.com/app/v2/in"
	"example.com/nested"
	. "example.com/upstream"
	l "example.com/lib"
)
func f() { inner.In(); nested.Nested(); Fork(); l.Lib() }
-- app/in/i.go --
package inner
func In() {}
-- app/nested/go.mod --
module example.com/nested
-- app/nested/n.go --
package nested
func Nested() {}
-- fork/go.mod --
module example.com/fork
-- fork/f.go --
package upstream
func Fork() {}
-- lib/go.mod --
module example.com/lib
-- lib/l.go --
package lib
func Lib() {}
-- old/go.mod --
module example.com/lib
-- old/l.go --
package lib
func Lib() {}
`,
	"every platform": `
a.go::f calls os_unix.go::open
a.go::f calls os_windows.go::open
os_unix.go::open uses os_unix.go::handle
os_unix.go::open uses os_unix.go::handle.fd
os_windows.go::open uses os_windows.go::handle
os_windows.go::open uses os_windows.go::handle.ptr
more_windows.go::g calls os_windows.go::open
debug.go::trace calls a.go::f
gen.go::main calls gen.go::f
-- a.go --
package p
func f() { open() }
-- os_unix.go --
//go:build unix
package p
type handle struct{ fd int }
func open() { _ = handle{}.fd }
-- os_windows.go --
package p
type handle struct{ ptr int }
func open() { _ = handle{}.ptr }
-- more_windows.go --
package p
func g() { open() }
-- debug.go --
// +build debug,!cgo

package p
func trace() { f() }
-- gen.go --
//go:build ignore
package main
func f() {}
func main() { f() }
`,
	"importing what each platform declares": `
main.go::f calls p/p_linux.go::Open
main.go::f calls p/p_windows.go::Open
main.go::f uses p/p_linux.go::File.Fd
main.go::f uses p/p_windows.go::File.Fd
main.go::f calls p/p_windows.go::File.Handle
main.go::f uses p/p_windows.go::Last
main.go::f uses p/p_windows.go::Next
main.go::f uses p/p_windows.go::Spare
main.go::f calls p/p_windows.go::Kind.String
main.go::f uses p/p_windows.go::Mode.Bits
main.go::f uses p/p_windows.go::Modes
main.go::f calls p/p_windows.go::Mode.String
p/p_linux.go::Open uses p/p_linux.go::File
p/p_windows.go::Open uses p/p_windows.go::File
p/p_windows.go::File.Handle uses p/p_windows.go::File
p/p_windows.go::First uses p/p_windows.go::Kind
p/p_windows.go::Kind.String uses p/p_windows.go::Kind
p/p_windows.go::Std uses p/p_windows.go::Mode
p/p_windows.go::Spare uses p/p_windows.go::Mode
p/p_windows.go::Mode.String uses p/p_windows.go::Mode
p/p_windows.go::Modes uses p/p_windows.go::One
p/p_windows.go::Modes uses p/p_windows.go::Mode
-- go.mod --
module m
-- main.go --
package main
import "m/p"
func f() { _ = p.Open().Fd; p.Open().Handle(); p.Next.String(); _ = p.Spare.Bits + p.Last; p.Modes[p.Last].String() }
-- p/p_linux.go --
package p
type File struct{ Fd int }
func Open() File
const First, Same, Zero = 0, 0, 0
var Std int
-- p/p_windows.go --
package p
type File struct{ Fd, Other int }
func Open() File
func (File) Handle()
const ( Same = 1; Last = 2 )
type Kind int
func (Kind) String() string
const ( First Kind = 0; Next )
type Mode struct{ Bits int }
var Spare, Std Mode
func (Mode) String() string
const ( Zero = iota; One = iota )
var Modes [One - 1]Mode
`,
	"what an import's names rest on": `
p/p.go::T.M uses p/p.go::T
p/p.go::Made calls p/p.go::made
p/p.go::made uses p/p.go::T
p/p.go::Row uses p/p.go::width
p/p.go::Row uses p/p.go::T
p/p.go::T.seal uses p/p.go::T
p/p.go::T implements p/p.go::sealed likely
p/p.go::T.seal implements p/p.go::sealed.seal likely
main.go::f uses p/p.go::Made
main.go::f calls p/p.go::T.M
main.go::g uses p/p.go::Row
main.go::g calls p/p.go::T.M
-- go.mod --
module m
-- main.go --
package main
import "m/p"
func f() { p.Made.M() }
func g() { p.Row[0].M() }
-- p/p.go --
package p
type T int
func (T) M() {}
var Made = made()
func made() T
const width = 2
var Row [width]T
type sealed interface{ seal() }
func (T) seal() {}
`,
	"a name declared twice is the first in every build": `
a.go::v uses a.go::t
a.go::f uses a.go::v
b_windows.go::g uses a.go::v
-- a.go --
package p
func t() {}
type t struct{ N int }
var v t
func f() { _ = v.N }
-- b_windows.go --
package p
func g() { _ = v.N }
`,
	"external tests": `
a/export_test.go::Hidden uses a/a.go::hidden
b/b.go::B calls a/a.go::A
a/a_test.go::TestA calls a/a.go::A
a/a_test.go::TestA calls b/b.go::B
a/a_test.go::TestA uses a/export_test.go::Hidden
-- go.mod --
module m
-- a/a.go --
package a
func A() {}
func hidden() {}
-- a/export_test.go --
package a
var Hidden = hidden
-- a/a_test.go --
package a_test
import ("m/a"; "m/b")
func TestA() { a.A(); a.Hidden(); b.B() }
-- b/b.go --
package b
import "m/a"
func B() { a.A() }
`,
	"an import cycle": `
a/a.go::A.B uses b/b.go::B
b/b.go::B.A uses a/a.go::A
-- go.mod --
module m
-- a/a.go --
package a
import "m/b"
type A struct{ B *b.B }
-- b/b.go --
package b
import "m/a"
type B struct{ A *a.A }
`,
	"cgo and assembly": `
a.go::f calls a.go::size
a.go::f calls a.go::fast
-- a.go --
package p
// #include <stdlib.h>
import "C"
func fast(int) int
func size() int { return 1 }
func f() { C.malloc(C.size_t(size())); fast(1) }
`,
	"no go.mod": `
main.go::main calls util/u.go::U
-- main.go --
package main
import "github.com/someone/repo/util"
func main() { util.U() }
-- util/u.go --
package util
func U() {}
`,
}

func TestLink(t *testing.T) {
	for name, text := range repositories {
		t.Run(name, func(t *testing.T) {
			archive := txtar.Parse([]byte(text))
			var paths []string
			for _, f := range archive.Files {
				paths = append(paths, f.Name)
			}
			g, report, err := graph.Build(t.Context(), paths, func(path string) ([]byte, error) {
				return archive.Files[slices.Index(paths, path)].Data, nil
			})
			if err != nil || len(report.Gaps) > 0 {
				t.Fatal(err, report.Gaps)
			}
			want := strings.Split(strings.TrimSpace(string(archive.Comment)), "\n")
			for e := range g.Edges() {
				edge := fmt.Sprint(e.From, " ", e.Relation, " ", e.To)
				if e.Confidence != lang.Confirmed {
					edge += " " + e.Confidence.String()
				}
				if i := slices.Index(want, edge); i >= 0 {
					want = slices.Delete(want, i, i+1)
				} else {
					t.Error("unexpected:", edge)
				}
			}
			for _, edge := range want {
				t.Error("missing:", edge)
			}
		})
	}
}
