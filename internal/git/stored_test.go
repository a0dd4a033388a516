package git

import (
	"context"
	"strings"
	"testing"

	"github.com/byleave/byleave/internal/sandbox"
	"github.com/byleave/byleave/refs"
)

func TestStoredAsGitAddStoresIt(t *testing.T) {
	t.Parallel()
	box := sandbox.New(t)
	dir := box.Init("repo")
	box.Write(dir, "old.auto", "was\r\ncommitted\r\n")
	box.Commit(dir, "before the attributes")
	box.Git(dir, "lfs", "install", "--local")
	box.Git(dir, "config", "filter.upper.clean", "tr a-z A-Z")
	box.Git(dir, "config", "core.safecrlf", "warn")
	box.Write(dir, ".gitattributes", "\ufeff*.psd filter=lfs -text\r\n*.auto text=auto\n*.bat eol=crlf\nfree.psd -filter\n")
	box.Write(dir, "deep/.gitattributes", "er/*.c ident\n*.ps1 working-tree-encoding=UTF-16LE\n")
	box.Write(dir, ".git/info/attributes", "*.info filter=upper\n")
	box.Write(box.Home, ".config/git/attributes", "*.user filter=upper\n")
	repo := open(t, box, dir)

	for _, c := range []struct {
		path, content     string
		filtered, changed bool
	}{
		{path: "art/logo.psd", content: "pixels", filtered: true, changed: true},
		{path: "free.psd", content: "pixels"},
		{path: "deep/er/a.c", content: "/* $Id: 4be1 $ */\n", filtered: true, changed: true},
		{path: "deep/a.c", content: "/* $Id: 4be1 $ */\n"},
		{path: "deep/run.ps1", content: "h\x00i\x00", filtered: true, changed: true},
		{path: "a.info", content: "quiet", filtered: true, changed: true},
		{path: "-a.user", content: "quiet", filtered: true, changed: true},
		{path: "new.auto", content: "a\r\n", changed: true},
		{path: "old.auto", content: "a\r\n"},
		{path: "run.bat", content: "a\r\n", changed: true},
		{path: "plain.txt", content: "a\r\n"},
	} {
		id, err := repo.StoredID(c.path, []byte(c.content))
		noError(t, err)
		stored, err := repo.Stored(c.path, []byte(c.content))
		noError(t, err)
		filtered, err := repo.Filtered([]string{"other", c.path})
		noError(t, err)
		same(t, c.path+" is filtered", len(filtered) == 1, c.filtered)
		same(t, c.path+" is changed", string(stored) != c.content, c.changed)
		same(t, c.path+" has its id", IsBlob(id, stored), true)

		box.Write(dir, c.path, c.content)
		box.Git(dir, "add", "--", c.path)
		same(t, c.path, string(id), box.Git(dir, "rev-parse", ":"+c.path))
	}

	box.Git(dir, "config", "core.autocrlf", "input")
	id, err := open(t, box, dir).StoredID("new.txt", []byte("a\r\n"))
	noError(t, err)
	same(t, "under core.autocrlf", id, repo.BlobID([]byte("a\n")))
}

func TestStoredIDStartsNoProcessInVain(t *testing.T) {
	t.Parallel()
	box := sandbox.New(t)
	dir := box.Init("repo")
	box.Write(dir, ".gitattributes", "* text=auto\n# *.tf filter=old\nart/*.psd filter=lfs\n")
	ctx, cancel := context.WithCancel(t.Context())
	repo, err := Open(ctx, dir, refs.Options{Env: box.Env})
	noError(t, err)
	defer repo.Close()
	cancel() // from here on, git cannot be run

	id, err := repo.StoredID("infra/db.tf", []byte("pool = 10\n"))
	noError(t, err)
	same(t, "id", id, refs.BlobID([]byte("pool = 10\n")))
	_, err = repo.StoredID("art/logo.psd", nil)
	same(t, "git was needed", err != nil && strings.Contains(err.Error(), "did not finish"), true)
}
