//go:build actionlint

package setup_test

import "testing"

// This needs actionlint, which make test does not ask for and .ci/run installs.
func TestWorkflowPassesActionlint(t *testing.T) {
	r := newRepo(t)
	r.git("config", "byleave.target", "release/c++")
	r.ok("init", "--ci=gitea", someSource)
	for _, pin := range [][]string{{someSource}, {someArchive, someSum}} {
		r.ok(append([]string{"init", "--ci=github"}, pin...)...)
		if lint := r.Try(r.dir, "", "actionlint", workflow, giteaJob); lint.Exit != 0 {
			t.Error(lint.Stdout, lint.Stderr)
		}
	}
}
