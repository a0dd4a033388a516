package agent

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/byleave/byleave/internal/winpath"
)

// A File is a planned change to one file of a repository.
type File struct {
	// Path is slash-separated and relative to the root. Symbolic links have been
	// followed, so no two Files are the same file.
	Path string
	// Old is nil if there is no such file, and New is nil if there should be
	// none. An empty file is an empty slice.
	Old, New   []byte
	Executable bool
	Hook       bool   // it registers the hook, and so deserves protection
	What       string // what byleave keeps in it, such as "hook, MCP server"
}

// A setup is how to detect an agent in a repository, and what to install for it.
type setup struct {
	markers []string // files and folders that show the agent to be in use
	parts   []part
	steps   []string // what the user is left to do
}

// A part is one thing that byleave keeps in one file.
type part struct {
	path, what string
	content
	// unused marks a file that Install skips in this repository. Remove still
	// looks there, since an earlier Install may have used it.
	unused bool

	// rejects is the JSON syntax that we would preserve, but the agent cannot read.
	rejects jsonExtension

	sample sample // set if the part registers the hook before an edit
	runs   string // the command for that, if the file is not JSON
}

// A content can be added to a file and removed again. Nil stands for no file,
// and a file that is already as it should be comes back unchanged.
type content interface {
	add(file []byte) ([]byte, error)
	remove(file []byte) ([]byte, error)
}

// A leftAlone is a reason not to touch a file. It becomes a step for the user,
// and the rest of the plan goes ahead.
type leftAlone string

func (l leftAlone) Error() string { return string(l) }

// Detect lists the agents that the repository shows signs of, in alphabetical
// order. What Install writes for one agent is never a sign of another.
func Detect(root fs.FS) (names []string) {
	p := &plan{root: root}
	for _, a := range agents() {
		if slices.ContainsFunc(a.setup(p).markers, p.hasMarker) {
			names = append(names, a.name())
		}
	}
	slices.Sort(names)
	return names
}

// Install plans the hook, rules, skills and MCP entry of the named agents. It
// returns every file that it manages, with New equal to Old where there is
// nothing to do, and the steps that only the user can take.
//
// To see symbolic links, it needs root to be an [fs.ReadLinkFS].
func Install(root fs.FS, names []string) (files []File, steps []string, err error) {
	for _, name := range names {
		if _, ok := named(name); !ok {
			return nil, nil, fmt.Errorf("unknown agent %q: choose from %s", name, strings.Join(Names(), ", "))
		}
	}
	p := &plan{root: root}
	for _, a := range agents() {
		if !slices.Contains(names, a.name()) {
			continue
		}
		s := a.setup(p)
		for _, part := range s.parts {
			if part.unused {
				continue
			}
			if err := p.change(part, part.add); isLeftAlone(err) {
				steps = append(steps, err.Error())
			} else if err != nil {
				return nil, nil, err
			}
			if problem := part.unreadable(a, p.peek(part.path)); problem != "" {
				steps = append(steps, problem)
			}
		}
		steps = append(steps, s.steps...)
	}
	return p.files, unique(steps), nil
}

// Remove plans taking out all that Install put in, for every agent, and returns
// only the files that change. The user's files get their bytes back, and files
// that held nothing else are deleted.
func Remove(root fs.FS) ([]File, error) {
	p := &plan{root: root}
	for _, a := range slices.Backward(agents()) {
		for _, part := range slices.Backward(a.setup(p).parts) {
			// A broken file that has nothing of ours is no error.
			if !bytes.Contains(p.peek(part.path), []byte("byleave")) {
				continue
			}
			if err := p.change(part, part.remove); err != nil {
				return nil, err
			}
		}
	}
	return slices.DeleteFunc(p.files, func(f File) bool { return bytes.Equal(f.Old, f.New) }), nil
}

func isLeftAlone(err error) bool {
	_, ok := errors.AsType[leftAlone](err)
	return ok
}

