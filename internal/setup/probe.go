package setup

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"time"

	"github.com/byleave/byleave/grants"
	"github.com/byleave/byleave/internal/agent"
	"github.com/byleave/byleave/internal/policy"
	"github.com/byleave/byleave/internal/session"
	"github.com/byleave/byleave/internal/task"
	"github.com/byleave/byleave/internal/text"
)

const (
	probeTime = 15 * time.Second
	// failureAge is how long a fail-open stays worth a warning.
	failureAge = 7 * text.Day
)

// hooks tries each installed hook on a write to the config, which every policy
// protects. A hook that is installed is not always running, so it also says when
// each agent last called.
func (d *doctor) hooks() error {
	root := d.Repo.Root()
	probes, err := agent.Probes(os.DirFS(root), root, filepath.Join(root, policy.ConfigPath))
	if err != nil {
		d.note(Failure, "mend the file; its agent runs no hook from it", "%v", err)
	}
	var hooked []string
	for _, probe := range probes {
		if !slices.Contains(hooked, probe.Agent) {
			hooked = append(hooked, probe.Agent)
		}
	}
	off := d.switchedOff(hooked)
	for _, probe := range probes {
		if !slices.Contains(off, probe.Agent) {
			d.probe(probe)
		}
	}
	if len(probes) == 0 && err == nil {
		d.note(Failure, "byleave init", "no agent has the hook")
	}
	inUse := agent.Detect(os.DirFS(root))
	for _, name := range agent.Names() {
		switch last := session.LastCall(d.Checkout, name); {
		case !last.IsZero():
			d.note(Fine, "", "%s last called %s", name, d.ago(last))
		case slices.Contains(hooked, name):
			d.note(Warning, "start it in the repository's root, and trust the folder and its hooks if it asks",
				"%s has never called the hook in this clone", name)
		case slices.Contains(inUse, name) && len(probes) > 0:
			d.note(Warning, "byleave init --agent "+name, "%s seems to be in use here, and has no hook", name)
		}
	}
	d.failures()
	return nil
}

func (d *doctor) probe(p agent.Probe) {
	who := p.Agent + " (" + p.File + ")"
	if p.Problem != "" {
		d.note(Failure, "edit "+p.File, "%s", p.Problem)
		return
	}
	ctx, cancel := context.WithTimeout(d.Context(), probeTime)
	defer cancel()
	var stderr bytes.Buffer
	cmd := exec.CommandContext(ctx, "sh", "-c", p.Command)
	cmd.Dir = d.Repo.Root()
	cmd.Env = slices.Concat(d.Environ, []string{"CLAUDE_PROJECT_DIR=" + d.Repo.Root()})
	cmd.Stdin = bytes.NewReader(p.Payload)
	cmd.Stderr = &stderr
	cmd.WaitDelay = time.Second
	stdout, err := cmd.Output()
	granted, grantsErr := d.configGranted()
	switch exit := cmd.ProcessState.ExitCode(); {
	case errors.Is(err, exec.ErrNotFound):
		d.note(Warning, "run byleave doctor where sh is on PATH, such as in Git Bash", "%s could not be tried: %v", who, err)
	case p.Denied(stdout, exit):
		d.note(Fine, "", "%s refuses a protected write", who)
	case !onPath(d.Env, "byleave"):
		d.note(Failure, "put byleave on the PATH that the agent starts with", "%s lets a protected write through, as byleave is not on PATH", who)
	case ctx.Err() != nil:
		d.note(Failure, "run its command by hand: "+p.Command, "%s gave no answer in %s", who, text.Span(probeTime))
	case exit == 0 && len(d.policy.KeyFiles) == 0:
		d.note(Warning, "get a key onto "+d.target.Name+", and run byleave doctor again",
			"%s cannot be tried in full, as it can only nudge while %s has no key", who, d.target.Name)
	case exit == 0 && grantsErr != nil:
		d.note(Failure, "mend that, and run byleave doctor again", "%s lets a protected write through, as it cannot read the grants: %v", who, grantsErr)
	case exit == 0 && granted:
		d.note(Warning, "run byleave doctor again outside this task", "%s cannot be tried in full, as a grant covers %s", who, policy.ConfigPath)
	default:
		said := bytes.TrimSpace(slices.Concat(stdout, stderr.Bytes()))
		d.note(Failure, "take the hook out of "+p.File+", and run byleave init --agent "+p.Agent,
			"%s lets a protected write through: exit %d, with the output %q", who, exit, text.Cut(string(said), 300))
	}
}

// configGranted reports whether the hook is right to let a probe through.
func (d *doctor) configGranted() (bool, error) {
	held, err := task.WorkOn(d.Checkout, d.target, d.policy).Grants()
	if err != nil {
		return false, err
	}
	valid, err := held.Valid()
	return slices.ContainsFunc(valid, func(g *grants.Grant) bool { return g.CoversPath(policy.ConfigPath) }), err
}

// failures reports the recent times that the hook failed open, a line an agent.
func (d *doctor) failures() {
	recent := slices.DeleteFunc(session.Failures(d.Checkout), func(l session.Failure) bool { return d.Now().Sub(l.At) > failureAge })
	for len(recent) > 0 {
		last := recent[len(recent)-1]
		n := len(recent)
		recent = slices.DeleteFunc(recent, func(l session.Failure) bool { return l.Agent == last.Agent })
		d.note(Warning, "byleave check --worktree shows what got by; to clear this, delete "+filepath.Join(d.Repo.CacheDir(), session.LogFile),
			"the hook failed open %s for %s, last %s: %s",
			text.Count(n-len(recent), "time"), cmp.Or(last.Agent, "an unknown agent"), d.ago(last.At), text.Cut(last.Error, 300))
	}
}
