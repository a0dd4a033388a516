// Package receive is the server's door: the hooks of the team's own repository.
//
// [Judge] runs before git moves any ref, and so sees the logs and the branches
// as they stood before the push. It judges each update of a target as the check
// would, and lets targets, logs and notes only move forward. Whatever it cannot
// establish is a refusal.
//
// Git lets no ref be written at that time, so Judge leaves a file for [Record],
// which runs after the push, writes the receipts and closes the tasks.
package receive

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/byleave/byleave/internal/checkout"
	"github.com/byleave/byleave/internal/text"
)

// A Refusal says why a ref may not be updated, and what to do.
type Refusal struct {
	Ref   string
	Cause error
}

func (r Refusal) Error() string {
	return fmt.Sprintf("refused %s: %v", text.Line(strings.TrimPrefix(r.Ref, branchPrefix)), r.Cause)
}

// A door judges one push.
type door struct {
	c      *checkout.Checkout
	layout layout
}

// Judge returns a refusal for each of a push's updates that may not be made. Git
// makes none if there is one.
func Judge(ctx context.Context, env checkout.Env, updates []Update) ([]Refusal, error) {
	c, err := open(ctx, env)
	if err != nil {
		return nil, err
	}
	defer c.Close()
	d := door{c: c}
	if d.layout, err = readLayout(c); err != nil {
		return nil, err
	}
	var refusals []Refusal
	var landings []pending
	for _, u := range updates {
		landing, err := d.judge(u)
		if err != nil {
			refusals = append(refusals, Refusal{Ref: u.Ref, Cause: err})
		} else if landing != nil {
			landings = append(landings, *landing)
		}
	}
	if len(refusals) > 0 {
		return refusals, nil
	}
	return nil, leave(c, landings)
}

// judge returns what is to be recorded, if the update moves a target.
func (d door) judge(u Update) (*pending, error) {
	ref, err := d.c.Repo.Dereference(u.Ref)
	if err != nil {
		return nil, err
	}
	switch d.layout.kindOf(ref) {
	case target:
		return d.judgeTarget(strings.TrimPrefix(ref, branchPrefix), u)
	case log:
		return nil, d.judgeLog(ref, u)
	case notes:
		return nil, d.judgeNotes(ref, u)
	}
	if err := d.layout.checkCase(ref); err != nil || u.deletes() {
		return nil, err
	}
	return nil, d.layout.checkName(ref)
}

// ErrNotServer reports a repository that the team does not push to.
var ErrNotServer = errors.New("this is not a server's repository, which is bare and has no byleave.remote in its git config")

func open(ctx context.Context, env checkout.Env) (*checkout.Checkout, error) {
	env.Offline = true
	c, err := checkout.Open(ctx, env)
	if err != nil {
		return nil, err
	}
	// Elsewhere the targets are read from remote-tracking refs, which anybody could push.
	if !c.Repo.IsServer() {
		c.Close()
		return nil, fmt.Errorf("%w; run byleave receive only as the hook that byleave init --server installs", ErrNotServer)
	}
	return c, nil
}
