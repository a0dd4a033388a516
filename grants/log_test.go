package grants

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/byleave/byleave/internal/cache"
	"github.com/byleave/byleave/internal/ledger"
	"github.com/byleave/byleave/refs"
)

func record(data string) ledger.Record {
	sum := sha256.Sum256([]byte(data))
	return ledger.Record{ID: hex.EncodeToString(sum[:]), Data: []byte(data)}
}

func revocationOf(id string) ledger.Record {
	return record(`{"type":"revocation","version":1,"grant":"` + id + `"}`)
}

func (o *office) open() *Log {
	o.t.Helper()
	log, err := Open(o.repo, "main")
	check(o.t, err)
	o.t.Cleanup(log.Close)
	return log
}

// valid returns the ids of the grants that count, and fails if the cache differs.
func (o *office) valid() []string {
	o.t.Helper()
	fresh, err := At(o.repo, "main", refs.ID(o.tip()))
	check(o.t, err)
	var ids [2][]string
	for i, log := range []*Log{fresh, o.open()} {
		entries, err := log.ForTask(testTask)
		check(o.t, err)
		for _, e := range entries {
			if _, err := o.trust.Verify(e); err == nil {
				ids[i] = append(ids[i], e.ID)
			}
		}
	}
	if !slices.Equal(ids[0], ids[1]) || !slices.Equal(fresh.Skipped(), o.open().Skipped()) {
		o.t.Fatalf("fresh %q %q, cached %q %q", ids[0], fresh.Skipped(), ids[1], o.open().Skipped())
	}
	return ids[0]
}

func (o *office) tip() string { return o.Git("r", "rev-parse", "refs/byleave/grants/main") }

// object stores whatever it is given, as only a hostile writer would.
func (o *office) object(kind, content string) string {
	return strings.TrimSpace(o.Try("r", content, "git", "hash-object", "-w", "--literally", "-t", kind, "--stdin").Stdout)
}

func entry(mode, name, id string) string {
	raw, _ := hex.DecodeString(id)
	return mode + " " + name + "\x00" + string(raw)
}

func (o *office) file(name, content string) string {
	return entry("100644", name, o.object("blob", content))
}

// commit makes the log's tip a commit with a raw tree.
func (o *office) commit(tree string, parents ...string) {
	text := "tree " + o.object("tree", tree) + "\n"
	for _, parent := range parents {
		text += "parent " + parent + "\n"
	}
	text += "author x <x> 1 +0000\ncommitter x <x> 1 +0000\n\nx\n"
	o.Git("r", "update-ref", "refs/byleave/grants/main", o.object("commit", text))
}

