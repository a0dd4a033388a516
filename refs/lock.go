package refs

import (
	"os"
	"path/filepath"
	"time"
)

// A lock names an activity that the processes of one clone do one at a time.
// Compare-and-swap keeps writers correct, and a lock only saves wasted races, so
// a process that cannot get one goes on without it. The system frees the lock of
// a killed process.
type lock string

// Each is the name of a file, which earlier releases lock too.
const (
	remoteLock lock = "remote.turn" // fetching and pushing
	logLock    lock = "log.turn"    // moving a log's ref
	localLock  lock = "local.turn"  // changing a local document
)

// remoteLease is how long others wait behind one holder of [remoteLock]. It may
// be hung on a dead connection, and they may not be.
const remoteLease = time.Second

// acquire waits for a lock, for up to timeout.
func (r *Repo) acquire(name lock, timeout time.Duration) (release func(), held bool) {
	path := filepath.Join(r.CacheDir(), string(name))
	_ = os.MkdirAll(r.CacheDir(), 0o777) // opening the lock reports the same failure
	f, err := os.OpenFile(path, os.O_CREATE|os.O_RDWR, 0o666)
	if err != nil {
		return func() {}, false
	}
	release = func() { f.Close() }
	deadline := time.Now().Add(timeout)
	for pause := time.Millisecond; ; pause = min(2*pause, 16*time.Millisecond) {
		held, busy := tryLock(f)
		if held && name == remoteLock {
			setLease(path, time.Now())
		}
		if !busy || time.Now().After(deadline) || !r.sleep(pause) {
			return release, held
		}
		if name == remoteLock && time.Since(modified(path)).Abs() > remoteLease {
			// The lease passes to this process alone, so that the rest still queue.
			setLease(path, time.Now())
			return func() {
				setLease(path, time.Unix(0, 0))
				f.Close()
			}, false
		}
	}
}

// setLease records when a lease began, as the time of the lock's file.
func setLease(path string, start time.Time) {
	_ = os.Chtimes(path, start, start) // otherwise nobody waits, and races are retried
}

// lockRemote waits while other processes of this clone are briskly using a
// remote, and returns the function that releases the lock.
func (r *Repo) lockRemote() (release func()) {
	release, _ = r.acquire(remoteLock, retryTimeout/2)
	return release
}
