// Package fake serves one repository on loopback as GitHub Enterprise or GitLab
// would, by their published API descriptions. It is for tests and benchmarks.
//
//	s := fake.GitHub(bareRepository)
//	defer s.Close()
//	s.Put(forge.PullRequest{Number: 1, Base: "main", Head: id})
//
// Then give a clone s.Remote as its origin, and byleave s.Env.
package fake

import (
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"net/http/cgi"
	"net/http/httptest"
	"os/exec"
	"slices"
	"strconv"
	"sync"

	"github.com/byleave/byleave/internal/forge"
)

// Token is the only token that a Server accepts.
const Token = "fake-token-5d41402a"

// A Server is a forge with the one repository team/app.
type Server struct {
	Remote string   // the repository's URL
	Env    []string // the variables that name this forge and its token

	server *httptest.Server
	routes *http.ServeMux

	mu       sync.Mutex
	pulls    map[int]forge.PullRequest
	checks   map[int]Check
	rechecks []int
	comments map[int][]string
	requests []string
	canned   map[string]http.HandlerFunc
}

// A Check is the state of a pull request's job.
type Check int

// The states. A new pull request's check has finished.
const (
	Finished Check = iota
	Running
	Queued
	Absent
)

// An object is JSON on its way out.
type object = map[string]any

func newServer(bare string) *Server {
	s := &Server{
		routes:   http.NewServeMux(),
		pulls:    map[int]forge.PullRequest{},
		checks:   map[int]Check{},
		comments: map[int][]string{},
		canned:   map[string]http.HandlerFunc{},
	}
	mux := http.NewServeMux()
	mux.HandleFunc("/api/", s.serveAPI)
	if bare != "" {
		mux.Handle("/team/app.git/", gitHandler(bare))
	}
	s.server = httptest.NewServer(mux)
	s.Remote = s.server.URL + "/team/app.git"
	return s
}

// gitHandler lets anyone fetch and push.
func gitHandler(bare string) http.Handler {
	git, _ := exec.LookPath("git") // without it, each request fails
	return &cgi.Handler{
		Path: git,
		Args: []string{"-c", "http.receivepack=true", "http-backend"},
		Root: "/team/app.git",
		Env:  []string{"GIT_PROJECT_ROOT=" + bare, "GIT_HTTP_EXPORT_ALL=1", "GIT_CONFIG_NOSYSTEM=1"},
	}
}

func (s *Server) serveAPI(w http.ResponseWriter, r *http.Request) {
	s.mu.Lock()
	s.requests = append(s.requests, r.Method+" "+r.URL.RequestURI())
	canned := s.canned[r.URL.EscapedPath()]
	s.mu.Unlock()
	switch {
	case r.Header.Get("Authorization") != "Bearer "+Token:
		refuse(w, http.StatusUnauthorized)
	case canned != nil:
		canned(w, r)
	default:
		s.mu.Lock()
		defer s.mu.Unlock()
		s.routes.ServeHTTP(w, r)
	}
}

// Close stops the server.
func (s *Server) Close() { s.server.Close() }

// Put adds pull requests, or replaces those of the same numbers. It makes no refs.
func (s *Server) Put(prs ...forge.PullRequest) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, pr := range prs {
		s.pulls[pr.Number] = pr
	}
}

// SetCheck sets the state of a pull request's job.
func (s *Server) SetCheck(number int, state Check) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.checks[number] = state
}

// Handle has h answer for a path, such as /api/v3/repos/team/app/pulls. Nil undoes that.
func (s *Server) Handle(path string, h http.HandlerFunc) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.canned[path] = h
}

// Answer is Handle for a fixed answer.
func (s *Server) Answer(path string, status int, body string) {
	s.Handle(path, func(w http.ResponseWriter, _ *http.Request) { reply(w, status, json.RawMessage(body)) })
}

// Rechecks returns the pull requests whose checks were run again, in order.
func (s *Server) Rechecks() []int {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.rechecks)
}

// Comments returns the comments on a pull request, as Markdown.
func (s *Server) Comments(number int) []string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.comments[number])
}

// Requests returns the method and URI of each call to the API.
func (s *Server) Requests() []string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.requests)
}

// onPull routes a pattern with {n} in it. A run, a pipeline and a job have their pull request's number.
func (s *Server) onPull(pattern string, h func(http.ResponseWriter, *http.Request, forge.PullRequest)) {
	s.routes.HandleFunc(pattern, func(w http.ResponseWriter, r *http.Request) {
		pr, ok := s.pulls[number(r.PathValue("n"))]
		if !ok {
			refuse(w, http.StatusNotFound)
			return
		}
		h(w, r, pr)
	})
}

// listPulls answers with a page of the pull requests, newest first.
func (s *Server) listPulls(w http.ResponseWriter, r *http.Request, openOnly bool, render func(forge.PullRequest) object) {
	items := []object{}
	for _, n := range slices.Backward(slices.Sorted(maps.Keys(s.pulls))) {
		if !openOnly || !s.pulls[n].Closed {
			items = append(items, render(s.pulls[n]))
		}
	}
	query := r.URL.Query()
	size := min(cmp.Or(number(query.Get("per_page")), 20), 100)
	page := cmp.Or(number(query.Get("page")), 1)
	if page*size < len(items) {
		query.Set("page", strconv.Itoa(page+1))
		w.Header().Set("Link", fmt.Sprintf(`<%s%s?%s>; rel="next"`, s.server.URL, r.URL.EscapedPath(), query.Encode()))
	}
	items = items[min((page-1)*size, len(items)):min(page*size, len(items))]
	etag := fmt.Sprintf(`W/"%x"`, sha256.Sum256(fmt.Append(nil, items, w.Header().Get("Link"))))
	w.Header().Set("ETag", etag)
	if r.Header.Get("If-None-Match") == etag {
		w.WriteHeader(http.StatusNotModified)
		return
	}
	reply(w, http.StatusOK, items)
}

func (s *Server) comment(w http.ResponseWriter, r *http.Request, pr forge.PullRequest) {
	var comment struct{ Body string }
	if json.NewDecoder(r.Body).Decode(&comment) != nil || comment.Body == "" || len(comment.Body) > 65536 {
		refuse(w, http.StatusUnprocessableEntity)
		return
	}
	s.comments[pr.Number] = append(s.comments[pr.Number], comment.Body)
	reply(w, http.StatusCreated, object{"id": len(s.comments[pr.Number]), "body": comment.Body})
}

// rerun runs a job again, which neither forge does before it has finished.
func (s *Server) rerun(w http.ResponseWriter, _ *http.Request, pr forge.PullRequest) {
	if s.checks[pr.Number] != Finished {
		refuse(w, http.StatusForbidden)
		return
	}
	s.rechecks = append(s.rechecks, pr.Number)
	reply(w, http.StatusCreated, object{})
}

func number(digits string) int {
	n, _ := strconv.Atoi(digits) // zero, for what is no number, stands for none
	return max(n, 0)
}

func reply(w http.ResponseWriter, status int, body any) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(body) // the client has gone
}

func refuse(w http.ResponseWriter, status int) {
	reply(w, status, object{"message": http.StatusText(status)})
}
