package signing

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"io"
	"os"
	"os/exec"
	"slices"
	"strings"
	"time"
)

// Settings say how git would sign.
type Settings struct {
	Format            string // gpg.format; empty means openpgp
	Key               string // user.signingkey
	Program           string // empty means gpg or ssh-keygen
	DefaultKeyCommand string // prints an SSH key, if Key is empty
	Identity          string // "Name <email>"; finds an OpenPGP key, if Key is empty

	Env []string // the programs' environment; nil means this process's
	Dir string   // their working directory, where a relative key path starts
}

// FromGit reads Settings from git's configuration. It asks get for keys in lower
// case, and takes "" for unset.
func FromGit(get func(key string) string) Settings {
	s := Settings{Format: get("gpg.format"), Key: get("user.signingkey")}
	if Format(s.Format) == SSH {
		s.Program = get("gpg.ssh.program")
		s.DefaultKeyCommand = get("gpg.ssh.defaultkeycommand")
	} else {
		s.Program = cmp.Or(get("gpg.openpgp.program"), get("gpg.program"))
	}
	if email := get("user.email"); email != "" {
		s.Identity = strings.TrimSpace(get("user.name") + " <" + email + ">")
	}
	return s
}

// A signer is a key and the program that holds its secret half.
type signer interface {
	sign(ctx context.Context, message []byte) ([]byte, error)
	publicKey(ctx context.Context) (*Key, error)
	unattended(ctx context.Context) (bool, error)
}

func (s Settings) signer(ctx context.Context) (signer, error) {
	switch Format(s.Format) {
	case "", OpenPGP:
		s.Program = s.expandHome(cmp.Or(s.Program, "gpg"))
		return newGPG(ctx, s)
	case SSH:
		s.Program = s.expandHome(cmp.Or(s.Program, "ssh-keygen"))
		return newKeygen(ctx, s)
	}
	return nil, fmt.Errorf("git's gpg.format is %q, but only openpgp and ssh signatures can be verified; %s", s.Format, setKey)
}

const setKey = "to sign with an SSH key, run: git config gpg.format ssh && git config user.signingkey ~/.ssh/id_ed25519.pub"

// Sign returns a detached armored signature over exactly message. The program may
// ask for a passphrase or a touch. With no key set up, the error is [ErrNoKey].
func (s Settings) Sign(ctx context.Context, message []byte) ([]byte, error) {
	signer, err := s.signer(ctx)
	if err != nil {
		return nil, err
	}
	signature, err := signer.sign(ctx, message)
	// The programs end lines with CRLF on Windows.
	return bytes.ReplaceAll(signature, []byte("\r"), nil), err
}

// PublicKey returns the public half of the key that Sign would use. It never prompts.
func (s Settings) PublicKey(ctx context.Context) (*Key, error) {
	signer, err := s.signer(ctx)
	if err != nil {
		return nil, err
	}
	return signer.publicKey(ctx)
}

// Unattended reports whether any program of this user could sign right now with no
// passphrase or touch. It never prompts, so it takes a hardware key to need a
// person, and a key loaded in ssh-agent to need none.
func (s Settings) Unattended(ctx context.Context) (bool, error) {
	signer, err := s.signer(ctx)
	if err != nil {
		return false, err
	}
	return signer.unattended(ctx)
}

// run returns what a program printed. On failure the error holds its complaint.
func (s Settings) run(ctx context.Context, stdin io.Reader, program string, args ...string) ([]byte, error) {
	var stderr strings.Builder
	cmd := exec.CommandContext(ctx, program, args...)
	cmd.Dir = s.Dir
	cmd.Env = s.Env
	cmd.Stdin = stdin
	cmd.Stderr = &stderr
	cmd.WaitDelay = time.Second // an agent that the program started may keep its pipes open
	out, err := cmd.Output()
	if err == nil || cmd.ProcessState != nil && cmd.ProcessState.Success() {
		return out, nil
	}
	err = fmt.Errorf("%s: %w", program, cmp.Or(ctx.Err(), err))
	for _, line := range cleanLines([]byte(stderr.String())) {
		if line != "" && !strings.HasPrefix(line, "[GNUPG:]") {
			err = fmt.Errorf("%w; %s", err, line)
		}
	}
	return nil, err
}

// expandHome replaces a leading "~/", as git does in settings that name a file.
func (s Settings) expandHome(path string) string {
	rest, ok := strings.CutPrefix(path, "~/")
	if !ok {
		return path
	}
	for _, entry := range slices.Backward(s.Env) {
		if home, ok := strings.CutPrefix(entry, "HOME="); ok {
			return home + "/" + rest
		}
	}
	if home, err := os.UserHomeDir(); err == nil {
		return home + "/" + rest
	}
	return path
}
