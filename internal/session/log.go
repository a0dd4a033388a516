package session

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/byleave/byleave/internal/cache"
	"github.com/byleave/byleave/internal/checkout"
)

// A Failure is one time that the hook, or one of its guards, failed open.
type Failure struct {
	At    time.Time `json:"at"`
	Agent string    `json:"agent"`
	Error string    `json:"error"`
}

// maxLog is the size past which the log starts again.
const maxLog = 256 << 10

// LogFile is the name of the hook's diagnostic log in the cache folder. Each
// line is a [Failure] in JSON.
const LogFile = "hook.log"

// LogFailure adds to the hook's log in a cache folder, if it can. It needs no
// Checkout, since opening one may be what failed.
func LogFailure(dir string, failure Failure) {
	path := filepath.Join(dir, LogFile)
	flags := os.O_CREATE | os.O_WRONLY | os.O_APPEND
	if info, err := os.Stat(path); err != nil {
		_ = os.Mkdir(dir, 0o777) // opening the log meets the same error
	} else if info.Size() > maxLog {
		flags |= os.O_TRUNC
	}
	if f, err := os.OpenFile(path, flags, 0o666); err == nil {
		defer f.Close()
		_ = json.NewEncoder(f).Encode(failure)
	}
}

// Failures returns what the hook's log holds, oldest first.
func Failures(c *checkout.Checkout) (failures []Failure) {
	data, _ := os.ReadFile(filepath.Join(c.Repo.CacheDir(), LogFile)) // no log, no failures
	for line := range strings.Lines(string(data)) {
		var failure Failure
		if json.Unmarshal([]byte(line), &failure) == nil {
			failures = append(failures, failure)
		}
	}
	return failures
}

func callPath(c *checkout.Checkout, agent string) string {
	return filepath.Join(c.Repo.CacheDir(), "called", agent)
}

// NoteCall records that an agent has called the hook, as a file's time.
func NoteCall(c *checkout.Checkout, agent string) {
	if now := c.Now(); !c.ReadOnly && os.Chtimes(callPath(c, agent), now, now) != nil {
		_ = cache.WriteFile(callPath(c, agent), nil) // only doctor would miss it
	}
}

// LastCall returns when an agent last called the hook, or the zero time.
func LastCall(c *checkout.Checkout, agent string) time.Time {
	info, err := os.Stat(callPath(c, agent))
	if err != nil {
		return time.Time{}
	}
	return info.ModTime()
}
