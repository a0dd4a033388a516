package permit

import (
	"maps"
	"slices"
	"strings"

	"github.com/byleave/byleave/internal/history"
	"github.com/byleave/byleave/refs"
)

// The bounds on the search for where a push came from.
const (
	maxMerged = 20  // steps whose messages are read
	maxTraced = 100 // pull requests, and again branches, whose content is compared
)

// An Origin traces a push, or an entry of a merge queue, to the branches and pull
// requests that it came from. Squashing and rebasing leave few signs of those.
type Origin struct {
	Target string
	Owner  string // of the base repository; a merge message that names another is about a fork
	PR     int    // the pull request, if the forge has said
	// Landed is set if the target has the change already. Until then its author
	// controls the messages, and they count for nothing.
	Landed bool
	// Later is what the target's next commits made of the file in question. A rebase
	// lands a branch in several, and only the last has what its head has.
	Later []refs.Entry

	refs      map[string]refs.ID // branches and pull requests' heads, by full name
	explained bool               // the forge has named the pull request, or each commit its branch
	heads     []refs.ID          // that the change has been traced to
	numbered  []string           // the refs of the pull requests that messages have given
	named     []refs.ID          // heads of the pull requests whose branch a message has named
}

// Afresh returns the origin of another change, for which the remote is not listed again.
func (o *Origin) Afresh() *Origin {
	return &Origin{Target: o.Target, Owner: o.Owner, Landed: o.Landed, refs: o.refs}
}

// MergedBranch returns the source branch that git or a forge has named in the
// message of a merge commit, with the owner of its repository if that is given.
func MergedBranch(forge Forge, c refs.Commit) (owner, branch string) {
	if len(c.Parents) < 2 {
		return "", ""
	}
	_, owner, branch = forge.ParseMerge(c.Message)
	return owner, branch
}

// names returns what the pull requests that the change says it merges went by, and
// the branches that stand at its head. A fork's branch is not among them.
func (o *Origin) names(s *Selection) (names Names, err error) {
	if err := o.listRefs(s); err != nil {
		return names, err
	}
	names.Branches = o.branchesAt(s.Head)
	sources := []source{{pr: o.PR}}
	commits, err := s.Repo.Commits(refs.Walk{From: s.Head, Exclude: s.Base, FirstParent: true, Limit: maxMerged})
	if err != nil {
		return names, err
	}
	o.explained = o.Landed || o.PR > 0
	for _, c := range commits {
		if o.Landed {
			from := sourceOf(s.Forge, c)
			sources = append(sources, from)
			o.explained = o.explained && from.branch != ""
		}
		for _, branch := range o.branchesAt(c.ID) {
			sources = append(sources, source{pr: s.Forge.QueuedPull(branch)})
		}
	}
	for _, from := range sources {
		if from.branch != "" && (from.owner == "" || from.owner == o.Owner) {
			names.Branches = append(names.Branches, from.branch)
		}
		more, err := o.namesOfPull(s, from)
		if err != nil {
			return names, err
		}
		names = names.Join(more)
	}
	return names, nil
}

// QueueEntries returns the heads of the entries of a merge queue that make up the
// change, oldest first. Where the forge gives them no branches, it is one entry.
func (s *Selection) QueueEntries() (heads []refs.ID, err error) {
	if err := s.Origin.listRefs(s); err != nil {
		return nil, err
	}
	steps, err := history.Steps(s.Repo, s.Base, s.Head)
	queued := func(branch string) bool { return s.Forge.QueuedPull(branch) > 0 }
	for _, step := range steps {
		if step.ID == s.Head || slices.ContainsFunc(s.Origin.branchesAt(step.ID), queued) {
			heads = append(heads, step.ID)
		}
	}
	return heads, err
}

// A source is what a message says that a commit came from.
type source struct {
	pr            int
	owner, branch string
}

func sourceOf(forge Forge, c refs.Commit) (from source) {
	from.pr, _, _ = forge.ParseMerge(c.Message)
	from.owner, from.branch = MergedBranch(forge, c)
	return from
}

func (o *Origin) namesOfPull(s *Selection, from source) (Names, error) {
	for _, ref := range s.Forge.HeadRefs(from.pr) {
		if o.refs[ref] == "" {
			continue
		}
		if err := o.fetch(s, ref); err != nil {
			return Names{}, err
		}
		o.numbered = append(o.numbered, ref)
		if from.branch != "" {
			o.named = append(o.named, o.refs[ref])
		}
		return o.namesAt(s, o.refs[ref])
	}
	return Names{}, nil
}

// namesAt returns the branches at a head, and the trailers that a squash may have dropped.
func (o *Origin) namesAt(s *Selection, head refs.ID) (Names, error) {
	o.heads = append(o.heads, head)
	tasks, err := Trailers(s.Repo, s.Base, head)
	return Names{Tasks: tasks, Branches: o.branchesAt(head)}, err
}

const branchPrefix = "refs/heads/"

func (o *Origin) listRefs(s *Selection) (err error) {
	prefixes := append([]string{branchPrefix}, s.Forge.HeadPrefixes()...)
	if o.refs == nil {
		o.refs, err = s.Repo.RefsOf(s.Remote, prefixes...)
	}
	return err
}

func (o *Origin) fetch(s *Selection, names ...string) error {
	if s.Remote == "" {
		return nil
	}
	tips, err := s.Repo.Fetch(s.Remote, names...)
	maps.Copy(o.refs, tips) // one may have moved since it was listed
	return err
}

func (o *Origin) branchesAt(head refs.ID) (branches []string) {
	for ref, tip := range o.refs {
		if name, ok := strings.CutPrefix(ref, branchPrefix); ok && tip == head && name != o.Target {
			branches = append(branches, name)
		}
	}
	return branches
}
