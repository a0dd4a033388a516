package agent

import (
	"bytes"
	"cmp"
	"encoding/json"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"github.com/byleave/byleave/internal/agent/jsonedit"
)

// A Switch is a setting that keeps an agent from running the hook.
type Switch struct {
	Agent   string
	File    string // absolute, or empty for a variable of the environment
	Setting string // its key and value
}

// Describe puts the switch in words, for someone who works in root.
func (s Switch) Describe(root string) string {
	where := cmp.Or(s.File, "the environment")
	if rel, err := filepath.Rel(root, s.File); err == nil && filepath.IsLocal(rel) {
		where = filepath.ToSlash(rel)
	}
	return s.Setting + " in " + where
}

// A Machine is where agents find their settings.
type Machine struct {
	Root     string // of the work tree
	Getenv   func(string) string
	ReadFile func(path string) ([]byte, error)
}

// A key is a place in an agent's settings that can hold a [Switch].
type key struct {
	path []string
	// off lists the values that switch the hook off, in JSON. A list that holds one does so too.
	off []string
	// files are those that the agent reads it from. The last that sets it decides,
	// unless anywhere is set.
	files    []string
	anywhere bool
	// variable names a switch in the environment, for a key that has nothing else.
	variable string
}

func whenTrue(files []string, path ...string) key {
	return key{path: path, off: []string{"true"}, files: files}
}

func whenFalse(files []string, path ...string) key {
	return key{path: path, off: []string{"false"}, files: files}
}

func (k key) setting(value string) string { return strings.Join(k.path, ".") + ": " + value }

// offValue returns the value by which raw switches the hook off, or "".
func (k key) offValue(raw json.RawMessage) string {
	if slices.Contains(k.off, string(raw)) {
		return string(raw)
	}
	for _, each := range member[[]json.RawMessage](object{"": raw}, "") {
		if slices.Contains(k.off, string(each)) {
			return "[" + string(each) + "]"
		}
	}
	return ""
}

// Switches lists the settings that keep an agent from running the hook in the work tree.
func (m Machine) Switches() (found []Switch) {
	parsed := map[string]*jsonedit.Doc{}
	for _, a := range alphabetical() {
		for _, k := range a.keys(m) {
			for _, file := range k.files {
				if parsed[file] == nil {
					parsed[file] = m.parse(file)
				}
			}
			found = append(found, m.switchesAt(a, k, parsed)...)
		}
	}
	return found
}

func (m Machine) switchesAt(a agent, k key, parsed map[string]*jsonedit.Doc) (found []Switch) {
	if k.variable != "" && slices.Contains([]string{"1", "true"}, strings.ToLower(m.Getenv(k.variable))) {
		return []Switch{{Agent: a.name(), Setting: k.variable + "=" + m.Getenv(k.variable)}}
	}
	for _, file := range slices.Backward(k.files) {
		raw := bytes.TrimSpace(parsed[file].Get(k.path...))
		if value := k.offValue(raw); value != "" {
			found = append(found, Switch{Agent: a.name(), File: file, Setting: k.setting(value)})
		} else if len(raw) > 0 && !k.anywhere {
			break
		}
	}
	return found
}

// parse reads a settings file. One that is missing or broken sets nothing.
func (m Machine) parse(file string) *jsonedit.Doc {
	data, err := m.ReadFile(file)
	if err == nil && filepath.Ext(file) == ".toml" {
		data, err = tomlAsJSON(data)
	}
	if doc, parseErr := jsonedit.Parse(data); err == nil && parseErr == nil {
		return doc
	}
	empty, _ := jsonedit.Parse(nil) // no file is no error
	return empty
}

func tomlAsJSON(data []byte) ([]byte, error) {
	var table map[string]any
	if err := toml.Unmarshal(bytes.TrimPrefix(data, []byte(bom)), &table); err != nil {
		return nil, err
	}
	return json.Marshal(table)
}

// SettingsFiles lists the files that [Machine.Switches] reads.
func (m Machine) SettingsFiles() (files []string) {
	for _, a := range agents() {
		for _, k := range a.keys(m) {
			files = append(files, k.files...)
		}
	}
	return unique(files)
}

// SpelledOut lists the switches for file whose key and value are both in text. It is
// for a change of which only the words are known, such as a script for jq or sed.
func (m Machine) SpelledOut(file, text string) (found []Switch) {
	lacks := func(word string) bool { return !strings.Contains(text, word) }
	for _, a := range alphabetical() {
		for _, k := range a.keys(m) {
			i := slices.IndexFunc(k.off, func(value string) bool { return !lacks(strings.Trim(value, `"`)) })
			if i >= 0 && slices.Contains(k.files, file) && !slices.ContainsFunc(k.path, lacks) {
				found = append(found, Switch{Agent: a.name(), File: file, Setting: k.setting(k.off[i])})
			}
		}
	}
	return found
}

// inRepo returns the paths of some files of the work tree.
func (m Machine) inRepo(names ...string) []string { return within(m.Root, names...) }

// inHome returns the paths of files in an agent's folder at home, which a variable may move.
func (m Machine) inHome(variable, folder string, names ...string) []string {
	if dir := m.Getenv(variable); dir != "" {
		return within(dir, names...)
	}
	return within(filepath.Join(home(m.Getenv), folder), names...)
}

// within returns nothing for a folder that is unknown, as home is when its variable is not set.
func within(dir string, names ...string) (paths []string) {
	if !filepath.IsAbs(dir) {
		return nil
	}
	for _, name := range names {
		paths = append(paths, filepath.Join(dir, name))
	}
	return paths
}

func bySystem(unix, mac, windows string) string {
	switch runtime.GOOS {
	case "darwin":
		return mac
	case "windows":
		return windows
	}
	return unix
}
