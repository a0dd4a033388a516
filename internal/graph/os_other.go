//go:build !unix

package graph

import (
	"io/fs"
	"os"
)

// mapFile reads the file whole: Windows cannot replace a file that is mapped.
func mapFile(path string) (data []byte, release func() error, err error) {
	data, err = os.ReadFile(path)
	return data, func() error { return nil }, err
}

// lstat describes the regular file at path. Anything else does not exist.
func lstat(path string) (status, error) {
	info, err := os.Lstat(path)
	if err != nil {
		return status{}, err
	}
	if !info.Mode().IsRegular() {
		return status{}, fs.ErrNotExist
	}
	return status{size: info.Size(), modified: info.ModTime(), changed: info.ModTime()}, nil
}
