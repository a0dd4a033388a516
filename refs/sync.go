package refs

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/byleave/byleave/internal/cache"
	"github.com/byleave/byleave/internal/gitcmd"
	"github.com/byleave/byleave/internal/refname"
)

// The ways in which a call to a remote fails.
var (
	ErrFetch   = errors.New("cannot fetch")
	ErrRefused = errors.New("the remote refused the push") // it was reached, and said no
)

// A Synced says what a sync did, by the names of the logs.
type Synced struct {
	Received  []string // logs that had new records
	Published []string // logs that the remote lacked records of
	Repaired  []string // those of them whose records the remote once had
	Lost      []string // logs that a pull found in need of such a repair
}

// Pull brings in every record that the remote holds under prefix, and keeps
// those that only this clone has. It never pushes.
func (r *Repo) Pull(remote, prefix string, now time.Time) (Synced, error) {
	return r.sync(remote, prefix, now, false)
}

// Sync makes this clone and the remote hold the same records: it fetches the
// logs under prefix, appends what the remote lacks, and pushes without force.
// When another writer comes first it backs off and tries again, for up to a
// minute. A log that was rewound or deleted is repaired the same way.
func (r *Repo) Sync(remote, prefix string, now time.Time) (Synced, error) {
	return r.sync(remote, prefix, now, true)
}

func (r *Repo) sync(remote, prefix string, now time.Time, publish bool) (Synced, error) {
	defer r.lockRemote()()
	var done Synced
	run := func(prefix string, carries func(log string) bool) error {
		s := syncer{
			Repo:    r,
			remote:  remote,
			prefix:  prefix + "/",
			carries: carries,
			fetched: localPrefix + "fetched/" + cache.Name(remote, prefix) + "/",
			held:    heldPrefix(remote, prefix),
			now:     now,
			publish: publish,
			stalls:  map[string]stall{},
			done:    &done,
		}
		err := r.retry(retryTimeout, s.round)
		if err != nil || !s.sentCopies {
			return err
		}
		s.publish = false
		return r.retry(retryTimeout, s.round)
	}
	var err error
	if publish && r.hasNewBlobs(remote, prefix) {
		// They go first, so that whoever finds a pin finds its content.
		err = run(refname.BlobsPrefix(prefix), func(log string) bool { return log == refname.Blobs })
	}
	err = cmp.Or(run(prefix, refname.IsLog), err)
	for _, logs := range []*[]string{&done.Received, &done.Published, &done.Repaired, &done.Lost} {
		slices.Sort(*logs)
		*logs = slices.Compact(*logs)
	}
	return done, err
}

// hasNewBlobs reports whether this clone has stored pinned content since it last
// published any. Only then does a sync touch that log.
func (r *Repo) hasNewBlobs(remote, prefix string) bool {
	ours, err := r.Tip(refname.Blobs)
	if ours == "" {
		return err != nil // the sync reports it
	}
	held, err := r.Ref(heldPrefix(remote, refname.BlobsPrefix(prefix)) + refname.Blobs)
	return err != nil || held != ours
}

type syncer struct {
	*Repo
	remote  string
	prefix  string // of the logs on the remote
	carries func(log string) bool
	fetched string // of this clone's copies of their tips
	held    string // of the last tips that had lost nothing, by which a rewind shows
	now     time.Time
	publish bool
	// sentCopies is set once signed copies of commits have been pushed, which
	// one more round takes up in place of the originals.
	sentCopies bool
	stalls     map[string]stall
	done       *Synced
}

// round fetches once and settles each log. One that fails holds up no other.
func (s *syncer) round() error {
	theirs, err := s.fetchLogs(s.remote, s.prefix, s.fetched, "")
	if err != nil {
		return err
	}
	ours, err := s.List(LogPrefix + "/")
	if err != nil {
		return err
	}
	held, err := s.List(s.held)
	if err != nil {
		return err
	}
	logs := maps.Clone(ours)
	maps.Copy(logs, theirs)
	maps.Copy(logs, held)
	var failed []error
	for _, log := range slices.Sorted(maps.Keys(logs)) {
		if s.carries(log) {
			failed = append(failed, s.settle(log, ours[log], theirs[log], held[log]))
		}
	}
	return errors.Join(failed...)
}

func (s *syncer) settle(log string, ours, theirs, held ID) (err error) {
	if ours != theirs {
		if ours, err = s.rebase(log, theirs); err != nil {
			return fmt.Errorf("log %s: %w", log, err)
		}
	}
	if ours == theirs {
		s.hold(log, held, theirs)
		return nil
	}
	if s.publish {
		if err = s.send(log, ours, theirs); errors.Is(err, errRace) {
			return err
		}
	}
	lost := s.lost(held, theirs)
	switch {
	case s.publish && err == nil:
		s.done.Published = append(s.done.Published, log)
		if lost {
			s.done.Repaired = append(s.done.Repaired, log)
		}
		s.hold(log, held, ours)
	case lost:
		s.done.Lost = append(s.done.Lost, log)
	default:
		s.hold(log, held, theirs)
	}
	return err
}

