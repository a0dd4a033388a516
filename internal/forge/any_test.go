package forge

import (
	"slices"
	"strings"
	"testing"
)

func TestHeadRefs(t *testing.T) {
	if got := Any.HeadRefs(7); !slices.Equal(got, []string{"refs/pull/7/head", "refs/merge-requests/7/head"}) {
		t.Errorf("HeadRefs(7) = %q", got)
	}
	for ref, want := range map[string]int{
		"refs/pull/7/head":                    7,
		"refs/merge-requests/12/head":         12,
		"refs/pull/7/merge":                   0,
		"refs/pull/07/head":                   0,
		"refs/pull/-7/head":                   0,
		"refs/heads/7/head":                   0,
		"refs/heads/refs/pull/7/head":         0,
		"refs/pull/99999999999999999999/head": 0,
	} {
		if got := Any.PullNumber(ref); got != want {
			t.Errorf("PullNumber(%q) = %d, want %d", ref, got, want)
		}
	}
}

func TestQueuedPull(t *testing.T) {
	for branch, want := range map[string]int{"gh-readonly-queue/release/pr-1-x/pr-7-4f2a": 7, "fix/pr-7-4f2a": 0} {
		if got := Any.QueuedPull(branch); got != want {
			t.Errorf("QueuedPull(%q) = %d, want %d", branch, got, want)
		}
	}
}

func parseMerge(message string) (m merge) {
	m.pr, m.owner, m.branch = Any.ParseMerge(message)
	return m
}

func TestParseMerge(t *testing.T) {
	for message, want := range map[string]merge{
		"Raise the pool\n":                            {},
		"Revert \"Raise the pool (#3)\"\n":            {},
		"Merge branch 'fix/pool'\n":                   {branch: "fix/pool"},
		"Merge branch 'pool' into release/1\n":        {branch: "pool"},
		"Merge remote-tracking branch 'origin/pool'":  {branch: "pool"},
		"Merge branch 'pool' of example.com:bo/app\n": {},
		"Raise the pool (#3)\r\n\r\nBody (#4)\r\n":    {pr: 3},
		"Raise the pool (!3)\n":                       {pr: 3},

		"Merge pull request #3 from acme/fix/pool\n\nTitle\n":                     {pr: 3, owner: "acme", branch: "fix/pool"},
		"Merge pull request 'T' (#1) from fix/pool into main\n":                   {pr: 1, branch: "fix/pool"},
		"Merge pull request 'T' (#1) from eve/app:pool into main\n":               {pr: 1, owner: "eve", branch: "pool"},
		"Merge branch 'pool' into 'main'\n\nT\n\nSee merge request acme/app!12\n": {pr: 12, branch: "pool"},
		"T\n\nSee merge request acme/sub/app!12\n\nApproved-by: Ana\n":            {pr: 12},
	} {
		if got := parseMerge(message); got != want {
			t.Errorf("ParseMerge(%q) = %+v, want %+v", message, got, want)
		}
	}
}

// No title changes what a forge's own message says.
func FuzzTitle(f *testing.F) {
	for _, title := range []string{
		"Fix (#9)",
		"Merge pull request #9 from acme/other",
		"Merge pull request 'x' (#9) from other into main",
		"Merge pull request 'x' (#9) from other into",
		"x' (#9) from other into main",
		"Merge branch 'other' into",
		"See merge request acme/app!9",
	} {
		f.Add(title)
	}
	f.Fuzz(func(t *testing.T, title string) {
		if strings.TrimSpace(title) == "" || strings.Contains(title, "\n") {
			return
		}
		for template, want := range map[string]merge{
			"TITLE (#1)\n\nTITLE\n": {pr: 1},

			"Merge pull request #1 from acme/b\n\nTITLE\n":                            {pr: 1, owner: "acme", branch: "b"},
			"Merge pull request 'TITLE' (#1) from b into main\n\nTITLE\n":             {pr: 1, branch: "b"},
			"Merge branch 'b' into 'main'\n\nTITLE\n\nSee merge request acme/app!1\n": {pr: 1, branch: "b"},
		} {
			message := strings.ReplaceAll(template, "TITLE", title)
			if got := parseMerge(message); got != want {
				t.Errorf("ParseMerge(%q) = %+v, want %+v", message, got, want)
			}
		}
	})
}
