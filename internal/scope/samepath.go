package scope

import (
	"path"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// SamePath reports whether a and b can be one file on macOS or Windows. That
// may only ever widen what is protected, never what is allowed.
func SamePath(a, b string) bool {
	a = caseless(OnWindows(a))
	b = caseless(OnWindows(b))
	if a == b || !strings.Contains(a, "~") && !strings.Contains(b, "~") {
		return a == b
	}
	return slices.EqualFunc(strings.Split(a, "/"), strings.Split(b, "/"), func(a, b string) bool {
		return a == b || abbreviates(a, b) || abbreviates(b, a)
	})
}

// A PathSet finds, among many paths, those that are one file with another.
type PathSet map[string][]string

// NewPathSet returns the set of paths.
func NewPathSet(paths []string) PathSet {
	set := make(PathSet, len(paths))
	for _, p := range paths {
		key := caseless(OnWindows(p))
		set[key] = append(set[key], p)
	}
	return set
}

// Same returns the paths of the set that p can open on macOS or Windows.
func (set PathSet) Same(p string) (same []string) {
	if !strings.Contains(p, "~") {
		return set[caseless(OnWindows(p))]
	}
	for key, paths := range set {
		if SamePath(key, p) {
			same = append(same, paths...)
		}
	}
	slices.Sort(same)
	return same
}

// caseless returns s as a file system that ignores case compares it: in one
// letter case and one Unicode form, and without the characters that HFS+ and
// ext4 pass over.
func caseless(s string) string {
	if !strings.ContainsFunc(s, func(r rune) bool { return r >= utf8.RuneSelf }) {
		return strings.ToLower(s)
	}
	// Package cases would do this, and costs every start of the hook 0.1 ms.
	var b strings.Builder
	for _, r := range norm.NFD.String(s) {
		switch {
		case unicode.In(r, unicode.Cf, unicode.Variation_Selector, unicode.Other_Default_Ignorable_Code_Point):
		case r == 'ß' || r == 'ẞ':
			b.WriteString("ss")
		case r >= 'ﬀ' && r <= 'ﬗ', r == 'ŉ', r == 'և', r == 'ẚ': // the other letters whose capital is two
			b.WriteString(norm.NFKD.String(string(r)))
		default:
			b.WriteRune(unicode.ToLower(unicode.ToUpper(r)))
		}
	}
	return norm.NFC.String(b.String())
}

// OnWindows returns the path that Windows opens for p. A backslash separates
// folders there, a colon starts a stream of the file, and a name loses the dots
// and spaces at its end.
func OnWindows(p string) string {
	if !strings.ContainsAny(p, `\:`) && !hasLooseEnd(p) {
		return p
	}
	names := strings.Split(strings.ReplaceAll(p, `\`, "/"), "/")
	for i, name := range names {
		if name != ".." {
			name, _, _ = strings.Cut(name, ":")
			names[i] = strings.TrimRight(name, ". ")
		}
	}
	return path.Join(names...)
}

// hasLooseEnd reports whether some name in p ends in a dot or a space.
func hasLooseEnd(p string) bool {
	return strings.HasSuffix(p, ".") || strings.HasSuffix(p, " ") || strings.Contains(p, "./") || strings.Contains(p, " /")
}

// abbreviates reports whether short can be the 8.3 name that Windows gives to a
// name that long matches, as infras~1 is for infrastructure. Both are caseless,
// and long is a glob without braces.
func abbreviates(short, long string) bool {
	base, extension, _ := strings.Cut(short, ".")
	stem, number, _ := strings.Cut(base, "~")
	if stem == "" || number == "" || strings.Trim(number, "0123456789") != "" || len(base) > 8 || len(extension) > 3 {
		return false
	}
	longBase, longExtension := splitExtension(long)
	if !strings.ContainsAny(long, "*?") && len(longBase) <= 8 && len(longExtension) <= 3 && dosName(longBase) == longBase && !strings.HasPrefix(long, ".") {
		return false // it is short already
	}
	// A final star may stand for an extension too.
	if !strings.HasSuffix(long, "*") && !startsAs(longExtension, extension, 3) {
		return false
	}
	if startsAs(longBase, stem, 7-len(number)) {
		return true
	}
	// After four names with one stem, Windows keeps two letters and adds a hash.
	hash := len(stem) - 4
	return hash > 0 && strings.Trim(stem[hash:], "0123456789abcdef") == "" && startsAs(longBase, stem[:hash], 2)
}

// splitExtension cuts a name at its last dot, unless that starts it.
func splitExtension(name string) (base, extension string) {
	name = strings.TrimLeft(name, ".")
	if i := strings.LastIndexByte(name, '.'); i >= 0 {
		return name[:i], name[i+1:]
	}
	return name, ""
}

// startsAs reports whether a name that glob matches can be cut to n characters
// of an 8.3 name and give want.
func startsAs(glob, want string, n int) bool {
	known := glob
	if i := strings.IndexAny(glob, "*?["); i >= 0 {
		known = glob[:i]
	}
	start := dosName(known)
	if known == glob || len(start) >= n {
		return start[:min(len(start), n)] == want
	}
	return strings.HasPrefix(want, start)
}

// dosName drops or replaces the characters that an 8.3 name cannot hold.
func dosName(s string) string {
	return strings.Map(func(r rune) rune {
		switch {
		case r == ' ' || r == '.' || r >= utf8.RuneSelf:
			return -1
		case strings.ContainsRune("+,;=[]", r):
			return '_'
		}
		return r
	}, s)
}
