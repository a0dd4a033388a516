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

// HookLog is the name of the hook's diagnostic log in the cache folder. Each
// line is a [Lapse] in JSON.
const HookLog = "hook.log"

// LogLapse adds to the hook's log in a cache folder, if it can. It needs no
// Checkout, since opening one may be what failed.
func LogLapse(dir string, l Lapse) {
	path := filepath.Join(dir, HookLog)
	flags := os.O_CREATE | os.O_WRONLY | os.O_APPEND
	if info, err := os.Stat(path); err != nil {
		_ = os.Mkdir(dir, 0o777) // opening the log meets the same error
	} else if info.Size() > maxHookLog {
		flags |= os.O_TRUNC
	}
	if f, err := os.OpenFile(path, flags, 0o666); err == nil {
		defer f.Close()
		_ = json.NewEncoder(f).Encode(l)
	}
}

// Lapses returns what the hook's log holds, oldest first.
func (c *Checkout) Lapses() (lapses []Lapse) {
	data, _ := os.ReadFile(filepath.Join(c.Repo.CacheDir(), HookLog)) // no log, no lapses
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
