//go:build forge

package forgetest

import (
	"net/http"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/byleave/byleave/internal/forge"
	"github.com/byleave/byleave/internal/sandbox"
)

// A Person is a user of Gitea with a clone. Git and byleave both get her token
// from the clone's credential helper.
type Person struct {
	Name string
	Dir  string

	repo   *Repo
	forked bool
}

// Member returns a person with write access, whose clone is made on first use.
func (r *Repo) Member(name string) *Person {
	r.t.Helper()
	if r.people[name] == nil {
		r.people[name] = r.clone(name, r.admit(name, "write"), r.URL)
	}
	return r.people[name]
}

// Outsider returns a person who can only read. Her origin is her fork, and upstream is the team's.
func (r *Repo) Outsider(name string) *Person {
	r.t.Helper()
	if r.people[name] == nil {
		token := r.admit(name, "read")
		r.must(r.API(name, http.MethodPost, "/forks", Object{}, nil))
		p := r.clone(name, token, gitea.url+"/"+name+"/"+path.Base(r.URL))
		p.forked = true
		p.Git("remote", "add", "-f", "upstream", r.URL)
		r.people[name] = p
	}
	return r.people[name]
}

// admit gives a user access, and returns her token.
func (r *Repo) admit(name, permission string) string {
	r.t.Helper()
	token, err := gitea.token(name)
	r.must(err)
	if name != Admin {
		r.must(r.API(Admin, http.MethodPut, "/collaborators/"+name, Object{"permission": permission}, nil))
	}
	return token
}

// credentialHelper returns the setting that gives git a user's token.
func (r *Repo) credentialHelper(name, token string) string {
	r.t.Helper()
	file := name + ".credentials"
	r.Write(r.Home, file, strings.Replace(gitea.url, "://", "://"+name+":"+token+"@", 1)+"\n")
	return "store --file '" + filepath.Join(r.Home, file) + "'"
}

func (r *Repo) clone(name, token, url string) *Person {
	r.t.Helper()
	dir := r.Clone(url, name,
		"-c", "credential.helper="+r.credentialHelper(name, token),
		"-c", "user.name="+name,
		"-c", "user.email="+name+"@example.com",
		"-c", "byleave.forge=gitea",
		"-c", "byleave.autofetch=false")
	if key, ok := r.keys[name]; ok {
		r.UseKey(dir, key)
	}
	return &Person{Name: name, Dir: dir, repo: r}
}

// Git runs git in the clone, and returns its trimmed output.
func (p *Person) Git(args ...string) string {
	p.repo.t.Helper()
	return p.repo.Git(p.Dir, args...)
}

// TryGit runs a git that may fail, such as a push.
func (p *Person) TryGit(args ...string) sandbox.Result {
	p.repo.t.Helper()
	return p.repo.Try(p.Dir, "", "git", args...)
}

// Byleave runs byleave in the clone, and returns its trimmed output.
func (p *Person) Byleave(args ...string) string {
	p.repo.t.Helper()
	return p.repo.Run(p.Dir, Binary(), args...)
}

// TryByleave runs a byleave that may fail.
func (p *Person) TryByleave(args ...string) sandbox.Result {
	p.repo.t.Helper()
	return p.repo.Try(p.Dir, "", Binary(), args...)
}

// Write writes a file of the clone.
func (p *Person) Write(path, content string) {
	p.repo.t.Helper()
	p.repo.Write(p.Dir, path, content)
}

// Commit commits everything, and returns the commit's id.
func (p *Person) Commit(message string) string {
	p.repo.t.Helper()
	return p.repo.Commit(p.Dir, message)
}

// Branch starts a branch at the team's main as it is now.
func (p *Person) Branch(name string) {
	p.repo.t.Helper()
	remote := "origin"
	if p.forked {
		remote = "upstream"
	}
	p.Git("fetch", "-q", remote)
	p.Git("switch", "-qc", name, "--no-track", remote+"/main")
}

// Open pushes the current branch, and opens a pull request for it.
func (p *Person) Open(base, title string) *Pull {
	p.repo.t.Helper()
	head := p.Git("branch", "--show-current")
	p.Git("push", "-qu", "origin", head)
	if p.forked {
		head = p.Name + ":" + head
	}
	pull := &Pull{repo: p.repo}
	p.repo.must(p.repo.API(p.Name, http.MethodPost, "/pulls", Object{"head": head, "base": base, "title": title}, pull))
	return pull
}

// Offer opens a pull request into main with one commit, which writes each path with the content after it.
func (p *Person) Offer(branch, title string, pathsAndContents ...string) *Pull {
	p.repo.t.Helper()
	p.Branch(branch)
	for file := range slices.Chunk(pathsAndContents, 2) {
		p.Write(file[0], file[1])
	}
	p.Commit(title)
	return p.Open("main", title)
}

// Connect returns the team's repository as byleave reaches it from this clone.
func (p *Person) Connect() forge.API {
	r := p.repo
	r.t.Helper()
	api, err := forge.Connect(r.t.Context(), forge.Remote{URL: r.URL, Kind: "gitea", Environ: r.Env, Dir: p.Dir})
	r.must(err)
	return api
}
