package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"path/filepath"
	"strings"
	"time"
	"unicode/utf8"
)

// An outcome is what the hook said in one session.
type outcome struct {
	nudges []string // the refusals before an edit
	stop   string   // why the agent was sent back, if it was
	notice string   // what the user was told at stop, such as that time ran out
}

// A payload is an event, as Claude Code sends it.
type payload struct {
	Session string    `json:"session_id"`
	Dir     string    `json:"cwd"`
	Event   string    `json:"hook_event_name"`
	Tool    string    `json:"tool_name,omitempty"`
	Input   toolInput `json:"tool_input,omitzero"`
}

type toolInput struct {
	Path    string `json:"file_path,omitempty"`
	Content string `json:"content"`
	Command string `json:"command,omitempty"`
}

type answer struct {
	Stop   string `json:"reason"`
	Notice string `json:"systemMessage"`
	Tool   struct {
		Refusal string `json:"permissionDecisionReason"`
	} `json:"hookSpecificOutput"`

	cpu time.Duration
}

// session plays an agent that makes edits, one tool call for each file, asks
// byleave a question, and stops. It repeats a call that is nudged.
func (s *scratch) session(edits []edit) (o outcome, err error) {
	s.sessions++
	if _, err := s.hook(payload{Event: "SessionStart"}); err != nil {
		return o, err
	}
	for _, e := range edits {
		refusal, err := s.call(e)
		if err != nil {
			return o, err
		}
		if refusal != "" {
			o.nudges = append(o.nudges, refusal)
		}
	}
	// A query refreshes the index, which must not hide a break from stop.
	if _, err := s.byleave("impact"); err != nil {
		return o, err
	}
	last, err := s.hook(payload{Event: "Stop"})
	s.slowestStop = max(s.slowestStop, last.cpu)
	o.stop = last.Stop
	o.notice = last.Notice
	return o, err
}

// call makes one edit, and returns the refusal that it met first, if any.
func (s *scratch) call(e edit) (string, error) {
	if e.after != nil && !utf8.Valid(e.after) {
		return "", s.write(e.path, e.after) // no agent's tool writes such a file
	}
	p := payload{Event: "PreToolUse", Tool: "Write", Input: toolInput{Path: filepath.Join(s.dir, e.path), Content: string(e.after)}}
	if e.after == nil {
		p.Tool = "Bash"
		p.Input = toolInput{Command: "rm -- '" + strings.ReplaceAll(e.path, "'", `'\''`) + "'"}
	}
	first, err := s.hook(p)
	if err == nil && first.Tool.Refusal != "" {
		_, err = s.hook(p)
	}
	if err != nil {
		return "", err
	}
	if err := s.write(e.path, e.after); err != nil {
		return "", err
	}
	p.Event = "PostToolUse"
	_, err = s.hook(p)
	return first.Tool.Refusal, err
}

func (s *scratch) hook(p payload) (a answer, err error) {
	p.Session = fmt.Sprint("replay-", s.sessions)
	p.Dir = s.dir
	event, err := json.Marshal(p)
	if err != nil {
		return a, err
	}
	cmd := s.command(s.binary, "hook")
	cmd.Stdin = bytes.NewReader(event)
	out, err := output(cmd)
	if err != nil {
		return a, err
	}
	a.cpu = cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime()
	if len(bytes.TrimSpace(out)) > 0 {
		err = json.Unmarshal(out, &a)
	}
	return a, err
}
