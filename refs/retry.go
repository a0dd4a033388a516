package refs

import (
	"errors"
	"math/rand/v2"
	"os"
	"path/filepath"
	"time"
)

// patience is how long a writer keeps trying against others.
const patience = time.Minute

// retry calls try until it stops losing races or limit has passed. The pause
// doubles each time, with jitter, so that rivals spread out.
func (r *Repo) retry(limit time.Duration, try func() error) error {
	deadline := time.Now().Add(limit)
	for pause := 20 * time.Millisecond; ; pause = min(2*pause, limit/12) {
		err := try()
		if !errors.Is(err, errRace) || time.Now().After(deadline) || !r.sleep(rand.N(pause)) {
			return err
		}
	}
}

func (r *Repo) sleep(d time.Duration) bool {
	select {
	case <-time.After(d):
		return true
	case <-r.ctx.Done():
		return false
	}
}

// takeTurn waits until no other process of this clone is talking to a remote,
// and returns the function that ends the turn. It only saves wasted races, so
// it gives up rather than fail. The system frees the lock of a killed process.
func (r *Repo) takeTurn() (end func()) {
	_ = os.MkdirAll(r.CacheDir(), 0o777) // opening the lock reports the same failure
	f, err := os.OpenFile(filepath.Join(r.CacheDir(), "turn"), os.O_CREATE|os.O_RDWR, 0o666)
	if err != nil {
		return func() {}
	}
	for deadline := time.Now().Add(patience / 2); busy(f) && time.Now().Before(deadline); {
		if !r.sleep(10 * time.Millisecond) {
			break
		}
	}
	return func() { f.Close() }
}
