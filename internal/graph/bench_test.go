package graph

import (
	"flag"
	"fmt"
	"io/fs"
	"os"
	"regexp"
	"slices"
	"testing"
	"time"
)

var benchRepo = flag.String("repo", "../..", "the `folder` whose files the benchmarks copy and index")

func benchTree(b *testing.B) *tree {
	w := newTree(b, nil)
	repo := os.DirFS(*benchRepo)
	w.must(fs.WalkDir(repo, ".", func(path string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.Type().IsRegular() || !Wanted(path) {
			return err
		}
		text, err := fs.ReadFile(repo, path)
		w.write(path, string(text))
		return err
	}))
	time.Sleep(2 * clockTick)
	return w
}

func BenchmarkIndex(b *testing.B) {
	w := benchTree(b)
	update := func(b *testing.B) *Graph {
		g, _, err := Update(b.Context(), w.Options)
		if err != nil {
			b.Fatal(err)
		}
		return g
	}
	var central Symbol
	for s := range update(b).Symbols() {
		if s.Percentile > central.Percentile {
			central = s
		}
	}
	b.Run("full", func(b *testing.B) {
		for b.Loop() {
			w.must(os.RemoveAll(w.CacheDir))
			w.must(os.Remove(w.IndexPath))
			update(b)
		}
	})
	b.Run("unchanged+blast", func(b *testing.B) {
		for b.Loop() {
			g := update(b)
			g.Blast(central)
			w.must(g.Close())
		}
	})
	b.Run("open+summarize", func(b *testing.B) {
		for b.Loop() {
			g, err := Open(w.IndexPath)
			w.must(err)
			g.Summarize(g.Lookup(central.Path, central.Name)[0], 5)
			w.must(g.Close())
		}
	})
	b.Run("body edit", func(b *testing.B) {
		// Each round takes another Go file, in strides through the repository.
		opening := regexp.MustCompile(`(?m)^func .*\{$`)
		paths := slices.DeleteFunc(slices.Clone(w.Paths), func(path string) bool { return !opening.MatchString(w.files[path]) })
		for i := 0; b.Loop(); i++ {
			path := paths[i*37%len(paths)]
			w.write(path, opening.ReplaceAllString(w.files[path], fmt.Sprint("$0\n_ = ", i)))
			update(b)
		}
	})
}
