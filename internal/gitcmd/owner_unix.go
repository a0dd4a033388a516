//go:build unix

package gitcmd

import (
	"os"
	"syscall"
)

// owned reports whether path belongs to the user who runs this process.
func owned(path string) bool {
	var st syscall.Stat_t
	return syscall.Stat(path, &st) == nil && int(st.Uid) == os.Geteuid()
}
