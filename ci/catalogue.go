package ci

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"sync/atomic"

	"golang.org/x/sync/errgroup"

	"github.com/byleave/byleave/internal/checkout"
	"github.com/byleave/byleave/internal/judge"
	"github.com/byleave/byleave/internal/text"
	"github.com/byleave/byleave/refs"
)

// catalogue holds every text file of the work tree against the rules.
func (r *Report) catalogue(c *checkout.Checkout) error {
	p, err := c.Policy()
	if err != nil {
		return err
	}
	if err := p.Err(); err != nil {
		return err
	}
	paths, err := c.Repo.WorkFiles()
	if err != nil {
		return err
	}
	catalogue := judge.NewCatalogue(p)
	found := make([][]judge.Finding, len(paths))
	var next atomic.Int64
	var workers errgroup.Group
	for range runtime.GOMAXPROCS(0) {
		workers.Go(func() error {
			var buffer bytes.Buffer
			for i := int(next.Add(1)) - 1; i < len(paths); i = int(next.Add(1)) - 1 {
				if !catalogue.Governs(paths[i]) {
					continue
				}
				switch err := readText(&buffer, filepath.Join(c.Repo.Root(), paths[i])); {
				case errors.Is(err, refs.ErrTooLarge):
					found[i] = catalogue.TooLarge(paths[i])
				case err != nil:
					return fmt.Errorf("%s: %w", paths[i], err)
				default:
					found[i] = catalogue.Search(paths[i], buffer.Bytes())
				}
			}
			return nil
		})
	}
	if err := workers.Wait(); err != nil {
		return err
	}
	missing, err := judge.Missing(p, c.OnDisk)
	verdict := judge.Verdict{Findings: append(slices.Concat(found...), missing...)}
	verdict.Sort()
	r.take(verdict)
	r.Rules = totals(verdict.Findings)
	return err
}

// A RuleTotal is what one rule has found in the whole work tree.
type RuleTotal struct {
	Rule     string `json:"rule"`
	Level    string `json:"level"`
	Findings int    `json:"findings"` // at most 100 are counted in one file
	Files    int    `json:"files"`
}

// totals sums up breaches, of which one rule's in one file come together. The
// rule with the most comes first.
func totals(findings []judge.Finding) (all []RuleTotal) {
	places := map[string]int{}
	var last judge.Finding
	for _, f := range findings {
		if _, isBreach := f.Detail.(judge.Breach); !isBreach {
			continue
		}
		i, known := places[f.Rule]
		if !known {
			i = len(all)
			places[f.Rule] = i
			all = append(all, RuleTotal{Rule: f.Rule, Level: string(f.Level)})
		}
		all[i].Findings++
		if f.Rule != last.Rule || f.Path != last.Path {
			all[i].Files++
		}
		last = f
	}
	slices.SortStableFunc(all, func(a, b RuleTotal) int { return b.Findings - a.Findings })
	return all
}

// readText fills buffer with a file, or leaves it empty for what is gone, is no
// ordinary file or is binary.
func readText(buffer *bytes.Buffer, path string) error {
	buffer.Reset()
	info, err := os.Lstat(path)
	if err != nil || !info.Mode().IsRegular() {
		return nil //nolint:nilerr // a tracked file that was deleted
	}
	f, err := os.Open(path)
	if err != nil {
		return err
	}
	defer f.Close()
	buffer.Grow(text.SniffSize)
	start := buffer.AvailableBuffer()[:text.SniffSize]
	n, _ := f.Read(start) // the next read meets the same error
	if text.IsBinary(start[:n]) {
		return nil
	}
	if info.Size() > refs.MaxBlob {
		return refs.ErrTooLarge
	}
	buffer.Write(start[:n])
	_, err = buffer.ReadFrom(f)
	return err
}
