// Package advise runs the commands that a policy lists under advise. They run
// without a shell, within a time limit, and never change a verdict.
package advise

import (
	"bytes"
	"context"
	"fmt"
	"os/exec"
	"strings"
	"time"

	"github.com/byleave/byleave/internal/checkout"
	"github.com/byleave/byleave/internal/policy"
	"github.com/byleave/byleave/internal/text"
)

// maxAdvice is how much of a command's output is passed on, in bytes.
const maxAdvice = 2000

// Run runs a policy's commands for a moment, an edit's once for each of
// paths that they match, and returns what they had to say. Together they get no
// more than [policy.MaxAdviceTime].
func Run(c *checkout.Checkout, p *policy.Policy, when policy.Moment, stdin []byte, paths ...string) (reports []string) {
	if c.ReadOnly {
		return nil
	}
	// The hook's limit for git is not the limit for a formatter.
	ctx, cancel := context.WithTimeout(context.WithoutCancel(c.Context()), policy.MaxAdviceTime)
	defer cancel()
	if when != policy.AtEdit {
		paths = []string{""}
	}
	for _, a := range p.Advise {
		for _, path := range paths {
			if a.When != when || len(a.Paths) > 0 && !a.Paths.Match(path) || ctx.Err() != nil {
				continue
			}
			if report := runOne(ctx, c, a, path, stdin); report != "" {
				reports = append(reports, report)
			}
			if !strings.Contains(strings.Join(a.Run, " "), "{path}") {
				break // it would do the same again
			}
		}
	}
	return reports
}

func runOne(ctx context.Context, c *checkout.Checkout, a policy.Advice, path string, stdin []byte) string {
	if strings.HasPrefix(path, "-") {
		path = "./" + path // or it would be read as an option
	}
	argv := make([]string, len(a.Run))
	for i, arg := range a.Run {
		argv[i] = strings.ReplaceAll(arg, "{path}", path)
	}
	ctx, cancel := context.WithTimeout(ctx, a.Timeout)
	defer cancel()
	var output cappedBuffer
	cmd := exec.CommandContext(ctx, argv[0], argv[1:]...)
	cmd.Dir = c.Repo.Root()
	cmd.Env = c.Environ
	cmd.Stdin = bytes.NewReader(stdin)
	cmd.Stdout = &output
	cmd.Stderr = &output
	cmd.WaitDelay = 200 * time.Millisecond
	killAsGroup(cmd)
	err := cmd.Run()
	name := text.Line(text.Cut(strings.Join(argv, " "), 200))
	said := text.Lines(text.Cut(strings.TrimSpace(string(output)), maxAdvice), "  ")
	switch {
	case ctx.Err() != nil:
		name += " was stopped at its time limit"
	case cmd.ProcessState == nil || !cmd.ProcessState.Success():
		name += fmt.Sprintf(" failed (%v)", err)
	case said == "":
		return ""
	}
	if said == "" {
		return name
	}
	return name + ":\n  " + said
}

// cappedBuffer keeps the start of what is written to it.
type cappedBuffer []byte

func (b *cappedBuffer) Write(p []byte) (int, error) {
	*b = append(*b, p[:min(len(p), 2*maxAdvice-len(*b))]...)
	return len(p), nil
}
