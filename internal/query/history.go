package query

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/byleave/byleave/internal/change"
	"github.com/byleave/byleave/internal/graph"
	"github.com/byleave/byleave/internal/text"
	"github.com/byleave/byleave/refs"
)

// The limits of a history.
const (
	maxCommits = 500 // read, whether or not they changed the symbol
	maxChanges = 50
)

// move is the [change.How] of a symbol that came from another file unchanged.
const move change.How = "move"

// rename is the [change.How] of a symbol that had another name before.
const rename change.How = "rename"

// A version is a symbol's tokens as one commit has them. Its members count as
// its body. The zero version is a symbol that is not there.
type version struct {
	exists, unreadable bool
	signature, body    string
	names              string // of its declarations, one a line
}

// versionOf returns the version of a symbol in src, or with no name, that of the file.
func versionOf(file, name string, src []byte) (version, error) {
	if !bytes.Contains(src, []byte(name[strings.LastIndexByte(name, '.')+1:])) {
		return version{}, nil
	}
	outline, err := graph.Outline(file, src)
	var signature, body, names strings.Builder
	within := make([]bool, len(outline.Shapes))
	for i, s := range outline.Shapes {
		switch {
		case s.Name == name:
			signature.WriteString(s.Signature + "\n")
		case name == "" || s.Parent >= 0 && within[s.Parent]:
			body.WriteString(s.Signature + "\n")
		default:
			continue
		}
		within[i] = true
		body.WriteString(s.Body + "\n")
		names.WriteString(s.Name + "\n")
	}
	exists := name == "" || names.Len() > 0
	return version{
		exists:     exists,
		unreadable: !exists && outline.Broken,
		signature:  signature.String(),
		body:       body.String(),
		names:      names.String(),
	}, err
}

// resembles reports whether most of f's declarations are in other too.
func (f version) resembles(other version) bool {
	own := strings.Fields(f.names)
	shared := 0
	for _, name := range own {
		if strings.Contains("\n"+other.names, "\n"+name+"\n") {
			shared++
		}
	}
	return 2*shared > len(own)
}

// A step is a commit that changed a symbol.
type step struct {
	refs.Commit
	path, from    string // from is set if the symbol had another file or name before
	formerName    string
	before, after version
}

func (s step) how() change.How {
	switch {
	case s.formerName != "":
		return rename
	case !s.before.exists:
		return change.Addition
	case !s.after.exists:
		return change.Deletion
	case s.before.signature != s.after.signature:
		return change.Signature
	case s.before != s.after:
		return change.Body
	}
	return move
}

// A history follows one symbol back through history. Git finds the commits that
// touch its file, and outlines tell which of them touch the symbol.
type history struct {
	repo     *refs.Repo
	name     string // as of the commit that has been reached
	versions map[versionKey]version

	steps      []step // newest first
	read       int
	unreadable int
	truncated  string // why older steps may be missing
}

type versionKey struct {
	blob refs.ID
	name string
}

func (t *history) follow(from refs.ID, file string) error {
	commits, err := t.repo.Commits(refs.Walk{From: from, Path: file, Limit: maxCommits - t.read + 1})
	if err != nil {
		return err
	}
	var moved *step
	for _, commit := range commits {
		t.read++
		if t.read > maxCommits || len(t.steps) == maxChanges {
			t.truncated = fmt.Sprintf("only the last %s of the file were read", text.Count(t.read-1, "commit"))
			return nil
		}
		if len(commit.Parents) == 0 && t.repo.CutAt(commit.ID) {
			t.truncated = "this clone is shallow; git fetch --unshallow gets the rest"
			continue
		}
		s, err := t.examine(commit, file)
		if err != nil {
			return err
		}
		if s == nil {
			continue
		}
		t.steps = append(t.steps, *s)
		if s.from != "" {
			moved = s
			break
		}
	}
	if moved == nil {
		return nil
	}
	t.name = cmp.Or(moved.formerName, t.name)
	return t.follow(moved.Parents[0], moved.from)
}

// examine returns what a commit did to the symbol, or nil. A merge counts only
// if its result differs from every parent's.
func (t *history) examine(commit refs.Commit, file string) (s *step, err error) {
	s = &step{Commit: commit, path: file}
	if s.after, err = t.versionAt(commit.ID, file); err != nil {
		return nil, err
	}
	for _, parent := range slices.Backward(commit.Parents) {
		if s.before, err = t.versionAt(parent, file); err != nil {
			return nil, err
		}
		if s.before == s.after {
			return nil, nil
		}
	}
	switch {
	case s.before.unreadable || s.after.unreadable:
		t.unreadable++
		return nil, nil
	case s.before == s.after:
		return nil, nil
	case !s.before.exists && len(commit.Parents) > 0:
		err = t.findOrigin(s)
	}
	return s, err
}

// findOrigin looks for a file that lost the symbol in the commit that added it.
// That follows a renamed file, and a symbol that was moved by itself. Failing
// those, it may have had another name.
func (t *history) findOrigin(s *step) error {
	deltas, err := t.repo.Diff(s.Parents[0], s.ID)
	if err != nil {
		return err
	}
	language, _ := graph.LanguageOf(s.path)
	for _, d := range deltas {
		if l, _ := graph.LanguageOf(d.Path); l != language || t.name == "" && d.After.ID != "" {
			continue
		}
		before, err := t.versionIn(d.Path, t.name, d.Before)
		if err != nil {
			return err
		}
		if !before.exists || t.name == "" && before != s.after && !before.resembles(s.after) {
			continue
		}
		after, err := t.versionIn(d.Path, t.name, d.After)
		if err != nil {
			return err
		}
		// Of several candidates, prefer the same tokens, and then the same file name.
		better := s.from == "" || s.before != s.after && (before == s.after || path.Base(d.Path) == path.Base(s.path))
		if after == (version{}) && better {
			s.from = d.Path
			s.before = before
		}
	}
	if s.from == "" && t.name != "" {
		return t.findFormerName(s, deltas)
	}
	return nil
}

func (t *history) versionAt(commit refs.ID, file string) (version, error) {
	e, err := t.repo.Entry(commit, file)
	if err != nil {
		return version{}, err
	}
	return t.versionIn(file, t.name, e)
}

func (t *history) versionIn(file, name string, e refs.Entry) (version, error) {
	key := versionKey{blob: e.ID, name: name}
	f, known := t.versions[key]
	if known || !e.Mode.IsFile() {
		return f, nil
	}
	blobs, err := t.repo.Blobs(graph.MaxFileSize, e.ID)
	if errors.Is(err, refs.ErrTooLarge) {
		return version{unreadable: true}, nil
	} else if err != nil {
		return f, err
	}
	f, err = versionOf(file, name, blobs[0])
	t.versions[key] = f
	return f, err
}

// reverted returns the commit that the step at i reverts: the one that its message
// names, or else the latest that replaced the version which this one restores.
func (t *history) reverted(i int) (commit refs.ID, isRevert bool) {
	s := t.steps[i]
	if _, rest, ok := strings.Cut(s.Message, "This reverts commit "); ok {
		return refs.ID(rest[:len(rest)-len(strings.TrimLeft(rest, "0123456789abcdef"))]), true
	}
	for _, older := range t.steps[i+1:] {
		if s.after.exists && s.how() != move && older.how() != move && older.before == s.after {
			return older.ID, true
		}
	}
	return "", strings.HasPrefix(strings.ToLower(s.Subject()), "revert")
}
