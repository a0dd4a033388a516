package signing

import (
	"errors"
	"strings"
	"testing"
	"time"

	"github.com/byleave/byleave/internal/sandbox"
)

const message = "one\r\ntwo \n"

func settings(b *sandbox.Box, key sandbox.Key) Settings {
	return Settings{Format: key.Format, Key: key.SigningKey, Env: b.Env, Dir: b.Dir}
}

func parse(t testing.TB, text string) *Key {
	t.Helper()
	keys, err := ParseKeys([]byte(text))
	if err != nil || len(keys) != 1 {
		t.Fatalf("ParseKeys gave %d keys, %v", len(keys), err)
	}
	return keys[0]
}

// roundTrip signs with s, and verifies against the saved form of its public key.
func roundTrip(t testing.TB, s Settings) (*Key, []byte) {
	t.Helper()
	public, err := s.PublicKey(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	key := parse(t, string(public.Marshal()))
	sig, err := s.Sign(t.Context(), []byte(message))
	if err != nil {
		t.Fatal(err)
	}
	if got, err := Verify([]*Key{key}, []byte(message), sig, time.Now()); got != key || err != nil {
		t.Fatalf("Verify = %v, %v", got, err)
	}
	if err := key.Check(time.Now()); err != nil {
		t.Fatal(err)
	}
	return key, sig
}

func refused(t *testing.T, keys []*Key, text string, sig []byte, now time.Time, want error) {
	t.Helper()
	if key, err := Verify(keys, []byte(text), sig, now); key != nil || !errors.Is(err, want) {
		t.Errorf("Verify = %v, %v; want %v", key, err, want)
	}
}

func TestStockToolsAcceptSignatures(t *testing.T) {
	t.Parallel()
	b := sandbox.New(t)
	pgpKey, pgpSig := roundTrip(t, settings(b, b.PGPKey("ana")))
	sshKey, sshSig := roundTrip(t, settings(b, b.SSHKey("bo")))
	b.Write("", "message", message)
	b.Write("", "pgp.sig", string(pgpSig))
	b.Write("", "ssh.sig", string(sshSig))
	b.Write("", "signers", "bo "+string(sshKey.Marshal()))

	fresh := sandbox.New(t)
	fresh.Try("", string(pgpKey.Marshal()), "gpg", "--import")
	fresh.Run(b.Dir, "gpg", "--verify", "pgp.sig", "message")
	if r := b.Try("", message, "ssh-keygen", "-Y", "verify", "-n", "byleave", "-f", "signers", "-I", "bo", "-s", "ssh.sig"); r.Exit != 0 {
		t.Errorf("ssh-keygen refused: %s", r.Stderr)
	}

	both := []*Key{pgpKey, sshKey}
	now := time.Now()
	for _, sig := range [][]byte{pgpSig, sshSig} {
		refused(t, both, strings.ReplaceAll(message, "\r", ""), sig, now, ErrBadSignature)
		refused(t, both, message, sig[:len(sig)/2], now, ErrBadSignature)
		saved := "\ufeff\r\n" + strings.ReplaceAll(string(sig), "\n", "\r\n")
		if _, err := Verify(both, []byte(message), []byte(saved), now); err != nil {
			t.Errorf("with BOM and CRLF: %v", err)
		}
	}
	refused(t, both[1:], message, pgpSig, now, ErrUnknownKey)
	refused(t, both[:1], message, sshSig, now, ErrUnknownKey)
	refused(t, both, message, nil, now, ErrBadSignature)
	refused(t, both, message, append(sshSig, strings.Repeat("\n", maxSignature)...), now, ErrBadSignature)
}

func unattended(t *testing.T, s Settings, want bool) {
	t.Helper()
	if got, err := s.Unattended(t.Context()); got != want || err != nil {
		t.Errorf("Unattended with %q = %v, %v; want %v", s.Key, got, err, want)
	}
}

func TestFromGit(t *testing.T) {
	config := map[string]string{
		"user.name": "Ana", "user.email": "ana@example.com", "user.signingkey": "k",
		"gpg.program": "gpg2", "gpg.ssh.program": "keygen", "gpg.ssh.defaultkeycommand": "list",
	}
	get := func(key string) string { return config[key] }
	if s := FromGit(get); s.Program != "gpg2" || s.Key != "k" || s.Identity != "Ana <ana@example.com>" {
		t.Errorf("OpenPGP: %+v", s)
	}
	config["gpg.format"] = "ssh"
	if s := FromGit(get); s.Program != "keygen" || s.DefaultKeyCommand != "list" {
		t.Errorf("SSH: %+v", s)
	}
}

func TestNothingToSignWith(t *testing.T) {
	t.Parallel()
	b := sandbox.New(t)
	for _, s := range []Settings{{}, {Identity: "Ana <ana@example.com>"}, {Format: "ssh"}, {Format: "ssh", DefaultKeyCommand: "true"}} {
		s.Env = b.Env
		if _, err := s.Sign(t.Context(), nil); !errors.Is(err, ErrNoKey) {
			t.Errorf("%+v: %v", s, err)
		}
	}
	for want, s := range map[string]Settings{
		"x509":         {Format: "x509", Key: "k"},
		"no signature": {Key: "k", Program: "true"},
		"No such file": {Format: "ssh", Key: "~/absent"},
	} {
		s.Env = b.Env
		if _, err := s.Sign(t.Context(), nil); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
