//go:build forge

// Package forgetest runs byleave against a real Gitea on loopback. The program
// is $GITEA_BIN, or else gitea on the PATH.
//
//	go test -tags forge ./internal/forgetest/...
//
// The tests of a package share one server, which [Main] starts and stops. Each
// has a repository of its own:
//
//	r := forgetest.NewRepo(t, forgetest.Spec{Config: "protect: [{paths: [infra/]}]\n", Approvers: []string{"ana"}})
//	r.Protect("main", forgetest.Rule{RequireCheck: true})
//	r.StartRunner("main")
//	pr := r.Member("agent").Offer("pool", "Raise the pool", "infra/db.tf", "pool = 2\n")
//	pr.WaitFor(forgetest.Red)
//	r.Member("ana").Byleave("grant", "--pr", pr.Arg(), "--yes")
package forgetest

import (
	"bytes"
	"cmp"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"sync"
	"testing"
	"time"
)

const appINI = `[server]
HTTP_ADDR = 127.0.0.1
HTTP_PORT = %d
DOMAIN = 127.0.0.1
ROOT_URL = %s/
DISABLE_SSH = true
OFFLINE_MODE = true
[database]
DB_TYPE = sqlite3
SQLITE_JOURNAL_MODE = WAL
SQLITE_TIMEOUT = 20000
[repository]
ROOT = repos
DEFAULT_BRANCH = main
[security]
INSTALL_LOCK = true
DISABLE_GIT_HOOKS = false
PASSWORD_HASH_ALGO = pbkdf2$1000$50
[service]
DISABLE_REGISTRATION = true
[api]
MAX_RESPONSE_ITEMS = 5
[cron.update_checker]
ENABLED = false
[picture]
DISABLE_GRAVATAR = true
[indexer]
ISSUE_INDEXER_TYPE = db
[queue]
TYPE = channel
[webhook]
ALLOWED_HOST_LIST = loopback
[log]
MODE = console
LEVEL = Warn
`

// Admin is the site's administrator, who owns every repository.
const Admin = "root"

// org holds the repositories.
const org = "team"

// A server is a running Gitea.
type server struct {
	dir      string // everything is under it, and readable by the server's account
	url      string
	password string // everyone's
	account  account
	process  *exec.Cmd
	exited   chan struct{}

	mu     sync.Mutex
	tokens map[string]string // by user
}

// gitea is set by [Main].
var gitea *server

// Main builds byleave, starts Gitea, runs the tests and stops it. Call it from TestMain.
func Main(m *testing.M) int {
	dir, err := os.MkdirTemp("", "forgetest")
	if err == nil {
		defer os.RemoveAll(dir)
		gitea = &server{dir: dir, password: rand.Text(), tokens: map[string]string{}}
		defer gitea.stop()
		err = gitea.start()
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, "forgetest:", err)
		return 1
	}
	return m.Run()
}

// Binary returns the path of the byleave that was built for these tests.
func Binary() string { return filepath.Join(gitea.dir, "bin", "byleave") }

// searchPath is a PATH with that byleave first.
func searchPath() string {
	return filepath.Dir(Binary()) + string(filepath.ListSeparator) + os.Getenv("PATH")
}

func (s *server) start() (err error) {
	build := exec.Command("go", "build", "-buildvcs=false", "-ldflags=-s -w", "-o", Binary(), "github.com/byleave/byleave/cmd/byleave")
	if err := run(build); err != nil {
		return err
	}
	if s.account, err = unprivileged(s.dir); err != nil {
		return err
	}
	port, err := freePort()
	if err != nil {
		return err
	}
	s.url = fmt.Sprint("http://127.0.0.1:", port)
	config := filepath.Join(s.dir, "app.ini")
	if err := cmp.Or(os.WriteFile(config, fmt.Appendf(nil, appINI, port, s.url), 0o600), s.account.give(config)); err != nil {
		return err
	}
	if err := s.serve(); err != nil {
		return err
	}
	err = run(s.command("admin", "user", "create", "--admin", "--username", Admin, "--password", s.password,
		"--email", Admin+"@example.com", "--must-change-password=false"))
	if err != nil {
		return err
	}
	return s.api(Admin, http.MethodPost, "/orgs", Object{"username": org}, nil)
}

