package refs

import (
	"cmp"
	"errors"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/byleave/byleave/internal/cache"
	"github.com/byleave/byleave/internal/gitcmd"
)

// Settings is the part of git's configuration that byleave needs all the time.
type Settings struct {
	IgnoreCase bool   // core.ignorecase
	AutoFetch  bool   // byleave.autofetch; true unless set
	Target     string // byleave.target
	// Remote holds the board: byleave.remote, else origin, else the first one.
	// It is empty in a repository without remotes.
	Remote string

	remotes  []string
	pushURLs []string // the remotes that have a pushurl
	partial  bool
	reftable bool
}

// Settings returns the settings as they were when the repository was opened.
func (r *Repo) Settings() Settings { return r.settings }

// Config returns git's whole configuration, as a function from a lower-case key
// to its last value.
func (r *Repo) Config() (func(key string) string, error) {
	c, err := r.readConfig()
	return func(key string) string { return c.values[key] }, err
}

type config struct {
	values  map[string]string
	remotes []string
	files   []string // where the values came from, or could come from
}

func (r *Repo) readConfig() (config, error) {
	home := r.git.Getenv("HOME")
	c := config{values: map[string]string{}, files: []string{
		filepath.Join(r.git.Common, "config"),
		filepath.Join(r.git.GitDir, "config.worktree"),
		cmp.Or(r.git.Getenv("GIT_CONFIG_SYSTEM"), "/etc/gitconfig"),
		cmp.Or(r.git.Getenv("GIT_CONFIG_GLOBAL"), filepath.Join(home, ".gitconfig")),
		filepath.Join(cmp.Or(r.git.Getenv("XDG_CONFIG_HOME"), filepath.Join(home, ".config")), "git", "config"),
	}}
	out, err := r.git.Output("config", "-z", "--list", "--show-origin")
	for pair := range slices.Chunk(gitcmd.Fields(out), 2) {
		key, value, hasValue := strings.Cut(pair[len(pair)-1], "\n")
		if !hasValue {
			value = "true"
		}
		c.values[key] = value
		if name, ok := strings.CutPrefix(key, "remote."); ok && strings.HasSuffix(name, ".url") {
			c.remotes = append(c.remotes, strings.TrimSuffix(name, ".url"))
		}
		file, ok := strings.CutPrefix(pair[0], "file:")
		if !ok {
			continue
		}
		file = gitcmd.Abs(r.git.Root, file)
		c.files = append(c.files, file)
		if strings.HasPrefix(key, "include") {
			c.files = append(c.files, gitcmd.Abs(filepath.Dir(file), strings.Replace(value, "~/", home+"/", 1)))
		}
		if strings.HasPrefix(key, "includeif.onbranch:") {
			c.files = append(c.files, filepath.Join(r.git.GitDir, "HEAD"), filepath.Join(r.git.GitDir, "reftable", "tables.list"))
		}
	}
	slices.Sort(c.files)
	c.files = slices.Compact(c.files)
	return c, err
}

func (c config) bool(key string, otherwise bool) bool {
	value, ok := c.values[key]
	if !ok {
		return otherwise
	}
	return !slices.Contains([]string{"", "false", "no", "off", "0"}, strings.ToLower(value))
}

func (c config) settings() Settings {
	s := Settings{
		IgnoreCase: c.bool("core.ignorecase", false),
		AutoFetch:  c.bool("byleave.autofetch", true),
		Target:     c.values["byleave.target"],
		Remote:     c.values["byleave.remote"],
		remotes:    c.remotes,
		partial:    c.values["extensions.partialclone"] != "",
		reftable:   c.values["extensions.refstorage"] == "reftable",
	}
	for _, name := range c.remotes {
		s.partial = s.partial || c.bool("remote."+name+".promisor", false)
		if c.values["remote."+name+".pushurl"] != "" {
			s.pushURLs = append(s.pushURLs, name)
		}
	}
	if s.Remote == "" && len(c.remotes) > 0 {
		s.Remote = c.remotes[max(0, slices.Index(c.remotes, "origin"))]
	}
	return s
}

// loadSettings asks git, unless it has already answered for these very config
// files. Git is always asked about somebody else's repository, whose caches are
// no safer than its hooks: safe.directory decides.
func (r *Repo) loadSettings() error {
	path := r.CachePath(r.Name(), "settings")
	stamp := r.settingsStamp()
	if owned(r.git.Root) && owned(r.git.GitDir) && owned(r.git.Common) {
		if value, ok := cache.Load(path, stamp); ok && r.decodeSettings(value) {
			return nil
		}
	}
	format, err := r.git.Output("rev-parse", "--show-object-format")
	if err != nil {
		return err
	}
	if strings.TrimSpace(format) != "sha1" {
		return errors.New("this repository names its objects with SHA-256, and byleave supports only SHA-1; use a repository made with --object-format=sha1")
	}
	asked := time.Now().Add(-20 * time.Millisecond) // file times lag the clock
	c, err := r.readConfig()
	if err != nil {
		return err
	}
	r.settings = c.settings()
	value := encodeSettings(r.settings, c.files)
	answered := time.Now()
	// A file that changed while git read it would lend its new stamp to the old answer.
	if !slices.ContainsFunc(c.files, func(file string) bool { at := modified(file); return at.After(asked) && at.Before(answered) }) {
		_ = cache.Store(path, stamp, value) // git can be asked again
	}
	return nil
}

func (r *Repo) settingsStamp() string {
	parts := []string{"settings 2", r.git.Root, r.git.Getenv("HOME"), r.git.Getenv("XDG_CONFIG_HOME")}
	for _, kv := range r.git.Env() {
		if strings.HasPrefix(kv, "GIT_CONFIG") {
			parts = append(parts, kv)
		}
	}
	return cache.Name(parts...)
}

func encodeSettings(s Settings, files []string) string {
	var e cache.Encoder
	e.Bool(s.IgnoreCase)
	e.Bool(s.AutoFetch)
	e.Text(s.Target)
	e.Text(s.Remote)
	e.Texts(s.remotes)
	e.Texts(s.pushURLs)
	e.Bool(s.partial)
	e.Bool(s.reftable)
	cache.PutList(&e, files, func(e *cache.Encoder, file string) {
		e.Text(file)
		e.Text(cache.FileStamp(file))
	})
	return e.String()
}

func (r *Repo) decodeSettings(value string) (fresh bool) {
	d := cache.NewDecoder(value)
	r.settings = Settings{
		IgnoreCase: d.Bool(),
		AutoFetch:  d.Bool(),
		Target:     d.Text(),
		Remote:     d.Text(),
		remotes:    d.Texts(),
		pushURLs:   d.Texts(),
		partial:    d.Bool(),
		reftable:   d.Bool(),
	}
	same := cache.GetList(d, func(d *cache.Decoder) bool {
		file := d.Text()
		stamp := d.Text()
		return cache.FileStamp(file) == stamp
	})
	return d.Err() == nil && !slices.Contains(same, false)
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
