package main

import (
	"crypto/sha256"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/byleave/byleave/internal/graph"
	"github.com/byleave/byleave/internal/graph/lang"
)

// additions holds, for each extension, a function and a type with a method. Their
// names take a number.
var additions = map[string]struct{ function, typ string }{
	".go": {"\nfunc Added%d(n int) int { return n }\n", "\ntype Kind%d struct{}\n\nfunc (Kind%[1]d) String() string { return \"\" }\n"},
	".ts": {"\nexport function added%d(n: number) { return n }\n", "\nexport class Kind%d { toString() { return '' } }\n"},
	".py": {"\ndef added%d(n): return n\n", "\nclass Kind%d:\n    def __str__(self): return ''\n"},
	".rs": {"\npub fn added%d(n: u8) -> u8 { n }\n", "\npub struct Kind%d;\nimpl Kind%[1]d { pub fn new() -> Self { Self } }\n"},
}

// growth measures how the index keeps up, as shares of a full one. Only in large
// repositories is there a target, as a process's own start does not shrink.
func (b *bench) growth() {
	b.grow("Go's source", b.team("growth", func(dir string) { copySource(dir, b.largeSource(), math.Inf(1)) }))
	for _, repo := range b.repos {
		b.grow(filepath.Base(repo), b.copyOf("growth-", repo))
	}
}

func (b *bench) grow(name, dir string) {
	const large = 500_000 // lines
	path := b.mostUsedFile(dir)
	addition, ok := additions[filepath.Ext(path)]
	if !ok {
		fmt.Printf("  %s: not run, as %s is in a language for which no addition is written\n", name, path)
		return
	}
	source := string(must(os.ReadFile(filepath.Join(dir, path))))
	heading := ""
	for line := range strings.Lines(source) {
		if strings.HasPrefix(line, "package ") && heading == "" {
			heading = line
		}
	}
	count := 0
	function := b.command(dir, "symbols", "index")
	function.setUp = func() {
		count++
		write(dir, path, source+fmt.Sprintf(addition.function, count))
	}
	file := b.command(dir, "symbols", "index")
	file.setUp = func() {
		count++
		added := filepath.Join(filepath.Dir(path), fmt.Sprint("added", count, filepath.Ext(path)))
		write(dir, added, heading+fmt.Sprintf(addition.function, count)+fmt.Sprintf(addition.typ, count))
	}
	b.run(dir, "git", "worktree", "add", "-q", "--detach", dir+"-sibling")
	sibling := b.command(dir+"-sibling", "symbols", "index")
	sibling.setUp = func() {
		for _, index := range must(filepath.Glob(filepath.Join(dir, ".git", "byleave", "*sibling*", "graph"))) {
			check(os.Remove(index))
		}
	}

	t := b.medians(3, b.fullIndex(dir), function, file, sibling)
	reading, lines := b.readAndHash(sibling.dir)
	limit := 0.0
	if lines >= large {
		limit = 10
	}
	fmt.Printf("  %s: %.2f million lines, and a full index takes %s; additions go in or beside %s\n", name, float64(lines)/1e6, ms(t[0]), path)
	row(name+": a function added, % of a full index", ms(t[1]), 100*ratio(t[1], t[0]), atMost, limit)
	row(name+": a file added, %", ms(t[2]), 100*ratio(t[2], t[0]), atMost, limit)
	row(name+": a new work tree, %", ms(t[3])+", less "+ms(reading)+" to read and hash", 100*ratio(t[3]-reading, t[0]), atMost, limit)
}

// mostUsedFile returns the file of the symbol that ranks highest.
func (b *bench) mostUsedFile(dir string) string {
	path, _, _ := strings.Cut(b.highImpact(dir)[0], "::")
	return path
}

// readAndHash returns the median time to do so on all cores with the files that
// the index wants, and how many lines they have.
func (b *bench) readAndHash(dir string) (took time.Duration, lines int) {
	paths := slices.DeleteFunc(strings.Split(b.run(dir, "git", "ls-files", "-z"), "\x00"), func(path string) bool { return !graph.Wanted(path) })
	for _, path := range paths {
		lines += strings.Count(string(must(os.ReadFile(filepath.Join(dir, path)))), "\n")
	}
	times := make([]time.Duration, 3)
	for round := range times {
		start := time.Now()
		lang.Each(len(paths), func(i int) { sha256.Sum256(must(os.ReadFile(filepath.Join(dir, paths[i])))) })
		times[round] = time.Since(start)
	}
	slices.Sort(times)
	return times[len(times)/2], lines
}
