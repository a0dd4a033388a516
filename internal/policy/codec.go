package policy

import (
	"time"

	"github.com/byleave/byleave/internal/cache"
	"github.com/byleave/byleave/internal/graph/lang"
	"github.com/byleave/byleave/internal/scope"
)

// Put writes a policy to a cache file, from which the hook reads two hundred
// rules in the time that YAML takes for two.
func Put(e *cache.Encoder, p *Policy) {
	e.Text(p.ID)
	cache.PutList(e, p.Protect, putEntry)
	cache.PutList(e, p.Gates, func(e *cache.Encoder, g Gate) {
		e.Text(string(g.Sensitivity))
		e.Text(string(g.Level))
	})
	e.Text(string(p.ScopeLevel))
	cache.PutList(e, p.Advise, func(e *cache.Encoder, a Advice) {
		e.Text(string(a.When))
		e.Texts(a.Paths)
		e.Texts(a.Run)
		e.Int(int(a.Timeout))
	})
	e.Int(int(p.MaxTTL))
	e.Texts(p.Revoked)
	e.Text(p.RemoteRefs)
	e.Text(p.ProposedRefs)
	cache.PutList(e, p.KeyFiles, func(e *cache.Encoder, f File) {
		e.Text(f.Path)
		e.Text(string(f.Data))
	})
	cache.PutList(e, p.Rules, putRule)
	cache.PutList(e, p.Problems, func(e *cache.Encoder, problem Problem) {
		e.Text(problem.Path)
		e.Int(problem.Line)
		e.Text(problem.Message)
	})
}

// Get reads what [Put] wrote.
func Get(d *cache.Decoder) *Policy {
	return &Policy{
		ID:         d.Text(),
		Protect:    cache.GetList(d, getEntry),
		Gates:      cache.GetList(d, func(d *cache.Decoder) Gate { return Gate{lang.Sensitivity(d.Text()), Level(d.Text())} }),
		ScopeLevel: Level(d.Text()),
		Advise: cache.GetList(d, func(d *cache.Decoder) Advice {
			return Advice{When: Moment(d.Text()), Paths: d.Texts(), Run: d.Texts(), Timeout: time.Duration(d.Int())}
		}),
		MaxTTL:       time.Duration(d.Int()),
		Revoked:      d.Texts(),
		RemoteRefs:   d.Text(),
		ProposedRefs: d.Text(),
		KeyFiles:     cache.GetList(d, func(d *cache.Decoder) File { return File{d.Text(), []byte(d.Text())} }),
		Rules:        cache.GetList(d, getRule),
		Problems:     cache.GetList(d, func(d *cache.Decoder) Problem { return Problem{Path: d.Text(), Line: d.Int(), Message: d.Text()} }),
	}
}

func putEntry(e *cache.Encoder, entry Entry) {
	e.Texts(entry.Paths)
	cache.PutList(e, entry.Symbols, scope.Put)
	e.Text(entry.Reason)
	e.Texts(entry.Approvers)
	e.Int(entry.Threshold)
	e.Bool(entry.Pin)
	e.Int(entry.Line)
}

func getEntry(d *cache.Decoder) Entry {
	return Entry{
		Paths:     d.Texts(),
		Symbols:   cache.GetList(d, scope.Get),
		Reason:    d.Text(),
		Approvers: d.Texts(),
		Threshold: d.Int(),
		Pin:       d.Bool(),
		Line:      d.Int(),
	}
}

func putRule(e *cache.Encoder, r *Rule) {
	for _, s := range []string{r.ID, r.Title, r.Text, string(r.Level), string(r.Status), r.Layer, r.Skill} {
		e.Text(s)
	}
	e.Texts(r.Paths)
	e.Texts(r.Bad)
	e.Texts(r.Good)
	e.Bool(r.Checkpoint)
	e.Bool(r.OncePerPath)
	e.Bool(r.Detect != nil)
	if r.Detect != nil {
		e.Text(r.Detect.Literal)
		e.Text(r.Detect.Regex)
	}
}

func getRule(d *cache.Decoder) *Rule {
	r := &Rule{
		ID: d.Text(), Title: d.Text(), Text: d.Text(), Level: Level(d.Text()), Status: Status(d.Text()), Layer: d.Text(), Skill: d.Text(),
		Paths: d.Texts(), Bad: d.Texts(), Good: d.Texts(), Checkpoint: d.Bool(), OncePerPath: d.Bool(),
	}
	if d.Bool() {
		r.Detect = &Detector{Literal: d.Text(), Regex: d.Text()}
	}
	return r
}
