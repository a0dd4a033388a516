//go:build !cgo

package ci_test

import (
	"strings"
	"testing"

	"github.com/byleave/byleave/ci"
	"github.com/byleave/byleave/internal/sandbox/team"
)

func TestWithoutCgoAPolicyThatNeedsALanguageIsAnError(t *testing.T) {
	for config, refused := range map[string]bool{
		"protect: [{symbols: ['a.ts::f']}]\n": true,
		"gate: {level: block}\n":              true,
		"protect: [{symbols: ['a.go::F']}]\n": false,
	} {
		files := map[string]string{"a.ts": "export function f() {}\n", "a.go": "package a\n\nfunc F() {}\n"}
		c := team.New(t, team.Spec{Config: config, Files: files, Approvers: []string{"ana"}}).Clone("ci")
		c.Write("NOTES.md", "notes\n")
		c.Commit("Add notes")
		_, err := ci.Check(t.Context(), ci.Options{Dir: c.Dir, Environ: c.Env().Environ})
		if refused != (err != nil) || refused && !strings.Contains(err.Error(), "typescript") {
			t.Errorf("%s: got %v", config, err)
		}
	}
}
