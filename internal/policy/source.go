package policy

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/byleave/byleave/internal/cache"
	"github.com/byleave/byleave/refs"
)

// At reads the policy of a commit or tree. It returns nil if there is none.
func At(repo *refs.Repo, treeish refs.ID) (*Policy, error) {
	entries, err := repo.Dir(treeish, Dir)
	if err != nil {
		return nil, err
	}
	var files []File
	var ids []refs.ID
	for _, e := range entries {
		if e.Mode != refs.Submodule {
			files = append(files, File{Path: e.Path})
			ids = append(ids, e.ID)
		}
	}
	blobs, err := repo.Blobs(refs.MaxBlob, ids...)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", Dir, err)
	}
	for i := range files {
		files[i].Data = blobs[i]
	}
	return Parse(files), nil
}

// OnDisk reads the policy of the work tree at root. It returns nil if there is none.
func OnDisk(root string) *Policy {
	var files []File
	var unreadable []Problem
	for _, path := range diskPaths(root, Dir) {
		data, err := readLimited(filepath.Join(root, path))
		if err == nil {
			files = append(files, File{Path: path, Data: data})
		} else if !errors.Is(err, fs.ErrNotExist) {
			unreadable = append(unreadable, Problem{Path: path, Message: err.Error()})
		}
	}
	p := Parse(files)
	if p != nil {
		p.Problems = append(unreadable, p.Problems...)
	}
	return p
}

// DiskStamp returns a value that changes whenever [OnDisk]'s answer would.
func DiskStamp(root string) string {
	var parts []string
	for _, path := range diskPaths(root, Dir) {
		parts = append(parts, path, cache.FileStamp(root+"/"+path))
	}
	return cache.Name(parts...)
}

func diskPaths(root, dir string) (paths []string) {
	entries, _ := os.ReadDir(filepath.Join(root, dir)) // no folder, no policy
	for _, e := range entries {
		path := dir + "/" + e.Name()
		if e.IsDir() {
			paths = append(paths, diskPaths(root, path)...)
		} else if e.Type()&^fs.ModeSymlink == 0 {
			paths = append(paths, path)
		}
	}
	return paths
}

// readLimited reads one byte past the limit, for Parse to refuse.
func readLimited(path string) ([]byte, error) {
	f, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	return io.ReadAll(io.LimitReader(f, MaxFile+1))
}
