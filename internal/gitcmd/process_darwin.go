package gitcmd

import (
	"os"
	"slices"

	"golang.org/x/sys/unix"
)

func processes() []process {
	table, _ := unix.SysctlKinfoProcSlice("kern.proc.all") // without it, only git itself is ended
	all := make([]process, len(table))
	for i, p := range table {
		all[i] = process{pid: int(p.Proc.P_pid), parent: int(p.Eproc.Ppid), name: unix.ByteSliceToString(p.Proc.P_comm[:])}
	}
	return all
}

// promptState sees a password prompt by the terminal's echo being off. It cannot
// see a question that is answered in the open.
func promptState(git int) prompt {
	tty, err := os.Open("/dev/tty")
	if err != nil {
		return noPrompt
	}
	defer tty.Close()
	modes, err := unix.IoctlGetTermios(int(tty.Fd()), unix.TIOCGETA)
	switch {
	case err == nil && modes.Lflag&(unix.ECHO|unix.ICANON) == unix.ICANON:
		return prompting
	case slices.ContainsFunc(descendants(git), process.isHelper):
		return maybePrompting
	}
	return noPrompt
}
