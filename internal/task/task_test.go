package task_test

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/byleave/byleave/internal/checkout"
	"github.com/byleave/byleave/internal/permit"
	"github.com/byleave/byleave/internal/sandbox/team"
	"github.com/byleave/byleave/internal/scope"
	"github.com/byleave/byleave/internal/task"
	"github.com/byleave/byleave/refs"
)

func begin(t *testing.T) (*team.Team, *team.Clone) {
	t.Parallel()
	tm := team.New(t, team.Spec{Config: "protect: [{paths: [infra/]}]\n", Approvers: []string{"ana"}, Files: map[string]string{"infra/a.tf": "a\n"}})
	return tm, tm.Clone("dev")
}

func declare(t *testing.T, dev *team.Clone) (o task.Outcome, err error) {
	t.Helper()
	dev.Do(func(c *checkout.Checkout) error {
		o, err = task.Declare(c, task.Declaration{Items: []scope.Item{{Path: "infra/a.tf"}}, Reason: "raise it"})
		return nil
	})
	return o, err
}

// open returns the ids of the open tasks, as a clone sees them after a fetch.
func open(dev *team.Clone) (ids []string) {
	dev.Git("fetch", "-q", "--prune")
	dev.Sync()
	dev.Do(func(c *checkout.Checkout) error {
		tasks, err := task.Overview(c, false)
		for _, t := range tasks {
			ids = append(ids, t.ID)
		}
		return err
	})
	return ids
}

func TestFirstDeclarationsAtOnceMakeOneTask(t *testing.T) {
	_, dev := begin(t)
	dev.Git("switch", "-qc", "work")
	var rivals []*checkout.Checkout
	for range 4 {
		c, err := checkout.Open(t.Context(), dev.Env())
		if err != nil {
			t.Fatal(err)
		}
		defer c.Close()
		// Each has seen that there is no task yet.
		if current, err := task.Current(c); current.ID != "" || err != nil {
			t.Fatal(current, err)
		}
		rivals = append(rivals, c)
	}
	var group errgroup.Group
	for i, c := range rivals {
		group.Go(func() error {
			_, _, err := task.Record(c, task.Declaration{Items: []scope.Item{{Path: fmt.Sprint("infra/", i)}}})
			return err
		})
	}
	if err := group.Wait(); err != nil {
		t.Fatal(err)
	}
	if ids := open(dev); len(ids) != 1 {
		t.Errorf("the tasks are %v", ids)
	}
}

func TestTaskClosesWhenItsWorkLands(t *testing.T) {
	for _, style := range []team.Style{team.Merge, team.Squash, team.Rebase, team.FastForward} {
		t.Run(string(style), func(t *testing.T) {
			tm, dev := begin(t)
			idle := tm.Clone("idle")
			idle.Git("switch", "-qc", "idle")
			waiting := idle.Declare("not begun", "src/")
			dev.Offer("work", "Edit", "src/a.go", "package a\n")
			id := dev.Declare("edit it", "src/")
			if ids := open(dev); len(ids) != 2 {
				t.Fatalf("before the landing, the open tasks are %v", ids)
			}
			tm.Land(style, "work", "Edit")
			for _, c := range []*team.Clone{dev, tm.Approver("ana")} {
				if ids := open(c); !slices.Equal(ids, []string{waiting}) {
					t.Errorf("%s landed, and the open tasks in %s are %v", id, c.Dir, ids)
				}
			}
			dev.Do(func(c *checkout.Checkout) error {
				landed, err := task.Find(c, id)
				if err != nil {
					return err
				}
				return task.Start(c, landed, "")
			})
			if ids := open(dev); len(ids) != 2 {
				t.Errorf("after starting it again, the open tasks are %v", ids)
			}
		})
	}
}

func TestOthersSeeALandingForThemselves(t *testing.T) {
	tm, dev := begin(t)
	dev.Offer("work", "Edit", "src/a.go", "package a\n")
	dev.Declare("edit it", "src/")
	tm.Land(team.Squash, "work", "Edit")
	if ids := open(tm.Approver("ana")); len(ids) > 0 {
		t.Errorf("the open tasks are %v", ids)
	}
}

