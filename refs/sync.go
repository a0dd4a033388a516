package refs

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/byleave/byleave/internal/cache"
)

// The ways in which talking to a remote fails.
var (
	ErrFetch   = errors.New("cannot fetch")
	ErrRefused = errors.New("the remote refused the push") // it was reached, and said no
)

// A Synced says what a sync did, by the names of the logs.
type Synced struct {
	Received  []string // logs that had new records
	Published []string // logs that the remote lacked records of
	Repaired  []string // logs that the remote had lost records of since the last sync
}

// Pull brings in every record that the remote holds under prefix, and keeps
// those that only this clone has. It pushes only to repair a log, if it can.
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
	defer r.takeTurn()()
	s := syncer{Repo: r, remote: remote, prefix: prefix + "/", now: now,
		seen: localPrefix + "fetched/" + cache.Name(remote, prefix) + "/"}
	err := r.retry(patience, func() error {
		ahead, err := s.pull()
		if err != nil {
			return err
		}
		if !publish {
			maps.DeleteFunc(ahead, func(log string, _ ID) bool { return !slices.Contains(s.lost, log) })
			_ = s.publish(ahead) // a reader may have no right to push
			return nil
		}
		return s.publish(ahead)
	})
	for _, logs := range []*[]string{&s.done.Received, &s.done.Published, &s.done.Repaired} {
		slices.Sort(*logs)
		*logs = slices.Compact(*logs)
	}
	return s.done, err
}

type syncer struct {
	*Repo
	remote string
	prefix string // of the logs on the remote
	seen   string // of this clone's copies of their tips
	now    time.Time
	done   Synced
	lost   []string
}

// pull fetches the logs and puts this clone's unpublished records on top of
// them. It returns the tips that the remote does not have.
func (s *syncer) pull() (ahead map[string]ID, err error) {
	before, err := s.List(s.seen)
	if err != nil {
		return nil, err
	}
	theirs, err := s.fetchLogs(s.remote, s.prefix, s.seen)
	if err != nil {
		return nil, err
	}
	ours, err := s.List(LogPrefix + "/")
	if err != nil {
		return nil, err
	}
	logs := maps.Clone(ours)
	maps.Copy(logs, theirs)
	ahead = map[string]ID{}
	for log := range logs {
		if ours[log] == theirs[log] || !isLog(log) {
			continue
		}
		tip, err := s.rebase(log, ours[log], theirs[log])
		if err != nil {
			return nil, fmt.Errorf("log %s: %w", log, err)
		}
		if tip == theirs[log] {
			continue
		}
		ahead[log] = tip
		if before[log] != "" {
			if gone, _, err := s.compareLogs(before[log], theirs[log]); err == nil && len(gone) > 0 {
				s.lost = append(s.lost, log)
			}
		}
	}
	return ahead, nil
}

// isLog keeps whatever else lives under the prefix, such as a person's branch
// byleave/try, out of the sync.
func isLog(name string) bool {
	return name == "board" || strings.HasPrefix(name, "grants/") && strings.Count(name, "/") == 1
}

// rebase moves this clone's copy of a log to the remote's tip plus the batches
// that the remote lacks.
func (s *syncer) rebase(log string, ours, theirs ID) (ID, error) {
	missing, news, err := s.compareLogs(ours, theirs)
	if err != nil {
		return "", err
	}
	if len(news) > 0 {
		s.done.Received = append(s.done.Received, log)
	}
	tip := theirs
	if len(missing) > 0 {
		if theirs == "" {
			return ours, nil
		}
		if base, err := s.MergeBase(ours, theirs); err != nil || base == theirs {
			return ours, err
		}
		p := newPack()
		tip = p.chain(theirs, missing, s.now)
		if err := s.store(p); err != nil {
			return "", err
		}
	}
	return tip, s.swap(LogPrefix+"/"+log, ours, tip)
}

func (s *syncer) publish(ahead map[string]ID) error {
	var failed []error
	for _, log := range slices.Sorted(maps.Keys(ahead)) {
		if err := s.push(s.remote, ahead[log], s.prefix+log); err != nil {
			failed = append(failed, err)
			continue
		}
		s.done.Published = append(s.done.Published, log)
		if slices.Contains(s.lost, log) {
			s.done.Repaired = append(s.done.Repaired, log)
		}
		// This tip only serves to notice a rewind, and the next fetch sets it too.
		_, _ = s.git(append(quietWrite(), "update-ref", "--no-deref", s.seen+log, string(ahead[log]))...)
	}
	return errors.Join(failed...)
}
