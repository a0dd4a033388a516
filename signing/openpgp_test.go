package signing

import (
	"bytes"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/ProtonMail/go-crypto/openpgp/packet"

	"github.com/byleave/byleave/internal/sandbox"
)

const day = 24 * time.Hour

// An owner works on one certificate with gpg, at a clock that starts 100 days ago
// and moves a minute with each command.
type owner struct {
	*sandbox.Box
	t           *testing.T
	clock       time.Time
	fingerprint string
}

func newOwner(t *testing.T, algorithm, usage, expiry string) *owner {
	o := &owner{Box: sandbox.New(t), t: t, clock: time.Now().Add(-100 * day)}
	o.gpg("", "--quick-generate-key", "Ana <ana@example.com>", algorithm, usage, expiry)
	o.fingerprint = o.key().Fingerprint()
	return o
}

func (o *owner) gpg(stdin string, args ...string) string {
	o.t.Helper()
	o.clock = o.clock.Add(time.Minute)
	r := o.Try("", stdin, "gpg", append([]string{"--batch", "--no-tty", "--pinentry-mode=loopback", "--passphrase=",
		"--faked-system-time=" + o.clock.UTC().Format("20060102T150405") + "!"}, args...)...)
	if r.Exit != 0 {
		o.t.Fatalf("gpg %q: %s", args, r.Stderr)
	}
	return r.Stdout
}

func (o *owner) key() *Key { return parse(o.t, o.gpg("", "--armor", "--export", "ana@example.com")) }

func (o *owner) sign(flags ...string) []byte {
	return []byte(o.gpg(message, append(flags, "-bsau", o.fingerprint)...))
}

func (o *owner) edit(commands ...string) {
	o.gpg(strings.Join(commands, "\n")+"\nsave\n", "--command-fd=0", "--edit-key", o.fingerprint)
}

func (o *owner) addKey(algorithm, usage, expiry string) {
	o.gpg("", "--quick-add-key", o.fingerprint, algorithm, usage, expiry)
}

func TestOpenPGPAlgorithms(t *testing.T) {
	for algorithm, want := range map[string]error{"rsa2048": nil, "nistp256": nil, "rsa1024": ErrWeak, "dsa1024": ErrWeak} {
		t.Run(algorithm, func(t *testing.T) {
			t.Parallel()
			o := newOwner(t, algorithm, "sign", "never")
			key := o.key()
			if _, err := Verify([]*Key{key}, []byte(message), o.sign("--digest-algo=SHA256"), time.Now()); !errors.Is(err, want) {
				t.Errorf("Verify: %v, want %v", err, want)
			}
			if err := key.Check(time.Now()); !errors.Is(err, want) {
				t.Errorf("Check: %v, want %v", err, want)
			}
			if algorithm == "rsa2048" {
				refused(t, []*Key{key}, message, o.sign("--digest-algo=SHA1"), time.Now(), ErrWeak)
			}
		})
	}
}

func TestOpenPGPSignatureKinds(t *testing.T) {
	t.Parallel()
	o := newOwner(t, "ed25519", "sign", "never")
	keys := []*Key{o.key()}
	now := time.Now()
	refused(t, keys, message, o.sign("--textmode"), now, ErrBadSignature)
	refused(t, keys, message, o.sign("--sig-notation=!only@example.com=tests"), now, ErrBadSignature)
	refused(t, keys, message, o.sign("--default-sig-expire=1d"), now, ErrExpired)

	o.clock = now
	sig := o.sign()
	if _, err := Verify(keys, []byte(message), sig, now); err != nil {
		t.Errorf("a minute's skew: %v", err)
	}
	refused(t, keys, message, sig, now.Add(-time.Hour), ErrBadSignature)
}

