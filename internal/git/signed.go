package git

import (
	"fmt"
	"strings"

	"github.com/byleave/byleave/internal/gitcmd"
	"github.com/byleave/byleave/refs"
)

// CommitSignature returns a commit's armored signature, or "" if it has none, and
// the text that the signature is over.
func (r *Repo) CommitSignature(id refs.ID) (signature, payload string, err error) {
	raw, err := r.git.Output("cat-file", "commit", string(id))
	if err != nil {
		return "", "", err
	}
	if gitcmd.FormatOf(string(id)).ObjectID("commit", []byte(raw)) != string(id) {
		return "", "", fmt.Errorf("the content of commit %s does not match its id; run git fsck", id)
	}
	// A commit can have a signature for each hash function, and neither signs the other.
	const sha1Header, sha256Header = "gpgsig", "gpgsig-sha256"
	own := sha1Header
	if gitcmd.FormatOf(string(id)) == gitcmd.SHA256 {
		own = sha256Header
	}
	headers, message, _ := strings.Cut(raw, "\n\n")
	var signed, armor strings.Builder
	var header string
	inParents := true
	for line := range strings.Lines(headers + "\n") {
		name, value, _ := strings.Cut(line, " ")
		if name != "" { // a line that starts with a space goes on with the last header
			header = name
		}
		// Git stops reading parents at any other header, so a signature that is moved
		// among them would make a signed merge look like one commit's own work.
		if name == "parent" && !inParents {
			return "", "", nil
		}
		inParents = inParents && (name == "tree" || name == "parent")
		if header == own {
			armor.WriteString(value)
		} else if header != sha1Header && header != sha256Header {
			signed.WriteString(line)
		}
	}
	return armor.String(), signed.String() + "\n" + message, nil
}
