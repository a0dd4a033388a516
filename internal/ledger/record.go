// Package ledger is what the board and the grant logs have in common: records
// that are named by their hash, and an index that follows a log as it grows.
package ledger

import (
	"bytes"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/byleave/byleave/internal/gitcmd"
	"github.com/byleave/byleave/internal/text"
	"github.com/byleave/byleave/refs"
)

// Version is the format of the records that this release writes.
const Version = 1

// ErrNewer reports a record in a format that this release does not know.
var ErrNewer = errors.New("it is in a newer format; upgrade byleave")

// A Header opens every record.
type Header struct {
	Type    string `json:"type"`
	Version int    `json:"version"`
}

// A Record is a file ID.json of a log, with the ID.sig of the same commit.
type Record struct {
	ID        string
	Data      []byte
	Signature []byte
}

// New returns v as an unsigned record.
func New(v any) (Record, error) {
	var b bytes.Buffer
	enc := json.NewEncoder(&b)
	enc.SetEscapeHTML(false)
	enc.SetIndent("", "  ")
	err := enc.Encode(v)
	return Record{ID: hash(b.Bytes()), Data: b.Bytes()}, err
}

func hash(data []byte) string {
	sum := sha256.Sum256(data)
	return hex.EncodeToString(sum[:])
}

// Intact reports whether the record's content is what its name says.
func (r Record) Intact() bool { return hash(r.Data) == r.ID }

// Header reads the record's type and version.
func (r Record) Header() (Header, error) {
	var h struct {
		Type    any // of any form, so that the version is always heard
		Version float64
	}
	if err := json.Unmarshal(r.Data, &h); err != nil {
		return Header{}, fmt.Errorf("it is not a JSON record: %w", err)
	}
	if h.Version > Version {
		return Header{}, ErrNewer
	}
	if h.Version != Version {
		return Header{}, errors.New("it states no version")
	}
	kind, _ := h.Type.(string)
	return Header{kind, Version}, nil
}

// Batch returns the files of the commit that adds records.
func Batch(records ...Record) refs.Batch {
	batch := refs.Batch{}
	for _, r := range records {
		batch[r.ID+".json"] = r.Data
		if r.Signature != nil {
			batch[r.ID+".sig"] = r.Signature
		}
	}
	return batch
}

// Records returns the records in batches, and a report on each other file.
func Records(batches []refs.Batch) (records []Record, skipped []string) {
	records = make([]Record, 0, len(batches))
	var names []string
	for _, batch := range batches {
		names = slices.AppendSeq(names[:0], maps.Keys(batch))
		slices.Sort(names)
		for _, name := range names {
			id, extension, _ := strings.Cut(name, ".")
			switch {
			case batch[name] == nil:
				skipped = append(skipped, Skip(name, fmt.Errorf("it is not a file of at most %d bytes", refs.MaxRecord)))
			case extension == "json" && IsID(id, sha256.Size*2):
				records = append(records, Record{ID: id, Data: batch[name], Signature: batch[id+".sig"]})
			case extension != "sig" || batch[id+".json"] == nil:
				skipped = append(skipped, Skip(name, errors.New("it is not named like a record")))
			}
		}
	}
	return records, skipped
}

// Skip words the report on a file that a reader passes over.
func Skip(name string, why error) string {
	return text.Line(text.Cut(name, 80) + ": " + text.Cut(why.Error(), 200))
}

// RandomID returns 16 random hexadecimal digits.
func RandomID() string {
	var b [8]byte
	rand.Read(b[:])
	return hex.EncodeToString(b[:])
}

// IsID reports whether s is so many lower-case hexadecimal digits.
func IsID(s string, digits int) bool {
	return len(s) == digits && gitcmd.IsHex(s)
}

// Pick returns the one id that starts with prefix. The noun and the command
// that lists such things go into the error.
func Pick(ids []string, prefix, noun, list string) (string, error) {
	var found []string
	for _, id := range ids {
		if prefix != "" && strings.HasPrefix(id, strings.ToLower(prefix)) {
			found = append(found, id)
		}
	}
	switch len(found) {
	case 0:
		return "", fmt.Errorf("no %s has an id that starts with %q; %s lists them", noun, prefix, list)
	case 1:
		return found[0], nil
	}
	return "", fmt.Errorf("%q is ambiguous: %d %ss have ids that start with it; give more digits", prefix, len(found), noun)
}
