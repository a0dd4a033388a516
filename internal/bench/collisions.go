package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/byleave/byleave/internal/graph/lang"
)

// collisions measures the comparison of eight work trees. Each has changed five
// files that hold a high-impact function, three of them in a commit, and shares
// one with the next. Then one renames a function, and the first adds a use of it.
func (b *bench) collisions() {
	if len(b.repos) == 0 {
		fmt.Println("  not run: name some repositories with REPOS")
	}
	for _, repo := range b.repos {
		const trees, files, committed, rounds = 8, 5, 3, 21
		name := filepath.Base(repo)
		first := b.copyOf("collisions-", repo)
		all := b.bodyEdits(first)
		needed := trees*(files-1) + 1
		if len(all) < needed || lang.Of(all[0].symbol.Path) != "go" {
			fmt.Printf("  %s: not run: it takes %d Go files with a high-impact function\n", name, needed)
			continue
		}
		edits := all[(len(all)-needed)/2:][:needed]
		b.run(first, "git", "switch", "-qC", "work0", "origin/main")
		dirs := []string{first}
		for i := 1; i < trees; i++ {
			dirs = append(dirs, fmt.Sprint(first, "-", i))
			b.run(first, "git", "worktree", "add", "-q", "-b", fmt.Sprint("work", i), dirs[i], "origin/main")
		}
		for i, dir := range dirs {
			for n, e := range edits[i*(files-1):][:files] {
				replaceIn(dir, e.symbol.Path, e.edit.OldString, fmt.Sprintf("%s\tprint(%d)\n", e.edit.OldString, i))
				if n+1 == committed {
					b.commit(dir, "Edit three bodies")
				}
			}
		}
		b.compare(name+": eight work trees, one conflict", rounds, b.command(first, "conflict", "collisions"), 400)

		renamed := plainFunction(edits[2*files:])
		replaceIn(dirs[1], renamed.symbol.Path, renamed.edit.OldString, strings.Replace(renamed.edit.OldString, "(", "Renamed(", 1))
		use := filepath.Join(filepath.Dir(renamed.symbol.Path), "newuse.go")
		write(first, use, packageClause(renamed.edit.FilePath)+"\nvar _ = "+renamed.symbol.Name+"\n")
		b.compare(name+": and one break", rounds, b.command(first, "breaks your", "collisions"), 400)

		for _, e := range edits[:files] {
			b.execute(b.event(first, payload{Event: "PostToolUse", Tool: "Edit", Input: e.edit}))
		}
		b.compare(name+": stop, among them", rounds, b.event(first, payload{Event: "Stop"}), 100)
		write(first, "notes.txt", "size = 10\n")
		b.compare(name+": unprotected edit, among them", b.rounds, b.edit(first, "notes.txt"), 8)
	}
}

func replaceIn(dir, path, old, replacement string) {
	source := string(must(os.ReadFile(filepath.Join(dir, path))))
	write(dir, path, strings.Replace(source, old, replacement, 1))
}

// plainFunction returns the first edit that is not to a method, nor to a generic function.
func plainFunction(edits []bodyEdit) bodyEdit {
	for _, e := range edits {
		if strings.HasPrefix(e.edit.OldString, "func "+e.symbol.Name+"(") {
			return e
		}
	}
	panic("there is no plain function to rename")
}

func packageClause(file string) string {
	for line := range strings.Lines(string(must(os.ReadFile(file)))) {
		if strings.HasPrefix(line, "package ") {
			return line
		}
	}
	panic(file + " names no package")
}
