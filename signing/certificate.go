package signing

import (
	"bytes"
	"crypto/rsa"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/ProtonMail/go-crypto/openpgp/armor"
	"github.com/ProtonMail/go-crypto/openpgp/ecdsa"
	"github.com/ProtonMail/go-crypto/openpgp/ed25519"
	"github.com/ProtonMail/go-crypto/openpgp/eddsa"
	"github.com/ProtonMail/go-crypto/openpgp/packet"
)

const (
	certificateArmor = "PGP PUBLIC KEY BLOCK"
	beginCertificate = "-----BEGIN " + certificateArmor + "-----"
	endCertificate   = "-----END " + certificateArmor + "-----"
)

// Packet tags, from RFC 9580 section 5.
const (
	tagSignature     = 2
	tagSecretKey     = 5
	tagPublicKey     = 6
	tagSecretSubkey  = 7
	tagUserID        = 13
	tagPublicSubkey  = 14
	tagUserAttribute = 17
)

// A certificate is an OpenPGP primary key with its user ids and subkeys.
//
// It is kept as packets, not as the library's Entity, for two reasons. Parsing
// verifies nothing, so only the key that signed costs any arithmetic. And
// comparing two copies needs every packet, also those that an Entity drops.
type certificate struct {
	primary *part
	parts   []*part // the primary key first
}

// A part is a key, user id or photo, with the signatures that follow it.
type part struct {
	raw  *packet.OpaquePacket
	key  *packet.PublicKey // nil unless it is a key of a known algorithm
	sigs []claim
}

// A claim is a signature on a part, not yet verified.
type claim struct {
	raw  *packet.OpaquePacket
	self *packet.Signature // nil unless it is readable and names the primary key as its issuer
}

func parseCertificates(armored string) ([]*Key, error) {
	damaged := errors.New("the OpenPGP key is damaged or of an unsupported kind; export it again with gpg --armor --export")
	packets, err := readPackets(armored)
	if errors.Is(err, errTooManyPackets) {
		return nil, err
	} else if err != nil || len(packets) == 0 {
		return nil, damaged
	}
	var keys []*Key
	var c *certificate
	var last *part
	for _, raw := range packets {
		if raw.Tag == tagSecretKey || raw.Tag == tagSecretSubkey {
			return nil, errors.New("this block holds a private key, which must stay secret; give the output of gpg --armor --export")
		}
		if raw.Tag == tagPublicKey {
			c = new(certificate)
			keys = append(keys, &Key{pgp: c})
		}
		if c == nil {
			return nil, errors.New("the block does not start with a key; if it is a revocation, import it with gpg and export the whole key")
		}
		switch raw.Tag {
		case tagPublicKey, tagPublicSubkey, tagUserID, tagUserAttribute:
			last = c.add(raw)
			if c.primary.key == nil {
				return nil, damaged
			}
		case tagSignature:
			cl := claim{raw: raw}
			if sig := parsePacket[packet.Signature](raw); sig != nil && sig.CheckKeyIdOrFingerprint(c.primary.key) {
				cl.self = sig
			}
			// A revocation appended to an export belongs to the primary key all the same.
			if cl.kind() == packet.SigTypeKeyRevocation {
				c.primary.sigs = append(c.primary.sigs, cl)
			} else {
				last.sigs = append(last.sigs, cl)
			}
		}
	}
	return keys, nil
}

// maxPackets bounds the signatures that one block can ask to have verified.
const maxPackets = 4096

func readPackets(armored string) ([]*packet.OpaquePacket, error) {
	block, err := armor.Decode(strings.NewReader(armored))
	if err != nil {
		return nil, err
	}
	var packets []*packet.OpaquePacket
	for r := packet.NewOpaqueReader(block.Body); len(packets) <= maxPackets; {
		raw, err := r.Next()
		if errors.Is(err, io.EOF) {
			return packets, nil
		} else if err != nil {
			return nil, err
		}
		packets = append(packets, raw)
	}
	return nil, errTooManyPackets
}

