package forge_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/byleave/byleave/internal/forge"
	"github.com/byleave/byleave/internal/forge/fake"
)

// A setting is one change to the answers of a forge that has no gap, and the gap that it makes.
type setting struct{ old, new, want string }

// inspect tries each setting. An answer that starts with a status has that status.
func inspect(t *testing.T, s *fake.Server, root string, shut map[string]string, settings []setting, targets ...forge.Target) {
	t.Helper()
	api := connect(t, s)
	for _, change := range append(settings, setting{}) {
		for path, body := range shut {
			body = strings.Replace(body, change.old, change.new, 1)
			status := 200
			_, _ = fmt.Sscanf(body, "%d", &status)
			s.Answer(root+path, status, strings.TrimPrefix(body, fmt.Sprint(status)))
		}
		gaps, err := api.Inspect(t.Context(), targets)
		if err != nil {
			t.Fatal(err)
		}
		var got []string
		for _, gap := range gaps {
			got = append(got, fmt.Sprintf("%t %s: %s", gap.Open, strings.Join(gap.Targets, " "), gap.Message))
		}
		found := slices.ContainsFunc(got, func(line string) bool { return strings.HasPrefix(line, change.want) })
		if found != (change.want != "") || slices.ContainsFunc(gaps, func(gap forge.Gap) bool { return gap.Fix == "" }) {
			t.Errorf("with %s for %s: got %q, want %q", change.new, change.old, got, change.want)
		}
	}
}

func TestInspectGitHubRulesets(t *testing.T) {
	const rules = `[
		{"type": "required_status_checks", "ruleset_id": 7, "parameters": {"required_status_checks": [{"context": "byleave", "integration_id": 15368}]}},
		{"type": "workflows", "ruleset_id": 7, "parameters": {"workflows": [{"path": ".github/workflows/byleave.yml"}]}},
		{"type": "merge_queue", "parameters": {"grouping_strategy": "ALLGREEN"}},
		{"type": "pull_request"}, {"type": "non_fast_forward"}, {"type": "deletion"}, {"type": "creation"}]`
	shut := map[string]string{
		"":                                   `{"visibility": "public"}`,
		"/actions/policies":                  `{"total_count": 1, "policies": [{"id": 3, "enforcement": "active"}]}`,
		"/branches/main":                     `{"protected": true, "protection": {"enabled": false}}`,
		"/rules/branches/main":               rules,
		"/rules/branches/release%2Fany-name": rules,
		"/rulesets/7":                        `{"name": "Main", "bypass_actors": []}`,
		"/actions/policies/3": `{"id": 3, "conditions": {"workflow_path": {"include": ["~ALL"], "exclude": []}},
			"rules": [{"type": "restrict_action_events", "parameters": {"allowed_events": ["pull_request_target", "merge_group", "push"]}}]}`,
	}
	inspect(t, fake.GitHub(""), fake.GitHubAPI, shut, []setting{
		{old: rules, new: `[]`, want: "true main: not protected"},
		{old: rules, new: `403{"message": "Upgrade to GitHub Pro"}`, want: "true release/*: not protected, so any writer can create"},
		{old: rules, new: strings.ReplaceAll(rules, "byleave", "test"), want: `true main release/*: the check "byleave" is not required`},
		{old: `"workflows"`, new: `"other"`, want: "false main release/*: the check is required by name alone"},
		{old: "ALLGREEN", new: "HEADGREEN", want: "false main release/*: the merge queue lands a failing entry"},
		{old: "merge_queue", new: "other", want: "false main release/*: an old pass"},
		{old: "non_fast_forward", new: "other", want: "false main release/*: force pushes"},
		{old: "creation", new: "other", want: "false release/*: any writer may create"},
		{old: `"bypass_actors": []`, new: `"bypass_actors": [{"actor_type": "Team", "actor_id": 4}]`, want: "false main release/*: Team 4 can bypass"},
		{old: `, "bypass_actors": []`, want: "false main release/*: did not look at who can bypass"},
		{old: `"active"`, new: `"evaluate"`, want: "false : no Actions policy allows"},
		{old: "~ALL", new: ".github/workflows/label.yml", want: "false : no Actions policy allows"},
		{old: `"merge_group", `, want: "false : an Actions policy keeps merge_group"},
	}, "main", "release/*")
}

