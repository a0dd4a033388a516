package main

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"hash/crc32"
	"io/fs"
	"maps"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/byleave/byleave/internal/graph"
	"github.com/byleave/byleave/internal/graph/lang"
)

func (b *bench) fullIndex(dir string) job {
	j := b.command(dir, "symbols", "index")
	j.setUp = func() { check(os.RemoveAll(filepath.Join(dir, ".git", "byleave"))) }
	return j
}

// peer returns a job for codegraph, cut off from the network where that is possible.
func (b *bench) peer(dir string, args ...string) job {
	argv := append([]string{b.codegraph}, args...)
	if exec.Command("unshare", "-n", "true").Run() == nil {
		argv = append([]string{"unshare", "-n"}, argv...)
	}
	return job{dir: dir, argv: argv}
}

// copyOf returns a team's clone that holds the files of a repository.
func (b *bench) copyOf(prefix, repo string) string {
	return b.team(prefix+filepath.Base(repo), func(dir string) {
		b.run(must(filepath.Abs(repo)), "git", "checkout-index", "--all", "--prefix="+dir+"/")
		write(dir, ".git/info/exclude", ".codegraph/\n")
	})
}

func (b *bench) index() {
	if len(b.repos) == 0 {
		fmt.Println("  not run: name some repositories with REPOS, and the peer with CODEGRAPH")
	}
	for _, repo := range b.repos {
		name := filepath.Base(repo)
		dir := b.copyOf("index-", repo)
		symbol, edit := b.typicalEdit(dir)
		b.compare(name+": nudge, in a file of median size", b.rounds, b.call(dir, "Edit", edit, true, "dependents"), 15)

		ours := b.fullIndex(dir)
		if b.codegraph == "" {
			row(name+": full index, seconds", fmt.Sprintf("%.0f MiB; no peer was given", b.peak(ours)), b.medians(5, ours)[0].Seconds(), atMost, 0)
			continue
		}
		theirs := b.peer(dir, "init")
		theirs.setUp = func() { check(os.RemoveAll(filepath.Join(dir, ".codegraph"))) }
		b.race(name+": full index, times as fast as codegraph", ours, theirs, 8)
		mine := b.peak(ours)
		peer := b.peak(theirs)
		row(name+": full index, share of its memory", fmt.Sprintf("%.0f MiB to %.0f MiB", mine, peer), mine/peer, atMost, 0.5)

		limit := 0.0
		if strings.HasSuffix(edit.FilePath, ".go") {
			limit = 10
		}
		source := string(must(os.ReadFile(edit.FilePath)))
		edits := 0
		ours = b.command(dir, "symbols", "index")
		theirs = b.peer(dir, "sync")
		ours.setUp = func() {
			edits++
			write("", edit.FilePath, strings.Replace(source, edit.OldString, strings.ReplaceAll(edit.NewString, marker, fmt.Sprint(edits)), 1))
		}
		b.race(name+": one body edited, to its sync", ours, theirs, limit)
		b.race(name+": blast-radius, to its impact", b.command(dir, symbol.Name, "blast-radius", symbol.String()),
			b.peer(dir, "impact", symbol.Name[strings.LastIndexByte(symbol.Name, '.')+1:]), limit)
	}
}

func (b *bench) race(name string, ours, theirs job, limit float64) {
	t := b.medians(5, ours, theirs)
	row(name, ms(t[0])+" to "+ms(t[1]), ratio(t[1], t[0]), atLeast, limit)
}

// highImpact returns the symbols whose edits are nudged, the highest in rank first.
func (b *bench) highImpact(dir string) (symbols []string) {
	var preview struct{ Symbols []struct{ Symbol string } }
	check(json.Unmarshal([]byte(b.run(dir, b.byleave, "gate", "--preview", "--json")), &preview))
	for _, s := range preview.Symbols {
		symbols = append(symbols, s.Symbol)
	}
	return symbols
}

// marker is a number in the statement that typicalEdit adds.
const marker = "424242"

// typicalEdit returns an edit to the body of a high-impact function, in the file
// of median size among those that have one.
func (b *bench) typicalEdit(dir string) (graph.Symbol, toolInput) {
	found := b.bodyEdits(dir)
	return found[len(found)/2].symbol, found[len(found)/2].edit
}

// A bodyEdit adds a statement to a function, in a file of some size.
type bodyEdit struct {
	symbol graph.Symbol
	edit   toolInput
	size   int
}

