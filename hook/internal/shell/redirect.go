package shell

import (
	"cmp"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// An output is a file that a redirect has opened.
type output struct {
	path string
	op   Op
	text *strings.Builder
}

// redirect returns a command's streams and the files that it writes through them.
func (r *reader) redirect(redirs []*syntax.Redirect, s *state, std streams) (streams, []output) {
	var outputs []output
	for _, rd := range redirs {
		fd := ""
		if rd.N != nil {
			fd = rd.N.Value
		}
		switch rd.Op {
		case syntax.RdrIn, syntax.DplIn, syntax.Hdoc, syntax.DashHdoc, syntax.WordHdoc:
			in := r.input(rd, s)
			if cmp.Or(fd, "0") == "0" {
				std.in = in
			}
			continue
		}
		target := r.operand(rd.Word, s)
		stdout := cmp.Or(fd, "1") == "1" && rd.Op != syntax.RdrInOut
		if rd.Op == syntax.DplOut && strings.Trim(target, "0123456789-") == "" {
			if stdout && target != "1" {
				std.out = nil
			} else if !stdout && target == "1" && fd != "2" {
				r.print(std, hole)
			}
			continue
		}
		if target == "/dev/stdout" {
			continue
		}
		out := output{path: s.resolve(target), op: Replace, text: new(strings.Builder)}
		if rd.Op == syntax.AppOut || rd.Op == syntax.AppAll {
			out.op = Append
		}
		switch {
		case device(target):
			out.text = nil
		case !stdout:
			out.text.WriteString(hole)
			fallthrough
		default:
			outputs = append(outputs, out)
		}
		if stdout {
			std.out = out.text
		}
	}
	return std, outputs
}

func (r *reader) input(rd *syntax.Redirect, s *state) string {
	switch rd.Op {
	case syntax.WordHdoc:
		return r.text(rd.Word, s) + "\n"
	case syntax.Hdoc, syntax.DashHdoc:
		return r.hereDocument(rd, s)
	case syntax.RdrIn:
		return r.content(s.resolve(r.operand(rd.Word, s)))
	}
	r.substitutions(rd.Word, s)
	return hole
}
