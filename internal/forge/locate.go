package forge

import (
	"cmp"
	"net/netip"
	"net/url"
	"slices"
	"strings"

	"github.com/byleave/byleave/internal/environ"
	"github.com/byleave/byleave/internal/text"
)

// hosts says which hosts are a forge's, and which token is whose.
type hosts struct {
	public    []string // *.example.com stands for its subdomains
	variables []tokenVariable
	// cli is the command that prints the token for the host that is appended to it.
	cli []string
	// nested is set if a repository's path can be longer than OWNER/NAME.
	nested bool
}

// A tokenVariable is a set of variables that may hold a token for one host.
type tokenVariable struct {
	names       []string
	hostNames   []string // the variables that name its host
	defaultHost string   // if none does; empty for no host
}

// site returns the root of the site that the variable's token is for, or nil.
func (v tokenVariable) site(env []string) *url.URL {
	named := v.defaultHost
	for _, name := range slices.Backward(v.hostNames) {
		named = cmp.Or(environ.Get(env, name), named)
	}
	if !strings.Contains(named, "://") {
		named = "https://" + named
	}
	u, err := url.Parse(named)
	if err != nil || u.Host == "" {
		return nil
	}
	return siteOf(u, strings.TrimSuffix(u.Path, "/"))
}

// siteOf returns a URL with only u's scheme and host, in one spelling, and path.
func siteOf(u *url.URL, path string) *url.URL {
	host := strings.ToLower(u.Host)
	if u.Scheme == "https" {
		host = strings.TrimSuffix(host, ":443")
	}
	return &url.URL{Scheme: u.Scheme, Host: host, Path: path}
}

// A repository is a remote that has been placed on a forge.
type repository struct {
	Remote
	site  *url.URL // the root of the forge's pages
	path  string   // OWNER/NAME
	token token
}

// parseRemote reads a git URL, also of the form USER@HOST:PATH. A local one gives nil.
func parseRemote(raw string) *url.URL {
	if !strings.Contains(raw, "://") {
		host, path, found := strings.Cut(raw, ":")
		if !found || len(host) < 2 || strings.ContainsAny(host, `/\`) {
			return nil
		}
		raw = "ssh://" + host + "/" + strings.TrimPrefix(path, "/")
	}
	u, err := url.Parse(raw)
	if err != nil || u.Host == "" || u.Scheme == "file" {
		return nil
	}
	return u
}

func setKind() string {
	return "set git config byleave.forge to " + text.List(append(Names(), "none"), "or")
}

// locate says which forge a remote is on, and where. No error repeats the URL, which may hold a password.
func locate(r Remote) (Forge, repository, error) {
	repo := repository{Remote: r}
	f := Named(r.Kind)
	u := parseRemote(r.URL)
	switch {
	case strings.EqualFold(r.Kind, "none"):
		return nil, repo, &UnavailableError{Reason: "byleave.forge is none"}
	case f == nil && r.Kind != "":
		return nil, repo, &UnavailableError{Reason: "byleave.forge is " + text.Line(r.Kind) + ", which is no forge that byleave knows", Fix: setKind()}
	case u == nil:
		return nil, repo, &UnavailableError{Reason: "the remote is on no forge"}
	}
	web := u.Scheme == "https" || u.Scheme == "http"
	repo.site = siteOf(u, "")
	if !web {
		repo.site = &url.URL{Scheme: "https", Host: webHost(strings.ToLower(u.Hostname()))}
	}
	for _, candidate := range all {
		if f == nil && candidate.hosts().has(repo.site, r.Environ) {
			f = candidate
		}
	}
	if f == nil {
		return nil, repo, &UnavailableError{Reason: "byleave cannot tell which forge " + text.Line(repo.site.Host) + " is", Fix: setKind()}
	}
	repo.path = strings.TrimSuffix(strings.Trim(u.Path, "/"), ".git")
	repo.findRoot(f.hosts(), web)
	if repo.site.Scheme != "https" && (repo.site.Scheme != "http" || !isLoopback(repo.site.Hostname())) {
		reason := text.Line(repo.site.Host) + " is reached without HTTPS, so no token is sent there"
		return nil, repo, &UnavailableError{Forge: f.Name(), Reason: reason, Fix: "give the remote an https or ssh URL"}
	}
	return f, repo, nil
}

// Of returns the forge that a remote is on, or nil if that is not known. It asks nobody.
func Of(r Remote) Forge {
	f, _, err := locate(r)
	if err != nil {
		return Named(r.Kind)
	}
	return f
}

// findRoot allows for a forge that is not at the root of https://HOST. An SSH
// URL does not show that, so there only a variable can tell.
func (r *repository) findRoot(h hosts, web bool) {
	for _, v := range h.variables {
		named := v.site(r.Environ)
		if named == nil || named.Hostname() != r.site.Hostname() {
			continue
		}
		if !web {
			r.site = named
			return
		}
		if rest, ok := strings.CutPrefix("/"+r.path, named.Path+"/"); ok && named.Path != "" && named.Host == r.site.Host {
			r.site.Path = named.Path
			r.path = rest
			return
		}
	}
	if parts := strings.Split(r.path, "/"); web && !h.nested && len(parts) > 2 {
		r.site.Path = "/" + strings.Join(parts[:len(parts)-2], "/")
		r.path = strings.Join(parts[len(parts)-2:], "/")
	}
}

// has reports whether a site is one of the forge's public ones, or is named in its variables.
func (h hosts) has(site *url.URL, env []string) bool {
	return h.isPublic(site.Host) || slices.ContainsFunc(h.variables, func(v tokenVariable) bool {
		named := v.site(env)
		return named != nil && named.Hostname() == site.Hostname()
	})
}

func (h hosts) isPublic(host string) bool {
	return slices.ContainsFunc(h.public, func(public string) bool {
		domain, wild := strings.CutPrefix(public, "*")
		return host == public || wild && strings.HasSuffix(host, domain)
	})
}

// webHost returns the host of the pages for a public forge's second SSH host, such as ssh.github.com.
func webHost(sshHost string) string {
	first, rest, _ := strings.Cut(sshHost, ".")
	isPublic := func(f Forge) bool { return f.hosts().isPublic(rest) }
	if strings.HasSuffix(first, "ssh") && slices.ContainsFunc(all, isPublic) {
		return rest
	}
	return sshHost
}

func isLoopback(host string) bool {
	address, err := netip.ParseAddr(host)
	return host == "localhost" || err == nil && address.IsLoopback()
}