func TestJunkNeitherGrantsNorHides(t *testing.T) {
	t.Parallel()
	o := newOffice(t)
	kept := o.sign(o.ana, statement("a/"))
	revoked := o.sign(o.ana, statement("b/"))
	unstored := o.sign(o.ana, statement("c/"))
	check(t, Store(o.repo, "main", noon, kept, revoked))
	check(t, Revoke(t.Context(), o.repo, o.ana, Revocation{Target: "main", Grant: revoked.ID, Issued: noon}))
	wider := record(strings.Replace(string(kept.data), `"a/"`, `"."`, 1))
	restricted := record(strings.Replace(string(kept.data), `"nonce"`, `"only_on": "monday", "nonce"`, 1))
	signature, err := o.ana.Sign(t.Context(), restricted.Data)
	check(t, err)
	pair := func(id string, data []byte, signature string) string {
		return o.file(id+".json", string(data)) + o.file(id+".sig", signature)
	}
	whole := pair(unstored.ID, unstored.data, unstored.signatures[0])
	for _, c := range []struct{ name, tree, report string }{
		{"empty commit", "", ""},
		{"bad name", o.file("grant.json", string(unstored.data)), "grant.json: it is not named like a record"},
		{"name with an escape", o.file("\x1b[2J\n", "x"), `\x1b[2J\n: it is not named`},
		{"subtree", entry("40000", "sub", o.object("tree", whole)), "sub: it is not a file"},
		{"tree posing as a file", entry("100644", "pose", o.object("tree", whole)), "pose: it is not a file"},
		{"submodule", entry("160000", "module", strings.Repeat("1", 40)), "module: it is not a file"},
		{"huge blob", o.file("huge", strings.Repeat(" ", refs.MaxRecord+1)), "huge: it is not a file of at most"},
		{"not JSON", pair(record("x").ID, []byte("x"), ""), "not a JSON record"},
		{"other content under a good name", pair(kept.ID, wider.Data, kept.signatures[0]), "does not match its name"},
		{"other content under a revoked name", pair(revoked.ID, kept.data, kept.signatures[0]), revoked.ID + ".json: its content"},
		{"borrowed signature", pair(wider.ID, wider.Data, kept.signatures[0]), ""},
		{"later bad signature", pair(kept.ID, kept.data, "!") + pair(kept.ID, kept.data, "~"), ""},
		{"revoked grant again", pair(revoked.ID, revoked.data, revoked.signatures[0]), ""},
		{"unknown field", pair(restricted.ID, restricted.Data, string(signature)), `unknown field "only_on"`},
		{"statement alone", o.file(unstored.ID+".json", string(unstored.data)), ""},
		{"its signature later", o.file(unstored.ID+".sig", unstored.signatures[0]), unstored.ID + ".sig: it is not named"},
	} {
		o.commit(c.tree, o.tip())
		if got := o.valid(); !slices.Equal(got, []string{kept.ID}) {
			t.Errorf("%s: valid grants are %q", c.name, got)
		}
		if reports := strings.Join(o.open().Skipped(), "\n"); !strings.Contains(reports, c.report) {
			t.Errorf("%s: no %q in\n%s", c.name, c.report, reports)
		}
	}
}

func TestRevocationsAreFoundAnywhere(t *testing.T) {
	t.Parallel()
	o := newOffice(t)
	e := o.sign(o.ana, statement("a/"))
	check(t, Store(o.repo, "main", noon, e))
	granted := o.tip()
	r := revocationOf(e.ID)
	name := r.ID + ".json"
	revocation := o.file(name, string(r.Data))
	for place, hide := range map[string]func(){
		"behind a second parent": func() { o.commit(revocation); o.commit("", granted, o.tip()) },
		"before the grant":       func() { o.commit(revocation); o.commit("", o.tip(), granted) },
		"overwritten":            func() { o.commit(revocation, granted); o.commit(o.file(name, "{}"), o.tip()) },
		"named twice":            func() { o.commit(o.file(name, "{}")+revocation+o.file(name, "[]"), granted) },
		"in an unsorted tree":    func() { o.commit(o.file("z", "")+revocation+o.file("!", ""), granted) },
		"with an old mode":       func() { o.commit(entry("100664", name, string(refs.BlobID(r.Data))), granted) },
		"under a wrong hash":     func() { o.commit(o.file(e.ID+".json", string(r.Data)), granted) },
		"with bad fields": func() {
			r := record(`{"type":"r\u0065vocation","version":1.0,"issued":7,"x":1,"grant":"` + e.ID + `"}`)
			o.commit(o.file(r.ID+".json", string(r.Data))+o.file(r.ID+".sig", "junk"), granted)
		},
	} {
		o.Git("r", "update-ref", "refs/byleave/grants/main", granted)
		if len(o.valid()) != 1 {
			t.Fatalf("%s: the cache did not follow the ref back", place)
		}
		hide()
		if len(o.valid()) != 0 {
			t.Errorf("a revocation %s was missed", place)
		}
	}
}

