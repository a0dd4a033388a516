package setup_test

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/byleave/byleave/internal/setup"
)

func (r repo) keys() []setup.KeyView {
	return decode[struct{ Keys []setup.KeyView }](r, r.ok("key", "list", "--json")).Keys
}

// certificate makes an OpenPGP key in 2020, exports it to a file and returns its path.
func (r repo) certificate(name, expires string) string {
	r.gpg("--faked-system-time=20200101T000000", "--quick-generate-key", name, "ed25519", "sign", expires)
	return r.export(name)
}

func (r repo) gpg(args ...string) string {
	return r.Run("", "gpg", append([]string{"--batch", "--pinentry-mode=loopback", "--passphrase="}, args...)...)
}

func (r repo) export(name string) string {
	r.Write(r.Home, name+".asc", r.gpg("--armor", "--export", "="+name))
	return filepath.Join(r.Home, name+".asc")
}

func TestKeyAdd(t *testing.T) {
	r := guarded(t)
	laptop := r.SSHKey("laptop")
	desk := r.SSHKey("desk")
	r.write(".byleave/keys/bo.pub", "# laptop\n"+strings.TrimSpace(string(laptop.Public)))
	r.Write(r.Dir, "desk.pub", "\uFEFF"+strings.ReplaceAll(string(desk.Public), "\n", "\r\n"))
	has(t, r.ok("key", "add", "bo", "../desk.pub"), "update", "git add .byleave")
	has(t, r.read(".byleave/keys/bo.pub"), "# laptop\n")
	has(t, r.ok("key", "add", "bo", "../desk.pub"), "Nothing to change")
	has(t, r.Try(r.dir, string(desk.Public), binary, "key", "add", "cy", "-").Stdout, "count as one approver")
	keys := r.keys()
	if len(keys) != 4 || keys[1].Name != "bo" || keys[1].OnTarget || keys[1].Status != "valid" || !keys[3].OnTarget {
		t.Errorf("got %+v", keys)
	}
}

func TestKeyAddRefuses(t *testing.T) {
	r := guarded(t)
	key := r.SSHKey("bo")
	r.refuses("private key", "key", "add", "bo", key.SigningKey)
	r.refuses("no such file", "key", "add", "bo", "gone.pub")
	r.refuses("approver's name", "key", "add", "../bo", key.SigningKey+".pub")
	r.refuses("letter case", "key", "add", "Test", key.SigningKey+".pub")
	r.Run("", "ssh-keygen", "-q", "-t", "rsa", "-b", "1024", "-N", "", "-f", "weak")
	r.refuses("too weak", "key", "add", "bo", "../weak.pub")
	r.refuses("expired", "key", "add", "bo", r.certificate("old", "1y"))

	fingerprint := r.PGPKey("lost").SigningKey
	r.Run("", "sh", "-c", `sed 's/^:-/-/' "$GNUPGHOME/openpgp-revocs.d/$0.rev" | gpg --batch --import && gpg --armor --export "$0" >lost.asc`, fingerprint)
	r.refuses("revoked", "key", "add", "bo", "../lost.asc")
	r.at(r.Init("bare")).refuses("byleave init", "key", "add", "bo", key.SigningKey+".pub")
}

func TestKeyRefresh(t *testing.T) {
	r := guarded(t)
	r.ok("key", "add", "bo", r.certificate("bo", "never"))
	r.Write(r.Dir, "stale.asc", r.read(".byleave/keys/bo.asc"))
	r.gpg("--quick-set-expire", r.keys()[0].Fingerprint, "2y")
	r.ok("key", "add", "bo", r.export("bo"))
	if keys := r.keys(); len(keys) != 2 || keys[0].Expires.IsZero() || strings.Count(r.read(".byleave/keys/bo.asc"), "BEGIN") != 1 {
		t.Errorf("got %+v", keys)
	}
	r.refuses("newer", "key", "add", "bo", "../stale.asc")
}

func TestKeyRemove(t *testing.T) {
	r := guarded(t)
	r.refuses("last key", "key", "remove", "test")
	r.refuses("no approver", "key", "remove", "bo")
	r.ok("key", "add", "bo", r.SSHKey("bo").SigningKey+".pub")
	sound := r.read(config)
	for _, need := range []string{"threshold: 2", "approvers: [test]"} {
		r.write(config, sound+"    "+need+"\n")
		r.refuses("policy would be invalid", "key", "remove", "test")
	}
	r.write(config, sound)
	r.ok("key", "remove", "test")
	if keys := r.keys(); len(keys) != 2 || !keys[1].OnTarget || keys[1].InWorkTree {
		t.Errorf("got %+v", keys)
	}
}

func TestWhereARemovedKeyStillCounts(t *testing.T) {
	r := guarded(t)
	r.git("branch", "before")
	bo := r.SSHKey("bo").SigningKey + ".pub"
	r.ok("key", "add", "bo", bo)
	r.write(config, "targets: [release/*]\n"+r.read(config))
	r.Commit(r.dir, "Add bo")
	r.git("branch", "release/1")
	r.git("branch", "stable")
	r.git("switch", "-qc", "release/fork")
	r.write(config, "version: 1\nid: another\n")
	r.ok("key", "add", "cy", r.SSHKey("cy").SigningKey+".pub")
	r.Commit(r.dir, "Go another way")
	r.git("switch", "-q", "main")
	r.publish()
	r.git("push", "-q", "--all")
	lacks(t, r.doctor(0), "still counts")

	r.ok("key", "add", "twin", bo)
	has(t, r.ok("key", "remove", "twin"), "also bo's, and still counts")
	has(t, r.ok("key", "remove", "bo"), "still counts for changes into release/fork and stable, whose")
	r.Commit(r.dir, "Remove bo")
	r.git("push", "-q")
	got := r.doctor(0)
	has(t, got, "warning keys: a key of bo's was removed from main, and still counts for changes into release/fork and stable\n")
	lacks(t, got, "cy's")

	r.git("switch", "-q", "release/1")
	has(t, r.ok("key", "remove", "test"), "the key counts until it is removed from main")
}
