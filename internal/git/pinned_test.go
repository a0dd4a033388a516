package git

import (
	"errors"
	"strings"
	"testing"
	"time"

	"github.com/byleave/byleave/internal/sandbox"
	"github.com/byleave/byleave/refs"
)

func TestKeptBlobsOutliveTheirCommit(t *testing.T) {
	t.Parallel()
	for _, prefix := range []string{refs.LogPrefix, "refs/heads/byleave"} {
		box := sandbox.New(t)
		remote := box.Bare("remote.git")
		dir := box.Clone(remote, "ana")
		box.Commit(dir, "first")
		box.Git(dir, "push", "-q", "origin", "main")
		content := strings.Repeat("x", refs.MaxRecord+1)
		box.Write(dir, "lock.json", content)
		box.Commit(dir, "never pushed")
		blob := refs.ID(box.Git(dir, "rev-parse", "HEAD:lock.json"))

		ana := open(t, box, dir)
		noError(t, ana.KeepBlobs(time.Now(), blob))
		for _, want := range []string{"blobs", ""} {
			unpublished, err := ana.Unpublished("origin", prefix)
			noError(t, err)
			same(t, "unpublished", strings.Join(unpublished, " "), want)
			done, err := ana.Sync("origin", prefix, time.Now())
			noError(t, err)
			same(t, "published", strings.Join(done.Published, " "), want)
		}
		box.Git(remote, "gc", "-q", "--prune=now")

		fresh := open(t, box, box.Clone("file://"+remote, "fresh", "--single-branch"))
		_, err := fresh.Sync("origin", prefix, time.Now())
		noError(t, err)
		same(t, "left out of a sync", errors.Is(fresh.FetchBlobs("", prefix, blob), ErrNotKept), true)
		noError(t, fresh.FetchBlobs("origin", prefix, blob))
		data, err := fresh.Blob(blob)
		noError(t, err)
		same(t, "content is as pinned", string(data) == content, true)
		noError(t, fresh.FetchBlobs("no such remote", prefix, blob))
		same(t, "never kept", errors.Is(fresh.FetchBlobs("origin", prefix, refs.BlobID(nil)), ErrNotKept), true)
	}
}
