package policy

import (
	"strings"
	"time"

	"go.yaml.in/yaml/v3"

	"github.com/byleave/byleave/internal/graph/lang"
	"github.com/byleave/byleave/internal/text"
	"github.com/byleave/byleave/refs"
)

// The time limits of an advise command.
const (
	defaultAdviceTime = 5 * time.Second
	MaxAdviceTime     = 20 * time.Second
)

// readConfig takes the config whole or not at all: half of one could protect
// less than either its author or its reviewer meant. Only an unknown key is
// passed over, so that a newer byleave's key does not turn this one's hook off.
func (p *Policy) readConfig(data []byte) error {
	var r reader
	c := Default()
	version := 0
	gate := Default().Gates[0]
	gateOn := true
	doc := r.document(text.Clean(data))
	r.mapping(doc,
		key{"version", func(n *yaml.Node) {
			version = r.number(n)
			if version > 1 {
				r.fail(n, "version %d is newer than this byleave knows; upgrade byleave", version)
			}
		}},
		key{"id", func(n *yaml.Node) { c.ID = strings.TrimSpace(r.text(n)) }},
		key{"groups", func(n *yaml.Node) { c.Groups = r.groups(n) }},
		key{"targets", func(n *yaml.Node) { c.Targets = r.targets(n) }},
		key{"protect", func(n *yaml.Node) { c.Protect = usable(&r, n, r.entry) }},
		key{"gate", func(n *yaml.Node) {
			r.mapping(n,
				key{"enabled", func(n *yaml.Node) { gateOn = r.flag(n) }},
				key{"sensitivity", func(n *yaml.Node) { gate.Sensitivity = oneOf(&r, n, lang.Strict, lang.Balanced, lang.Lenient) }},
				key{"level", func(n *yaml.Node) { gate.Level = oneOf(&r, n, Nudge, Block) }},
				key{"bodies", func(n *yaml.Node) { gate.Bodies = oneOf(&r, n, Nudge, Advisory) }})
		}},
		key{"scope", func(n *yaml.Node) {
			r.mapping(n, key{"level", func(n *yaml.Node) { c.ScopeLevel = oneOf(&r, n, Nudge, Advisory, Off) }})
		}},
		key{"advise", func(n *yaml.Node) { c.Advise = usable(&r, n, r.advice) }},
		key{"grants", func(n *yaml.Node) {
			r.mapping(n,
				key{"max_ttl", func(n *yaml.Node) { c.MaxTTL = r.duration(n) }},
				key{"once", func(n *yaml.Node) { c.Once = r.flag(n) }},
				key{"follow", func(n *yaml.Node) { c.Follow = r.flag(n) }},
				key{"revoked", func(n *yaml.Node) {
					r.list(n, func(n *yaml.Node) { c.Revoked = append(c.Revoked, r.grantID(n)) })
				}})
		}},
		key{"remote_refs", func(n *yaml.Node) { c.RemoteRefs = r.remoteRefs(n) }},
	)
	p.note(ConfigPath, &r)
	if version == 0 {
		r.fail(doc, `the key "version" is missing; add the line version: 1`)
	}
	if c.ID == "" {
		r.fail(doc, `the key "id" is missing; add one with 16 random hexadecimal digits, as byleave init does`)
	}
	if r.err != nil {
		return r.err
	}
	c.Gates = nil
	if gateOn {
		c.Gates = []Gate{gate}
	}
	p.takeConfig(c)
	return nil
}

// takeConfig copies all that config.yaml sets.
func (p *Policy) takeConfig(c *Policy) {
	p.ID = c.ID
	p.Groups = c.Groups
	p.Targets = c.Targets
	p.Protect = c.Protect
	p.Gates = c.Gates
	p.ScopeLevel = c.ScopeLevel
	p.Advise = c.Advise
	p.MaxTTL = c.MaxTTL
	p.Revoked = c.Revoked
	p.Once = c.Once
	p.Follow = c.Follow
	p.RemoteRefs = c.RemoteRefs
}

// usable reads a list, and leaves out the elements that are not ok.
func usable[T any](r *reader, n *yaml.Node, read func(*yaml.Node) (T, bool)) (list []T) {
	r.list(n, func(n *yaml.Node) {
		if element, ok := read(n); ok {
			list = append(list, element)
		}
	})
	return list
}

// advice reads one element of advise. It is not ok if it lacks what it needs.
func (r *reader) advice(n *yaml.Node) (a Advice, ok bool) {
	a = Advice{Timeout: defaultAdviceTime}
	known := r.mapping(n,
		key{"when", func(n *yaml.Node) { a.When = oneOf(r, n, AtStart, AtEdit, AtRequest, AtDecision) }},
		key{"paths", func(n *yaml.Node) { a.Paths = r.patterns(n) }},
		key{"run", func(n *yaml.Node) { a.Run = r.texts(n) }},
		key{"timeout", func(n *yaml.Node) {
			a.Timeout = r.duration(n)
			if a.Timeout > MaxAdviceTime {
				r.fail(n, "the longest timeout is %s", MaxAdviceTime)
			}
		}},
	)
	ok = a.When != "" && len(a.Run) > 0 && a.Run[0] != ""
	switch {
	case !ok && known:
		r.fail(n, "an advise entry needs when and run, such as {when: start, run: [make, setup]}")
	case ok && a.When != AtEdit && len(a.Paths) > 0:
		r.fail(n, "paths has a meaning only with when: edit")
	}
	return a, ok
}

func (r *reader) grantID(n *yaml.Node) string {
	id := strings.ToLower(strings.TrimSpace(r.text(n)))
	if len(id) < 4 || len(id) > 64 || strings.Trim(id, "0123456789abcdef") != "" {
		r.fail(n, "%q is not a grant id; give at least 4 of its hexadecimal digits", n.Value)
	}
	return id
}

func (r *reader) remoteRefs(n *yaml.Node) string {
	prefix := strings.TrimSuffix(strings.TrimSpace(r.text(n)), "/")
	rest, ok := strings.CutPrefix(prefix, "refs/")
	if !ok || refs.CheckBranch(rest) != nil || rest == "heads" || rest == "tags" || strings.HasPrefix(rest, "byleave-local") {
		r.fail(n, "%q cannot hold the logs; use refs/byleave or refs/heads/byleave", prefix)
	}
	return prefix
}
