package refs_test

import (
	"bufio"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/byleave/byleave/internal/sandbox"
)

func TestPasswordPromptOutlastsTheTimeout(t *testing.T) {
	t.Parallel()
	m := newTeam(t)
	url := m.serve(func(next http.Handler) http.Handler { return next })
	m.Git("", "config", "--global", "--unset", "credential.helper")
	m.Git(m.seed, "remote", "set-url", "origin", strings.Replace(url, "://", "://ana@", 1))
	m.Git(m.seed, "config", "byleave.timeout", "3")

	person, terminal := sandbox.Terminal(t)
	self, err := os.Executable()
	noError(t, err)
	writer := exec.CommandContext(t.Context(), self)
	writer.Dir = m.seed
	writer.Env = append(m.Env, "WRITER_RECORD=a", "GIT_TERMINAL_PROMPT=1")
	writer.Stdin = terminal
	writer.Stdout = terminal
	writer.SysProcAttr = &syscall.SysProcAttr{Setsid: true, Setctty: true}
	noError(t, writer.Start())
	terminal.Close()

	screen := bufio.NewReader(person)
	for _, pause := range []time.Duration{4 * time.Second, 0} { // the fetch asks, and then the push
		for seen := ""; !strings.Contains(seen, "Password for"); {
			if seen, err = screen.ReadString(':'); err != nil {
				t.Fatalf("no prompt after %q: %v", seen, err)
			}
		}
		time.Sleep(pause)
		fmt.Fprintln(person, "open")
	}
	noError(t, writer.Wait())
	same(t, "remote", m.published("board"), "a")
}
