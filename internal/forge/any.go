package forge

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
)

// Any answers for every forge at once.
var Any anyForge

type anyForge struct{}

// HeadPrefixes returns the folders of the refs at the heads of pull requests.
func (anyForge) HeadPrefixes() []string {
	var prefixes []string
	for _, f := range all {
		if !slices.Contains(prefixes, f.headPrefix()) {
			prefixes = append(prefixes, f.headPrefix())
		}
	}
	return prefixes
}

// HeadRefs returns the refs at which a pull request's head may be.
func (a anyForge) HeadRefs(number int) []string {
	var refs []string
	for _, prefix := range a.HeadPrefixes() {
		refs = append(refs, prefix+strconv.Itoa(number)+"/head")
	}
	return refs
}

// PullNumber returns the pull request whose head ref is, or 0.
func (a anyForge) PullNumber(ref string) int {
	parts := strings.Split(ref, "/")
	if len(parts) != 4 {
		return 0
	}
	n := number(parts[2])
	if !slices.Contains(a.HeadRefs(n), ref) {
		return 0
	}
	return n
}

// QueuedPull returns the pull request that a merge queue's branch, or its ref, is for, or 0.
func (anyForge) QueuedPull(branch string) int {
	if m := githubQueueBranch().FindStringSubmatch(branch); m != nil {
		return number(m[1])
	}
	return 0
}

// A merge is what a commit's message says of where the change came from.
type merge struct {
	pr     int
	owner  string
	branch string
}

var (
	// GitHub and Gitea end a squash's subject so. Gitea writes ! beside an outside issue tracker.
	squashSubject = lazyRegexp(` \([#!](\d+)\)$`)
	gitSubject    = lazyRegexp(`^Merge (?:branch '|remote-tracking branch 'origin/)(\S+)'(?: into \S+)?$`)
)

// ParseMerge returns what git or a forge has named in the message of a merge or
// a squash: the pull request, its branch, and the owner of that branch's
// repository. What is not named is zero.
//
// A forge writes its words after the title or before it, so each form is matched
// against a whole line, from its end. That defeats a title which imitates one,
// but not a commit that no forge made: take the branch only from a commit with
// two parents, and compare the pull request's head with what landed.
func (anyForge) ParseMerge(message string) (pr int, owner, branch string) {
	subject, body, _ := strings.Cut(strings.ReplaceAll(message, "\r\n", "\n"), "\n")
	subject = strings.TrimSpace(subject)
	// First, since all that comes before the number is a title.
	if m := squashSubject().FindStringSubmatch(subject); m != nil {
		return number(m[1]), "", ""
	}
	for _, f := range all {
		if m, ok := f.parseMerge(subject, body); ok {
			return m.pr, m.owner, m.branch
		}
	}
	return 0, "", mergedBranch(subject)
}

// mergedBranch returns the branch in a subject of git's own, or "".
func mergedBranch(subject string) string {
	if m := gitSubject().FindStringSubmatch(subject); m != nil {
		return m[1]
	}
	return ""
}

// number returns the number of a pull request, or 0 if digits cannot be one.
func number(digits string) int {
	n, err := strconv.ParseUint(digits, 10, 31)
	if err != nil {
		return 0
	}
	return int(n)
}

// lazyRegexp compiles on first use, so that the hook does not pay for it.
func lazyRegexp(expr string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(expr) })
}
