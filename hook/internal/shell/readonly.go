package shell

import (
	"slices"
	"strings"
)

// readOnly reports whether a program is known to change no file with these arguments.
func readOnly(name string, args []string) bool {
	switch name {
	case "[", "test", "ls", "head", "tail", "wc", "grep", "egrep", "fgrep", "cut", "tr", "nl", "tac", "rev",
		"paste", "join", "comm", "column", "fold", "diff", "cmp", "stat", "du", "df", "od", "hexdump", "strings",
		"basename", "dirname", "realpath", "readlink", "type", "whoami", "id", "uname", "hostname",
		"date", "sleep", "wait", "seq", "expr", "printenv", "ps", "nproc", "jq", "dirs",
		"md5sum", "sha1sum", "sha256sum", "shasum", "cksum":
		return true
	case "rg":
		return lacks(args, "--pre", "--hostname-bin")
	case "find":
		return lacks(args, "-delete", "-exec", "-ok", "-fprint", "-fls")
	case "fd":
		return lacks(args, "--exec") && !parseOptions(args, "-e -t -E").has("-x", "-X")
	case "sort", "tree":
		return lacks(args, "--o", "--compress") && !parseOptions(args, "-k -t").has("-o")
	case "file":
		return lacks(args, "-C", "--compile")
	case "uniq": // a second operand is its output
		return lacks(args) && len(parseOptions(args, "-f -s -w").operands) < 2
	case "awk":
		return lacks(args, "-f", "-i", "-E", "-l", "-o", "-p", "-d", "--") && !slices.ContainsFunc(args, func(arg string) bool {
			return strings.ContainsAny(arg, ">|@") || strings.Contains(arg, "system")
		})
	}
	return false
}

// lacks reports whether no argument starts, or might start, with one of the prefixes.
func lacks(args []string, prefixes ...string) bool {
	return !slices.ContainsFunc(args, func(arg string) bool {
		return strings.HasPrefix(arg, hole) || slices.ContainsFunc(prefixes, func(p string) bool { return strings.HasPrefix(arg, p) })
	})
}