var errTooManyPackets = errors.New("the OpenPGP key has more than 4096 packets; export it with --export-options export-minimal")

// parsePacket returns nil if raw is not a readable T.
func parsePacket[T any](raw *packet.OpaquePacket) *T {
	parsed, err := raw.Parse()
	if err != nil {
		return nil
	}
	p, _ := any(parsed).(*T)
	return p
}

// add returns the part for raw. A repeated packet gets the same part, so that a
// second copy of a subkey cannot shed the first one's revocation.
func (c *certificate) add(raw *packet.OpaquePacket) *part {
	p := &part{raw: raw}
	if raw.Tag == tagPublicKey || raw.Tag == tagPublicSubkey {
		p.key = parsePacket[packet.PublicKey](raw)
	}
	if same := c.find(p); same != nil {
		return same
	}
	c.parts = append(c.parts, p)
	c.primary = c.parts[0]
	return p
}

// find returns c's copy of a part, or nil.
func (c *certificate) find(p *part) *part {
	for _, q := range c.parts {
		if samePacket(q.raw, p.raw) {
			return q
		}
	}
	return nil
}

func samePacket(a, b *packet.OpaquePacket) bool {
	return a.Tag == b.Tag && bytes.Equal(a.Contents, b.Contents)
}

func (p *part) has(cl claim) bool {
	return slices.ContainsFunc(p.sigs, func(own claim) bool { return samePacket(own.raw, cl.raw) })
}

// kind reads the signature's type from its bytes, so that a revocation is seen
// even if the library cannot parse the rest of it.
func (cl claim) kind() packet.SignatureType {
	switch b := cl.raw.Contents; {
	case len(b) < 3:
		return packet.SigTypeBinary
	case b[0] < 4:
		return packet.SignatureType(b[2])
	default:
		return packet.SignatureType(b[1])
	}
}

// revokesKey does not ask who signed: a designated revoker's key is not at hand,
// the certificate comes from a trusted place, and to miss one is the worse mistake.
func (cl claim) revokesKey() bool {
	return cl.kind() == packet.SigTypeKeyRevocation || cl.kind() == packet.SigTypeSubkeyRevocation
}

func (c *certificate) marshal() []byte {
	// Writing to a buffer cannot fail.
	var buf bytes.Buffer
	w, _ := armor.Encode(&buf, certificateArmor, nil)
	for _, p := range c.parts {
		if p.raw.Tag == tagUserAttribute {
			continue
		}
		_ = p.raw.Serialize(w)
		for _, cl := range p.sigs {
			if cl.self != nil || cl.revokesKey() {
				_ = cl.raw.Serialize(w)
			}
		}
	}
	_ = w.Close()
	return append(buf.Bytes(), '\n')
}

// material lists the secrets that could sign for the certificate's owner. That
// includes authentication subkeys, which gpg-agent serves as SSH keys.
func (c *certificate) material() []string {
	var all []string
	for _, p := range c.parts {
		if p == c.primary || p.maySign() {
			all = append(all, p.material())
		}
	}
	return all
}

func (p *part) maySign() bool {
	return p.key != nil && slices.ContainsFunc(p.sigs, func(cl claim) bool {
		return cl.self != nil && (cl.self.FlagSign || cl.self.FlagAuthenticate)
	})
}

// material identifies the secret behind a key. A fingerprint would not do: it
// changes with the key's stated time of creation.
func (p *part) material() string {
	switch public := p.key.PublicKey.(type) {
	case *rsa.PublicKey:
		return string(public.N.Bytes())
	case *eddsa.PublicKey:
		return string(public.X)
	case *ed25519.PublicKey:
		return string(public.Point)
	case *ecdsa.PublicKey:
		return string(public.MarshalPoint())
	}
	const versionAndTime = 5
	return string(p.raw.Contents[versionAndTime:])
}

func fingerprint(key *packet.PublicKey) string { return fmt.Sprintf("%X", key.Fingerprint) }
