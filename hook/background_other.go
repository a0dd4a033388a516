//go:build !unix

package hook

import "os/exec"

// detach has nothing to do: a child outlives its parent here.
func detach(*exec.Cmd) {}
