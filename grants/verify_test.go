package grants

import (
	"bytes"
	"errors"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/byleave/byleave/internal/sandbox"
	"github.com/byleave/byleave/refs"
	"github.com/byleave/byleave/signing"
)

const testTask = "00000000000000a1"

var noon = time.Date(2026, time.March, 1, 12, 0, 0, 0, time.UTC)

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// An office is a repository whose policy lists one approver, ana.
type office struct {
	*sandbox.Box
	t     testing.TB
	repo  *refs.Repo
	ana   signing.Settings
	trust Trust
}

func newOffice(t testing.TB) *office {
	o := &office{Box: sandbox.New(t), t: t}
	var err error
	o.repo, err = refs.Open(t.Context(), o.Init("r"), refs.Options{Env: o.Env})
	check(t, err)
	t.Cleanup(o.repo.Close)
	var ana Approver
	o.ana, ana = o.person(o.SSHKey("ana"))
	o.trust = Trust{Policy: "p", Target: "main", Approvers: []Approver{ana}, MaxTTL: 24 * time.Hour, Now: noon}
	return o
}

func (o *office) person(key sandbox.Key) (signing.Settings, Approver) {
	keys, err := signing.ParseKeys(key.Public)
	check(o.t, err)
	return signing.Settings{Format: key.Format, Key: key.SigningKey, Env: o.Env}, Approver{key.Name, keys}
}

func statement(scope ...string) Statement {
	return Statement{Type: grantType, Version: 1, Policy: "p", Target: "main", Task: testTask, Scope: scope, Issued: noon, Expires: noon.Add(time.Hour)}
}

func (o *office) sign(signer signing.Settings, s Statement) *Entry {
	o.t.Helper()
	e, err := Sign(o.t.Context(), signer, s)
	check(o.t, err)
	return e
}

func TestEachRejectionHasItsReason(t *testing.T) {
	t.Parallel()
	o := newOffice(t)
	eve, _ := o.person(o.SSHKey("eve"))
	good := o.sign(o.ana, statement("infra/"))
	other := o.sign(o.ana, statement("docs/"))
	foreign := o.sign(eve, statement("infra/"))
	for _, c := range []struct {
		want   string
		change func(*Trust, *Entry)
	}{
		{"", func(*Trust, *Entry) {}},
		{"", func(t *Trust, _ *Entry) { t.Now = noon.Add(time.Hour - 1).In(time.FixedZone("", 14*3600)) }},
		{"", func(t *Trust, _ *Entry) {
			t.Now = noon.Add(-skew)
			t.MaxTTL = time.Hour
		}},
		{"", func(_ *Trust, e *Entry) { e.signatures = []string{"junk", good.signatures[0], other.signatures[0]} }},
		{"was altered after it was signed", func(_ *Trust, e *Entry) { e.data = bytes.Replace(e.data, []byte("infra/"), []byte("."), 1) }},
		{"is malformed", func(_ *Trust, e *Entry) {
			r := record(`{"type":"revocation","version":1}`)
			e.ID = r.ID
			e.data = r.Data
		}},
		{"was revoked", func(_ *Trust, e *Entry) { e.Revoked = true }},
		{"is revoked in the policy", func(t *Trust, e *Entry) { t.Revoked = []string{other.ID, e.ID[:8]} }},
		{"another policy id", func(t *Trust, _ *Entry) { t.Policy = "q" }},
		{"another target, main", func(t *Trust, _ *Entry) { t.Target = "main-2" }},
		{"expired", func(t *Trust, _ *Entry) { t.Now = noon.Add(time.Hour) }},
		{"expired", func(t *Trust, e *Entry) {
			t.Now = noon.Add(2 * time.Hour)
			e.Statement.Expires = noon.Add(3 * time.Hour)
		}},
		{"not valid yet", func(t *Trust, _ *Entry) { t.Now = noon.Add(-skew - 1) }},
		{"max_ttl", func(t *Trust, _ *Entry) { t.MaxTTL = time.Hour - 1 }},
		{"no signature", func(_ *Trust, e *Entry) { e.signatures = nil }},
		{"altered or forged", func(_ *Trust, e *Entry) { e.signatures = other.signatures }},
		{"unknown key", func(t *Trust, _ *Entry) { t.Approvers = nil }},
		{"unknown key", func(_ *Trust, e *Entry) {
			*e = *foreign
			e.signatures = []string{"junk", foreign.signatures[0], "junk"}
		}},
	} {
		trust := o.trust
		e := *good
		c.change(&trust, &e)
		g, err := trust.Verify(&e)
		if r, ok := errors.AsType[*Rejection](err); c.want == "" && err != nil || c.want != "" && (g != nil || !ok || !strings.Contains(r.Cause, c.want)) {
			t.Errorf("got %v, want %q", err, c.want)
		}
	}
}

