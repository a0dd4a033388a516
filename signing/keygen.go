package signing

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"unicode"

	"golang.org/x/crypto/ssh"
)

// keygen signs with an SSH key, through ssh-keygen.
type keygen struct {
	Settings

	// Exactly one is set.
	literal string // a public key whose secret is in ssh-agent
	path    string // a public or a private key's file
}

func newKeygen(ctx context.Context, s Settings) (signer, error) {
	key := s.Key
	if key == "" && s.DefaultKeyCommand != "" {
		argv := splitCommand(s.DefaultKeyCommand)
		out, err := s.run(ctx, nil, argv[0], argv[1:]...)
		if err != nil {
			return nil, fmt.Errorf("%w: git's gpg.ssh.defaultKeyCommand failed: %w", ErrNoKey, err)
		}
		key = cleanLines(out)[0]
		if key != "" && !strings.HasPrefix(key, "key::") {
			key = "key::" + key
		}
	}
	if key == "" {
		return nil, fmt.Errorf("%w: git's user.signingkey is not set; %s", ErrNoKey, setKey)
	}
	if literal, ok := strings.CutPrefix(key, "key::"); ok || strings.HasPrefix(key, "ssh-") {
		return keygen{Settings: s, literal: literal}, nil
	}
	path := s.expandHome(key)
	if !filepath.IsAbs(path) {
		path = filepath.Join(s.Dir, path)
	}
	path, err := filepath.Abs(path)
	return keygen{Settings: s, path: path}, err
}

// splitCommand splits at least one word as git does here: by quotes and
// backslashes, with no shell and so no expansion.
func splitCommand(command string) []string {
	words := []string{""}
	var quote rune
	var escaped, gap bool
	for _, r := range strings.TrimSpace(command) {
		if !escaped && quote == 0 && unicode.IsSpace(r) {
			gap = true
			continue
		}
		if gap {
			words = append(words, "")
			gap = false
		}
		switch {
		case !escaped && r == '\\' && quote != '\'':
			escaped = true
		case !escaped && quote == 0 && (r == '"' || r == '\''):
			quote = r
		case !escaped && r == quote:
			quote = 0
		default:
			words[len(words)-1] += string(r)
			escaped = false
		}
	}
	return words
}

// sign goes through files, as git does, since stand-ins for ssh-keygen expect that.
func (k keygen) sign(ctx context.Context, message []byte) ([]byte, error) {
	dir, err := os.MkdirTemp("", "byleave-sign")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(dir)

	file := filepath.Join(dir, "message")
	args := []string{"-Y", "sign", "-n", namespace, "-f", k.path, file}
	err = os.WriteFile(file, message, 0o600)
	if k.literal != "" {
		public := filepath.Join(dir, "key.pub")
		args = []string{"-Y", "sign", "-n", namespace, "-f", public, "-U", file}
		err = errors.Join(err, os.WriteFile(public, []byte(k.literal+"\n"), 0o600))
	}
	if err != nil {
		return nil, err
	}

	// ssh-keygen prefers a graphical prompt unless its input is the terminal.
	var stdin io.Reader
	if tty, err := os.Open("/dev/tty"); err == nil {
		defer tty.Close()
		stdin = tty
	}
	if _, err := k.run(ctx, stdin, k.Program, args...); err != nil {
		return nil, fmt.Errorf("cannot sign: %w (check git's user.signingkey, or load the key with ssh-add)", err)
	}
	signature, err := os.ReadFile(file + ".sig")
	if err != nil {
		return nil, fmt.Errorf("%s wrote no signature; check git's gpg.ssh.program", k.Program)
	}
	return signature, nil
}

func (k keygen) publicKey(context.Context) (*Key, error) {
	text := []byte(k.literal)
	if k.path != "" {
		var err error
		if text, err = os.ReadFile(k.path); err != nil {
			return nil, fmt.Errorf("cannot read the key that git's user.signingkey names: %w", err)
		}
	}
	if public, comment, _, _, err := ssh.ParseAuthorizedKey(text); err == nil {
		return &Key{ssh: &sshKey{plainKey(public), comment}}, nil
	}
	// A private key is asked first, in case the .pub file beside it is stale.
	var own ssh.PublicKey
	var locked *ssh.PassphraseMissingError
	if private, err := ssh.ParsePrivateKey(text); err == nil {
		own = private.PublicKey()
	} else if errors.As(err, &locked) {
		own = locked.PublicKey
	}
	if k.path != "" {
		text, _ = os.ReadFile(k.path + ".pub")
		if keys, err := ParseKeys(text); err == nil && (own == nil || keys[0].Fingerprint() == ssh.FingerprintSHA256(own)) {
			return keys[0], nil
		}
	}
	if own == nil {
		return nil, errors.New("git's user.signingkey gives no SSH public key; set it to the path of the key's .pub file")
	}
	return &Key{ssh: &sshKey{public: own}}, nil
}

// unattended looks instead of trying, since an agent would ask its own questions.
func (k keygen) unattended(ctx context.Context) (bool, error) {
	key, err := k.publicKey(ctx)
	if err != nil || key.ssh == nil || strings.HasPrefix(key.ssh.public.Type(), "sk-") {
		return false, err
	}
	if text, err := os.ReadFile(strings.TrimSuffix(strings.TrimSuffix(k.path, "-cert.pub"), ".pub")); err == nil {
		if _, err := ssh.ParsePrivateKey(text); err == nil {
			return true, nil
		}
	}
	loaded, _ := k.run(ctx, nil, "ssh-add", "-L") // it fails when there is no agent, or an empty one
	return bytes.Contains(loaded, bytes.TrimSpace(ssh.MarshalAuthorizedKey(key.ssh.public))), ctx.Err()
}
