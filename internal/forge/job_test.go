package forge

import (
	"regexp"
	"testing"
	"testing/fstest"

	"github.com/bmatcuk/doublestar/v4"
)

func TestJobReadsBack(t *testing.T) {
	for _, f := range all {
		for _, pin := range []Pin{{Source: `https://example.com/a "b" #c`, Commit: "1234"}, {Archive: "https://example.com/é", SHA256: "00"}} {
			job, err := NewJob(f, fstest.MapFS{}, []string{"main"}, pin)
			if err != nil {
				t.Fatal(err)
			}
			if got, ok := ParseJob(job.Path, []byte(job.Text)); !ok || got != job || got.Edited("main") {
				t.Errorf("got %+v, want %+v", got, job)
			}
		}
	}
}

func TestGitLabFilterMatchesAsThePolicyDoes(t *testing.T) {
	for _, target := range []string{"v1.2+", "release/*", "release/**", "a/**/b"} {
		filter := regexp.MustCompile("^" + gitlab{}.branchFilter(target) + "$")
		for _, branch := range []string{"v1.2+", "v1x2", "release/1", "release/1/fix", "releases/1", "a/b", "a/x/y/b"} {
			if got := filter.MatchString(branch); got != doublestar.MatchUnvalidated(target, branch) {
				t.Errorf("%s matches %s: %t", filter, branch, got)
			}
		}
	}
}

func FuzzParseJob(f *testing.F) {
	f.Add("# byleave job: gitea 2 00\n  BYLEAVE_SOURCE: [\n")
	f.Fuzz(func(t *testing.T, file string) {
		job, _ := ParseJob(gitlabJobPath, []byte(file))
		if job.Forge == nil || !job.Edited("main") {
			t.Errorf("%q was read as the unedited %+v", file, job)
		}
	})
}
