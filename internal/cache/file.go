// Package cache stores derived data in files that are quick to open.
//
// The hook is a new process for every edit, so it cannot afford to parse YAML,
// fold a log or decode JSON in bulk. Each file here carries checksums, the name of
// the build that wrote it, and the caller's stamp, which says what the data was
// derived from. A reader that finds another build, another stamp or damage
// derives the data again, so no format here has a version, and deleting any of
// these files loses nothing.
package cache

import (
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"errors"
	"fmt"
	"hash/crc32"
	"os"
	"path/filepath"
	"strings"
	"time"
	"unsafe"
)

// ErrDamaged reports a file that is not as it was written.
var ErrDamaged = errors.New("damaged cache file")

// Store saves value in the file at path, under stamp.
func Store(path, stamp, value string) error {
	var e Encoder
	e.Text(build + stamp)
	e.Text(value)
	return WriteFile(path, seal(nil, e.buf))
}

// Load returns the value that this build's [Store] saved at path under the same stamp.
func Load(path, stamp string) (value string, ok bool) {
	data, err := os.ReadFile(path)
	if err != nil {
		return "", false
	}
	d := unseal(data)
	ok = d.Text() == build+stamp
	value = d.Text()
	return value, ok && d.Err() == nil
}

// WriteFile replaces the file at path in one step, making its folder if need
// be. Readers, rival writers and a killed process never leave half a file.
// An empty path stands for a cache that is switched off.
func WriteFile(path string, data []byte) error {
	if path == "" {
		return nil
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return err
	}
	f, err := os.CreateTemp(filepath.Dir(path), ".tmp-*")
	if err != nil {
		return err
	}
	_, err = f.Write(data)
	if err = errors.Join(err, f.Close()); err == nil {
		err = os.Rename(f.Name(), path)
	}
	if err != nil {
		_ = os.Remove(f.Name()) // the write's error is the one to report
	}
	return err
}

// NameSize is the length of what [Name] returns.
const NameSize = 20

// Name returns a short name for parts, safe in a file name and in a ref.
func Name(parts ...string) string {
	sum := sha256.Sum256([]byte(strings.Join(parts, "\x00")))
	return hex.EncodeToString(sum[:NameSize/2])
}

// settle is how long after a write a file's time can be trusted to change with
// the next one. File systems stamp times coarsely.
const settle = 20 * time.Millisecond

// FileStamp describes the file at path by its size and time, without reading
// it. A file written a moment ago gets a stamp that matches no other.
func FileStamp(path string) string {
	info, err := os.Stat(path)
	if err != nil {
		return "-;"
	}
	when := info.ModTime()
	coarse := settle
	if when.Nanosecond() == 0 {
		coarse = 2 * time.Second
	}
	if time.Since(when).Abs() < coarse {
		when = time.Now()
	}
	return fmt.Sprint(info.Size(), when.UnixNano(), ";")
}

// seal appends data to dst behind its checksum.
func seal(dst, data []byte) []byte {
	return append(binary.LittleEndian.AppendUint32(dst, checksum(data)), data...)
}

// unseal takes data over: the decoder's strings share its memory.
func unseal(data []byte) *Decoder {
	if len(data) < 4 || binary.LittleEndian.Uint32(data) != checksum(data[4:]) {
		return &Decoder{err: ErrDamaged}
	}
	return NewDecoder(unsafe.String(unsafe.SliceData(data), len(data))[4:])
}

// checksum is inverted so that four zero bytes do not pass for an empty value.
func checksum(data []byte) uint32 { return ^crc32.ChecksumIEEE(data) }
