package main

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"
)

const (
	defaultPolicy = "version: 1\nid: 9f2c41d7a0b35e68\n"
	gitConfig     = "[user]\nname = ana\nemail = ana@example.com\n[gc]\nauto = 0\n[byleave]\nautofetch = false\n"
)

// A scratch is a repository that borrows the objects of the one being replayed,
// and has none of its refs. Its commands have a HOME of their own.
type scratch struct {
	name   string // of the repository being replayed
	tip    string // its HEAD
	home   string
	dir    string // the work tree
	binary string
	// starts holds the commit that adds the policy to each commit.
	starts   map[string]string
	sessions int
	// slowestStop is in CPU time, which tells a slow hook from a busy machine.
	slowestStop time.Duration
}

func newScratch(binary, repo string) (*scratch, error) {
	binary, err := filepath.Abs(binary)
	if err != nil {
		return nil, err
	}
	out, err := output(exec.Command("git", "-C", repo, "rev-parse", "--path-format=absolute", "--git-path", "objects",
		"--git-path", "shallow", "--show-object-format", "--show-toplevel", "HEAD"))
	if err != nil {
		return nil, err
	}
	facts := strings.Split(string(out), "\n")
	home, err := os.MkdirTemp("", "replay-")
	if err != nil {
		return nil, err
	}
	home, err = filepath.EvalSymlinks(home)
	if err != nil {
		return nil, err
	}
	s := &scratch{name: filepath.Base(facts[3]), tip: facts[4], home: home, binary: binary, starts: map[string]string{}}
	s.dir = filepath.Join(home, "repo")
	if err := s.borrow(facts[0], facts[1], facts[2]); err != nil {
		return nil, errors.Join(err, s.remove())
	}
	return s, nil
}

func (s *scratch) borrow(objects, shallowFile, format string) error {
	if err := errors.Join(os.Mkdir(s.dir, 0o777), os.WriteFile(filepath.Join(s.home, ".gitconfig"), []byte(gitConfig), 0o666)); err != nil {
		return err
	}
	if _, err := s.git("init", "-q", "-b", "main", "--object-format", format); err != nil {
		return err
	}
	shallow, _ := os.ReadFile(shallowFile) // most clones have none
	return errors.Join(s.write(".git/objects/info/alternates", []byte(objects+"\n")), s.write(".git/shallow", shallow))
}

func (s *scratch) remove() error { return os.RemoveAll(s.home) }

// startAt leaves a clean work tree with an index, on a new branch. Its target is
// the commit, with the default policy added.
func (s *scratch) startAt(id string) error {
	if s.starts[id] == "" {
		if err := s.addPolicy(id); err != nil {
			return err
		}
	}
	start := s.starts[id]
	err := s.gitEach([]string{"checkout", "-qf", "-B", "work", start}, []string{"clean", "-qfd"}, []string{"branch", "-f", "main", start})
	if err != nil {
		return err
	}
	_, err = s.byleave("index")
	return err
}

func (s *scratch) addPolicy(id string) error {
	if _, err := s.git("checkout", "-qf", "--detach", id); err != nil {
		return err
	}
	if err := s.write(".byleave/config.yaml", []byte(defaultPolicy)); err != nil {
		return err
	}
	if err := s.gitEach([]string{"add", "-f", ".byleave"}, []string{"commit", "-q", "--allow-empty", "-m", "."}); err != nil {
		return err
	}
	head, err := s.git("rev-parse", "HEAD")
	s.starts[id] = strings.TrimSpace(string(head))
	return err
}

// write writes a file of the work tree, or removes it if content is nil.
func (s *scratch) write(path string, content []byte) error {
	path = filepath.Join(s.dir, path)
	if content == nil {
		return os.RemoveAll(path)
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return err
	}
	return os.WriteFile(path, content, 0o666)
}

func (s *scratch) command(program string, args ...string) *exec.Cmd {
	cmd := exec.Command(program, args...)
	cmd.Dir = s.dir
	cmd.Env = []string{"PATH=" + os.Getenv("PATH"), "HOME=" + s.home, "GIT_CONFIG_NOSYSTEM=1"}
	return cmd
}

func (s *scratch) git(args ...string) ([]byte, error) { return output(s.command("git", args...)) }

func (s *scratch) gitEach(commands ...[]string) error {
	for _, args := range commands {
		if _, err := s.git(args...); err != nil {
			return err
		}
	}
	return nil
}

func (s *scratch) byleave(args ...string) ([]byte, error) {
	return output(s.command(s.binary, args...))
}

// output returns what a command prints, also when it fails.
func output(cmd *exec.Cmd) ([]byte, error) {
	var stderr bytes.Buffer
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	if err != nil {
		return out, fmt.Errorf("%s: %w\n%s", strings.Join(cmd.Args, " "), err, &stderr)
	}
	return out, nil
}
