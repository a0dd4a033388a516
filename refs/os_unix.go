//go:build unix

package refs

import (
	"errors"
	"os"
	"syscall"
)

// tryLock tries to lock f until it is closed. On a file system without locks it
// is neither held nor busy.
func tryLock(f *os.File) (held, busy bool) {
	err := syscall.Flock(int(f.Fd()), syscall.LOCK_EX|syscall.LOCK_NB)
	return err == nil, errors.Is(err, syscall.EWOULDBLOCK)
}
