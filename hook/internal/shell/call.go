package shell

import (
	"path"
	"path/filepath"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// A call is a command with its arguments expanded.
type call struct {
	name string
	args []string
	*state
	streams
}

// running returns the call that c makes when it runs argv.
func (c call) running(argv []string) call {
	if len(argv) == 0 {
		argv = []string{"true"}
	}
	c.name = argv[0]
	c.args = argv[1:]
	return c
}

// run reads a builtin or a program.
func (r *reader) run(c call) outcome {
	if !r.spend(stepCost/8 + len(c.args)*16) {
		return outcome{}
	}
	c.name = r.host.programName(c.name)
	if o, ok := r.builtin(c); ok {
		return o
	}
	switch c.name {
	case "echo":
		r.print(c.streams, echo(c.args))
		return outcome{ok: c.state}
	case "mkdir":
		r.mkdir(c)
		return outcome{ok: c.state}
	case "cat":
		r.cat(c)
	case "cygpath", "wslpath":
		r.cygpath(c)
	case "which":
		r.print(c.streams, hole+"/"+strings.Join(c.args, hole)+"\n")
	case "script": // lends its command a terminal
		if line, ok := parseOptions(c.args, "-c --command").value("-c", "--command"); ok {
			r.script(line, c.child(nil), streams{in: hole})
		}
		r.print(c.streams, hole)
		r.unknown()
	case "tee":
		r.tee(c)
	case "sh", "bash", "zsh", "dash", "ksh":
		r.shell(c)
	default:
		if !r.wrapper(c) {
			r.print(c.streams, hole)
			r.program(c)
		}
	}
	return either(c.state)
}

// program reads a command whose output is unknown.
func (r *reader) program(c call) {
	if len(c.args) > 0 && (c.args[0] == "--help" || c.args[0] == "--version") {
		r.ReadOnly = r.ReadOnly && len(c.args) == 1 && !strings.ContainsAny(c.name, "/"+hole)
		return
	}
	switch c.name {
	case "cp", "mv", "install", "ln":
		r.transfer(c)
	case "rm", "unlink", "rmdir":
		r.remove(c)
	case "touch":
		r.touch(c)
	case "truncate":
		r.truncate(c)
	case "dd":
		r.dd(c)
	case "chmod":
		r.chmod(c)
	case "sed", "gsed":
		r.sed(c)
	case "perl":
		r.perl(c)
	case "patch":
		r.patch(c)
	case "apply_patch", "applypatch":
		r.envelope(c)
	case "git":
		r.git(c)
	case "byleave":
		r.byleave(c.args)
	case "go":
		r.goTool(c)
	case "gh":
		r.Moves = r.Moves || len(c.args) > 1 && c.args[0] == "pr" && c.args[1] == "checkout"
		r.unknown()
	default:
		if !readOnly(c.name, c.args) {
			r.unknown()
		}
	}
}

// builtin reads the commands that act on the shell itself.
func (r *reader) builtin(c call) (outcome, bool) {
	s := c.state
	switch c.name {
	case ":", "true":
	case "false":
		return outcome{failed: s}, true
	case "exit":
		return outcome{}, true
	case "break", "continue", "return":
		r.print(c.streams, hole) // what follows is read, though it may not run
	case "pwd":
		r.print(c.streams, s.dir+"\n")
	case "cd", "pushd", "popd":
		return r.cd(c), true
	case "eval":
		return r.script(strings.Join(c.args, " "), s, c.streams), true
	case "command", "builtin":
		o := parseOptions(c.args, "+")
		if o.has("-v", "-V") {
			return r.run(c.running(append([]string{"which"}, o.operands...))), true
		}
		return r.run(c.running(o.operands)), true
	case "set", "shift":
		if c.name == "shift" || slices.Contains(c.args, "--") || len(parseOptions(c.args, "-o").operands) > 0 {
			s = s.clone()
			s.params = nil
		}
		if len(c.args) == 0 {
			r.print(c.streams, hole)
		}
	case "printf":
		if o := parseOptions(c.args, "+ -v"); !o.has("-v") {
			r.print(c.streams, r.printf(o.operands))
			break
		}
		fallthrough
	case "read", "unset", "mapfile", "readarray", "getopts":
		for _, name := range c.args {
			if syntax.ValidName(name) && r.err == nil {
				s = r.set(s, name, hole, false)
			}
		}
		r.print(c.streams, hole)
		return either(s), true
	default:
		return outcome{}, false
	}
	return outcome{ok: s}, true
}

func (r *reader) cd(c call) outcome {
	target := hole
	pushed := c.pushed
	operands := parseOptions(c.args, "").operands
	switch {
	case c.name == "popd":
		pushed = nil
		if len(c.args) == 0 && len(c.pushed) > 0 {
			target = c.pushed[0]
			pushed = c.pushed[1:]
		}
	case len(operands) == 0 && c.name == "cd":
		target = r.get(c.state, "HOME")
	case len(operands) != 1 || strings.HasPrefix(operands[0], "+"):
	case operands[0] == "-":
		target = r.get(c.state, "OLDPWD")
	default:
		target = operands[0]
	}
	if c.name == "pushd" && r.spend(len(pushed)*16) {
		pushed = append([]string{c.dir}, pushed...)
	}
	if c.name != "cd" {
		r.print(c.streams, hole)
	}
	there := r.set(c.at(target), "OLDPWD", c.dir, false)
	there.pushed = pushed
	delete(there.vars, "PWD")
	if r.stat(there.dir) == directory {
		return outcome{ok: there}
	}
	// An earlier program may make the directory, or the cd may fail.
	return outcome{there, c.state}
}

func (r *reader) byleave(args []string) {
	o := parseOptions(args, "-C --reason --scope --branch --ttl --pin --pr --target --remote --task --format")
	if help, ok := o.value("-h", "--help"); ok && help == "" || len(o.operands) == 0 {
		return
	}
	switch o.operands[0] {
	case "grant", "revoke", "refuse":
		r.Signs = true
		r.ReadOnly = false
	case "help", "status", "board", "log", "explain", "blast-radius", "why", "context", "impact", "doctor":
	default:
		r.unknown()
	}
}

// goTool sees through "go run" of byleave.
func (r *reader) goTool(c call) {
	if len(c.args) > 0 && (c.args[0] == "version" || c.args[0] == "doc") {
		return
	}
	r.unknown()
	run := slices.Index(c.args, "run")
	if run < 0 {
		return
	}
	for i, arg := range c.args[run+1:] {
		pkg, _, _ := strings.Cut(arg, "@")
		if strings.HasSuffix(pkg, ".go") {
			pkg = path.Dir(pkg)
		}
		if strings.HasSuffix(path.Join(filepath.ToSlash(c.dir), pkg), "/cmd/byleave") {
			r.byleave(slices.DeleteFunc(slices.Clone(c.args[run+i+2:]), func(arg string) bool { return strings.HasSuffix(arg, ".go") }))
			return
		}
	}
}
