// Package board holds the team's tasks and what each has declared.
//
// The board is an append-only log of small records, and a [Task] is a fold over
// its own. Anyone who can push can write to it, so it carries no authority: no
// verdict of the check reads it.
package board

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/byleave/byleave/internal/cache"
	"github.com/byleave/byleave/internal/ledger"
	"github.com/byleave/byleave/internal/scope"
	"github.com/byleave/byleave/refs"
)

// Log is the board's name among the logs.
const Log = "board"

// The index's keys.
const (
	taskKey   = "task "   // id: the task
	branchKey = "branch " // name: the unfinished task last bound to it
	anchorKey = "anchor " // path: the latest claims anchored there
)

// maxClaims bounds what the hook reads for one directory on a crowded board.
const maxClaims = 64

// A Board is this clone's copy of the board, as it was when opened.
type Board struct {
	*ledger.Index
	empty bool
}

// Open returns the board.
func Open(repo *refs.Repo) (*Board, error) {
	x, err := ledger.Open(repo, Log, fold)
	if err != nil {
		return nil, err
	}
	tip, err := repo.Tip(Log)
	return &Board{Index: x, empty: tip == ""}, err
}

// Task returns the task with this full id, or nil.
func (b *Board) Task(id string) (*Task, error) {
	value, err := b.Get(taskKey + id)
	if t := decodeTask(value); !t.Created.IsZero() && value != "" {
		return t, nil
	}
	return nil, err
}

// Find returns the task whose id starts with prefix.
func (b *Board) Find(prefix string) (*Task, error) {
	if t, err := b.Task(prefix); t != nil || err != nil {
		return t, err
	}
	tasks, err := b.Tasks()
	if err != nil {
		return nil, err
	}
	ids := make([]string, len(tasks))
	for i, t := range tasks {
		ids[i] = t.ID
	}
	id, err := ledger.Pick(ids, prefix, "task", "byleave board --all")
	if err != nil {
		return nil, err
	}
	return b.Task(id)
}

// Tasks returns every task, oldest first.
func (b *Board) Tasks() ([]*Task, error) {
	rows, err := b.Rows()
	tasks := slices.DeleteFunc(decodeTasks(rows), func(t *Task) bool { return t.Created.IsZero() })
	slices.SortFunc(tasks, func(a, b *Task) int {
		if order := a.Created.Compare(b.Created); order != 0 {
			return order
		}
		return strings.Compare(a.ID, b.ID)
	})
	return tasks, err
}

// OnBranch returns the open task of a branch, or nil.
func (b *Board) OnBranch(branch string, now time.Time) (*Task, error) {
	id, err := b.Get(branchKey + branch)
	if err != nil || id == "" {
		return nil, err
	}
	t, err := b.Task(id)
	if t == nil || !t.Open(now) {
		return nil, err
	}
	return t, nil
}

// A Claim is an item that an open task has declared.
type Claim struct {
	Item               scope.Item
	Task, Title, Owner string
	updated            time.Time
}

// Claims returns the open tasks' claims that reach the file at path.
func (b *Board) Claims(path string, now time.Time) ([]Claim, error) {
	var found []Claim
	for _, anchor := range scope.Anchors(path) {
		value, err := b.Get(anchorKey + anchor)
		if err != nil {
			return nil, err
		}
		for _, c := range cache.GetList(cache.NewDecoder(value), getClaim) {
			if now.Sub(c.updated) < Idle && c.Item.Reaches(path) {
				found = append(found, c)
			}
		}
	}
	return found, nil
}

func putClaim(e *cache.Encoder, c Claim) {
	scope.Put(e, c.Item)
	e.Text(c.Task)
	e.Text(c.Title)
	e.Text(c.Owner)
	e.Time(c.updated)
}

func getClaim(d *cache.Decoder) Claim {
	return Claim{
		Item:    scope.Get(d),
		Task:    d.Text(),
		Title:   d.Text(),
		Owner:   d.Text(),
		updated: d.Time(),
	}
}

func decodeTasks(rows []cache.Row) []*Task {
	var tasks []*Task
	for _, row := range rows {
		if strings.HasPrefix(row.Key, taskKey) {
			tasks = append(tasks, decodeTask(row.Value))
		}
	}
	return tasks
}

func fold(old []cache.Row, files []ledger.Record) (rows []cache.Row, skipped []string, err error) {
	tasks := map[string]*Task{}
	for _, t := range decodeTasks(old) {
		tasks[t.ID] = t
	}
	for _, file := range files {
		var r Record
		if err := parse(file, &r); err != nil {
			skipped = append(skipped, ledger.Skip(file.ID+".json", err))
			continue
		}
		if tasks[r.Task] == nil {
			tasks[r.Task] = new(Task)
		}
		tasks[r.Task].Apply(r)
	}
	branches := map[string]*Task{}
	claims := map[string][]Claim{}
	latestFirst := func(a, b *Task) int { return cmp.Or(b.Updated.Compare(a.Updated), cmp.Compare(a.ID, b.ID)) }
	for _, t := range slices.SortedFunc(maps.Values(tasks), latestFirst) {
		rows = append(rows, cache.Row{Key: taskKey + t.ID, Value: t.encode()})
		if t.Done() || t.Created.IsZero() {
			continue
		}
		if rival := branches[t.Branch]; t.Branch != "" && (rival == nil || t.bound.After(rival.bound)) {
			branches[t.Branch] = t
		}
		for _, it := range t.Scope() {
			if anchor := it.Anchor(); it.Rule == "" && len(claims[anchor]) < maxClaims {
				claims[anchor] = append(claims[anchor], Claim{
					Item:    it,
					Task:    t.ID,
					Title:   t.Title,
					Owner:   t.Owner,
					updated: t.Updated,
				})
			}
		}
	}
	for branch, t := range branches {
		rows = append(rows, cache.Row{Key: branchKey + branch, Value: t.ID})
	}
	for anchor, list := range claims {
		var e cache.Encoder
		cache.PutList(&e, list, putClaim)
		rows = append(rows, cache.Row{Key: anchorKey + anchor, Value: e.String()})
	}
	return rows, skipped, nil
}

// Empty reports whether nobody has ever written to the board.
func (b *Board) Empty() bool { return b.empty }
