package gitcmd

import "testing"

func TestRefusalKind(t *testing.T) {
	for said, want := range map[string]RefusalKind{
		"remote: - Commits must have verified signatures.":               RefusedUnsigned,
		"remote: GitLab: Commit must be signed with a GPG key":           RefusedUnsigned,
		"remote: error: branch x is protected from unverified commit 4b": RefusedUnsigned,
		"remote: - Cannot create ref due to creations being restricted.": RefusedName,
		"remote: GitLab: Branch name does not follow the pattern":        RefusedName,
		"remote: error: refusing to create funny ref":                    RefusedName,
		"remote: the commit lacks Signed-off-by":                         RefusedOther,
		"remote: no access to refs/byleave/grants/signed":                RefusedOther,
		"error: failed to push some refs to 'host:gpg.git'":              RefusedOther,
	} {
		refusal := Refusal{Ref: "refs/byleave/grants/signed", Status: "[remote rejected] (hook declined)", Cause: &Error{Stderr: said}}
		if got := refusal.Kind(); got != want {
			t.Errorf("%q: got kind %d, want %d", said, got, want)
		}
	}
}
