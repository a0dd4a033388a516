package receive_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func (s server) writeHook(name, script string) {
	s.t.Helper()
	s.Write(s.Remote, "hooks/"+name, script)
	s.Run(s.Remote, "chmod", "+x", "hooks/"+name)
}

func (s server) read(name string) string {
	s.t.Helper()
	data, err := os.ReadFile(filepath.Join(s.Remote, name))
	if err != nil {
		s.t.Fatal(err)
	}
	return string(data)
}

func TestTheHooksRunBesideOthers(t *testing.T) {
	const shell = "#!/bin/sh\nset -eu\ncat >NAME.seen\n! grep -q secret NAME.seen\n"
	const dispatcher = "#!/bin/sh\ndata=$(cat)\nfor hook in \"$0\".d/*; do echo \"$data\" | \"$hook\" || exit 1; done\n"
	for name, hooks := range map[string]map[string]string{
		"in shell":            {"": shell},
		"in another language": {"": "#!/usr/bin/env perl\nopen my $f, '>', 'NAME.seen'; while (<STDIN>) { print $f $_; exit 1 if /secret/ }\n"},
		"in a folder":         {"": dispatcher, ".d/theirs": shell},
	} {
		t.Run(name, func(t *testing.T) {
			s := newTeam(t, infra)
			for _, hook := range []string{"pre-receive", "post-receive"} {
				for suffix, script := range hooks {
					s.writeHook(hook+suffix, strings.ReplaceAll(script, "NAME", hook))
				}
			}
			snapshot := func() string { return s.Run(s.Remote, "sh", "-c", "find hooks -type f | sort | xargs tail -n +1") }
			before := snapshot()
			has(t, s.byleave("init", "--server", "--dry-run"), "pre-receive")
			has(t, before, snapshot())
			has(t, s.byleave("init", "--server"), "Set up byleave for pushes to main")
			has(t, s.byleave("init", "--server"), "Nothing to change")
			has(t, s.byleave("doctor"), "pushes to main are judged")
			if hooks[""] == dispatcher {
				lacks(t, s.read("hooks/pre-receive"), "byleave")
			}

			old := s.git("rev-parse", "main")
			head := s.agent.Change("Write docs", "README", "hello\n")
			s.refuses("main main:secret")
			s.takes("main main:work")
			for _, seen := range []string{"pre-receive.seen", "post-receive.seen"} {
				has(t, s.read(seen), old+" "+head+" refs/heads/main\n", " refs/heads/work\n")
			}
			s.agent.Change("Raise the pool", db, "pool = 2\n")
			s.refuses("main", db)

			s.byleave("init", "--remove")
			if after := snapshot(); after != before {
				t.Errorf("the hooks were\n%s\nand are now\n%s", before, after)
			}
		})
	}
}

func TestADoorThatIsNotShutSaysSo(t *testing.T) {
	s := newTeam(t, infra)
	says := func(dir string, exit int, want string, args ...string) {
		t.Helper()
		if got := s.Try(dir, "", binary, args...); got.Exit != exit || !strings.Contains(got.Stdout+got.Stderr, want) {
			t.Errorf("%q: got %+v, want exit %d and %q", args, got, exit, want)
		}
	}
	says(s.agent.Dir, 2, "not a server's repository", "init", "--server")
	says(s.Remote, 2, "byleave init --server here", "init")
	says(s.Remote, 2, "give it alone", "init", "--server", "--git-hooks")
	says(s.Remote, 1, "lacks byleave's lines", "doctor")

	// The hook names the program by its path, whatever is in that.
	moved := filepath.Join(s.Dir, "it's $here", "byleave")
	s.Run("", "sh", "-c", `mkdir "${1%/*}" && cp "$0" "$1"`, binary, moved)
	s.Run(s.Remote, "sh", "-c", `umask 077 && "$0" init --server`, moved)
	has(t, s.Run(s.Remote, "ls", "-l", "hooks/pre-receive"), "-rwxr-xr-x")
	s.takes("main:work")
	s.Run("", "rm", moved)
	s.refuses("main:more")
	says(s.Remote, 1, "does not reach a verdict", "doctor")

	s.Run(s.Remote, "chmod", "-x", "hooks/pre-receive")
	says(s.Remote, 1, "not executable", "doctor")
	says(s.Remote, 2, "not executable", "init", "--server")
	s.git("config", "core.hooksPath", os.DevNull)
	says(s.Remote, 2, "switched off", "init", "--server")
}
