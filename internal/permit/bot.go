package permit

import (
	"slices"

	"github.com/byleave/byleave/grants"
	"github.com/byleave/byleave/internal/change"
	"github.com/byleave/byleave/internal/policy"
	"github.com/byleave/byleave/refs"
)

// Bots returns the bots whose commits account for all of the change to a path: a
// chain of single-parent commits, each signed by the bot, that takes the file
// from the target's content to what lands.
//
// The chain is one of contents. Other commits may lie between its links, and a
// merge may bring it in, but neither can add to it or roll it back.
func (s *Selection) Bots(path string) ([]string, error) {
	if names, known := s.bots[path]; known || s.File == nil || s.Base == "" {
		return names, nil
	}
	f, err := s.File(path)
	if f == nil || err != nil {
		return nil, err
	}
	names, err := s.botsAt(f, s.Head)
	if len(names) == 0 && err == nil && s.Origin != nil {
		names, err = s.botsAtOrigin(f)
	}
	if err == nil {
		s.bots[path] = names
	}
	return names, err
}

// botsAtOrigin looks in the pull requests and branches that a change may have come
// from, since a squash or a rebase drops the signatures.
func (s *Selection) botsAtOrigin(f *change.File) ([]string, error) {
	if _, err := s.names(); err != nil {
		return nil, err
	}
	o := s.Origin
	if names, err := s.botsAt(f, o.heads...); len(names) > 0 || err != nil || o.explained {
		return names, err
	}
	candidates, err := o.candidates(s)
	if err != nil {
		return nil, err
	}
	var heads []refs.ID
	for _, ref := range candidates {
		if e, err := s.Repo.Entry(o.refs[ref], f.Path); err == nil && (e == f.After.Entry || slices.Contains(o.Later, e)) {
			heads = append(heads, o.refs[ref])
		}
	}
	return s.botsAt(f, heads...)
}

// A link is one commit's change to a file.
type link struct {
	commit refs.ID
	refs.Delta
}

// botsAt returns the bots that have a chain for f among the commits that heads
// have and the target lacks.
func (s *Selection) botsAt(f *change.File, heads ...refs.ID) (names []string, err error) {
	links, err := s.links(f.Path, heads)
	if len(links) == 0 || err != nil {
		return nil, err
	}
	for _, bot := range s.Policy.Bots() {
		chained, err := s.chains(bot, links, f)
		if err != nil {
			return nil, err
		}
		if chained {
			names = append(names, bot.Name)
		}
	}
	return names, nil
}

func (s *Selection) links(path string, heads []refs.ID) (links []link, err error) {
	for _, head := range heads {
		if head == "" {
			continue
		}
		work, err := s.work(head)
		if err != nil {
			return nil, err
		}
		for _, step := range work.steps {
			for _, c := range step.Brings {
				deltas := work.changes[c.ID]
				if i := slices.IndexFunc(deltas, func(d refs.Delta) bool { return d.Path == path }); i >= 0 && len(c.Parents) == 1 {
					links = append(links, link{commit: c.ID, Delta: deltas[i]})
				}
			}
		}
	}
	return links, nil
}

// chains reports whether the links that a bot has signed lead from one end of f
// to the other.
func (s *Selection) chains(bot policy.Bot, links []link, f *change.File) (bool, error) {
	for reached := []refs.Entry{f.Before.Entry}; len(reached) > 0; reached = reached[1:] {
		var rest []link
		for _, l := range links {
			if l.Before != reached[0] {
				rest = append(rest, l)
				continue
			}
			signature, payload, err := s.Repo.CommitSignature(l.commit)
			switch {
			case err != nil:
				return false, err
			case !bot.Signed(payload, signature, s.Now):
			case isContent(f.After, grants.Content(l.After)):
				return true, nil
			default:
				reached = append(reached, l.After)
			}
		}
		links = rest
	}
	return false, nil
}
