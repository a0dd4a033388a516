//go:build !linux && !darwin && !windows

package gitcmd

import (
	"os"

	"golang.org/x/term"
)

// processes knows of none, so only git itself is ended.
func processes() []process { return nil }

// promptState cannot see a prompt, so it allows for one wherever a person could answer.
func promptState(int) prompt {
	if term.IsTerminal(int(os.Stdin.Fd())) {
		return maybePrompting
	}
	return noPrompt
}
