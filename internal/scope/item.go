package scope

import (
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"
	"unicode"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/byleave/byleave/internal/text"
)

// An Item is one entry of a scope. It is written in one of these ways:
//
//	infra/db.tf, infra/, src/**/*.sql    a path, a directory or a glob; "." is all
//	auth/token.go::Token.Verify          a symbol
//	auth/token.go::Verify::function      a symbol of one kind
//	**/*_test.go::Test*                  symbols, by wildcards
//	package.json::scripts."a.b"          a key that holds a dot
//	rule:no-casts@src/a.ts               a waiver
type Item struct {
	Path   string // as written, so a directory keeps its final slash
	Symbol string
	Kind   string
	Rule   string
}

// maxItem is the longest item, in bytes.
const maxItem = 1024

// Parse reads an item that is written from the repository's root.
func Parse(s string) (Item, error) {
	return ParseWith(s, func(p string) (string, error) { return p, nil })
}

// ParseWith reads an item whose path locate turns into one from the root.
func ParseWith(s string, locate func(path string) (string, error)) (Item, error) {
	it, err := split(s)
	if err == nil {
		it.Path, err = locate(it.Path)
	}
	if err == nil {
		err = it.normalize()
	}
	if err != nil {
		return Item{}, fmt.Errorf("scope %q: %w", text.Cut(s, 200), err)
	}
	return it, nil
}

func split(s string) (it Item, err error) {
	switch {
	case len(s) > maxItem:
		return it, fmt.Errorf("longer than %d bytes; name a directory instead", maxItem)
	case text.HasControl(s):
		return it, errors.New("has a control character; write ? in its place")
	}
	it.Path = s
	if rest, ok := strings.CutPrefix(s, "rule:"); ok {
		it.Rule, it.Path, ok = strings.Cut(rest, "@")
		if !ok || it.Rule == "" || strings.Contains(it.Path, "::") {
			return it, errors.New("a waiver is written rule:ID@PATH")
		}
	} else if file, symbol, ok := strings.Cut(s, "::"); ok {
		it.Path = file
		it.Symbol, it.Kind, ok = cutKind(symbol)
		if it.Symbol == "" || strings.HasSuffix(file, "/") || ok && !isKind(it.Kind) {
			return it, errors.New("a symbol is written FILE::Name or FILE::Type.Method, optionally with a kind such as ::function")
		}
	}
	if strings.TrimSpace(it.Path) == "" {
		return it, errors.New("names no path; write a path, a glob, FILE::Name or rule:ID@PATH")
	}
	return it, nil
}

func isKind(s string) bool {
	return slices.Contains([]string{"function", "method", "class", "interface", "type", "field", "variable", "constant", "module"}, s)
}

func (it *Item) normalize() error {
	clean := path.Clean(it.Path)
	switch {
	case path.IsAbs(clean) || clean == ".." || strings.HasPrefix(clean, "../"):
		return errors.New("lies outside the repository; name a path inside it")
	case strings.HasPrefix(clean, "!"):
		return errors.New("a scope has no exceptions; list what it includes")
	case !it.InOneFile() && !doublestar.ValidatePattern(clean):
		return errors.New("is a malformed glob; close its brackets, or write ? in place of one")
	}
	if strings.HasSuffix(it.Path, "/") && clean != "." {
		clean += "/"
	}
	it.Path = clean
	return nil
}

// ForPath returns an item that covers the file at p, whatever its name holds.
func ForPath(p string) Item {
	if it := (Item{Path: p}); it.readsBack() {
		return it
	}
	return Item{Path: strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) && !text.Invisible(r) || unicode.IsDigit(r) || strings.ContainsRune("/.-_ ", r) {
			return r
		}
		return '?'
	}, p)}
}

// ForSymbol returns an item that covers a symbol: the symbol, or its file if
// the name cannot be typed.
func ForSymbol(p, name string) Item {
	if it := (Item{Path: p, Symbol: name}); it.readsBack() {
		return it
	}
	return ForPath(p)
}

// readsBack reports whether the item is itself after it is shown and typed in.
func (it Item) readsBack() bool {
	typed, err := Parse(text.Line(it.String()))
	return err == nil && typed == it
}

func (it Item) String() string {
	switch {
	case it.Rule != "":
		return "rule:" + it.Rule + "@" + it.Path
	case it.Kind != "":
		return it.Path + "::" + it.Symbol + "::" + it.Kind
	case it.Symbol != "":
		return it.Path + "::" + it.Symbol
	case strings.HasPrefix(it.Path, "rule:"):
		return "./" + it.Path
	}
	return it.Path
}

// MarshalText makes an Item a string in JSON.
func (it Item) MarshalText() ([]byte, error) { return []byte(it.String()), nil }

