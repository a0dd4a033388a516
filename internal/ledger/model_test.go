package ledger_test

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/byleave/byleave/grants"
	"github.com/byleave/byleave/internal/checkout"
	"github.com/byleave/byleave/internal/remote"
	"github.com/byleave/byleave/internal/sandbox"
	"github.com/byleave/byleave/internal/scope"
	"github.com/byleave/byleave/internal/task"
	"github.com/byleave/byleave/signing"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// In the reference model a copy of the logs is a set of facts, and a sync is a union.
type (
	fact struct {
		kind       string // declare, grant or revoke
		task, path string
		grant, key string
		expires    time.Time
	}
	facts map[fact]bool
)

func (f fact) log() string {
	if f.kind == "declare" {
		return "board"
	}
	return "grants/main"
}

// of returns the facts of one kind, in the order of history so that a seed replays.
func (fs facts) of(kind string, history []fact) []fact {
	return slices.DeleteFunc(slices.Clone(history), func(f fact) bool { return f.kind != kind || !fs[f] })
}

type clone struct {
	dir   string
	facts facts
	held  facts           // what it has seen on the remote
	keys  map[string]bool // in the target's policy, when last fetched
}

// A snapshot is a log as the remote once had it.
type snapshot struct {
	log, tip string
	facts    facts
}

// A world is a remote with its clones, beside the model of them.
type world struct {
	*sandbox.Box
	t       *testing.T
	random  *rand.Rand
	now     time.Time
	signers []sandbox.Key
	clones  []*clone

	history   []fact
	remote    facts
	keys      map[string]bool
	snapshots []snapshot
}

func pick[T any](w *world, from []T) T { return from[w.random.IntN(len(from))] }

func newWorld(t *testing.T, seed uint64) *world {
	w := &world{Box: sandbox.New(t), t: t, random: rand.New(rand.NewPCG(seed, 0)), now: time.Date(2026, 3, 1, 0, 0, 0, 0, time.UTC),
		remote: facts{}, keys: map[string]bool{}, snapshots: []snapshot{{log: "board"}, {log: "grants/main"}}}
	remote := w.Bare("remote.git")
	w.Write(w.Clone(remote, "admin"), ".byleave/config.yaml", "version: 1\nid: 9f2c41d7a0b35e68\nprotect:\n  - paths: [infra/]\n")
	for _, name := range []string{"ana", "bo", "cy"} {
		key := w.SSHKey(name)
		w.signers = append(w.signers, key)
		w.keys[name] = true
		w.Write("admin", ".byleave/keys/"+key.File, string(key.Public))
	}
	w.Commit("admin", "policy")
	w.Git("admin", "push", "-q", "origin", "main")
	for i := range 3 {
		w.clones = append(w.clones, &clone{w.Clone(remote, fmt.Sprint("c", i)), facts{}, facts{}, maps.Clone(w.keys)})
	}
	return w
}

// in runs one command in a clone, as a new process would.
func (w *world) in(c *clone, run func(*checkout.Checkout)) {
	co, err := checkout.Open(w.t.Context(), checkout.Env{Dir: c.dir, Environ: w.Env, Now: func() time.Time { return w.now }})
	check(w.t, err)
	defer co.Close()
	run(co)
}

func (w *world) learn(c *clone, f fact) {
	c.facts[f] = true
	if !slices.Contains(w.history, f) {
		w.history = append(w.history, f)
	}
}

func (w *world) signer(key sandbox.Key) signing.Settings {
	return signing.Settings{Format: key.Format, Key: key.SigningKey, Env: w.Env}
}

func (w *world) declare(c *clone, co *checkout.Checkout) {
	path := fmt.Sprint("infra/", w.random.IntN(3))
	declared, _, err := task.Record(co, task.Declaration{Items: []scope.Item{{Path: path}}})
	check(w.t, err)
	w.learn(c, fact{kind: "declare", task: declared.ID, path: path})
}

func (w *world) grant(c *clone, co *checkout.Checkout) {
	if asked := c.facts.of("declare", w.history); len(asked) > 0 {
		f := pick(w, asked)
		key := pick(w, w.signers)
		f.expires = w.now.Add(time.Duration(1+w.random.IntN(5)) * time.Hour)
		e, err := grants.Sign(w.t.Context(), w.signer(key), grants.Statement{
			Policy: "9f2c41d7a0b35e68", Target: "main", Task: f.task, Scope: []string{f.path}, Issued: w.now, Expires: f.expires})
		check(w.t, err)
		check(w.t, grants.Store(co.Repo.Repo, "main", w.now, e))
		f.kind = "grant"
		f.grant = e.ID
		f.key = key.Name
		w.learn(c, f)
	}
}

