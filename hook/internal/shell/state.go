package shell

import (
	"maps"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
)

// A state is what a shell knows at one point of a script. It is never changed
// once shared, so a subshell or a branch needs no copy. Nil is a point that
// cannot be reached.
type state struct {
	host   *host
	dir    string   // absolute, or a hole
	pushed []string // pushd's stack
	params []string // $0, $1 …; all unknown if there are fewer than two
	vars   map[string]variable
}

type variable struct {
	value    string
	exported bool
}

// An outcome is the state after a command if it succeeds, and if it fails.
type outcome struct{ ok, failed *state }

func either(s *state) outcome { return outcome{s, s} }

// after is the state for a command that runs whatever the exit status was.
func (o outcome) after() *state { return merge(o.ok, o.failed) }

func (o outcome) or(p outcome) outcome {
	return outcome{merge(o.ok, p.ok), merge(o.failed, p.failed)}
}

// merge keeps what two ways of reaching a point agree on.
func merge(a, b *state) *state {
	if a == nil || a == b {
		return b
	} else if b == nil {
		return a
	}
	m := a.clone()
	if a.dir != b.dir {
		m.dir = hole
	}
	if !slices.Equal(a.pushed, b.pushed) {
		m.pushed = nil
	}
	if !slices.Equal(a.params, b.params) {
		m.params = nil
	}
	for _, vars := range []map[string]variable{a.vars, b.vars} {
		for name := range vars {
			if a.vars[name] != b.vars[name] {
				m.vars[name] = variable{value: hole}
			}
		}
	}
	return m
}

func (s *state) clone() *state {
	c := *s
	c.vars = make(map[string]variable, len(s.vars)+1)
	maps.Copy(c.vars, s.vars)
	return &c
}

// at returns the state after a move to the directory that operand names.
func (s *state) at(operand string) *state {
	c := *s
	c.dir = s.resolve(operand)
	return &c
}

// resolve makes operand absolute, or returns a hole.
func (s *state) resolve(operand string) string {
	operand = s.host.spell(operand)
	switch {
	case operand == "" || !known(operand):
		return hole
	case operand == devNull: // every shell on Windows has it too
		return operand
	case filepath.IsAbs(operand):
		return filepath.Clean(operand)
	case !known(s.dir) || operand[0] == '/': // on Windows, only the shell knows where / is
		return hole
	}
	return filepath.Join(s.dir, operand)
}

func (r *reader) get(s *state, name string) string {
	if v, ok := s.vars[name]; ok {
		return v.value
	}
	if n, err := strconv.Atoi(name); err == nil {
		if n >= 0 && n < len(s.params) {
			return s.params[n]
		}
		return hole
	}
	switch name {
	case "PWD":
		return s.dir
	case "OLDPWD", "_": // the hook's own would mislead
		return hole
	}
	if value := r.getenv(name); value != "" {
		return value
	}
	return hole
}

func (r *reader) set(s *state, name, value string, export bool) *state {
	// These can make a harmless command run something else.
	if name == "PATH" || name == "BASH_ENV" || name == "GIT_EXTERNAL_DIFF" || strings.HasPrefix(name, "LD_") {
		r.ReadOnly = false
	}
	r.spend(len(s.vars) * 64)
	c := s.clone()
	c.vars[name] = variable{value, export || s.vars[name].exported}
	return c
}

// child returns the state in which a new shell starts.
func (s *state) child(args []string) *state {
	c := s.clone()
	c.params = args
	c.pushed = nil
	for name, v := range c.vars {
		if !v.exported {
			c.vars[name] = variable{value: hole}
		}
	}
	return c
}
