package agent

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/byleave/byleave/internal/agent/jsonedit"
)

// hookCommand is found on PATH, so that the committed settings suit everyone.
// Avoid changing the commands built around it: Codex asks each user to review a
// changed hook, and ours are known by their text (see hooks.former).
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
type trigger struct {
	event string
	tools string // the matcher that the first release wrote
	more  string // the alternatives that it has gained since
}

func (t trigger) matcher() string { return strings.Trim(t.tools+"|"+t.more, "|") }

// hooks is the hook's registration in a JSON settings file.
type hooks struct {
	under    []string  // the path to the object of events
	triggers []trigger // the one before an edit is first
	grouped  bool
	handler  func(trigger) handler
	// former is the command that an earlier release wrote, if it differs.
	former string
	// writeTools are the names by which a matcher selects the tool that writes a file.
	writeTools []string
	// reviewed is set if the agent skips a changed entry until the user has approved it again.
	reviewed bool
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
	handler []string // its path in the document
	whole   []string // the same, or its group's if it is alone there
	command string
	matcher string
	limited bool // the agent does not wait for it, or runs it only on a condition
}

// selects reports whether the handler runs for a tool.
func (r registered) selects(tool string) bool {
	matched, err := regexp.MatchString(r.matcher, tool)
	return matched || err != nil // "*", or syntax that only the agent knows
}

func (h hooks) find(doc *jsonedit.Doc, t trigger) (found []registered) {
	var matcher string
	look := func(at, whole []string) {
		entry := objectAt(doc, at...)
		if command := entry.str("command", "bash"); strings.Contains(command, hookCommand) {
			found = append(found, registered{
				handler: at,
				whole:   whole,
				command: command,
				matcher: matcher,
				limited: entry.flag("async") || entry.has("if"),
			})
		}
	}
	for _, i := range doc.Keys(h.list(t)...) {
		entry := append(h.list(t), i)
		matcher = objectAt(doc, entry...).str("matcher")
		look(entry, entry)
		inner := slices.Concat(entry, []string{"hooks"})
		keys := doc.Keys(inner...)
		for _, j := range keys {
			at := slices.Concat(inner, []string{j})
			if len(keys) > 1 {
				look(at, at)
			} else {
				look(at, entry)
			}
		}
	}
	return found
}

// objectAt returns the object at a path, or nil if there is none.
func objectAt(doc *jsonedit.Doc, path ...string) object {
	return member[object](object{"": doc.Get(path...)}, "")
}

func (h hooks) addTo(doc *jsonedit.Doc) error {
	for _, t := range h.triggers {
		found := h.find(doc, t)
		for _, r := range found {
			if err := h.upgrade(doc, t, r); err != nil {
				return err
			}
		}
		if err := h.complete(doc, t, found); err != nil {
			return err
		}
	}
	return nil
}

// complete has the hook run for those of a trigger's tools that the handlers found lack.
func (h hooks) complete(doc *jsonedit.Doc, t trigger, found []registered) error {
	if len(found) == 0 {
		return h.append(doc, t)
	}
	ours := slices.IndexFunc(found, func(r registered) bool { return h.isOurs(t, r.command) })
	hasMore := func(r registered) bool {
		return strings.Contains(r.matcher, t.more) || slices.Contains([]string{"", "*", ".*"}, r.matcher)
	}
	if ours < 0 || slices.ContainsFunc(found, hasMore) {
		return nil
	}
	r := found[ours]
	matcher := slices.Concat(r.whole, []string{"matcher"})
	// A matcher that is the user's, or that serves her handlers too, stays as it is.
	if h.reviewed || r.matcher != t.tools || doc.Get(matcher...) == nil {
		return h.append(doc, trigger{event: t.event, more: t.more})
	}
	return doc.Replace(json.RawMessage(encode(t.matcher())), matcher...)
}

func (h hooks) append(doc *jsonedit.Doc, t trigger) error {
	var entry any = h.handler(t)
	if h.grouped {
		entry = group{t.matcher(), []handler{h.handler(t)}}
	}
	return doc.Append(json.RawMessage(encode(entry)), h.list(t)...)
}

// isOurs reports whether some release of byleave wrote the command.
func (h hooks) isOurs(t trigger, command string) bool {
	current := h.handler(t)
	return command == cmp.Or(current.Command, current.Bash) || command == h.former
}

// upgrade gives a handler that an earlier release wrote today's commands. Its other
// keys stay, as does a command that the user has written.
func (h hooks) upgrade(doc *jsonedit.Doc, t trigger, r registered) error {
	if !h.isOurs(t, r.command) {
		return nil
	}
	current := h.handler(t)
	key := func(name string) []string { return slices.Concat(r.handler, []string{name}) }
	if r.command == h.former {
		if err := doc.Replace(json.RawMessage(encode(current.Command)), key("command")...); err != nil {
			return err
		}
	}
	if current.PowerShell == "" {
		return nil
	}
	return doc.Add(json.RawMessage(encode(current.PowerShell)), key("powershell")...)
}

