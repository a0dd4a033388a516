//go:build linux

package receive_test

import (
	"fmt"
	"net"
	"net/http/cgi"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"sync"
	"testing"

	"github.com/byleave/byleave/internal/sandbox/team"
)

func TestOverHTTP(t *testing.T) {
	s := newServer(t, infra)
	web := httptest.NewServer(&cgi.Handler{
		Path: filepath.Join(s.git("--exec-path"), "git-http-backend"),
		Env:  append([]string{"GIT_PROJECT_ROOT=" + s.Dir, "GIT_HTTP_EXPORT_ALL=1", "REMOTE_USER=agent"}, s.Env...),
	})
	defer web.Close()
	s.landThrough(web.URL + "/" + filepath.Base(s.Remote))
}

func TestOverSSH(t *testing.T) {
	s := newServer(t, infra)
	user := s.SSHKey("user")
	host := s.SSHKey("host")
	s.Write(s.Home, "authorized_keys", string(user.Public))
	s.Write(s.Home, "known_hosts", "server "+string(host.Public))
	s.Write(s.Home, "sshd_config", fmt.Sprintf("HostKey %s\nAuthorizedKeysFile %s/authorized_keys\nSetEnv HOME=%[2]s GIT_CONFIG_NOSYSTEM=1\n"+
		"StrictModes no\nPasswordAuthentication no\nKbdInteractiveAuthentication no\nPermitUserRC no\n", host.SigningKey, s.Home))
	s.Write(s.Home, "ssh_config", fmt.Sprintf("IdentityFile %s\nUserKnownHostsFile %s/known_hosts\nHostKeyAlias server\n"+
		"IdentitiesOnly yes\nBatchMode yes\nKexAlgorithms curve25519-sha256\n", user.SigningKey, s.Home))
	s.Env = append(s.Env, "GIT_SSH_COMMAND=ssh -F '"+filepath.Join(s.Home, "ssh_config")+"'")
	s.landThrough("ssh://" + serveSSH(t, filepath.Join(s.Home, "sshd_config")) + s.Remote)
}

// serveSSH hands each connection on a loopback port to an sshd, as inetd would, and returns the address.
func serveSSH(t *testing.T, config string) string {
	const sshd = "/usr/sbin/sshd"
	if _, err := os.Stat(sshd); err != nil {
		t.Fatalf("this test needs openssh-server: %v", err)
	}
	if os.Getuid() == 0 {
		// Root's sshd needs this folder, which its service makes when it starts.
		if err := os.MkdirAll("/run/sshd", 0o755); err != nil {
			t.Fatal(err)
		}
	}
	listener, err := net.ListenTCP("tcp", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)})
	if err != nil {
		t.Fatal(err)
	}
	var sessions sync.WaitGroup
	t.Cleanup(func() {
		listener.Close()
		sessions.Wait()
	})
	sessions.Go(func() {
		for {
			conn, err := listener.AcceptTCP()
			if err != nil {
				return
			}
			sessions.Go(func() {
				defer conn.Close()
				socket, err := conn.File()
				if err != nil {
					t.Error(err)
					return
				}
				defer socket.Close()
				cmd := exec.Command(sshd, "-i", "-e", "-f", config)
				cmd.Stdin = socket
				cmd.Stdout = socket
				_ = cmd.Run() // it exits with 255 after every session, and the client shows what went wrong
			})
		}
	})
	return listener.Addr().String()
}

// landThrough plays a change from refusal to receipt, with the server at a URL.
func (s server) landThrough(url string) {
	s.agent.Git("remote", "set-url", "origin", url)
	s.agent.Offer("pool", "Raise the pool", db, "pool = 2\n")
	task := s.agent.Declare("raise the pool", db)
	s.agent.Change("Write docs", "README", "hello\n")
	s.refuses("pool:main", "remote: byleave: refused main", db)
	grant := s.Approver("ana").Grant(team.Grant{Task: task})
	has(s.t, s.takes("pool:main"), grant[:8], "closed task "+task[:8])
	s.refuses(":refs/byleave/grants/main", "cannot be deleted")
}
