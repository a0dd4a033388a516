package forge

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/byleave/byleave/internal/text"
)

// An API is one repository on a forge, as one person's token may see it.
// Make its calls one at a time, as the forges ask.
type API interface {
	// PullRequests returns the open pull requests, by rising number.
	PullRequests(ctx context.Context) ([]PullRequest, error)
	// PullRequest returns one, open or not. The error may be [ErrNotFound].
	PullRequest(ctx context.Context, number int) (PullRequest, error)
	// Recheck starts the check again, so that it sees the logs as they are now.
	// The error may be [ErrNoCheck].
	Recheck(ctx context.Context, pr PullRequest) error
	// Comment posts a message, which is shown exactly as it is written.
	Comment(ctx context.Context, pr PullRequest, message string) error
	// Inspect reads the forge's rules, and returns the ways past the check that they leave.
	Inspect(ctx context.Context, targets []Target) ([]Gap, error)
}

// A PullRequest is a pull or merge request. Its texts are its author's, unescaped.
type PullRequest struct {
	Number int
	Title  string
	Author string // a login
	Base   string // the branch that it would merge into
	Head   string // a commit id
	Branch string // in the fork, if Fork is set; empty if there is none
	Fork   bool
	Draft  bool
	Closed bool // or merged
	URL    string
}

var (
	// ErrNotFound is in the error for what does not exist, or is hidden from the token.
	ErrNotFound = errors.New("not found")
	// ErrNoCheck is in the error for a pull request whose check cannot be started from here.
	ErrNoCheck = errors.New("there is no check to run again")
)

// A Remote is a git remote that may be on a forge.
type Remote struct {
	URL     string
	Kind    string   // byleave.forge in git config; if empty, the host decides
	Environ []string // holds the tokens, and is what git and the forge's CLI run in
	Dir     string   // the repository, whose config may name a credential helper

	Timeout time.Duration     // of each request; 20 seconds if zero
	Waiting func(what string) // is told of a wait that is long enough to notice; may be nil
}

// An UnavailableError says why a remote's API cannot be used, and what to set.
type UnavailableError struct {
	Forge  string // its name, if only a token or a safe way there is lacking; else empty
	Reason string
	Fix    string // empty if the remote can have no API, or the user has turned it off
}

func (e *UnavailableError) Error() string {
	if e.Fix == "" {
		return e.Reason
	}
	return e.Reason + "; " + e.Fix
}

// Connect finds a remote's forge and a token for it, without using the network.
// Its error is always an [*UnavailableError].
func Connect(ctx context.Context, r Remote) (API, error) {
	r.Timeout = cmp.Or(r.Timeout, 20*time.Second)
	if r.Waiting == nil {
		r.Waiting = func(string) {}
	}
	f, repo, err := locate(r)
	if err != nil {
		return nil, err
	}
	if repo.token, err = findToken(ctx, f, repo); err != nil {
		return nil, err
	}
	api, ok := f.api(repo)
	if !ok {
		reason := text.Line(repo.path) + " is no repository's path on " + f.Name()
		return nil, &UnavailableError{Reason: reason, Fix: "correct the remote's URL, or " + setKind()}
	}
	return api, nil
}

// maxComment is below the 65,536 characters that GitHub takes.
const maxComment = 60_000

// quote returns a message as an indented block of code, where no forge looks for
// markup, mentions or quick actions. No line of the message can close such a
// block, and the heading keeps a forge from trimming the first indent away.
func quote(message string) string {
	const indent = "    "
	return "From byleave:\n\n" + indent + text.Cut(text.Lines(strings.TrimSpace(message), indent), maxComment) + "\n"
}

// A commentBody is how all three forges take a comment.
type commentBody struct {
	Body string `json:"body"`
}

// distinct converts a list into pull requests by rising number. One that is
// opened during the listing pushes another onto two pages.
func distinct[T any](items []T, convert func(T) PullRequest) []PullRequest {
	var prs []PullRequest
	for _, item := range items {
		prs = append(prs, convert(item))
	}
	slices.SortFunc(prs, func(a, b PullRequest) int { return a.Number - b.Number })
	return slices.CompactFunc(prs, func(a, b PullRequest) bool { return a.Number == b.Number })
}
