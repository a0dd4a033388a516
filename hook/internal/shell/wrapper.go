package shell

import (
	"slices"
	"strings"
)

// shell reads sh -c, or a script given on standard input.
func (r *reader) shell(c call) {
	o := parseOptions(c.args, "+ -o -O --rcfile --init-file")
	switch {
	case o.has("-n"):
	case o.has("-c") && len(o.operands) > 0:
		r.script(o.operands[0], c.child(o.operands[1:]), c.streams)
	case o.has("-s") || len(o.operands) == 0:
		r.script(c.in, c.child(append([]string{c.name}, o.operands...)), streams{hole, c.out})
	default:
		r.print(c.streams, hole)
		r.unknown()
	}
}

// wrapper reads a program that runs its operands as a command.
func (r *reader) wrapper(c call) bool {
	var spec string
	switch c.name {
	case "nohup", "setsid", "unbuffer", "busybox", "winpty":
	case "env":
		spec = "-u --unset -C --chdir -S --split-string -P"
	case "sudo", "doas":
		spec = "-u --user -g --group -D --chdir -p --prompt -h --host -C -R -r -t -T -U"
	case "exec":
		spec = "-a"
	case "nice":
		spec = "-n --adjustment"
	case "time":
		spec = "-f --format -o --output"
	case "timeout", "gtimeout":
		spec = "-s --signal -k --kill-after"
	case "stdbuf":
		spec = "-i -o -e --input --output --error"
	case "wsl":
		spec = "-d --distribution -u --user --cd --shell-type"
	case "xargs":
		r.xargs(c)
		return true
	default:
		return false
	}
	o := parseOptions(c.args, "+ "+spec)
	argv := o.operands
	switch c.name {
	case "timeout", "gtimeout":
		argv = argv[min(1, len(argv)):]
	case "nohup":
		r.ReadOnly = false // nohup.out
	case "time":
		if report, ok := o.value("-o", "--output"); ok {
			r.put(c.resolve(report), Modify, "")
		}
	case "wsl":
		r.unknown() // it has options that change files, and a shell that reads the command again
		if dir, ok := o.value("--cd"); ok {
			c.state = c.at(dir)
		}
	case "env", "sudo", "doas":
		c.state, argv = r.environment(c, o)
	}
	if len(argv) == 0 {
		r.print(c.streams, hole)
	}
	r.run(c.running(argv))
	return true
}

// environment applies the options and assignments of env or sudo, and returns the command.
func (r *reader) environment(c call, o options) (*state, []string) {
	s := c.state
	argv := o.operands
	chdir := "-D"
	if c.name == "env" {
		chdir = "-C"
		if line, ok := o.value("-S", "--split-string"); ok {
			if strings.ContainsAny(line, `'"\$`) {
				line = hole
			}
			argv = append(strings.Fields(line), argv...)
		}
		for _, name := range o.values("-u", "--unset") {
			s = r.set(s, name, hole, false)
		}
	} else if o.has("-e", "-l", "-i", "--edit", "--list", "--login") { // the command does not run here
		r.unknown()
		s = s.at(hole)
	}
	if dir, ok := o.value(chdir, "--chdir"); ok {
		s = s.at(dir)
	}
	for ; len(argv) > 0 && r.err == nil; argv = argv[1:] {
		if name, value, ok := strings.Cut(argv[0], "="); ok {
			s = r.set(s, name, value, true)
		} else if argv[0] != "-" {
			break
		}
	}
	return s, argv
}

func (r *reader) xargs(c call) {
	o := parseOptions(c.args, "+ -I -i? -n -L -l? -P -s -d -E -e? -a --max-args --max-procs --max-chars --delimiter --arg-file")
	argv := o.operands
	input := c.in
	if len(argv) == 0 {
		argv = []string{"echo"}
	}
	if !known(input) || strings.ContainsAny(input, `'"\`) || o.has("-0", "--null", "-d", "--delimiter", "-a", "--arg-file", "-E", "-e") {
		input = hole
	}
	c.in = ""
	r.print(c.streams, hole)
	if mark, ok := o.value("-I", "-i", "--replace"); ok {
		if mark == "" {
			mark = "{}"
		}
		for line := range strings.Lines(input) {
			line = strings.TrimSpace(line)
			if line != "" {
				r.run(c.running(r.substitute(argv, mark, line)))
			}
		}
		return
	}
	items := strings.Fields(input)
	batch, limited := o.value("-n", "--max-args")
	switch {
	case batch == "1":
		for _, item := range items {
			r.run(c.running(append(slices.Clip(argv), item)))
		}
	case limited || o.has("-L", "-l"): // the batches decide which operand is a destination
		r.run(c.running(append(slices.Clip(argv), hole)))
	default:
		r.run(c.running(slices.Concat(argv, items)))
	}
}

func (r *reader) substitute(argv []string, mark, item string) []string {
	var out []string
	for _, arg := range argv {
		if !r.spend(len(arg) + 16 + strings.Count(arg, mark)*len(item)) {
			return nil
		}
		out = append(out, strings.ReplaceAll(arg, mark, item))
	}
	return out
}
