package shell

import (
	"slices"
	"strings"
)

// options is a program's command line, split as getopt would.
type options struct {
	given    []option
	operands []string
}

type option struct{ name, value string }

// parseOptions splits args. The spec lists the options that take a value, such as
// "-t --target-directory". One that ends in "?" takes a value only if it is
// attached, and a "+" makes the first operand end the options.
func parseOptions(args []string, spec string) options {
	var o options
	valued := strings.Fields(spec)
	for len(args) > 0 {
		arg := args[0]
		args = args[1:]
		add := func(name, value string, attached bool) {
			if !attached && len(args) > 0 && slices.Contains(valued, name) {
				value = args[0]
				args = args[1:]
			}
			o.given = append(o.given, option{name, value})
		}
		switch {
		case arg == "--":
			o.operands = append(o.operands, args...)
			args = nil
		case strings.HasPrefix(arg, "--"):
			add(strings.Cut(arg, "="))
		case len(arg) > 1 && arg[0] == '-':
			for i := 1; i < len(arg); i++ {
				name := "-" + arg[i:i+1]
				if slices.Contains(valued, name) || slices.Contains(valued, name+"?") {
					add(name, arg[i+1:], i+1 < len(arg))
					break
				}
				add(name, "", true)
			}
		case slices.Contains(valued, "+"):
			o.operands = append([]string{arg}, args...)
			args = nil
		default:
			o.operands = append(o.operands, arg)
		}
	}
	return o
}

// values returns, in order, the value of each use of the named options.
func (o options) values(names ...string) []string {
	var values []string
	for _, opt := range o.given {
		if slices.Contains(names, opt.name) {
			values = append(values, opt.value)
		}
	}
	return values
}

// value returns the last value given.
func (o options) value(names ...string) (string, bool) {
	values := o.values(names...)
	if len(values) == 0 {
		return "", false
	}
	return values[len(values)-1], true
}

func (o options) has(names ...string) bool { return len(o.values(names...)) > 0 }