// revoke may name a grant that the clone has not fetched yet.
func (w *world) revoke(c *clone, co *checkout.Checkout) {
	if given := slices.DeleteFunc(slices.Clone(w.history), func(f fact) bool { return f.kind != "grant" }); len(given) > 0 {
		f := fact{kind: "revoke", grant: pick(w, given).grant}
		if !slices.Contains(w.history, f) {
			check(w.t, grants.Revoke(w.t.Context(), co.Repo.Repo, w.signer(pick(w, w.signers)), grants.Revocation{Target: "main", Grant: f.grant, Issued: w.now}))
			w.learn(c, f)
		}
	}
}

func (w *world) expire(*clone, *checkout.Checkout) { w.now = w.now.Add(time.Hour) }

// changeKey adds or removes a key, though never the first.
func (w *world) changeKey(*clone, *checkout.Checkout) {
	key := pick(w, w.signers[1:])
	w.keys[key.Name] = !w.keys[key.Name]
	if w.keys[key.Name] {
		w.Write("admin", ".byleave/keys/"+key.File, string(key.Public))
	} else {
		w.Git("admin", "rm", "-q", ".byleave/keys/"+key.File)
	}
	w.Commit("admin", "keys")
	w.Git("admin", "push", "-q", "origin", "main")
}

func (w *world) rewind(*clone, *checkout.Checkout) {
	s := pick(w, w.snapshots)
	if s.tip == "" {
		w.Git("remote.git", "update-ref", "-d", "refs/byleave/"+s.log)
	} else {
		w.Git("remote.git", "update-ref", "refs/byleave/"+s.log, s.tip)
	}
	maps.DeleteFunc(w.remote, func(f fact, _ bool) bool { return f.log() == s.log })
	for f := range s.facts {
		if f.log() == s.log {
			w.remote[f] = true
		}
	}
}

func (w *world) pull(c *clone, co *checkout.Checkout) {
	remote.FetchBranch(co, "main")
	_, err := remote.Fetch(co)
	check(w.t, err)
	maps.Copy(c.facts, w.remote)
	c.keys = maps.Clone(w.keys)
}

func (w *world) sync(c *clone, co *checkout.Checkout) {
	done, err := remote.Publish(co, "")
	check(w.t, err)
	for f := range c.held {
		if !w.remote[f] && !slices.Contains(done.Repaired, f.log()) {
			w.t.Fatalf("the remote had lost %+v, and the sync said %+v", f, done)
		}
	}
	maps.Copy(c.facts, w.remote)
	w.remote = maps.Clone(c.facts)
	c.held = maps.Clone(c.facts)
	for _, log := range done.Published {
		tip, err := co.Repo.Tip(log)
		check(w.t, err)
		w.snapshots = append(w.snapshots, snapshot{log, string(tip), maps.Clone(w.remote)})
	}
}

// compare checks each declared path's state, and the board's summary of them.
func (w *world) compare(c *clone, co *checkout.Checkout) {
	want := map[fact]task.State{}
	got := map[fact]task.State{}
	for _, d := range c.facts.of("declare", w.history) {
		want[d] = task.Pending
		for _, g := range c.facts.of("grant", w.history) {
			if g.task == d.task && g.path == d.path && c.keys[g.key] && w.now.Before(g.expires) && !c.facts[fact{kind: "revoke", grant: g.grant}] {
				want[d] = task.Granted
			}
		}
	}
	summaries, err := task.Overview(co, true)
	check(w.t, err)
	for _, summary := range summaries {
		found, err := task.Find(co, summary.ID)
		check(w.t, err)
		standing, err := task.StatusOf(co, found)
		check(w.t, err)
		if summary.State != standing.State() {
			w.t.Fatalf("the board shows %s for a task that is %s", summary.State, standing.State())
		}
		for _, it := range standing.Items {
			got[fact{kind: "declare", task: found.ID, path: it.Item.Path}] = it.State
		}
	}
	if !maps.Equal(got, want) {
		w.t.Fatalf("got  %+v\nwant %+v", got, want)
	}
}

func TestAgainstAModel(t *testing.T) {
	t.Parallel()
	for seed := range uint64(3) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			t.Parallel()
			w := newWorld(t, seed)
			steps := map[string]func(*clone, *checkout.Checkout){"declare": w.declare, "grant": w.grant, "revoke": w.revoke,
				"expire": w.expire, "key": w.changeKey, "rewind": w.rewind, "pull": w.pull, "sync": w.sync}
			names := append(slices.Sorted(maps.Keys(steps)), "grant", "grant", "sync", "sync")
			do := func(name string, c *clone) {
				t.Log(name, c.dir)
				w.in(c, func(co *checkout.Checkout) { steps[name](c, co) })
				w.in(c, func(co *checkout.Checkout) { w.compare(c, co) })
			}
			for range 80 {
				do(pick(w, names), pick(w, w.clones))
			}
			for _, c := range slices.Concat(w.clones, w.clones) {
				do("sync", c)
			}
			if len(w.remote) != len(w.history) {
				t.Errorf("%d of %d facts were published", len(w.remote), len(w.history))
			}
		})
	}
}
