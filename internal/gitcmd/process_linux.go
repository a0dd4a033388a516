package gitcmd

import (
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
)

func processes() []process {
	entries, _ := os.ReadDir("/proc") // without it, only git itself is ended
	var all []process
	for _, entry := range entries {
		pid, err := strconv.Atoi(entry.Name())
		if err != nil {
			continue
		}
		// The line is "PID (NAME) STATE PARENT …", and NAME may hold anything.
		data, _ := os.ReadFile("/proc/" + entry.Name() + "/stat") // it may have ended
		_, line, _ := strings.Cut(string(data), "(")
		end := strings.LastIndexByte(line, ')')
		if words := strings.Fields(line[end+1:]); end >= 0 && len(words) > 1 {
			parent, _ := strconv.Atoi(words[1]) // the kernel writes a number
			all = append(all, process{pid: pid, parent: parent, name: line[:end]})
		}
	}
	return all
}

// promptState relies on git and ssh opening the terminal only while they ask.
func promptState(git int) prompt {
	if !onTerminal() {
		return noPrompt
	}
	family := append(descendants(git), process{pid: git})
	switch {
	case slices.ContainsFunc(family, process.holdsTerminal):
		return prompting
	case slices.ContainsFunc(family, process.isHelper):
		return maybePrompting
	}
	return noPrompt
}

func (p process) holdsTerminal() bool {
	files, _ := filepath.Glob("/proc/" + strconv.Itoa(p.pid) + "/fd/*") // the pattern is valid
	return slices.ContainsFunc(files, func(file string) bool {
		target, err := os.Readlink(file)
		return err == nil && target == "/dev/tty"
	})
}

func onTerminal() bool {
	tty, err := os.Open("/dev/tty")
	return err == nil && tty.Close() == nil
}
