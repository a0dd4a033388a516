package forge_test

import (
	"errors"
	"fmt"
	"maps"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/byleave/byleave/internal/forge"
	"github.com/byleave/byleave/internal/forge/fake"
	"github.com/byleave/byleave/internal/sandbox"
)

func connect(t *testing.T, s *fake.Server) forge.API {
	t.Helper()
	t.Cleanup(s.Close)
	api, err := forge.Connect(t.Context(), forge.Remote{URL: s.Remote, Environ: s.Env})
	if err != nil {
		t.Fatal(err)
	}
	return api
}

func onBoth(t *testing.T, test func(*testing.T, *fake.Server, forge.API)) {
	for name, start := range map[string]func(string) *fake.Server{"GitHub": fake.GitHub, "GitLab": fake.GitLab} {
		t.Run(name, func(t *testing.T) {
			s := start("")
			test(t, s, connect(t, s))
		})
	}
}

func pullRequest(n int) forge.PullRequest {
	return forge.PullRequest{
		Number: n, Title: "Raise it", Author: "bo", Base: "main", Head: fmt.Sprintf("%040x", n), Branch: "fix", URL: "https://example.com/1",
	}
}

func wantError(t *testing.T, err error, words string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), words) || strings.Contains(err.Error(), fake.Token) {
		t.Errorf("got the error %v, want %q and no token", err, words)
	}
}

func TestPullRequests(t *testing.T) {
	onBoth(t, func(t *testing.T, s *fake.Server, api forge.API) {
		var open []forge.PullRequest
		for n := 1; n <= 250; n++ {
			pr := pullRequest(n)
			pr.Fork = n%2 == 0
			pr.Draft = n%3 == 0
			pr.Closed = n%10 == 0
			s.Put(pr)
			if !pr.Closed {
				open = append(open, pr)
			}
		}
		// The second listing is answered with "not modified".
		for range 2 {
			if got, err := api.PullRequests(t.Context()); err != nil || !slices.Equal(got, open) {
				t.Fatalf("got %d pull requests and %v, want %d", len(got), err, len(open))
			}
		}
		if got := s.Requests(); len(got) != 6 {
			t.Errorf("two listings of three pages took %q", got)
		}
		if pr, err := api.PullRequest(t.Context(), 10); err != nil || !pr.Closed || !pr.Fork {
			t.Errorf("got %+v, %v", pr, err)
		}
		if _, err := api.PullRequest(t.Context(), 999); !errors.Is(err, forge.ErrNotFound) {
			t.Errorf("got %v for a number that is not there", err)
		}
	})
}

func TestRecheck(t *testing.T) {
	onBoth(t, func(t *testing.T, s *fake.Server, api forge.API) {
		for i, state := range []fake.Check{fake.Finished, fake.Running, fake.Queued, fake.Absent} {
			pr := pullRequest(i + 1)
			pr.Head = "the same for all"
			s.Put(pr)
			s.SetCheck(pr.Number, state)
			err := api.Recheck(t.Context(), pr)
			if state == fake.Absent && !errors.Is(err, forge.ErrNoCheck) || state != fake.Absent && err != nil {
				t.Errorf("pull request %d: %v", pr.Number, err)
			}
		}
		if got := s.Rechecks(); !slices.Equal(got, []int{1, 2}) {
			t.Errorf("ran %v again, want the finished and the running one", got)
		}
	})
}

func TestRecheckOfAFork(t *testing.T) {
	pr := pullRequest(1)
	pr.Fork = true
	github := fake.GitHub("")
	github.Put(pr)
	if err := connect(t, github).Recheck(t.Context(), pr); err != nil || len(github.Rechecks()) != 1 {
		t.Errorf("GitHub: %v, and ran %v", err, github.Rechecks())
	}
	gitlab := fake.GitLab("")
	gitlab.Put(pr)
	wantError(t, connect(t, gitlab).Recheck(t.Context(), pr), "ask its author")
	if got := gitlab.Requests(); len(got) != 1 {
		t.Errorf("GitLab was sent %q", got)
	}
}

func TestCommentStaysText(t *testing.T) {
	onBoth(t, func(t *testing.T, s *fake.Server, api forge.API) {
		s.Put(pullRequest(1))
		for _, message := range []string{"/merge\r\n```\n@all\r/close <b>", strings.Repeat("\x01\n", 50_000)} {
			if err := api.Comment(t.Context(), pullRequest(1), message); err != nil {
				t.Fatal(err)
			}
		}
		if got, want := s.Comments(1)[0], "From byleave:\n\n    /merge\n    ```\n    @all\\r/close <b>\n"; got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	})
}

const pulls = fake.GitHubAPI + "/pulls"

