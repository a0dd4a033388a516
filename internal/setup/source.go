package setup

import (
	"cmp"
	"errors"
	"fmt"
	"net/url"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/byleave/byleave/internal/forge"
	"github.com/byleave/byleave/internal/gitcmd"
	"github.com/byleave/byleave/internal/ledger"
	"github.com/byleave/byleave/internal/policy"
	"github.com/byleave/byleave/internal/text"
	"github.com/byleave/byleave/internal/version"
)

// pin completes what the flags say of where CI gets byleave, and makes it fit to commit.
func (p *plan) pin(given forge.Pin) (pin forge.Pin, err error) {
	switch {
	case given.Archive == "" && given.SHA256 == "":
		pin, err = p.pinSource(given.Source, given.Commit)
	case given.Source != "" || given.Commit != "":
		err = errors.New("CI either builds byleave or unpacks it; give --source, or --archive with --sha256")
	default:
		pin, err = p.pinArchive(given.Archive, strings.ToLower(given.SHA256))
	}
	// The forges would expand a $ in the job's variables.
	address := cmp.Or(pin.Archive, pin.Source)
	if err == nil && (strings.Contains(address, "$") || strings.HasPrefix(address, "-") || text.Line(address) != address) {
		err = fmt.Errorf("the URL %q cannot go into a CI file; give one without $ or control characters", address)
	}
	return pin, err
}

func (p *plan) pinSource(source, commit string) (pin forge.Pin, err error) {
	// An @ before the path is a user's name.
	if i := strings.LastIndex(source, "@"); i > strings.LastIndexAny(source, "/:") && i > 0 {
		if commit != "" && commit != source[i+1:] {
			return pin, errors.New("--source and --commit name two different commits; give one")
		}
		commit = source[i+1:]
		source = source[:i]
	}
	source = cmp.Or(source, version.Source())
	pin.Commit = strings.ToLower(cmp.Or(commit, version.Commit()))
	switch {
	case source == "" || pin.Commit == "":
		return pin, errors.New("CI needs a pinned byleave, and this binary does not know its own source; " +
			"give --archive URL --sha256 SUM, or --source URL@COMMIT with a git URL of byleave and a full commit id")
	case !gitcmd.IsID(pin.Commit):
		return pin, fmt.Errorf("%q is not a full commit id, and a name or a prefix could come to mean other code; give all of its digits", pin.Commit)
	}
	pin.Source, err = p.publicURL(source)
	return pin, err
}

func (p *plan) pinArchive(archive, sum string) (pin forge.Pin, err error) {
	switch scheme, _, _ := strings.Cut(archive, "://"); {
	case archive == "" || !ledger.IsID(sum, 64):
		return pin, errors.New("an archive is pinned by its content; give --archive URL with --sha256 and its 64 digits from the release's SHA256SUMS")
	case !slices.Contains([]string{"https", "http", "file"}, scheme):
		return pin, errors.New("--archive is no URL that the job can download; give one such as https://example.com/byleave-v1-linux-amd64.tar.gz")
	case strings.HasSuffix(archive, ".zip"):
		return pin, errors.New("--archive is the one for Windows; give the .tar.gz for your runner, as a rule linux-amd64")
	}
	pin.SHA256 = sum
	pin.Archive, err = p.publicURL(archive)
	return pin, err
}

// pinFlags returns the flags of init that give a pin.
func pinFlags(pin forge.Pin) string {
	if pin.Archive != "" {
		return "--archive " + text.Shell(pin.Archive) + " --sha256 " + text.Shell(pin.SHA256)
	}
	return "--source " + text.Shell(pin.Source+"@"+pin.Commit)
}

// isThisBuild reports whether a pin is known to be this very byleave, by its commit or by the release in the archive's name.
func isThisBuild(pin forge.Pin) bool {
	if pin.Archive != "" {
		release, _, _ := strings.Cut(version.String(), " ")
		rest, found := strings.CutPrefix(path.Base(pin.Archive), "byleave-"+release+"-")
		return found && strings.Count(rest, "-") == 1 // OS-ARCH, and no suffix of the version
	}
	return pin.Commit != "" && pin.Commit == version.Commit()
}

// adviseOnPin says what a pin costs, and when it may not understand the policy, which is nil if it is new.
func (p *plan) adviseOnPin(pin forge.Pin, existing *policy.Policy) {
	if pin.Archive == "" {
		p.stepf("The job compiles byleave on each run, which takes minutes. To make that seconds, give init --archive URL --sha256 SUM.")
	}
	p.stepf("If %s is private, give CI a token that can read it, as the secret BYLEAVE_TOKEN.", cmp.Or(pin.Archive, pin.Source))
	switch {
	case isThisBuild(pin):
	case existing == nil:
		p.stepf("The job's byleave may not be this one. If it is older, take the key grants out of %s, or every check fails.", policy.ConfigPath)
	default:
		p.stepf("The job's byleave may not be this one. To upgrade it, give init a new --archive or --source.")
	}
}

// publicURL returns a git URL without its credentials, and warns of one that a
// runner is unlikely to reach.
func (p *plan) publicURL(raw string) (string, error) {
	const sshWarning = "CI fetches byleave from %s, so the runner needs an SSH key for it. An https URL in --source needs none."
	const localWarning = "CI fetches byleave from %s, which only this machine has. Put it on a host that CI can reach, and give that URL."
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
		return "", errors.New("the URL from which CI gets byleave is not valid; give one such as https://example.com/team/byleave.git")
	}
	secret := u.String()
	if user := u.User; user != nil && u.Scheme == "ssh" {
		u.User = url.User(user.Username())
	} else {
		u.User = nil
	}
	u.RawQuery = ""
	if u.String() != secret {
		p.warnf("The credentials in the URL were left out, as the file is to be committed.")
	}
	switch u.Scheme {
	case "ssh":
		p.warnf(sshWarning, u)
	case "file":
		p.warnf(localWarning, u)
	}
	return u.String(), nil
}
