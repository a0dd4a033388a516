package checkout

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/byleave/byleave/internal/cache"
)

// A Lapse is one time that the hook, or one of its guards, failed open.
type Lapse struct {
	At    time.Time `json:"at"`
	Agent string    `json:"agent"`
	Error string    `json:"error"`
}

// maxHookLog is the size past which the log starts again.
const maxHookLog = 256 << 10

// HookLogPath returns the hook's diagnostic log: a [Lapse] in JSON on each line.
func (c *Checkout) HookLogPath() string { return filepath.Join(c.Repo.CacheDir(), "hook.log") }

// LogLapse adds to the hook's log, if it can.
func (c *Checkout) LogLapse(agent string, failure error) {
	if c.ReadOnly {
		return
	}
	flags := os.O_CREATE | os.O_WRONLY | os.O_APPEND
	if info, err := os.Stat(c.HookLogPath()); err == nil && info.Size() > maxHookLog {
		flags |= os.O_TRUNC
	}
	if f, err := os.OpenFile(c.HookLogPath(), flags, 0o666); err == nil {
		defer f.Close()
		_ = json.NewEncoder(f).Encode(Lapse{c.Now().UTC(), agent, failure.Error()})
	}
}

// Lapses returns what the hook's log holds, oldest first.
func (c *Checkout) Lapses() (lapses []Lapse) {
	data, _ := os.ReadFile(c.HookLogPath()) // no log, no lapses
	for line := range strings.Lines(string(data)) {
		var l Lapse
		if json.Unmarshal([]byte(line), &l) == nil {
			lapses = append(lapses, l)
		}
	}
	return lapses
}

func (c *Checkout) callPath(agent string) string {
	return filepath.Join(c.Repo.CacheDir(), "called", agent)
}

// NoteCall records that an agent has called the hook, as a file's time.
func (c *Checkout) NoteCall(agent string) {
	if now := c.Now(); !c.ReadOnly && os.Chtimes(c.callPath(agent), now, now) != nil {
		_ = cache.WriteFile(c.callPath(agent), nil) // only doctor would miss it
	}
}

// LastCall returns when an agent last called the hook, or the zero time.
func (c *Checkout) LastCall(agent string) time.Time {
	info, err := os.Stat(c.callPath(agent))
	if err != nil {
		return time.Time{}
	}
	return info.ModTime()
}
