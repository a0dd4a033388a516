package signing

import (
	"crypto"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/ProtonMail/go-crypto/openpgp/packet"
)

// selfSigned reports whether the primary key really made cl, about p.
func (c *certificate) selfSigned(p *part, cl claim) bool {
	primary := c.primary.key
	sig := cl.self
	if sig == nil {
		return false
	}
	switch sig.SigType {
	case packet.SigTypeDirectSignature:
		return p == c.primary && primary.VerifyDirectKeySignature(sig) == nil
	case packet.SigTypeKeyRevocation:
		return primary.VerifyRevocationSignature(sig) == nil
	case packet.SigTypeSubkeyBinding:
		// For a signing subkey this also verifies that the subkey signed back.
		return p != c.primary && p.key != nil && primary.VerifyKeySignature(p.key, sig) == nil
	case packet.SigTypeSubkeyRevocation:
		return p != c.primary && p.key != nil && primary.VerifySubkeyRevocationSignature(sig, p.key) == nil
	case packet.SigTypeGenericCert, packet.SigTypePersonaCert, packet.SigTypeCasualCert,
		packet.SigTypePositiveCert, packet.SigTypeCertificationRevocation:
		return p.raw.Tag == tagUserID && primary.VerifyUserIdSignature(string(p.raw.Contents), primary, sig) == nil
	}
	return false
}

// latest returns the self-signature in force on p, or nil. For a user id it may
// be a revocation, which wins a tie.
func (c *certificate) latest(p *part) *packet.Signature {
	var latest *packet.Signature
	for _, cl := range slices.Backward(p.sigs) {
		if cl.self == nil || cl.revokesKey() {
			continue
		}
		newer := latest == nil || cl.self.CreationTime.After(latest.CreationTime) ||
			cl.self.CreationTime.Equal(latest.CreationTime) && revokesUserID(cl.self)
		if newer && c.selfSigned(p, cl) {
			latest = cl.self
		}
	}
	return latest
}

func revokesUserID(sig *packet.Signature) bool {
	return sig != nil && sig.SigType == packet.SigTypeCertificationRevocation
}

// binding returns the self-signature that states a key's uses and lifetime, or
// nil. Before version 6, those of a primary key are on its user ids.
func (c *certificate) binding(p *part) *packet.Signature {
	var newest *packet.Signature
	if p == c.primary && p.key.Version < 6 {
		for _, id := range c.parts {
			if id.raw.Tag != tagUserID {
				continue
			}
			if sig := c.latest(id); sig != nil && !revokesUserID(sig) && (newest == nil || sig.CreationTime.After(newest.CreationTime)) {
				newest = sig
			}
		}
	}
	if newest == nil {
		return c.latest(p)
	}
	return newest
}

func (p *part) revoked() bool { return slices.ContainsFunc(p.sigs, claim.revokesKey) }

// errCannotSign is the reason that any other reason is more useful than.
var errCannotSign = errors.New("is not a signing key")

// term returns when p, a key, stops being able to sign (zero for never), or the
// reason that it cannot sign at any time.
func (c *certificate) term(p *part) (time.Time, error) {
	name := fingerprint(c.primary.key)
	if c.primary.revoked() {
		return time.Time{}, fmt.Errorf("key %s is %w", name, ErrRevoked)
	}
	if err := checkStrength(name, c.primary.key.PublicKey); err != nil {
		return time.Time{}, err
	}
	binding := c.binding(c.primary)
	if binding == nil {
		return time.Time{}, fmt.Errorf("%w: key %s has no valid self-signature; export it again", ErrBadSignature, name)
	}
	end := expiry(c.primary.key, binding)
	// Only a primary key may leave its uses unstated: a subkey's flag is what demands that it sign back.
	signs := binding.FlagSign || !binding.FlagsValid
	if p != c.primary {
		binding = c.binding(p)
		signs = binding != nil && binding.FlagSign
		name = c.name(p)
	}
	switch {
	case !signs:
		return time.Time{}, fmt.Errorf("key %s %w", name, errCannotSign)
	case p.revoked():
		return time.Time{}, fmt.Errorf("key %s is %w", name, ErrRevoked)
	}
	return earlier(end, expiry(p.key, binding)), checkStrength(name, p.key.PublicKey)
}

