//go:build unix

package refs

import (
	"os"
	"syscall"
)

// owned reports whether path belongs to the user who runs this process.
func owned(path string) bool {
	var st syscall.Stat_t
	return syscall.Stat(path, &st) == nil && int(st.Uid) == os.Geteuid()
}

// busy tries to lock f until it is closed, and reports whether another has it.
func busy(f *os.File) bool {
	return syscall.Flock(int(f.Fd()), syscall.LOCK_EX|syscall.LOCK_NB) == syscall.EWOULDBLOCK //nolint:errorlint // a bare errno
}
