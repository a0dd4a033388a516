package refs

import (
	"bufio"
	"errors"
	"io"
	"io/fs"
	"os"
	"strings"
)

// scanPacked calls visit for each ref in a packed-refs file whose name starts
// with prefix, until visit returns false. A sorted file is bisected, so that a
// repository with a hundred thousand tags costs the hook no more.
func scanPacked(path, prefix string, visit func(name, id string) bool) error {
	f, err := os.Open(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	defer f.Close()
	size, err := f.Seek(0, io.SeekEnd)
	if err != nil {
		return err
	}
	const window = 4096
	lines := bufio.NewReaderSize(io.NewSectionReader(f, 0, size), window)
	// seek moves to the first line that starts after offset, or to the first of all.
	seek := func(offset int64) {
		lines.Reset(io.NewSectionReader(f, offset, size-offset))
		if offset > 0 {
			_, _ = lines.ReadString('\n') // next meets the same error
		}
	}
	next := func() (id, name string, err error) {
		for err == nil && (name == "" || id == "#") { // a peeled tag's line has no name
			var line string
			line, err = lines.ReadString('\n')
			id, name, _ = strings.Cut(strings.TrimSuffix(line, "\n"), " ")
		}
		return id, name, err
	}
	header, _ := lines.ReadString('\n') // next meets the same error
	sorted := strings.HasPrefix(header, "#") && strings.Contains(header, " sorted ")
	low := int64(0)
	high := size
	for sorted && high-low > window {
		middle := (low + high) / 2
		seek(middle)
		if _, name, err := next(); err == nil && name < prefix {
			low = middle
		} else {
			high = middle
		}
	}
	for seek(low); ; {
		switch id, name, err := next(); {
		case errors.Is(err, io.EOF) && id == "":
			return nil
		case err != nil:
			return err // git takes a last line with no end for damage, too
		case strings.HasPrefix(name, prefix):
			if !visit(name, id) {
				return nil
			}
		case sorted && name > prefix:
			return nil
		}
	}
}