func (c *certificate) name(p *part) string {
	if p == c.primary {
		return fingerprint(p.key)
	}
	return fmt.Sprintf("%s (subkey %s)", fingerprint(c.primary.key), p.key.KeyIdString())
}

// expiry returns when key or its binding runs out, or zero for never.
func expiry(key *packet.PublicKey, binding *packet.Signature) time.Time {
	return earlier(after(key.CreationTime, binding.KeyLifetimeSecs), after(binding.CreationTime, binding.SigLifetimeSecs))
}

func after(start time.Time, seconds *uint32) time.Time {
	if seconds == nil || *seconds == 0 {
		return time.Time{}
	}
	return start.Add(time.Duration(*seconds) * time.Second)
}

// earlier takes the zero time for never.
func earlier(a, b time.Time) time.Time {
	if a.IsZero() || !b.IsZero() && b.Before(a) {
		return b
	}
	return a
}

func passed(end, now time.Time) bool { return !end.IsZero() && !now.Before(end) }

// checkPart reports why p, a key, cannot sign at now.
func (c *certificate) checkPart(p *part, now time.Time) error {
	switch end, err := c.term(p); {
	case err != nil:
		return err
	case passed(end, now):
		return fmt.Errorf("key %s %w on %s", c.name(p), ErrExpired, date(end))
	case p.key.CreationTime.After(now.Add(skew)):
		return fmt.Errorf("key %s is not valid until %s; check the clock", c.name(p), date(p.key.CreationTime))
	}
	return nil
}

// check passes if any key can sign, and otherwise gives the last signing key's reason.
func (c *certificate) check(now time.Time) error {
	var reason error
	for _, p := range c.parts {
		if p.key == nil {
			continue
		}
		err := c.checkPart(p, now)
		if err == nil {
			return nil
		}
		if reason == nil || !errors.Is(err, errCannotSign) {
			reason = err
		}
	}
	return reason
}

func (c *certificate) expires() time.Time {
	var last time.Time
	for _, p := range c.parts {
		if p.key == nil {
			continue
		}
		switch end, err := c.term(p); {
		case err != nil:
		case end.IsZero():
			return end
		case end.After(last):
			last = end
		}
	}
	return last
}

// refreshes is [Key.Refreshes] for two copies of one certificate. A superseded
// self-signature may go, since gpg replaces it when the expiry is extended.
func (c *certificate) refreshes(old *certificate) bool {
	for _, was := range old.parts {
		if was.raw.Tag == tagUserAttribute {
			continue
		}
		// A subkey that lost its uses would no longer show that two names are one person.
		p := c.find(was)
		if p == nil || was.maySign() && p != c.primary && !p.maySign() || slices.ContainsFunc(was.sigs, func(cl claim) bool {
			return (cl.revokesKey() || revokesUserID(cl.self)) && !p.has(cl)
		}) {
			return false
		}
		before := old.latest(was)
		now := c.latest(p)
		if before != nil && (now == nil || now.CreationTime.Before(before.CreationTime) || revokesUserID(before) && !revokesUserID(now)) {
			return false
		}
	}
	for _, p := range c.parts {
		was := old.find(p)
		if was == nil {
			if len(p.sigs) == 0 {
				return false
			}
			was = new(part)
		}
		if slices.ContainsFunc(p.sigs, func(cl claim) bool { return !was.has(cl) && !c.selfSigned(p, cl) }) {
			return false
		}
		// Anyone can list another person's public key as an authentication subkey,
		// and would then share a key with them. Only signing back proves possession.
		if p != c.primary && p.maySign() && !was.maySign() {
			if binding := c.binding(p); binding == nil || !binding.FlagSign {
				return false
			}
		}
	}
	return true
}