// serve starts the server's process, and waits until it answers.
func (s *server) serve() error {
	var log bytes.Buffer
	cmd := s.command("web")
	cmd.Stdout = &log
	cmd.Stderr = &log
	cmd.WaitDelay = time.Second
	if err := cmd.Start(); err != nil {
		return fmt.Errorf("%w; install Gitea, and put it on the PATH or in $GITEA_BIN", err)
	}
	s.process = cmd
	s.exited = make(chan struct{})
	go func() {
		_ = cmd.Wait() // it ends by a signal
		close(s.exited)
	}()
	for deadline := time.Now().Add(timeout); time.Now().Before(deadline); {
		select {
		case <-s.exited:
			return fmt.Errorf("gitea exited:\n%s", &log)
		case <-time.After(pollInterval):
		}
		if s.api("", http.MethodGet, "/version", nil, nil) == nil {
			return nil
		}
	}
	return errors.New("gitea did not start in time")
}

func (s *server) stop() {
	if s.process != nil {
		killGroup(s.process)
		<-s.exited
	}
}

func (s *server) command(args ...string) *exec.Cmd {
	args = append([]string{"--work-path", s.dir, "--config", filepath.Join(s.dir, "app.ini")}, args...)
	return s.asServer(s.dir, cmp.Or(os.Getenv("GITEA_BIN"), "gitea"), args...)
}

// asServer returns a command that runs under the server's account.
func (s *server) asServer(dir, name string, args ...string) *exec.Cmd {
	cmd := exec.Command(name, args...)
	cmd.Dir = dir
	cmd.Env = []string{"PATH=" + searchPath(), "HOME=" + s.dir, "USER=" + s.account.name}
	cmd.SysProcAttr = s.account.attributes()
	return cmd
}

func run(cmd *exec.Cmd) error {
	if out, err := cmd.CombinedOutput(); err != nil {
		return fmt.Errorf("%s: %w\n%s", cmd, err, out)
	}
	return nil
}

func freePort() (int, error) {
	l, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return 0, err
	}
	defer l.Close()
	return l.Addr().(*net.TCPAddr).Port, nil
}

// An Object is the body of a call to the API.
type Object = map[string]any

// api calls the API under a user's password. The body and into may be nil.
func (s *server) api(user, method, path string, body, into any) error {
	data, err := json.Marshal(body)
	if err != nil {
		return err
	}
	request, err := http.NewRequest(method, s.url+"/api/v1"+path, bytes.NewReader(data))
	if err != nil {
		return err
	}
	request.Header.Set("Content-Type", "application/json")
	if user != "" {
		request.SetBasicAuth(user, s.password)
	}
	response, err := (&http.Client{Timeout: timeout}).Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	data, err = io.ReadAll(response.Body)
	switch {
	case err != nil:
		return err
	case response.StatusCode/100 != 2:
		return fmt.Errorf("%s %s as %s: %s: %s", method, path, user, response.Status, data)
	case into == nil:
		return nil
	}
	if raw, ok := into.(*[]byte); ok {
		*raw = data
		return nil
	}
	return json.Unmarshal(data, into)
}

// token returns a user's token, and makes the user on first use.
func (s *server) token(user string) (string, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if token := s.tokens[user]; token != "" {
		return token, nil
	}
	if user != Admin {
		account := Object{"username": user, "email": user + "@example.com", "password": s.password, "must_change_password": false}
		if err := s.api(Admin, http.MethodPost, "/admin/users", account, nil); err != nil {
			return "", err
		}
	}
	// The scopes are those that the manual asks for.
	var made struct{ SHA1 string }
	err := s.api(user, http.MethodPost, "/users/"+user+"/tokens", Object{"name": "test", "scopes": []string{"write:repository", "write:issue"}}, &made)
	s.tokens[user] = made.SHA1
	return made.SHA1, err
}

const (
	timeout      = 2 * time.Minute
	pollInterval = 100 * time.Millisecond
)
