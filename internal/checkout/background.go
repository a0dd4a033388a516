package checkout

import (
	"os/exec"
	"slices"
)

// Background starts the byleave at exe with args in this work tree, and does not
// wait for it. Nobody reads what it says, and it asks for no password.
func (c *Checkout) Background(exe string, args ...string) {
	if exe == "" || c.ReadOnly {
		return
	}
	cmd := exec.Command(exe, args...)
	cmd.Dir = c.Repo.Root()
	cmd.Env = append(slices.Clip(c.Environ), "GIT_TERMINAL_PROMPT=0", "GCM_INTERACTIVE=never", "GIT_ASKPASS=", "SSH_ASKPASS_REQUIRE=never")
	detach(cmd)
	if cmd.Start() == nil {
		_ = cmd.Process.Release()
	}
}
