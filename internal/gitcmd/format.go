package gitcmd

import (
	"crypto/sha1"
	"crypto/sha256"
	"encoding/hex"
	"hash"
	"strconv"
	"strings"
)

// A Format is the hash by which a repository names its objects.
type Format string

// The formats, as git spells them.
const (
	SHA1   Format = "sha1"
	SHA256 Format = "sha256"
)

// FormatOf returns the format of a full object id.
func FormatOf(id string) Format {
	if len(id) == 2*sha256.Size {
		return SHA256
	}
	return SHA1
}

// IsID reports whether s is a full object id in either format, as git writes one.
func IsID(s string) bool { return len(s) == 2*FormatOf(s).Size() && IsHex(s) }

// NotedCommit returns the commit that the file at path in a tree of notes is about.
// Git may spread its id over folders.
func NotedCommit(path string) (id string, ok bool) {
	id = strings.ToLower(strings.ReplaceAll(path, "/", ""))
	return id, IsID(id)
}

// IsHex reports whether s holds nothing but lower-case hexadecimal digits.
func IsHex(s string) bool {
	for _, c := range []byte(s) {
		if (c < '0' || c > '9') && (c < 'a' || c > 'f') {
			return false
		}
	}
	return true
}

// Size returns the length of an id in bytes.
func (f Format) Size() int {
	if f == SHA256 {
		return sha256.Size
	}
	return sha1.Size
}

// NewHash returns the format's hash function.
func (f Format) NewHash() hash.Hash {
	if f == SHA256 {
		return sha256.New()
	}
	return sha1.New()
}

// ZeroID returns the id by which git means no object.
func (f Format) ZeroID() string { return strings.Repeat("00", f.Size()) }

// ObjectID returns the id of the object of a kind, such as "blob", that holds data.
func (f Format) ObjectID(kind string, data []byte) string {
	h := f.NewHash()
	h.Write([]byte(kind + " " + strconv.Itoa(len(data)) + "\x00"))
	h.Write(data)
	return hex.EncodeToString(h.Sum(nil))
}
