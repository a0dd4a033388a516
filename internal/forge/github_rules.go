package forge

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strings"

	"github.com/byleave/byleave/internal/text"
)

// A githubProtection is the sum of a branch's rulesets and its classic rule.
type githubProtection struct {
	protected   bool
	check       bool // the status check is required by name
	fromApp     bool // and from one app
	workflow    bool // the workflow itself is required
	upToDate    bool
	pullRequest bool
	queue       string // the grouping strategy, or "" for no queue
	noForce     bool
	noDeletion  bool
	noCreation  bool
	rulesets    []int64 // that require the check
}

const githubRulesets = "under Settings > Rules > Rulesets, "

func (a githubAPI) Inspect(ctx context.Context, targets []Target) ([]Gap, error) {
	var g gaps
	if err := a.inspectEvents(ctx, &g); err != nil {
		return nil, err
	}
	for _, t := range targets {
		var p githubProtection
		for _, read := range []func(context.Context, Target, *githubProtection, *gaps) error{a.readRulesets, a.readClassicRule, a.readBypass} {
			if err := read(ctx, t, &p, &g); err != nil {
				return nil, err
			}
		}
		p.report(t, &g)
	}
	return g, nil
}

func (p githubProtection) report(t Target, g *gaps) {
	require := githubRulesets + fmt.Sprintf("require the status check %q from GitHub Actions", jobName)
	switch {
	case !p.protected:
		g.unprotected(t, require+"; in a private repository that takes a paid plan")
		return
	case !p.check && !p.workflow:
		g.open(t, fmt.Sprintf("the check %q is not required", jobName), require)
		return
	case !p.workflow:
		g.warn(t, "the check is required by name alone, so a change can bring its own job named "+jobName, githubBindCheck)
		if !p.fromApp {
			g.warn(t, "the check is accepted from any source, so a writer can post its status", require)
		}
	}
	if p.queue == "HEADGREEN" {
		g.warn(t, "the merge queue lands a failing entry behind a passing one", githubRulesets+githubAllGreen)
	}
	if p.queue == "" && !p.upToDate {
		g.warn(t, stalePass, githubRulesets+"require an up-to-date branch or a merge queue")
	}
	if !p.pullRequest && !p.workflow {
		g.warn(t, "a commit that has passed for another branch can be pushed here", githubRulesets+"require a pull request")
	}
	if !p.noForce || !p.noDeletion {
		g.warn(t, "force pushes or deletion are allowed, which can undo what has landed", githubRulesets+"block force pushes and restrict deletions")
	}
	if t.isPattern() && !p.noCreation {
		g.warn(t, "any writer may create such a branch", githubRulesets+"restrict creations")
	}
}

type githubRule struct {
	Type       string
	Ruleset    int64 `json:"ruleset_id"`
	Parameters struct {
		Strict bool `json:"strict_required_status_checks_policy"`
		Checks []struct {
			Context string
			App     int64 `json:"integration_id"`
		} `json:"required_status_checks"`
		Workflows []struct{ Path string }
		Grouping  string `json:"grouping_strategy"`
	}
}

func (a githubAPI) readRulesets(ctx context.Context, t Target, p *githubProtection, _ *gaps) error {
	rules, err := list[githubRule](ctx, a.client, "/rules/branches/"+url.PathEscape(t.branch())+"?per_page=100")
	if err != nil && !isHidden(err) { // it is hidden under a plan without rulesets
		return err
	}
	for _, rule := range rules {
		p.protected = true
		if p.add(rule) && !slices.Contains(p.rulesets, rule.Ruleset) {
			p.rulesets = append(p.rulesets, rule.Ruleset)
		}
	}
	return nil
}

// add takes in a rule, and reports whether bypassing it gets past the check.
func (p *githubProtection) add(rule githubRule) (guards bool) {
	switch rule.Type {
	case "required_status_checks":
		p.upToDate = p.upToDate || rule.Parameters.Strict
		for _, check := range rule.Parameters.Checks {
			if check.Context == jobName {
				p.check = true
				p.fromApp = p.fromApp || check.App > 0
				guards = true
			}
		}
	case "workflows":
		for _, workflow := range rule.Parameters.Workflows {
			if strings.HasSuffix(workflow.Path, "/"+jobFile) {
				p.workflow = true
				guards = true
			}
		}
	case "merge_queue":
		p.queue = rule.Parameters.Grouping
	case "pull_request":
		p.pullRequest = true
	case "non_fast_forward":
		p.noForce = true
	case "deletion":
		p.noDeletion = true
	case "creation":
		p.noCreation = true
	}
	return guards
}

type githubSwitch struct{ Enabled bool }

type githubClassicRule struct {
	Enabled bool
	Status  struct {
		Strict   bool
		Contexts []string
		Checks   []struct {
			Context string
			App     int64 `json:"app_id"`
		}
	} `json:"required_status_checks"`
	Reviews   *struct{}    `json:"required_pull_request_reviews"`
	Admins    githubSwitch `json:"enforce_admins"`
	Force     githubSwitch `json:"allow_force_pushes"`
	Deletions githubSwitch `json:"allow_deletions"`
}

