package forge

import (
	"context"
	"slices"
	"strings"

	"github.com/byleave/byleave/internal/text"
)

type gitlabProject struct {
	MustSucceed   bool   `json:"only_allow_merge_if_pipeline_succeeds"`
	SkippedPasses bool   `json:"allow_merge_on_skipped_pipeline"`
	ConfigPath    string `json:"ci_config_path"`
	MergeMethod   string `json:"merge_method"`
	Trains        bool   `json:"merge_trains_enabled"`
	SkipTrain     bool   `json:"merge_trains_skip_train_allowed"`
	Forking       string `json:"forking_access_level"`
}

type gitlabRule struct {
	Name    string
	Force   bool           `json:"allow_force_push"`
	Pushers []gitlabAccess `json:"push_access_levels"`
	Mergers []gitlabAccess `json:"merge_access_levels"`
}

// A gitlabAccess is a role or, if one of the ids is set, whom that names.
type gitlabAccess struct {
	Level       int    `json:"access_level"`
	Description string `json:"access_level_description"`
	User        int64  `json:"user_id"`
	Group       int64  `json:"group_id"`
	DeployKey   int64  `json:"deploy_key_id"`
}

func (a gitlabAccess) isNamed() bool { return a.User != 0 || a.Group != 0 || a.DeployKey != 0 }

func (a gitlabAccess) isDevelopers() bool { return a.Level == 30 && !a.isNamed() }

func (a gitlabAPI) Inspect(ctx context.Context, targets []Target) ([]Gap, error) {
	var project gitlabProject
	if err := a.get(ctx, "", &project); err != nil {
		return nil, err
	}
	var g gaps
	project.report(&g)
	rules, err := list[gitlabRule](ctx, a.client, "/protected_branches?per_page=100")
	if isHidden(err) {
		g.unseen("", "the protected branches")
		return g, nil
	}
	for _, t := range targets {
		reportGitLabRules(t, rules, &g)
	}
	return g, err
}

func (p gitlabProject) report(g *gaps) {
	const settings = "under Settings > Merge requests, "
	switch {
	case !p.MustSucceed:
		g.open("", "a merge request can be merged with a failed pipeline", settings+`turn on "Pipelines must succeed"`)
	case p.SkippedPasses:
		g.open("", "a pipeline that is skipped, as by [ci skip], counts as passed", settings+`turn off "Skipped pipelines are considered successful"`)
	}
	if !strings.Contains(p.ConfigPath, "@") && !strings.Contains(p.ConfigPath, "://") {
		g.warn("", "a merge request can edit its own pipeline, and take the check out", gitlabMoveConfig)
	}
	if p.Forking != "disabled" {
		g.warn("", "a fork's pipeline runs the fork's own configuration", "turn forks off under Settings > General, or run byleave check yourself on a fork's")
	}
	switch {
	case p.Trains && p.SkipTrain:
		g.warn("", "a merge request can skip the merge train", settings+"turn off merging immediately without restarting the train")
	case !p.Trains && p.MergeMethod == "merge":
		g.warn("", stalePass, settings+"turn on merge trains, or choose semi-linear history or fast-forward merges")
	}
}

// reportGitLabRules goes by the most permissive of the rules that match, as GitLab does.
func reportGitLabRules(t Target, all []gitlabRule, g *gaps) {
	const settings = "under Settings > Repository > Branch rules, "
	const noPushes = settings + "protect it, and allow no one to push"
	rules := slices.DeleteFunc(slices.Clone(all), func(r gitlabRule) bool { return !matchesAcross(r.Name, t.branch()) })
	if len(rules) == 0 {
		g.unprotected(t, noPushes)
	}
	for _, rule := range rules {
		var pushers []string
		for _, access := range rule.Pushers {
			if access.Level > 0 || access.isNamed() {
				pushers = append(pushers, access.Description)
			}
		}
		if slices.ContainsFunc(rule.Pushers, gitlabAccess.isDevelopers) {
			g.open(t, "developers can push past the check", noPushes)
		} else if len(pushers) > 0 {
			g.warn(t, text.List(pushers, "and")+" can push past the check", noPushes)
		}
		if rule.Force && len(pushers) > 0 {
			g.warn(t, forcePushes, settings+"turn them off")
		}
		if t.isPattern() && slices.ContainsFunc(rule.Mergers, gitlabAccess.isDevelopers) {
			g.warn(t, "developers may create such a branch, as they may merge into one", settings+"allow only maintainers to merge")
		}
	}
}
