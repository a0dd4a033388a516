// Package signing signs as git does, and verifies without git.
//
// Signing is left to the programs that git would run, gpg or ssh-keygen, so
// agents, passphrases and hardware keys work as they do for commits. The caller
// supplies git's [Settings]. A signature is detached and armored, and stock
// "gpg --verify" or "ssh-keygen -Y verify -n byleave" can check it.
//
// Verifying happens in process, against keys that the caller trusts; there is no
// keyring or web of trust. A signer chooses the time that a signature claims, so
// [Verify] judges the key at the caller's clock: once a key has expired or been
// revoked, for whatever reason, nothing that it signed counts.
//
// The exported names are a promise: later releases keep them working.
package signing

import (
	"bytes"
	"crypto/dsa" //nolint:staticcheck // named only to be refused
	"crypto/rsa"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"
)

// The reasons to refuse a key or a signature. Test for them with [errors.Is].
var (
	ErrUnknownKey   = errors.New("signed by an unknown key")
	ErrExpired      = errors.New("expired")
	ErrRevoked      = errors.New("revoked")
	ErrWeak         = errors.New("too weak")
	ErrBadSignature = errors.New("bad signature")
	ErrNoKey        = errors.New("no signing key")
)

const (
	maxKeyFile   = 1 << 20
	maxSignature = 64 << 10
	minRSABits   = 2048

	// skew is how far a signer's clock may run ahead of the verifier's.
	skew = 5 * time.Minute
)

// A Format is a kind of key, named as in git's gpg.format.
type Format string

// The formats that can sign and be verified.
const (
	OpenPGP Format = "openpgp"
	SSH     Format = "ssh"
)

// A Key is an OpenPGP certificate or an SSH public key. It is safe for concurrent use.
type Key struct {
	// Exactly one is set.
	pgp *certificate
	ssh *sshKey
}

// ParseKeys reads up to 1 MiB of armored OpenPGP certificates and OpenSSH public
// key lines, and returns at least one key. Blank lines and # comments are skipped.
// Weak, expired and revoked keys parse; [Key.Check] refuses them.
func ParseKeys(data []byte) ([]*Key, error) {
	if len(data) > maxKeyFile {
		return nil, errors.New("the key file is larger than 1 MiB; export one key, without other people's signatures")
	}
	if bytes.IndexByte(data, 0) >= 0 {
		return nil, errors.New("the key file is binary or UTF-16; save it as UTF-8 text, as gpg --armor --output FILE --export does")
	}
	var keys []*Key
	lines := cleanLines(data)
	for i := 0; i < len(lines); i++ {
		var found []*Key
		var err error
		first := i
		switch line := lines[i]; {
		case line == "" || line[0] == '#':
		case strings.HasPrefix(line, "-----BEGIN") && strings.Contains(line, "PRIVATE KEY"), strings.HasPrefix(line, "PuTTY-User-Key-File"):
			err = errors.New("this is a private key, which must stay secret; give its public half (the .pub file, or gpg --armor --export)")
		case line == beginCertificate:
			n := slices.Index(lines[first:], endCertificate)
			if n < 0 {
				err = errors.New("the OpenPGP key is cut off before its END line; export it again")
			} else if found, err = parseCertificates(strings.Join(lines[first:first+n+1], "\n")); err == nil {
				i += n
			}
		default:
			var key *Key
			key, err = parseSSHKey(line)
			found = []*Key{key}
		}
		if err != nil {
			return nil, fmt.Errorf("line %d: %w", i+1, err)
		}
		keys = append(keys, found...)
	}
	if len(keys) == 0 {
		return nil, errors.New("the key file holds no key; " + wantKey)
	}
	return keys, nil
}

const wantKey = "give an SSH .pub file or the output of gpg --armor --export"

// cleanLines splits text into lines, less what editors add around them.
func cleanLines(text []byte) []string {
	lines := strings.Split(string(text), "\n")
	for i, line := range lines {
		lines[i] = strings.TrimSpace(strings.TrimPrefix(line, "\ufeff"))
	}
	return lines
}

// Format returns the kind of key.
func (k *Key) Format() Format {
	if k.ssh != nil {
		return SSH
	}
	return OpenPGP
}

// Fingerprint names the key as gpg or ssh-keygen -l does.
func (k *Key) Fingerprint() string {
	if k.ssh != nil {
		return k.ssh.fingerprint()
	}
	return fingerprint(k.pgp.primary.key)
}

// Marshal returns the key as text that [ParseKeys] reads. A certificate loses
// its photos and other people's certifications, which count for nothing here.
func (k *Key) Marshal() []byte {
	if k.ssh != nil {
		return k.ssh.marshal()
	}
	return k.pgp.marshal()
}

// Check reports why the key cannot sign at now, if it cannot.
func (k *Key) Check(now time.Time) error {
	if k.ssh != nil {
		return k.ssh.check()
	}
	return k.pgp.check(now)
}

// Expires returns when the key stops being able to sign, or zero for never.
func (k *Key) Expires() time.Time {
	if k.ssh != nil {
		return time.Time{}
	}
	return k.pgp.expires()
}

// Shares reports whether one secret could sign for both keys: they have a primary
// key or a signing or authentication subkey in common, in either format.
func (k *Key) Shares(other *Key) bool {
	theirs := other.material()
	return slices.ContainsFunc(k.material(), func(m string) bool { return slices.Contains(theirs, m) })
}

func (k *Key) material() []string {
	if k.ssh != nil {
		return []string{k.ssh.material()}
	}
	return k.pgp.material()
}

// Refreshes reports whether k is old as its owner has brought it up to date: it
// has the same primary key, drops no subkey, user id or revocation, goes back to
// no older self-signature, and adds only what the owner signed. An SSH key
// refreshes only itself.
func (k *Key) Refreshes(old *Key) bool {
	return k.Fingerprint() == old.Fingerprint() && (k.ssh != nil || k.pgp.refreshes(old.pgp))
}

// Verify returns the one of keys that made signature, a detached armored signature
// of at most 64 KiB over exactly message, provided that the key can sign at now.
// If keys holds several copies of a certificate, a revocation in any one counts.
// An error comes with no key.
func Verify(keys []*Key, message, signature []byte, now time.Time) (*Key, error) {
	if len(signature) > maxSignature {
		return nil, fmt.Errorf("%w: it is larger than 64 KiB", ErrBadSignature)
	}
	switch text := strings.TrimSpace(strings.Join(cleanLines(signature), "\n")); {
	case strings.HasPrefix(text, "-----BEGIN SSH SIGNATURE-----"):
		return verifySSH(keys, message, text)
	case strings.HasPrefix(text, "-----BEGIN PGP SIGNATURE-----"):
		return verifyPGP(keys, message, text, now)
	}
	return nil, fmt.Errorf("%w: it is not an armored OpenPGP or SSH signature", ErrBadSignature)
}

// checkStrength refuses the algorithms and sizes that are within reach of forgery.
func checkStrength(name string, public any) error {
	switch public := public.(type) {
	case *dsa.PublicKey:
		return fmt.Errorf("key %s is %w: it is DSA; use an ed25519 key", name, ErrWeak)
	case *rsa.PublicKey:
		if bits := public.N.BitLen(); bits < minRSABits {
			return fmt.Errorf("key %s is %w: RSA needs %d bits and it has %d; use an ed25519 key", name, ErrWeak, minRSABits, bits)
		}
	}
	return nil
}

func date(t time.Time) string { return t.UTC().Format("2006-01-02 15:04 UTC") }