// bodyEdits returns an edit for each file that has a high-impact function, smallest first.
func (b *bench) bodyEdits(dir string) (found []bodyEdit) {
	seen := map[string]bool{}
	for _, high := range b.highImpact(dir) {
		path, name, _ := strings.Cut(high, "::")
		if seen[path] {
			continue
		}
		source := must(os.ReadFile(filepath.Join(dir, path)))
		for _, s := range must(graph.Outline(path, source)).Shapes {
			line := string(bytes.SplitAfter(source, []byte("\n"))[s.Line-1])
			opens := strings.HasSuffix(line, " {\n") || strings.HasSuffix(line, ":\n")
			if s.Name != name || s.Kind != lang.Function && s.Kind != lang.Method || !opens || bytes.Count(source, []byte(line)) > 1 || seen[path] {
				continue
			}
			indent := line[:len(line)-len(strings.TrimLeft(line, " \t"))]
			edit := toolInput{FilePath: filepath.Join(dir, path), OldString: line, NewString: line + indent + "    print(" + marker + ");\n"}
			found = append(found, bodyEdit{symbol: graph.Symbol{Path: path, Name: name}, edit: edit, size: len(source)})
			seen[path] = true
		}
	}
	if len(found) == 0 {
		panic(dir + " has no high-impact function to edit")
	}
	slices.SortStableFunc(found, func(a, b bodyEdit) int { return a.size - b.size })
	return found
}

type size struct{ bytes, lines float64 }

// copySource copies the Go files of whole folders, in a shuffled order, until
// they hold limit lines.
func copySource(to, from string, limit float64) (total size) {
	from = must(filepath.EvalSymlinks(from))
	folders := map[string][]string{}
	check(filepath.WalkDir(from, func(path string, d fs.DirEntry, err error) error {
		if err != nil || !d.Type().IsRegular() {
			return err
		}
		rel := filepath.ToSlash(must(filepath.Rel(from, path)))
		if d.Name() == "go.mod" && graph.Wanted(rel) {
			write(to, rel, string(must(os.ReadFile(path))))
		} else if strings.HasSuffix(rel, ".go") && graph.Wanted(rel) {
			folders[filepath.Dir(rel)] = append(folders[filepath.Dir(rel)], rel)
		}
		return nil
	}))
	byHash := func(a, b string) int {
		return cmp.Compare(crc32.ChecksumIEEE([]byte(a)), crc32.ChecksumIEEE([]byte(b)))
	}
	for _, folder := range slices.SortedFunc(maps.Keys(folders), byHash) {
		for _, rel := range folders[folder] {
			if total.lines >= limit {
				return total
			}
			content := must(os.ReadFile(filepath.Join(from, rel)))
			write(to, rel, string(content)+"\n// "+filepath.Base(to)+"\n") // so that no copy is another's cache hit
			total = size{total.bytes + float64(len(content)), total.lines + float64(bytes.Count(content, []byte("\n")))}
		}
	}
	return total
}

// largeSource returns a folder with a million lines of Go or more.
func (b *bench) largeSource() string {
	if b.large != "" {
		return b.large
	}
	return filepath.Join(b.run(b.dir, "go", "env", "GOROOT"), "src")
}

func (b *bench) scale() {
	source := b.largeSource()
	var whole, part size
	small := b.team("small", shop)
	large := b.team("large", func(dir string) { shop(dir); whole = copySource(filepath.Join(dir, "big"), source, math.Inf(1)) })
	tenth := b.team("tenth", func(dir string) { shop(dir); part = copySource(filepath.Join(dir, "big"), source, whole.lines/10) })
	fmt.Printf("  on %.2f million lines, and on a tenth of them, %.2f million\n", whole.lines/1e6, part.lines/1e6)

	_, typical := b.typicalEdit(large)
	for _, c := range []struct {
		name         string
		large, small job
	}{
		{
			name:  "unprotected edit, large to small",
			large: b.edit(large, "src/plain.ts"),
			small: b.edit(small, "src/plain.ts"),
		},
		{name: "the same nudge, large to small", large: b.nudge(large), small: b.nudge(small)},
		{
			name:  "nudge in its own file of median size, to small",
			large: b.call(large, "Edit", typical, true, "dependents"),
			small: b.nudge(small),
		},
	} {
		t := b.medians(b.rounds, c.large, c.small)
		row(c.name, ms(t[0])+" to "+ms(t[1]), ratio(t[0], t[1]), atMost, 1.5)
	}
	// A tenth lacks most of what it imports, so it is less work for each line than
	// the whole. Ten copies of it are ten times the same work.
	copies := b.team("copies", func(dir string) {
		shop(dir)
		for i := range 10 {
			copySource(filepath.Join(dir, fmt.Sprint("big", i)), source, whole.lines/10)
		}
	})
	t := b.medians(3, b.fullIndex(tenth), b.fullIndex(large), b.fullIndex(copies))
	peaks := []float64{b.peak(b.fullIndex(tenth)), b.peak(b.fullIndex(large)), b.peak(b.fullIndex(copies))}
	row("full index, MiB", ms(t[1]), peaks[1], atMost, 1536)
	for i, name := range []string{"the whole to a tenth", "ten copies of a tenth to one"} {
		row("index time, "+name, ms(t[i+1])+" to "+ms(t[0]), ratio(t[i+1], t[0]), atMost, 12)
		row("index memory, "+name, fmt.Sprintf("%.0f MiB to %.0f MiB", peaks[i+1], peaks[0]), peaks[i+1]/peaks[0], atMost, 12)
	}
}
