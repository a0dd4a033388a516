package setup

import (
	"fmt"
	"slices"
	"strings"

	"github.com/byleave/byleave/internal/codeowners"
	"github.com/byleave/byleave/internal/policy"
	"github.com/byleave/byleave/internal/text"
)

// A roster finds the approvers behind a CODEOWNERS file's owners. It names only
// those with a key, since any other name would make the policy invalid.
type roster struct {
	team     *policy.Policy
	standIns []string // the members of a new group

	groups    []string // those that an entry names
	newGroups string   // as lines of the config
	keyless   map[string]bool
	notes     []codeowners.Note
}

// entry returns an area as lines to put under protect.
func (r *roster) entry(a codeowners.Area) string {
	var approvers []string
	for _, owner := range a.Owners {
		if name := r.approver(owner); name != "" && !slices.Contains(approvers, name) {
			approvers = append(approvers, name)
		}
	}
	lines := fmt.Sprintf("  - reason: %q\n", reasonFor(a))
	if len(a.Paths) > 3 {
		lines += "    paths:\n" + blockList(6, scalars(a.Paths))
	} else {
		lines += "    paths: " + flowList(a.Paths) + "\n"
	}
	if len(approvers) > 0 {
		lines += "    approvers: " + flowList(approvers) + "\n"
	}
	if threshold := r.threshold(a, approvers); threshold > 1 {
		lines += fmt.Sprintf("    threshold: %d\n", threshold)
	}
	return lines
}

// approver returns how an entry names an owner, or "" if it cannot yet.
func (r *roster) approver(owner string) string {
	name := codeowners.Name(owner)
	mailbox, _, _ := strings.Cut(name, "@")
	if !codeowners.IsTeam(owner) {
		// init names a key after the first part of its email address.
		for _, wanted := range []string{name, mailbox} {
			if i := slices.IndexFunc(r.team.Names(), func(have string) bool { return strings.EqualFold(have, wanted) }); i >= 0 {
				return r.team.Names()[i]
			}
		}
	}
	i := slices.IndexFunc(r.team.Groups, func(g policy.Group) bool { return strings.EqualFold(g.Name, name) })
	switch {
	case i >= 0:
		name = r.team.Groups[i].Name
	case codeowners.IsTeam(owner):
		r.team.Groups = append(r.team.Groups, policy.Group{Name: name, Members: r.standIns})
		r.newGroups += fmt.Sprintf("  %s: %s %s%s\n", scalar(name), flowList(r.standIns), standIns, owner)
	default:
		r.keyless[strings.ToLower(name)] = true
		return ""
	}
	if !slices.Contains(r.groups, name) {
		r.groups = append(r.groups, name)
	}
	return "@" + name
}

// threshold returns an area's approvals, or as many as there are people to give them.
func (r *roster) threshold(a codeowners.Area, approvers []string) int {
	if a.Approvals == 1 {
		return 1
	}
	people := map[string]bool{}
	for _, name := range r.team.Eligible(policy.Entry{Approvers: approvers}) {
		people[r.team.Person(name)] = true
	}
	threshold := max(1, min(a.Approvals, len(people)))
	if threshold < a.Approvals {
		r.notes = append(r.notes, codeowners.Note{Line: a.Line, Message: fmt.Sprintf(
			"[%s] takes %d approvals, and the entry takes %s until more of its owners have keys",
			a.Section, a.Approvals, text.Count(threshold, "grant"))})
	}
	return threshold
}
