package gitcmd

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"
)

// A Config is git's whole configuration.
type Config struct {
	values map[string]string
	keys   []string // in the order in which they were first set
	files  []string // where the values came from, or could come from
}

// Config asks git for its configuration.
func (r *Runner) Config() (Config, error) {
	c := Config{values: map[string]string{}, files: []string{
		filepath.Join(r.Common, "config"),
		filepath.Join(r.GitDir, "config.worktree"),
		cmp.Or(r.Getenv("GIT_CONFIG_SYSTEM"), "/etc/gitconfig"),
		cmp.Or(r.Getenv("GIT_CONFIG_GLOBAL"), filepath.Join(r.Getenv("HOME"), ".gitconfig")),
		r.userFile("config"),
	}}
	out, err := r.Output("config", "-z", "--list", "--show-origin")
	for pair := range slices.Chunk(Fields(out), 2) {
		key, value, hasValue := strings.Cut(pair[len(pair)-1], "\n")
		if !hasValue {
			value = "true"
		}
		if _, seen := c.values[key]; !seen {
			c.keys = append(c.keys, key)
		}
		c.values[key] = value
		if file, ok := strings.CutPrefix(pair[0], "file:"); ok {
			c.files = append(c.files, r.filesBehind(Abs(r.Root, file), key, value)...)
		}
	}
	slices.Sort(c.files)
	c.files = slices.Compact(c.files)
	return c, err
}

// filesBehind returns the files that have a say because file sets key to value.
func (r *Runner) filesBehind(file, key, value string) []string {
	files := []string{file}
	if strings.HasPrefix(key, "include") {
		files = append(files, Abs(filepath.Dir(file), r.expandHome(value)))
	}
	if strings.HasPrefix(key, "includeif.onbranch:") {
		files = append(files, filepath.Join(r.GitDir, "HEAD"), filepath.Join(r.GitDir, "reftable", "tables.list"))
	}
	return files
}

// userFile returns the path of a file in the user's folder of git settings.
func (r *Runner) userFile(name string) string {
	return filepath.Join(cmp.Or(r.Getenv("XDG_CONFIG_HOME"), filepath.Join(r.Getenv("HOME"), ".config")), "git", name)
}

func (r *Runner) expandHome(path string) string {
	if rest, ok := strings.CutPrefix(path, "~/"); ok {
		return filepath.Join(r.Getenv("HOME"), rest)
	}
	return path
}

// Get returns the last value of a lower-case key, or "".
func (c Config) Get(key string) string { return c.values[key] }

func (c Config) bool(key string, otherwise bool) bool {
	value, ok := c.values[key]
	if !ok {
		return otherwise
	}
	return !slices.Contains([]string{"", "false", "no", "off", "0"}, strings.ToLower(value))
}

// subsections returns each NAME for which section.NAME.key is set.
func (c Config) subsections(section, key string) []string {
	var names []string
	for _, full := range c.keys {
		rest, inSection := strings.CutPrefix(full, section+".")
		name, hasKey := strings.CutSuffix(rest, "."+key)
		if inSection && hasKey {
			names = append(names, name)
		}
	}
	return names
}
