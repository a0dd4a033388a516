package receive

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/byleave/byleave/internal/cache"
	"github.com/byleave/byleave/internal/checkout"
	"github.com/byleave/byleave/internal/permit"
	"github.com/byleave/byleave/internal/receipt"
	"github.com/byleave/byleave/internal/task"
	"github.com/byleave/byleave/internal/text"
)

// PendingPrefix starts the names of the files that [Judge] leaves for [Record].
// They lie in the repository's own folder, where every pusher's account can write,
// and where the post-receive hook looks before it starts a process.
const PendingPrefix = "byleave-pending-"

// pendingLife is how long a file waits for a push that may since have failed.
const pendingLife = time.Hour

// A pending is a change that has passed, and that git has yet to land.
type pending struct {
	Update
	Target   string
	Receipts []receipt.Receipt
	Tasks    []string // of the grants that it has used
}

func pendingPath(c *checkout.Checkout, u Update) string {
	return filepath.Join(c.Repo.Root(), PendingPrefix+cache.Name(u.Ref, string(u.Old), string(u.New)))
}

// leave writes down the landings for [Record].
func leave(c *checkout.Checkout, landings []pending) error {
	for _, p := range landings {
		sweep(c)
		data, err := json.Marshal(p)
		if err != nil {
			return err
		}
		if err := cache.WriteFile(pendingPath(c, p.Update), data); err != nil {
			return fmt.Errorf("cannot keep the receipts until the push has landed: %w", err)
		}
	}
	return nil
}

// sweep removes what was left for pushes that never landed.
func sweep(c *checkout.Checkout) {
	entries, _ := os.ReadDir(c.Repo.Root()) // a leftover only costs the next push a process
	for _, e := range entries {
		if !strings.HasPrefix(e.Name(), PendingPrefix) {
			continue
		}
		if info, err := e.Info(); err == nil && c.Now().Sub(info.ModTime()) > pendingLife {
			_ = os.Remove(filepath.Join(c.Repo.Root(), e.Name()))
		}
	}
}

// Record writes the receipts of the updates that have landed, and closes their
// tasks. It says what it did through env.Notify.
func Record(ctx context.Context, env checkout.Env, updates []Update) error {
	c, err := open(ctx, env)
	if err != nil {
		return err
	}
	defer c.Close()
	defer sweep(c)
	var failures []error
	for _, u := range updates {
		if err := record(c, u); err != nil {
			failures = append(failures, fmt.Errorf("%s has landed, but is not fully recorded: %w", text.Line(u.Ref), err))
		}
	}
	return errors.Join(failures...)
}

func record(c *checkout.Checkout, u Update) error {
	data, err := os.ReadFile(pendingPath(c, u))
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if err != nil {
		return err
	}
	defer os.Remove(pendingPath(c, u))
	var p pending
	if err := json.Unmarshal(data, &p); err != nil {
		return err
	}
	// Each of the two writes waits for the disk, so they go side by side.
	var writing errgroup.Group
	writing.Go(func() error { return writeReceipts(c.Context(), c.Env, p) })
	closed, closeErr := closeTasks(c, p)
	receiptErr := writing.Wait()
	if receiptErr == nil {
		for _, r := range p.Receipts {
			paths := text.Line(text.Cut(strings.Join(r.Paths, ", "), 400))
			c.Notifyf("%s took %s with grant %s from %s", p.Target, paths, text.Short(r.Grant), r.Approver)
		}
	}
	for _, id := range closed {
		c.Notifyf("closed task %s", text.Short(id))
	}
	return errors.Join(receiptErr, closeErr)
}

// writeReceipts opens a checkout of its own, as one is not safe for concurrent use.
func writeReceipts(ctx context.Context, env checkout.Env, p pending) error {
	if len(p.Receipts) == 0 {
		return nil
	}
	c, err := open(ctx, env)
	if err != nil {
		return err
	}
	defer c.Close()
	_, err = receipt.Record(c, "", "", p.New, p.Receipts)
	return err
}

// closeTasks closes the tasks whose grants a landing has used, and those whose work it holds.
func closeTasks(c *checkout.Checkout, p pending) (ids []string, err error) {
	granted, err := task.CloseNamed(c, task.Landing{Target: p.Target, Names: permit.Names{Tasks: p.Tasks}})
	if err != nil {
		return nil, err
	}
	held, err := task.CloseLanded(c, p.Target)
	return append(granted, held...), err
}
