package refs

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"
	"sync"

	"github.com/byleave/byleave/internal/gitcmd"
)

// MaxBlob is the size of the largest file whose content byleave reads.
const MaxBlob = 64 << 20

// ErrTooLarge reports content past the limit of whoever asked for it.
var ErrTooLarge = errors.New("too large")

// objectReader is one git cat-file process, started on first use.
type objectReader struct {
	git *gitcmd.Runner

	mu    sync.Mutex
	watch *gitcmd.Watch
	in    io.WriteCloser
	out   *bufio.Reader
}

func (o *objectReader) start() error {
	w := o.git.Watch("cat-file", "--batch-command", "--buffer")
	in, inErr := w.Cmd.StdinPipe()
	out, outErr := w.Cmd.StdoutPipe()
	err := errors.Join(inErr, outErr)
	if err == nil {
		err = w.Failure(w.Cmd.Start())
	}
	if err != nil {
		w.Close()
		return err
	}
	o.watch = w
	o.in = in
	o.out = bufio.NewReaderSize(out, 64<<10)
	return nil
}

func (o *objectReader) close() {
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.watch != nil {
		_ = o.stop() // all that was asked has been answered
	}
}

// stop ends the process. If it had a complaint or was cut off, that is the error.
func (o *objectReader) stop() error {
	w := o.watch
	o.watch = nil
	defer w.Close()
	_ = w.Cmd.Process.Kill() // it only reads, and may have ended already
	err := w.Failure(w.Cmd.Wait())
	if e, ok := errors.AsType[*gitcmd.Error](err); ok && e.Stderr == "" {
		return nil
	}
	return err
}

// read returns the objects with these ids, in one round trip. Each is checked
// against its id, which git does not do: a planted file cannot pass for it.
func (r *Repo) read(ids []ID, limit int64) ([]rawObject, error) { return r.objects.read(ids, limit) }

func (o *objectReader) read(ids []ID, limit int64) ([]rawObject, error) {
	return o.ask("contents", ids, func(id ID) (rawObject, error) { return o.next(id, limit) })
}

// stat returns the kinds and sizes of objects, unchecked and without their data.
func (o *objectReader) stat(ids []ID) ([]rawObject, error) { return o.ask("info", ids, o.nextHeader) }

// ask sends a command for each id, and reads each answer with next.
func (o *objectReader) ask(command string, ids []ID, next func(ID) (rawObject, error)) ([]rawObject, error) {
	if len(ids) == 0 {
		return nil, nil
	}
	request := make([]byte, 0, (len(ids)+1)*(len(command)+len(ids[0])+2))
	for _, id := range ids {
		if !gitcmd.IsID(string(id)) || gitcmd.FormatOf(string(id)) != o.git.Settings.Format {
			return nil, fmt.Errorf("%q is not an object id", id)
		}
		request = append(request, command+" "+string(id)+"\n"...)
	}
	request = append(request, "flush\n"...)

	o.mu.Lock()
	defer o.mu.Unlock()
	if o.watch == nil {
		if err := o.start(); err != nil {
			return nil, err
		}
	}
	defer o.watch.Start()()
	// Git answers only after the flush, so the write cannot wait on a read. If it
	// fails, git has died, and the read says why.
	_, _ = o.in.Write(request)
	objects := make([]rawObject, len(ids))
	for i, id := range ids {
		var err error
		if objects[i], err = next(id); err != nil {
			return nil, fmt.Errorf("cannot read object %s: %w", id, cmp.Or(o.stop(), err))
		}
	}
	return objects, nil
}

func (o *objectReader) nextHeader(id ID) (rawObject, error) {
	header, err := o.out.ReadString('\n')
	if err != nil {
		return rawObject{}, err
	}
	words := strings.Fields(header)
	if len(words) != 3 {
		return rawObject{}, errors.New("it is missing; fetch again, or run git fsck")
	}
	size, err := strconv.ParseInt(words[2], 10, 64)
	return rawObject{id: id, kind: words[1], size: size}, err
}

func (o *objectReader) next(id ID, limit int64) (rawObject, error) {
	object, err := o.nextHeader(id)
	if err != nil {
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
	if !id.names(object.kind, object.data) {
		return rawObject{}, errors.New("its content does not match its id; run git fsck")
	}
	return object, nil
}

// names reports whether id is that of the object of a kind that holds data.
func (id ID) names(kind string, data []byte) bool {
	return gitcmd.FormatOf(string(id)).ObjectID(kind, data) == string(id)
}

// BlobID returns the id that git gives a file with this content in a repository
// that names its objects with SHA-1.
func BlobID(data []byte) ID { return ID(gitcmd.SHA1.ObjectID("blob", data)) }

func (r *Repo) blobID(data []byte) ID { return ID(r.format().ObjectID("blob", data)) }

func (r *Repo) format() gitcmd.Format { return r.git.Settings.Format }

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
