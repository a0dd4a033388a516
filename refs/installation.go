package refs

import (
	"fmt"
	"strings"

	"github.com/byleave/byleave/internal/cache"
)

// SetConfig sets a key in this repository's own git configuration.
func (r *Repo) SetConfig(key, value string) error {
	_, err := r.git("config", "--local", "--", key, value)
	return err
}

// HooksDir returns the absolute path of the folder from which git runs this
// work tree's hooks. It need not exist.
func (r *Repo) HooksDir() (string, error) {
	out, err := r.git("rev-parse", "--git-path", "hooks")
	return from(r.root, strings.TrimSuffix(out, "\n")), err
}

// GitVersion returns the version of the git program, such as "2.39.5".
func (r *Repo) GitVersion() (string, error) {
	out, err := r.git("version")
	return strings.TrimSpace(strings.TrimPrefix(out, "git version")), err
}

// ListRemote returns the refs whose full names start with one of prefixes, as
// the remote has them now. It fetches nothing.
func (r *Repo) ListRemote(remote string, prefixes ...string) (map[string]ID, error) {
	args := []string{"ls-remote", "--refs", "--", remote}
	for _, prefix := range prefixes {
		args = append(args, prefix+"*")
	}
	out, err := r.git(args...)
	if err != nil {
		return nil, fmt.Errorf("%w from %s: %w", ErrFetch, remote, err)
	}
	tips := map[string]ID{}
	for line := range strings.Lines(out) {
		id, name, _ := strings.Cut(strings.TrimSpace(line), "\t")
		for _, prefix := range prefixes {
			// To git, a pattern may match the tail of a name too.
			if strings.HasPrefix(name, prefix) {
				tips[name] = ID(id)
			}
		}
	}
	return tips, nil
}

// Unpublished returns the logs in which this clone has records that the remote
// lacked at the last sync. It uses no network.
func (r *Repo) Unpublished(remote, prefix string) (logs []string, err error) {
	held, err := r.List(heldPrefix(remote, prefix))
	if err != nil {
		return nil, err
	}
	ours, err := r.List(LogPrefix + "/")
	if err != nil {
		return nil, err
	}
	for log, tip := range ours {
		ahead, _, err := r.compareLogs(tip, held[log])
		if err != nil {
			return nil, fmt.Errorf("log %s: %w", log, err)
		}
		if len(ahead.trees) > 0 && isLog(log) {
			logs = append(logs, log)
		}
	}
	return logs, nil
}

// heldPrefix is where a clone keeps the tips that a remote's logs last had.
func heldPrefix(remote, prefix string) string {
	return localPrefix + "held/" + cache.Name(remote, prefix) + "/"
}
