// Package version says which byleave this is, and where it was built from.
package version

import (
	"cmp"
	"runtime/debug"
	"strings"
)

// Set by the linker: see the Makefile.
var (
	release string
	commit  string
	source  string
)

// String returns the version as --version prints it.
func String() string {
	s := cmp.Or(release, "development")
	if id := Commit(); id != "" {
		s += " (" + id[:min(len(id), 12)] + ")"
	}
	return s
}

// Commit returns the commit that this binary was built from, or "".
func Commit() string {
	if info, ok := debug.ReadBuildInfo(); ok && commit == "" {
		for _, s := range info.Settings {
			if s.Key == "vcs.revision" {
				return s.Value
			}
		}
	}
	return commit
}

// Source returns the URL of the repository that this binary was built from, or "".
func Source() string { return strings.TrimSpace(source) }
