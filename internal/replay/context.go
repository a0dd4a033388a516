package main

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"math"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/byleave/byleave/internal/graph"
)

// A contextPart gives a commit's subject to context and to git grep, and counts
// the source files that the commit changed among as many files from each.
type contextPart struct {
	options
	context, grep share
	sizes         []int
}

func newContextPart(o options) part { return &contextPart{options: o} }

func isSource(path string) bool {
	language, _ := graph.LanguageOf(path)
	return language != "" && graph.Wanted(path)
}

func (p *contextPart) play(s *scratch, c commit) error {
	if c.subject == "" {
		return nil
	}
	found, err := contextFiles(s, c.subject)
	if err != nil {
		return err
	}
	grepped, err := grepFiles(s, c.subject)
	if err != nil {
		return err
	}
	grepped = grepped[:min(len(grepped), len(found))]
	p.sizes = append(p.sizes, len(found))
	for _, e := range c.edits {
		if e.before == nil || !isSource(e.path) {
			continue
		}
		p.context.add(slices.Contains(found, e.path))
		p.grep.add(slices.Contains(grepped, e.path))
		if !slices.Contains(found, e.path) {
			fmt.Fprintf(p.detail, "context: %s misses %s\n", c, e.path)
		}
	}
	return nil
}

// contextFiles returns every source file that the answer names.
func contextFiles(s *scratch, subject string) ([]string, error) {
	out, err := s.byleave("context", "--json", "--", subject)
	if err != nil {
		return nil, err
	}
	var answer struct {
		Files    []struct{ Path string }
		Excerpts []struct{ Symbol string }
		Related  []string
	}
	if err := json.Unmarshal(out, &answer); err != nil {
		return nil, err
	}
	files := answer.Related
	for _, f := range answer.Files {
		files = append(files, f.Path)
	}
	for _, e := range answer.Excerpts {
		files = append(files, e.Symbol)
	}
	for i := range files {
		files[i], _, _ = strings.Cut(files[i], "::")
	}
	files = slices.DeleteFunc(files, func(path string) bool { return !isSource(path) })
	slices.Sort(files)
	return slices.Compact(files), nil
}

// grepFiles ranks the source files by the words of a subject that they hold, in any
// case and anywhere in a line. A word counts for more the fewer files have it,
// and the number of matching lines breaks a tie.
func grepFiles(s *scratch, subject string) ([]string, error) {
	all, err := s.files("HEAD")
	if err != nil {
		return nil, err
	}
	all = slices.DeleteFunc(all, func(path string) bool { return !isSource(path) })
	separates := func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) && r != '_' }
	words := strings.FieldsFunc(strings.ToLower(subject), separates)
	words = slices.DeleteFunc(words, func(word string) bool { return len(word) < 3 })
	slices.Sort(words)
	weight := map[string]float64{}
	lines := map[string]int{}
	for _, word := range slices.Compact(words) {
		counts, err := grep(s, word)
		if err != nil {
			return nil, err
		}
		for path, n := range counts {
			weight[path] += math.Log(float64(len(all)+1) / (float64(len(counts)) + 0.5))
			lines[path] += n
		}
	}
	return slices.SortedFunc(maps.Keys(weight), func(a, b string) int {
		return cmp.Or(cmp.Compare(weight[b], weight[a]), lines[b]-lines[a], cmp.Compare(a, b))
	}), nil
}

// grep counts the lines that hold a word, in each source file that has any.
func grep(s *scratch, word string) (map[string]int, error) {
	out, err := s.git("grep", "--count", "-z", "-I", "-i", "-F", "-e", word)
	if exit, ok := errors.AsType[*exec.ExitError](err); ok && exit.ExitCode() == 1 {
		return nil, nil
	}
	counts := map[string]int{}
	for line := range strings.Lines(string(out)) {
		if path, count, _ := strings.Cut(line, "\x00"); isSource(path) {
			counts[path], _ = strconv.Atoi(strings.TrimSpace(count)) // git prints a number
		}
	}
	return counts, err
}

func (p *contextPart) report(out io.Writer) {
	row(out, "changed files that context finds", p.context, "")
	row(out, "those that git grep finds, in as many files", p.grep, "")
	row(out, "context over grep", fmt.Sprintf("%.2f", float64(p.context.hits)/float64(max(p.grep.hits, 1))), "target: 1.20 or more")
	row(out, "files in an answer", spread(p.sizes), "")
}

// spread describes some sizes.
func spread(sizes []int) string {
	if len(sizes) == 0 {
		return "no cases"
	}
	sum := 0
	for _, n := range sizes {
		sum += n
	}
	return fmt.Sprintf("median %d, mean %.1f", slices.Sorted(slices.Values(sizes))[len(sizes)/2], float64(sum)/float64(len(sizes)))
}
