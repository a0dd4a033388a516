package agent

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/url"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/byleave/byleave/internal/winpath"
)

// maxPayload is the most bytes that Read accepts. A payload can hold a file
// several times over: as it was, as it is, and as a diff.
const maxPayload = 64 << 20

const bom = "\ufeff"

// onWindows is a variable so that tests can read any system's payloads on any other.
var onWindows = runtime.GOOS == "windows"

// A Moment is a point in an agent's work at which the hook is called.
type Moment int

// The moments that byleave tells apart.
const (
	Other  Moment = iota // of no interest, a subagent's stop included
	Start                // a session begins, or its context is compacted
	Before               // a tool is about to run
	After                // a tool has run
	Stop                 // the main agent is about to end its turn
)

func (m Moment) String() string {
	return [...]string{"other", "start", "before", "after", "stop"}[m]
}

// A Hint is what the hook knows of its caller besides the payload, which
// outranks it. Every field is optional.
type Hint struct {
	Agent  string
	Event  string // the agent's own name for it
	Getenv func(string) string
}

func (h Hint) env(name string) string {
	if h.Getenv == nil {
		return ""
	}
	return h.Getenv(name)
}

func (h Hint) hasEnv(name string) bool { return h.env(name) != "" }

// localPath is [LocalPath] for a path that may also start at the home folder.
func (h Hint) localPath(path string) string {
	if rest, ok := strings.CutPrefix(path, "~/"); ok && home(h.env) != "" {
		return filepath.Join(home(h.env), rest)
	}
	return LocalPath(path)
}

func home(getenv func(string) string) string {
	if onWindows {
		return cmp.Or(getenv("USERPROFILE"), getenv("HOME"))
	}
	return getenv("HOME")
}

// LocalPath returns the path that a file URL names. Anything else comes back as it is.
func LocalPath(name string) string {
	const scheme = "file:/"
	if len(name) >= len(scheme) && strings.EqualFold(name[:len(scheme)], scheme) {
		name = name[len("file:"):]
		if rest, ok := strings.CutPrefix(name, "//"); ok {
			name = hostPath(rest)
		}
		if plain, err := url.PathUnescape(name); err == nil {
			name = plain
		}
	}
	// Editors built on VS Code spell Windows folders as URL paths: /c:/repo.
	if strings.HasPrefix(name, "/") && winpath.HasDrive(name[1:]) {
		return name[1:]
	}
	return name
}

// hostPath turns the host and path of a file URL into a path.
func hostPath(rest string) string {
	switch host, path, _ := strings.Cut(rest, "/"); {
	case host == "" || strings.EqualFold(host, "localhost"):
		return "/" + path
	case winpath.HasDrive(rest):
		return rest
	}
	return "//" + rest
}

// An Event is one call of the hook, in the same terms for every agent.
type Event struct {
	Agent  string
	Moment Moment

	Session  string // shared by an agent and its subagents, where the agent tells
	Subagent string // empty for the main agent

	// Dir is the absolute directory that the tool runs in, or else the
	// workspace's root, or else empty.
	Dir string
	// Edits is what an editing tool does, in order, with one entry a file.
	Edits []Edit
	// Shell is set for shells, and for other tools that may write more than the
	// payload shows. Command is what they run, if that is in a POSIX shell's syntax.
	Shell   bool
	Command string
	// Background is set if the command goes on after the tool has returned.
	Background bool

	StopActive bool // the agent has been sent back from this stop already

	compacted bool   // this Start is a compaction
	native    string // the agent's name for the event, which some answers repeat
	variant   variant
	viaClaude bool // it may have come through Claude Code's settings
}

// A variant tells apart the clients that go by one agent's name.
type variant string

// Read decodes one hook payload of at most maxPayload bytes. Events and tools
// that it does not know are no error: they have the moment Other, or no edits.
// When only the tool's input is at fault, the event returned with the error
// can still be replied to.
func Read(in io.Reader, hint Hint) (Event, error) {
	p, err := readPayload(in)
	if err != nil {
		return Event{Agent: hint.Agent}, err
	}
	all := agents()
	a := all[slices.IndexFunc(all, func(a agent) bool { return a.recognizes(p, hint) })]
	e, err := a.event(p, hint)
	e.Agent = a.name()
	for i := range e.Edits {
		e.Edits[i].Path = hint.localPath(e.Edits[i].Path)
		e.Edits[i].MoveTo = hint.localPath(e.Edits[i].MoveTo)
	}
	if onWindows {
		e.useWindowsPaths()
	}
	if err == nil && slices.ContainsFunc(e.Edits, func(ed Edit) bool { return ed.Path == "" }) {
		err = errors.New("it names no file")
	}
	if err != nil {
		e.Edits = nil
		return e, fmt.Errorf("cannot read the edit that %s sent: %w", e.Agent, err)
	}
	e.Edits = mergeEdits(e.Edits)
	return e, nil
}

