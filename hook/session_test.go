package hook_test

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"
	_ "time/tzdata"

	"github.com/byleave/byleave/hook"
	"github.com/byleave/byleave/internal/checkout"
	"github.com/byleave/byleave/internal/sandbox/team"
	"github.com/byleave/byleave/internal/session"
)

// The hook finds git on the process's own PATH, so that is where this wrapper
// goes. Each test steers it through the environment that it gives the hook.
const gitWrapper = `#!/bin/sh
[ -z "$GIT_CALLS" ] || echo "$*" >>"$GIT_CALLS"
[ -z "$GIT_HANGS" ] || exec sleep 600
exec "${GIT_PROGRAM:-%s}" "$@"
`

func TestMain(m *testing.M) {
	if err := withGitWrapper(m); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func withGitWrapper(m *testing.M) error {
	git, err := exec.LookPath("git")
	if err != nil {
		return err
	}
	dir, err := os.MkdirTemp("", "bin")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	if err := os.WriteFile(filepath.Join(dir, "git"), fmt.Appendf(nil, gitWrapper, git), 0o755); err != nil {
		return err
	}
	// Far from UTC, so that a time that is read in the wrong zone is off by most of a day.
	if time.Local, err = time.LoadLocation("Pacific/Kiritimati"); err != nil {
		return err
	}
	os.Setenv("PATH", dir+string(os.PathListSeparator)+os.Getenv("PATH"))
	m.Run()
	return nil
}

const (
	protectInfra = "protect:\n  - {paths: [infra/], reason: Production infrastructure}\n"
	noCasts      = "---\nlevel: block\npaths: [src/]\ndetect: {pattern: as unknown as}\n---\n# No double casts\nParse the value instead.\n"
	noTodos      = "---\nlevel: nudge\ndetect: {regex: 'TODO\\b'}\n---\n# No loose ends\nFile a ticket.\n"
	cast         = "const c = x as unknown as T\n"

	blocked = "blocked on purpose"
	nudged  = "paused once"
)

type files = map[string]string

// usual adds what most tests share to a spec: ana approves, infra/ is protected,
// and src/ takes no double casts.
func usual(s team.Spec) team.Spec {
	all := files{"infra/a.tf": "size = 1\n", "src/a.ts": "const a = 1\n", "src/deep/b.ts": "const b = 2\n", "NOTES.md": "notes\n", ".gitignore": "scratch*\n"}
	rules := files{"no-casts": noCasts}
	maps.Copy(all, s.Files)
	maps.Copy(rules, s.Rules)
	s.Files = all
	s.Rules = rules
	if !strings.Contains(s.Config, "protect:") {
		s.Config += protectInfra
	}
	if s.Approvers == nil {
		s.Approvers = []string{"ana"}
	}
	return s
}

// A chat is Claude Code at work in a clone.
type chat struct {
	*team.Clone
	t            *testing.T
	team         *team.Team
	id, subagent string
	cwd          string
	options      hook.Options
}

// begin starts a test that runs beside the others, in a fresh clone of a usual team.
func begin(t *testing.T, spec team.Spec) *chat {
	t.Helper()
	t.Parallel()
	tm := team.New(t, usual(spec))
	tm.Env = append(tm.Env, "TZ=Pacific/Kiritimati")
	return (&chat{t: t, team: tm, id: "one"}).in(tm.Clone("dev"))
}

// in returns the same session, at work in another work tree.
func (s chat) in(c *team.Clone) *chat {
	s.Clone = c
	s.cwd = c.Dir
	return &s
}

// from returns the same session, standing in another folder.
func (s chat) from(dir string) *chat {
	s.cwd = dir
	return &s
}

// settle waits until git's config files are old enough for their settings to be cached.
func settle() { time.Sleep(50 * time.Millisecond) }

// fresh returns a session that has been shown nothing.
func (s chat) fresh() *chat {
	s.team.Now = s.team.Now.Add(time.Second)
	s.id = s.team.Now.String()
	return &s
}

// run runs a subtest in a fresh session.
func (s *chat) run(name string, test func(*chat)) {
	s.t.Run(name, func(t *testing.T) {
		sub := s.fresh()
		sub.t = t
		test(sub)
	})
}

func (s *chat) wait(d time.Duration) { s.team.Now = s.team.Now.Add(d) }

func (s *chat) must(err error) {
	s.t.Helper()
	if err != nil {
		s.t.Fatal(err)
	}
}

// An output is all that one run of the hook gives.
type output struct {
	stdout, stderr string
	exit           int
}

func (s *chat) send(payload string) output {
	var stdout, stderr strings.Builder
	env := s.Env()
	o := s.options
	o.Dir = s.cwd
	o.Environ = env.Environ
	o.Now = env.Now
	o.Patience = cmp.Or(o.Patience, time.Minute)
	exit := hook.Run(context.Background(), strings.NewReader(payload), &stdout, &stderr, o)
	return output{stdout.String(), stderr.String(), exit}
}

type object = map[string]any

func encode(v any) string {
	data, _ := json.Marshal(v)
	return string(data)
}

func (s *chat) event(name string, fields object) answer {
	s.t.Helper()
	payload := object{"hook_event_name": name, "session_id": s.id, "cwd": s.cwd, "transcript_path": "/dev/null", "permission_mode": "default"}
	maps.Copy(payload, fields)
	if s.subagent != "" {
		payload["agent_id"] = s.subagent
	}
	out := s.send(encode(payload))
	var reply struct {
		Reason, SystemMessage string
		HookSpecificOutput    struct{ PermissionDecision, PermissionDecisionReason, AdditionalContext string }
	}
	if out.stdout != "" {
		s.must(json.Unmarshal([]byte(out.stdout), &reply))
	}
	specific := reply.HookSpecificOutput
	if out.exit != 0 || out.stderr != "" || cmp.Or(specific.PermissionDecision, "deny") != "deny" {
		s.t.Fatalf("the hook must exit 0 and only ever deny: %+v", out)
	}
	a := answer{s.t, reply.Reason + specific.PermissionDecisionReason, specific.AdditionalContext, reply.SystemMessage}
	if out.stdout != "" {
		s.t.Logf("%s:\n%s%s%s", name, a.denial, a.advice, a.notice)
	}
	return a
}

func (s *chat) start(source string) answer {
	s.t.Helper()
	return s.event("SessionStart", object{"source": source})
}

func (s *chat) stop() answer {
	s.t.Helper()
	return s.event("Stop", object{"stop_hook_active": false})
}

// A tool is a call that the agent is about to make.
type tool struct {
	name  string
	input object
}

func (s *chat) before(t tool) answer {
	s.t.Helper()
	return s.event("PreToolUse", object{"tool_name": t.name, "tool_input": t.input})
}

func (s *chat) after(t tool) answer {
	s.t.Helper()
	return s.event("PostToolUse", object{"tool_name": t.name, "tool_input": t.input, "tool_response": object{}})
}

func (s *chat) writeTool(path, content string) tool {
	return tool{"Write", object{"file_path": s.Path(path), "content": content}}
}

func bashTool(command string) tool { return tool{"Bash", object{"command": command}} }

// tryWrite, tryEdit and tryBash ask the hook, and change nothing.
func (s *chat) tryWrite(path, content string) answer {
	s.t.Helper()
	return s.before(s.writeTool(path, content))
}

func (s *chat) tryEdit(path, from, to string) answer {
	s.t.Helper()
	return s.before(tool{"Edit", object{"file_path": s.Path(path), "old_string": from, "new_string": to}})
}

func (s *chat) tryBash(command string) answer {
	s.t.Helper()
	return s.before(bashTool(command))
}

// write makes an edit that the hook must let through, and returns what it says afterwards.
func (s *chat) write(path, content string) answer {
	s.t.Helper()
	s.tryWrite(path, content).passes()
	s.Write(path, content)
	return s.after(s.writeTool(path, content))
}

// bash runs a command that the hook must let through, and returns what it says afterwards.
func (s *chat) bash(command string) answer {
	s.t.Helper()
	s.tryBash(command).passes()
	if r := s.team.Try(s.cwd, "", "sh", "-c", command); r.Exit != 0 {
		s.t.Logf("%s failed: %s", command, r.Stdout+r.Stderr)
		return s.event("PostToolUseFailure", object{"tool_name": "Bash", "tool_input": object{"command": command}, "error": r.Stderr})
	}
	return s.after(bashTool(command))
}

// script returns a command whose syntax does not show what it does.
func (s *chat) script(body string) string {
	f, err := os.CreateTemp(s.team.Dir, "script")
	s.must(err)
	_, err = f.WriteString(body)
	s.must(cmp.Or(err, f.Close()))
	return "sh " + f.Name()
}

func (s *chat) lapses() (errors []string) {
	s.Do(func(c *checkout.Checkout) error {
		for _, l := range session.Failures(c) {
			errors = append(errors, l.Error)
		}
		return nil
	})
	return errors
}

// An answer is a reply in Claude Code's dialect.
type answer struct {
	t                      *testing.T
	denial, advice, notice string
}

func (a answer) String() string {
	return fmt.Sprintf("denial: %s\nadvice: %s\nnotice: %s", a.denial, a.advice, a.notice)
}

func (a answer) want(ok bool, what string, parts []string) answer {
	a.t.Helper()
	if !ok {
		a.t.Errorf("want %s %q, got\n%s", what, parts, a)
	}
	return a
}

func holds(text string, parts []string) bool {
	return text != "" && !slices.ContainsFunc(parts, func(part string) bool { return !strings.Contains(text, part) })
}

func (a answer) silent() {
	a.t.Helper()
	a.want(a.denial+a.advice+a.notice == "", "silence", nil)
}

func (a answer) passes() answer {
	a.t.Helper()
	return a.want(a.denial == "", "no refusal", nil)
}

func (a answer) refuses(parts ...string) answer {
	a.t.Helper()
	return a.want(holds(a.denial, parts), "a refusal with", parts)
}

func (a answer) advises(parts ...string) answer {
	a.t.Helper()
	return a.want(a.denial == "" && holds(a.advice, parts), "advice with", parts)
}

func (a answer) tellsUser(parts ...string) answer {
	a.t.Helper()
	return a.want(holds(a.notice, parts) && !strings.Contains(a.notice, "\n"), "one notice with", parts)
}

func (a answer) omits(parts ...string) {
	a.t.Helper()
	said := a.denial + a.advice + a.notice
	a.want(!slices.ContainsFunc(parts, func(part string) bool { return strings.Contains(said, part) }), "none of", parts)
}
