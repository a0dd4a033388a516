package refs

import (
	"strings"

	"github.com/byleave/byleave/internal/gitcmd"
)

// Settings is the part of git's configuration that byleave needs all the time.
type Settings struct {
	IgnoreCase bool   // core.ignorecase
	AutoFetch  bool   // byleave.autofetch; true unless set
	Target     string // byleave.target
	// Remote holds the board: byleave.remote, else origin, else the first one.
	// It is empty in a repository without remotes. A bare repository holds the
	// board itself, unless byleave.remote says otherwise.
	Remote string
}

// Settings returns the settings as they were when the repository was opened.
func (r *Repo) Settings() Settings {
	s := &r.git.Settings
	return Settings{IgnoreCase: s.IgnoreCase, AutoFetch: s.AutoFetch, Target: s.Target, Remote: s.Remote}
}

// Config returns git's whole configuration, as a function from a lower-case key
// to its last value.
func (r *Repo) Config() (func(key string) string, error) {
	c, err := r.git.Config()
	return c.Get, err
}

// SetConfig sets a key in this repository's own git configuration.
func (r *Repo) SetConfig(key, value string) error {
	_, err := r.git.Output("config", "--local", "--", key, value)
	return err
}

// HooksDir returns the absolute path of the folder from which git runs this
// work tree's hooks. It need not exist.
func (r *Repo) HooksDir() (string, error) {
	out, err := r.git.Output("rev-parse", "--git-path", "hooks")
	return gitcmd.Abs(r.git.Root, strings.TrimSuffix(out, "\n")), err
}
