package refs

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/go-git/go-git/v5/plumbing"
)

// An ID names a git object, in hexadecimal. The empty ID names none.
type ID string

func (id ID) hash() plumbing.Hash { return plumbing.NewHash(string(id)) }

// orZeros spells the empty ID as git does.
func (id ID) orZeros() string { return id.hash().String() }

// Ref returns the object that a full ref name, or HEAD, points at. It returns ""
// if there is no such ref.
func (r *Repo) Ref(name string) (ID, error) {
	if r.settings.reftable {
		return r.refFromGit(name)
	}
	value, err := r.readRef(name)
	if next, ok := strings.CutPrefix(value, "ref: "); ok {
		value, err = r.readRef(next)
	}
	if err != nil || value != "" && !plumbing.IsHash(value) {
		return r.refFromGit(name)
	}
	return ID(value), nil
}

func (r *Repo) refFromGit(name string) (ID, error) {
	// Only show-ref --verify takes a name exactly as given, and it cannot tell a
	// missing ref from a broken one except by its words.
	id, err := r.gitID("show-ref", "--verify", "--hash", name)
	if mentions(err, "not a valid ref") && (name == "HEAD" || !exists(filepath.Join(r.common, name))) {
		return "", nil
	}
	return id, err
}

// readRef returns the text of a ref from its own file, else from packed-refs.
func (r *Repo) readRef(name string) (string, error) {
	path := filepath.Join(r.common, name)
	if name == "HEAD" {
		path = filepath.Join(r.gitDir, name)
	}
	data, err := os.ReadFile(path)
	if err == nil {
		if len(bytes.TrimSpace(data)) == 0 {
			return "", fmt.Errorf("%s is empty", path)
		}
		return string(bytes.TrimSpace(data)), nil
	}
	if errors.Is(err, fs.ErrPermission) {
		return "", err
	}
	return packedRef(filepath.Join(r.common, "packed-refs"), name)
}

// symbolic returns the ref that a symbolic ref points at, or "".
func (r *Repo) symbolic(name string) (string, error) {
	if r.settings.reftable {
		out, err := r.git("symbolic-ref", "-q", name)
		if answeredNo(err) {
			err = nil
		}
		return strings.TrimSpace(out), err
	}
	value, err := r.readRef(name)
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
	prefix := "refs/remotes/" + remote + "/"
	name, err := r.symbolic(prefix + "HEAD")
	return strings.TrimPrefix(name, prefix), err
}

// List returns the refs under prefix, which ends in a slash, by the rest of
// their names.
func (r *Repo) List(prefix string) (map[string]ID, error) {
	out, err := r.git("for-each-ref", "--format=%(objectname) %(refname)", prefix)
	found := map[string]ID{}
	for line := range strings.Lines(out) {
		id, name, _ := strings.Cut(strings.TrimSuffix(line, "\n"), " ")
		found[strings.TrimPrefix(name, prefix)] = ID(id)
	}
	return found, err
}

// Resolve returns the commit that a user's revision names.
func (r *Repo) Resolve(rev string) (ID, error) {
	id, err := r.gitID("rev-parse", "--verify", "-q", "--end-of-options", rev+"^{commit}")
	if answeredNo(err) {
		return "", fmt.Errorf("%q names no commit here; check the spelling, or fetch it first", rev)
	}
	return id, err
}

// CheckBranch reports why git would not accept name as a branch.
func CheckBranch(name string) error {
	if name == "HEAD" || strings.HasPrefix(name, "-") || plumbing.NewBranchReferenceName(name).Validate() != nil {
		return fmt.Errorf("%q is not a valid branch name; give one like main or release/1.2", name)
	}
	return nil
}

// errRace reports an update that another writer got in before.
var errRace = errors.New("another writer came first")

// swap moves a ref from old to id, or fails with errRace.
func (r *Repo) swap(name string, old, id ID) error {
	_, err := r.git(append(quietWrite(), "update-ref", "--no-deref", name, string(id), old.orZeros())...)
	return raced(err)
}

// quietWrite returns git's options for a write to byleave's own refs: it reaches
// the disk before it is acknowledged, and runs none of the user's hooks.
func quietWrite() []string {
	return []string{"-c", "core.hooksPath=" + os.DevNull, "-c", "core.fsync=loose-object,reference"}
}

// raced marks the failures that a retry can cure.
func raced(err error) error {
	if mentions(err, "but expected", "reference already exists", "File exists", "cannot lock references",
		"reference is missing", "incorrect old value", "shallow file has changed") {
		return fmt.Errorf("%w: %w", errRace, err)
	}
	return err
}
