package refs

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"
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
	const limit = 2 * time.Second
	release, alone := r.acquire(localLock, limit)
	defer release()
	return r.retry(limit, func() error {
		old, data, err := r.readLocal(name)
		if err != nil && old == "" { // a document whose blob is lost starts afresh
			return err
		}
		next := update(data)
		if next == nil || bytes.Equal(next, data) {
			return nil
		}
		if err := r.storeLocal(localPrefix+name, old, next, alone); err != nil {
			return err
		}
		_ = cache.Store(r.localCache(name), string(r.blobID(next)), string(next)) // git can be asked again
		return nil
	})
}

func (r *Repo) storeLocal(ref string, old ID, data []byte, alone bool) error {
	gc := r.watchGC()
	if !gc.running {
		if alone { // so a lock is a killed process's, and the hook need not wait for it to age
			_ = os.Remove(filepath.Join(r.git.Common, ref+".lock"))
		}
		err := r.storeBlob(ref, old, data)
		if !gc.began() {
			return err
		} else if err == nil {
			old = r.blobID(data)
		}
	}
	p := r.newPack()
	id := p.blob(data)
	return r.storeKept(p, func() error {
		if old == id {
			return nil
		}
		return r.swap(ref, old, id)
	})
}

// storeBlob starts update-ref before it writes the blob, so that the hook waits
// for the two processes to start once and not twice.
func (r *Repo) storeBlob(ref string, old ID, data []byte) error {
	var stderr bytes.Buffer
	cmd := r.git.Command(r.git.NoHooks("update-ref", "--no-deref", "--stdin")...)
	cmd.Stderr = &stderr
	in, err := cmd.StdinPipe()
	if err != nil {
		return err
	}
	if err := cmd.Start(); err != nil {
		return r.git.Failure(cmd, err, "")
	}
	if _, err = r.git.Input(data, "hash-object", "-w", "--stdin"); err == nil {
		fmt.Fprintf(in, "update %s %s %s\n", ref, r.blobID(data), r.orZeros(old))
	}
	in.Close()
	waited := cmd.Wait()
	return errors.Join(err, r.raced(r.git.Failure(cmd, waited, stderr.String())))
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
	if script.Len() == 0 {
		return nil
	}
	release, _ := r.acquire(localLock, time.Second)
	defer release()
	_, err = r.git.Input([]byte(script.String()), r.git.QuietWrite("update-ref", "--no-deref", "--stdin")...)
	return r.raced(err)
}