func TestWhatCouldBeARevocationIsAnError(t *testing.T) {
	t.Parallel()
	o := newOffice(t)
	check(t, Store(o.repo, "main", noon, o.sign(o.ana, statement("a/"))))
	o.valid()
	granted := o.tip()
	newer := record(`{"version":2,"type":{"of":"thing"}}`)
	for want, spoil := range map[string]func(){
		"newer format; upgrade": func() { o.commit(o.file(newer.ID+".json", string(newer.Data)), granted) },
		"missing":               func() { o.commit(entry("100644", newer.ID+".json", strings.Repeat("1", 40)), granted) },
		"tree":                  func() { o.commit("100644 cut\x00off", granted) },
		"git rev-list":          func() { o.commit("", granted, strings.Repeat("1", 40)) },
		"not a commit":          func() { o.Git("r", "update-ref", "refs/byleave/grants/main", o.object("blob", "x")) },
	} {
		spoil()
		_, cached := Open(o.repo, "main")
		_, fresh := At(o.repo, "main", refs.ID(o.tip()))
		for _, err := range []error{cached, fresh} {
			if err == nil || !strings.Contains(err.Error(), want) {
				t.Errorf("got %v, want %q", err, want)
			}
		}
	}
}

func TestLookUps(t *testing.T) {
	t.Parallel()
	o := newOffice(t)
	early := statement("infra/*.tf")
	late := statement("docs/")
	pinned := statement()
	early.Branch = "topic"
	late.Issued = noon.Add(time.Minute)
	pinned.Pin = &Pin{refs.BlobID(nil), []PinnedFile{{Path: "infra/a.tf"}}}
	a := o.sign(o.ana, early)
	b := o.sign(o.ana, late)
	pin := o.sign(o.ana, pinned)
	var seen []string
	for _, step := range []func() error{
		func() error { return nil },
		func() error { return Store(o.repo, "main", noon, b, pin) },
		func() error { return Store(o.repo, "main", noon, a) },
		func() error { return o.repo.Append(LogName("main"), noon, ledger.Batch(revocationOf(b.ID))) },
	} {
		check(t, step())
		revision, err := o.open().Revisions()
		check(t, err)
		if slices.Contains(seen, revision(testTask, "topic")) || revision("other", "") != "0 0" {
			t.Errorf("revision %q after %q", revision(testTask, "topic"), seen)
		}
		seen = append(seen, revision(testTask, "topic"))
	}

	path := o.repo.CachePath("logs", cache.Name(LogName("main")))
	data, err := os.ReadFile(path)
	check(t, err)
	check(t, cache.WriteFile(path, bytes.ReplaceAll(data, []byte("infra/"), []byte("other/"))))
	log := o.open()
	for i, c := range []struct {
		find func(string) ([]*Entry, error)
		key  string
		want []*Entry
	}{
		{log.ForTask, testTask, []*Entry{a, b}}, {log.ForBranch, "topic", []*Entry{a}}, {log.ForBranch, "", nil},
		{log.Pinning, "infra/a.tf", []*Entry{pin}}, {log.Near, "infra/a.tf", []*Entry{a}}, {log.Near, "infra/a.md", nil},
	} {
		got, err := c.find(c.key)
		if err != nil || !slices.EqualFunc(got, c.want, func(x, y *Entry) bool { return bytes.Equal(x.data, y.data) && x.Revoked == (y == b) }) {
			t.Errorf("look-up %d found %d entries, %v", i, len(got), err)
		}
	}
	if got := LogName("a/b%2F"); got != "grants/a%2Fb%252F" {
		t.Errorf("LogName = %q", got)
	}
}

