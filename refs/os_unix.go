//go:build unix

package refs

import (
	"errors"
	"os"
	"syscall"
)

// owned reports whether path belongs to the user who runs this process.
func owned(path string) bool {
	var st syscall.Stat_t
	return syscall.Stat(path, &st) == nil && int(st.Uid) == os.Geteuid()
}

// tryLock tries to lock f until it is closed. On a file system without locks it
// is neither held nor busy.
func tryLock(f *os.File) (held, busy bool) {
	err := syscall.Flock(int(f.Fd()), syscall.LOCK_EX|syscall.LOCK_NB)
	return err == nil, errors.Is(err, syscall.EWOULDBLOCK)
}
