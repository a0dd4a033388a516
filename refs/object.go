package refs

import (
	"bufio"
	"bytes"
	"crypto/sha1"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"os/exec"
	"strconv"
	"strings"
	"sync"

	"github.com/go-git/go-git/v5/plumbing"

	"github.com/byleave/byleave/internal/gitcmd"
)

// MaxBlob is the size of the largest file whose content byleave reads.
const MaxBlob = 64 << 20

// ErrTooLarge reports content past the limit of whoever asked for it.
var ErrTooLarge = errors.New("too large")

// A rawObject is git's answer for one object. Past the limit it has no data.
type rawObject struct {
	id   ID
	kind string
	size int64
	data []byte
}

func (o rawObject) skipped() bool { return int64(len(o.data)) != o.size }

// encoded hands the object to go-git.
func (o rawObject) encoded() plumbing.EncodedObject {
	kind, _ := plumbing.ParseObjectType(o.kind) // decoding refuses an invalid type
	m := new(plumbing.MemoryObject)
	m.SetType(kind)
	_, _ = m.Write(o.data) // writing to memory cannot fail
	return m
}

// objectReader is one git cat-file process, started on first use.
type objectReader struct {
	mu     sync.Mutex
	cmd    *exec.Cmd
	in     io.WriteCloser
	out    *bufio.Reader
	stderr bytes.Buffer
}

func (o *objectReader) start(r *Repo) error {
	cmd := r.git.Command("cat-file", "--batch-command", "--buffer")
	o.stderr.Reset()
	cmd.Stderr = &o.stderr
	in, err := cmd.StdinPipe()
	if err != nil {
		return err
	}
	out, err := cmd.StdoutPipe()
	if err != nil {
		return err
	}
	if err := cmd.Start(); err != nil {
		return r.git.Failure(cmd, err, "")
	}
	o.cmd = cmd
	o.in = in
	o.out = bufio.NewReaderSize(out, 64<<10)
	return nil
}

func (o *objectReader) close() {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.stop()
}

func (o *objectReader) stop() {
	if o.cmd != nil {
		_ = o.cmd.Process.Kill() // it only reads, and may have ended already
		_ = o.cmd.Wait()
		o.cmd = nil
	}
}

// read returns the objects with these ids, in one round trip. Each is checked
// against its id, which git does not do: a planted file cannot pass for it.
func (r *Repo) read(ids []ID, limit int64) ([]rawObject, error) {
	if len(ids) == 0 {
		return nil, nil
	}
	var request bytes.Buffer
	for _, id := range ids {
		if !plumbing.IsHash(string(id)) {
			return nil, fmt.Errorf("%q is not an object id", id)
		}
		request.WriteString("contents " + string(id) + "\n")
	}
	request.WriteString("flush\n")

	o := &r.objects
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.cmd == nil {
		if err := o.start(r); err != nil {
			return nil, err
		}
	}
	// Git answers only after the flush, so the write cannot wait on a read. If it
	// fails, git has died, and the read says why.
	_, _ = o.in.Write(request.Bytes())
	objects := make([]rawObject, len(ids))
	for i, id := range ids {
		var err error
		if objects[i], err = o.next(id, limit); err != nil {
			o.stop()
			if r.git.Context().Err() != nil {
				err = r.git.Context().Err()
			} else if o.stderr.Len() > 0 {
				err = &gitcmd.Error{Verb: "cat-file", Stderr: o.stderr.String()}
			}
			return nil, fmt.Errorf("cannot read object %s: %w", id, err)
		}
	}
	return objects, nil
}

func (o *objectReader) next(id ID, limit int64) (rawObject, error) {
	header, err := o.out.ReadString('\n')
	if err != nil {
		return rawObject{}, err
	}
	words := strings.Fields(header)
	if len(words) != 3 {
		return rawObject{}, errors.New("it is missing; fetch again, or run git fsck")
	}
	object := rawObject{id: id, kind: words[1]}
	if object.size, err = strconv.ParseInt(words[2], 10, 64); err != nil {
		return rawObject{}, err
	}
	if object.size > limit {
		_, err = io.CopyN(io.Discard, o.out, object.size+1)
		return object, err
	}
	data := make([]byte, object.size+1)
	if _, err = io.ReadFull(o.out, data); err != nil {
		return rawObject{}, err
	}
	object.data = data[:object.size]
	if hashObject(object.kind, object.data) != id {
		return rawObject{}, errors.New("its content does not match its id; run git fsck")
	}
	return object, nil
}

func hashObject(kind string, data []byte) ID {
	h := sha1.New()
	fmt.Fprintf(h, "%s %d\x00", kind, len(data))
	h.Write(data)
	return ID(hex.EncodeToString(h.Sum(nil)))
}

// BlobID returns the id that git gives a file with this content.
func BlobID(data []byte) ID { return hashObject("blob", data) }

// Blobs returns the content of each blob. One that is larger than limit is an
// error that wraps [ErrTooLarge].
func (r *Repo) Blobs(limit int64, ids ...ID) ([][]byte, error) {
	objects, err := r.read(ids, limit)
	if err != nil {
		return nil, err
	}
	blobs := make([][]byte, len(objects))
	for i, o := range objects {
		if o.skipped() {
			return nil, fmt.Errorf("%w: %d bytes, and the limit is %d", ErrTooLarge, o.size, limit)
		}
		blobs[i] = o.data
	}
	return blobs, nil
}

// Blob returns the content of one blob of at most [MaxBlob] bytes.
func (r *Repo) Blob(id ID) ([]byte, error) {
	blobs, err := r.Blobs(MaxBlob, id)
	if err != nil {
		return nil, err
	}
	return blobs[0], nil
}
