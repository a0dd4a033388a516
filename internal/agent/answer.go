package agent

import (
	"encoding/json"
	"io"
	"slices"
	"strings"
)

// maxText bounds each text in an answer, in bytes. Past 10,000 characters
// Claude Code moves a text to a file, Codex cuts it and Cursor drops it.
const maxText = 9800

// An Answer is what the hook has to say. There is no way to say "allow", which
// would take away the user's own approval prompt.
type Answer struct {
	Deny   string // refuses the tool call, or sends the agent back at Stop
	Advice string // for the model; never interrupts
	Notice string // for the user
}

// channels says which parts of an Answer an agent takes at some event.
type channels struct {
	deny, advice, notice bool
	denyEndsRun          bool
}

// usualChannels are those of Claude Code, from which the others depart.
func usualChannels(m Moment) channels {
	return channels{deny: m == Before || m == Stop, advice: m != Stop, notice: true}
}

// A reply is an answer as the agent's client expects it.
type reply struct {
	json           any // for stdout
	stdout, stderr string
	exit           int
}

func (e Event) channels() channels {
	if e.Moment == Other {
		return channels{}
	}
	a, _ := named(e.Agent)
	return a.channels(e)
}

// CanNudge reports whether the agent can repeat a call that was refused.
func (e Event) CanNudge() bool { return !e.channels().denyEndsRun }

// CanAdvise reports whether advice given at this moment reaches the model.
func (e Event) CanAdvise() bool { return e.channels().advice }

// CanNotify reports whether a notice given at this moment reaches anyone.
func (e Event) CanNotify() bool { return e.channels().notice || e.CanAdvise() }

// LacksStartEvent reports whether the agent never tells that a session has begun.
func (e Event) LacksStartEvent() bool { return e.Agent == windsurf{}.name() && e.variant != devin }

// Reply writes the answer in the caller's dialect and returns the hook's exit
// code. An empty answer writes nothing, except to Cursor, which counts silence
// as a failure of the hook.
//
// A text for which the agent has no channel takes the next best: a denial that
// comes too late and a notice become advice, and advice joins a denial. A text
// that still has no channel is dropped.
func (e Event) Reply(a Answer, stdout, stderr io.Writer) (exit int) {
	a = a.fit(e.channels())
	if a == (Answer{}) && e.Agent != (cursor{}).name() {
		return 0
	}
	caller, _ := named(e.Agent)
	r := caller.reply(e, a)
	if r.json != nil {
		r.stdout = encode(r.json) + "\n"
	}
	// A caller that has stopped listening cannot be told about it.
	_, _ = io.WriteString(stdout, r.stdout)
	_, _ = io.WriteString(stderr, r.stderr)
	return r.exit
}

func (a Answer) fit(c channels) Answer {
	if !c.notice {
		a.Advice = paragraphs(a.Advice, a.Notice)
		a.Notice = ""
	}
	if !c.deny {
		a.Advice = paragraphs(a.Deny, a.Advice)
		a.Deny = ""
	}
	if a.Deny != "" {
		a.Deny = paragraphs(a.Deny, a.Advice)
		a.Advice = ""
	}
	if !c.advice {
		a.Advice = ""
	}
	return Answer{Deny: clip(a.Deny), Advice: clip(a.Advice), Notice: clip(a.Notice)}
}

func paragraphs(texts ...string) string {
	return strings.Join(slices.DeleteFunc(texts, func(s string) bool { return s == "" }), "\n\n")
}

// clip shortens text to maxText, between lines where it can, so that no
// command is left half printed.
func clip(text string) string {
	const mark = "\n[cut short]"
	if len(text) <= maxText {
		return text
	}
	text = text[:maxText-len(mark)]
	if i := strings.LastIndexByte(text, '\n'); i > maxText/2 {
		text = text[:i]
	}
	return strings.ToValidUTF8(text, "") + mark
}

// encode returns v as one line of JSON, with <, > and & left readable.
func encode(v any) string {
	var b strings.Builder
	enc := json.NewEncoder(&b)
	enc.SetEscapeHTML(false)
	if err := enc.Encode(v); err != nil {
		panic(err) // only this package's own plain types are encoded
	}
	return strings.TrimSuffix(b.String(), "\n")
}