// FuzzFold adds any record, under any name, to a log with a valid and a revoked
// grant. It may end the first, and may do nothing else, in either order.
func FuzzFold(f *testing.F) {
	o := newOffice(f)
	kept := o.sign(o.ana, statement("a/"))
	revoked := o.sign(o.ana, statement("b/"))
	log := []ledger.Record{revocationOf(revoked.ID)}
	for _, e := range []*Entry{kept, revoked} {
		log = append(log, ledger.Record{ID: e.ID, Data: e.data, Signature: []byte(e.signatures[0])})
	}
	for i, r := range log {
		f.Add(string(r.Data), r.Signature, uint8(i))
	}
	f.Add(`{"version":2}`, []byte{}, uint8(3))
	f.Fuzz(func(t *testing.T, data string, signature []byte, name uint8) {
		r := record(data)
		r.Signature = signature
		if int(name) < len(log) {
			r.ID = log[name].ID
		}
		rows, _, err := folder(grantType)(nil, append(slices.Clone(log), r))
		if errors.Is(err, ledger.ErrNewer) {
			return
		}
		other, _, _ := folder(grantType)(nil, []ledger.Record{r})
		other, _, _ = folder(grantType)(other, log)
		for _, rows := range [][]cache.Row{rows, other} {
			slices.SortFunc(rows, func(a, b cache.Row) int { return cmp.Compare(a.Key, b.Key) })
		}
		if !slices.Equal(rows, other) {
			t.Fatalf("the order matters:\n%q\n%q", rows, other)
		}
		for id, s := range decodeAll(rows) {
			_, err := o.trust.Verify(&Entry{ID: id, Revoked: s.revoked, data: []byte(s.data), signatures: s.signatures})
			// Each fuzzing process has a key of its own, so nothing else can be ana's.
			if want := id == kept.ID && !s.revoked; want != (err == nil) {
				t.Fatalf("grant %s: %v", id, err)
			}
		}
	})
}

func BenchmarkTenThousandGrants(b *testing.B) {
	o := newOffice(b)
	signature := []byte(o.sign(o.ana, statement("a/")).signatures[0]) // none is verified here
	batches := make([]refs.Batch, 10_000)
	for i := range batches {
		s := statement(fmt.Sprintf("infra/service%d/db.tf", i))
		s.Task = fmt.Sprintf("%016x", i)
		s.Branch = fmt.Sprint("topic-", i)
		s.Nonce = fmt.Sprintf("%032x", i)
		s.Title = "Raise the pool size"
		s.Reason = "The pool runs dry under load"
		r, _ := ledger.New(s)
		r.Signature = fmt.Appendln(slices.Clip(signature), i)
		batches[i] = ledger.Batch(r)
	}
	check(b, o.repo.Append(LogName("main"), time.Now(), batches...))
	tip := refs.ID(o.tip())
	run := func(name string, open func() (*Log, error), read func(*Log) (found bool)) {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				log, err := open()
				check(b, err)
				if !read(log) {
					b.Fatal("a grant is missing")
				}
				log.Close()
			}
		})
	}
	one := func(log *Log) bool { entries, _ := log.ForTask(testTask); return len(entries) == 1 }
	cached := func() (*Log, error) { return Open(o.repo, "main") }
	run("uncached", func() (*Log, error) { return At(o.repo, "main", tip) }, one)
	o.open()
	run("one", cached, one)
	run("revisions", cached, func(log *Log) bool { revision, _ := log.Revisions(); return revision(testTask, "") != "0 0" })
}

func BenchmarkLargePin(b *testing.B) {
	for _, size := range []int{1000, 3000} {
		b.Run(fmt.Sprint(size), func(b *testing.B) {
			o := newOffice(b)
			s := statement()
			s.Pin = &Pin{Commit: landedCommit}
			for i := range size {
				s.Pin.Files = append(s.Pin.Files, PinnedFile{Path: fmt.Sprintf("infra/%04d.tf", i), After: landedFile.After})
			}
			check(b, Store(o.repo, "main", noon, o.sign(o.ana, s)))
			tip := refs.ID(o.tip())
			for b.Loop() {
				log, err := At(o.repo, "main", tip)
				check(b, err)
				var g *Grant
				for _, f := range s.Pin.Files {
					entries, err := log.Pinning(f.Path)
					check(b, err)
					if g == nil {
						g, err = o.trust.Verify(entries[0])
						check(b, err)
					}
					if !entries[0].Mentions(f.Path) || !g.Pins(f) {
						b.Fatalf("%s is not pinned", f.Path)
					}
				}
			}
		})
	}
}
