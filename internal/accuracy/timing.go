package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"runtime/pprof"
	"time"

	"github.com/byleave/byleave/internal/graph"
)

// timeIndex indexes repo from an empty cache, and prints what that cost.
func timeIndex(out io.Writer, repo repository, profile string) error {
	scratch, err := os.MkdirTemp("", "accuracy-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(scratch)
	if profile != "" {
		f, err := os.Create(profile)
		if err != nil {
			return err
		}
		defer f.Close()
		if err := pprof.StartCPUProfile(f); err != nil {
			return err
		}
		defer pprof.StopCPUProfile()
	}
	before, _ := usage()
	start := time.Now()
	_, report, err := graph.Update(context.Background(), graph.Options{
		Root: repo.dir, Paths: repo.paths, CacheDir: filepath.Join(scratch, "units"), IndexPath: filepath.Join(scratch, "index"),
	})
	if err != nil {
		return err
	}
	if report.Unsaved != "" {
		return errors.New(report.Unsaved)
	}
	wall := time.Since(start)
	after, peak := usage()
	fmt.Fprintf(out, "%s: %d files, %d symbols, %d edges, %d gaps\nwall %.3f s, CPU %.3f s, peak RSS %d MiB\n",
		filepath.Base(repo.dir), report.Files, report.Symbols, report.Edges, len(report.Gaps),
		wall.Seconds(), (after - before).Seconds(), peak>>20)
	return nil
}
