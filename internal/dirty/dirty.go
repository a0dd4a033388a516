// Package dirty lists the files that differ from HEAD, in a large work tree for
// less than git status costs.
//
// Git reads its index, lists every folder and stats every file by its whole path.
// A survey remembers what the last look found: git's answer, and a stamp of each
// file and folder that git does not ignore. The next look stats those, each from
// its own folder, lists only the folders that have changed, and asks git about just
// the paths that have. What is ignored, and what counts as a change, stay git's to say.
package dirty

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/byleave/byleave/internal/cache"
	"github.com/byleave/byleave/internal/git"
)

const (
	// minIndex is the size of the smallest index that is worth a survey: some 10,000 files.
	minIndex = 1 << 20
	// maxAsked is the most paths that git is asked about. It tries each on every file.
	maxAsked = 64
	// settleTime is the step of the coarsest clock that stamps files. One that is
	// younger could change again and keep its stamp.
	settleTime = 2 * time.Second
)

// Paths is [refs.Repo.Dirty].
func Paths(ctx context.Context, repo *git.Repo) ([]string, error) {
	inputs, steady := repo.StatusInputs()
	index, err := os.Stat(inputs.Index)
	if !canSurvey || !steady || err != nil || index.Size() < minIndex {
		return repo.Dirty()
	}
	return look(ctx, repo, inputs, time.Now().Add(-settleTime))
}

// A survey is a work tree as the last look found it.
type survey struct {
	inputs string // a stamp of all that the answer depends on, besides the work tree
	dirty  []string
	root   node
}

// look brings the survey up to date. It trusts no stamp from after settled.
func look(ctx context.Context, repo *git.Repo, inputs git.StatusInputs, settled time.Time) ([]string, error) {
	file := repo.CachePath(repo.Name(), "survey")
	s := load(file, repo.Root())
	stamp, err := stampOf(repo, inputs)
	if err != nil {
		return nil, err
	}
	// The stamps are taken before git looks, so what changes meanwhile is found next time.
	d := disk{root: repo.Root(), settled: settled}
	found := d.sweep(&s.root)
	s.update(nil, found.resized)
	asked := found.doubtful
	if stamp != s.inputs || len(asked) > maxAsked || slices.ContainsFunc(asked, bearsOnOthers) {
		asked = []string{"."}
	}
	if len(asked) > 0 {
		answer, err := repo.Status(asked)
		if err != nil {
			return nil, err
		}
		s.inputs = stamp
		s.update(asked, answer.Dirty)
		d.extend(ctx, &s.root, asked, answer)
	}
	// The next sweep would find a resized file again for nothing.
	if len(asked) > 0 || found.relisted {
		_ = cache.Store(file, repo.Root(), s.encode()) // the next look does more work
	}
	return s.dirty, nil
}

func stampOf(repo *git.Repo, inputs git.StatusInputs) (string, error) {
	head, err := repo.Ref("HEAD")
	parts := []string{string(head), inputs.Config, cache.FileStamp(inputs.Index)}
	for _, file := range inputs.Rules {
		parts = append(parts, cache.FileStamp(file))
	}
	return cache.Name(parts...), err
}

// bearsOnOthers reports whether a file has a say in what git makes of other files.
func bearsOnOthers(path string) bool {
	name := filepath.Base(path)
	return name == ".gitignore" || name == ".gitattributes" || name == ".gitmodules"
}

// update replaces what is known of the paths asked about, and adds the dirty ones.
func (s *survey) update(asked, dirty []string) {
	s.dirty = slices.DeleteFunc(s.dirty, func(path string) bool {
		return slices.ContainsFunc(asked, func(top string) bool { return holds(top, path) })
	})
	s.dirty = append(s.dirty, dirty...)
	slices.Sort(s.dirty)
	s.dirty = slices.Compact(s.dirty)
}

// holds reports whether path is top, or below it.
func holds(top, path string) bool {
	rest, ok := strings.CutPrefix(path, top)
	return top == "." || ok && (rest == "" || rest[0] == '/')
}

// load returns the stored survey, or one that knows nothing.
func load(file, root string) *survey {
	if data, ok := cache.Load(file, root); ok {
		d := cache.NewDecoder(data)
		s := &survey{inputs: d.Text(), dirty: d.Texts(), root: decodeNode(d)}
		if d.Err() == nil {
			return s
		}
	}
	return &survey{root: node{kind: unread}}
}

func (s *survey) encode() string {
	var e cache.Encoder
	e.Text(s.inputs)
	e.Texts(s.dirty)
	encodeNode(&e, s.root)
	return e.String()
}
