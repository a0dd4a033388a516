//go:build unix

package main

import (
	"errors"
	"os"
	"time"

	"golang.org/x/sys/unix"
)

// quiet is longer than the gap between the keys of a word.
const quiet = 250 * time.Millisecond

// discardTyped reads from a raw terminal until its keyboard has been quiet for a moment.
func discardTyped(terminal *os.File) error {
	fd := int(terminal.Fd())
	for {
		var ready unix.FdSet
		ready.Set(fd)
		timeout := unix.NsecToTimeval(quiet.Nanoseconds())
		n, err := unix.Select(fd+1, &ready, nil, nil, &timeout)
		if errors.Is(err, unix.EINTR) {
			continue
		}
		if err != nil || n == 0 {
			return err
		}
		if _, err := terminal.Read(make([]byte, 4096)); err != nil {
			return err
		}
	}
}