func TestInspectGitHubClassicRule(t *testing.T) {
	const rule = `{"required_status_checks": {"strict": true, "contexts": ["byleave"], "checks": [{"context": "byleave", "app_id": 15368}]},
		"required_pull_request_reviews": {}, "enforce_admins": {"enabled": true}, "allow_force_pushes": {"enabled": false}}`
	// No classic rule can require a workflow, so even this one has the gap of the name.
	s := fake.GitHub("")
	api := connect(t, s)
	s.Answer(fake.GitHubAPI, 200, `{"visibility": "private"}`)
	s.Answer(fake.GitHubAPI+"/branches/main", 200, `{"protection": {"enabled": true, "required_status_checks": {"contexts": ["byleave"]}}}`)
	for _, change := range []setting{
		{want: "name alone"},
		{old: `"enforce_admins": {"enabled": true}`, new: `"enforce_admins": {"enabled": false}`, want: "administrators can bypass"},
		{old: "15368", new: "null", want: "any source"},
		{old: `"strict": true`, new: `"strict": false`, want: "an old pass"},
		{old: "required_pull_request_reviews", new: "other", want: "can be pushed here"},
		{old: `{"enabled": false}`, new: `{"enabled": true}`, want: "force pushes"},
	} {
		s.Answer(fake.GitHubAPI+"/branches/main/protection", 200, strings.Replace(rule, change.old, change.new, 1))
		gaps, err := api.Inspect(t.Context(), []forge.Target{"main"})
		gaps = slices.DeleteFunc(gaps, func(gap forge.Gap) bool { return change.old != "" && strings.Contains(gap.Message, "name alone") })
		if err != nil || len(gaps) != 1 || !strings.Contains(gaps[0].Message, change.want) {
			t.Errorf("with %s: got %+v, %v", change.new, gaps, err)
		}
	}
	s.Answer(fake.GitHubAPI+"/branches/main/protection", 404, `{}`)
	gaps, err := api.Inspect(t.Context(), []forge.Target{"main"})
	if err != nil || !gaps[0].Unseen || slices.ContainsFunc(gaps, func(g forge.Gap) bool { return g.Open }) {
		t.Errorf("for a reader: got %+v, %v", gaps, err)
	}
}

func TestInspectGitLab(t *testing.T) {
	const (
		noOne = `{"access_level": 0, "access_level_description": "No one"}`
		rules = `[{"name": "main", "push_access_levels": [` + noOne + `]}, {"name": "rel*", "merge_access_levels": [{"access_level": 40}]}]`
	)
	shut := map[string]string{
		"/protected_branches": rules,
		"": `{"only_allow_merge_if_pipeline_succeeds": true, "allow_merge_on_skipped_pipeline": null, "ci_config_path": ".gitlab-ci.yml@ops/ci",
			"merge_method": "merge", "merge_trains_enabled": true, "merge_trains_skip_train_allowed": false, "forking_access_level": "disabled"}`,
	}
	inspect(t, fake.GitLab(""), fake.GitLabAPI, shut, []setting{
		{old: `succeeds": true`, new: `succeeds": false`, want: "true : a merge request can be merged with a failed"},
		{old: "null", new: "true", want: "true : a pipeline that is skipped"},
		{old: "@ops/ci", want: "false : a merge request can edit its own"},
		{old: "disabled", new: "enabled", want: "false : a fork's pipeline"},
		{old: `enabled": true`, new: `enabled": false`, want: "false : an old pass"},
		{old: `allowed": false`, new: `allowed": true`, want: "false : a merge request can skip"},
		{old: `"main"`, new: `"master"`, want: "true main: not protected"},
		{old: noOne, new: `{"access_level": 30}`, want: "true main: developers can push"},
		{old: noOne, new: `{"access_level": 30, "user_id": 5, "access_level_description": "Bo"}`, want: "false main: Bo can push"},
		{old: ": 40", new: ": 30", want: "false release/*: developers may create"},
		{old: rules, new: "403{}", want: "false : did not look at the protected branches"},
	}, "main", "release/*")
}
