package setup

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"strings"

	"github.com/byleave/byleave/internal/receive"
	"github.com/byleave/byleave/internal/text"
)

// server examines a bare repository's hooks, and the policy that they go by.
func (d *doctor) server() error {
	if !d.Repo.IsServer() {
		d.note(Failure, "git config --unset byleave.remote, if the team pushes here", "%v", receive.ErrNotServer)
		return nil
	}
	p := newPlan(d.Checkout)
	dir, err := p.serverHooksDir()
	if err != nil {
		return err
	}
	if err := p.describeServer(); err != nil {
		return err
	}
	for _, h := range serverHooks("") {
		name := p.serverHookPath(dir, h)
		script, _ := os.ReadFile(p.abs(name)) // a hook that cannot be read does not run
		_, block, _ := strings.Cut(string(script), blockBegin)
		block, _, found := strings.Cut(block, blockEnd)
		info, err := os.Stat(p.abs(name))
		switch {
		case !found || err != nil:
			d.note(Failure, "byleave init --server", "%s lacks byleave's lines, for the %s", name, h.what)
		case info.Mode()&0o111 == 0 && runtime.GOOS != "windows":
			d.note(Failure, "chmod +x "+text.Shell(name), "git passes over %s, as it is not executable", name)
		case h.name == "pre-receive":
			d.tryDeletion(name, block, p.Targets[0])
		}
	}
	for _, warning := range p.Warnings {
		d.note(Warning, "", "%s", warning)
	}
	d.otherwise("pushes to %s are judged", text.List(p.Targets, "and"))
	return nil
}

// tryDeletion runs byleave's lines of the hook, and nobody else's, on a push that they must refuse.
func (d *doctor) tryDeletion(name, block, target string) {
	none := d.Repo.ZeroID()
	cmd := exec.CommandContext(d.Context(), "sh", "-c", block)
	cmd.Dir = d.Repo.Root()
	cmd.Env = d.Environ
	cmd.Stdin = strings.NewReader(fmt.Sprintf("%s %s refs/heads/%s\n", none, none, target))
	out, err := cmd.CombinedOutput()
	if err == nil || !bytes.Contains(out, []byte("cannot be deleted")) {
		d.note(Failure, "byleave init --server", "%s does not reach a verdict: %s", name, text.Cut(strings.TrimSpace(string(out)), 400))
	}
}