func unique(all []string) (kept []string) {
	for _, s := range all {
		if !slices.Contains(kept, s) {
			kept = append(kept, s)
		}
	}
	return kept
}

// A plan is a repository as it will be once some files have changed.
type plan struct {
	root  fs.FS
	files []File
}

func (p *plan) change(part part, edit func([]byte) ([]byte, error)) error {
	f, err := p.open(part.path)
	if err == nil {
		f.New, err = edit(f.New)
	}
	switch {
	case isLeftAlone(err):
		return fmt.Errorf("%s was left alone: %w", part.path, err)
	case err != nil:
		return fmt.Errorf("%s: %w; nothing was changed, so fix the file and try again", part.path, err)
	}
	f.Hook = f.Hook || part.what == whatHook
	f.Executable = part.what == whatHook && bytes.HasPrefix(f.New, []byte("#!"))
	if f.What == "" {
		f.What = part.what
	} else if !strings.Contains(f.What, part.what) {
		f.What += ", " + part.what
	}
	if i := p.index(f.Path); i >= 0 {
		p.files[i] = f
	} else {
		p.files = append(p.files, f)
	}
	return nil
}

func (p *plan) index(name string) int {
	return slices.IndexFunc(p.files, func(f File) bool { return f.Path == name })
}

// open returns the file that name leads to, as planned so far.
func (p *plan) open(name string) (File, error) {
	name, err := p.resolve(name)
	if err != nil {
		return File{}, err
	}
	if i := p.index(name); i >= 0 {
		return p.files[i], nil
	}
	data, err := fs.ReadFile(p.root, name)
	if errors.Is(err, fs.ErrNotExist) {
		return File{Path: name}, nil
	}
	data = append([]byte{}, data...)
	return File{Path: name, Old: data, New: data}, err
}

// peek returns a file's planned content, or nil if it has none to be read.
func (p *plan) peek(name string) []byte {
	if f, err := p.open(name); err == nil {
		return f.New
	}
	return nil
}

// hasMarker reports whether a marker exists, and is more than our own rules.
func (p *plan) hasMarker(marker string) bool {
	if _, err := fs.Stat(p.root, marker); err != nil {
		return false
	}
	// A rule file may be here only as the place that another one links to.
	return path.Ext(marker) != ".md" || p.usersRules(marker) != nil
}

// resolve follows the symbolic links in a path, whose end need not exist.
// Teams link CLAUDE.md to AGENTS.md, and one skills folder to another.
func (p *plan) resolve(name string) (string, error) {
	done := "."
	todo := name
	for hops := 0; todo != ""; {
		first, rest, _ := strings.Cut(todo, "/")
		next := path.Join(done, first)
		if !fs.ValidPath(next) {
			return "", leftAlone("it is a link out of the repository")
		}
		target, isLink := p.link(next)
		switch info, err := fs.Stat(p.root, next); {
		case !isLink && err == nil && !info.IsDir() && rest != "":
			return "", leftAlone(next + " is a file, where a folder is needed")
		case !isLink:
			done = next
			todo = rest
		case path.IsAbs(target) || winpath.HasDrive(target):
			return "", leftAlone("it is a link to an absolute path")
		case hops > 32:
			return "", leftAlone("it is a link that leads in a circle")
		default:
			todo = path.Join(target, rest)
			hops++
		}
	}
	return done, nil
}

func (p *plan) link(name string) (target string, ok bool) {
	if target, err := fs.ReadLink(p.root, name); err == nil {
		return strings.ReplaceAll(target, `\`, "/"), true
	}
	if path.Ext(name) != ".md" {
		return "", false
	}
	// Without core.symlinks git checks a link out as a file that holds its
	// target. Adding text to that would commit a broken link.
	data, _ := fs.ReadFile(p.root, name)
	target = string(data)
	return target, path.Ext(target) == ".md" && !strings.ContainsAny(target, "@ \n")
}
