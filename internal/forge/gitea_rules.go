package forge

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/byleave/byleave/internal/text"
)

// A giteaCheck is the part of a rule that every reader is shown with the branch.
type giteaCheck struct {
	Required bool     `json:"enable_status_check"`
	Contexts []string `json:"status_check_contexts"` // patterns
}

type giteaRule struct {
	giteaCheck
	Name        string   `json:"rule_name"`
	Push        bool     `json:"enable_push"`
	PushListed  bool     `json:"enable_push_whitelist"`
	PushUsers   []string `json:"push_whitelist_usernames"`
	PushTeams   []string `json:"push_whitelist_teams"`
	PushKeys    bool     `json:"push_whitelist_deploy_keys"`
	Force       bool     `json:"enable_force_push"`
	UpToDate    bool     `json:"block_on_outdated_branch"`
	Unprotected string   `json:"unprotected_file_patterns"`
	BindsAdmins bool     `json:"block_admin_merge_override"`
	// ApplyToAdmins is Forgejo's name for BindsAdmins.
	ApplyToAdmins bool `json:"apply_to_admins"`
}

const giteaSettings = "under Settings > Branches, "

func giteaRequireCheck() string {
	return giteaSettings + fmt.Sprintf("have its rule require the status check %q", gitea{}.CheckName())
}

func (a giteaAPI) Inspect(ctx context.Context, targets []Target) ([]Gap, error) {
	var g gaps
	// This list has no pages, and the first rule that matches is the one that holds.
	var rules []giteaRule
	err := a.get(ctx, "/branch_protections", &rules)
	hidden := isHidden(err)
	if err != nil && !hidden {
		return nil, err
	}
	for _, t := range targets {
		i := slices.IndexFunc(rules, func(r giteaRule) bool { return r.Name == t.branch() || doublestar.MatchUnvalidated(r.Name, t.branch()) })
		switch {
		case hidden:
			if err := a.inspectBranch(ctx, t, &g); err != nil {
				return nil, err
			}
		case i < 0:
			g.unprotected(t, giteaRequireCheck())
		default:
			rules[i].report(t, &g)
		}
	}
	err = a.inspectRepository(ctx, &g)
	return g, err
}

// inspectBranch looks at as much as a token that is no administrator's can see.
func (a giteaAPI) inspectBranch(ctx context.Context, t Target, g *gaps) error {
	var branch struct {
		giteaCheck
		Protected bool
		CanPush   bool `json:"user_can_push"`
	}
	switch err := a.get(ctx, "/branches/"+escapePath(t.branch()), &branch); {
	case errors.Is(err, ErrNotFound):
		g.unseen(t, "who may create such a branch")
		return nil
	case err != nil:
		return err
	case !branch.Protected:
		g.unprotected(t, giteaRequireCheck())
		return nil
	}
	branch.report(t, g)
	if branch.CanPush {
		g.warn(t, "you can push past the check", giteaSettings+"disable pushes")
	}
	g.unseen(t, "who can bypass the rule")
	return nil
}

func (c giteaCheck) report(t Target, g *gaps) {
	name := gitea{}.CheckName()
	if !c.Required || !slices.ContainsFunc(c.Contexts, func(pattern string) bool { return matchesAcross(pattern, name) }) {
		g.open(t, fmt.Sprintf("the check %q is not required", name), giteaRequireCheck())
	}
}

func (r giteaRule) report(t Target, g *gaps) {
	r.giteaCheck.report(t, g)
	pushers := slices.Concat(r.PushUsers, r.PushTeams)
	if r.PushKeys {
		pushers = append(pushers, "deploy keys")
	}
	deed := " can push past the check"
	if t.isPattern() {
		deed = " can create such a branch, and push past the check"
	}
	switch {
	case r.Push && !r.PushListed:
		g.open(t, "any writer"+deed, giteaSettings+"disable pushes")
	case r.Push && len(pushers) > 0:
		g.warn(t, text.List(pushers, "and")+deed, giteaSettings+"disable pushes, or see that no agent's credentials are on the list")
	}
	if r.Push && r.Force {
		g.warn(t, forcePushes, giteaSettings+"disable them")
	}
	if r.Unprotected != "" {
		g.warn(t, "any writer can push changes to "+r.Unprotected+" past the check", giteaSettings+"empty the unprotected file patterns")
	}
	if !r.BindsAdmins && !r.ApplyToAdmins {
		g.warn(t, "administrators can merge past the check", giteaSettings+"make administrators follow the rule")
	}
	if !r.UpToDate {
		g.warn(t, stalePass, giteaSettings+"block a merge if the pull request is outdated")
	}
}

func (a giteaAPI) inspectRepository(ctx context.Context, g *gaps) error {
	var repo struct {
		Actions bool `json:"has_actions"`
	}
	if err := a.get(ctx, "", &repo); err != nil {
		return err
	}
	if !repo.Actions {
		g.warn("", "Actions is off, so the workflow does not run", "turn it on in the repository's settings, unless another CI runs byleave check")
	}
	// The API shows only the hook that was entered on the settings page, and only to a site's administrator.
	var hook struct{ Content string }
	if err := a.get(ctx, "/hooks/git/pre-receive", &hook); err != nil && !isHidden(err) {
		return err
	}
	if !strings.Contains(hook.Content, "byleave") {
		g.warn("", "any writer can post the check's status, unless the server runs byleave receive, which cannot be seen from here", giteaServerDoor)
	}
	return nil
}
