//go:build !unix

package checkout

import "os/exec"

// killAsGroup leaves the default, which ends the command alone.
func killAsGroup(*exec.Cmd) {}

// detach has nothing to do: a child outlives its parent here.
func detach(*exec.Cmd) {}