func TestExpiryIsJudgedAtTheVerifiersClock(t *testing.T) {
	t.Parallel()
	o := newOwner(t, "ed25519", "sign", "10d")
	old := o.key()
	backdated := o.sign()
	if left := old.Expires().Sub(o.clock).Round(day); left != 10*day {
		t.Errorf("expires in %v", left)
	}
	if _, err := Verify([]*Key{old}, []byte(message), backdated, o.clock); err != nil {
		t.Errorf("within its time: %v", err)
	}
	refused(t, []*Key{old}, message, backdated, time.Now(), ErrExpired)

	o.gpg("", "--quick-set-expire", o.fingerprint, "never")
	extended := o.key()
	if err := extended.Check(time.Now()); err != nil || !extended.Expires().IsZero() {
		t.Errorf("extended: %v, expires %v", err, extended.Expires())
	}
	if !extended.Refreshes(old) || old.Refreshes(extended) {
		t.Error("an extension is a refresh, and undoing it is not")
	}
}

func TestSubkeys(t *testing.T) {
	t.Parallel()
	o := newOwner(t, "ed25519", "cert", "never")
	bare := o.key()
	if err := bare.Check(time.Now()); !errors.Is(err, errCannotSign) {
		t.Errorf("with no signing key: %v", err)
	}
	o.addKey("ed25519", "sign", "10d")
	o.addKey("cv25519", "encr", "never")
	lapsed := o.key()
	early := o.sign()
	refused(t, []*Key{lapsed}, message, early, time.Now(), ErrExpired)
	if err := lapsed.Check(time.Now()); !errors.Is(err, ErrExpired) || lapsed.Expires().IsZero() {
		t.Errorf("with an expired subkey: %v, expires %v", err, lapsed.Expires())
	}

	o.addKey("ed25519", "sign", "never")
	good, sig := roundTrip(t, Settings{Key: o.fingerprint, Env: o.Env})
	refused(t, []*Key{lapsed}, message, sig, time.Now(), ErrUnknownKey)

	o.edit("key 3", "revkey", "y", "3", "", "y")
	revoked := o.key()
	refused(t, []*Key{good, revoked}, message, sig, time.Now(), ErrRevoked)

	history := []*Key{bare, lapsed, good, revoked}
	for i, a := range history {
		for j, b := range history {
			if a.Refreshes(b) != (i >= j) || !a.Shares(b) {
				t.Errorf("copy %d against %d: Refreshes %v, Shares %v", i, j, a.Refreshes(b), a.Shares(b))
			}
		}
	}
}

func TestAnyRevocationCounts(t *testing.T) {
	for name, reason := range map[string]string{"unstated": "0", "compromised": "1", "superseded": "2", "retired": "3"} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			o := newOwner(t, "ed25519", "sign", "never")
			good := o.key()
			sig := o.sign()
			o.edit("revkey", "y", reason, "", "y")
			revoked := parse(t, string(o.key().Marshal()))
			for _, keys := range [][]*Key{{revoked}, {good, revoked}, {revoked, good}} {
				refused(t, keys, message, sig, time.Now(), ErrRevoked)
			}
			if !errors.Is(revoked.Check(time.Now()), ErrRevoked) || !revoked.Refreshes(good) || good.Refreshes(revoked) {
				t.Error("a revocation must fail Check, be a refresh, and be final")
			}
		})
	}
}

func TestRefreshingUserIDs(t *testing.T) {
	t.Parallel()
	o := newOwner(t, "ed25519", "sign", "never")
	one := o.key()
	o.gpg("", "--quick-add-uid", o.fingerprint, "Work <work@example.com>")
	two := o.key()
	o.gpg("", "--quick-revoke-uid", o.fingerprint, "Work <work@example.com>")
	retired := o.key()
	if !two.Refreshes(one) || !retired.Refreshes(two) || one.Refreshes(two) || two.Refreshes(retired) {
		t.Error("a user id may be added or revoked, and neither undone")
	}
	if err := retired.Check(time.Now()); err != nil {
		t.Errorf("one revoked user id: %v", err)
	}

	o.gpg("", "--quick-generate-key", "bo@example.com", "ed25519", "sign", "never")
	o.gpg("", "-u", "bo@example.com", "--quick-sign-key", o.fingerprint)
	certified := o.key()
	if certified.Refreshes(retired) || !parse(t, string(certified.Marshal())).Refreshes(retired) {
		t.Error("someone else's certification is no refresh, and Marshal leaves it out")
	}
}

