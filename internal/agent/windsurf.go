package agent

// windsurf is the Windsurf editor, now Devin Desktop. It has two agents:
// Cascade, which understands only exit codes, and Devin, which has Claude
// Code's envelope and answers around tools of its own.
type windsurf struct{}

const devin variant = "devin"

// cascadeExit is the exit code that the registered command turns into the 2
// that Cascade listens for. The hook cannot use 2 itself: a crash would block.
const cascadeExit = 42

func (windsurf) name() string        { return "windsurf" }
func (windsurf) variables() []string { return nil }

func (w windsurf) sent(p object, hint Hint) bool {
	if p.has("agent_action_name") {
		return true
	}
	switch p.str("tool_name") {
	case "write", "edit", "notebook_edit", "apply_patch", "exec", "":
		return p.has("hook_event_name") && (hint.Agent == w.name() || hint.hasEnv("DEVIN_PROJECT_DIR"))
	}
	return false
}

func (w windsurf) event(p object, hint Hint) (Event, error) {
	if !p.has("agent_action_name") {
		return w.devinEvent(p, hint)
	}
	e := Event{Session: p.str("trajectory_id")}
	action, in := p.str("agent_action_name"), p.obj("tool_info")
	switch action {
	case "pre_write_code", "pre_run_command":
		e.Moment = Before
	case "post_write_code", "post_run_command":
		e.Moment = After
	}
	switch action {
	case "pre_write_code", "post_write_code":
		e.edit(in.str("file_path"), claudeSteps(in)...)
	case "pre_run_command", "post_run_command":
		e.chdir(in.str("cwd"))
		e.hostShell(in.str("command_line"))
	}
	return e, nil
}

func (windsurf) devinEvent(p object, hint Hint) (e Event, err error) {
	e = claudeEnvelope(p, hint)
	if e.variant = devin; !e.atTool() {
		return e, nil
	}
	switch in := p.obj("tool_input"); p.str("tool_name") {
	case "write", "edit":
		e.edit(in.str("file_path"), claudeSteps(in)...)
	case "notebook_edit":
		e.edit(in.str("notebook_path", "file_path"), sketch(in.str("new_source")))
	case "apply_patch":
		err = e.patch(in.str("patch", "input", "command"))
	case "exec":
		e.chdir(in.str("workdir"))
		e.hostShell(in.str("command"))
	}
	return e, err
}

func (windsurf) channels(e Event) channels {
	if e.variant != devin {
		return channels{deny: e.Moment == Before, advice: e.Moment == After, notice: true}
	}
	c := usualChannels(e.Moment)
	c.advice, c.notice = c.advice && e.Moment != Before, false
	return c
}

func (windsurf) reply(e Event, a Answer) reply {
	if e.variant == devin {
		return reply{json: claudeAnswer(e, a)}
	}
	var r reply
	if a.Notice != "" {
		r.stdout = a.Notice + "\n"
	}
	// After a tool there is nothing left to block, and the agent just reads it.
	if text := a.Deny + a.Advice; text != "" {
		r.stderr, r.exit = text+"\n", cascadeExit
	}
	return r
}
