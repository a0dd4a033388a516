// Package forge holds all that byleave knows about GitHub, GitLab and Gitea,
// which Forgejo follows.
//
// Each is a [Forge], in a file of its own. A job learns what started it from
// [CurrentEvent]. Code that has only a git remote, and so cannot tell the forge,
// asks [Any]. [Connect] reaches the API, which is a convenience: no verdict needs it.
package forge

import (
	"io/fs"
	"slices"
	"strings"
)

// A Forge is one kind of code host.
type Forge interface {
	// Name is the forge's name in flags and in git config.
	Name() string
	// CheckName is the name under which the forge can require the job.
	CheckName() string
	// JobPath returns where the job belongs among a repository's files.
	JobPath(root fs.FS) string
	// Workflows returns the files and folders through which a change could replace or imitate the job.
	Workflows() []string
	// Steps returns what an administrator must set on the forge for these branches.
	Steps(targets []string) []string
	// Faults returns what in a repository's other files defeats the job at path.
	Faults(root fs.FS, path string) []Gap

	// runs reports whether this process is one of the forge's jobs.
	runs(getenv func(string) string) bool
	// event returns what started that job.
	event(getenv func(string) string) (Event, error)
	// headPrefix is the folder of the refs at the heads of its pull requests.
	headPrefix() string
	// parseMerge reads the message of a merge commit that the forge has made.
	parseMerge(subject, body string) (merge, bool)

	// branchFilter returns how the job's file spells a branch or a pattern.
	branchFilter(target string) string
	// fill returns the values for the job's template, which has the forge's name.
	fill(root fs.FS, targets []string) jobValues

	// hosts returns where the forge is and where its tokens are kept.
	hosts() hosts
	// api returns the API of a repository, or false if its path can be none of this forge's.
	api(repository) (API, bool)
}

// all lists the forges. Gitea is first, as its jobs imitate GitHub's.
var all = []Forge{gitea{}, github{}, gitlab{}}

// Named returns the forge of that name, or nil.
func Named(name string) Forge {
	for _, f := range all {
		if strings.EqualFold(f.Name(), name) {
			return f
		}
	}
	return nil
}

// Names returns the forges' names, in order.
func Names() []string {
	var names []string
	for _, f := range all {
		names = append(names, f.Name())
	}
	slices.Sort(names)
	return names
}

// jobName is the name of the job that checks a change, and of its workflow.
const jobName = "byleave"
