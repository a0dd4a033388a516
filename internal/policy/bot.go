package policy

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/hiddeco/sshsig"
	"golang.org/x/crypto/ssh"

	"github.com/byleave/byleave/signing"
)

// forgeKeys are the OpenPGP key ids with which GitHub signs whatever anybody
// commits through its site or its API, Dependabot included.
var forgeKeys = []string{"B5690EEEBB952194", "4AEE18F83AFDEB23"}

// A Bot is a name under [BotsDir] with its keys. They sign commits, never grants.
type Bot struct {
	Name string
	Keys []*signing.Key
}

// Bots returns the bots that some entry names and that have a key.
func (p *Policy) Bots() (bots []Bot) {
	var names []string
	for _, e := range p.Protect {
		names = union(names, e.Bots, equal)
	}
	for _, name := range names {
		if keys := keysOf(p.BotFiles, name); len(keys) > 0 {
			bots = append(bots, Bot{Name: name, Keys: keys})
		}
	}
	return bots
}

// Signed reports whether signature is the bot's, over the payload of a commit,
// by a key that can sign at now.
func (b Bot) Signed(payload, signature string, now time.Time) bool {
	sig, err := sshsig.Unarmor([]byte(signature))
	if err != nil {
		_, err := signing.Verify(b.Keys, []byte(payload), []byte(signature), now)
		return err == nil
	}
	// Package signing takes only SSH signatures that were made for byleave.
	listed := slices.ContainsFunc(b.Keys, func(k *signing.Key) bool {
		return k.Fingerprint() == ssh.FingerprintSHA256(sig.PublicKey) && k.Check(now) == nil
	})
	usesSHA1 := sig.Signature.Format == ssh.KeyAlgoRSA
	return listed && !usesSHA1 && sshsig.Verify(strings.NewReader(payload), sig, sig.PublicKey, sig.HashAlgorithm, "git") == nil
}

func (p *Policy) readBot(f File) error {
	if err := checkKeyFile(f, BotsDir); err != nil {
		return err
	}
	if slices.ContainsFunc(keysIn(f), isForgeKey) {
		return errors.New("GitHub signs everybody's web commits with this key, so it is no bot's; remove the file, and use changes or grants.follow")
	}
	p.BotFiles = append(p.BotFiles, f)
	return nil
}

func isForgeKey(k *signing.Key) bool {
	fingerprint := k.Fingerprint()
	return slices.Contains(forgeKeys, fingerprint[len(fingerprint)-16:])
}

// checkBots reports each key that is both a bot's and an approver's.
func (p *Policy) checkBots() {
	for _, bot := range p.BotFiles {
		for _, approver := range p.KeyFiles {
			if overlap(keysIn(bot), keysIn(approver)) {
				p.problem(bot.Path, fmt.Errorf("this key is also in %s, and a bot cannot be an approver; give the bot a key of its own", approver.Path))
			}
		}
	}
}
