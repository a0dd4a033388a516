package shell

import (
	"cmp"
	"path"
	"path/filepath"
	"strconv"
	"strings"
)

// envelope reads apply_patch, which takes its patch as an argument or on standard input.
func (r *reader) envelope(c call) {
	defer r.unknown()
	text := c.in
	if len(c.args) > 0 {
		text = c.args[0]
	}
	if !strings.Contains(text, "*** Begin Patch") || !known(c.dir) || !r.spend(len(text)) {
		return
	}
	for line := range strings.Lines(text) {
		if strings.HasPrefix(line, "***") && !known(line) {
			return
		}
	}
	r.Patches = append(r.Patches, Patch{c.dir, strings.ReplaceAll(text, hole, "")})
}

func (r *reader) gitApply(c call) {
	o := parseOptions(c.args, "-p -C --directory --include --exclude --whitespace")
	if o.has("--cached") || o.has("--check", "--stat", "--numstat", "--summary") && !o.has("--apply") {
		return
	}
	if o.has("--include", "--exclude") {
		r.unknown()
		return
	}
	strip, given := o.value("-p")
	if !given {
		strip = "1"
	}
	prefix, _ := o.value("--directory")
	if len(o.operands) == 0 {
		o.operands = []string{"-"}
	}
	for _, name := range o.operands {
		for _, d := range r.readDiff(r.source(c, name), o.has("-R", "--reverse")) {
			// Git's own diffs start at the top of the work tree, and apply only below the working directory.
			base := c.state
			if d.git {
				base = c.at(r.topLevel(c.dir))
			}
			r.applyDiff(d, func(name string) string {
				path := base.resolve(path.Join(prefix, stripPath(name, strip)))
				if _, ok := within(path, c.dir); !ok {
					return hole
				}
				return path
			})
		}
	}
}

func (r *reader) topLevel(start string) string {
	for dir := start; known(dir) && dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if r.stat(filepath.Join(dir, ".git")) != missing {
			return dir
		}
	}
	return start
}

func (r *reader) patch(c call) {
	o := parseOptions(c.args, "-p --strip -i --input -d --directory -o --output -r --reject-file -F --fuzz -B -D -V -Y -z -g")
	r.ReadOnly = false
	if o.has("--dry-run", "--check", "-C") {
		return
	}
	if dir, ok := o.value("-d", "--directory"); ok {
		c.state = c.at(dir)
	}
	input, _ := o.value("-i", "--input")
	operands := append(o.operands, "", "")
	target, _ := o.value("-o", "--output")
	if target == "-" {
		return
	}
	target = cmp.Or(target, operands[0])
	diffs := r.readDiff(r.source(c, cmp.Or(input, operands[1], "-")), o.has("-R", "--reverse"))
	if target != "" {
		var added strings.Builder
		for _, d := range diffs {
			added.Write(d.added)
		}
		r.put(c.resolve(target), Modify, added.String())
		return
	}
	strip, given := o.value("-p", "--strip")
	for _, d := range diffs {
		r.applyDiff(d, func(name string) string {
			if !given {
				return c.resolve(path.Base(name))
			}
			return c.resolve(stripPath(name, strip))
		})
	}
}

// stripPath drops count leading components, as -p does.
func stripPath(name, count string) string {
	n, err := strconv.Atoi(count)
	if parts := strings.Split(name, "/"); err == nil && n >= 0 && n < len(parts) {
		return strings.Join(parts[n:], "/")
	}
	return hole
}

// A fileDiff is one file's part of a unified diff.
type fileDiff struct {
	old, new         string // as written, with their a/ and b/
	created, deleted bool
	renamed, copied  bool
	git              bool // it has git's header
	symlink, mode    bool
	changed, binary  bool
	added            []byte
}

func (r *reader) applyDiff(d *fileDiff, resolve func(name string) string) {
	from := resolve(d.old)
	to := resolve(d.new)
	switch {
	case d.deleted:
		r.write(Write{Path: from, Op: Remove})
		return
	case d.created && d.symlink:
		r.link(to, string(d.added))
		return
	case d.created && !d.binary:
		r.put(to, Replace, string(d.added))
		return
	case d.renamed || d.copied:
		r.copy(from, to)
		if d.renamed {
			r.write(Write{Path: from, Op: Remove})
		}
	case r.stat(to) == missing && r.stat(from) == file: // as from "diff a.txt a.txt.new"
		to = from
	}
	if d.mode {
		r.write(Write{Path: to, Op: Chmod})
	}
	if d.changed || d.binary {
		r.put(to, Modify, string(d.added))
	}
}

// readDiff goes by the shape of lines, since the counts in a typed diff are often wrong.
func (r *reader) readDiff(text string, reverse bool) []*fileDiff {
	if !known(text) {
		r.unknown()
	}
	if !r.spend(len(text)) {
		return nil
	}
	plus := "+"
	if reverse {
		plus = "-"
	}
	var diffs []*fileDiff
	d := new(fileDiff) // takes whatever comes before the first header
	lines := strings.Split(text, "\n")
	for i := 0; i < len(lines); i++ {
		switch line := lines[i]; {
		case strings.HasPrefix(line, "diff --git "):
			d = &fileDiff{git: true}
			d.old, d.new = gitNames(strings.TrimSpace(line[len("diff --git "):]))
			diffs = append(diffs, d)
		case strings.HasPrefix(line, "--- ") && i+2 < len(lines) && strings.HasPrefix(lines[i+1], "+++ ") && strings.HasPrefix(lines[i+2], "@@"):
			if !d.git || d.changed {
				d = new(fileDiff)
				diffs = append(diffs, d)
			}
			d.old = diffName(line[4:])
			d.new = diffName(lines[i+1][4:])
			d.created = d.old == "/dev/null"
			d.deleted = d.new == "/dev/null"
			d.changed = true
			i += 2
		case !d.changed:
			d.header(line)
		case strings.HasPrefix(line, plus):
			d.added = append(d.added, line[1:]...)
			if i+1 == len(lines) || !strings.HasPrefix(lines[i+1], `\`) { // "\ No newline at end of file"
				d.added = append(d.added, '\n')
			}
		}
	}
	if reverse {
		for _, d := range diffs {
			forward := *d
			d.old = forward.new
			d.new = forward.old
			d.created = forward.deleted
			d.deleted = forward.created || forward.copied
		}
	}
	return diffs
}

// header reads one of the lines that git puts before a file's hunks.
func (d *fileDiff) header(line string) {
	switch is := func(prefix string) bool { return strings.HasPrefix(line, prefix) }; {
	case is("new file mode "):
		d.created = true
		d.symlink = is("new file mode 120000")
	case is("deleted file mode "):
		d.deleted = true
		d.symlink = is("deleted file mode 120000")
	case is("new mode "):
		d.mode = true
	case is("rename to "):
		d.renamed = true
	case is("copy to "):
		d.copied = true
	case is("GIT binary patch"), is("Binary files "):
		d.binary = true
	}
}

// gitNames splits the "a/x b/y" of a diff --git line.
func gitNames(names string) (from, to string) {
	for _, separator := range []string{` "b/`, " b/", " "} {
		if strings.Count(names, separator) == 1 {
			at := strings.Index(names, separator)
			return diffName(names[:at]), diffName(names[at+1:])
		}
	}
	return hole, hole
}

// diffName drops the date after a name, and git's quoting.
func diffName(text string) string {
	name, _, _ := strings.Cut(strings.TrimSpace(text), "\t")
	if unquoted, err := strconv.Unquote(name); err == nil && name[0] == '"' {
		return unquoted
	}
	return name
}
