package policy

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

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
			files = append(files, File{path, data})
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
		if path := dir + "/" + e.Name(); e.IsDir() {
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

// Combine returns the policy that holds in a work tree. Keys, advise commands
// and all that blocks come from the target's copy. The work tree's copy can add
// blocks, never remove them, and decides whatever only nudges or reports. Either
// may be nil, and a config that cannot be read yields to the other.
func Combine(target, local *Policy) *Policy {
	if local == nil {
		return target
	}
	p := Default()
	p.takeConfig(local)
	p.Advise = nil
	p.Rules = local.Rules
	p.Problems = local.Problems
	if target == nil {
		return p
	}
	if target.ID != "" {
		p.takeConfig(target)
	}
	if target.ID != "" && local.ID != "" {
		p.ScopeLevel = local.ScopeLevel
		if local.RemoteRefs != target.RemoteRefs {
			p.ProposedRefs = local.RemoteRefs
		}
		p.Protect = union(target.Protect, local.Protect, Entry.Equal)
		blocking := slices.DeleteFunc(slices.Clone(target.Gates), func(g Gate) bool { return g.Level != Block })
		p.Gates = union(blocking, local.Gates, func(a, b Gate) bool { return a == b })
	}
	blocking := slices.DeleteFunc(slices.Clone(target.Rules), func(r *Rule) bool { return r.Level != Block || r.Status != Active })
	p.Rules = union(blocking, local.Rules, sameRule)
	p.KeyFiles = target.KeyFiles
	p.Problems = union(local.Problems, target.Problems, func(a, b Problem) bool { return a == b })
	return p
}

// union returns a, and then those of b that a lacks.
func union[T any](a, b []T, equal func(T, T) bool) []T {
	all := slices.Clone(a)
	for _, v := range b {
		if !slices.ContainsFunc(a, func(have T) bool { return equal(have, v) }) {
			all = append(all, v)
		}
	}
	return all
}

// sameRule reports whether b, beside a, would find nothing new.
func sameRule(a, b *Rule) bool {
	if a.ID != b.ID || !slices.Equal(a.Paths, b.Paths) || (a.Detect == nil) != (b.Detect == nil) {
		return false
	}
	return a.Detect == nil || a.Detect.Literal == b.Detect.Literal && a.Detect.Regex == b.Detect.Regex
}
