//go:build linux || darwin

package dirty

import (
	"time"

	"golang.org/x/sys/unix"
)

const canSurvey = true

// A handle is an open folder. A file is found faster from there than by its whole path.
type handle int

const workingFolder handle = unix.AT_FDCWD

// open returns the folder at a path from h.
func (h handle) open(path string) (handle, error) {
	fd, err := unix.Openat(int(h), path, toSearch|unix.O_DIRECTORY|unix.O_NOFOLLOW|unix.O_CLOEXEC, 0)
	return handle(fd), err
}

func (h handle) close() { _ = unix.Close(int(h)) } // it was only read

// stat sums up an entry's metadata. No program can set the time of the last change
// back, so even a write that keeps the size and the time of modification shows.
func (h handle) stat(name string, settled time.Time) (m meta, isFolder bool) {
	var s unix.Stat_t
	if unix.Fstatat(int(h), name, &s, unix.AT_SYMLINK_NOFOLLOW) != nil {
		return meta{stamp: unsettled}, false
	}
	isFolder = s.Mode&unix.S_IFMT == unix.S_IFDIR
	if s.Ctim.Nano() > settled.UnixNano() {
		return meta{stamp: unsettled, size: int(s.Size)}, isFolder
	}
	var sum uint64
	for _, part := range [...]uint64{uint64(s.Ctim.Nano()), uint64(s.Mtim.Nano()), uint64(s.Size), s.Ino, uint64(s.Mode)} {
		sum = (sum ^ part) * 0x9e3779b97f4a7c15
		sum ^= sum >> 32
	}
	return meta{stamp: int(sum | 1), size: int(s.Size)}, isFolder
}
