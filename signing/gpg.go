package signing

import (
	"bytes"
	"context"
	"fmt"
	"strings"
)

// gpg signs with an OpenPGP key.
type gpg struct{ Settings }

func newGPG(ctx context.Context, s Settings) (signer, error) {
	g := gpg{s}
	if g.Key != "" {
		return g, nil
	}
	// Git falls back on the committer's identity, which few people have a key for.
	g.Key = g.Identity
	if g.Key != "" {
		if _, err := g.secretKey(ctx); err == nil || ctx.Err() != nil {
			return g, err
		}
	}
	return nil, fmt.Errorf("%w: git's user.signingkey is not set; %s", ErrNoKey, setKey)
}

func (g gpg) sign(ctx context.Context, message []byte) ([]byte, error) {
	signature, err := g.signWith(ctx, message)
	if err != nil {
		return nil, fmt.Errorf("cannot sign with %s: %w (if gpg could not ask for the passphrase, run: export GPG_TTY=$(tty))", g.Key, err)
	}
	return signature, nil
}

// signWith passes git's own arguments last, and overrides a textmode in gpg.conf.
func (g gpg) signWith(ctx context.Context, message []byte, flags ...string) ([]byte, error) {
	args := append(flags, "--no-textmode", "--status-fd=2", "-bsau", g.Key)
	signature, err := g.run(ctx, bytes.NewReader(message), g.Program, args...)
	if err == nil && !bytes.HasPrefix(signature, []byte("-----BEGIN PGP SIGNATURE-----")) {
		return nil, fmt.Errorf("%s printed no signature; check git's gpg.program", g.Program)
	}
	return signature, err
}

// A secretKey is one certificate in gpg's list of secret keys.
type secretKey struct {
	fingerprint string
	usable      bool // some key of it can sign now
	onCard      bool // a signing key of it is on a smartcard
}

// secretKey finds the certificate that gpg would sign with: the first usable match.
func (g gpg) secretKey(ctx context.Context) (secretKey, error) {
	out, err := g.run(ctx, nil, g.Program, "--batch", "--with-colons", "--list-secret-keys", "--", g.Key)
	if err != nil {
		return secretKey{}, fmt.Errorf("cannot find the secret key %s: %w; check git's user.signingkey against gpg -K", g.Key, err)
	}
	// The columns are described in GnuPG's doc/DETAILS.
	const kind, id, uses, token = 0, 9, 11, 14
	var found []secretKey
	for _, line := range cleanLines(out) {
		column := append(strings.Split(line, ":"), make([]string, token)...)
		if column[kind] == "sec" {
			found = append(found, secretKey{usable: strings.Contains(column[uses], "S")})
		}
		if len(found) == 0 {
			continue
		}
		switch key := &found[len(found)-1]; {
		case column[kind] == "fpr" && key.fingerprint == "":
			key.fingerprint = column[id]
		case strings.Contains(column[uses], "s") && len(column[token]) > 1:
			key.onCard = true
		}
	}
	for _, key := range found {
		if key.usable {
			return key, nil
		}
	}
	if len(found) == 0 {
		return secretKey{}, fmt.Errorf("%s lists no secret key %s; check git's user.signingkey against gpg -K", g.Program, g.Key)
	}
	return found[0], nil
}

func (g gpg) publicKey(ctx context.Context) (*Key, error) {
	secret, err := g.secretKey(ctx)
	if err != nil {
		return nil, err
	}
	// Not export-minimal: that drops expired subkeys, and the result would be no refresh.
	out, err := g.run(ctx, nil, g.Program, "--batch", "--armor", "--export", secret.fingerprint)
	if err != nil {
		return nil, err
	}
	keys, err := ParseKeys(out)
	if err != nil {
		return nil, fmt.Errorf("gpg's export of %s: %w", secret.fingerprint, err)
	}
	// Leave out other people's certifications, so that the key equals its saved form.
	if keys, err = ParseKeys(keys[0].Marshal()); err != nil {
		return nil, err
	}
	return keys[0], nil
}

func (g gpg) unattended(ctx context.Context) (bool, error) {
	// A card would wait for its touch, whatever the pinentry mode.
	secret, err := g.secretKey(ctx)
	if err != nil || secret.onCard {
		return false, err
	}
	_, err = g.signWith(ctx, nil, "--batch", "--pinentry-mode=error")
	return err == nil, ctx.Err()
}
