package setup

import (
	"cmp"
	"errors"
	"fmt"
	"net/url"
	"path/filepath"
	"strings"

	"github.com/byleave/byleave/internal/ledger"
	"github.com/byleave/byleave/internal/text"
	"github.com/byleave/byleave/internal/version"
)

// A Source is where CI gets byleave. It is never the change under review.
type Source struct {
	URL    string // a git URL, which may end in @COMMIT
	Commit string
}

// pin completes a source from this binary's own, and makes it fit to commit.
func (p *plan) pin(s Source) (Source, error) {
	// An @ before the path is a user's name.
	if i := strings.LastIndex(s.URL, "@"); i > strings.LastIndexAny(s.URL, "/:") && i > 0 {
		if s.Commit != "" && s.Commit != s.URL[i+1:] {
			return s, errors.New("--source and --commit name two different commits; give one")
		}
		s = Source{s.URL[:i], s.URL[i+1:]}
	}
	s = Source{cmp.Or(s.URL, version.Source()), strings.ToLower(cmp.Or(s.Commit, version.Commit()))}
	switch {
	case s.URL == "" || s.Commit == "":
		return s, errors.New("CI builds byleave from a pinned source, and this binary does not know its own; give --source URL@COMMIT, a git URL of byleave and a full commit id")
	case !ledger.IsID(s.Commit, 40):
		return s, fmt.Errorf("%q is not a full commit id, and a name or a prefix could come to mean other code; give all 40 digits", s.Commit)
	}
	var err error
	if s.URL, err = p.publicURL(s.URL); err != nil {
		return s, err
	}
	// Both forges would expand a $ in the job's variables.
	if strings.Contains(s.URL, "$") || s.URL[0] == '-' || text.Line(s.URL) != s.URL {
		return s, fmt.Errorf("the source %q cannot go into a CI file; give a git URL without $ or control characters", s.URL)
	}
	return s, nil
}

// publicURL returns a git URL without its credentials, and warns of one that a
// runner is unlikely to reach.
func (p *plan) publicURL(raw string) (string, error) {
	const sshWarning = "CI fetches byleave from %s, so the runner needs an SSH key for it. An https URL in --source needs none."
	const localWarning = "CI fetches byleave from %s, which only this machine has. Push byleave to a host that CI can reach, and give that with --source."
	host, _, hasColon := strings.Cut(raw, ":")
	switch {
	case strings.Contains(raw, "://"):
	case hasColon && len(host) > 1 && !strings.Contains(host, "/"):
		p.warnf(sshWarning, raw)
		return raw, nil
	default:
		if !filepath.IsAbs(raw) {
			raw = filepath.Join(p.c.Dir, raw)
		}
		p.warnf(localWarning, raw)
		return raw, nil
	}
	u, err := url.Parse(raw)
	if err != nil {
		// The whole error would repeat the URL, password and all.
		return "", errors.New("--source is not a valid URL; give one such as https://example.com/team/byleave.git")
	}
	secret := u.String()
	if user := u.User; user != nil && u.Scheme == "ssh" {
		u.User = url.User(user.Username())
	} else {
		u.User = nil
	}
	u.RawQuery = ""
	if u.String() != secret {
		p.warnf("The credentials in the source's URL were left out, as the file is to be committed. If the source is private, give the runner its own.")
	}
	switch u.Scheme {
	case "ssh":
		p.warnf(sshWarning, u)
	case "file":
		p.warnf(localWarning, u)
	}
	return u.String(), nil
}
