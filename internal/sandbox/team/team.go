// Package team gives a test a team that already uses byleave: a bare remote with
// a policy on main, approvers with SSH keys, clones, and a clock of its own.
//
// Declaring, granting and revoking run in the test's process, through the code
// that the commands use. The packages that this one imports can use it only from
// an external test package.
package team

import (
	"cmp"
	"context"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/byleave/byleave/internal/approve"
	"github.com/byleave/byleave/internal/checkout"
	"github.com/byleave/byleave/internal/policy"
	"github.com/byleave/byleave/internal/remote"
	"github.com/byleave/byleave/internal/sandbox"
	"github.com/byleave/byleave/internal/task"
)

// Header is the start of every team's config.
const Header = "version: 1\nid: 9f2c41d7a0b35e68\n"

// A Spec is what main holds at first.
type Spec struct {
	Config    string            // follows [Header] in config.yaml
	Rules     map[string]string // by id
	Files     map[string]string // by path; they win over the policy's files
	Approvers []string
}

// A Team is a remote and the people around it, on one machine.
type Team struct {
	*sandbox.Box
	Remote string    // the bare repository
	Main   *Clone    // stays on main; [Team.Push] commits here
	Now    time.Time // every clone's clock; it moves only when the test moves it
	Keys   map[string]sandbox.Key

	t         testing.TB
	approvers map[string]*Clone
}

// New makes a team that is removed when the test ends.
func New(t testing.TB, spec Spec) *Team {
	t.Helper()
	tm := &Team{Box: sandbox.New(t), Now: time.Now().Truncate(time.Second), Keys: map[string]sandbox.Key{}, t: t, approvers: map[string]*Clone{}}
	tm.Env = append(tm.Env, "GIT_TEMPLATE_DIR=") // the sample hooks are most of a small repository
	tm.Remote = tm.Bare("remote.git")
	tm.Main = tm.At(tm.Box.Clone(tm.Remote, "main"))

	files := map[string]string{policy.ConfigPath: Header + spec.Config}
	for id, rule := range spec.Rules {
		files[".byleave/rules/"+id+".md"] = rule
	}
	for _, name := range spec.Approvers {
		key := tm.SSHKey(name)
		tm.Keys[name] = key
		files[".byleave/keys/"+key.File] = string(key.Public)
	}
	maps.Copy(files, spec.Files)
	tm.Push(files)
	return tm
}

// Push commits files to main, publishes that, and returns the commit's id.
func (tm *Team) Push(files map[string]string) string {
	tm.t.Helper()
	for path, content := range files {
		tm.Main.Write(path, content)
	}
	id := tm.Main.Commit("Change main")
	tm.Main.Git("push", "-q", "origin", "main")
	return id
}

// Clone makes a clone, on main. Flags such as --depth are heeded.
func (tm *Team) Clone(name string, flags ...string) *Clone {
	tm.t.Helper()
	from := tm.Remote
	if len(flags) > 0 {
		from = "file://" + filepath.ToSlash(from)
	}
	return tm.At(tm.Box.Clone(from, name, flags...))
}

// At returns the work tree that is already in dir, such as a linked one.
func (tm *Team) At(dir string) *Clone { return &Clone{Dir: dir, team: tm} }

// Approver returns the clone that signs with name's key, making it on first use.
// A name that the Spec lacks gets a key that the policy does not know.
func (tm *Team) Approver(name string) *Clone {
	tm.t.Helper()
	if tm.approvers[name] == nil {
		key, ok := tm.Keys[name]
		if !ok {
			key = tm.SSHKey(name)
			tm.Keys[name] = key
		}
		tm.approvers[name] = tm.At(tm.Box.Clone(tm.Remote, "approver-"+name,
			"-c", "user.name="+name, "-c", "gpg.format="+key.Format, "-c", "user.signingkey="+key.SigningKey))
	}
	return tm.approvers[name]
}

func (tm *Team) must(err error) {
	tm.t.Helper()
	if err != nil {
		tm.t.Fatal(err)
	}
}

// A Clone is one work tree. Its methods fail the test when something goes wrong.
type Clone struct {
	Dir   string
	Extra []string // byleave's environment here, beyond the team's

	team *Team
}

// Git runs git here, and returns its trimmed output.
func (c *Clone) Git(args ...string) string {
	c.team.t.Helper()
	return c.team.Git(c.Dir, args...)
}

// Path returns the absolute path of a file of the work tree.
func (c *Clone) Path(path string) string { return filepath.Join(c.Dir, path) }

// Read returns a file's content.
func (c *Clone) Read(path string) string {
	c.team.t.Helper()
	data, err := os.ReadFile(c.Path(path))
	c.team.must(err)
	return string(data)
}