func TestTokenStaysWithItsHost(t *testing.T) {
	other := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) { t.Errorf("the other server was asked for %s", r.URL) }))
	defer other.Close()
	s := fake.GitHub("")
	api := connect(t, s)

	s.Handle(pulls, http.RedirectHandler(other.URL, http.StatusMovedPermanently).ServeHTTP)
	_, err := api.PullRequests(t.Context())
	wantError(t, err, "git remote set-url")

	s.Handle(pulls, func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Query().Get("page") == "" {
			w.Header().Set("Link", `<`+other.URL+`/last>; rel="last", <`+other.URL+`/pulls?page=2>; rel="next"`)
			fmt.Fprint(w, `[{"number": 3}, {"number": 2}]`)
			return
		}
		fmt.Fprint(w, `[{"number": 2}, {"number": 1, "head": {"repo": null}}]`)
	})
	if got, err := api.PullRequests(t.Context()); err != nil || len(got) != 3 || !got[0].Fork {
		t.Errorf("got %+v, %v", got, err)
	}
}

func TestErrorsSayWhatToDo(t *testing.T) {
	s := fake.GitHub("")
	api := connect(t, s)
	for _, test := range []struct {
		status     int
		body, want string
	}{
		{status: 401, body: `{"message": "Bad credentials: Bearer ` + fake.Token + `"}`, want: "renew the token from $GH_ENTERPRISE_TOKEN"},
		{status: 403, body: `{"message": "Resource not accessible\u001b[2J"}`, want: `\x1b[2J); the token from $GH_ENTERPRISE_TOKEN needs the scope repo`},
		{status: 403, body: `{"error": "insufficient_scope"}`, want: "insufficient_scope"},
		{status: 502, body: `<html>`, want: "try again later"},
		{status: 200, body: `"a page to sign in"`, want: "byleave.forge"},
	} {
		s.Answer(pulls, test.status, test.body)
		_, err := api.PullRequests(t.Context())
		wantError(t, err, test.want)
	}
	s.Handle(pulls, func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Link", `<?page=1>; rel="next"`)
		fmt.Fprint(w, "[]")
	})
	_, err := api.PullRequests(t.Context())
	wantError(t, err, "more than 100 pages")
}

func TestRateLimit(t *testing.T) {
	inAnHour := fmt.Sprint(time.Now().Add(time.Hour).Unix())
	for _, test := range []struct {
		status int
		header http.Header
		body   string
	}{
		{status: 403, header: http.Header{"X-Ratelimit-Remaining": {"0"}, "X-Ratelimit-Reset": {inAnHour}}},
		{status: 403, body: `{"message": "You have exceeded a secondary rate limit"}`},
		{status: 429, header: http.Header{"Retry-After": {"60"}}},
		{status: 429},
	} {
		s := fake.GitHub("")
		api := connect(t, s)
		s.Handle(pulls, func(w http.ResponseWriter, _ *http.Request) {
			maps.Copy(w.Header(), test.header)
			http.Error(w, test.body, test.status)
		})
		for range 2 {
			_, err := api.PullRequests(t.Context())
			wantError(t, err, "limiting this token's requests; try again in")
		}
		if got := s.Requests(); len(got) != 1 {
			t.Errorf("%+v: went on asking: %q", test, got)
		}
	}

	s := fake.GitHub("")
	s.Put(pullRequest(1))
	s.Handle(pulls, func(w http.ResponseWriter, _ *http.Request) {
		s.Handle(pulls, nil)
		w.Header().Set("Retry-After", "0")
		w.WriteHeader(http.StatusTooManyRequests)
	})
	if got, err := connect(t, s).PullRequests(t.Context()); err != nil || len(got) != 1 {
		t.Errorf("after a short limit: got %v, %v", got, err)
	}
}

func TestSilentForge(t *testing.T) {
	t.Parallel()
	s := fake.GitHub("")
	defer s.Close()
	s.Handle(pulls, func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() })
	var told string
	remote := forge.Remote{URL: s.Remote, Environ: s.Env, Timeout: 2500 * time.Millisecond, Waiting: func(what string) { told = what }}
	api, err := forge.Connect(t.Context(), remote)
	if err != nil {
		t.Fatal(err)
	}
	_, err = api.PullRequests(t.Context())
	wantError(t, err, "did not answer in time")
	if !strings.HasSuffix(told, " to answer") {
		t.Errorf("was told %q", told)
	}
}

func TestFakeServesGit(t *testing.T) {
	b := sandbox.New(t)
	s := fake.GitLab(b.Bare("remote.git"))
	defer s.Close()
	clone := b.Clone(s.Remote, "clone")
	id := b.Commit(clone, "Start")
	b.Git(clone, "push", "-q", "origin", "main")
	if got := b.Git(b.Clone(s.Remote, "second"), "rev-parse", "HEAD"); got != id {
		t.Errorf("got %s, want %s", got, id)
	}
}
