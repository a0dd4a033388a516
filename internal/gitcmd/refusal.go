package gitcmd

import (
	"errors"
	"fmt"
	"slices"
	"strings"
)

// A Refusal is a push that reached its remote, which said no.
type Refusal struct {
	Ref    string
	Status string // git's summary, such as "[remote rejected] (hook declined)"
	Cause  error  // holds what the remote printed
}

func (r *Refusal) Error() string { return fmt.Sprintf("%s: %s: %v", r.Ref, r.Status, r.Cause) }

func (r *Refusal) Unwrap() error { return r.Cause }

// A RefusalKind says what a remote objected to, as far as its words show.
type RefusalKind int

// The kinds of refusal.
const (
	RefusedOther    RefusalKind = iota // no known words: missing rights, or a hook's own rule
	RefusedUnsigned                    // it takes only signed commits
	RefusedName                        // it takes no ref of this name
)

var (
	unsignedPhrases = []string{"signed", "signature", "unverified commit", "gpg"}
	namePhrases     = []string{
		"hidden ref", "funny ref", "refname", "ref name", "branch name", "naming", "namespace", "only branches", "only refs/",
		"creations being restricted", "cannot create", "refusing to create", "not allowed to create", "protected branch",
	}
)

// Kind reads the remote's words.
func (r *Refusal) Kind() RefusalKind {
	said := r.Status
	if e, ok := errors.AsType[*Error](r.Cause); ok {
		for line := range strings.Lines(e.Stderr) {
			if strings.HasPrefix(line, "remote:") { // git's own lines hold the URL
				said += line
			}
		}
	}
	said = strings.ToLower(strings.ReplaceAll(said, r.Ref, ""))
	for _, unrelated := range []string{"signed-off", "signed off", "assigned", "designed"} {
		said = strings.ReplaceAll(said, unrelated, "")
	}
	says := func(phrase string) bool { return strings.Contains(said, phrase) }
	switch {
	case slices.ContainsFunc(unsignedPhrases, says):
		return RefusedUnsigned
	case slices.ContainsFunc(namePhrases, says):
		return RefusedName
	}
	return RefusedOther
}
