package query

import (
	"cmp"
	"path"
	"slices"

	"github.com/byleave/byleave/internal/cache"
	"github.com/byleave/byleave/internal/checkout"
	"github.com/byleave/byleave/internal/text"
	"github.com/byleave/byleave/refs"
)

const (
	maxPast    = 3000 // commits read, merges included
	maxSweep   = 30   // a commit of more files is a sweep, and says nothing of any one
	maxMessage = 500  // characters
)

// A past is the latest commits before HEAD, as evidence of what goes with what.
type past struct {
	commits []pastCommit // newest first
	gap     string       // why there are fewer than there should be
}

// A pastCommit has its files under the names that they have now.
type pastCommit struct {
	message string
	paths   []string
}

// A footprint is what one commit said, and did to files.
type footprint struct {
	commit    refs.ID
	message   string   // its start
	paths     []string // added or changed; none for a sweep
	movedFrom []string
	movedTo   []string
}

// readPast reads the history that is at hand. An answer is worth having without
// it, so a failure is only a gap.
func readPast(c *checkout.Checkout) past {
	footprints, err := readFootprints(c)
	var p past
	switch {
	case err != nil:
		p.gap = "earlier commits could not be read, as in a clone without their trees"
	case c.Repo.Shallow() && len(footprints) < maxPast/2:
		p.gap = "this clone is shallow; git fetch --unshallow gets the rest"
	}
	renamed := map[string]string{}
	for _, f := range footprints {
		for i, file := range f.paths {
			f.paths[i] = cmp.Or(renamed[file], file)
		}
		if len(f.paths) > 0 {
			p.commits = append(p.commits, pastCommit{message: f.message, paths: f.paths})
		}
		for i, from := range f.movedFrom {
			renamed[from] = cmp.Or(renamed[f.movedTo[i]], f.movedTo[i])
		}
	}
	return p
}

// readFootprints returns those of the commits that have one parent, newest first.
// It asks git only about what the cache lacks.
func readFootprints(c *checkout.Checkout) ([]footprint, error) {
	head, err := c.Repo.Ref("HEAD")
	if err != nil || head == "" {
		return nil, err
	}
	cachePath := c.Repo.CachePath("footprints")
	cachedHead, cached := loadFootprints(cachePath)
	if cachedHead == head {
		return cached, nil
	}
	commits, err := c.Repo.Commits(refs.Walk{From: head, Limit: maxPast})
	if err != nil {
		return nil, err
	}
	commits = slices.DeleteFunc(commits, func(commit refs.Commit) bool { return len(commit.Parents) != 1 })
	known := map[refs.ID]footprint{}
	for _, f := range cached {
		known[f.commit] = f
	}
	missing := slices.DeleteFunc(slices.Clone(commits), func(commit refs.Commit) bool { return known[commit.ID].commit != "" })
	changes, err := changesAtHand(c, missing)
	if err != nil {
		return nil, err
	}
	for _, commit := range missing {
		known[commit.ID] = footprintOf(commit, changes[commit.ID])
	}
	footprints := make([]footprint, len(commits))
	for i, commit := range commits {
		footprints[i] = known[commit.ID]
	}
	if c.Repo.Shallow() {
		head = "" // its history can grow while it stays
	}
	storeFootprints(cachePath, head, footprints)
	return footprints, nil
}

// changesAtHand keeps a partial clone from fetching the trees of each commit in turn.
func changesAtHand(c *checkout.Checkout, commits []refs.Commit) (map[refs.ID][]refs.Delta, error) {
	if len(commits) == 0 {
		return nil, nil
	}
	env := c.Env
	env.Offline = true
	offline, err := checkout.Open(c.Context(), env)
	if err != nil {
		return nil, err
	}
	defer offline.Close()
	return offline.Repo.Changes(commits)
}

// footprintOf takes a new file for a deleted one that had the same content, or else
// the same name. Git's own way compares contents, which is too slow here.
func footprintOf(commit refs.Commit, deltas []refs.Delta) footprint {
	f := footprint{commit: commit.ID, message: text.Cut(commit.Message, maxMessage)}
	byContent := map[refs.ID]string{}
	byName := map[string][]string{}
	for _, d := range deltas {
		if d.After.ID == "" {
			byContent[d.Before.ID] = d.Path
			byName[path.Base(d.Path)] = append(byName[path.Base(d.Path)], d.Path)
		}
	}
	for _, d := range deltas {
		if d.After.ID == "" {
			continue
		}
		if len(deltas) <= maxSweep {
			f.paths = append(f.paths, d.Path)
		}
		from := byContent[d.After.ID]
		if namesakes := byName[path.Base(d.Path)]; len(namesakes) == 1 {
			from = namesakes[0]
		}
		if d.Before.ID == "" && from != "" {
			f.movedFrom = append(f.movedFrom, from)
			f.movedTo = append(f.movedTo, d.Path)
		}
	}
	return f
}

func storeFootprints(cachePath string, head refs.ID, footprints []footprint) {
	var e cache.Encoder
	e.Text(string(head))
	cache.PutList(&e, footprints, func(e *cache.Encoder, f footprint) {
		e.Text(string(f.commit))
		e.Text(f.message)
		e.Texts(f.paths)
		e.Texts(f.movedFrom)
		e.Texts(f.movedTo)
	})
	_ = cache.Store(cachePath, "", e.String()) // the next question asks git again
}

func loadFootprints(cachePath string) (head refs.ID, footprints []footprint) {
	data, ok := cache.Load(cachePath, "")
	d := cache.NewDecoder(data)
	head = refs.ID(d.Text())
	footprints = cache.GetList(d, func(d *cache.Decoder) footprint {
		return footprint{commit: refs.ID(d.Text()), message: d.Text(), paths: d.Texts(), movedFrom: d.Texts(), movedTo: d.Texts()}
	})
	if !ok || d.Err() != nil {
		return "", nil
	}
	return head, footprints
}

// fade is the weight of the commit that is so many before the latest.
func fade(age int) float64 { return 1 / (1 + float64(age)/100) }

// A companion is a file that has changed together with some others.
type companion struct {
	commits int
	share   float64 // of the commits of one of the others, the most that it was in; recent ones count for more
}

// companions returns what has changed together with any of files.
func (p past) companions(files []string) map[string]companion {
	found := map[string]companion{}
	ages := map[string][]int{}
	for _, file := range files {
		ages[file] = []int{}
	}
	for age, commit := range p.commits {
		for _, file := range commit.paths {
			if ages[file] != nil {
				ages[file] = append(ages[file], age)
			}
		}
	}
	for _, file := range files {
		total := 0.0
		for _, age := range ages[file] {
			total += fade(age)
		}
		own := map[string]companion{}
		for _, age := range ages[file] {
			for _, other := range p.commits[age].paths {
				own[other] = companion{commits: own[other].commits + 1, share: own[other].share + fade(age)/total}
			}
		}
		for other, c := range own {
			if c.commits > 1 && c.share > found[other].share && ages[other] == nil {
				found[other] = c
			}
		}
	}
	return found
}
