package shell

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// transfer reads cp, mv, install and ln, which share their operands' grammar.
func (r *reader) transfer(c call) {
	r.ReadOnly = false
	spec := "-t --target-directory -S --suffix"
	if c.name == "install" {
		spec += " -m --mode -o --owner -g --group"
	}
	o := parseOptions(c.args, spec)
	if c.name == "install" && o.has("-d", "--directory") {
		r.mkdir(c.running(append([]string{"mkdir", "--"}, o.operands...)))
		return
	}
	sources := o.operands
	target, into := o.value("-t", "--target-directory")
	switch {
	case into:
	case len(sources) == 1 && c.name == "ln":
		target = "."
		into = true
	case len(sources) < 2:
		r.unknown()
		return
	default:
		target = sources[len(sources)-1]
		sources = sources[:len(sources)-1]
		exact := o.has("-T", "--no-target-directory") ||
			c.name == "ln" && o.has("-n", "-h", "--no-dereference") && symlink(c.resolve(target))
		// "mv old new/" renames a directory when there is no new.
		slash := strings.HasSuffix(r.host.spell(target), "/") && r.stat(c.resolve(sources[0])) != directory
		into = !exact && (r.stat(c.resolve(target)) == directory || slash ||
			len(sources) > 1 && !slices.ContainsFunc(sources, func(s string) bool { return !known(s) }))
	}
	for _, source := range sources {
		to := target
		if into && o.has("--parents") {
			to += "/" + source
		} else if into {
			to += "/" + filepath.Base(r.host.spell(source))
		}
		r.transferOne(c, o, source, c.resolve(to))
	}
}

func (r *reader) transferOne(c call, o options, source, to string) {
	from := c.resolve(source)
	switch {
	case (c.name == "cp" || c.name == "mv") && o.has("-n", "--no-clobber") && r.stat(to) == file:
	case (c.name == "cp" || c.name == "ln") && o.has("-s", "--symbolic", "--symbolic-link"):
		if o.has("-r", "--relative") && c.name == "ln" {
			source, _ = filepath.Rel(filepath.Dir(to), from)
			if source == "" {
				source = hole
			}
		}
		r.link(to, source)
	case from == to && known(to):
	case c.name != "mv" && !o.has("-r", "-R", "-a", "--recursive", "--archive") && r.stat(from) == directory:
	case source == devNull || source == "/dev/stdin":
		r.put(to, Replace, r.source(c, source))
	default:
		r.copy(from, to)
		if c.name == "mv" {
			r.write(Write{Path: from, Op: Remove})
		}
	}
}

func (r *reader) copy(from, to string) {
	if known(from) && !device(from) {
		r.write(Write{Path: to, Op: Copy, From: from})
	} else if r.stat(to) != directory {
		r.put(to, Modify, "")
	}
}

func (r *reader) link(path, target string) {
	w := Write{Path: path, Op: Link}
	if from := (&state{host: r.host, dir: filepath.Dir(path)}).resolve(target); known(from) {
		w.From = from
		w.Text = []byte(target)
	}
	r.write(w)
}

func symlink(path string) bool {
	info, err := os.Lstat(path)
	return err == nil && info.Mode()&os.ModeSymlink != 0
}

// remove reads rm, unlink and rmdir, leaving out what they would refuse.
func (r *reader) remove(c call) {
	r.ReadOnly = false
	o := parseOptions(c.args, "")
	for _, operand := range o.operands {
		path := c.resolve(operand)
		base := filepath.Base(operand)
		isDir := r.stat(path) == directory && !symlink(path)
		switch {
		case base == "." || base == "..":
		case c.name == "rmdir" && (!isDir || len(r.names(path)) > 0):
		case c.name != "rmdir" && isDir && !o.has("-r", "-R", "--recursive"):
		default:
			r.write(Write{Path: path, Op: Remove})
			for made := range r.made {
				if _, ok := within(made, path); ok {
					delete(r.made, made)
				}
			}
			r.spend(len(r.made) * probeCost)
		}
	}
}

// mkdir is no write, since git keeps no directories, but a later cp or cd needs to know.
func (r *reader) mkdir(c call) {
	r.ReadOnly = false
	if r.made == nil {
		r.made = make(map[string]bool)
	}
	for _, operand := range parseOptions(c.args, "-m --mode").operands {
		for dir := c.resolve(operand); known(dir) && !r.made[dir] && r.spend(stepCost+len(dir)); dir = filepath.Dir(dir) {
			r.made[dir] = true
		}
	}
}

func (r *reader) touch(c call) {
	r.ReadOnly = false
	o := parseOptions(c.args, "-d --date -r --reference -t")
	for _, operand := range o.operands {
		if path := c.resolve(operand); !o.has("-c", "--no-create") && r.stat(path) != directory {
			r.write(Write{Path: path, Op: Touch})
		}
	}
}

func (r *reader) truncate(c call) {
	r.ReadOnly = false
	o := parseOptions(c.args, "-s --size -r --reference")
	op := Modify
	if size, _ := o.value("-s", "--size"); size == "0" {
		op = Replace
	}
	for _, operand := range o.operands {
		r.put(c.resolve(operand), op, "")
	}
}

func (r *reader) dd(c call) {
	r.ReadOnly = false
	var from, to string
	whole := true
	for _, arg := range c.args {
		switch key, value, _ := strings.Cut(arg, "="); key {
		case "if":
			from = value
		case "of":
			to = value
		case "bs", "status":
		default:
			whole = false
		}
	}
	switch {
	case to == "":
	case !whole:
		r.put(c.resolve(to), Modify, "")
	case from == "":
		r.put(c.resolve(to), Replace, c.in)
	default:
		r.copy(c.resolve(from), c.resolve(to))
	}
}

func (r *reader) chmod(c call) {
	r.ReadOnly = false
	o := parseOptions(c.args, "--reference")
	files := o.operands
	// The mode is the first operand, unless it looks like options, as -x does.
	if !o.has("--reference", "-r", "-w", "-x", "-X", "-s", "-t") && len(files) > 0 {
		files = files[1:]
	}
	for _, operand := range files {
		if path := c.resolve(operand); o.has("-R", "--recursive") || r.stat(path) != directory {
			r.write(Write{Path: path, Op: Chmod})
		}
	}
}