func TestTheJobPublishesAClosingThatItsCloneHadSeen(t *testing.T) {
	tm, dev := begin(t)
	dev.Offer("work", "Edit", "src/a.go", "package a\n")
	id := dev.Declare("edit it", "src/")
	tm.Land(team.Squash, "work", "Edit")
	open(dev)
	dev.Do(func(c *checkout.Checkout) error {
		_, err := task.CloseNamed(c, task.Landing{Remote: "origin", Prefix: refs.LogPrefix, Target: "main", Names: permit.Names{Tasks: []string{id}}})
		return err
	})
	tm.Git(tm.Remote, "branch", "-D", "work")
	if ids := open(tm.Approver("ana")); len(ids) > 0 {
		t.Errorf("the open tasks are %v", ids)
	}
}

func TestBranchWithoutACommitHasNotLanded(t *testing.T) {
	tm, dev := begin(t)
	dev.Git("switch", "-qc", "older")
	dev.Declare("something else", "docs/")
	open(dev)
	tm.Push(map[string]string{"infra/a.tf": "b\n"})
	tm.Now = time.Now()
	dev.Git("fetch", "-q")
	dev.Git("switch", "-qc", "work", "origin/main")
	dev.Declare("edit it", "infra/a.tf")
	if ids := open(dev); len(ids) != 2 {
		t.Errorf("the open tasks are %v", ids)
	}
}

func TestRequestFromAForkSaysHowToReachTheTeam(t *testing.T) {
	tm, dev := begin(t)
	dev.Git("remote", "add", "upstream", tm.Remote)
	fork := filepath.Join(tm.Dir, "fork.git")
	tm.Git("", "clone", "-q", "--bare", tm.Remote, fork)
	dev.Git("remote", "set-url", "origin", fork)
	if o, err := declare(t, dev); err != nil || !strings.Contains(o.Message, "git config byleave.remote upstream") {
		t.Fatal(o, err)
	}
	dev.Git("config", "byleave.remote", "upstream")
	o, err := declare(t, dev)
	if ids := open(tm.Approver("ana")); err != nil || strings.Contains(o.Message, "fork") || !slices.Equal(ids, []string{o.Task}) {
		t.Error(o, err, ids)
	}
}

func TestAccountThatMayPushOnlyItsBranch(t *testing.T) {
	tm, dev := begin(t)
	tm.Write(tm.Remote, "hooks/update", "#!/bin/sh\n[ -z \"$HOSTED\" ] || [ \"$1\" = refs/heads/work ]\n")
	tm.Run(tm.Remote, "chmod", "+x", "hooks/update")
	dev.Extra = []string{"HOSTED=1"}
	dev.Git("switch", "-qc", "work")
	o, err := declare(t, dev)
	if !errors.Is(err, refs.ErrRefused) || !strings.Contains(o.Message, "byleave grant --scope :/infra/a.tf --branch work --target main") {
		t.Fatal(o, err)
	}
	tm.Approver("ana").Grant(team.Grant{Scope: []string{":/infra/a.tf"}, Branch: "work"})
	if o, err = declare(t, dev); err != nil || o.State != task.Granted {
		t.Fatal(o, err)
	}
	dev.Do(func(c *checkout.Checkout) error {
		if !task.Answered(c) {
			t.Error("sync has nothing left to do, and would fail")
		}
		return nil
	})
}

func TestDeclareFindsTheRealTarget(t *testing.T) {
	tm, dev := begin(t)
	dev.Git("switch", "-q", "--orphan", "feature")
	dev.Change("No policy here", "README.md", "hello\n")
	dev.Git("push", "-q", "origin", "feature")
	dev.Git("remote", "set-head", "origin", "feature")
	dev.Git("switch", "-qc", "work", "main")
	tm.Git(tm.Remote, "branch", "-m", "main", "trunk")
	if o, err := declare(t, dev); err != nil || o.State != task.Pending || o.Target != "trunk" {
		t.Fatal(o, err)
	}

	tm.Git(tm.Remote, "symbolic-ref", "HEAD", "refs/heads/feature")
	dev.Git("switch", "-qc", "other", "main")
	o, err := declare(t, dev)
	if err != nil || strings.Contains(o.Message, "No grant is needed") || !strings.Contains(o.Message, "git config byleave.target") {
		t.Fatal(o, err)
	}
}
