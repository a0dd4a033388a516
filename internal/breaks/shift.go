package breaks

import (
	"fmt"
	"slices"

	"github.com/byleave/byleave/internal/graph/lang"
	"github.com/byleave/byleave/internal/text"
)

// callText identifies a call in both versions of a file, however many lines it has.
func callText(site lang.Site) string {
	call := fmt.Sprint(site.Target, site.Demand)
	for _, arg := range site.Passed {
		call += "\x00" + arg.Text
	}
	return call
}

// judgeShift takes two versions of a call that has the right number of arguments in
// both. It says whether one now goes to another parameter, as when a parameter is
// put before an optional one. Unless their types differ, that may be meant. It does
// the same for the parameters of a function that stands in for another.
func judgeShift(was, now lang.Site) (why string, v verdict) {
	for i, old := range was.Passed {
		arg := now.Passed[i]
		moved := slices.Contains(now.Parameters, old.Parameter) || slices.Contains(was.Parameters, arg.Parameter)
		if arg.Parameter == old.Parameter || !moved {
			continue
		}
		why = fmt.Sprintf("%s now takes %s as %s, not as %s", now.Name, text.Cut(arg.Text, 40), arg.Parameter, old.Parameter)
		if now.Demand == lang.Meets {
			why = fmt.Sprintf("the parameter %s is now given %s, not %s", arg.Text, arg.Parameter, old.Parameter)
		}
		if retyped([]string{old.Type}, []string{arg.Type}) {
			return why, broken
		}
		v = doubtful
	}
	return why, v
}
