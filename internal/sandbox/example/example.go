// Package example sets the scene for the runnable examples, which have no
// testing.T to make a sandbox with.
package example

import (
	"fmt"
	"os"
	"slices"
	"testing"

	"github.com/byleave/byleave/internal/sandbox"
)

// PolicyID is the id in the config of every [Clone].
const PolicyID = "9f2c41d7a0b35e68"

const config = "version: 1\nid: " + PolicyID + `
protect:
  - paths: [infra/]
    reason: Production
`

// A Clone is a work tree on the branch "pool". Its origin's main protects infra/,
// and has one approver, ana.
type Clone struct {
	*sandbox.Box
	Dir string
	Ana sandbox.Key

	run *run
}

// NewClone makes a Clone in a temporary folder. It panics if it cannot.
func NewClone() *Clone {
	c := &Clone{run: new(run)}
	c.Box = sandbox.New(c.run)
	c.Ana = c.SSHKey("ana")
	c.Dir = c.Clone(c.Bare("origin.git"), "clone")
	c.Write(c.Dir, ".byleave/config.yaml", config)
	c.Write(c.Dir, ".byleave/keys/"+c.Ana.File, string(c.Ana.Public))
	c.Write(c.Dir, "infra/db.tf", "pool = 10\n")
	c.Commit(c.Dir, "Start")
	c.Git(c.Dir, "push", "-q", "origin", "main")
	c.Git(c.Dir, "switch", "-q", "-c", "pool")
	return c
}

// Remove deletes all that NewClone made.
func (c *Clone) Remove() {
	for _, cleanup := range slices.Backward(c.run.cleanups) {
		cleanup()
	}
}

// A run is as much of a test as a sandbox uses.
type run struct {
	testing.TB
	cleanups []func()
}

func (*run) Helper()                           {}
func (*run) Fatal(args ...any)                 { panic(fmt.Sprint(args...)) }
func (*run) Fatalf(format string, args ...any) { panic(fmt.Sprintf(format, args...)) }
func (r *run) Cleanup(f func())                { r.cleanups = append(r.cleanups, f) }

func (r *run) TempDir() string {
	dir, err := os.MkdirTemp("", "example")
	if err != nil {
		r.Fatal(err)
	}
	r.Cleanup(func() { os.RemoveAll(dir) })
	return dir
}
