package gitcmd

import (
	"context"
	"errors"
	"fmt"
	"os/exec"
	"slices"
	"strings"
)

// ErrConflict reports two commits that git cannot merge.
var ErrConflict = errors.New("the change has a merge conflict with its target")

// The ways in which a revision fails to name one commit.
var (
	ErrNoCommit  = errors.New("names no commit here")
	ErrAmbiguous = errors.New("is ambiguous")
)

// An Error is a git process that failed.
type Error struct {
	Verb   string // such as "fetch"
	Exit   int    // negative if it was killed
	Stderr string
}

func (e *Error) Error() string {
	var said []string
	for line := range strings.Lines(e.Stderr) {
		line = strings.TrimPrefix(strings.TrimPrefix(strings.TrimSpace(line), "fatal: "), "error: ")
		if line != "" && !strings.HasPrefix(line, "hint:") && len(said) < 4 {
			said = append(said, line)
		}
	}
	switch {
	case len(said) > 0:
		return fmt.Sprintf("git %s: %s", e.Verb, strings.Join(said, " "))
	case e.Exit < 0:
		return fmt.Sprintf("git %s was killed", e.Verb)
	}
	return fmt.Sprintf("git %s exited with %d", e.Verb, e.Exit)
}

// Failure explains err, which came from starting or waiting for cmd. It returns
// nil if err is nil.
func (r *Runner) Failure(cmd *exec.Cmd, err error, stderr string) error {
	if err == nil {
		return nil
	}
	if r.ctx.Err() != nil {
		return fmt.Errorf("git %s did not finish: %w", verb(cmd.Args[1:]), context.Cause(r.ctx))
	}
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		return &Error{Verb: verb(cmd.Args[1:]), Exit: exit.ExitCode(), Stderr: stderr}
	}
	return fmt.Errorf("cannot run git (byleave needs 2.38 or newer): %w", err)
}

// verb returns the subcommand among git's arguments.
func verb(args []string) string {
	for args[0] == "-c" {
		args = args[2:]
	}
	return args[0]
}

// AnsweredNo reports whether git exited with 1, its way to say no to a question.
func AnsweredNo(err error) bool {
	e, ok := errors.AsType[*Error](err)
	return ok && e.Exit == 1
}

// Mentions reports whether err's full message from git holds one of phrases.
func Mentions(err error, phrases ...string) bool {
	e, ok := errors.AsType[*Error](err)
	return ok && slices.ContainsFunc(phrases, func(phrase string) bool { return strings.Contains(e.Stderr, phrase) })
}
