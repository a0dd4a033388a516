package hook

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/byleave/byleave/internal/cache"
	"github.com/byleave/byleave/internal/change"
	"github.com/byleave/byleave/internal/collision"
	"github.com/byleave/byleave/internal/judge"
	"github.com/byleave/byleave/internal/text"
)

// surveyPeriod is how often a session that is at work has its sibling work trees looked at again.
const surveyPeriod = time.Minute

var errCollisionsTooSlow = errors.New("the search for breaks between neighbours ran out of time; run byleave collisions")

// survey has the neighbours looked at in the background.
func (c *call) survey(t *tree) {
	c.noteSurvey(t)
	c.background(t, "collisions")
}

// surveyIfDue does that once in a period, in a clone that has several work trees.
func (c *call) surveyIfDue(t *tree) {
	if t.Repo.HasLinkedWorkTrees() && c.noteSurvey(t) {
		c.background(t, "collisions")
	}
}

// noteSurvey reports whether this is the period's first survey, and could be noted as such.
func (c *call) noteSurvey(t *tree) bool {
	path := t.Repo.CachePath(t.Repo.Name(), "surveyed")
	period := c.env.Now().UTC().Truncate(surveyPeriod).String()
	_, done := cache.Load(path, period)
	return !done && cache.Store(path, period, "") == nil
}

// briefCollisions says what the neighbours were last seen to be changing.
func briefCollisions(b *strings.Builder, t *tree) error {
	last := collision.Last(t.Checkout)
	if len(last.Neighbours) > 0 {
		b.WriteString("Neighbours were last seen with unlanded work in these files; byleave collisions compares yours with it:\n")
	}
	briefList(b, last.Neighbours, func(n collision.Neighbour) string { return n.String() + ": " + some(last.Paths[n.Name]) })
	if len(last.Collisions) > 0 {
		fmt.Fprintf(b, "This work tree had %s, %s ago:\n", text.Count(len(last.Collisions), "collision"), text.Span(t.Now().Sub(last.At)))
	}
	briefList(b, last.Collisions, func(found collision.Collision) string { return "with " + text.Line(found.With) + ", " + found.String() })
	if len(last.Incomplete) > 0 {
		b.WriteString("The last search for collisions left out:\n")
	}
	briefList(b, last.Incomplete, text.Line)
	return nil
}

func briefList[T any](b *strings.Builder, list []T, line func(T) string) {
	shown := list[:min(len(list), maxBriefed/2)]
	for _, item := range shown {
		b.WriteString("  " + text.Cut(line(item), 300) + "\n")
	}
	if rest := len(list) - len(shown); rest > 0 {
		fmt.Fprintf(b, "  and %d more\n", rest)
	}
}

// collidedAtStop returns a nudge for each symbol over which the session's changes and a neighbour's break.
func (c *call) collidedAtStop(t *tree, files []*change.File) (findings []judge.Finding) {
	c.attempt(t, func() error {
		deadline, _ := c.ctx.Deadline() // the hook always has one
		ctx, cancel := context.WithTimeoutCause(c.ctx, time.Until(deadline)/2, errCollisionsTooSlow)
		defer cancel()
		found, err := collision.Breaks(ctx, t.Checkout, files)
		for _, collided := range found {
			findings = append(findings, collided.Finding())
		}
		return err
	})
	c.surveyIfDue(t)
	return findings
}
