package shell

import (
	"strconv"
	"strings"
)

// This file reads the commands whose output can be worked out.

func echo(args []string) string {
	end := "\n"
	escapes := false
	for ; len(args) > 0 && len(args[0]) > 1 && args[0][0] == '-' && strings.Trim(args[0][1:], "neE") == ""; args = args[1:] {
		if strings.Contains(args[0], "n") {
			end = ""
		}
		escapes = escapes || strings.Contains(args[0], "e")
	}
	text := strings.Join(args, " ")
	if escapes {
		text = unescape(text)
	}
	return text + end
}

// printf knows %s, %b, %d and %%. From any other directive on, the rest is a hole.
func (r *reader) printf(args []string) string {
	if len(args) == 0 {
		return hole
	}
	format := unescape(args[0])
	args = args[1:]
	var out strings.Builder
	for r.spend(len(format) + 1) {
		before := len(args)
		for rest := format; ; {
			plain, directive, found := strings.Cut(rest, "%")
			out.WriteString(plain)
			if !found {
				break
			}
			verb := directive[:min(1, len(directive))]
			arg := ""
			rest = directive[len(verb):]
			if verb != "%" && len(args) > 0 {
				arg = args[0]
				args = args[1:]
			}
			switch n, _ := strconv.Atoi(arg); {
			case verb == "%":
				out.WriteByte('%')
			case verb == "s", verb == "d" && strconv.Itoa(n) == arg:
				out.WriteString(arg)
			case verb == "b":
				out.WriteString(unescape(arg))
			default:
				return out.String() + hole
			}
		}
		// The format repeats while it uses up arguments.
		if len(args) == 0 || len(args) == before {
			break
		}
	}
	return out.String()
}

func (r *reader) cat(c call) {
	o := parseOptions(c.args, "")
	switch {
	case c.out == nil:
	case len(o.given) > 0:
		r.print(c.streams, hole)
	case len(o.operands) == 0:
		r.print(c.streams, c.in)
	default:
		for _, operand := range o.operands {
			r.print(c.streams, r.source(c, operand))
		}
	}
}

// source returns the text of a file operand, where "-" is standard input.
func (r *reader) source(c call, operand string) string {
	if operand == "-" || operand == "/dev/stdin" {
		return c.in
	}
	return r.content(c.resolve(operand))
}

func (r *reader) tee(c call) {
	o := parseOptions(c.args, "")
	op := Replace
	if o.has("-a", "--append") {
		op = Append
	}
	for _, operand := range o.operands {
		if !device(operand) && r.spend(len(c.in)) {
			r.put(c.resolve(operand), op, c.in)
		}
	}
	r.print(c.streams, c.in)
}
