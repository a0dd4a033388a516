package refs

import (
	"bytes"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"
	"time"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/filemode"
	"github.com/go-git/go-git/v5/plumbing/object"

	"github.com/byleave/byleave/internal/gitcmd"
)

// go-git encodes and decodes the objects, but its ids are 20 bytes wide. So the
// ids in a commit, and the entries of a SHA-256 tree, are handled here.

// A rawObject is an object as git stores it. Past a reader's limit it has no data.
type rawObject struct {
	id   ID
	kind string
	size int64
	data []byte
}

func (o rawObject) skipped() bool { return int64(len(o.data)) != o.size }

// encoded hands the object to go-git, which would otherwise copy it and hash it again.
func (o rawObject) encoded() plumbing.EncodedObject { return encodedObject{raw: o} }

type encodedObject struct {
	plumbing.EncodedObject // the methods that write are never called
	raw                    rawObject
}

// Hash is cut short for a SHA-256 id. It serves go-git only as a key.
func (e encodedObject) Hash() plumbing.Hash { return plumbing.NewHash(string(e.raw.id)) }

func (e encodedObject) Size() int64 { return int64(len(e.raw.data)) }

func (e encodedObject) Type() plumbing.ObjectType {
	kind, _ := plumbing.ParseObjectType(e.raw.kind) // decoding refuses an invalid type
	return kind
}

func (e encodedObject) Reader() (io.ReadCloser, error) {
	return io.NopCloser(bytes.NewReader(e.raw.data)), nil
}

// encode returns the bytes that go-git makes of o.
func encode(o object.Object) ([]byte, error) {
	var m plumbing.MemoryObject
	if err := o.Encode(&m); err != nil {
		return nil, err
	}
	data, err := m.Reader()
	if err != nil {
		return nil, err
	}
	return io.ReadAll(data)
}

// encodeCommit returns a commit of byleave's own. An empty parent is none.
func encodeCommit(tree ID, message string, when time.Time, parents ...ID) []byte {
	var b bytes.Buffer
	b.WriteString("tree " + string(tree) + "\n")
	for _, parent := range parents {
		if parent != "" {
			b.WriteString("parent " + string(parent) + "\n")
		}
	}
	var who bytes.Buffer
	_ = (&object.Signature{Name: "byleave", Email: "byleave@localhost", When: when.UTC()}).Encode(&who) // writing to memory cannot fail
	b.WriteString("author " + who.String() + "\ncommitter " + who.String() + "\n\n" + message + "\n")
	return b.Bytes()
}

// treeOf returns the tree of a commit, which git takes from its first line.
func treeOf(commit rawObject) (ID, error) {
	line, _, _ := bytes.Cut(commit.data, []byte("\n"))
	tree, ok := strings.CutPrefix(strings.ToLower(string(line)), "tree ")
	if !ok || !gitcmd.IsID(tree) {
		return "", fmt.Errorf("commit %s names no tree", commit.id)
	}
	return ID(tree), nil
}

// encodeTree returns a tree of files, which must be in git's order.
func encodeTree(format gitcmd.Format, files []File) ([]byte, error) {
	if format == gitcmd.SHA256 {
		return encodeWideTree(files)
	}
	var tree object.Tree
	for _, f := range files {
		mode, err := filemode.New(string(f.Mode))
		if err != nil {
			return nil, err
		}
		tree.Entries = append(tree.Entries, object.TreeEntry{Name: f.Path, Mode: mode, Hash: plumbing.NewHash(string(f.ID))})
	}
	return encode(&tree)
}

func encodeWideTree(files []File) (data []byte, err error) {
	for _, f := range files {
		data = append(data, strings.TrimPrefix(string(f.Mode), "0")+" "+f.Path+"\x00"...)
		if data, err = hex.AppendDecode(data, []byte(f.ID)); err != nil {
			return nil, err
		}
	}
	return data, nil
}

// decodeTree returns the entries of a tree, in the order in which it has them.
func decodeTree(o rawObject) ([]File, error) {
	if o.skipped() {
		return nil, fmt.Errorf("tree %s is %w", o.id, ErrTooLarge)
	}
	decode := decodeNarrowTree
	if gitcmd.FormatOf(string(o.id)) == gitcmd.SHA256 {
		decode = decodeWideTree
	}
	files, err := decode(o)
	if err != nil {
		return nil, fmt.Errorf("tree %s: %w", o.id, err)
	}
	return files, nil
}

func decodeNarrowTree(o rawObject) ([]File, error) {
	var t object.Tree
	if err := t.Decode(o.encoded()); err != nil {
		return nil, err
	}
	files := make([]File, len(t.Entries))
	for i, e := range t.Entries {
		files[i] = File{Path: e.Name, Entry: Entry{Mode: modeOf(uint64(e.Mode)), ID: ID(e.Hash.String())}}
	}
	return files, nil
}

func decodeWideTree(o rawObject) ([]File, error) {
	if o.kind != "tree" {
		return nil, fmt.Errorf("it is a %s", o.kind)
	}
	size := gitcmd.SHA256.Size()
	var files []File
	for rest := o.data; len(rest) > 0; rest = rest[size:] {
		var header []byte
		header, rest, _ = bytes.Cut(rest, []byte{0})
		octal, name, _ := strings.Cut(string(header), " ")
		mode, err := strconv.ParseUint(octal, 8, 32)
		if err != nil || name == "" || len(rest) < size {
			return nil, errors.New("it is malformed")
		}
		files = append(files, File{Path: name, Entry: Entry{Mode: modeOf(mode), ID: ID(hex.EncodeToString(rest[:size]))}})
	}
	return files, nil
}

// modeOf reads a mode as git does, which takes an unknown type for a submodule.
func modeOf(bits uint64) Mode {
	switch bits & 0o170000 {
	case 0o100000:
		if bits&0o100 != 0 {
			return Executable
		}
		return Regular
	case 0o120000:
		return Symlink
	case 0o040000:
		return directory
	}
	return Submodule
}
