// Package forge holds all that byleave knows about GitHub, GitLab and Gitea,
// which Forgejo follows.
//
// Each is a [Forge], in a file of its own. A job learns what started it from
// [CurrentEvent]. Code that has only a git remote, and so cannot tell the forge,
// asks [Any].
package forge

// A Forge is one kind of code host.
type Forge interface {
	// Name is the forge's name in flags and in git config.
	Name() string

	// runs reports whether this process is one of the forge's jobs.
	runs(getenv func(string) string) bool
	// event returns what started that job.
	event(getenv func(string) string) (Event, error)
	// headPrefix is the folder of the refs at the heads of its pull requests.
	headPrefix() string
	// parseMerge reads the message of a merge commit that the forge has made.
	parseMerge(subject, body string) (merge, bool)
}

// all lists the forges. Gitea is first, as its jobs imitate GitHub's.
var all = []Forge{gitea{}, github{}, gitlab{}}