func TestExpiredKey(t *testing.T) {
	t.Parallel()
	o := newOffice(t)
	key := o.PGPKey("bo")
	o.Run("", "gpg", "--batch", "--quick-set-expire", key.SigningKey, "1d")
	key.Public = []byte(o.Run("", "gpg", "--armor", "--export", key.SigningKey))
	signer, bo := o.person(key)
	expiry := bo.Keys[0].Expires()
	s := statement("infra/")
	s.Issued = expiry.Add(-time.Hour)
	s.Expires = expiry.Add(time.Hour)
	e := o.sign(signer, s)
	e.signatures = append(e.signatures, "junk")
	o.trust.Approvers = []Approver{bo}
	o.trust.Now = s.Issued
	_, err := o.trust.Verify(e)
	check(t, err)
	o.trust.Now = expiry.Add(time.Minute)
	if _, err := o.trust.Verify(e); err == nil || !strings.Contains(err.Error(), "cannot be trusted") || !strings.Contains(err.Error(), "expired") {
		t.Errorf("got %v, want an expired key", err)
	}
}

func TestWhatAGrantCovers(t *testing.T) {
	t.Parallel()
	o := newOffice(t)
	o.trust.Approvers = append(o.trust.Approvers, Approver{"alias", o.trust.Approvers[0].Keys})
	g, err := o.trust.Verify(o.sign(o.ana, statement("infra/", "a.go::F::function", "rule:casts@src/")))
	check(t, err)
	pinned := PinnedFile{Path: "infra/a.tf", After: Content{refs.Regular, refs.BlobID(nil)}}
	executable := PinnedFile{Path: pinned.Path, After: Content{refs.Executable, pinned.After.ID}}
	s := statement()
	s.Pin = &Pin{refs.BlobID(nil), []PinnedFile{pinned}}
	pin, err := o.trust.Verify(o.sign(o.ana, s))
	check(t, err)
	if i := slices.Index([]bool{
		g.CoversPath("infra/a.tf"), g.CoversSymbol("infra/a.go", "G", "type"), g.CoversSymbol("a.go", "F", "function"),
		g.Waives("casts", "src/a.ts"), g.Contains("infra/x/"), g.SignedBy([]string{"alias"}), g.Approver() == "ana", pin.Pins(pinned),
	}, false); i >= 0 {
		t.Errorf("permission %d is missing", i)
	}
	if i := slices.Index([]bool{
		g.CoversPath("infra2/a.tf"), g.CoversPath("a.go"), g.CoversPath("src/a.ts"), g.CoversSymbol("a.go", "F", "type"),
		g.Waives("casts", "infra/a.ts"), g.Waives("", "infra/a.ts"), g.Contains("."), g.SignedBy([]string{"bo"}), g.Pins(pinned),
		pin.Pins(executable), pin.CoversPath(pinned.Path),
	}, true); i >= 0 {
		t.Errorf("permission %d was never given", i)
	}
}

func TestNonsenseIsNotSigned(t *testing.T) {
	t.Parallel()
	o := newOffice(t)
	for want, change := range map[string]func(*Statement){
		"its policy":              func(s *Statement) { s.Policy = "" },
		"either a scope or a pin": func(s *Statement) { s.Scope = nil },
		"a task or a branch":      func(s *Statement) { s.Task = "" },
		"at least one file": func(s *Statement) {
			s.Scope = nil
			s.Pin = &Pin{Commit: refs.BlobID(nil)}
		},
		"outside the repository": func(s *Statement) { s.Scope = []string{"../x"} },
	} {
		s := statement("infra/")
		change(&s)
		if _, err := Sign(t.Context(), o.ana, s); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
	if err := Revoke(t.Context(), o.repo, o.ana, Revocation{Target: "main", Grant: "4be1", Issued: noon}); err == nil {
		t.Error("a revocation that ends nothing was stored")
	}
}
