//go:build forge

package forgetest

import (
	"fmt"
	"net/http"
	"strconv"
	"strings"
)

// A Pull is a pull request.
type Pull struct {
	Number int

	repo *Repo
}

// A Style is a way to merge.
type Style string

// The styles.
const (
	Merge       Style = "merge"
	Squash      Style = "squash"
	Rebase      Style = "rebase"
	RebaseMerge Style = "rebase-merge"
	FastForward Style = "fast-forward-only"
)

// Styles lists every style.
var Styles = []Style{Merge, Squash, Rebase, RebaseMerge, FastForward}

// A MergeOption changes how a pull request is merged.
type MergeOption string

// The options.
const (
	DeleteBranch MergeOption = "delete_branch_after_merge"
	Force        MergeOption = "force_merge" // an administrator's, past the rule
	WhenGreen    MergeOption = "merge_when_checks_succeed"
)

// Arg returns the number for a command line.
func (p *Pull) Arg() string { return strconv.Itoa(p.Number) }

// Head returns the commit that the pull request is at.
func (p *Pull) Head() string {
	p.repo.t.Helper()
	return p.repo.Tip(fmt.Sprintf("refs/pull/%d/head", p.Number))
}

// TryMerge has a user merge, and returns Gitea's refusal if there is one. Gitea says
// "try again later" while it looks for conflicts, and that is waited out.
func (p *Pull) TryMerge(who *Person, style Style, options ...MergeOption) (err error) {
	p.repo.t.Helper()
	form := Object{"Do": style}
	for _, option := range options {
		form[string(option)] = true
	}
	p.repo.WaitUntil("Gitea to look for conflicts", func() bool {
		err = p.repo.API(who.Name, http.MethodPost, "/pulls/"+p.Arg()+"/merge", form, nil)
		return err == nil || !strings.Contains(strings.ToLower(err.Error()), "try again later")
	})
	return err
}

// Merge has a user merge, and returns the commit that lands.
func (p *Pull) Merge(who *Person, style Style, options ...MergeOption) string {
	p.repo.t.Helper()
	p.repo.must(p.TryMerge(who, style, options...))
	return p.WaitMerged()
}

// AutoMerge has Gitea merge once the required check has passed.
func (p *Pull) AutoMerge(who *Person, style Style, options ...MergeOption) {
	p.repo.t.Helper()
	p.repo.must(p.TryMerge(who, style, append(options, WhenGreen)...))
}

// Merged returns the commit that has landed, or "".
func (p *Pull) Merged() string {
	p.repo.t.Helper()
	var pull struct {
		Commit string `json:"merge_commit_sha"`
	}
	p.repo.must(p.repo.API(Admin, http.MethodGet, "/pulls/"+p.Arg(), nil, &pull))
	return pull.Commit
}

// WaitMerged waits for the merge, and returns the commit that lands.
func (p *Pull) WaitMerged() string {
	p.repo.t.Helper()
	p.repo.WaitUntil("pull request "+p.Arg()+" to be merged", func() bool { return p.Merged() != "" })
	return p.Merged()
}

// A State is what a check's status says.
type State string

// The states.
const (
	Pending State = "pending"
	Green   State = "success"
	Red     State = "failure"
)

// State returns the status of the required check at the head, or "".
func (p *Pull) State() State {
	p.repo.t.Helper()
	var latest struct {
		Statuses []struct {
			Context string
			Status  State
		}
	}
	p.repo.must(p.repo.API(Admin, http.MethodGet, "/commits/"+p.Head()+"/status", nil, &latest))
	for _, s := range latest.Statuses {
		if s.Context == checkName() {
			return s.Status
		}
	}
	return ""
}

// SetState posts the required check's status, as any writer can.
func (p *Pull) SetState(who *Person, state State) {
	p.repo.t.Helper()
	p.repo.must(p.repo.postStatus(who.Name, p.Head(), state))
}

func (r *Repo) postStatus(user, commit string, state State) error {
	return r.API(user, http.MethodPost, "/statuses/"+commit, Object{"context": checkName(), "state": state}, nil)
}

// Comments returns the comments, as Markdown.
func (p *Pull) Comments() []string {
	p.repo.t.Helper()
	var comments []struct{ Body string }
	p.repo.must(p.repo.API(Admin, http.MethodGet, "/issues/"+p.Arg()+"/comments", nil, &comments))
	var bodies []string
	for _, c := range comments {
		bodies = append(bodies, c.Body)
	}
	return bodies
}
