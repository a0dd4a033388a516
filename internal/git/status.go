package git

import (
	"path/filepath"
	"strings"

	"github.com/byleave/byleave/internal/gitcmd"
)

// A Status is what git status says of some paths.
type Status struct {
	Dirty   []string // as [refs.Repo.Dirty] has them, in no order
	Ignored []string // a folder stands for all that is in it, and ends in a slash
}

// Status asks git about some files and folders, or about everything if one is ".".
func (r *Repo) Status(paths []string) (s Status, err error) {
	args := []string{"status", "--porcelain=v1", "-z", "--untracked-files=all", "--ignored=matching",
		"--no-renames", "--ignore-submodules=dirty", "--"}
	magic := ":(literal)"
	if r.git.Settings.IgnoreCase {
		magic = ":(literal,icase)"
	}
	for _, path := range paths {
		if path != "." {
			args = append(args, magic+path)
		}
	}
	out, err := r.git.Output(args...)
	for _, line := range gitcmd.Fields(out) {
		if path, ignored := strings.CutPrefix(line, "!! "); ignored {
			s.Ignored = append(s.Ignored, path)
		} else {
			s.Dirty = append(s.Dirty, strings.TrimSuffix(line[min(len(line), len("XY ")):], "/"))
		}
	}
	return s, err
}

// StatusInputs are what git status goes by, besides HEAD and the work tree.
type StatusInputs struct {
	Index  string   // the file's path
	Rules  []string // the files of patterns and attributes
	Config string   // a digest
}

// StatusInputs reports false where git has more to go by: a daemon that watches the
// files, or an index that it has been pointed to.
func (r *Repo) StatusInputs() (inputs StatusInputs, complete bool) {
	s := r.git.Settings
	info := filepath.Join(r.git.Common, "info")
	inputs = StatusInputs{
		Index:  filepath.Join(r.git.GitDir, "index"),
		Rules:  []string{s.ExcludesFile, s.AttributesFile, filepath.Join(info, "exclude"), filepath.Join(info, "attributes")},
		Config: s.Digest,
	}
	return inputs, !s.FSMonitor && r.git.Getenv("GIT_INDEX_FILE") == ""
}
