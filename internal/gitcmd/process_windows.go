package gitcmd

import (
	"os"
	"unsafe"

	"golang.org/x/sys/windows"
	"golang.org/x/term"
)

func processes() []process {
	snapshot, err := windows.CreateToolhelp32Snapshot(windows.TH32CS_SNAPPROCESS, 0)
	if err != nil {
		return nil // only git itself is ended
	}
	defer windows.CloseHandle(snapshot) //nolint:errcheck // it was only read
	var all []process
	entry := windows.ProcessEntry32{Size: uint32(unsafe.Sizeof(windows.ProcessEntry32{}))}
	for err = windows.Process32First(snapshot, &entry); err == nil; err = windows.Process32Next(snapshot, &entry) {
		// A process keeps the id of a parent that has ended, and a new one may get that id.
		if parent := startTime(entry.ParentProcessID); parent != 0 && parent <= startTime(entry.ProcessID) {
			all = append(all, process{pid: int(entry.ProcessID), parent: int(entry.ParentProcessID), name: windows.UTF16ToString(entry.ExeFile[:])})
		}
	}
	return all
}

// startTime returns when a process was created, or 0.
func startTime(pid uint32) int64 {
	handle, err := windows.OpenProcess(windows.PROCESS_QUERY_LIMITED_INFORMATION, false, pid)
	if err != nil {
		return 0
	}
	defer windows.CloseHandle(handle) //nolint:errcheck // it was only read
	var created, exited, kernel, user windows.Filetime
	if windows.GetProcessTimes(handle, &created, &exited, &kernel, &user) != nil {
		return 0
	}
	return created.Nanoseconds()
}

// promptState cannot see a prompt, so it allows for one wherever a person could answer.
func promptState(int) prompt {
	if term.IsTerminal(int(os.Stdin.Fd())) {
		return maybePrompting
	}
	return noPrompt
}
