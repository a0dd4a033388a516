package refs

import (
	"path"
	"strings"

	"github.com/byleave/byleave/internal/gitcmd"
)

// Mode is a tree entry's type, spelled as git spells it.
type Mode string

// The modes. A path that does not exist has the empty Mode.
const (
	Regular    Mode = "100644"
	Executable Mode = "100755"
	Symlink    Mode = "120000"
	Submodule  Mode = "160000"
	directory  Mode = "040000"
)

// IsFile reports whether the mode is that of an ordinary file.
func (m Mode) IsFile() bool { return m == Regular || m == Executable }

// An Entry is what a tree holds at a path. The zero Entry is nothing.
type Entry struct {
	Mode Mode
	ID   ID
}

// A File is an entry with its path from the root.
type File struct {
	Path string
	Entry
}

// Entry returns the file, symlink or submodule at path in a commit or tree, or
// the zero Entry. An object that a partial clone lacks is an error, never absence.
func (r *Repo) Entry(treeish ID, path string) (Entry, error) {
	e, err := r.walk(treeish, path)
	if e.Mode == directory {
		e = Entry{}
	}
	return e, err
}

// Dir returns all the files below dir in a commit or tree.
func (r *Repo) Dir(treeish ID, dir string) ([]File, error) {
	e, err := r.walk(treeish, dir)
	if err != nil || e.Mode != directory {
		return nil, err
	}
	return r.expand(nil, dir, e.ID)
}

// Files returns all the files of a commit or tree, sorted by path.
func (r *Repo) Files(treeish ID) ([]File, error) {
	out, err := r.git.Output("ls-tree", "-r", "-z", "--full-tree", string(treeish))
	var files []File
	for _, line := range gitcmd.Fields(out) {
		info, name, _ := strings.Cut(line, "\t")
		if words := strings.Fields(info); len(words) == 3 {
			files = append(files, File{name, Entry{Mode(words[0]), ID(words[2])}})
		}
	}
	return files, err
}

func (r *Repo) expand(files []File, dir string, tree ID) ([]File, error) {
	children, err := r.children(tree)
	if err != nil {
		return nil, err
	}
	for _, f := range children {
		f.Path = path.Join(dir, f.Path)
		if f.Mode != directory {
			files = append(files, f)
		} else if files, err = r.expand(files, f.Path, f.ID); err != nil {
			return nil, err
		}
	}
	return files, nil
}

func (r *Repo) walk(treeish ID, path string) (Entry, error) {
	at := Entry{directory, treeish}
	for name := range strings.SplitSeq(path, "/") {
		if at.Mode != directory || at.ID == "" {
			return Entry{}, nil
		}
		children, err := r.children(at.ID)
		if err != nil {
			return Entry{}, err
		}
		at = Entry{}
		for _, f := range children {
			if f.Path == name {
				at = f.Entry
			}
		}
	}
	return at, nil
}

// children lists a tree, or the tree of a commit.
func (r *Repo) children(treeish ID) ([]File, error) {
	objects, err := r.read([]ID{treeish}, MaxBlob)
	if err != nil {
		return nil, err
	}
	if objects[0].kind == "commit" {
		tree, err := treeOf(objects[0])
		if err != nil {
			return nil, err
		}
		return r.children(tree)
	}
	return decodeTree(objects[0])
}
