package hook

import (
	"bytes"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/byleave/byleave/hook/internal/shell"
	"github.com/byleave/byleave/internal/agent"
	"github.com/byleave/byleave/internal/change"
	"github.com/byleave/byleave/refs"
)

// A plan is what a tool call would do to files, worked out in memory. Each step
// sees the ones before it, so a file that is written and then moved is judged
// with its new content in its new place.
type plan struct {
	*call
	order    []place
	files    map[place]*change.File
	cutShort bool                    // a folder outside the work trees had too many files to list
	outside  map[string]*change.File // by absolute path; a source to copy from, or an agent's settings
}

func (c *call) plan() *plan {
	return &plan{call: c, files: map[place]*change.File{}, outside: map[string]*change.File{}}
}

// changes returns the files of a work tree that end up different, as git would store them.
func (p *plan) changes(t *tree) (files []*change.File) {
	for _, at := range p.order {
		f := p.files[at]
		if at.tree != t || !f.Vague && f.Before.Identical(f.After) {
			continue
		}
		stored := &change.File{Path: f.Path, Before: f.Before.AsStored(t.Repo, f.Path), After: f.After.AsStored(t.Repo, f.Path), Vague: f.Vague}
		if f.Vague || !stored.Before.Identical(stored.After) {
			files = append(files, stored)
		}
	}
	return files
}

func (p *plan) file(at place) *change.File {
	if p.files[at] == nil {
		now := change.OnDisk(at.abs())
		p.files[at] = &change.File{Path: at.path, Before: now, After: now}
		p.order = append(p.order, at)
	}
	return p.files[at]
}

// update applies a step to the file that a write to name lands on.
func (p *plan) update(dir, name string, follow bool, step func(*change.File)) {
	places := p.locate(dir, name, follow)
	for _, at := range places {
		step(p.file(at))
	}
	if len(places) == 0 {
		abs := resolve(join(dir, name), follow)
		if p.outside[abs] == nil {
			now := change.OnDisk(abs)
			p.outside[abs] = &change.File{Before: now, After: now}
		}
		step(p.outside[abs])
	}
}

func join(dir, name string) string {
	if filepath.IsAbs(name) {
		return name
	}
	return dir + "/" + name
}

// current returns what is at a resolved path after the steps so far.
func (p *plan) current(abs string) *change.File {
	if at, ok := p.placeOf(abs); ok && p.files[at] != nil {
		return p.files[at]
	}
	if f, ok := p.outside[abs]; ok {
		return f
	}
	return &change.File{After: change.OnDisk(abs)}
}

// rewrite gives a file the content that edit makes of it. If the old content
// cannot be read, all that is known is that the file changes.
func rewrite(f *change.File, edit func(old []byte) []byte) {
	old, err := f.After.Content()
	if err != nil {
		f.Vague = true
		return
	}
	if f.After.Exists() && old == nil {
		old = []byte{}
	}
	f.After = f.After.With(edit(old))
}

func (p *plan) edits(dir string, edits []agent.Edit) {
	for _, e := range edits {
		if e.Delete {
			p.remove(dir, e.Path)
			continue
		}
		apply := func(f *change.File) {
			rewrite(f, func(old []byte) []byte {
				content, exact := e.Apply(old)
				f.Vague = f.Vague || !exact && misplaced(f.Path, old, content)
				return content
			})
		}
		if e.MoveTo == "" {
			p.update(dir, e.Path, true, apply)
			continue
		}
		moved := change.File{After: p.current(resolve(join(dir, filepath.FromSlash(strings.ReplaceAll(e.Path, `\`, "/"))), true)).After}
		apply(&moved)
		p.remove(dir, e.Path)
		p.update(dir, e.MoveTo, true, func(f *change.File) { f.After = moved.After })
	}
}

// misplaced reports whether an edit that found no sure place for its text has
// only put it at the end, where it makes no sense. That syntax error is the
// hook's own, and not to be held against the agent.
func misplaced(path string, old, content []byte) bool {
	if !bytes.HasPrefix(content, old) {
		return false
	}
	touches, _ := (&change.File{Path: path, Before: change.Of(old), After: change.Of(content)}).Touched() // the guards meet the same error
	return len(content) == len(old) || slices.ContainsFunc(touches, func(t change.Touch) bool { return t.How == change.Unparsed })
}

func (p *plan) write(w shell.Write) {
	gain := func(f *change.File, separator string) {
		rewrite(f, func(old []byte) []byte { return slices.Concat(old, []byte(separator), w.Text) })
	}
	switch w.Op {
	case shell.Replace:
		p.update("", w.Path, true, func(f *change.File) {
			f.After = f.After.With(w.Text)
			f.Vague = false
		})
	case shell.Append:
		p.update("", w.Path, true, func(f *change.File) { gain(f, "") })
	case shell.Modify:
		p.update("", w.Path, true, func(f *change.File) { gain(f, "\n"); f.Vague = true })
	case shell.Touch:
		p.update("", w.Path, true, func(f *change.File) {
			if !f.After.Exists() {
				f.After = change.Of(nil)
			}
		})
	case shell.Link:
		p.update("", w.Path, false, func(f *change.File) {
			f.After = change.Lazy(refs.Symlink, func() ([]byte, error) { return w.Text, nil })
		})
	case shell.Chmod:
		for _, name := range p.below(w.Path) {
			p.update("", filepath.Join(w.Path, name), true, func(f *change.File) { f.Vague = f.After.Exists() })
		}
	case shell.Remove:
		p.remove("", w.Path)
	case shell.Copy:
		p.cutShort = false
		names := p.below(w.From)
		if _, inTree := p.placeOf(resolve(w.Path, true)); inTree && p.cutShort {
			p.tooMany(maxOutside)
		}
		for _, name := range names {
			source := p.current(resolve(filepath.Join(w.From, name), name == "."))
			// A source that is not there yet may be made by an earlier, opaque command.
			p.update("", filepath.Join(w.Path, name), true, func(f *change.File) {
				f.Vague = source.Vague || !source.After.Exists()
				if source.After.Exists() {
					f.After = source.After
				}
			})
		}
	}
}

func (p *plan) remove(dir, name string) {
	// Throwing away some other clone, .git and all, changes nothing that could land.
	if at, ok := p.placeOf(resolve(join(dir, name), false)); ok && at.path == "." {
		if here, _ := p.here(); here.tree != at.tree {
			return
		}
	}
	for _, child := range p.below(join(dir, name)) {
		p.update(dir, path.Join(name, child), false, func(f *change.File) {
			f.After = change.State{}
			f.Vague = false
		})
	}
}
