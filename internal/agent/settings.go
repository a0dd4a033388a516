package agent

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/byleave/byleave/internal/agent/jsonedit"
)

// hookCommand is found on PATH, so that the committed settings suit everyone.
// The commands built around it must not change between releases: Codex asks
// each user to review a changed hook, and Remove knows ours by their text.
const hookCommand = "byleave hook"

// hookTimeout, in seconds, leaves room for the policy's after-edit commands.
const hookTimeout = 30

// failOpen wraps the hook so that neither a crash nor a missing binary blocks
// the agent. The sh -c keeps a here-document that a client appends from going
// to true.
func failOpen(flags string) string {
	return "sh -c '" + hookCommand + flags + " 2>/dev/null || true'"
}

// failOpenPowerShell is failOpen for Windows.
func failOpenPowerShell(flags string) string {
	return "try { " + hookCommand + flags + " 2>$null } catch {}; exit 0"
}

// A handler is a hook's entry in a settings file, with the keys of all agents.
type handler struct {
	Name           string `json:"name,omitempty"`
	Type           string `json:"type,omitempty"`
	Matcher        string `json:"matcher,omitempty"`
	Command        string `json:"command,omitempty"`
	CommandWindows string `json:"commandWindows,omitempty"`
	Bash           string `json:"bash,omitempty"`
	PowerShell     string `json:"powershell,omitempty"`
	Timeout        int    `json:"timeout,omitempty"`
	TimeoutSec     int    `json:"timeoutSec,omitempty"`
	ShowOutput     bool   `json:"show_output,omitempty"`
}

// A group is how Claude Code's format puts handlers under a matcher.
type group struct {
	Matcher string    `json:"matcher,omitempty"`
	Hooks   []handler `json:"hooks"`
}

// A trigger is an event, and the tools for which the hook is wanted there.
type trigger struct{ event, matcher string }

// hooks is the hook's registration in a JSON settings file.
type hooks struct {
	under    []string  // the path to the object of events
	triggers []trigger // the one before an edit is first
	grouped  bool
	handler  func(trigger) handler
}

// groupedHooks registers one handler in Claude Code's format.
func groupedHooks(h handler, triggers ...trigger) hooks {
	return hooks{
		under:    []string{"hooks"},
		triggers: triggers,
		grouped:  true,
		handler:  func(trigger) handler { return h },
	}
}

func (h hooks) list(t trigger) []string { return append(slices.Clone(h.under), t.event) }

// A registered is a handler in a file that runs the hook, whoever put it there.
type registered struct {
	path    []string // of the handler, or of its group if it is alone there
	command string
}

func (h hooks) find(doc *jsonedit.Doc, t trigger) (found []registered) {
	look := func(at, whole []string) {
		var entry object
		if json.Unmarshal(doc.Get(at...), &entry) == nil && strings.Contains(entry.str("command", "bash"), hookCommand) {
			found = append(found, registered{whole, entry.str("command", "bash")})
		}
	}
	for _, i := range doc.Keys(h.list(t)...) {
		entry := append(h.list(t), i)
		look(entry, entry)
		inner := slices.Concat(entry, []string{"hooks"})
		keys := doc.Keys(inner...)
		for _, j := range keys {
			if at := slices.Concat(inner, []string{j}); len(keys) > 1 {
				look(at, at)
			} else {
				look(at, entry)
			}
		}
	}
	return found
}

func (h hooks) put(doc *jsonedit.Doc) error {
	for _, t := range h.triggers {
		// An entry that the user has written or tuned stands.
		if len(h.find(doc, t)) > 0 {
			continue
		}
		var entry any = h.handler(t)
		if h.grouped {
			entry = group{t.matcher, []handler{h.handler(t)}}
		}
		if err := doc.Append(json.RawMessage(encode(entry)), h.list(t)...); err != nil {
			return err
		}
	}
	return nil
}

func (h hooks) take(doc *jsonedit.Doc) error {
	for _, t := range slices.Backward(h.triggers) {
		ours := h.handler(t)
		for _, r := range slices.Backward(h.find(doc, t)) {
			if r.command != cmp.Or(ours.Command, ours.Bash) {
				continue
			}
			if err := doc.Delete(r.path...); err != nil {
				return err
			}
		}
	}
	return nil
}

