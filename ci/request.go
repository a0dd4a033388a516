package ci

import (
	"cmp"

	"github.com/byleave/byleave/internal/forge"
	"github.com/byleave/byleave/internal/landing"
)

// requestFor completes the options with what the forge says about this run. A
// head that is given is some other change than the event's, so the event then
// supplies only the target.
func requestFor(o Options, e forge.Event, onForge bool) landing.Request {
	if o.Head != "" && o.Head != e.Head {
		e = forge.Event{Remote: e.Remote, Target: e.Target, Owner: e.Owner, Head: o.Head}
	}
	r := landing.Request{
		Forge:  forge.Any,
		Remote: cmp.Or(o.Remote, e.Remote),
		Target: cmp.Or(o.Target, e.Target),
		Head:   e.Head,
		Base:   cmp.Or(o.Base, e.Base),
		PR:     e.PR,
		Final:  e.Queue,
		Tasks:  o.Tasks,
		Guess:  !onForge,
		Owner:  e.Owner,
	}
	if source := cmp.Or(o.Source, e.Source); source != "" {
		r.Sources = []string{source}
	}
	return r
}
