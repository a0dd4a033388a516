//go:build unix

package advise

import (
	"os/exec"
	"syscall"
)

// killAsGroup makes a command's time limit hold for its children too.
func killAsGroup(cmd *exec.Cmd) {
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
}
