package approve

import (
	"cmp"
	"slices"

	"github.com/byleave/byleave/internal/board"
	"github.com/byleave/byleave/internal/checkout"
	"github.com/byleave/byleave/internal/forge"
	"github.com/byleave/byleave/internal/task"
	"github.com/byleave/byleave/internal/text"
	"github.com/byleave/byleave/refs"
)

// An offered is a change that an ask, a pull request or both have put forward.
type offered struct {
	task.Offer
	ask     *board.PinRecord // may be nil
	pull    forge.PullRequest
	need    task.Need
	refused bool
}

func offerOf(pr forge.PullRequest) task.Offer {
	o := task.Offer{Target: pr.Base, Head: refs.ID(pr.Head), PR: pr.Number}
	if !pr.Fork {
		o.Branch = pr.Branch
	}
	return o
}

// judge gives each change its verdict, and its refusal if it has one.
func (s *survey) judge(all []offered) error {
	for _, o := range all {
		s.fetch(o.Target)
	}
	if err := assess(s.c, all); err != nil {
		return err
	}
	var stuck []offered
	for i := range all {
		o := &all[i]
		if o.need.Passes() {
			continue
		}
		ask, refusal, err := o.Records(s.c)
		if err != nil {
			return err
		}
		o.ask = ask
		o.refused = refusal != nil
		if o.isOpen() && len(o.need.Paths) == 0 {
			stuck = append(stuck, *o)
		}
	}
	if len(stuck) > 0 {
		s.gapf("left out %s that no pin would settle, such as %s: %s", text.Count(len(stuck), "change"), stuck[0].name(), stuck[0].need.Obstacle)
	}
	return nil
}

// askedFor returns the branches that have asked for a pin, as they are now.
func (s *survey) askedFor() (all []offered, err error) {
	requests, err := s.c.Requests()
	if err != nil {
		return nil, err
	}
	asks, err := requests.Asks(s.c.Now())
	if err != nil {
		return nil, err
	}
	for _, ask := range asks {
		if !s.wants(ask.Target) {
			continue
		}
		head, err := s.branches.Fetch(ask.Branch)
		if err != nil {
			return nil, err
		}
		if head != "" {
			all = append(all, offered{Offer: task.Offer{Target: ask.Target, Branch: ask.Branch, Head: head}, ask: ask})
		}
	}
	return all, nil
}

// withPulls adds the open pull requests. One whose branch has asked is not added twice.
func (s *survey) withPulls(all []offered) []offered {
	prs, err := s.pulls.open()
	s.partial = err != nil && s.pulls.api != nil
	if worthSaying(err) {
		s.gapf("pull requests are not listed: %v", err)
	}
	for _, pr := range prs {
		if !s.wants(pr.Base) {
			continue
		}
		offer := offerOf(pr)
		i := slices.IndexFunc(all, func(o offered) bool { return o.PR == 0 && o.Target == offer.Target && o.Branch == offer.Branch })
		if i < 0 {
			all = append(all, offered{Offer: offer, pull: pr})
			continue
		}
		all[i].PR = pr.Number
		all[i].pull = pr
	}
	return all
}

// isOpen reports whether the change still looks for an answer.
func (o offered) isOpen() bool { return !o.refused && (o.ask != nil || o.PR > 0) }

func (o offered) waits() bool { return o.isOpen() && len(o.need.Paths) > 0 }

func (o offered) name() string {
	if o.PR > 0 {
		return pullName(o.PR)
	}
	return cmp.Or(text.Line(o.Branch), text.Short(string(o.Head)))
}

func (o offered) isWorkOf(t *board.Task) bool {
	return o.Target == t.Target && (o.Branch != "" && o.Branch == t.Branch || o.ask != nil && o.ask.Task == t.ID)
}

// supersedes reports whether a scope grant for a declared item would be a signature
// too many: merging takes pins, and the work has come as far as those.
func (o offered) supersedes(declared task.Item) bool {
	if !declared.Pin {
		return false
	}
	if o.waits() && slices.ContainsFunc(o.need.Paths, declared.Item.Reaches) {
		return true
	}
	return o.need.Answers(declared.Declaration)
}

func (s *survey) pinItems(changes []offered) (items []Item) {
	for _, o := range changes {
		if !o.waits() {
			continue
		}
		it := Item{
			Kind:       PinItem,
			Target:     o.Target,
			Branch:     o.Branch,
			PR:         o.PR,
			Commit:     o.Head,
			Paths:      o.need.Paths,
			Missing:    o.need.Missing,
			Signatures: o.need.Short,
			Title:      o.pull.Title,
			From:       o.pull.Author,
			URL:        o.pull.URL,
			Fork:       o.pull.Fork,
			Draft:      o.pull.Draft,
		}
		if o.ask != nil {
			it.Task = o.ask.Task
			it.Title = cmp.Or(it.Title, o.ask.Reason)
			it.From = cmp.Or(it.From, o.ask.By)
		}
		if it.Title == "" {
			it.Title = s.untitled(it)
		}
		items = append(items, it)
	}
	return items
}

// untitled returns a title for a change that was asked for without a reason.
func (s *survey) untitled(it Item) string {
	if it.Task != "" {
		if t, err := task.Find(s.c, it.Task); err == nil {
			return t.Title
		}
	}
	commits, _ := s.c.Repo.Commits(refs.Walk{From: it.Commit, Limit: 1}) // the list does without
	if len(commits) == 0 {
		return ""
	}
	return commits[0].Subject()
}

// maxFetched is how many pull requests one command line can name on any system.
const maxFetched = 50

// assess gives each change its verdict. It fetches only the heads whose verdict is not remembered.
func assess(c *checkout.Checkout, all []offered) (err error) {
	needs := task.LoadNeeds(c)
	defer needs.Save()
	unknown := slices.DeleteFunc(slices.Clone(all), func(o offered) bool { return o.PR == 0 || c.Remote() == "" || needs.Knows(o.Offer) })
	for batch := range slices.Chunk(unknown, maxFetched) {
		var names []string
		for _, o := range batch {
			names = append(names, forge.Any.HeadRefs(o.PR)...)
		}
		_, _ = c.Repo.Fetch(c.Remote(), names...) // judging reports a head that is missing
	}
	for i := range all {
		if all[i].need, err = needs.Of(all[i].Offer); err != nil {
			return err
		}
	}
	return nil
}
