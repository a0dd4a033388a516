package shell

import (
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
)

// This file shows the disk as the writes read so far would leave it.

// write records a change, unless its path is unknown.
func (r *reader) write(w Write) {
	if device(filepath.ToSlash(w.Path)) {
		return
	}
	if !known(w.Path) {
		r.unknown()
		return
	}
	r.ReadOnly = false
	if r.spend(stepCost + len(w.Path) + len(w.Text)) {
		r.Writes = append(r.Writes, w)
	}
}

// put records text that is written to path. With a hole in it, it can only be a Modify.
func (r *reader) put(path string, op Op, text string) {
	if !known(text) || op == Modify {
		op = Modify
		text = strings.Join(strings.FieldsFunc(text, func(c rune) bool { return c == 0 || c == '\n' }), "\n")
	}
	w := Write{Path: path, Op: op}
	if text != "" {
		w.Text = []byte(text)
	}
	r.write(w)
}

const devNull = "/dev/null"

func device(path string) bool {
	return strings.HasPrefix(path, "/dev/") && !strings.HasPrefix(path, "/dev/shm/")
}

// within returns the rest of path if it is dir or lies in it.
func within(path, dir string) (string, bool) {
	rest, ok := strings.CutPrefix(path, dir)
	return rest, ok && (rest == "" || os.IsPathSeparator(rest[0]))
}

type kind int

const (
	missing kind = iota
	file
	directory
)

// stat follows symlinks. An unknown path is missing.
func (r *reader) stat(path string) kind { return r.statAfter(r.Writes, path) }

func (r *reader) statAfter(writes []Write, path string) kind {
	if !known(path) || !r.spend(stepCost/8+len(path)+len(writes)*probeCost) {
		return missing
	}
	if r.made[path] {
		return directory
	}
	for i, w := range slices.Backward(writes) {
		rest, ok := within(path, w.Path)
		switch {
		case !ok:
			if _, holds := within(w.Path, path); holds && w.Op != Remove {
				return directory
			}
		case w.Op == Remove:
			return missing
		case w.From != "":
			if k := r.statAfter(writes[:i], w.From+rest); k != missing {
				return k
			} else if rest == "" {
				return file
			}
		case rest == "" && w.Op != Chmod && w.Op != Touch:
			return file
		case rest == "" && w.Op == Touch:
			return max(file, r.statAfter(writes[:i], path))
		}
	}
	switch info, err := os.Stat(path); {
	case err != nil:
		return missing
	case info.IsDir():
		return directory
	}
	return file
}

// content returns a file's text, or a hole.
func (r *reader) content(path string) string {
	if path == devNull {
		return ""
	}
	if !known(path) || !r.spend(len(r.Writes)*probeCost) {
		return hole
	}
	appended := ""
	for _, w := range slices.Backward(r.Writes[r.fresh:]) {
		rest, ok := within(path, w.Path)
		switch {
		case !ok || w.Op == Chmod || w.Op == Touch:
		case w.Op == Copy && rest == "":
			path = w.From
		case w.Op == Append && r.spend(len(w.Text)+len(appended)):
			appended = string(w.Text) + appended
		case w.Op == Replace && r.spend(len(w.Text)):
			return string(w.Text) + appended
		default:
			return hole
		}
	}
	// Opening a pipe or a device could block.
	info, err := os.Stat(path)
	if r.stale || err != nil || !info.Mode().IsRegular() || strings.HasPrefix(path, "/proc/") ||
		info.Size() > maxText || !r.spend(stepCost+int(info.Size())) {
		return hole
	}
	data, err := os.ReadFile(path)
	if err != nil {
		return hole
	}
	return string(data) + appended
}

// names lists a directory in order.
func (r *reader) names(dir string) []string {
	if r.stat(dir) != directory {
		return nil
	}
	var names []string
	if info, err := os.Stat(dir); err == nil && info.IsDir() {
		if f, err := os.Open(dir); err == nil {
			names, _ = f.Readdirnames(budget / stepCost)
			f.Close()
		}
	}
	if !r.spend(len(names) * stepCost) {
		return nil
	}
	for _, w := range r.Writes {
		if rest, ok := within(w.Path, dir); ok && rest != "" {
			name, _, _ := strings.Cut(rest[1:], string(filepath.Separator))
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return slices.DeleteFunc(slices.Compact(names), func(name string) bool {
		return len(r.Writes) > 0 && r.stat(filepath.Join(dir, name)) == missing
	})
}

// glob returns the paths that match pattern, spelled as a shell would spell them.
func (r *reader) glob(pattern string, s *state) []string {
	found := []string{""}
	for i, segment := range strings.Split(pattern, "/") {
		var next []string
		for _, prefix := range found {
			if i > 0 {
				prefix += "/"
			}
			if !r.spend(stepCost/8 + len(prefix)) {
				return nil
			}
			if !strings.ContainsAny(segment, "*?[") {
				next = append(next, prefix+unquote(segment, `\`))
				continue
			}
			for _, name := range r.names(s.resolve(prefix + ".")) {
				matched, _ := path.Match(strings.ReplaceAll(segment, "[!", "[^"), name)
				if matched && (name[0] != '.' || segment[0] == '.') {
					next = append(next, prefix+name)
				}
			}
		}
		found = next
	}
	return slices.DeleteFunc(found, func(match string) bool {
		k := r.stat(s.resolve(match))
		return k == missing || k == file && strings.HasSuffix(match, "/")
	})
}
