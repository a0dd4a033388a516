//go:build unix

package hook

import (
	"os/exec"
	"syscall"
)

// detach lets a command outlive the hook, away from the user's terminal.
func detach(cmd *exec.Cmd) { cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true} }
