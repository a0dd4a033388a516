package setup

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/byleave/byleave/internal/agent"
	"github.com/byleave/byleave/internal/checkout"
)

// A Change is one file that was written or deleted.
type Change struct {
	Path   string `json:"path"`   // from the root, unless it lies outside the work tree
	Action string `json:"action"` // create, update, delete, or move (to Path)
	What   string `json:"what"`
}

// A plan collects changes to files, and makes none until all are known.
type plan struct {
	*Result
	c     *checkout.Checkout
	root  string
	files []file
	// workflows are the forge's files and folders, if the plan has a job.
	workflows []string
	// first holds what must be done before the files are written.
	first []func() error
}

// A file is a planned change. Its path is absolute if it lies outside the work tree.
type file agent.File

func (f file) changes() bool { return (f.Old == nil) != (f.New == nil) || !bytes.Equal(f.Old, f.New) }

// shared reports whether the file is one to commit.
func (f file) shared() bool { return !filepath.IsAbs(f.Path) && !strings.HasPrefix(f.Path, ".git/") }

func newPlan(c *checkout.Checkout) *plan {
	return &plan{c: c, root: c.Repo.Root(), Result: &Result{
		DryRun: c.ReadOnly, Agents: []string{}, Changes: []Change{}, Suggestions: []Suggestion{}, Warnings: []string{}, Steps: []string{},
	}}
}

func (p *plan) warnf(format string, args ...any) {
	p.Warnings = append(p.Warnings, fmt.Sprintf(format, args...))
}

func (p *plan) stepf(format string, args ...any) {
	p.Steps = append(p.Steps, fmt.Sprintf(format, args...))
}

func (p *plan) add(files ...agent.File) {
	for _, f := range files {
		p.files = append(p.files, file(f))
	}
}

// move plans renaming a file, before any is written.
func (p *plan) move(from, to, what string) {
	p.Changes = append(p.Changes, Change{Path: to, Action: "move", What: what})
	p.first = append(p.first, func() error { return os.Rename(p.abs(from), p.abs(to)) })
}

// read returns a file of the work tree, or nil if there is none. A link that
// leads out of the work tree is an error, so nothing is written through one.
func (p *plan) read(path string) ([]byte, error) {
	root, err := os.OpenRoot(p.root)
	if err != nil {
		return nil, err
	}
	defer root.Close()
	data, err := root.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	} else if err != nil {
		return nil, fmt.Errorf("cannot read %s: %w; nothing was changed", path, errors.Unwrap(err))
	}
	return append([]byte{}, data...), nil
}

func (p *plan) abs(path string) string {
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(p.root, path)
}

// apply lists the changes and, unless this is a dry run, makes them.
func (p *plan) apply() error {
	work := p.first
	for _, f := range p.files {
		action := "update"
		do := p.write
		switch {
		case !f.changes():
			continue
		case f.Old == nil:
			action = "create"
		case f.New == nil:
			action = "delete"
			do = p.delete
		}
		p.Changes = append(p.Changes, Change{Path: f.Path, Action: action, What: f.What})
		work = append(work, func() error { return do(f) })
	}
	slices.SortFunc(p.Changes, func(a, b Change) int { return strings.Compare(a.Path, b.Path) })
	if p.DryRun {
		return nil
	}
	for _, do := range work {
		if err := do(); err != nil {
			return fmt.Errorf("%w; mend that and run the command again, which does what is left", err)
		}
	}
	return nil
}

// write replaces a file in one step, so that a full disk cannot cut the user's
// settings short.
func (p *plan) write(f file) error {
	path := p.abs(f.Path)
	mode := fs.FileMode(0o666)
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		path = resolved
	}
	if f.Executable {
		mode = 0o777
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return err
	}
	old, _ := os.Stat(path) // a new file has no mode to keep
	if old != nil {
		mode = old.Mode().Perm()
	}
	temporary := fmt.Sprintf("%s.%d.tmp", path, os.Getpid())
	defer os.Remove(temporary)
	err := os.WriteFile(temporary, f.New, mode)
	if err == nil && old != nil {
		err = os.Chmod(temporary, mode) // whatever the umask
	}
	if err != nil {
		return err
	}
	return os.Rename(temporary, path)
}

// delete removes a file, and the work tree's folders that this leaves empty.
func (p *plan) delete(f file) error {
	if err := os.Remove(p.abs(f.Path)); err != nil || !f.shared() {
		return err
	}
	p.prune(filepath.Dir(f.Path))
	return nil
}

// prune removes dir and its parents for as long as they are empty, and no link.
func (p *plan) prune(dir string) {
	if info, err := os.Lstat(p.abs(dir)); dir != "." && err == nil && info.IsDir() && os.Remove(p.abs(dir)) == nil {
		p.prune(filepath.Dir(dir))
	}
}
