package ci

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"sync/atomic"

	"golang.org/x/sync/errgroup"

	"github.com/byleave/byleave/internal/checkout"
	"github.com/byleave/byleave/internal/judge"
	"github.com/byleave/byleave/internal/policy"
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
	survey := judge.Catalogue(p)
	found := make([][]judge.Finding, len(paths))
	var next atomic.Int64
	var workers errgroup.Group
	for range runtime.GOMAXPROCS(0) {
		workers.Go(func() error {
			var buffer bytes.Buffer
			for i := int(next.Add(1)) - 1; i < len(paths); i = int(next.Add(1)) - 1 {
				if !slices.ContainsFunc(p.Rules, func(r *policy.Rule) bool { return r.Detect != nil && r.Governs(paths[i]) }) {
					continue
				}
				if err := readText(&buffer, filepath.Join(c.Repo.Root(), paths[i])); err != nil {
					return fmt.Errorf("%s: %w", paths[i], err)
				}
				found[i] = survey(paths[i], buffer.Bytes())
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
	return err
}

// readText fills buffer with a file, or leaves it empty for what is gone, is no
// ordinary file or, by git's test, is binary.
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
	const sniff = 8000
	buffer.Grow(sniff)
	start := buffer.AvailableBuffer()[:sniff]
	n, _ := f.Read(start) // the next read meets the same error
	if bytes.IndexByte(start[:n], 0) >= 0 {
		return nil
	}
	if info.Size() > refs.MaxBlob {
		return fmt.Errorf("%w: the limit is %d bytes; except it in the rule's paths", refs.ErrTooLarge, refs.MaxBlob)
	}
	buffer.Write(start[:n])
	_, err = buffer.ReadFrom(f)
	return err
}
