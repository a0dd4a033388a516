package signing

import (
	"bytes"
	"strings"
	"testing"
	"time"

	"github.com/byleave/byleave/internal/sandbox"
)

func TestParseKeys(t *testing.T) {
	t.Parallel()
	b := sandbox.New(t)
	ana := b.PGPKey("ana")
	bo := b.SSHKey("bo")
	b.PGPKey("cy")
	pgp := string(ana.Public)
	ssh := string(bo.Public)

	saved := "\ufeff# the team\n\n" + b.Run("", "gpg", "--armor", "--export") + "  \n\n  " + ssh
	keys, err := ParseKeys([]byte(strings.ReplaceAll(saved, "\n", "\r\n")))
	if err != nil || len(keys) != 3 {
		t.Fatalf("%d keys, %v", len(keys), err)
	}
	if keys[0].Fingerprint() != ana.SigningKey || keys[0].Format() != OpenPGP || keys[0].Shares(keys[1]) ||
		keys[2].Format() != SSH || string(keys[2].Marshal()) != ssh {
		t.Errorf("read %s, %s and %s", keys[0].Fingerprint(), keys[1].Fingerprint(), keys[2].Marshal())
	}

	secret := b.Run("", "gpg", "--armor", "--export-secret-keys")
	for _, test := range [][2]string{
		{"# nothing\n", "no key"},
		{ssh + "hello", "line 2: this is not a public key"},
		{secret, "private key"},
		{strings.ReplaceAll(secret, "PRIVATE", "PUBLIC"), "private key"},
		{b.Run("", "cat", bo.SigningKey), "private key"},
		{b.Run("", "gpg", "--export"), "binary"},
		{"\xff\xfes\x00s\x00h\x00", "UTF-16"},
		{pgp[:len(pgp)/2], "cut off"},
		{pgp[:len(pgp)/2] + "\n" + endCertificate, "damaged"},
		{"cert-authority " + ssh, "options"},
		{strings.Repeat(ssh, maxKeyFile/len(ssh)+1), "1 MiB"},
	} {
		if _, err := ParseKeys([]byte(test[0])); err == nil || !strings.Contains(err.Error(), test[1]) {
			t.Errorf("%.40q: %v, want %q", test[0], err, test[1])
		}
	}
}

// samples returns a key of each format, and its signature over message.
func samples(t testing.TB) (keys []*Key, sigs [][]byte) {
	b := sandbox.New(t)
	for _, made := range []sandbox.Key{b.PGPKey("ana"), b.SSHKey("bo")} {
		key, sig := roundTrip(t, settings(b, made))
		keys = append(keys, key)
		sigs = append(sigs, sig)
	}
	return keys, sigs
}

func FuzzParseKeys(f *testing.F) {
	seeds, _ := samples(f)
	for _, key := range seeds {
		f.Add(key.Marshal())
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		keys, _ := ParseKeys(data)
		for _, key := range keys {
			saved := parse(t, string(key.Marshal()))
			now := time.Now()
			if !saved.Shares(key) || !saved.Expires().Equal(key.Expires()) || (saved.Check(now) == nil) != (key.Check(now) == nil) ||
				!bytes.Equal(saved.Marshal(), key.Marshal()) || !key.Refreshes(key) {
				t.Errorf("saving changes the key:\n%s", key.Marshal())
			}
		}
	})
}

func FuzzVerify(f *testing.F) {
	keys, sigs := samples(f)
	for _, sig := range sigs {
		f.Add(message, sig)
	}
	f.Fuzz(func(t *testing.T, text string, sig []byte) {
		key, err := Verify(keys, []byte(text), sig, time.Now())
		if (key == nil) == (err == nil) || err == nil && text != message {
			t.Errorf("Verify(%q) = %v, %v", text, key, err)
		}
	})
}

func BenchmarkKeys(b *testing.B) {
	keys, sigs := samples(b)
	for i, key := range keys {
		text := key.Marshal()
		b.Run("parse/"+string(key.Format()), func(b *testing.B) {
			for b.Loop() {
				parse(b, string(text))
			}
		})
		b.Run("verify/"+string(key.Format()), func(b *testing.B) {
			for b.Loop() {
				if _, err := Verify(keys, []byte(message), sigs[i], time.Now()); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
