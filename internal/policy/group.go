package policy

import (
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
)

// A Group is a name for some approvers. An entry writes it with @ in front.
type Group struct {
	Name    string
	Members []string
}

func (r *reader) groups(n *yaml.Node) (groups []Group) {
	var lists []*yaml.Node
	r.pairs(n, "NAME: [ana, bo]", func(name, value *yaml.Node) {
		g := Group{Name: r.text(name), Members: r.names(value)}
		if CheckName(g.Name) != nil || strings.HasPrefix(g.Name, "@") {
			r.fail(name, "%q cannot be a group's name; use letters, digits and - _ . +, and write @ only where an entry names it", g.Name)
		}
		if len(g.Members) == 0 {
			r.fail(name, "the group %q is empty; list its approvers, or remove it", g.Name)
		}
		groups = append(groups, g)
		lists = append(lists, value)
	})
	for i, g := range groups {
		for _, member := range g.Members {
			if _, nested := findGroup(groups, member); nested {
				r.fail(lists[i], "a group cannot hold the group %s; list its approvers instead", member)
			}
		}
	}
	return groups
}

// findGroup returns the group that is written as mention, with its @.
func findGroup(groups []Group, mention string) (Group, bool) {
	name, ok := strings.CutPrefix(mention, "@")
	if i := slices.IndexFunc(groups, func(g Group) bool { return g.Name == name }); ok && i >= 0 {
		return groups[i], true
	}
	return Group{}, false
}

// Eligible returns the names that may grant for an entry, with each group's
// members in its place.
func (p *Policy) Eligible(e Entry) (names []string) {
	if len(e.Approvers) == 0 {
		return p.Names()
	}
	for _, name := range e.Approvers {
		members := []string{name}
		// An approver's own name may start with @.
		if g, ok := findGroup(p.Groups, name); ok && !hasFile(p.KeyFiles, name) {
			members = g.Members
		}
		names = union(names, members, equal)
	}
	return names
}
