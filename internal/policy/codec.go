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
	cache.PutList(e, p.Groups, putGroup)
	e.Texts(p.Targets)
	cache.PutList(e, p.Protect, putEntry)
	cache.PutList(e, p.Gates, putGate)
	e.Text(string(p.ScopeLevel))
	cache.PutList(e, p.Advise, putAdvice)
	e.Int(int(p.MaxTTL))
	e.Texts(p.Revoked)
	e.Bool(p.Once)
	e.Bool(p.Follow)
	e.Text(p.RemoteRefs)
	e.Text(p.ProposedRefs)
	e.Bool(p.Governed)
	cache.PutList(e, p.KeyFiles, putFile)
	cache.PutList(e, p.BotFiles, putFile)
	cache.PutList(e, p.Rules, putRule)
	cache.PutList(e, p.Problems, putProblem)
	cache.PutList(e, p.Warnings, putProblem)
}

// Get reads what [Put] wrote.
func Get(d *cache.Decoder) *Policy {
	return &Policy{
		ID:           d.Text(),
		Groups:       cache.GetList(d, getGroup),
		Targets:      d.Texts(),
		Protect:      cache.GetList(d, getEntry),
		Gates:        cache.GetList(d, getGate),
		ScopeLevel:   Level(d.Text()),
		Advise:       cache.GetList(d, getAdvice),
		MaxTTL:       time.Duration(d.Int()),
		Revoked:      d.Texts(),
		Once:         d.Bool(),
		Follow:       d.Bool(),
		RemoteRefs:   d.Text(),
		ProposedRefs: d.Text(),
		Governed:     d.Bool(),
		KeyFiles:     cache.GetList(d, getFile),
		BotFiles:     cache.GetList(d, getFile),
		Rules:        cache.GetList(d, getRule),
		Problems:     cache.GetList(d, getProblem),
		Warnings:     cache.GetList(d, getProblem),
	}
}

func putGroup(e *cache.Encoder, g Group) {
	e.Text(g.Name)
	e.Texts(g.Members)
}

func getGroup(d *cache.Decoder) Group { return Group{Name: d.Text(), Members: d.Texts()} }

func putGate(e *cache.Encoder, g Gate) {
	e.Text(string(g.Sensitivity))
	e.Text(string(g.Level))
	e.Text(string(g.Bodies))
}

func getGate(d *cache.Decoder) Gate {
	return Gate{Sensitivity: lang.Sensitivity(d.Text()), Level: Level(d.Text()), Bodies: Level(d.Text())}
}

func putAdvice(e *cache.Encoder, a Advice) {
	e.Text(string(a.When))
	e.Texts(a.Paths)
	e.Texts(a.Run)
	e.Int(int(a.Timeout))
}

func getAdvice(d *cache.Decoder) Advice {
	return Advice{When: Moment(d.Text()), Paths: d.Texts(), Run: d.Texts(), Timeout: time.Duration(d.Int())}
}

func putFile(e *cache.Encoder, f File) {
	e.Text(f.Path)
	e.Text(string(f.Data))
}

func getFile(d *cache.Decoder) File { return File{Path: d.Text(), Data: []byte(d.Text())} }

func putProblem(e *cache.Encoder, p Problem) {
	e.Text(p.Path)
	e.Int(p.Line)
	e.Text(p.Message)
	e.Text(p.UnknownKey)
}

func getProblem(d *cache.Decoder) Problem {
	return Problem{Path: d.Text(), Line: d.Int(), Message: d.Text(), UnknownKey: d.Text()}
}

func putEntry(e *cache.Encoder, entry Entry) {
	e.Texts(entry.Paths)
	cache.PutList(e, entry.Symbols, scope.Put)
	cache.PutList(e, entry.Changes, func(e *cache.Encoder, c Change) { e.Text(string(c)) })
	e.Text(entry.Reason)
	e.Texts(entry.Approvers)
	e.Int(entry.Threshold)
	e.Bool(entry.Pin)
	e.Texts(entry.Bots)
	e.Int(entry.Line)
}

func getEntry(d *cache.Decoder) Entry {
	return Entry{
		Paths:     d.Texts(),
		Symbols:   cache.GetList(d, scope.Get),
		Changes:   cache.GetList(d, func(d *cache.Decoder) Change { return Change(d.Text()) }),
		Reason:    d.Text(),
		Approvers: d.Texts(),
		Threshold: d.Int(),
		Pin:       d.Bool(),
		Bots:      d.Texts(),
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
		e.Bool(r.Detect.Removed)
		e.Bool(r.Detect.Multiline)
	}
}

func getRule(d *cache.Decoder) *Rule {
	r := &Rule{
		ID: d.Text(), Title: d.Text(), Text: d.Text(), Level: Level(d.Text()), Status: Status(d.Text()), Layer: d.Text(), Skill: d.Text(),
		Paths: d.Texts(), Bad: d.Texts(), Good: d.Texts(), Checkpoint: d.Bool(), OncePerPath: d.Bool(),
	}
	if d.Bool() {
		r.Detect = &Detector{Search: Search{Literal: d.Text(), Regex: d.Text(), Removed: d.Bool(), Multiline: d.Bool()}}
	}
	return r
}
