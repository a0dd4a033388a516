package forge

import "strings"

// An Event is what started a job. One that is about no change, such as a
// schedule, has no Head.
type Event struct {
	Remote string // the base repository's URL, if that is not the job's own
	Target string
	Head   string
	Base   string // of a push or a queue's entry; all zeros for a push that makes a branch
	Source string // the head's branch, only if it is no fork's
	Owner  string // of the base repository, as merge messages name it
	PR     int

	Queue bool // an entry of a merge queue, whose Base is the entry before it
	Push  bool // the target has moved from Base to Head
	// Merged is set for a pull request that has landed. One that was only closed
	// must still be judged: it can be opened again, and its status stays.
	Merged bool
}

// CurrentEvent returns the event of the job that this process is in, if it is in one.
func CurrentEvent(getenv func(string) string) (e Event, onForge bool, err error) {
	for _, f := range all {
		if f.runs(getenv) {
			e, err = f.event(getenv)
			return e, true, err
		}
	}
	return Event{}, false, nil
}

// pushBase returns the base of a push, which is all zeros, as many as the head
// has digits, if there was none.
func pushBase(before, head string) string {
	if strings.Trim(before, "0") == "" {
		return strings.Repeat("0", len(head))
	}
	return before
}
