package signing

import (
	"bytes"
	"crypto/ecdsa"
	"crypto/ed25519"
	"crypto/rsa"
	"errors"
	"fmt"
	"strings"

	"github.com/hiddeco/sshsig"
	"golang.org/x/crypto/ssh"
)

// namespace keeps a signature made for git, or anything else, from counting here.
const namespace = "byleave"

type sshKey struct {
	public  ssh.PublicKey
	comment string
}

func parseSSHKey(line string) (*Key, error) {
	public, comment, options, _, err := ssh.ParseAuthorizedKey([]byte(line))
	if err != nil {
		return nil, errors.New("this is not a public key, or it is damaged; " + wantKey)
	}
	// Options and certificates carry limits that would not be enforced.
	if len(options) > 0 {
		return nil, fmt.Errorf("options and principals are not supported; start the line at %s", public.Type())
	}
	if _, ok := public.(*ssh.Certificate); ok {
		return nil, errors.New("SSH certificates are not supported; give the key's own .pub file")
	}
	return &Key{ssh: &sshKey{public, comment}}, nil
}

// plainKey returns the key inside an SSH certificate, or else the key itself.
func plainKey(public ssh.PublicKey) ssh.PublicKey {
	if cert, ok := public.(*ssh.Certificate); ok {
		return cert.Key
	}
	return public
}

func (k *sshKey) fingerprint() string { return ssh.FingerprintSHA256(k.public) }

func (k *sshKey) marshal() []byte {
	line := strings.TrimSpace(string(ssh.MarshalAuthorizedKey(k.public))) + " " + k.comment
	return []byte(strings.TrimSpace(line) + "\n")
}

func (k *sshKey) crypto() any {
	if public, ok := k.public.(ssh.CryptoPublicKey); ok {
		return public.CryptoPublicKey()
	}
	return nil
}

func (k *sshKey) check() error { return checkStrength(k.fingerprint(), k.crypto()) }

// material identifies the secret behind the key, as [part.material] does for OpenPGP.
func (k *sshKey) material() string {
	switch public := k.crypto().(type) {
	case *rsa.PublicKey:
		return string(public.N.Bytes())
	case ed25519.PublicKey:
		return string(public)
	case *ecdsa.PublicKey:
		if point, err := public.Bytes(); err == nil {
			return string(point)
		}
	}
	return k.fingerprint()
}

func verifySSH(keys []*Key, message []byte, armored string) (*Key, error) {
	sig, err := sshsig.Unarmor([]byte(armored))
	if err != nil {
		return nil, fmt.Errorf("%w: the SSH signature is damaged or of an unsupported kind", ErrBadSignature)
	}
	sig.PublicKey = plainKey(sig.PublicKey)
	signer := sig.PublicKey.Marshal()
	for _, k := range keys {
		if k.ssh == nil || !bytes.Equal(k.ssh.public.Marshal(), signer) {
			continue
		}
		if err := k.ssh.check(); err != nil {
			return nil, err
		}
		switch {
		case sig.Namespace != namespace:
			return nil, fmt.Errorf("%w: it was made for the namespace %.40q, not %q", ErrBadSignature, sig.Namespace, namespace)
		case sig.Signature.Format == ssh.KeyAlgoRSA:
			return nil, fmt.Errorf("the signature is %w: it uses SHA-1", ErrWeak)
		case sshsig.Verify(bytes.NewReader(message), sig, k.ssh.public, sig.HashAlgorithm, namespace) != nil:
			return nil, mismatch(k)
		}
		return k, nil
	}
	return nil, fmt.Errorf("%w, %s", ErrUnknownKey, ssh.FingerprintSHA256(sig.PublicKey))
}

func mismatch(k *Key) error {
	return fmt.Errorf("%w: key %s did not sign this text, or it was altered since", ErrBadSignature, k.Fingerprint())
}
