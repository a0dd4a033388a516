package setup

import (
	"bytes"
	_ "embed" // the scripts
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/byleave/byleave/internal/agent"
	"github.com/byleave/byleave/internal/text"
)

var (
	//go:embed assets/pre-commit.sh
	preCommit string
	//go:embed assets/commit-msg.sh
	commitMsg string
)

// A gitHook is a few lines of shell that git should run before whatever else
// the hook of that name does, which may end in exit or exec.
type gitHook struct {
	name, what, script string
	required           bool // if it cannot be installed, that is an error, and not a step
}

func gitHooks() []gitHook {
	return []gitHook{{name: "pre-commit", what: "staged check", script: preCommit}, {name: "commit-msg", what: "task trailer", script: commitMsg}}
}

const (
	blockBegin = "# byleave:begin\n"
	blockEnd   = "# byleave:end\n"
	// ownHook starts a hook that init made.
	ownHook = "#!/bin/sh\n# " + agent.Signature + ".\n"
	// asideSuffix is on a hook that could not take lines of shell, and so is run by ours.
	asideSuffix = ".before-byleave"
	runAside    = `exec "$0` + asideSuffix + `" "$@"` + "\n"
)

func (h gitHook) block() string { return blockBegin + text.Clean([]byte(h.script)) + blockEnd }

// hooksDir returns the folder of the hooks that a person would edit. Husky makes
// git's own anew at each install, and from there runs its parent's files with sh.
func (p *plan) hooksDir() (dir string, husky bool, err error) {
	if dir, err = p.c.Repo.HooksDir(); err != nil {
		return "", false, err
	}
	if _, err := os.Stat(filepath.Join(dir, "husky.sh")); err == nil && filepath.Base(dir) == "_" {
		dir = filepath.Dir(dir)
		husky = true
	}
	if rel, err := filepath.Rel(p.root, dir); err == nil && filepath.IsLocal(rel) {
		dir = filepath.ToSlash(rel)
	}
	return dir, husky, nil
}

func (p *plan) addGitHooks() error {
	dir, husky, err := p.hooksDir()
	if err != nil {
		return err
	}
	if info, err := os.Stat(p.abs(dir)); err == nil && !info.IsDir() {
		return fmt.Errorf("git's hooks are switched off, as core.hooksPath is %s; unset that, or leave out --git-hooks", dir)
	}
	if common := filepath.Dir(p.c.Repo.CacheDir()); filepath.IsAbs(dir) && filepath.Dir(dir) != common {
		p.warnf("The hooks in %s may serve other repositories too. byleave's lines do nothing where there is no .byleave.", dir)
	}
	for _, h := range gitHooks() {
		if err := p.addGitHook(h, path.Join(dir, h.name), husky); err != nil {
			return err
		}
	}
	return nil
}

func (p *plan) addGitHook(h gitHook, name string, husky bool) error {
	f := file{Path: name, What: h.what, Executable: true}
	link, err := os.Lstat(p.abs(name))
	if errors.Is(err, fs.ErrNotExist) {
		f.New = []byte(ownHook + h.block())
		p.files = append(p.files, f)
		return nil
	}
	info, err := os.Stat(p.abs(name))
	if err == nil {
		f.Old, err = os.ReadFile(p.abs(name))
	}
	if err != nil {
		return fmt.Errorf("%w; nothing was changed, so mend the hook and try again", err)
	}
	leave := func(why string) error {
		advice := fmt.Sprintf("%s was left alone, as %s. For the %s, have it run:\n%s", name, why, h.what, strings.TrimSpace(h.script))
		if h.required {
			return errors.New("nothing was changed: " + advice)
		}
		p.stepf("%s", advice)
		return nil
	}
	switchedOff := info.Mode()&0o100 == 0 && !husky && runtime.GOOS != "windows"
	head, body := cutShebang(string(f.Old))
	_, asideErr := os.Lstat(p.abs(name) + asideSuffix)
	switch before, after, found := cutBlock(string(f.Old)); {
	case found && (!switchedOff || !h.required):
		f.New = []byte(before + h.block() + after)
	case !found && strings.Contains(body, strings.TrimSpace(blockEnd)):
		return nil // the user has made the lines her own
	case switchedOff:
		return leave("it is not executable, and so is switched off")
	case link.Mode().IsRegular() && isShell(head, body):
		f.New = []byte(head + h.block() + body)
	case asideErr == nil:
		return leave(path.Base(name) + asideSuffix + " is in the way")
	case husky || bytes.Contains(f.Old, []byte("basename")) || bytes.Contains(f.Old, []byte("${0##")):
		return leave("it may go by its own name, and is not a plain shell script")
	default:
		f.Old = nil
		f.New = []byte(ownHook + h.block() + runAside)
		p.move(name, name+asideSuffix, "your hook, which byleave's runs")
	}
	p.files = append(p.files, f)
	return nil
}

func (p *plan) removeGitHooks() error {
	dir, _, err := p.hooksDir()
	if err != nil {
		return err
	}
	for _, h := range gitHooks() {
		p.removeGitHook(h, path.Join(dir, h.name))
	}
	return nil
}

func (p *plan) removeGitHook(h gitHook, name string) {
	f := file{Path: name, What: h.what}
	f.Old, _ = os.ReadFile(p.abs(name)) // init wrote to none that cannot be read
	before, after, found := cutBlock(string(f.Old))
	_, asideErr := os.Lstat(p.abs(name) + asideSuffix)
	switch rest := before + after; {
	case !found:
		return
	case rest == ownHook+runAside && asideErr == nil:
		p.move(name+asideSuffix, name, "your hook, as it was")
		return
	case rest != ownHook && rest != ownHook+runAside:
		f.New = append([]byte{}, rest...)
	}
	p.files = append(p.files, f)
}

func cutBlock(script string) (before, after string, found bool) {
	before, rest, _ := strings.Cut(script, blockBegin)
	_, after, found = strings.Cut(rest, blockEnd)
	return before, after, found
}

func cutShebang(script string) (head, body string) {
	if !strings.HasPrefix(script, "#!") {
		return "", script
	}
	_, body, _ = strings.Cut(script, "\n")
	return script[:len(script)-len(body)], body
}

// isShell reports whether lines of sh can follow head. Git gives a text file
// that names no interpreter to the shell.
func isShell(head, body string) bool {
	if head == "" {
		return !strings.Contains(body, "\x00")
	}
	return strings.HasSuffix(head, "\n") && slices.ContainsFunc(strings.Fields(head[2:]), func(word string) bool {
		return slices.Contains([]string{"sh", "bash", "dash", "ash", "ksh", "zsh"}, path.Base(word))
	})
}
