package golang

import (
	"go/build/constraint"
	"path"
	"slices"
	"strings"
)

// platforms lists Go's ports. The first is the one preferred wherever a name has
// a declaration for each, so that the graph does not depend on the host.
var platforms = [...]struct{ os, arch string }{
	{"linux", "amd64"}, {"darwin", "arm64"}, {"windows", "amd64"}, {"linux", "arm64"}, {"linux", "386"},
	{"linux", "arm"}, {"linux", "loong64"}, {"linux", "mips"}, {"linux", "mipsle"}, {"linux", "mips64"},
	{"linux", "mips64le"}, {"linux", "ppc64"}, {"linux", "ppc64le"}, {"linux", "riscv64"}, {"linux", "s390x"},
	{"darwin", "amd64"}, {"windows", "386"}, {"windows", "arm64"}, {"freebsd", "amd64"}, {"freebsd", "386"},
	{"freebsd", "arm"}, {"freebsd", "arm64"}, {"freebsd", "riscv64"}, {"netbsd", "amd64"}, {"netbsd", "386"},
	{"netbsd", "arm"}, {"netbsd", "arm64"}, {"openbsd", "amd64"}, {"openbsd", "386"}, {"openbsd", "arm"},
	{"openbsd", "arm64"}, {"openbsd", "ppc64"}, {"openbsd", "riscv64"}, {"dragonfly", "amd64"},
	{"solaris", "amd64"}, {"illumos", "amd64"}, {"aix", "ppc64"}, {"android", "arm64"}, {"android", "amd64"},
	{"ios", "arm64"}, {"plan9", "amd64"}, {"plan9", "386"}, {"plan9", "arm"}, {"js", "wasm"}, {"wasip1", "wasm"},
	{"zos", "s390x"},
}

func isOS(tag string) bool {
	return slices.ContainsFunc(platforms[:], func(p struct{ os, arch string }) bool { return p.os == tag })
}

func isArch(tag string) bool {
	return slices.ContainsFunc(platforms[:], func(p struct{ os, arch string }) bool { return p.arch == tag })
}

// A build is one choice among a package's files. The zero build is the usual one.
type build struct {
	platform int
	flipped  string // the other tags that are not as usual, each between spaces
}

func (b build) includes(condition constraint.Expr) bool {
	return condition == nil || condition.Eval(b.has)
}

func (b build) has(tag string) bool {
	os := platforms[b.platform].os
	arch := platforms[b.platform].arch
	switch tag {
	case os, arch:
		return true
	case "linux":
		return os == "android"
	case "darwin":
		return os == "ios"
	case "solaris":
		return os == "illumos"
	case "unix":
		return os != "windows" && os != "plan9" && arch != "wasm"
	}
	usual := tag == "cgo" || tag == "gc" || strings.HasPrefix(tag, "go1.")
	return usual != strings.Contains(b.flipped, " "+tag+" ")
}

// maxFreeTags bounds the search for a build.
const maxFreeTags = 6

// satisfy returns the most usual build that includes a file with that condition.
func satisfy(condition constraint.Expr) (build, bool) {
	if (build{}).includes(condition) {
		return build{}, true
	}
	var free []string
	condition.Eval(func(tag string) bool { // Eval visits every tag
		if tag != "unix" && !isOS(tag) && !isArch(tag) && !slices.Contains(free, tag) && len(free) < maxFreeTags {
			free = append(free, tag)
		}
		return false
	})
	for choice := range 1 << len(free) {
		var b build
		for i, tag := range free {
			if choice>>i&1 != 0 {
				b.flipped += " " + tag + " "
			}
		}
		for b.platform = range platforms {
			if b.includes(condition) {
				return b, true
			}
		}
	}
	return build{}, false
}

// conditionOf returns what a file's name and build line demand, or nil.
func conditionOf(file, buildLine string) constraint.Expr {
	var condition constraint.Expr
	if buildLine != "" {
		condition, _ = constraint.Parse("//go:build " + buildLine) // Parse wrote the line
	}
	name, _, _ := strings.Cut(path.Base(file), ".")
	parts := strings.Split(strings.TrimSuffix(name, "_test"), "_")[1:]
	for _, is := range [...]func(string) bool{isArch, isOS} {
		if last := len(parts) - 1; last >= 0 && is(parts[last]) {
			condition = both(condition, &constraint.TagExpr{Tag: parts[last]})
			parts = parts[:last]
		}
	}
	return condition
}

func both(x, y constraint.Expr) constraint.Expr {
	switch {
	case x == nil:
		return y
	case y == nil:
		return x
	}
	return &constraint.AndExpr{X: x, Y: y}
}