func (h hooks) removeFrom(doc *jsonedit.Doc) error {
	for _, t := range slices.Backward(h.triggers) {
		for _, r := range slices.Backward(h.find(doc, t)) {
			if !h.isOurs(t, r.command) {
				continue
			}
			if err := doc.Delete(r.whole...); err != nil {
				return err
			}
		}
	}
	return nil
}

// A server is the entry for byleave mcp in an object of MCP servers.
type server struct{ under, entry string }

const stdioServer = `{"type":"stdio","command":"byleave","args":["mcp"]}`

// serverByHand is the entry for users to copy, where servers are set per user.
const serverByHand = `"byleave": {"command": "byleave", "args": ["mcp"]}`

func (s server) addTo(doc *jsonedit.Doc) error {
	return doc.Add(json.RawMessage(s.entry), s.under, "byleave")
}

func (s server) removeFrom(doc *jsonedit.Doc) error {
	if !bytes.Contains(doc.Get(s.under, "byleave", "command"), []byte(`"byleave"`)) {
		return nil // the user's own way of starting it
	}
	return doc.Delete(s.under, "byleave")
}

// A stringList is some strings in the array at path.
type stringList struct{ path, values []string }

func (l stringList) find(doc *jsonedit.Doc, value string) []string {
	for _, i := range doc.Keys(l.path...) {
		if at := append(slices.Clone(l.path), i); string(doc.Get(at...)) == encode(value) {
			return at
		}
	}
	return nil
}

func (l stringList) addTo(doc *jsonedit.Doc) (err error) {
	for _, value := range l.values {
		if err == nil && l.find(doc, value) == nil {
			err = doc.Append(json.RawMessage(encode(value)), l.path...)
		}
	}
	return err
}

func (l stringList) removeFrom(doc *jsonedit.Doc) (err error) {
	for _, value := range slices.Backward(l.values) {
		if at := l.find(doc, value); err == nil && at != nil {
			err = doc.Delete(at...)
		}
	}
	return err
}

// A setting can be added to a JSON document and removed again.
type setting interface {
	addTo(*jsonedit.Doc) error
	removeFrom(*jsonedit.Doc) error
}

// settings is the content that a setting makes in a JSON file.
type settings struct {
	setting
	// A format may require one more member, such as its version. byleave adds that
	// after the setting's own key, which is how remove knows that it is ours.
	key, requiredKey, requiredValue string
}

func hookPart(path string, h hooks) part {
	return part{path: path, what: whatHook, content: settings{setting: h}}
}

// versionedHookPart is hookPart for a format that requires "version": 1.
func versionedHookPart(path string, h hooks) part {
	return part{path: path, what: whatHook, content: settings{setting: h, key: "hooks", requiredKey: "version", requiredValue: "1"}}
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
	if err = s.addTo(doc); err == nil && fresh && s.requiredKey != "" {
		err = doc.Add(json.RawMessage(s.requiredValue), s.requiredKey)
	}
	return doc.Bytes(), err
}

func (s settings) remove(file []byte) ([]byte, error) {
	doc, err := jsonedit.Parse(file)
	if err != nil {
		return nil, err
	}
	keys := doc.Keys()
	if err := s.removeFrom(doc); err != nil {
		return nil, err
	}
	if i := slices.Index(keys, s.key); i < 0 || doc.Get(s.key) != nil || !slices.Contains(keys[i:], s.requiredKey) {
		return doc.Bytes(), nil
	}
	// The required member is ours too. It went in last, so it has to come out first.
	if doc, err = jsonedit.Parse(file); err == nil {
		err = cmp.Or(doc.Delete(s.requiredKey), s.removeFrom(doc))
	}
	return doc.Bytes(), err
}

// A jsonExtension is syntax that not every reader of JSON accepts.
type jsonExtension int

const (
	comments jsonExtension = 1 << iota // or trailing commas
	byteOrderMark
)

func (p part) rejecting(syntax jsonExtension) part {
	p.rejects = syntax
	return p
}

// unreadable says why the agent would not load the file, or returns "".
func (p part) unreadable(a agent, file []byte) string {
	var cause string
	switch body, marked := bytes.CutPrefix(file, []byte(bom)); {
	case p.rejects&comments != 0 && file != nil && !json.Valid(body):
		cause = "comments or trailing commas"
	case p.rejects&byteOrderMark != 0 && marked:
		cause = "byte-order mark"
	default:
		return ""
	}
	return fmt.Sprintf("%s cannot read %s, and so gets no %s from it, until you take out its %s.", a.name(), p.path, p.what, cause)
}
