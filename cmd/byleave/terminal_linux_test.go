package main

import (
	"bufio"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/byleave/byleave/internal/sandbox"
	"github.com/byleave/byleave/internal/sandbox/team"
	"github.com/byleave/byleave/internal/task"
)

// A desk is an approver at a terminal, with one change of many lines in her inbox.
type desk struct {
	*team.Team
	t               *testing.T
	dev             *team.Clone
	keyboard, stdio *os.File
	screen          *bufio.Reader
	exit            chan int
}

func sitDown(t *testing.T) *desk {
	t.Parallel()
	tm := team.New(t, team.Spec{Config: "protect:\n  - paths: [infra/]\n", Approvers: []string{"ana"}})
	d := &desk{Team: tm, t: t, dev: tm.Clone("dev"), exit: make(chan int, 1)}
	d.dev.Offer("fix", "Edit", "infra/a.tf", strings.Repeat("line\n", 100)+"last\n")
	d.dev.Ask("why")
	d.keyboard, d.stdio = sandbox.Terminal(t)
	d.screen = bufio.NewReader(d.keyboard)
	return d
}

func (d *desk) run(pager string, args ...string) {
	ana := d.Approver("ana")
	ana.Extra = []string{"GIT_PAGER=" + pager, "TERM=xterm", "NO_COLOR="}
	a := &app{env: ana.Env(), stdin: d.stdio, stdout: d.stdio, stderr: d.stdio}
	go func() {
		d.exit <- a.run(d.t.Context(), args)
		d.stdio.Close()
	}()
}

func (d *desk) press(keys string) {
	if _, err := d.keyboard.WriteString(keys); err != nil {
		d.t.Fatal(err)
	}
}

// until returns what appears up to a phrase.
func (d *desk) until(phrase string) string {
	d.t.Helper()
	var seen []byte
	for !strings.HasSuffix(string(seen), phrase) {
		c, err := d.screen.ReadByte()
		if err != nil {
			d.t.Fatalf("no %q in:\n%s", phrase, seen)
		}
		seen = append(seen, c)
	}
	return string(seen)
}

const question = "[?]: "

func TestKeysTypedAheadSignNothing(t *testing.T) {
	d := sitDown(t)
	d.press("y\ny")
	d.run("cat", "grant")
	d.until(question)
	d.press("?")
	d.until("leave it in the inbox")
	d.until(question)
	d.press("q")
	if code := <-d.exit; code != 0 || d.Git(d.Remote, "for-each-ref", "refs/byleave/grants") != "" {
		t.Errorf("it exited with %d, or something was signed", code)
	}
}

func TestPagerHidesNothing(t *testing.T) {
	d := sitDown(t)
	d.run(`head -n 12 >"$HOME/paged"`, "grant")
	if seen := d.until(question); !strings.Contains(seen, "\x1b[32m+last") {
		t.Errorf("the end of the diff is not shown in green:\n%q", seen)
	}
	if paged, _ := os.ReadFile(filepath.Join(d.Home, "paged")); !strings.Contains(string(paged), "from branch fix") || !strings.Contains(string(paged), "+line") {
		t.Errorf("the pager got %q", paged)
	}
	d.press("y")
	d.until("Signed")
	if code := <-d.exit; code != 0 {
		t.Errorf("it exited with %d", code)
	}
}

func TestWatchRingsOnlyForWhatIsNew(t *testing.T) {
	d := sitDown(t)
	d.run("cat", "inbox", "--watch", "--every", "1s")
	d.until("branch fix")
	d.dev.Offer("next", "Edit", "infra/b.tf", "1\n")
	d.dev.Ask("and this")
	d.until("\a")
	if seen := d.until("infra/b.tf"); strings.Contains(seen, "\a") || strings.Contains(seen, "branch fix") {
		t.Errorf("the old item came again:\n%q", seen)
	}
	t.Cleanup(func() { <-d.exit })
}

func TestANoCanBeTakenBack(t *testing.T) {
	d := sitDown(t)
	d.run("cat", "grant", "--pin", "fix")
	for _, keys := range []string{"\x04", "\n"} {
		d.until(question)
		d.press("n")
		d.until("is shown this: ")
		d.press(keys)
		d.until("nothing was refused")
	}
	d.until(question)
	d.press("q")
	if code := <-d.exit; code != 1 || d.dev.Ask("").State != task.Pending {
		t.Errorf("it exited with %d, or the change was answered", code)
	}
}

func TestCtrlCAtTheQuestion(t *testing.T) {
	d := sitDown(t)
	d.run("cat", "grant")
	d.until(question)
	d.press("\x03")
	d.until("interrupted, so this was not signed")
	if code := <-d.exit; code != 2 {
		t.Errorf("it exited with %d", code)
	}
}
