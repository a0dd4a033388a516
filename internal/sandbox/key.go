package sandbox

import (
	"os"
	"path/filepath"
	"strings"
)

// A Key is a throwaway ed25519 signing key with no passphrase and no expiry.
type Key struct {
	Name       string
	Public     []byte // an OpenSSH public key line or an armored certificate
	File       string // its name among a policy's keys: NAME.pub or NAME.asc
	Format     string // for gpg.format: "ssh" or "openpgp"
	SigningKey string // for user.signingkey: the private key's path, or the fingerprint
}

// SSHKey makes a key with ssh-keygen.
func (b *Box) SSHKey(name string) Key {
	b.t.Helper()
	path := filepath.Join(b.Home, ".ssh", name)
	b.must(os.MkdirAll(filepath.Dir(path), 0o700))
	b.Run("", "ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-C", name+"@example.com", "-f", path)
	public, err := os.ReadFile(path + ".pub")
	b.must(err)
	return Key{Name: name, Public: public, File: name + ".pub", Format: "ssh", SigningKey: path}
}

// PGPKey makes a key with gpg, for the user id "NAME <NAME@example.com>".
func (b *Box) PGPKey(name string) Key {
	b.t.Helper()
	status := b.Run("", "gpg", "--batch", "--status-fd=1", "--pinentry-mode=loopback", "--passphrase=",
		"--quick-generate-key", name+" <"+name+"@example.com>", "ed25519", "sign", "never")
	_, created, ok := strings.Cut(status, "KEY_CREATED P ")
	if !ok {
		b.t.Fatalf("gpg made no key:\n%s", status)
	}
	fingerprint := strings.Fields(created)[0]
	public := b.Run("", "gpg", "--armor", "--export", fingerprint) + "\n"
	return Key{Name: name, Public: []byte(public), File: name + ".asc", Format: "openpgp", SigningKey: fingerprint}
}

// UseKey makes key the signing key of the repository in dir.
func (b *Box) UseKey(dir string, key Key) {
	b.t.Helper()
	b.Git(dir, "config", "gpg.format", key.Format)
	b.Git(dir, "config", "user.signingkey", key.SigningKey)
}