func verifyPGP(keys []*Key, message []byte, armored string, now time.Time) (*Key, error) {
	sig, err := parseSignature(armored, now)
	if err != nil {
		return nil, err
	}
	reason := fmt.Errorf("%w, %016X", ErrUnknownKey, *sig.IssuerKeyId)
	for _, k := range keys {
		if k.pgp == nil {
			continue
		}
		for _, p := range k.pgp.parts {
			if p.key == nil || !sig.CheckKeyIdOrFingerprint(p.key) {
				continue
			}
			err := verifyPart(k, p, message, sig, now)
			if revokedIn(keys, k.pgp, p) {
				err = fmt.Errorf("key %s is %w", k.pgp.name(p), ErrRevoked)
			}
			if err == nil {
				return k, nil
			}
			reason = err
		}
	}
	return nil, reason
}

// revokedIn reports whether any copy of c among keys revokes it or its key p.
func revokedIn(keys []*Key, c *certificate, p *part) bool {
	return slices.ContainsFunc(keys, func(k *Key) bool {
		if k.pgp == nil || !samePacket(k.pgp.primary.raw, c.primary.raw) {
			return false
		}
		same := k.pgp.find(p)
		return k.pgp.primary.revoked() || same != nil && same.revoked()
	})
}

func verifyPart(k *Key, p *part, message []byte, sig *packet.Signature, now time.Time) error {
	if err := k.pgp.checkPart(p, now); errors.Is(err, errCannotSign) {
		return fmt.Errorf("%w: %w", ErrBadSignature, err)
	} else if err != nil {
		return err
	}
	if sig.CreationTime.Before(p.key.CreationTime) {
		return fmt.Errorf("%w: it is dated %s, before its key was made", ErrBadSignature, date(sig.CreationTime))
	}
	hash, err := sig.PrepareVerify()
	if err != nil {
		return fmt.Errorf("%w: %w", ErrBadSignature, err)
	}
	hash.Write(message)
	if sig.Version != p.key.Version || p.key.VerifySignature(hash, sig) != nil {
		return mismatch(k)
	}
	return nil
}

// parseSignature reads a signature and applies the checks that need no key.
func parseSignature(armored string, now time.Time) (*packet.Signature, error) {
	var sig *packet.Signature
	if packets, err := readPackets(armored); err == nil && len(packets) == 1 && packets[0].Tag == tagSignature {
		sig = parsePacket[packet.Signature](packets[0])
	}
	if sig == nil || sig.IssuerKeyId == nil {
		return nil, fmt.Errorf("%w: it is not exactly one OpenPGP signature of a supported kind", ErrBadSignature)
	}
	switch end := after(sig.CreationTime, sig.SigLifetimeSecs); {
	case sig.SigType != packet.SigTypeBinary:
		// Text mode ignores line endings, so one signature would fit several texts.
		return nil, fmt.Errorf("%w: it is not over the exact bytes; sign without gpg's textmode", ErrBadSignature)
	case sig.Hash == crypto.SHA1 || sig.Hash == crypto.MD5 || sig.Hash == crypto.RIPEMD160:
		return nil, fmt.Errorf("the signature is %w: it uses %v; set digest-algo SHA256 in gpg.conf", ErrWeak, sig.Hash)
	case slices.ContainsFunc(sig.Notations, func(n *packet.Notation) bool { return n.IsCritical }):
		return nil, fmt.Errorf("%w: it has a critical notation", ErrBadSignature)
	case sig.CreationTime.After(now.Add(skew)):
		return nil, fmt.Errorf("%w: it is dated %s, in the future; check the clocks", ErrBadSignature, date(sig.CreationTime))
	case passed(end, now):
		return nil, fmt.Errorf("the signature %w on %s", ErrExpired, date(end))
	}
	return sig, nil
}