// UnmarshalText is [Parse].
func (it *Item) UnmarshalText(data []byte) (err error) {
	*it, err = Parse(string(data))
	return err
}

// IsPath reports whether the item is a path, a directory or a glob.
func (it Item) IsPath() bool { return it.Symbol == "" && it.Rule == "" }

// InOneFile reports whether the item is a symbol whose file has no wildcard.
// Brackets alone make none there.
func (it Item) InOneFile() bool { return it.Symbol != "" && !strings.ContainsAny(it.Path, "*?") }

// HasWildName reports whether the item is a symbol with a wildcard in its name.
func (it Item) HasWildName() bool {
	return strings.Contains(it.Symbol, "*") && strings.Contains(plain(it.Symbol, anyRun), anyRun)
}

// Reaches reports whether the file at p is, or is in, the place that the item
// names, whatever sort of item it is.
func (it Item) Reaches(p string) bool {
	switch {
	case it.InOneFile():
		return it.Path == p
	case it.Symbol != "":
		return matcher(whole).orLiteral(it.Path, p)
	}
	return it.Path == "." || matcher(under).orLiteral(it.glob(), p)
}

// Protects is [Item.Reaches] for a protected symbol: it also holds for a path
// that is the symbol's file on macOS or Windows.
func (it Item) Protects(p string) bool {
	if it.InOneFile() {
		return SamePath(it.Path, p)
	}
	windows := OnWindows(p)
	return matcher(whole).orAlias(it.Path, p) || windows != p && matcher(whole).orAlias(it.Path, windows)
}

// LiesBeneath reports whether a protected symbol's file is inside the submodule
// or symlink at p.
func (it Item) LiesBeneath(p string) bool {
	return leadsThrough(it.Path, p) || leadsThrough(it.Path, OnWindows(p))
}

// Names reports whether the item takes in the symbol with this path, name and kind.
func (it Item) Names(p, name, kind string) bool { return it.Matches(name, kind) && it.Reaches(p) }

// Matches is [Item.Names] for a symbol in any file.
func (it Item) Matches(name, kind string) bool {
	return it.Symbol != "" && it.admits(kind) && matchName(it.Symbol, name)
}

// admits reports whether a symbol may be of this kind. "function" serves for methods too.
func (it Item) admits(kind string) bool {
	return it.Kind == "" || it.Kind == kind || it.Kind == "function" && kind == "method"
}

// Contains reports whether all that other allows is sure to be allowed by it.
func (it Item) Contains(other Item) bool {
	switch {
	case it.Rule != other.Rule:
		return false
	case it.Symbol != "":
		inFiles := it.Path == other.Path || other.InOneFile() && it.Reaches(other.Path)
		return other.Symbol != "" && inFiles && it.admits(other.Kind) && matchPlain(it.plainName(), other.plainName())
	case strings.ContainsAny(other.Path, "*?"):
		return it.glob() == other.glob() || it.Reaches(other.Anchor())
	}
	return it.Reaches(other.glob())
}

// Overlaps reports whether the two items evidently share some code.
func (it Item) Overlaps(other Item) bool {
	if it.Symbol != "" && other.Symbol != "" && !meet(it.plainName(), other.plainName()) {
		return false
	}
	return it.Reaches(other.Sample()) || other.Reaches(it.Sample())
}

// Nests reports whether, in a file that both reach, one of two items can name a
// symbol that the other names, or one that is written inside it.
func (it Item) Nests(other Item) bool {
	const inside = separator + anyRun
	a := it.plainName()
	b := other.plainName()
	return it.Symbol == "" || other.Symbol == "" || meet(a, b) || meet(a+inside, b) || meet(a, b+inside)
}

func (it Item) plainName() string { return plain(it.Symbol, anyRun) }

// Sample returns a path that the item reaches, whether or not it exists.
func (it Item) Sample() string { return sample(it.glob()) }

// Anchor returns the longest leading part of the item's path that has no
// wildcard, or "." if there is none. It is one of the [Anchors] of every path
// that the item reaches, which makes it a key to index items by.
func (it Item) Anchor() string {
	glob := it.glob()
	if i := strings.IndexAny(glob, wildcards); i >= 0 {
		return path.Dir(glob[:i] + "_")
	}
	return glob
}

// Anchors returns p, the directories above it and ".".
func Anchors(p string) []string {
	var anchors []string
	for end := len(p); end > 0; end = strings.LastIndexByte(p[:end], '/') {
		anchors = append(anchors, p[:end])
	}
	return append(anchors, ".")
}

func (it Item) glob() string { return strings.TrimSuffix(it.Path, "/") }

// Strings returns the items as they are written.
func Strings(items []Item) []string {
	list := make([]string, len(items))
	for i, it := range items {
		list[i] = it.String()
	}
	return list
}
