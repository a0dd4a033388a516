//go:build cgo

package graph

import (
	"fmt"
	"runtime"
	"strings"
	"testing"
)

// Names that share a declaration must not each get a copy of it.
func TestOutlineGrowsInProportion(t *testing.T) {
	for _, test := range []struct{ path, form string }{
		{"a.go", "package p\nvar %s = %[1]s\nfunc f() { %[1]s = %[1]s }"},
		{"a.go", "package p\ntype T struct { %s struct{ %[1]s int } }"},
		{"a.ts", "const [%s] = [%[1]s]; [%[1]s] = x"},
		{"a.ts", "let %s"},
		{"a.ts", "enum E { %s }"},
		{"a.py", "%s = %[1]s\nfor %[1]s in x: pass"},
		{"A.java", "class A { @B({%s}) int %[1]s; }"},
		{"A.cs", "class A { [B(%s)] int %[1]s; }"},
		{"a.rs", "enum E { %s }"},
	} {
		allocated := func(count int) uint64 {
			names := make([]string, count)
			for i := range names {
				names[i] = fmt.Sprint("n", i)
			}
			var before, after runtime.MemStats
			runtime.ReadMemStats(&before)
			outline, err := Outline(test.path, fmt.Appendf(nil, test.form, strings.Join(names, ", ")))
			runtime.ReadMemStats(&after)
			if err != nil || outline.Broken || len(outline.Unread) > 0 || len(outline.Shapes) < count {
				t.Fatalf("%q has %d shapes: %v", test.form, len(outline.Shapes), err)
			}
			return after.TotalAlloc - before.TotalAlloc
		}
		if small, large := allocated(1000), allocated(10_000); large > 20*small {
			t.Errorf("%q takes %d bytes for 1,000 names and %d for 10,000", test.form, small, large)
		}
	}
}