// lost reports whether the remote's copy of a log lacks batches that it once held.
func (s *syncer) lost(held, theirs ID) bool {
	if held == "" {
		return false
	}
	gone, _, err := s.compareLogs(held, theirs)
	return err == nil && len(gone.trees) > 0
}

// hold notes that the remote has all of a log up to tip.
func (s *syncer) hold(log string, old, tip ID) {
	if old != tip {
		_ = s.swap(s.held+log, old, tip) // it only serves to word a repair, and the next sync tries again
	}
}

// rebase moves this clone's copy of a log to the remote's tip plus the batches
// that the remote lacks, and returns its tip.
func (s *syncer) rebase(log string, theirs ID) (ID, error) {
	if err := s.checkCommits(theirs); errors.Is(err, errNotCommit) {
		return "", fmt.Errorf("on %s, %w; delete it with git push %[1]s :%[3]s, and byleave sync restores the log", s.remote, err, s.prefix+log)
	}
	release, _ := s.acquire(logLock, retryTimeout/2)
	defer release()
	ours, err := s.Tip(log)
	if err != nil {
		return "", err
	}
	missing, news, err := s.compareLogs(ours, theirs)
	if err != nil || len(news.commits) == 0 {
		return ours, err
	}
	ref := LogPrefix + "/" + log
	p := s.newPack()
	tip := p.chain(theirs, missing.trees, s.now)
	if tip == theirs {
		err = s.swap(ref, ours, tip)
	} else {
		err = s.store(p, ref, ours, tip)
	}
	if err == nil && len(news.trees) > 0 {
		s.done.Received = append(s.done.Received, log)
	}
	return tip, err
}

// A stall is a run of lost pushes during which the remote's tip has not moved.
// Nobody is winning them, so the cause is a lock, a hidden ref or a clash of names.
type stall struct {
	tip   ID
	since time.Time
	count int
}

// send pushes a log whose tip on the remote was theirs.
func (s *syncer) send(log string, ours, theirs ID) error {
	ref := s.prefix + log
	sent := s.signed(ours, theirs)
	s.sentCopies = s.sentCopies || sent != ours
	err := s.push(s.remote, sent, ref)
	if s.pushesElsewhere(s.remote) && !errors.Is(err, errRace) {
		err = s.confirm(log, ours, err)
	}
	if !errors.Is(err, errRace) {
		return err
	}
	st := s.stalls[log]
	if st.count == 0 || st.tip != theirs {
		st = stall{tip: theirs, since: time.Now()}
	}
	st.count++
	s.stalls[log] = st
	if st.count > 3 && time.Since(st.since) > 3*time.Second {
		if cause, ok := errors.AsType[*gitcmd.Error](err); ok {
			refusal := &gitcmd.Refusal{Ref: ref, Status: "no other writer has moved it", Cause: cause}
			return fmt.Errorf("%w of %w", ErrRefused, refusal)
		}
	}
	return err
}

// confirm looks for a pushed tip where readers will look. The push may have gone to
// a fork, or to several hosts of which only one failed.
func (s *syncer) confirm(log string, tip ID, pushed error) error {
	theirs, err := s.fetchLogs(s.remote, s.prefix, s.fetched, "")
	if err != nil {
		return err
	}
	if missing, _, err := s.compareLogs(tip, theirs[log]); err != nil || len(missing.trees) == 0 {
		return err
	}
	return cmp.Or(pushed, errPushedElsewhere(s.remote))
}

// Unpublished returns the logs in which this clone has records that the remote
// lacked at the last sync. It uses no network.
func (r *Repo) Unpublished(remote, prefix string) (logs []string, err error) {
	held, err := r.List(heldPrefix(remote, prefix))
	if err != nil {
		return nil, err
	}
	ours, err := r.List(LogPrefix + "/")
	if err != nil {
		return nil, err
	}
	for log, tip := range ours {
		ahead, _, err := r.compareLogs(tip, held[log])
		if err != nil {
			return nil, fmt.Errorf("log %s: %w", log, err)
		}
		if len(ahead.trees) > 0 && refname.IsLog(log) {
			logs = append(logs, log)
		}
	}
	if r.hasNewBlobs(remote, prefix) {
		logs = append(logs, refname.Blobs)
	}
	return logs, nil
}

// heldPrefix is where a clone keeps the tips that a remote's logs last had.
func heldPrefix(remote, prefix string) string {
	return localPrefix + "held/" + cache.Name(remote, prefix) + "/"
}
