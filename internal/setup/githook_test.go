package setup_test

import (
	"strings"
	"testing"

	"github.com/byleave/byleave/internal/task"
)

func (r repo) script(path, text string) {
	r.write(path, text)
	r.Run(r.dir, "chmod", "755", path)
}

// commit tries to commit everything, and returns git's exit code and output.
func (r repo) commit(args ...string) (exit int, said string) {
	r.git("add", "-A")
	got := r.Try(r.dir, "", "git", append([]string{"commit", "-q", "--allow-empty"}, args...)...)
	return got.Exit, got.Stdout + got.Stderr
}

func TestGitHooksBesideOthers(t *testing.T) {
	const hook, theirs = ".git/hooks/pre-commit", "echo theirs ran\n"
	for name, prepare := range map[string]func(repo){
		"exit":       func(r repo) { r.script(hook, "#!/usr/bin/env bash\nset -eu\n"+theirs+"exit 0") },
		"exec":       func(r repo) { r.script(hook, "#!/bin/sh -e\nexec "+theirs) },
		"no shebang": func(r repo) { r.script(hook, theirs) },
		"not shell":  func(r repo) { r.script(hook, "#!/usr/bin/env perl\nprint \"theirs ran\\n\";\n") },
		"link": func(r repo) {
			r.script("tools/lint", "#!/bin/sh\n"+theirs)
			r.Run(r.dir, "ln", "-s", "../../tools/lint", hook)
		},
		"hooksPath": func(r repo) {
			r.script("hooks/pre-commit", "#!/bin/sh\n"+theirs)
			r.git("config", "core.hooksPath", "hooks")
		},
		"husky": func(r repo) {
			r.write(".husky/_/.gitignore", "*")
			r.write(".husky/_/husky.sh", "")
			r.script(".husky/_/pre-commit", "#!/bin/sh\nexec sh -e .husky/pre-commit\n")
			r.write(".husky/pre-commit", theirs)
			r.git("config", "core.hooksPath", ".husky/_")
		},
	} {
		t.Run(name, func(t *testing.T) {
			r := guarded(t)
			prepare(r)
			r.ok("init", "--remove")
			r.Commit(r.dir, "Add a hook")
			before := r.files(false)
			r.ok("init", "--git-hooks")
			has(t, r.ok("init", "--git-hooks"), "Nothing to change")
			r.git("add", "-A")
			r.git("commit", "-qnm", "Add byleave")
			if exit, said := r.commit("-m", "Harmless"); exit != 0 || strings.Count(said, "theirs ran") != 1 {
				t.Errorf("a harmless commit: exit %d, %s", exit, said)
			}
			r.write("infra/db.tf", "pool = 2\n")
			if exit, said := r.commit("-m", "Protected"); exit == 0 || !strings.Contains(said, "infra/db.tf") {
				t.Errorf("a protected commit: exit %d, %s", exit, said)
			}
			r.git("reset", "-q", "--hard")
			r.ok("init", "--remove")
			r.same(before, r.files(false))
		})
	}
}

func TestGitHooksLeftAlone(t *testing.T) {
	r := newRepo(t)
	r.write(".git/hooks/pre-commit", "#!/bin/sh\nexit 1\n")
	r.script(".git/hooks/commit-msg", "#!/usr/bin/env ruby\nrun File.basename($0)\n")
	before := r.files(false)
	has(t, r.ok("init", "--git-hooks"), "not executable", "go by its own name", "byleave check --staged")
	lacks(t, r.read(".git/hooks/pre-commit")+r.read(".git/hooks/commit-msg"), "byleave")
	r.removalRestores(before)
	r.git("config", "core.hooksPath", "/dev/null")
	r.refuses("switched off", "init", "--git-hooks")
}

func TestPreCommitFailsOpen(t *testing.T) {
	r := guarded(t)
	r.ok("init", "--git-hooks")
	r.write("infra/db.tf", "pool = 2\n")
	if exit, said := r.withoutByleave().commit("-m", "No binary"); exit != 0 || said != "" {
		t.Errorf("without byleave: exit %d, %s", exit, said)
	}
	r.git("config", "byleave.target", "no..branch")
	r.write("infra/db.tf", "pool = 3\n")
	if exit, said := r.commit("-m", "An error"); exit != 0 || !strings.Contains(said, "byleave.target") {
		t.Errorf("after an error: exit %d, %s", exit, said)
	}
}

func TestTaskTrailer(t *testing.T) {
	r := guarded(t)
	r.ok("init", "--git-hooks")
	r.git("switch", "-qc", "work") // on the target, a commit would land and close its task
	message := func(args ...string) string {
		t.Helper()
		if exit, said := r.commit(args...); exit != 0 {
			t.Fatal(said)
		}
		return r.git("log", "-1", "--format=%B")
	}
	lacks(t, message("-m", "No task yet"), "Byleave-Task")
	r.git("switch", "-qc", "tidy") // on the target, the first commit would land the task
	trailer := "Byleave-Task: " + decode[task.View](r, r.ok("task", "new", "Tidy", "--json")).ID
	const body = "Tidy\n\n---\nNot a patch."
	for _, args := range [][]string{{"-m", body}, {"--amend", "--no-edit"}} {
		if got := message(args...); got != body+"\n\n"+trailer {
			t.Errorf("%q gave %q", args, got)
		}
	}

	r.write("notes.txt", "for the verbose diff\n")
	for _, args := range [][]string{{"-m", ""}, {"--verbose"}, {"--signoff"}} {
		if exit, said := r.with("GIT_EDITOR=true").commit(args...); exit == 0 {
			t.Errorf("%q made a commit of an empty message: %s", args, said)
		}
	}
	r = r.with("GIT_EDITOR=true")
	if got := message("--verbose", "--edit", "-m", "Note"); got != "Note\n\n"+trailer {
		t.Errorf("a verbose commit gave %q", got)
	}
}
