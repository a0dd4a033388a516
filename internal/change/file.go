// Package change describes what happens to a file: its state before and after,
// the lines that are added or removed, and the symbols that are touched.
//
// An edit in memory and a merge in CI both become a list of [File], which is
// what lets one judge serve both. Content is read only if a guard asks for it.
package change

import (
	"bytes"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"sync"

	"github.com/byleave/byleave/internal/git"
	"github.com/byleave/byleave/internal/text"
	"github.com/byleave/byleave/refs"
)

// A State is a path at one moment. The zero State is a path with nothing there.
type State struct {
	refs.Entry // the id is known only for what git has stored
	read       func() ([]byte, error)
}

// Of returns the state of an ordinary file with this content.
func Of(content []byte) State {
	return Lazy(refs.Regular, func() ([]byte, error) { return content, nil })
}

// Lazy returns a state whose content is read at most once, when it is needed.
func Lazy(mode refs.Mode, read func() ([]byte, error)) State {
	return State{Entry: refs.Entry{Mode: mode}, read: sync.OnceValues(read)}
}

// Stored returns the state of an entry in a tree.
func Stored(repo *refs.Repo, e refs.Entry) State {
	s := Lazy(e.Mode, func() ([]byte, error) { return repo.Blob(e.ID) })
	s.ID = e.ID
	return s
}

// OnDisk returns the state of the file at an absolute path, without following a
// final symlink. A folder is nothing, unless it is a repository.
func OnDisk(path string) State {
	info, err := os.Lstat(path)
	switch {
	case err != nil:
		return State{}
	case info.Mode()&fs.ModeSymlink != 0:
		return Lazy(refs.Symlink, func() ([]byte, error) {
			link, err := os.Readlink(path)
			return []byte(link), err
		})
	case info.IsDir():
		if _, err := os.Lstat(filepath.Join(path, ".git")); err == nil {
			return State{Entry: refs.Entry{Mode: refs.Submodule}}
		}
	}
	if !info.Mode().IsRegular() {
		return State{}
	}
	mode := refs.Regular
	if info.Mode()&0o100 != 0 {
		mode = refs.Executable
	}
	return Lazy(mode, func() ([]byte, error) {
		if info.Size() > refs.MaxBlob {
			return nil, fmt.Errorf("%w: %d bytes, and the limit is %d", refs.ErrTooLarge, info.Size(), refs.MaxBlob)
		}
		return os.ReadFile(path)
	})
}

// AsStored returns a work tree's file at path as git would store it: after its clean
// filter, ident and working-tree-encoding. Line ends are left to whoever compares.
func (s State) AsStored(repo *git.Repo, path string) State {
	if s.ID != "" || !s.Mode.IsFile() {
		return s
	}
	return Lazy(s.Mode, func() ([]byte, error) {
		content, err := s.Content()
		if err != nil {
			return nil, err
		}
		if filtered, err := repo.Filtered([]string{path}); err != nil || len(filtered) == 0 {
			return content, err
		}
		return repo.Stored(path, content)
	})
}

// With returns the state with other content. An executable stays one.
func (s State) With(content []byte) State {
	next := Of(content)
	if s.Mode == refs.Executable {
		next.Mode = s.Mode
	}
	return next
}

// Exists reports whether anything is at the path.
func (s State) Exists() bool { return s.Mode != "" }

// IsLink reports whether the state is a symlink or a submodule, beneath which
// other paths may lie.
func (s State) IsLink() bool { return s.Mode == refs.Symlink || s.Mode == refs.Submodule }

// Content returns a file's bytes, or where a symlink points. It is empty for
// anything else.
func (s State) Content() ([]byte, error) {
	if !s.Exists() || s.Mode == refs.Submodule {
		return nil, nil
	}
	return s.read()
}

// Identical reports whether two states are the same to the byte. Content that
// cannot be read differs.
func (s State) Identical(other State) bool {
	if s.Mode != other.Mode {
		return false
	}
	if s.ID != "" && other.ID != "" {
		return s.ID == other.ID
	}
	if s.ID != "" && s.Mode != refs.Submodule {
		return other.Is(s.Entry)
	}
	a, errA := s.Content()
	b, errB := other.Content()
	return errA == nil && errB == nil && bytes.Equal(a, b)
}

// Is reports whether git would store the state as e, without reading e's blob.
// The executable bit is left out, since not every file system has one.
func (s State) Is(e refs.Entry) bool {
	if !s.Exists() || s.Mode != e.Mode && (!s.Mode.IsFile() || !e.Mode.IsFile()) {
		return s.Mode == e.Mode
	}
	if s.ID != "" {
		return s.ID == e.ID
	}
	content, err := s.Content()
	return err == nil && (git.IsBlob(e.ID, content) || bytes.IndexByte(content, '\r') >= 0 && git.IsBlob(e.ID, []byte(unix(content))))
}

// A File is one path of a change.
type File struct {
	Path          string
	Before, After State
	// Vague is set when all that is known of the new content is some text that it
	// gains, as with sed -i. After then holds the old content followed by that.
	Vague bool

	// These are worked out on first use.
	outlines           *outlines
	declarationsGained map[Symbol]int
	gained, lost       []Reading
}

// FromDeltas returns the files of a difference between two trees.
func FromDeltas(repo *refs.Repo, deltas []refs.Delta) []*File {
	files := make([]*File, len(deltas))
	for i, d := range deltas {
		files[i] = &File{Path: d.Path, Before: Stored(repo, d.Before), After: Stored(repo, d.After)}
	}
	return files
}

// Created reports whether the change brings the file into being.
func (f *File) Created() bool { return !f.Before.Exists() && f.After.Exists() }

// texts returns the file's text before and after. Only ordinary files have any.
func (f *File) texts() (before, after string, err error) {
	var both [2]string
	for i, s := range []State{f.Before, f.After} {
		if s.Mode.IsFile() {
			content, err := s.Content()
			if err != nil {
				return "", "", fmt.Errorf("%s: %w", f.Path, err)
			}
			both[i] = text.Clean(content)
		}
	}
	return both[0], both[1], nil
}