// readClassicRule adds the older kind of protection, which the API shows only for a branch that exists.
func (a githubAPI) readClassicRule(ctx context.Context, t Target, p *githubProtection, g *gaps) error {
	if t.isPattern() {
		return nil
	}
	path := "/branches/" + url.PathEscape(t.branch())
	var branch struct{ Protection githubClassicRule }
	switch err := a.get(ctx, path, &branch); {
	case err != nil && !errors.Is(err, ErrNotFound): // a target may be yet to come
		return err
	case !branch.Protection.Enabled:
		return nil
	}
	rule := branch.Protection
	err := a.get(ctx, path+"/protection", &rule)
	hidden := isHidden(err)
	if err != nil && !hidden {
		return err
	}
	required := slices.Contains(rule.Status.Contexts, jobName)
	if hidden {
		g.unseen(t, "who can bypass the classic rule, and its other settings")
	} else if required && !rule.Admins.Enabled && len(p.rulesets) == 0 {
		g.warn(t, "administrators can bypass the check", `under Settings > Branches, turn on "Do not allow bypassing the above settings"`)
	}
	for _, check := range rule.Status.Checks {
		p.fromApp = p.fromApp || check.Context == jobName && check.App > 0
	}
	p.protected = true
	p.check = p.check || required
	// What is hidden has been reported as such, and is not reported as missing too.
	p.upToDate = p.upToDate || rule.Status.Strict || hidden
	p.pullRequest = p.pullRequest || rule.Reviews != nil || hidden
	p.noForce = p.noForce || !rule.Force.Enabled
	p.noDeletion = p.noDeletion || !rule.Deletions.Enabled
	return nil
}

func (a githubAPI) readBypass(ctx context.Context, t Target, p *githubProtection, g *gaps) error {
	for _, id := range p.rulesets {
		var ruleset struct {
			Name   string
			Actors []struct {
				ID   int64  `json:"actor_id"`
				Type string `json:"actor_type"`
			} `json:"bypass_actors"` // is left out for whoever cannot edit the ruleset
		}
		if err := a.get(ctx, fmt.Sprint("/rulesets/", id), &ruleset); err != nil && !isHidden(err) {
			return err
		}
		var who []string
		for _, actor := range ruleset.Actors {
			who = append(who, strings.TrimSuffix(fmt.Sprint(actor.Type, " ", actor.ID), " 0"))
		}
		if ruleset.Actors == nil {
			g.unseen(t, "who can bypass the ruleset")
		} else if len(who) > 0 {
			message := fmt.Sprintf("%s can bypass the ruleset %q", text.List(who, "and"), ruleset.Name)
			g.warn(t, message, githubRulesets+"empty its bypass list, or see that no agent's credentials are on it")
		}
	}
	return nil
}

type githubPolicy struct {
	ID          int64
	Enforcement string
	Conditions  struct {
		Paths struct{ Include, Exclude []string } `json:"workflow_path"`
	}
	Rules []struct {
		Type       string
		Parameters struct {
			Events []string `json:"allowed_events"`
		}
	}
}

func (p githubPolicy) coversJob() bool {
	matches := func(pattern string) bool { return pattern == "~ALL" || matchesAcross(pattern, githubWorkflows+jobFile) }
	paths := p.Conditions.Paths
	return (len(paths.Include) == 0 || slices.ContainsFunc(paths.Include, matches)) && !slices.ContainsFunc(paths.Exclude, matches)
}

// inspectEvents looks at whether the workflow's triggers may start it.
func (a githubAPI) inspectEvents(ctx context.Context, g *gaps) error {
	var repo struct{ Visibility string }
	if err := a.get(ctx, "", &repo); err != nil {
		return err
	}
	var listed struct{ Policies []githubPolicy }
	switch err := a.get(ctx, "/actions/policies?per_page=100", &listed); {
	case isHidden(err):
		// GitHub Enterprise Server has no such policies.
		if repo.Visibility == "public" && (github{}).hosts().isPublic(a.site.Host) {
			g.unseen("", "whether pull_request_target is allowed")
		}
		return nil
	case err != nil:
		return err
	}
	blockedByDefault := repo.Visibility == "public"
	for _, policy := range listed.Policies {
		if policy.Enforcement != "active" {
			continue
		}
		if err := a.get(ctx, fmt.Sprint("/actions/policies/", policy.ID), &policy); err != nil {
			return err
		}
		for _, rule := range policy.Rules {
			if rule.Type != "restrict_action_events" || !policy.coversJob() {
				continue
			}
			blockedByDefault = false
			blocked := slices.DeleteFunc([]string{"pull_request_target", "merge_group", "push"}, func(event string) bool {
				return slices.Contains(rule.Parameters.Events, event)
			})
			if len(blocked) > 0 {
				g.warn("", "an Actions policy keeps "+text.List(blocked, "and")+" from starting the workflow", githubAllowEvents)
			}
		}
	}
	if blockedByDefault {
		g.warn("", "no Actions policy allows pull_request_target, which a public repository blocks, so the check does not start", githubAllowEvents)
	}
	return nil
}
