//go:build !unix

package advise

import "os/exec"

// killAsGroup leaves the default, which ends the command alone.
func killAsGroup(*exec.Cmd) {}
