package main

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/byleave/byleave/internal/graph"
)

// maxFiles is the most files that a commit may change, and still pass for one session.
const maxFiles = 40

// A commit is one that has a single parent, and modifies a source file.
type commit struct {
	id, parent, subject string
	edits               []edit
}

func (c commit) String() string { return fmt.Sprintf("%.8s %.60q", c.id, c.subject) }

// An edit is a change to one regular file. A side on which it is absent is nil.
type edit struct {
	path          string
	before, after []byte
}

func inLanguage(path, language string) bool {
	name, _ := graph.LanguageOf(path)
	return name == language && graph.Wanted(path)
}

// files returns the paths in a commit.
func (s *scratch) files(id string) ([]string, error) {
	out, err := s.git("ls-tree", "-r", "-z", "--name-only", id)
	return strings.Split(strings.TrimSuffix(string(out), "\x00"), "\x00"), err
}

func (s *scratch) mainLanguage() (string, error) {
	paths, err := s.files(s.tip)
	if err != nil {
		return "", err
	}
	most := ""
	counts := map[string]int{}
	for _, path := range paths {
		name, _ := graph.LanguageOf(path)
		if name == "" || !graph.Wanted(path) {
			continue
		}
		counts[name]++
		if counts[name] > counts[most] {
			most = name
		}
	}
	if most == "" {
		return "", errors.New(s.name + " holds no source files")
	}
	return most, nil
}

// history returns the commits to play, oldest first.
func (s *scratch) history(o options) ([]commit, error) {
	log, err := s.git("log", "--min-parents=1", "--max-parents=1", "--format=%H %P %s", s.tip)
	if err != nil {
		return nil, err
	}
	var commits []commit
	for line := range strings.Lines(string(log)) {
		if len(commits) == o.skip+o.commits {
			break
		}
		fields := strings.SplitN(line, " ", 3)
		c := commit{id: fields[0], parent: fields[1], subject: strings.TrimSpace(fields[2])}
		c.edits, err = s.editsOf(c, o.language)
		if err != nil {
			return nil, err
		}
		if c.edits != nil {
			commits = append(commits, c)
		}
	}
	if len(commits) <= o.skip {
		return nil, fmt.Errorf("%s has no commit to play that modifies a %s file", s.name, o.language)
	}
	commits = commits[o.skip:]
	slices.Reverse(commits)
	return commits, nil
}

// editsOf returns what a commit changes, or nil if it is not one to play.
func (s *scratch) editsOf(c commit, language string) ([]edit, error) {
	out, err := s.git("diff-tree", "-r", "-z", "--no-renames", c.parent, c.id)
	if err != nil || len(out) == 0 {
		return nil, err
	}
	// Each entry is ":MODE MODE BLOB BLOB STATUS", and a path.
	entries := slices.Collect(slices.Chunk(strings.Split(strings.TrimSuffix(string(out[1:]), "\x00"), "\x00"), 2))
	modifiesSource := func(entry []string) bool { return strings.HasSuffix(entry[0], "M") && inLanguage(entry[1], language) }
	if len(entries) > maxFiles || !slices.ContainsFunc(entries, modifiesSource) {
		return nil, nil
	}
	var edits []edit
	for _, entry := range entries {
		fields := strings.Fields(strings.TrimPrefix(entry[0], ":"))
		e := edit{path: entry[1]}
		if e.before, err = s.blob(fields[0], fields[2]); err != nil {
			return nil, err
		}
		if e.after, err = s.blob(fields[1], fields[3]); err != nil {
			return nil, err
		}
		if e.before != nil || e.after != nil {
			edits = append(edits, e)
		}
	}
	return edits, nil
}

// blob returns the content of a regular file, and nil for any other mode.
func (s *scratch) blob(mode, id string) ([]byte, error) {
	if !strings.HasPrefix(mode, "100") {
		return nil, nil
	}
	content, err := s.git("cat-file", "blob", id)
	return append([]byte{}, content...), err
}
