package gitcmd

import (
	"cmp"
	"encoding/json"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/byleave/byleave/internal/cache"
)

// Settings is the part of git's configuration that byleave needs all the time.
type Settings struct {
	Format   Format
	Bare     bool
	Reftable bool
	Partial  bool // a partial clone, which fetches objects as it needs them

	IgnoreCase bool          // core.ignorecase
	AutoFetch  bool          // byleave.autofetch
	Target     string        // byleave.target
	Remote     string        // the remote that holds the board, or ""
	Timeout    time.Duration // byleave.timeout, or 0

	Remotes        []string
	OwnPushRoute   []string // the remotes that have a pushurl or a receivepack
	RewritesPushes bool     // some url has a pushInsteadOf
	SignCommits    bool     // commit.gpgsign
	Hooks          []string // the names of the hooks that are defined in config

	AutoCRLF       bool   // core.autocrlf is true or input
	AttributesFile string // the user's own
	AttributesTree bool   // attr.tree takes the place of the work tree's attributes

	ExcludesFile string // the user's own
	FSMonitor    bool   // core.fsmonitor is on, or names a program
	Digest       string // of the whole configuration
}

// remembered is what the cache holds.
type remembered struct {
	Settings Settings
	Files    []string // of the configuration
	Stamp    string   // of those files
}

// loadSettings asks git, unless it has already answered for these very config
// files. Git is always asked about somebody else's repository, whose caches are
// no safer than its hooks: safe.directory decides.
func (r *Runner) loadSettings() (Settings, error) {
	path := r.CachePath(r.Name(), "settings")
	stamp := r.settingsStamp()
	if owned(r.Root) && owned(r.GitDir) && owned(r.Common) {
		var old remembered
		value, ok := cache.Load(path, stamp)
		if ok && json.Unmarshal([]byte(value), &old) == nil && old.Stamp == stampFiles(old.Files) {
			return old.Settings, nil
		}
	}
	asked := time.Now().Add(-20 * time.Millisecond) // file times lag the clock
	s, files, err := r.askSettings()
	if err != nil {
		return Settings{}, err
	}
	value, err := json.Marshal(remembered{Settings: s, Files: files, Stamp: stampFiles(files)})
	// A file that changed while git read it would lend its new stamp to the old answer.
	if err == nil && !changedSince(asked, files) {
		_ = cache.Store(path, stamp, string(value)) // git can be asked again
	}
	return s, nil
}

// askSettings also returns the files that the answer depends on.
func (r *Runner) askSettings() (Settings, []string, error) {
	var out string
	var asking errgroup.Group
	asking.Go(func() (err error) {
		out, err = r.Line("rev-parse", "--show-object-format", "--is-bare-repository")
		return err
	})
	c, err := r.Config()
	if err := cmp.Or(asking.Wait(), err); err != nil {
		return Settings{}, nil, err
	}
	name, bare, _ := strings.Cut(out, "\n")
	format := Format(name)
	if format != SHA1 && format != SHA256 {
		return Settings{}, nil, fmt.Errorf("this repository names its objects with %q, which byleave does not know; upgrade byleave", name)
	}
	seconds, _ := strconv.ParseUint(c.Get("byleave.timeout"), 10, 31) // anything else leaves the default
	s := Settings{
		Format:         format,
		Bare:           bare == "true" || r.isGitDir(),
		Reftable:       c.Get("extensions.refstorage") == "reftable",
		Partial:        c.Get("extensions.partialclone") != "",
		IgnoreCase:     c.bool("core.ignorecase", false),
		AutoFetch:      c.bool("byleave.autofetch", true),
		Target:         c.Get("byleave.target"),
		Remote:         c.Get("byleave.remote"),
		Timeout:        time.Duration(seconds) * time.Second,
		Remotes:        c.subsections("remote", "url"),
		OwnPushRoute:   append(c.subsections("remote", "pushurl"), c.subsections("remote", "receivepack")...),
		RewritesPushes: len(c.subsections("url", "pushinsteadof")) > 0,
		SignCommits:    c.bool("commit.gpgsign", false),
		Hooks:          c.subsections("hook", "event"),
		AutoCRLF:       c.bool("core.autocrlf", false),
		AttributesFile: Abs(r.Root, cmp.Or(r.expandHome(c.Get("core.attributesfile")), r.userFile("attributes"))),
		AttributesTree: c.Get("attr.tree") != "",
		ExcludesFile:   Abs(r.Root, cmp.Or(r.expandHome(c.Get("core.excludesfile")), r.userFile("ignore"))),
		FSMonitor:      c.bool("core.fsmonitor", false),
		Digest:         cache.Name(fmt.Sprint(c.values)),
	}
	for _, remote := range s.Remotes {
		s.Partial = s.Partial || c.bool("remote."+remote+".promisor", false)
	}
	if s.Remote == "" && len(s.Remotes) > 0 && !s.Bare {
		s.Remote = s.Remotes[max(0, slices.Index(s.Remotes, "origin"))]
	}
	return s, c.files, nil
}

// settingsStamp names all that decides which config files git reads.
func (r *Runner) settingsStamp() string {
	parts := []string{r.Root, r.Getenv("HOME"), r.Getenv("XDG_CONFIG_HOME")}
	for _, entry := range r.env {
		if strings.HasPrefix(entry, "GIT_CONFIG") {
			parts = append(parts, entry)
		}
	}
	return cache.Name(parts...)
}

func stampFiles(files []string) string {
	var stamp strings.Builder
	for _, file := range files {
		stamp.WriteString(cache.FileStamp(file))
	}
	return stamp.String()
}

// changedSince reports whether one of files was written between start and now.
func changedSince(start time.Time, files []string) bool {
	return slices.ContainsFunc(files, func(file string) bool {
		info, err := os.Stat(file)
		return err == nil && info.ModTime().After(start) && info.ModTime().Before(time.Now())
	})
}
