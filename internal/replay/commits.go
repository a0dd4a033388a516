package main

import (
	"fmt"
	"io"
)

// A commitsPart plays each commit whole.
type commitsPart struct {
	options
	sentBack, nudged, noticed share
}

func newCommitsPart(o options) part { return &commitsPart{options: o} }

func (p *commitsPart) play(s *scratch, c commit) error {
	o, err := s.session(c.edits)
	if err != nil {
		return err
	}
	p.sentBack.add(o.stop != "")
	p.nudged.add(len(o.nudges) > 0)
	p.noticed.add(o.notice != "")
	if o.stop != "" || o.notice != "" {
		fmt.Fprintf(p.detail, "complete: %s\n%s%s\n", c, o.stop, o.notice)
	}
	return nil
}

func (p *commitsPart) report(out io.Writer) {
	row(out, "complete commits sent back", p.sentBack, "target: 2% or less")
	row(out, "commits nudged before an edit", p.nudged, "")
	row(out, "stops at which the hook could not finish", p.noticed, "")
}
