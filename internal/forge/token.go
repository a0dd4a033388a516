package forge

import (
	"context"
	"fmt"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/byleave/byleave/internal/environ"
	"github.com/byleave/byleave/internal/text"
)

// A token is a person's credential for one host.
type token struct {
	secret string
	user   string // is set if git's credential helper gave the secret, which may then be a password
	source string // for messages
}

// findToken asks the forge's variables, its CLI and git's credential helper, in that order.
func findToken(ctx context.Context, f Forge, repo repository) (token, error) {
	h := f.hosts()
	t := variableToken(h, repo)
	if t.secret == "" {
		t = cliToken(ctx, h, repo)
	}
	if t.secret == "" {
		t = helperToken(ctx, repo)
	}
	switch {
	case t.secret == "":
		return t, &UnavailableError{Forge: f.Name(), Reason: "there is no token for " + text.Line(repo.site.Host), Fix: tokenAdvice(h, repo)}
	case text.Line(t.secret) != t.secret:
		return t, &UnavailableError{Forge: f.Name(), Reason: "the token from " + t.source + " is not one line of text", Fix: "set it again"}
	}
	return t, nil
}

// isFor reports whether the variable's token belongs to the repository's host and port.
func (v tokenVariable) isFor(repo repository) bool {
	site := v.site(repo.Environ)
	return site != nil && site.Host == repo.site.Host
}

func variableToken(h hosts, repo repository) token {
	for _, v := range h.variables {
		for _, name := range v.names {
			secret := strings.TrimSpace(environ.Get(repo.Environ, name))
			if secret != "" && v.isFor(repo) {
				return token{secret: secret, source: "$" + name}
			}
		}
	}
	return token{}
}

func tokenAdvice(h hosts, repo repository) string {
	// The last variable is the one for a host of the team's own.
	own := h.variables[len(h.variables)-1]
	advice := fmt.Sprintf("set %s with %s=%s", own.names[0], own.hostNames[0], text.Shell(repo.site.String()))
	if i := slices.IndexFunc(h.variables, func(v tokenVariable) bool { return v.isFor(repo) }); i >= 0 {
		advice = "set " + h.variables[i].names[0]
	}
	if h.cli != nil {
		advice += ", run " + h.cli[0] + " auth login"
	}
	return advice + ", or keep one in git's credential helper"
}

func cliToken(ctx context.Context, h hosts, repo repository) token {
	if h.cli == nil {
		return token{}
	}
	// A CLI would hand out the token in a variable for any host. glab also reads OAUTH_TOKEN.
	repo.Environ = slices.DeleteFunc(slices.Clone(repo.Environ), holdsToken)
	repo.Environ = append(repo.Environ, "OAUTH_TOKEN=", "GH_PROMPT_DISABLED=1", "GLAB_CHECK_UPDATE=false")
	out := ask(ctx, repo, "", slices.Concat(h.cli, []string{repo.site.Host})...)
	return token{secret: strings.TrimSpace(out), source: h.cli[0]}
}

func helperToken(ctx context.Context, repo repository) token {
	u := repo.site.JoinPath(repo.path + ".git")
	if given := parseRemote(repo.URL); given.Scheme == u.Scheme {
		u = given // with its user, and any password
	}
	out := ask(ctx, repo, "url="+u.String()+"\n\n", "git", "-c", "credential.interactive=false", "credential", "fill")
	fields := strings.Split(out, "\n")
	return token{secret: environ.Get(fields, "password"), user: environ.Get(fields, "username"), source: "git's credential helper"}
}

// ask returns what a program prints, or "" if it is missing or fails: either
// way it has no token. It cannot prompt.
func ask(ctx context.Context, repo repository, stdin string, argv ...string) string {
	ctx, cancel := context.WithTimeout(ctx, repo.Timeout)
	defer cancel()
	defer tellIfSlow(repo.Waiting, argv[0]+" to give a token")()
	cmd := exec.CommandContext(ctx, lookPath(repo.Environ, argv[0]), argv[1:]...)
	cmd.Dir = repo.Dir
	cmd.Env = append(slices.Clone(repo.Environ), "GIT_TERMINAL_PROMPT=0", "GIT_ASKPASS=", "GCM_INTERACTIVE=never")
	cmd.Stdin = strings.NewReader(stdin)
	cmd.WaitDelay = time.Second // a helper's child may keep the pipe open
	out, err := cmd.Output()
	if err != nil {
		return ""
	}
	return string(out)
}

func holdsToken(setting string) bool {
	name, _, _ := strings.Cut(setting, "=")
	for _, f := range all {
		if slices.ContainsFunc(f.hosts().variables, func(v tokenVariable) bool { return slices.Contains(v.names, name) }) {
			return true
		}
	}
	return false
}

// lookPath is [exec.LookPath] for an environment that is not the process's own. It returns "" for no program.
func lookPath(env []string, program string) string {
	for _, name := range []string{"PATH", "Path"} {
		for _, dir := range filepath.SplitList(environ.Get(env, name)) {
			path, err := exec.LookPath(filepath.Join(dir, program))
			if err == nil && filepath.IsAbs(dir) {
				return path
			}
		}
	}
	return ""
}
