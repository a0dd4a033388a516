package setup

import (
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/byleave/byleave/internal/scope"
	"github.com/byleave/byleave/internal/text"
)

// A Suggestion is a protect entry that the team may want. None is ever enforced
// until somebody writes it into the config.
type Suggestion struct {
	Paths  []string `json:"paths"`
	Reason string   `json:"reason"`
}

const (
	maxSuggestions = 12
	maxPatterns    = 12 // in one suggestion
)

// suggest goes by CODEOWNERS, where a team has already said what needs whose
// review, and else by the names of folders.
func (p *plan) suggest() ([]Suggestion, error) {
	for _, dir := range []string{".github/", "", "docs/", ".gitlab/", ".gitea/", ".forgejo/", ".bitbucket/"} {
		data, _ := os.ReadFile(p.abs(dir + "CODEOWNERS")) // one that cannot be read suggests nothing
		if found := fromCodeOwners(text.Clean(data)); len(found) > 0 {
			return found, nil
		}
	}
	paths, err := p.c.Repo.WorkFiles()
	return fromFolders(paths), err
}

// gather files a pattern under its reason.
func gather(list []Suggestion, reason, pattern string) []Suggestion {
	i := slices.IndexFunc(list, func(s Suggestion) bool { return s.Reason == reason })
	switch {
	case i < 0 && len(list) < maxSuggestions:
		return append(list, Suggestion{[]string{pattern}, reason})
	case i >= 0 && len(list[i].Paths) < maxPatterns && !slices.Contains(list[i].Paths, pattern):
		list[i].Paths = append(list[i].Paths, pattern)
	}
	return list
}

func fromCodeOwners(source string) (found []Suggestion) {
	var sectionOwners []string
	for line := range strings.Lines(source) {
		line, _, _ = strings.Cut(" "+strings.ReplaceAll(line, "\t", " "), " #")
		words := strings.Fields(strings.ReplaceAll(line, `\ `, "\x00"))
		if len(words) == 0 {
			continue
		}
		pattern := strings.NewReplacer("\x00", " ", `\#`, "#").Replace(words[0])
		owners := slices.DeleteFunc(words[1:], func(w string) bool { return !strings.Contains(w, "@") })
		// GitLab's "[Section] @owner" gives the lines below it their default owners.
		if strings.HasPrefix(strings.TrimPrefix(pattern, "^"), "[") {
			sectionOwners = owners
			continue
		}
		if len(owners) == 0 {
			owners = sectionOwners
		}
		// A default owner of everything says nothing about what is delicate.
		if len(owners) > 0 && strings.Trim(pattern, "*/") != "" && pattern[0] != '!' && scope.CheckPattern(pattern) == nil {
			found = gather(found, "Owned by "+strings.Join(owners, " "), pattern)
		}
	}
	return found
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
	for _, s := range suggestions {
		var patterns []string
		for _, pattern := range s.Paths {
			patterns = append(patterns, scalar(pattern))
		}
		fmt.Fprintf(&b, "  # - reason: %q\n  #   paths: [%s]\n", s.Reason, strings.Join(patterns, ", "))
	}
	return b.String()
}
