package board

import (
	"cmp"
	"slices"
	"time"

	"github.com/byleave/byleave/internal/cache"
	"github.com/byleave/byleave/internal/scope"
	"github.com/byleave/byleave/internal/text"
)

// Idle is how long a task stays open with no new record.
const Idle = 14 * text.Day

// A Task is the fold of its records. Each part keeps the time of the record
// that set it, so records can arrive in any order and give the same task.
type Task struct {
	ID      string
	Title   string
	Target  string
	Owner   string
	Created time.Time // zero until the record that creates the task has arrived
	Updated time.Time

	Branch string
	bound  time.Time

	started, finished time.Time
	declarations      []Declaration // sorted by item, dropped ones too
	Refusal           Refusal
}

// A Declaration is one scope item that a task means to change.
type Declaration struct {
	Item    scope.Item
	Reason  string
	At      time.Time
	dropped bool
}

// A Refusal answers all that was declared before it. The zero Refusal is none.
type Refusal struct {
	By, Reason string
	At         time.Time
}

// Done reports whether somebody closed the task.
func (t *Task) Done() bool { return !t.finished.IsZero() && !t.finished.Before(t.started) }

// Open reports whether the task is neither done nor idle.
func (t *Task) Open(now time.Time) bool { return !t.Done() && now.Sub(t.Updated) < Idle }

// Declarations returns what the task has declared and not dropped.
func (t *Task) Declarations() []Declaration {
	return slices.DeleteFunc(slices.Clone(t.declarations), func(d Declaration) bool { return d.dropped })
}

// Scope returns the items of the declaration.
func (t *Task) Scope() []scope.Item {
	var items []scope.Item
	for _, d := range t.declarations {
		if !d.dropped {
			items = append(items, d.Item)
		}
	}
	return items
}

// Size returns how many items the task has ever declared.
func (t *Task) Size() int { return len(t.declarations) }

// Refused reports whether the last refusal came after d.
func (t *Task) Refused(d Declaration) bool { return t.Refusal.At.After(d.At) }

// Record returns a record for t that is later than all that t has seen, even if
// another writer's clock runs ahead of now.
func (t *Task) Record(kind Kind, by string, now time.Time) Record {
	return Record{Kind: kind, Task: t.ID, By: by, At: latest(now.Truncate(time.Millisecond), t.Updated.Add(time.Millisecond))}
}

// Apply folds a record into the task.
func (t *Task) Apply(r Record) {
	t.ID = r.Task
	t.Updated = latest(t.Updated, r.At)
	if (r.Kind == Create || r.Kind == Start) && r.Branch != "" && wins(r.At, t.bound, []string{r.Branch}, []string{t.Branch}) {
		t.Branch = r.Branch
		t.bound = r.At
	}
	switch r.Kind {
	case Create: // the earliest stands
		if t.Created.IsZero() || wins(t.Created, r.At, []string{t.Title, t.Target, t.Owner}, []string{r.Title, r.Target, r.By}) {
			t.Title = r.Title
			t.Target = r.Target
			t.Owner = r.By
			t.Created = r.At
		}
	case Start:
		t.started = latest(t.started, r.At)
	case Finish:
		t.finished = latest(t.finished, r.At)
	case Refuse:
		if wins(r.At, t.Refusal.At, []string{r.By, r.Reason}, []string{t.Refusal.By, t.Refusal.Reason}) {
			t.Refusal = Refusal{By: r.By, Reason: r.Reason, At: r.At}
		}
	case Declare, Drop:
		for _, it := range r.Scope {
			t.declare(Declaration{Item: it, Reason: r.Reason, At: r.At, dropped: r.Kind == Drop})
		}
	}
}

func (t *Task) declare(d Declaration) {
	i, found := slices.BinarySearchFunc(t.declarations, d.Item.String(), func(have Declaration, item string) int {
		return cmp.Compare(have.Item.String(), item)
	})
	if !found {
		t.declarations = slices.Insert(t.declarations, i, d)
	} else if old := t.declarations[i]; wins(d.At, old.At, d.tieBreak(), old.tieBreak()) {
		t.declarations[i] = d
	}
}

func (d Declaration) tieBreak() []string {
	if d.dropped {
		return []string{string(Drop), d.Reason}
	}
	return []string{"keep", d.Reason} // sorts later, so it wins
}

// wins orders two writes by time, and by content if the times are equal.
func wins(at, rivalAt time.Time, value, rivalValue []string) bool {
	return cmp.Or(at.Compare(rivalAt), slices.Compare(value, rivalValue)) > 0
}

func latest(a, b time.Time) time.Time {
	if a.After(b) {
		return a
	}
	return b
}

func (t *Task) encode() string {
	var e cache.Encoder
	for _, s := range []string{t.ID, t.Title, t.Target, t.Owner, t.Branch, t.Refusal.By, t.Refusal.Reason} {
		e.Text(s)
	}
	for _, at := range []time.Time{t.Refusal.At, t.Created, t.Updated, t.bound, t.started, t.finished} {
		e.Time(at)
	}
	cache.PutList(&e, t.declarations, func(e *cache.Encoder, d Declaration) {
		scope.Put(e, d.Item)
		e.Text(d.Reason)
		e.Time(d.At)
		e.Bool(d.dropped)
	})
	return e.String()
}

func decodeTask(value string) *Task {
	d := cache.NewDecoder(value)
	return &Task{
		ID: d.Text(), Title: d.Text(), Target: d.Text(), Owner: d.Text(), Branch: d.Text(),
		Refusal: Refusal{By: d.Text(), Reason: d.Text(), At: d.Time()},
		Created: d.Time(), Updated: d.Time(), bound: d.Time(), started: d.Time(), finished: d.Time(),
		declarations: cache.GetList(d, func(d *cache.Decoder) Declaration {
			return Declaration{Item: scope.Get(d), Reason: d.Text(), At: d.Time(), dropped: d.Bool()}
		}),
	}
}

// Reopened returns when the task was last opened again after it was done, or the zero time.
func (t *Task) Reopened() time.Time {
	if t.finished.IsZero() || t.Done() {
		return time.Time{}
	}
	return t.started
}
