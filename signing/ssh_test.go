package signing

import (
	"bytes"
	"crypto/ed25519"
	"crypto/sha256"
	"errors"
	"io"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/hiddeco/sshsig"
	"golang.org/x/crypto/ssh"
	"golang.org/x/crypto/ssh/agent"

	"github.com/byleave/byleave/internal/sandbox"
)

func TestSSHAlgorithms(t *testing.T) {
	for flags, want := range map[string]error{"rsa -b 2048": nil, "ecdsa": nil, "rsa -b 1024": ErrWeak} {
		t.Run(flags, func(t *testing.T) {
			t.Parallel()
			b := sandbox.New(t)
			b.Run("", "ssh-keygen", append([]string{"-q", "-N", "", "-f", "key", "-t"}, strings.Fields(flags)...)...)
			key := parse(t, b.Run("", "cat", "key.pub"))
			sig, err := Settings{Format: "ssh", Key: "key", Env: b.Env, Dir: b.Dir}.Sign(t.Context(), []byte(message))
			if err != nil {
				t.Fatal(err)
			}
			if _, err := Verify([]*Key{key}, []byte(message), sig, time.Now()); !errors.Is(err, want) || !errors.Is(key.Check(time.Now()), want) {
				t.Errorf("Verify: %v, Check: %v; want %v", err, key.Check(time.Now()), want)
			}
			if listed := b.Run("", "ssh-keygen", "-lf", "key.pub"); !strings.Contains(listed, key.Fingerprint()) {
				t.Errorf("%s is not in %q", key.Fingerprint(), listed)
			}
		})
	}
}

func TestCommitSignaturesDoNotCount(t *testing.T) {
	t.Parallel()
	b := sandbox.New(t)
	key := b.SSHKey("ana")
	sig := b.Try("", message, "ssh-keygen", "-Y", "sign", "-n", "git", "-f", key.SigningKey).Stdout
	_, err := Verify([]*Key{parse(t, string(key.Public))}, []byte(message), []byte(sig), time.Now())
	if !errors.Is(err, ErrBadSignature) || !strings.Contains(err.Error(), "namespace") {
		t.Errorf("Verify: %v", err)
	}
}

// A token signs in software as a touched FIDO authenticator does (OpenSSH's PROTOCOL.u2f).
type token struct{ ed25519.PrivateKey }

func (k token) PublicKey() ssh.PublicKey {
	public, _ := ssh.ParsePublicKey(ssh.Marshal(struct{ Type, Key, Application string }{
		ssh.KeyAlgoSKED25519, string(k.Public().(ed25519.PublicKey)), "ssh:",
	}))
	return public
}

func (k token) Sign(_ io.Reader, data []byte) (*ssh.Signature, error) {
	application := sha256.Sum256([]byte("ssh:"))
	digest := sha256.Sum256(data)
	flagsAndCounter := []byte{1, 0, 0, 0, 7}
	blob := ed25519.Sign(k.PrivateKey, slices.Concat(application[:], flagsAndCounter, digest[:]))
	return &ssh.Signature{Format: ssh.KeyAlgoSKED25519, Blob: blob, Rest: flagsAndCounter}, nil
}

func TestSecurityKey(t *testing.T) {
	t.Parallel()
	signer := token{ed25519.NewKeyFromSeed(make([]byte, ed25519.SeedSize))}
	public := string(ssh.MarshalAuthorizedKey(signer.PublicKey()))
	sig, err := sshsig.Sign(strings.NewReader(message), signer, sshsig.HashSHA512, namespace)
	if err != nil {
		t.Fatal(err)
	}
	b := sandbox.New(t)
	b.Write("", "sig", string(sshsig.Armor(sig)))
	if r := b.Try("", message, "ssh-keygen", "-Y", "check-novalidate", "-n", namespace, "-s", "sig"); r.Exit != 0 {
		t.Fatalf("the token does not sign as a real one does: %s", r.Stderr)
	}
	keys := []*Key{parse(t, public)}
	if _, err := Verify(keys, []byte(message), sshsig.Armor(sig), time.Now()); err != nil {
		t.Error(err)
	}
	refused(t, keys, "other", sshsig.Armor(sig), time.Now(), ErrBadSignature)
	unattended(t, Settings{Format: "ssh", Key: "key::" + public, Env: b.Env}, false)
}

func TestSSHKeyFiles(t *testing.T) {
	t.Parallel()
	b := sandbox.New(t)
	ana := b.SSHKey("ana")
	bo := b.SSHKey("bo")
	want := parse(t, string(ana.Public))
	b.Run("", "ssh-keygen", "-q", "-s", bo.SigningKey, "-I", "ana", ana.SigningKey+".pub")
	b.Run(b.Home, "cp", ".ssh/ana", "alone")
	for _, path := range []string{"~/.ssh/ana", "~/.ssh/ana.pub", "../home/.ssh/ana.pub", "~/.ssh/ana-cert.pub", "~/alone"} {
		s := Settings{Format: "ssh", Key: path, Env: b.Env, Dir: b.Dir}
		if key, _ := roundTrip(t, s); !key.Shares(want) || !key.Refreshes(want) {
			t.Errorf("%s gives %s", path, key.Fingerprint())
		}
		unattended(t, s, true)
	}
	if other := parse(t, string(bo.Public)); other.Shares(want) || other.Refreshes(want) {
		t.Error("two keys are taken for one")
	}

	b.Run(b.Home, "ssh-keygen", "-p", "-a", "1", "-N", "secret", "-f", "alone")
	locked := Settings{Format: "ssh", Key: "~/alone", Env: b.Env}
	unattended(t, locked, false)
	if key, err := locked.PublicKey(t.Context()); err != nil || !key.Shares(want) {
		t.Errorf("the public half of a locked key: %v", err)
	}
}

func TestSSHAgent(t *testing.T) {
	t.Parallel()
	b := sandbox.New(t)
	key := b.SSHKey("ana")
	b.Env = append(b.Env, "SSH_AUTH_SOCK="+serveAgent(t))
	public := string(bytes.TrimSpace(key.Public))
	unattended(t, Settings{Format: "ssh", Key: public, Env: b.Env}, false)

	b.Run("", "ssh-add", key.SigningKey)
	b.Run("", "rm", key.SigningKey)
	for _, s := range []Settings{
		{Key: public}, {Key: "key::" + public}, {Key: key.SigningKey + ".pub"},
		{DefaultKeyCommand: "ssh-add -L"}, {DefaultKeyCommand: `sh  -c 'echo "key::$(ssh-add -L)"'`},
	} {
		s.Format = "ssh"
		s.Env = b.Env
		roundTrip(t, s)
		unattended(t, s, true)
	}
}

// serveAgent runs an empty SSH agent until the test ends, and returns its socket.
func serveAgent(t *testing.T) string {
	dir, err := os.MkdirTemp("", "agent")
	if err != nil {
		t.Fatal(err)
	}
	listener, err := net.Listen("unix", filepath.Join(dir, "socket"))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { listener.Close(); os.RemoveAll(dir) })
	keyring := agent.NewKeyring()
	go func() {
		for conn, err := listener.Accept(); err == nil; conn, err = listener.Accept() {
			_ = agent.ServeAgent(keyring, conn) // ends when the client hangs up
			conn.Close()
		}
	}()
	return listener.Addr().String()
}
