package setup

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/byleave/byleave/internal/codeowners"
	"github.com/byleave/byleave/internal/policy"
)

// A Suggestion is a protect entry that the team may want. None is ever enforced
// until somebody writes it into the config.
type Suggestion struct {
	Paths  []string `json:"paths"`
	Reason string   `json:"reason"`
}

// Shown is how many suggestions, and patterns of each, are worth a reader's while.
const Shown = 12

// suggest goes by CODEOWNERS, where a team has already said what needs whose
// review, and else by the names of folders. It also names the recipes that fit.
func (p *plan) suggest(config *policy.Policy, files []string, o Options) {
	p.suggestRecipes(config, files)
	if o.CodeOwners {
		return
	}
	path, owners, err := p.readCodeOwners(o.Forge)
	switch {
	case errors.Is(err, errNoCodeOwners):
	case err != nil:
		p.warnf("Nothing is suggested from CODEOWNERS: %v.", err)
	default:
		p.Suggestions = fromAreas(owners.Areas)
		p.stepf("To turn all of %s into entries, with their approvers: byleave init --codeowners", path)
	}
	if len(p.Suggestions) == 0 {
		p.Suggestions = fromFolders(files)
	}
}

func fromAreas(areas []codeowners.Area) []Suggestion {
	found := []Suggestion{}
	for _, a := range areas {
		// A default owner of everything says nothing about what is delicate.
		if !isEverything(a) {
			found = append(found, Suggestion{Paths: a.Paths, Reason: reasonFor(a)})
		}
	}
	return found
}

// gather files a pattern under its reason.
func gather(list []Suggestion, reason, pattern string) []Suggestion {
	i := slices.IndexFunc(list, func(s Suggestion) bool { return s.Reason == reason })
	if i < 0 {
		return append(list, Suggestion{Paths: []string{pattern}, Reason: reason})
	}
	if !slices.Contains(list[i].Paths, pattern) {
		list[i].Paths = append(list[i].Paths, pattern)
	}
	return list
}

func fromFolders(paths []string) []Suggestion {
	const maxDepth = 3
	found := []Suggestion{}
	for _, path := range paths {
		names := strings.Split(path, "/")
		for i, name := range names[:min(len(names)-1, maxDepth)] {
			if slices.Contains([]string{"vendor", "node_modules", "testdata", "test", "tests", "docs", "examples"}, strings.TrimPrefix(name, "_")) {
				break
			}
			dir := strings.Join(names[:i+1], "/")
			if reason := purpose(dir, name); reason != "" {
				found = gather(found, reason, "/"+dir+"/")
				break
			}
		}
	}
	return found
}

// purpose says what a folder probably holds, if a mistake there is costly.
func purpose(dir, name string) string {
	if dir == ".github/workflows" || dir == ".circleci" || dir == ".buildkite" {
		return "CI and releases"
	}
	switch strings.ToLower(name) {
	case "infra", "infrastructure", "terraform", "deploy", "deployment", "deployments", "k8s", "kubernetes", "helm", "ansible":
		return "Infrastructure"
	case "migrations", "migrate":
		return "Database migrations"
	case "auth", "authentication", "authorization", "security", "crypto", "secrets":
		return "Security"
	case "billing", "payment", "payments":
		return "Payments"
	}
	return ""
}

// commentedOut returns suggestions as entries that need only their "# " removed.
func commentedOut(suggestions []Suggestion) string {
	if len(suggestions) == 0 {
		suggestions = []Suggestion{{[]string{"infra/", "*.sql"}, "Production infrastructure"}}
	}
	var b strings.Builder
	for _, s := range suggestions[:min(len(suggestions), Shown)] {
		fmt.Fprintf(&b, "  # - reason: %q\n  #   paths: %s\n", s.Reason, flowList(s.Paths))
	}
	if more := len(suggestions) - Shown; more > 0 {
		fmt.Fprintf(&b, "# %d more follow from CODEOWNERS: byleave init --codeowners takes them all.\n", more)
	}
	return b.String()
}
