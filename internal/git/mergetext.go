package git

import (
	"errors"
	"fmt"
	"strings"

	"github.com/byleave/byleave/internal/gitcmd"
)

// A MergedText is the outcome of [Repo.MergeText].
type MergedText struct {
	Ours, Theirs string // with that side of each conflict
	Conflicts    []int  // the line of Ours at which each begins, from 1
}

// MergeText merges two versions of a text as git does. It stores nothing.
func (r *Repo) MergeText(base, ours, theirs string) (MergedText, error) {
	scratch, err := r.git.Scratch()
	if err != nil {
		return MergedText{}, err
	}
	scratch, err = scratch.WithWorkTree(map[string][]byte{"base": []byte(base), "ours": []byte(ours), "theirs": []byte(theirs)})
	if err != nil {
		return MergedText{}, err
	}
	const markerSize = 131 // no text has markers this long of its own
	out, err := scratch.Output("merge-file", "--stdout", "--quiet", fmt.Sprint("--marker-size=", markerSize), "ours", "base", "theirs")
	const mostConflicts = 127 // git exits with their number
	if e, ok := errors.AsType[*gitcmd.Error](err); ok && e.Exit > 0 && e.Exit <= mostConflicts {
		err = nil
	}
	return resolve(out, markerSize), err
}

func resolve(marked string, markerSize int) (merged MergedText) {
	opening := strings.Repeat("<", markerSize) + " ours\n"
	middle := strings.Repeat("=", markerSize) + "\n"
	closing := strings.Repeat(">", markerSize) + " theirs\n"
	for {
		clean, rest, conflicts := strings.Cut(marked, opening)
		merged.Ours += clean
		merged.Theirs += clean
		if !conflicts {
			return merged
		}
		merged.Conflicts = append(merged.Conflicts, strings.Count(merged.Ours, "\n")+1)
		ours, rest, _ := strings.Cut(rest, middle)
		theirs, rest, _ := strings.Cut(rest, closing)
		merged.Ours += ours
		merged.Theirs += theirs
		marked = rest
	}
}

// MergesByUnion reports whether the work tree's attributes have git keep both sides of a conflict in a file.
func (r *Repo) MergesByUnion(path string) bool {
	if !r.attributeFiles().maySet(path, []string{"merge"}) {
		return false
	}
	out, _ := r.git.Input([]byte(path+"\x00"), "check-attr", "-z", "--stdin", "merge") // in doubt, it is a conflict
	return strings.HasSuffix(out, "\x00union\x00")
}
