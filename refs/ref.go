package refs

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"

	"github.com/go-git/go-git/v5/plumbing"

	"github.com/byleave/byleave/internal/gitcmd"
)

// An ID names a git object, in hexadecimal. The empty ID names none.
type ID string

// orZeros spells the empty ID as git does.
func (r *Repo) orZeros(id ID) string { return cmp.Or(string(id), r.format().ZeroID()) }

// Ref returns the object that a full ref name, or HEAD, points at. It returns ""
// if there is no such ref.
func (r *Repo) Ref(name string) (ID, error) {
	if r.git.Settings.Reftable {
		return r.refFromGit(name)
	}
	value, err := r.readRef(name)
	if next, ok := strings.CutPrefix(value, "ref: "); ok {
		value, err = r.readRef(next)
	}
	if err != nil || value != "" && !gitcmd.IsID(value) {
		return r.refFromGit(name)
	}
	return ID(value), nil
}

func (r *Repo) refFromGit(name string) (ID, error) {
	// Only show-ref --verify takes a name exactly as given, and it cannot tell a
	// missing ref from a broken one except by its words.
	id, err := r.gitID("show-ref", "--verify", "--hash", name)
	if gitcmd.Mentions(err, "not a valid ref") && (name == "HEAD" || !exists(filepath.Join(r.git.Common, name))) {
		return "", nil
	}
	return id, err
}

// readRef returns the text of a ref from its own file, else from packed-refs.
// Git packs a ref before it removes the file, so this order misses none.
func (r *Repo) readRef(name string) (string, error) {
	value, err := r.looseRef(name)
	if value == "" && err == nil {
		err = scanPacked(filepath.Join(r.git.Common, "packed-refs"), name, func(found, id string) bool {
			if found == name {
				value = id
			}
			return value == ""
		})
	}
	return value, err
}

// looseRef returns the text of a ref's own file, or "" if it has none.
func (r *Repo) looseRef(name string) (string, error) {
	path := filepath.Join(r.git.Common, name)
	if name == "HEAD" {
		path = filepath.Join(r.git.GitDir, name)
	}
	data, err := os.ReadFile(path)
	switch data = bytes.TrimSpace(data); {
	case err == nil && len(data) == 0:
		return "", fmt.Errorf("%s is empty", path)
	case errors.Is(err, fs.ErrNotExist), errors.Is(err, syscall.ENOTDIR), err != nil && isDir(path):
		return "", nil
	}
	return string(data), err
}

func isDir(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}

// symbolic returns the ref that a symbolic ref points at, or "".
func (r *Repo) symbolic(name string) (string, error) {
	if r.git.Settings.Reftable {
		out, err := r.git.Output("symbolic-ref", "-q", name)
		if gitcmd.AnsweredNo(err) {
			err = nil
		}
		return strings.TrimSpace(out), err
	}
	value, err := r.looseRef(name)
	if next, ok := strings.CutPrefix(value, "ref: "); ok {
		return next, nil
	}
	return "", err
}

// Branch returns the branch that is checked out, or "" on a detached HEAD.
func (r *Repo) Branch() (string, error) {
	name, err := r.symbolic("HEAD")
	return strings.TrimPrefix(name, "refs/heads/"), err
}

// DefaultBranch returns the remote's default branch as last seen, or "".
func (r *Repo) DefaultBranch(remote string) (string, error) {
	if remote == "" {
		return "", nil
	}
	prefix := "refs/remotes/" + remote + "/"
	name, err := r.symbolic(prefix + "HEAD")
	return strings.TrimPrefix(name, prefix), err
}

// List returns the refs under prefix, which ends in a slash, by the rest of
// their names.
func (r *Repo) List(prefix string) (map[string]ID, error) {
	if found, ok := r.listFiles(prefix); ok {
		return found, nil
	}
	out, err := r.git.Output("for-each-ref", "--format=%(objectname) %(refname)", prefix)
	found := map[string]ID{}
	for line := range strings.Lines(out) {
		id, name, _ := strings.Cut(strings.TrimSuffix(line, "\n"), " ")
		found[strings.TrimPrefix(name, prefix)] = ID(id)
	}
	return found, err
}

// listFiles is List without a process. It leaves all but the plain case to git.
func (r *Repo) listFiles(prefix string) (found map[string]ID, ok bool) {
	if r.git.Settings.Reftable || !strings.HasSuffix(prefix, "/") {
		return nil, false
	}
	found = map[string]ID{}
	ok = true
	add := func(name, id string) bool {
		name = name[len(prefix):]
		if found[name] == "" && id != "" {
			found[name] = ID(id)
			ok = ok && gitcmd.IsID(id)
		}
		return ok
	}
	err := fs.WalkDir(os.DirFS(r.git.Common), strings.TrimSuffix(prefix, "/"), func(name string, d fs.DirEntry, err error) error {
		switch {
		case errors.Is(err, fs.ErrNotExist):
			return nil
		case err != nil || d.IsDir() || !strings.HasPrefix(name, prefix) || d.Name()[0] == '.' || strings.HasSuffix(name, ".lock"):
			return err
		}
		id, err := r.looseRef(name)
		add(name, id)
		return err
	})
	if err == nil {
		err = scanPacked(filepath.Join(r.git.Common, "packed-refs"), prefix, add)
	}
	return found, ok && err == nil
}

// CheckBranch reports why git would not accept name as a branch.
func CheckBranch(name string) error {
	if name == "HEAD" || strings.HasPrefix(name, "-") || plumbing.NewBranchReferenceName(name).Validate() != nil {
		return fmt.Errorf("%q is not a valid branch name; give one like main or release/1.2", name)
	}
	return nil
}

// swap moves a ref from old to id, or fails with errRace.
func (r *Repo) swap(name string, old, id ID) error {
	_, err := r.git.Output(r.git.QuietWrite("update-ref", "--no-deref", name, r.orZeros(id), r.orZeros(old))...)
	return r.raced(err)
}
