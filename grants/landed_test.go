package grants

import (
	"strings"
	"testing"
	"time"

	"github.com/byleave/byleave/internal/ledger"
	"github.com/byleave/byleave/internal/refname"
	"github.com/byleave/byleave/refs"
)

var (
	landedCommit = refs.ID(strings.Repeat("a", 40))
	landedFile   = PinnedFile{Path: "infra/db.tf", After: Content{Mode: refs.Regular, ID: refs.BlobID(nil)}}
)

func ratification() Statement {
	s := statement()
	s.Pin = &Pin{Commit: refs.ID(strings.Repeat("b", 40)), Files: []PinnedFile{landedFile}}
	s.Landed = landedCommit
	return s
}

func (o *office) ratifications() []*Entry {
	o.t.Helper()
	log, err := OpenLanded(o.repo, "main")
	check(o.t, err)
	defer log.Close()
	entries, err := log.Ratifying(landedCommit)
	check(o.t, err)
	return entries
}

func failsWith(t *testing.T, err error, phrase string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), phrase) {
		t.Fatalf("got %v, want an error with %q", err, phrase)
	}
}

func TestRatificationLetsNothingElseIn(t *testing.T) {
	t.Parallel()
	o := newOffice(t)
	ordinary := o.sign(o.ana, statement("infra/"))
	check(t, Store(o.repo, "main", noon, o.sign(o.ana, ratification()), ordinary))
	if skipped := o.open().Skipped(); len(skipped) > 0 {
		t.Fatalf("the ordinary log holds %q", skipped)
	}
	e := o.ratifications()[0]
	_, err := o.trust.Verify(e)
	failsWith(t, err, "lets nothing else in")
	_, err = o.trust.VerifyLanded(e, refs.ID(strings.Repeat("c", 40)))
	failsWith(t, err, "does not ratify")
	_, err = o.trust.VerifyLanded(ordinary, "")
	failsWith(t, err, "does not ratify")
	eve, _ := o.person(o.SSHKey("eve"))
	_, err = o.trust.VerifyLanded(o.sign(eve, ratification()), landedCommit)
	failsWith(t, err, "unknown key")

	o.trust.Now = noon.Add(-time.Hour)
	_, err = o.trust.VerifyLanded(e, landedCommit)
	failsWith(t, err, "not valid yet")
	o.trust.Now = noon.AddDate(30, 0, 0)
	g, err := o.trust.VerifyLanded(e, landedCommit)
	check(t, err)
	if !g.Pins(landedFile) || g.Approver() != "ana" {
		t.Errorf("got %+v from %s", g.Statement(), g.Approver())
	}

	// Anyone who can push can copy it to the other log.
	copied := ledger.Record{ID: e.ID, Data: e.data, Signature: []byte(e.signatures[0])}
	check(t, o.repo.Append(LogName("main"), noon, ledger.Batch(copied)))
	if pins, err := o.open().Pinning(landedFile.Path); err != nil || len(pins) > 0 {
		t.Errorf("the ordinary log gave %v, %v", pins, err)
	}
}

func TestRatificationOutlivesItsKey(t *testing.T) {
	t.Parallel()
	o := newOffice(t)
	key := o.PGPKey("bo")
	o.Run("", "gpg", "--batch", "--quick-set-expire", key.SigningKey, "1y")
	key.Public = []byte(o.Run("", "gpg", "--armor", "--export", key.SigningKey))
	bo, approver := o.person(key)
	o.trust.Approvers = []Approver{approver}
	o.trust.Now = time.Now().AddDate(3, 0, 0)
	s := ratification()
	s.Issued = time.Now()
	_, err := o.trust.VerifyLanded(o.sign(bo, s), landedCommit)
	check(t, err)
	s.Issued = time.Now().AddDate(2, 0, 0)
	_, err = o.trust.VerifyLanded(o.sign(bo, s), landedCommit)
	failsWith(t, err, "expired")
}

func TestRevocationGoesToItsLog(t *testing.T) {
	t.Parallel()
	o := newOffice(t)
	revoke := func(e *Entry) {
		check(t, Revoke(t.Context(), o.repo, o.ana, Revocation{Target: "main", Grant: e.ID, Issued: noon}))
	}
	ratified := o.sign(o.ana, ratification())
	first := o.sign(o.ana, statement("a/"))
	second := o.sign(o.ana, statement("b/"))
	check(t, Store(o.repo, "main", noon, ratified, first, second))
	before := o.tip()
	revoke(ratified)
	_, err := o.trust.VerifyLanded(o.ratifications()[0], landedCommit)
	failsWith(t, err, "was revoked")
	if o.tip() != before {
		t.Error("the ordinary log moved")
	}

	// Neither a decoy under the grant's name nor an unreadable log diverts one.
	check(t, o.repo.Append(refname.Landed("main"), noon, ledger.Batch(ledger.Record{ID: first.ID, Data: ratified.data})))
	revoke(first)
	check(t, o.repo.Append(refname.Landed("main"), noon, ledger.Batch(record(`{"version":2}`))))
	revoke(second)
	if valid := o.valid(); len(valid) > 0 {
		t.Errorf("%q still count", valid)
	}
}

func TestKeep(t *testing.T) {
	t.Parallel()
	o := newOffice(t)
	s := statement("infra/")
	if data := string(o.sign(o.ana, s).data); strings.Contains(data, "keep") || strings.Contains(data, "landed") {
		t.Errorf("an earlier release would refuse %s", data)
	}
	s.Keep = true
	g, err := o.trust.Verify(o.sign(o.ana, s))
	check(t, err)
	if !g.Statement().Keep {
		t.Error("keep was lost")
	}
	s = ratification()
	s.Landed = ""
	s.Keep = true
	_, err = Sign(t.Context(), o.ana, s)
	failsWith(t, err, "only a scope grant")
}