// A server is the entry for byleave mcp in an object of MCP servers.
type server struct{ under, entry string }

const stdioServer = `{"type":"stdio","command":"byleave","args":["mcp"]}`

func (s server) put(doc *jsonedit.Doc) error {
	return doc.Add(json.RawMessage(s.entry), s.under, "byleave")
}

func (s server) take(doc *jsonedit.Doc) error {
	if !bytes.Contains(doc.Get(s.under, "byleave", "command"), []byte(`"byleave"`)) {
		return nil // the user's own way of starting it
	}
	return doc.Delete(s.under, "byleave")
}

// listed is some strings in an array.
type listed struct{ path, values []string }

func (l listed) find(doc *jsonedit.Doc, value string) []string {
	for _, i := range doc.Keys(l.path...) {
		if at := append(slices.Clone(l.path), i); string(doc.Get(at...)) == encode(value) {
			return at
		}
	}
	return nil
}

func (l listed) put(doc *jsonedit.Doc) (err error) {
	for _, value := range l.values {
		if err == nil && l.find(doc, value) == nil {
			err = doc.Append(json.RawMessage(encode(value)), l.path...)
		}
	}
	return err
}

func (l listed) take(doc *jsonedit.Doc) (err error) {
	for _, value := range slices.Backward(l.values) {
		if at := l.find(doc, value); err == nil && at != nil {
			err = doc.Delete(at...)
		}
	}
	return err
}

// A setting goes into a JSON document and out again.
type setting interface {
	put(*jsonedit.Doc) error
	take(*jsonedit.Doc) error
}

// settings is the content that a setting makes in a JSON file.
type settings struct {
	setting
	// A format may want one more member, such as its version. Where byleave adds
	// that, it comes after the setting's own key, and so is known again.
	key, stampKey, stampValue string
}

func hookPart(path string, h hooks) part {
	return part{path: path, what: whatHook, content: settings{setting: h}}
}

// versionedHookPart is hookPart for a format that requires "version": 1.
func versionedHookPart(path string, h hooks) part {
	return part{path: path, what: whatHook, content: settings{setting: h, key: "hooks", stampKey: "version", stampValue: "1"}}
}

func serverPart(path, under, entry string) part {
	return part{path: path, what: whatServer, content: settings{setting: server{under, entry}}}
}

func (s settings) add(file []byte) ([]byte, error) {
	doc, err := jsonedit.Parse(file)
	if err != nil {
		return nil, err
	}
	fresh := doc.Get(s.key) == nil
	if err = s.put(doc); err == nil && fresh && s.stampKey != "" {
		err = doc.Add(json.RawMessage(s.stampValue), s.stampKey)
	}
	return doc.Bytes(), err
}

func (s settings) remove(file []byte) ([]byte, error) {
	doc, err := jsonedit.Parse(file)
	if err != nil {
		return nil, err
	}
	keys := doc.Keys()
	if err := s.take(doc); err != nil {
		return nil, err
	}
	if i := slices.Index(keys, s.key); i < 0 || doc.Get(s.key) != nil || !slices.Contains(keys[i:], s.stampKey) {
		return doc.Bytes(), nil
	}
	// The stamp is ours too. It went in last, so it has to come out first.
	if doc, err = jsonedit.Parse(file); err == nil {
		err = cmp.Or(doc.Delete(s.stampKey), s.take(doc))
	}
	return doc.Bytes(), err
}

// A quirk is something in a JSON file that not every reader accepts.
type quirk int

const (
	comments quirk = 1 << iota // or trailing commas
	byteOrderMark
)

func (p part) strict(about quirk) part {
	p.chokesOn = about
	return p
}

// unreadable says why the agent would not load the file, or returns "".
func (p part) unreadable(a agent, file []byte) string {
	var cause string
	switch body, marked := bytes.CutPrefix(file, []byte(bom)); {
	case p.chokesOn&comments != 0 && file != nil && !json.Valid(body):
		cause = "comments or trailing commas"
	case p.chokesOn&byteOrderMark != 0 && marked:
		cause = "byte-order mark"
	default:
		return ""
	}
	return fmt.Sprintf("%s cannot read %s, and so gets no %s from it, until you take out its %s.", a.name(), p.path, p.what, cause)
}
