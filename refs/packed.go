package refs

import (
	"bufio"
	"errors"
	"io"
	"io/fs"
	"os"
	"strings"
)

// packedRef looks name up in a packed-refs file. A sorted one is bisected, so
// that a repository with a hundred thousand tags costs the hook no more.
func packedRef(path, name string) (string, error) {
	f, err := os.Open(path)
	if errors.Is(err, fs.ErrNotExist) {
		return "", nil
	} else if err != nil {
		return "", err
	}
	defer f.Close()
	size, err := f.Seek(0, io.SeekEnd)
	if err != nil {
		return "", err
	}
	const window = 4096
	lines := bufio.NewReaderSize(nil, window)
	// seek moves to the first whole line after offset, and returns what it skipped.
	seek := func(offset int64) string {
		lines.Reset(io.NewSectionReader(f, offset, size-offset))
		skipped, _ := lines.ReadString('\n') // next meets the same error
		return skipped
	}
	next := func() (id, ref string, err error) {
		for ref == "" && err == nil { // a peeled tag's line has no ref
			var line string
			line, err = lines.ReadString('\n')
			id, ref, _ = strings.Cut(strings.TrimSuffix(line, "\n"), " ")
		}
		return id, ref, err
	}
	if size > 0 && !strings.Contains(seek(0), " sorted ") {
		return "", errors.New("packed-refs is not sorted")
	}
	low, high := int64(0), size
	for high-low > window {
		middle := (low + high) / 2
		seek(middle)
		if _, ref, err := next(); err == nil && ref < name {
			low = middle
		} else {
			high = middle
		}
	}
	for seek(low); ; {
		switch id, ref, err := next(); {
		case ref == name:
			return id, nil
		case ref > name || errors.Is(err, io.EOF):
			return "", nil
		case err != nil:
			return "", err
		}
	}
}
