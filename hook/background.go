package hook

import (
	"os/exec"
	"slices"
)

// background starts byleave with args in a work tree, and does not
// wait for it. Nobody reads what it says, and it asks for no password.
func (c *call) background(t *tree, args ...string) {
	if c.exe == "" || t.ReadOnly {
		return
	}
	cmd := exec.Command(c.exe, args...)
	cmd.Dir = t.root
	cmd.Env = append(slices.Clip(t.Environ), "GIT_TERMINAL_PROMPT=0", "GCM_INTERACTIVE=never", "GIT_ASKPASS=", "SSH_ASKPASS_REQUIRE=never")
	detach(cmd)
	if cmd.Start() == nil {
		_ = cmd.Process.Release()
	}
}
