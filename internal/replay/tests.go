package main

import (
	"encoding/json"
	"fmt"
	"io"
	"slices"

	"github.com/byleave/byleave/internal/graph"
)

// shownTests is how many tests to run impact shows without --all.
const shownTests = 8

// A testsPart makes a commit's changes but for those to tests, and looks for the
// test files that it modified among the tests to run.
type testsPart struct {
	options
	listed, shown, reached share
	sizes, suites          []int
}

func newTestsPart(o options) part { return &testsPart{options: o} }

func (p *testsPart) play(s *scratch, c commit) error {
	var wanted []string
	changesCode := false
	for _, e := range c.edits {
		switch {
		case !isSource(e.path):
		case !graph.IsTest(e.path):
			changesCode = true
		case e.before != nil && e.after != nil:
			wanted = append(wanted, e.path)
		}
	}
	if len(wanted) == 0 || !changesCode {
		return nil
	}
	answer, err := impactWithoutTests(s, c)
	if err != nil {
		return err
	}
	for _, test := range wanted {
		place := slices.Index(answer.Tests, test)
		p.listed.add(place >= 0)
		p.shown.add(place >= 0 && place < shownTests)
		p.reached.add(place >= 0 && !slices.Contains(answer.Possible, possibleTest{Path: test}))
		if place < 0 {
			fmt.Fprintf(p.detail, "tests: %s misses %s\n", c, test)
		}
	}
	suite, err := s.files("HEAD")
	suite = slices.DeleteFunc(suite, func(path string) bool { return !isSource(path) || !graph.IsTest(path) })
	p.sizes = append(p.sizes, len(answer.Tests))
	p.suites = append(p.suites, len(suite))
	return err
}

type possibleTest struct{ Path string }

type testsAnswer struct {
	Tests    []string
	Possible []possibleTest `json:"possible_tests"`
}

func impactWithoutTests(s *scratch, c commit) (answer testsAnswer, err error) {
	for _, e := range c.edits {
		if graph.IsTest(e.path) {
			continue
		}
		if err := s.write(e.path, e.after); err != nil {
			return answer, err
		}
	}
	out, err := s.byleave("impact", "--json", "--target", "main")
	if err != nil {
		return answer, err
	}
	err = json.Unmarshal(out, &answer)
	return answer, err
}

func (p *testsPart) report(out io.Writer) {
	row(out, "changed test files among the tests to run", p.listed, "target: 80% or more")
	row(out, fmt.Sprintf("among the first %d", shownTests), p.shown, "")
	row(out, "among those with a path in the graph", p.reached, "")
	row(out, "tests to run", spread(p.sizes), "")
	row(out, "test files in the repository", spread(p.suites), "")
}
