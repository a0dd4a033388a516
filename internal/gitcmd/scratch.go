package gitcmd

import (
	"cmp"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
)

// A scratch is a temporary bare repository, made on first use.
type scratch struct {
	mu  sync.Mutex
	dir string
}

// Scratch returns a Runner for an empty bare repository that shares only this
// one's objects, and writes new ones there. No ref, attribute, merge driver or
// setting, of this clone or of the user, has a say in what git does in it. It
// lasts until r is closed.
func (r *Runner) Scratch() (*Runner, error) {
	dir, err := r.scratch.create(r.Settings.Format)
	if err != nil {
		return nil, err
	}
	neutral := *r
	neutral.Location = Location{Root: dir, GitDir: dir, Common: dir}
	neutral.Settings = Settings{Format: r.Settings.Format, Bare: true}
	neutral.env = slices.DeleteFunc(slices.Clone(r.env), func(entry string) bool { return strings.HasPrefix(entry, "GIT_") })
	neutral.env = append(neutral.env,
		"GIT_DIR="+dir,
		// In a pre-receive hook these two name the quarantine and the repository's own objects.
		"GIT_OBJECT_DIRECTORY="+Abs(r.Root, cmp.Or(r.Getenv("GIT_OBJECT_DIRECTORY"), filepath.Join(r.Common, "objects"))),
		"GIT_ALTERNATE_OBJECT_DIRECTORIES="+r.Getenv("GIT_ALTERNATE_OBJECT_DIRECTORIES"),
		"GIT_CONFIG_NOSYSTEM=1",
		"GIT_CONFIG_GLOBAL="+devNull,
		"GIT_ATTR_NOSYSTEM=1",
	)
	return &neutral, nil
}

// WithWorkTree gives a Runner from [Runner.Scratch] a work tree of its own, which
// holds these files, by path. It serves to show git a chosen set of attributes.
func (r *Runner) WithWorkTree(files map[string][]byte) (*Runner, error) {
	dir, err := os.MkdirTemp(r.GitDir, "tree-")
	if err != nil {
		return nil, err
	}
	root, err := os.OpenRoot(dir) // a path from a tree may lead anywhere
	if err != nil {
		return nil, err
	}
	defer root.Close()
	for name, data := range files {
		if err := errors.Join(root.MkdirAll(filepath.Dir(name), 0o700), root.WriteFile(name, data, 0o600)); err != nil {
			return nil, err
		}
	}
	with := r.WithEnv("GIT_WORK_TREE=" + dir)
	with.Root = dir
	return with, nil
}

func (s *scratch) create(format Format) (string, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.dir != "" {
		return s.dir, nil
	}
	dir, err := os.MkdirTemp("", "byleave-")
	if err != nil {
		return "", err
	}
	config := "[core]\nbare = true\ncommitGraph = false\nattributesFile = " + devNull + "\n"
	if format != SHA1 {
		config += "repositoryFormatVersion = 1\n[extensions]\nobjectFormat = " + string(format) + "\n"
	}
	err = errors.Join(
		os.Mkdir(filepath.Join(dir, "refs"), 0o700),
		os.WriteFile(filepath.Join(dir, "HEAD"), []byte("ref: refs/heads/unborn\n"), 0o600),
		os.WriteFile(filepath.Join(dir, "config"), []byte(config), 0o600),
	)
	if err != nil {
		return "", errors.Join(err, os.RemoveAll(dir))
	}
	s.dir = dir
	return dir, nil
}

func (s *scratch) remove() {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.dir != "" {
		_ = os.RemoveAll(s.dir) // a leftover temporary folder harms nothing
		s.dir = ""
	}
}
