package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/byleave/byleave/internal/sandbox"
)

// TestScriptsInNewFormats plays the stories with the defaults of git 3: SHA-256
// and reftable. The second needs git 2.45, on PATH or in $BYLEAVE_TEST_GIT_DIR.
func TestScriptsInNewFormats(t *testing.T) {
	path := os.Getenv("PATH")
	git := "git"
	dir := os.Getenv("BYLEAVE_TEST_GIT_DIR")
	if dir != "" {
		path = dir + string(os.PathListSeparator) + path
		git = filepath.Join(dir, "git")
	}
	formats := []string{"GIT_DEFAULT_HASH=sha256", "GIT_DEFAULT_REF_FORMAT=reftable", "PATH=" + path}

	box := sandbox.New(t)
	box.Env = append(box.Env, formats...)
	box.Run("", git, "init", "-q", "probe")
	if config := box.Run("probe", git, "config", "--local", "--list"); !strings.Contains(config, "reftable") {
		if dir != "" {
			t.Fatalf("%s is too old for reftable", git)
		}
		t.Log("reftable is left out: this git is too old")
	}
	testscript.Run(t, scriptParams(t, formats...))
}