// useWindowsPaths spells the event's paths as Windows does. A model that works in
// Git Bash or WSL also gives that shell's spelling to the editing tools.
func (e *Event) useWindowsPaths() {
	e.Dir = filepath.FromSlash(winpath.Normalize(e.Dir))
	for i := range e.Edits {
		edit := &e.Edits[i]
		edit.Path = winpath.From(e.Dir, edit.Path)
		edit.MoveTo = winpath.From(e.Dir, edit.MoveTo)
	}
}

func (e Event) atTool() bool { return e.Moment == Before || e.Moment == After }

// chdir moves Dir as cd would. A relative directory with nothing to be
// relative to is dropped.
func (e *Event) chdir(dir string) {
	dir = LocalPath(dir)
	switch {
	case strings.HasPrefix(dir, "/") || strings.HasPrefix(dir, `\\`) || winpath.HasDrive(dir):
		e.Dir = dir
	case dir != "" && e.Dir != "":
		e.Dir = filepath.Join(e.Dir, dir)
	}
}

// edit records that the tool takes these steps in one file.
func (e *Event) edit(path string, steps ...step) {
	e.Edits = append(e.Edits, Edit{Path: path, steps: steps})
}

// patch records the edits of an apply_patch call.
func (e *Event) patch(text string) (err error) {
	e.Edits, err = ParsePatch(text)
	return err
}

// bash records commands for a POSIX shell. Each has a shell to itself, so neither
// a cd nor a syntax error in one reaches the next.
func (e *Event) bash(commands ...string) {
	e.Shell = true
	if len(commands) == 1 {
		e.Command = commands[0]
		return
	}
	var lines []string
	for _, command := range commands {
		lines = append(lines, commandLine("sh -c", []string{command}))
	}
	e.Command = strings.Join(lines, "\n")
}

// commandLine adds arguments to a command, each as one word.
func commandLine(command string, args []string) string {
	for _, arg := range args {
		command += " '" + strings.ReplaceAll(arg, "'", `'\''`) + "'"
	}
	return command
}

// hostShell records commands for the system's own shell, which on Windows is
// PowerShell.
func (e *Event) hostShell(commands ...string) {
	e.Shell = true
	if !onWindows {
		e.bash(commands...)
	}
}

// An object is a JSON object whose members are decoded only when asked for,
// so that a tool's bulky result costs little and a member of an unexpected
// type spoils nothing else. A member that is absent or of another type reads
// as the zero value.
type object map[string]json.RawMessage

func member[T any](o object, key string) (v T) {
	if raw, ok := o[key]; ok {
		_ = json.Unmarshal(raw, &v) // a member of another type reads as the zero value
	}
	return v
}

// embedded is member for values that some agents encode once more, as a string.
func embedded[T any](o object, key string) T {
	if s := o.str(key); s != "" {
		o = object{key: json.RawMessage(s)}
	}
	return member[T](o, key)
}

func (o object) has(key string) bool {
	raw, ok := o[key]
	return ok && string(raw) != "null"
}

// str returns the first of the members that is a non-empty string.
func (o object) str(keys ...string) (s string) {
	for _, key := range keys {
		if raw := o[key]; s == "" && len(raw) > 0 && raw[0] == '"' {
			s = member[string](o, key)
		}
	}
	return s
}

func (o object) flag(key string) bool     { return embedded[bool](o, key) }
func (o object) obj(key string) object    { return embedded[object](o, key) }
func (o object) list(key string) []object { return embedded[[]object](o, key) }

// first returns the first string of a list.
func (o object) first(key string) string { return cmp.Or(member[[]string](o, key)...) }

// ErrPayloadLimit reports a payload that is too large to read.
var ErrPayloadLimit = fmt.Errorf("the hook payload is over the limit of %d MiB", maxPayload>>20)

// readPayload returns as soon as it has one whole object, since a caller may keep
// the stream open.
func readPayload(in io.Reader) (p object, err error) {
	limited := &io.LimitedReader{R: in, N: maxPayload + 1}
	buffered := bufio.NewReader(limited)
	if first, _ := buffered.Peek(1); bytes.HasPrefix([]byte(bom), first) { // decoding meets any error again
		_, _ = buffered.Discard(len(bom))
	}
	err = json.NewDecoder(buffered).Decode(&p)
	if err != nil {
		_, _ = io.Copy(io.Discard, buffered) // or the caller would meet a broken pipe
	}
	switch {
	case limited.N == 0:
		return nil, ErrPayloadLimit
	case err != nil:
		return nil, fmt.Errorf("the hook payload is not a JSON object: %w", err)
	}
	return p, nil
}
