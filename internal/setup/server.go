package setup

import (
	"bytes"
	_ "embed" // the scripts
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"strings"

	"github.com/byleave/byleave/internal/checkout"
	"github.com/byleave/byleave/internal/policy"
	"github.com/byleave/byleave/internal/receive"
	"github.com/byleave/byleave/internal/text"
)

var (
	//go:embed assets/pre-receive.sh
	preReceive string
	//go:embed assets/post-receive.sh
	postReceive string
)

// serverHooks name the program by its path, as sshd and web servers give a hook a PATH of their own.
func serverHooks(program string) []gitHook {
	fill := strings.NewReplacer("@PROGRAM@", text.Shell(filepath.ToSlash(program)), "@PENDING@", receive.PendingPrefix).Replace
	return []gitHook{
		{name: "pre-receive", what: "check of each push", script: fill(preReceive), required: true},
		{name: "post-receive", what: "receipts", script: fill(postReceive), required: true},
	}
}

// InitServer installs the hooks of a server's bare repository, beside any others.
// They run the program at executable.
func InitServer(c *checkout.Checkout, executable string) (*Result, error) {
	if executable == "" {
		return nil, errors.New("cannot tell where this byleave is; run it by its full path")
	}
	p := newPlan(c)
	dir, err := p.serverHooksDir()
	if err != nil {
		return nil, err
	}
	if filepath.IsAbs(dir) {
		p.warnf("The hooks in %s may serve other repositories too. In each, the default branch will only move forward.", dir)
	}
	for _, h := range serverHooks(lastingPath(c.Env, executable)) {
		if err := p.addGitHook(h, p.serverHookPath(dir, h), false); err != nil {
			return nil, err
		}
	}
	if err := p.describeServer(); err != nil {
		return nil, err
	}
	if err := p.apply(); err != nil {
		return nil, err
	}
	return p.Result, p.letAllRun()
}

func removeServer(c *checkout.Checkout) (*Result, error) {
	p := newPlan(c)
	dir, _, err := p.hooksDir()
	if err != nil {
		return nil, err
	}
	for _, h := range serverHooks("") {
		p.removeGitHook(h, path.Join(dir, h.name))
		p.removeGitHook(h, path.Join(dir, h.name+".d", "byleave"))
	}
	return p.Result, p.apply()
}

func (p *plan) serverHooksDir() (string, error) {
	dir, _, err := p.hooksDir()
	if err != nil {
		return "", err
	}
	if info, err := os.Stat(p.abs(dir)); err == nil && !info.IsDir() {
		return "", fmt.Errorf("git's hooks are switched off, as core.hooksPath is %s; unset that, and try again", dir)
	}
	return dir, nil
}

// serverHookPath returns the file for a hook's lines. Gitea's own hook runs every
// file in a folder beside it, and is written anew from time to time.
func (p *plan) serverHookPath(dir string, h gitHook) string {
	name := path.Join(dir, h.name)
	script, _ := os.ReadFile(p.abs(name)) // with no hook, nothing would run the folder
	if info, err := os.Stat(p.abs(name + ".d")); err == nil && info.IsDir() && bytes.Contains(script, []byte(".d/")) {
		return path.Join(name+".d", "byleave")
	}
	return name
}

// lastingPath prefers the name by which PATH finds the program. A package manager
// keeps that link across upgrades, and not the file behind it.
func lastingPath(env checkout.Env, executable string) string {
	self, _ := os.Stat(executable) // nothing is the same as a file that is gone
	for _, dir := range filepath.SplitList(env.Getenv("PATH")) {
		name := filepath.Join(dir, "byleave")
		if info, err := os.Stat(name); err == nil && filepath.IsAbs(dir) && os.SameFile(info, self) {
			return name
		}
	}
	return executable
}

// letAllRun overrules the umask for new hooks. Git passes over a hook that the
// pusher's account cannot run, and takes the push.
func (p *plan) letAllRun() error {
	for _, f := range p.files {
		if f.Old != nil || p.DryRun {
			continue
		}
		if err := os.Chmod(p.abs(f.Path), 0o755); err != nil {
			return err
		}
	}
	return nil
}

// describeServer says what the hooks will guard, and what keeps them from it.
func (p *plan) describeServer() error {
	main, err := p.c.DefaultTarget()
	if err != nil {
		return err
	}
	head, err := p.c.Repo.HeadBranch()
	if err != nil {
		return err
	}
	theirs, err := policy.At(p.c.Repo.Repo, main.Tip)
	if err != nil {
		return err
	}
	if main.Tip == "" && head != "" {
		main.Name = head
	}
	p.Targets = []string{main.Name}
	if head != main.Name {
		p.warnf("HEAD names no branch that exists, so %s is taken for the default. Run: git symbolic-ref HEAD %s", main.Name, text.Shell("refs/heads/"+main.Name))
	}
	switch {
	case theirs == nil:
		p.warnf("%s has no policy yet, so any change passes. Run byleave init in a clone, and push what it writes.", main.Name)
	case theirs.Err() != nil:
		p.warnf("The policy on %s is invalid, so no change passes until you admit a mended one with git config %s COMMIT:\n%v",
			main.Name, text.Shell(receive.AdmitKey(main.Name)), theirs.Err())
	case len(theirs.KeyFiles) == 0:
		p.warnf("%s has no approver's key, so nothing needs a grant yet. Run byleave key add NAME in a clone, and push that.", main.Name)
	}
	if theirs != nil {
		p.Targets = append(p.Targets, theirs.Targets...)
	}
	return nil
}