func TestDamagedSelfSignaturesCountForNothing(t *testing.T) {
	t.Parallel()
	o := newOwner(t, "ed25519", "cert", "never")
	old := o.key()
	o.addKey("ed25519", "sign", "never")
	sig := o.sign()
	damage := func(part int) *Key {
		key := o.key()
		raw := key.pgp.parts[part].sigs[0].raw.Contents
		raw[len(raw)-1] ^= 1
		return parse(t, string(key.Marshal()))
	}
	for _, key := range []*Key{damage(1), damage(2)} {
		refused(t, []*Key{key}, message, sig, time.Now(), ErrBadSignature)
		if key.Refreshes(old) {
			t.Error("a damaged copy is a refresh")
		}
	}

	unsigned := o.key()
	unsigned.pgp.add(&packet.OpaquePacket{Tag: tagUserID, Contents: []byte("Bo")})
	if unsigned.Refreshes(o.key()) {
		t.Error("an unsigned user id is a refresh")
	}
}

func TestOneKeyInBothFormats(t *testing.T) {
	for _, algorithm := range []string{"ed25519", "rsa2048", "nistp256/ecdsa"} {
		t.Run(algorithm, func(t *testing.T) {
			t.Parallel()
			o := newOwner(t, "ed25519", "sign", "never")
			old := o.key()
			o.addKey(algorithm, "auth", "never")
			pgp := o.key()
			ssh := parse(t, o.gpg("", "--export-ssh-key", o.fingerprint))
			if !pgp.Shares(ssh) || !ssh.Shares(pgp) || old.Shares(ssh) {
				t.Error("a certificate shares a key with its own SSH export, and only then")
			}
			if pgp.Refreshes(old) {
				t.Error("a subkey that does not sign back is a refresh")
			}
			o.edit("key 1", "change-usage", "a", "q")
			if disowned := o.key(); disowned.Shares(ssh) || disowned.Refreshes(pgp) {
				t.Error("giving up a shared key is a refresh")
			}
		})
	}
}

func TestGPGSettings(t *testing.T) {
	t.Parallel()
	o := newOwner(t, "ed25519", "sign", "never")
	i := slices.IndexFunc(o.Env, func(e string) bool { return strings.HasPrefix(e, "GNUPGHOME=") })
	o.Write(strings.TrimPrefix(o.Env[i], "GNUPGHOME="), "gpg.conf", "textmode\n")
	o.Write(o.Home, "wrapper", "#!/bin/sh\necho \"$@\" >> ~/calls\nexec gpg \"$@\"\n")
	o.Run(o.Home, "chmod", "+x", "wrapper")
	for _, s := range []Settings{
		{Identity: "Ana <ana@example.com>"},
		{Key: o.fingerprint + "!"},
		{Key: "ana@example.com", Format: "openpgp", Program: "~/wrapper"},
	} {
		s.Env = o.Env
		if key, _ := roundTrip(t, s); key.Fingerprint() != o.fingerprint {
			t.Errorf("%+v signs with %s", s, key.Fingerprint())
		}
		unattended(t, s, true)
	}
	if calls, _ := os.ReadFile(filepath.Join(o.Home, "calls")); !bytes.Contains(calls, []byte("-bsau ana@example.com")) {
		t.Errorf("gpg.program was given %q", calls)
	}
	if _, err := (Settings{Key: "nobody", Env: o.Env}).Sign(t.Context(), nil); err == nil || !strings.Contains(err.Error(), "No secret key") {
		t.Errorf("with a missing key: %v", err)
	}
}

func TestLockedGPGKey(t *testing.T) {
	t.Parallel()
	b := sandbox.New(t)
	b.Run("", "sh", "-c", `echo s2k-count 65536 > "$GNUPGHOME/gpg-agent.conf"`)
	b.Run("", "gpg", "--batch", "--pinentry-mode=loopback", "--passphrase=secret", "--quick-generate-key", "ana", "ed25519")
	b.Run("", "gpgconf", "--reload", "gpg-agent")
	s := Settings{Key: "ana", Env: b.Env}
	unattended(t, s, false)
	if _, err := s.PublicKey(t.Context()); err != nil {
		t.Error(err)
	}
}
