package main

import (
	"crypto/rand"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

const policyID = "9f2c41d7a0b35e68"

// setUp makes a HOME with two approvers: ana signs with SSH, and bo with OpenPGP.
func (b *bench) setUp() {
	b.env = []string{"PATH=" + os.Getenv("PATH"), "HOME=" + b.dir, "GNUPGHOME=" + b.dir, "GIT_CONFIG_NOSYSTEM=1",
		"DO_NOT_TRACK=1", "CODEGRAPH_TELEMETRY=0", "CODEGRAPH_NO_UPDATE_CHECK=1", "CODEGRAPH_NO_DAEMON=1", "CODEGRAPH_NO_DOWNLOAD=1"}
	write(b.dir, ".gitconfig", "[user]\nname = ana\nemail = ana@example.com\n[init]\ndefaultBranch = main\n[gc]\nauto = 0\n[byleave]\nautofetch = false\n")
	b.run(b.dir, "ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", "ana")
	b.run(b.dir, "gpg", "--batch", "--passphrase", "", "--quick-generate-key", "bo@example.com", "ed25519", "sign", "never")
}

func (b *bench) clean() {
	stop := exec.Command("gpgconf", "--kill", "all")
	stop.Env = b.env
	_ = stop.Run() // no agent may have started
	check(os.RemoveAll(b.dir))
}

func (b *bench) run(dir string, argv ...string) string {
	_, out := b.execute(job{dir: dir, argv: argv})
	return out
}

func write(dir, path, content string) {
	path = filepath.Join(dir, path)
	check(os.MkdirAll(filepath.Dir(path), 0o777))
	check(os.WriteFile(path, []byte(content), 0o666))
}

func (b *bench) commit(dir, message string) {
	b.run(dir, "git", "add", "-A")
	b.run(dir, "git", "commit", "-qm", message)
}

// team returns a clone, on a work branch, of a remote whose main has a policy and
// what fill writes. The clone has an index.
func (b *bench) team(name string, fill func(dir string)) string {
	dir := filepath.Join(b.dir, name)
	remote := dir + ".git"
	b.run(b.dir, "git", "init", "-q", "--bare", remote)
	b.run(b.dir, "git", "clone", "-q", remote, dir)
	fill(dir)
	write(dir, ".byleave/config.yaml", "version: 1\nid: "+policyID+"\nprotect:\n  - paths: [/infra/]\n    reason: Production infrastructure\n")
	write(dir, ".byleave/keys/ana.pub", string(must(os.ReadFile(filepath.Join(b.dir, "ana.pub")))))
	write(dir, ".byleave/keys/bo.asc", b.run(dir, "gpg", "--armor", "--export", "bo@example.com")+"\n")
	write(dir, "infra/ssh.tf", "pool = 10\n")
	write(dir, "infra/pgp.tf", "pool = 10\n")
	write(dir, "src/plain.ts", "export const pool = 10\n"+strings.Repeat("// A line of an ordinary file, to give it an ordinary size.\n", 200))
	b.commit(dir, "Start")
	b.run(dir, "git", "push", "-q", "origin", "main")
	b.run(dir, "git", "gc", "-q")
	b.run(dir, "git", "switch", "-qc", "work")
	b.run(dir, b.byleave, "index")
	return dir
}

// shop writes a small Go module: a 300-line file with one function that twenty
// others call.
func shop(dir string) {
	write(dir, "go.mod", "module example.com/shop\n\ngo 1.22\n")
	var price strings.Builder
	price.WriteString("package shop\n\nfunc Price(n int) int {\n\treturn n * 250\n}\n")
	for i := range 37 {
		fmt.Fprintf(&price, "\n// Tax%d is one of many.\nfunc Tax%[1]d(n int) int {\n\tif n > %[1]d {\n\t\treturn n / 5\n\t}\n\treturn 0\n}\n", i)
	}
	write(dir, "shop/price.go", price.String())
	for i := range 20 {
		write(dir, fmt.Sprintf("shop/caller%d.go", i), fmt.Sprintf("package shop\n\nfunc Caller%d() int { return Price(%[1]d) }\n", i))
	}
}

// grant gives the clone a task, with a grant from each approver for one file.
func (b *bench) grant(dir string) {
	b.run(dir, b.byleave, "declare", ".", "--reason", "measure")
	for _, signer := range [][]string{{"openpgp", "bo@example.com", "infra/pgp.tf"}, {"ssh", filepath.Join(b.dir, "ana"), "infra/ssh.tf"}} {
		b.run(dir, "git", "config", "gpg.format", signer[0])
		b.run(dir, "git", "config", "user.signingkey", signer[1])
		var task struct{ ID string }
		check(json.Unmarshal([]byte(b.run(dir, b.byleave, "task", "show", "--json")), &task))
		b.run(dir, b.byleave, "grant", task.ID, "--scope", signer[2], "--yes")
	}
}

// toolInput is what Claude Code's Edit and Bash tools take.
type toolInput struct {
	FilePath  string `json:"file_path,omitempty"`
	OldString string `json:"old_string,omitempty"`
	NewString string `json:"new_string,omitempty"`
	Command   string `json:"command,omitempty"`
}

type payload struct {
	Session string    `json:"session_id"`
	Dir     string    `json:"cwd"`
	Event   string    `json:"hook_event_name"`
	Tool    string    `json:"tool_name"`
	Input   toolInput `json:"tool_input"`
}

// call returns the hook's job for a tool call. With fresh, each run is the first
// of a new session. An empty want means that the hook must say nothing.
func (b *bench) call(dir, tool string, input toolInput, fresh bool, want string) job {
	j := b.command(dir, want, "hook")
	j.quiet = want == ""
	j.stdin = func() []byte {
		session := "steady"
		if fresh {
			session = rand.Text()
		}
		return must(json.Marshal(payload{
			Session: session,
			Dir:     dir,
			Event:   "PreToolUse",
			Tool:    tool,
			Input:   input,
		}))
	}
	return j
}

func (b *bench) edit(dir, path string) job {
	return b.call(dir, "Edit", toolInput{FilePath: filepath.Join(dir, path), OldString: "pool = 10", NewString: "pool = 50"}, false, "")
}
