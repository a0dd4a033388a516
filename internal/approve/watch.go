package approve

import "fmt"

// A Watcher tells what is new from one listing to the next. The zero Watcher has seen nothing.
type Watcher struct{ seen map[string]bool }

// News returns the items that the last listing lacked. What is missing only because
// the forge did not answer is not new when it comes back.
func (w *Watcher) News(l Listing) (news []Item) {
	before := w.seen
	if !l.partial || before == nil {
		w.seen = map[string]bool{}
	}
	for _, it := range l.Items {
		if !before[it.identity()] {
			news = append(news, it)
		}
		w.seen[it.identity()] = true
	}
	return news
}

// identity stays the same when an ask gains a pull request, or a first approver signs.
func (it Item) identity() string {
	if it.Kind == ScopeItem {
		return fmt.Sprint(it.Task, it.Paths)
	}
	return fmt.Sprintln(it.Kind, it.Target, it.Commit)
}
