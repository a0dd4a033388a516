package shell

import (
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// streams are a command's standard input and output.
type streams struct {
	in  string
	out *strings.Builder // nil if nothing keeps the output
}

func (r *reader) print(std streams, text string) {
	if std.out != nil && r.spend(len(text)) {
		std.out.WriteString(text)
	}
}

func (r *reader) list(stmts []*syntax.Stmt, s *state, std streams) outcome {
	o := outcome{ok: s}
	for _, stmt := range stmts {
		o = r.stmt(stmt, o.after(), std)
	}
	return o
}

// script reads text that is itself a command line.
func (r *reader) script(text string, s *state, std streams) outcome {
	if !known(text) {
		r.unknown()
		text = strings.ReplaceAll(text, hole, spelledHole)
	}
	file, err := parse(text)
	if err != nil || !r.spend(len(text)) {
		r.unknown()
		return either(s)
	}
	return r.nested(file.Stmts, s, std)
}

// spelledHole is a hole that the parser can read: a variable that nothing sets.
const spelledHole = "${__byleave_unknown}"

func (r *reader) nested(stmts []*syntax.Stmt, s *state, std streams) outcome {
	r.nesting++
	if r.nesting > maxNesting {
		r.err = errTooDeep
	}
	o := r.list(stmts, s, std)
	r.nesting--
	return o
}

func (r *reader) stmt(stmt *syntax.Stmt, s *state, std streams) outcome {
	if s == nil || !r.spend(stepCost+len(s.vars)*64) {
		return outcome{}
	}
	std, outputs := r.redirect(stmt.Redirs, s, std)
	o := r.command(stmt.Cmd, s, std)
	for _, out := range outputs {
		r.put(out.path, out.op, out.text.String())
	}
	switch {
	case stmt.Background || stmt.Coprocess || stmt.Disown:
		r.Background = true
		return outcome{ok: s}
	case stmt.Negated:
		return outcome{o.failed, o.ok}
	}
	return o
}

func (r *reader) command(cmd syntax.Command, s *state, std streams) outcome {
	switch cmd := cmd.(type) {
	case nil:
		return outcome{ok: s}
	case *syntax.CallExpr:
		return r.simple(cmd, s, std)
	case *syntax.DeclClause:
		return r.declare(cmd, s, std)
	case *syntax.BinaryCmd:
		return r.binary(cmd, s, std)
	case *syntax.Block:
		return r.list(cmd.Stmts, s, std)
	case *syntax.Subshell:
		r.list(cmd.Stmts, s, std)
		return either(s)
	case *syntax.IfClause:
		return r.branch(cmd, s, std)
	case *syntax.ForClause:
		return r.loop(cmd, s, std)
	case *syntax.WhileClause:
		// Only the first round is known.
		cond := r.list(cmd.Cond, s, std)
		if cmd.Until {
			cond = outcome{ok: cond.failed, failed: cond.ok}
		}
		r.print(std, hole)
		return either(merge(cond.after(), r.list(cmd.Do, cond.ok, std).after()))
	case *syntax.CaseClause:
		r.substitutions(cmd.Word, s)
		r.print(std, hole)
		o := either(s)
		for _, item := range cmd.Items {
			for _, pattern := range item.Patterns {
				r.substitutions(pattern, s)
			}
			o = o.or(r.list(item.Stmts, s, std))
		}
		return o
	case *syntax.FuncDecl:
		if r.functions == nil {
			r.functions = make(map[string]*syntax.Stmt)
		}
		if cmd.Name != nil {
			r.functions[cmd.Name.Value] = cmd.Body
		}
		return outcome{ok: s}
	case *syntax.TimeClause:
		if cmd.Stmt == nil {
			return outcome{ok: s}
		}
		return r.stmt(cmd.Stmt, s, std)
	case *syntax.CoprocClause:
		r.stmt(cmd.Stmt, s, streams{in: hole})
		return outcome{ok: s}
	case *syntax.ArithmCmd, *syntax.LetClause:
		s = r.arithmetic(cmd, s)
	default:
		r.substitutions(cmd, s)
	}
	// What follows a test may not run, so the output is no longer exact.
	r.print(std, hole)
	return either(s)
}

func (r *reader) binary(cmd *syntax.BinaryCmd, s *state, std streams) outcome {
	switch cmd.Op {
	case syntax.AndStmt:
		first := r.stmt(cmd.X, s, std)
		return r.stmt(cmd.Y, first.ok, std).or(outcome{failed: first.failed})
	case syntax.OrStmt:
		first := r.stmt(cmd.X, s, std)
		return r.stmt(cmd.Y, first.failed, std).or(outcome{ok: first.ok})
	}
	var pipe strings.Builder
	r.stmt(cmd.X, s, streams{std.in, &pipe})
	r.stmt(cmd.Y, s, streams{pipe.String(), std.out})
	return either(s)
}

func (r *reader) branch(cmd *syntax.IfClause, s *state, std streams) outcome {
	if cmd == nil {
		return outcome{ok: s}
	}
	cond := r.list(cmd.Cond, s, std) // an else has none, and so succeeds
	if cond.ok != nil && cond.failed != nil {
		r.print(std, hole)
	}
	return r.list(cmd.Then, cond.ok, std).or(r.branch(cmd.Else, cond.failed, std))
}

func (r *reader) loop(cmd *syntax.ForClause, s *state, std streams) outcome {
	iter, ok := cmd.Loop.(*syntax.WordIter)
	if !ok {
		s = r.arithmetic(cmd.Loop, s)
		r.print(std, hole)
		return either(merge(s, r.list(cmd.Do, s, std).after()))
	}
	items := r.fields(iter.Items, s)
	if !iter.InPos.IsValid() {
		items = s.positional()
	}
	for _, item := range items {
		next := r.list(cmd.Do, r.set(s, iter.Name.Value, item, false), std).after()
		if !known(item) { // any number of rounds
			r.print(std, hole)
			next = merge(s, next)
		}
		if next == nil {
			break
		}
		s = next
	}
	return either(s)
}

// arithmetic forgets every variable that an arithmetic command names.
func (r *reader) arithmetic(node syntax.Node, s *state) *state {
	r.substitutions(node, s)
	syntax.Walk(node, func(n syntax.Node) bool {
		if lit, ok := n.(*syntax.Lit); ok {
			name, _, _ := strings.Cut(lit.Value, "=")
			if syntax.ValidName(name) {
				s = r.set(s, name, hole, false)
			}
		}
		return r.err == nil
	})
	return s
}

// simple reads assignments followed by a command, either of which may be absent.
func (r *reader) simple(cmd *syntax.CallExpr, s *state, std streams) outcome {
	args := r.fields(cmd.Args, s)
	inner := s
	for _, assign := range cmd.Assigns {
		inner = r.assign(assign, inner, len(args) > 0)
	}
	if len(args) == 0 {
		// The status is that of a command substitution, if there was one.
		return either(inner)
	}
	var o outcome
	if body := r.functions[args[0]]; body != nil {
		o = r.function(body, args, inner, std)
	} else {
		o = r.run(call{name: args[0], args: args[1:], state: inner, streams: std})
	}
	// Assignments before a command last only as long as it does.
	restore := func(after *state) *state {
		if after == nil || inner == s {
			return after
		}
		after = after.clone()
		for _, assign := range cmd.Assigns {
			if assign.Name != nil {
				after.vars[assign.Name.Value] = variable{r.get(s, assign.Name.Value), s.vars[assign.Name.Value].exported}
			}
		}
		return after
	}
	return outcome{restore(o.ok), restore(o.failed)}
}

// function reads a call. What the body leaves behind may be local to it, so only
// what it did not change stays known.
func (r *reader) function(body *syntax.Stmt, args []string, s *state, std streams) outcome {
	inner := *s
	inner.params = args
	after := merge(s, r.nested([]*syntax.Stmt{body}, &inner, std).after()).clone()
	after.params = s.params
	return either(after)
}

func (r *reader) assign(a *syntax.Assign, s *state, export bool) *state {
	switch {
	case a.Name == nil || a.Index != nil || a.Array != nil:
		r.substitutions(a, s)
		if a.Name == nil {
			return s
		}
		return r.set(s, a.Name.Value, hole, export)
	case a.Append || a.Naked:
		return r.set(s, a.Name.Value, r.get(s, a.Name.Value)+r.text(a.Value, s), export)
	}
	return r.set(s, a.Name.Value, r.text(a.Value, s), export)
}

// declare reads export, local and their kin.
func (r *reader) declare(cmd *syntax.DeclClause, s *state, std streams) outcome {
	plain := true // an option can change what a value means
	for _, a := range cmd.Args {
		s = r.assign(a, s, cmd.Variant.Value == "export")
		if a.Name == nil {
			plain = false
		} else if !plain {
			s = r.set(s, a.Name.Value, hole, false)
		}
	}
	if !plain || len(cmd.Args) == 0 {
		r.print(std, hole)
	}
	return outcome{ok: s}
}