// Write writes a file, making the folders that lead to it.
func (c *Clone) Write(path, content string) {
	c.team.t.Helper()
	c.team.Write(c.Dir, path, content)
}

// Commit commits everything, and returns the commit's id.
func (c *Clone) Commit(message string) string {
	c.team.t.Helper()
	return c.team.Commit(c.Dir, message)
}

// Env is the world as byleave sees it from the root of this work tree.
func (c *Clone) Env() checkout.Env {
	return checkout.Env{Dir: c.Dir, Environ: slices.Concat(c.team.Env, c.Extra), Now: func() time.Time { return c.team.Now }}
}

// Do opens the work tree for as long as one command would.
func (c *Clone) Do(command func(*checkout.Checkout) error) {
	c.team.t.Helper()
	co, err := checkout.Open(context.Background(), c.Env())
	c.team.must(err)
	defer co.Close()
	c.team.must(command(co))
}

// Sync is byleave sync.
func (c *Clone) Sync() {
	c.team.t.Helper()
	c.Do(func(co *checkout.Checkout) error {
		_, err := remote.Publish(co, "")
		return err
	})
}

// Index is byleave index.
func (c *Clone) Index() {
	c.team.t.Helper()
	c.Do(func(co *checkout.Checkout) error {
		_, _, err := co.WorkGraph()
		return err
	})
}

// Declare is byleave declare. It returns the task's id.
func (c *Clone) Declare(reason string, scope ...string) (id string) {
	c.team.t.Helper()
	c.Do(func(co *checkout.Checkout) error {
		items, err := co.Scope(scope)
		if err != nil {
			return err
		}
		outcome, err := task.Declare(co, task.Declaration{Items: items, Reason: reason})
		id = outcome.Task
		return err
	})
	return id
}

// Ask is byleave ask, for the checked-out branch.
func (c *Clone) Ask(reason string) (outcome task.PinOutcome) {
	c.team.t.Helper()
	c.Do(func(co *checkout.Checkout) (err error) {
		outcome, err = task.Ask(co, task.Asking{Reason: reason})
		return err
	})
	return outcome
}

// Refuse is byleave refuse --pin, in an approver's clone.
func (c *Clone) Refuse(branch, reason string) {
	c.team.t.Helper()
	c.approve("", func(_ *checkout.Checkout, a *approve.Approver) error {
		_, err := a.RefuseChange(approve.Change{Rev: branch}, reason)
		return err
	})
}

// A Grant is the command line of byleave grant.
type Grant struct {
	Task   string
	Scope  []string // in place of what the task declared
	Branch string
	Pin    string // a revision
	Landed string // a revision
	Target string
	TTL    time.Duration
	Keep   bool
}

// Grant is byleave grant --yes, in an approver's clone. It returns the grant's
// id, which other clones learn of by [Clone.Sync].
func (c *Clone) Grant(g Grant) (id string) {
	c.team.t.Helper()
	c.approve(g.Target, func(co *checkout.Checkout, a *approve.Approver) error {
		a.TTL = g.TTL
		a.Keep = g.Keep
		items, err := co.Scope(g.Scope)
		if err != nil {
			return err
		}
		var p *approve.Proposal
		switch {
		case g.Pin != "":
			p, err = a.Pin(approve.Change{Rev: g.Pin}, g.Task)
		case g.Landed != "":
			p, err = a.Ratify(g.Landed)
		case len(items) > 0:
			p, err = a.Scope(g.Task, g.Branch, items)
		default:
			p, err = a.Task(g.Task, g.Branch)
		}
		if err != nil {
			return err
		}
		signed, err := p.Sign()
		if err == nil {
			id = signed.ID
		}
		return err
	})
	return id
}

// Revoke is byleave revoke --yes, in an approver's clone.
func (c *Clone) Revoke(grant string) {
	c.team.t.Helper()
	c.approve("", func(_ *checkout.Checkout, a *approve.Approver) error {
		held, err := a.Find(grant)
		if err != nil {
			return err
		}
		_, err = a.Revoke(held)
		return err
	})
}

func (c *Clone) approve(target string, answer func(*checkout.Checkout, *approve.Approver) error) {
	c.team.t.Helper()
	c.Do(func(co *checkout.Checkout) error {
		a, err := approve.New(co)
		if err != nil {
			return err
		}
		a.Target = target
		return cmp.Or(a.Refresh(), answer(co, a))
	})
}

// Obtain declares scope here, has each approver grant it, and fetches the grants.
// It returns the task's id and the last grant's.
func (c *Clone) Obtain(scope []string, approvers ...string) (task, grant string) {
	c.team.t.Helper()
	task = c.Declare("change "+strings.Join(scope, ", "), scope...)
	for _, name := range approvers {
		grant = c.team.Approver(name).Grant(Grant{Task: task})
	}
	c.Sync()
	return task, grant
}
