package shell

import (
	"path"
	"runtime"
	"strings"

	"github.com/byleave/byleave/internal/winpath"
)

// A host is how the system under the shell spells paths and programs.
type host struct {
	// spell turns a path in a command into one that package filepath understands.
	spell func(string) string
	// ignoreCase is set where RM finds the program rm.
	ignoreCase bool
}

// thisHost returns the running system. On Windows the shell is Git Bash, MSYS2,
// Cygwin or WSL, and each has its own name for a drive.
func thisHost() *host {
	if runtime.GOOS == "windows" {
		return &host{spell: winpath.Normalize, ignoreCase: true}
	}
	return &host{spell: func(path string) string { return path }, ignoreCase: runtime.GOOS == "darwin"}
}

// programName returns the plain name of a system's program or of byleave, however
// it is called. Any other path stays as it is: ./install is somebody's script.
func (h *host) programName(word string) string {
	name := strings.ReplaceAll(word, `\`, "/")
	if h.ignoreCase {
		name = strings.ToLower(name)
	}
	dir, base := path.Split(name)
	base = strings.TrimSuffix(base, ".exe")
	absolute := path.IsAbs(dir) || winpath.HasDrive(dir)
	system := strings.HasSuffix(dir, "/bin/") || strings.HasSuffix(dir, "/git/cmd/")
	if base == "byleave" || dir == "" || absolute && system {
		return base
	}
	return word
}

// cygpath reads the program that converts between spellings of a path. They all
// resolve alike, so it serves to print any one.
func (r *reader) cygpath(c call) {
	o := parseOptions(c.args, "-t --type -f --file -C --codepage")
	if len(o.operands) == 0 || o.has("-p", "--path", "-f", "--file") {
		r.print(c.streams, hole)
		return
	}
	for _, operand := range o.operands {
		if o.has("-a", "--absolute") {
			operand = c.resolve(operand)
		}
		r.print(c.streams, r.host.spell(operand)+"\n")
	}
}
