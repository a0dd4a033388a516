package gitcmd

import (
	"os"
	"slices"
	"strings"
	"syscall"
	"time"
)

// A process is one row of the system's table.
type process struct {
	pid    int
	parent int
	name   string // of its program, perhaps cut short
}

func (p process) isGit() bool { return strings.TrimSuffix(p.name, ".exe") == "git" }

// descendants returns the processes that pid has started, and theirs in turn.
func descendants(pid int) []process {
	children := map[int][]process{}
	for _, p := range processes() {
		children[p.parent] = append(children[p.parent], p)
	}
	var found []process
	adopt := func(parent int) {
		found = append(found, children[parent]...)
		delete(children, parent) // ids are reused, so the table can hold a circle
	}
	adopt(pid)
	for i := 0; i < len(found); i++ {
		adopt(found[i].pid)
	}
	return found
}

// exitGrace is how long git's children have to remove their locks and to restore
// the terminal.
const exitGrace = 500 * time.Millisecond

// terminate ends git and all that it has started, such as ssh. A process group
// would be simpler, but outside the terminal's own group nothing can ask for a
// password.
func terminate(git *os.Process) error {
	var children []*os.Process
	for _, p := range descendants(git.Pid) {
		if child, err := os.FindProcess(p.pid); err == nil {
			children = append(children, child)
		}
	}
	err := askToExit(git)
	for _, child := range children {
		_ = askToExit(child) // it may have ended already
	}
	alive := func(child *os.Process) bool { return child.Signal(syscall.Signal(0)) == nil }
	for deadline := time.Now().Add(exitGrace); slices.ContainsFunc(children, alive) && time.Now().Before(deadline); {
		time.Sleep(10 * time.Millisecond)
	}
	for _, child := range children {
		_ = child.Kill() // the same
		_ = child.Release()
	}
	return err
}

// askToExit kills p only on a system that has no way to ask.
func askToExit(p *os.Process) error {
	if p.Signal(syscall.SIGTERM) == nil {
		return nil
	}
	return p.Kill()
}

// A prompt says whether git may be waiting for a person, not for the remote.
type prompt int

const (
	noPrompt prompt = iota
	maybePrompting
	prompting
)

// isHelper reports whether p is of a kind that asks in a window or a browser.
func (p process) isHelper() bool {
	name := strings.ToLower(p.name)
	return strings.Contains(name, "askpass") || strings.Contains(name, "credential") || strings.Contains(name, "pinentry")
}
