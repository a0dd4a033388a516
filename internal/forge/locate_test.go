package forge

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/byleave/byleave/internal/sandbox"
)

// connected describes what Connect makes of a remote, which takes no network.
func connected(t *testing.T, r Remote) string {
	t.Helper()
	api, err := Connect(t.Context(), r)
	if _, ok := errors.AsType[*UnavailableError](err); ok {
		return err.Error()
	}
	var c *client
	switch api := api.(type) {
	case githubAPI:
		c = api.client
	case gitlabAPI:
		c = api.client
	case giteaAPI:
		c = api.client
	default:
		t.Fatalf("got %v, %v", api, err)
	}
	return c.root + " " + c.token.secret
}

func TestConnect(t *testing.T) {
	for _, test := range []struct{ url, kind, env, want string }{
		{url: "https://GitHub.com/a/b.git/", env: "GH_TOKEN=t", want: "https://api.github.com/repos/a/b t"},
		{url: "git@github.com:a/b.git", env: "GITHUB_TOKEN=t", want: "https://api.github.com/repos/a/b t"},
		{url: "ssh://git@ssh.github.com:443/a/b", env: "GH_TOKEN=t", want: "https://api.github.com/repos/a/b t"},
		{url: "https://acme.ghe.com/a/b", env: "GH_HOST=acme.ghe.com GH_ENTERPRISE_TOKEN=t", want: "https://api.acme.ghe.com/repos/a/b t"},
		{url: "git@code.test:a/b", env: "GH_HOST=code.test GH_ENTERPRISE_TOKEN=t GH_TOKEN=no", want: "https://code.test/api/v3/repos/a/b t"},
		{url: "git@gitlab.com:a/sub/b.git", env: "GITLAB_TOKEN=t", want: "https://gitlab.com/api/v4/projects/a%2Fsub%2Fb t"},
		{url: "https://code.test/lab/a/b", env: "GITLAB_HOST=https://code.test/lab/ GITLAB_TOKEN=t", want: "https://code.test/lab/api/v4/projects/a%2Fb t"},
		{url: "https://code.test/tea/a/b", env: "GITEA_HOST=code.test GITEA_TOKEN=t", want: "https://code.test/tea/api/v1/repos/a/b t"},
		{url: "ssh://git@code.test:22/a/b", env: "GITEA_SERVER_URL=https://code.test:3000 GITEA_TOKEN=t", want: "https://code.test:3000/api/v1/repos/a/b t"},
		{url: "https://codeberg.org/a/b", env: "FORGEJO_TOKEN=t GITEA_TOKEN=no", want: "https://codeberg.org/api/v1/repos/a/b t"},

		// A token is for its own host alone.
		{url: "https://code.test/a/b", kind: "github", env: "GH_TOKEN=t GH_ENTERPRISE_TOKEN=t", want: "set GH_ENTERPRISE_TOKEN with GH_HOST=https://code.test"},
		{url: "https://github.com.code.test/a/b", env: "GH_TOKEN=t", want: "cannot tell which forge"},
		{url: "https://github.com/a/b", env: "GH_HOST=code.test GH_ENTERPRISE_TOKEN=t", want: "no token for github.com; set GH_TOKEN, run gh auth login"},
		{url: "https://github.com/a/b", env: "GITHUB_SERVER_URL=https://code.test GITHUB_TOKEN=t", want: "no token"},
		{url: "https://gitlab.com/a/b", env: "GITLAB_HOST=code.test GITLAB_TOKEN=t", want: "no token"},
		{url: "https://code.test:8443/a/b", env: "GITLAB_HOST=code.test GITLAB_TOKEN=t", want: "no token"},
		{url: "https://code.test/a/b", kind: "gitea", env: "GITEA_TOKEN=t", want: "set GITEA_TOKEN with GITEA_SERVER_URL=https://code.test"},
		{url: "http://code.test/a/b", env: "GITLAB_HOST=code.test GITLAB_TOKEN=t", want: "without HTTPS"},
		{url: "git@code.test:a/b", env: "GITLAB_HOST=http://code.test GITLAB_TOKEN=t", want: "without HTTPS"},

		{url: "https://me:secret@code.test/a/b", want: "cannot tell which forge code.test is; set git config byleave.forge to gitea, github, gitlab or none"},
		{url: "https://github.com/a/b", kind: "none", env: "GH_TOKEN=t", want: "byleave.forge is none"},
		{url: "https://github.com/a/b", kind: "hub", env: "GH_TOKEN=t", want: "no forge that byleave knows"},
		{url: "https://github.com/a", env: "GH_TOKEN=t", want: "no repository's path"},
		{url: "https://github.com/a/b", env: "GH_TOKEN=t\x01t", want: "not one line"},
		{url: "/srv/a:b.git", kind: "gitea", want: "on no forge"},
		{url: `C:\srv\b.git`, want: "on no forge"},
	} {
		got := connected(t, Remote{URL: test.url, Kind: test.kind, Environ: strings.Fields(test.env)})
		if !strings.Contains(got, test.want) || strings.Contains(got, "secret") {
			t.Errorf("%s with %q: got %q, want %q", test.url, test.env, got, test.want)
		}
	}
}

func TestTokenFromPrograms(t *testing.T) {
	b := sandbox.New(t)
	script := func(name, body string) string {
		b.Write(b.Home, name, "#!/bin/sh\n"+body+"\n")
		b.Run(b.Home, "chmod", "+x", name)
		return filepath.Join(b.Home, name)
	}
	askpass := script("askpass", "echo prompted")
	script("gh", "exit 1")
	b.Git("", "config", "--global", "core.askPass", askpass)
	env := slices.Concat(b.Env, []string{"PATH=" + b.Home + ":" + os.Getenv("PATH"), "GH_ENTERPRISE_TOKEN=another's", "GIT_ASKPASS=" + askpass})
	want := func(url, suffix string) {
		t.Helper()
		if got := connected(t, Remote{URL: url, Kind: "github", Environ: env, Dir: b.Dir}); !strings.HasSuffix(got, suffix) {
			t.Errorf("%s: got %q, want %q", url, got, suffix)
		}
	}
	want("https://code.test/a/b", "credential helper")
	want("https://me:given@code.test/a/b", " given")

	b.Write(b.Home, ".git-credentials", "https://me:stored@code.test\n")
	b.Git("", "config", "--global", "credential.helper", "store")
	want("git@code.test:a/b", " stored")
	want("git@other.test:a/b", "credential helper")

	script("gh", `echo "${GH_ENTERPRISE_TOKEN:-for-$4}"`)
	want("git@code.test:a/b", " for-code.test")
}

func FuzzLocate(f *testing.F) {
	f.Add("git@code.test:a/b")
	f.Add("https://me:pw@code.test:443/x/a/b.git")
	f.Fuzz(func(t *testing.T, url string) {
		_, repo, err := locate(Remote{URL: url, Kind: "gitea"})
		if err == nil && (repo.site.User != nil || repo.site.Scheme != "https" && !isLoopback(repo.site.Hostname())) {
			t.Errorf("%q is at %s", url, repo.site)
		}
	})
}
