package refs

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"strings"
	"time"

	"github.com/byleave/byleave/internal/cache"
)

// localPrefix holds the refs that are never pushed.
const localPrefix = "refs/byleave-local/"

// Local returns the small document that this clone keeps under name, or nil.
// Each is a blob at a ref under refs/byleave-local.
func (r *Repo) Local(name string) ([]byte, error) {
	_, data, err := r.readLocal(name)
	return data, err
}

func (r *Repo) readLocal(name string) (ID, []byte, error) {
	id, err := r.Ref(localPrefix + name)
	if err != nil || id == "" {
		return "", nil, err
	}
	if value, ok := cache.Load(r.localCache(name), string(id)); ok {
		return id, []byte(value), nil
	}
	data, err := r.Blob(id)
	if err == nil {
		_ = cache.Store(r.localCache(name), string(id), string(data)) // git can be asked again
	}
	return id, data, err
}

func (r *Repo) localCache(name string) string { return r.CachePath("local", cache.Name(name)) }

// UpdateLocal replaces the document under name with what update makes of it.
// If another process gets in between, update is called again. Returning nil, or
// the same bytes, leaves the document alone.
func (r *Repo) UpdateLocal(name string, update func(old []byte) []byte) error {
	return r.retry(2*time.Second, func() error {
		old, data, err := r.readLocal(name)
		if err != nil {
			return err
		}
		next := update(data)
		if next == nil || bytes.Equal(next, data) {
			return nil
		}
		if err := r.storeLocal(name, old, next); err != nil {
			return err
		}
		_ = cache.Store(r.localCache(name), string(BlobID(next)), string(next)) // git can be asked again
		return nil
	})
}

// storeLocal starts update-ref before it writes the blob, so that the hook waits
// for the two processes to start once and not twice.
func (r *Repo) storeLocal(name string, old ID, data []byte) error {
	var stderr bytes.Buffer
	cmd := r.command("-c", "core.hooksPath="+os.DevNull, "update-ref", "--no-deref", "--stdin")
	cmd.Stderr = &stderr
	in, err := cmd.StdinPipe()
	if err != nil {
		return err
	}
	if err := cmd.Start(); err != nil {
		return r.failure(cmd, err, "")
	}
	if _, err = r.run(r.command("hash-object", "-w", "--stdin"), data); err == nil {
		fmt.Fprintf(in, "update %s %s %s\n", localPrefix+name, BlobID(data), old.orZeros())
	}
	in.Close()
	waited := cmd.Wait()
	return errors.Join(err, raced(r.failure(cmd, waited, stderr.String())))
}

// PruneLocal deletes the documents under prefix for which stale is true.
func (r *Repo) PruneLocal(prefix string, stale func(data []byte) bool) error {
	found, err := r.List(localPrefix + prefix)
	if err != nil {
		return err
	}
	var script strings.Builder
	for name, id := range found {
		if data, err := r.Local(prefix + name); err != nil || stale(data) {
			fmt.Fprintf(&script, "delete %s %s\n", localPrefix+prefix+name, id)
			_ = os.Remove(r.localCache(prefix + name)) // it may never have been cached
		}
	}
	if script.Len() > 0 {
		_, err = r.run(r.command(append(quietWrite(), "update-ref", "--no-deref", "--stdin")...), []byte(script.String()))
	}
	return err
}
