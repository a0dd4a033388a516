// Package winpath reads the many spellings of a path on Windows. It works on text
// alone, so it gives the same answers on every system.
package winpath

import (
	"cmp"
	"strings"
)

// mounts are what may stand before a drive's letter, each before any that starts it.
var mounts = []string{
	"//?/", "//./", // Windows' own long and device forms
	"//localhost/", "//127.0.0.1/", // the share of a whole drive, c$
	"/proc/cygdrive/", "/cygdrive/", // Cygwin
	"/mnt/", // WSL
	"/",     // Git Bash and MSYS2; and VS Code, which keeps the colon
}

// Normalize gives a path slashes, and spells one that starts at a drive as
// C:/repo/file. It leaves "..", and the letter case of names, to the caller.
func Normalize(path string) string {
	path = strings.ReplaceAll(path, `\`, "/")
	path = cutSuffixFold(path, "::$DATA") // the name of a file's ordinary content
	if share, ok := cutPrefixFold(path, "//?/UNC/"); ok {
		path = "//" + share
	}
	if HasDrive(path) {
		return strings.ToUpper(path[:1]) + path[1:]
	}
	for _, mount := range mounts {
		below, ok := cutPrefixFold(path, mount)
		drive, rest, _ := strings.Cut(below, "/")
		if ok && namesDrive(mount, drive) {
			return strings.ToUpper(drive[:1]) + ":/" + rest
		}
	}
	return path
}

// From is [Normalize] for a path that a Windows program opens while it stands in
// dir. There \repo is on dir's drive, and C:file is in dir if that is on C.
// Dots and spaces at the end of a name do not count.
func From(dir, path string) string {
	dir = Normalize(dir)
	path = trimNames(Normalize(path))
	switch {
	case !HasDrive(dir) || HasDrive(path) || strings.HasPrefix(path, "//"):
		return path
	case strings.HasPrefix(path, "/"):
		return dir[:2] + path
	}
	path, _ = cutPrefixFold(path, dir[:2])
	return path
}

// HasDrive reports whether path starts as C:\ or C:/ does.
func HasDrive(path string) bool {
	return len(path) > 2 && isLetter(path[0]) && path[1] == ':' && (path[2] == '/' || path[2] == '\\')
}

func trimNames(path string) string {
	names := strings.Split(path, "/")
	for i, name := range names {
		names[i] = cmp.Or(strings.TrimRight(name, ". "), name) // . and .. stay
	}
	return strings.Join(names, "/")
}

func namesDrive(mount, name string) bool {
	if name == "" || !isLetter(name[0]) {
		return false
	}
	if strings.HasPrefix(mount, "//") {
		return name[1:] == ":" || name[1:] == "$"
	}
	return name[1:] == ":" || name[1:] == ""
}

func isLetter(c byte) bool { return 'a' <= c && c <= 'z' || 'A' <= c && c <= 'Z' }

func cutPrefixFold(s, prefix string) (string, bool) {
	if len(s) >= len(prefix) && strings.EqualFold(s[:len(prefix)], prefix) {
		return s[len(prefix):], true
	}
	return s, false
}

func cutSuffixFold(s, suffix string) string {
	if n := len(s) - len(suffix); n >= 0 && strings.EqualFold(s[n:], suffix) {
		return s[:n]
	}
	return s
}
