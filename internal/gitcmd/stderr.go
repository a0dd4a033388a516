package gitcmd

import (
	"slices"
	"strings"
	"sync/atomic"
)

// A stderrBuffer collects what git says, and notes that it has said something.
type stderrBuffer struct {
	text  strings.Builder
	fresh atomic.Bool
}

func (b *stderrBuffer) Write(p []byte) (int, error) {
	b.fresh.Store(true)
	return b.text.Write(p)
}

// messages returns the text without git's account of its progress. Call it once
// the command has ended.
func (b *stderrBuffer) messages() string {
	var kept strings.Builder
	for _, line := range strings.FieldsFunc(b.text.String(), func(c rune) bool { return c == '\r' || c == '\n' }) {
		if !isProgress(line) {
			kept.WriteString(line + "\n")
		}
	}
	return kept.String()
}

// progressPrefixes start the lines that git prints when nothing is wrong.
var progressPrefixes = []string{
	"Enumerating objects:", "Counting objects:", "Compressing objects:", "Writing objects:", "Receiving objects:", "Unpacking objects:",
	"Resolving deltas:", "Checking connectivity:", "Finding sources:", "Delta compression using ", "Total ",
	"From ", " * ", " + ", " - ", " = ", // a fetch's table of refs
}

func isProgress(line string) bool {
	if strings.HasPrefix(line, "   ") && strings.Contains(line, " -> ") { // a ref that moved forward
		return true
	}
	said, remote := strings.CutPrefix(line, "remote: ")
	return slices.ContainsFunc(progressPrefixes, func(prefix string) bool {
		return strings.HasPrefix(said, prefix) && (!remote || prefix[0] != ' ')
	})
}
