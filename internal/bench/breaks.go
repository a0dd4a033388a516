package main

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
)

// breaks measures the search for broken references, at stop and in the check. The
// five files are those nearest the median size that have a high-impact function.
func (b *bench) breaks() {
	if len(b.repos) == 0 {
		fmt.Println("  not run: name some repositories with REPOS")
	}
	for _, repo := range b.repos {
		const files, rounds = 5, 21
		name := filepath.Base(repo)
		dir := b.copyOf("breaks-", repo)
		all := b.bodyEdits(dir)
		edits := all[max(len(all)-files, 0)/2:][:min(files, len(all))]
		limit := 0.0
		if strings.HasSuffix(edits[0].symbol.Path, ".go") {
			limit = 100
		}
		for _, e := range edits {
			b.apply(dir, e.edit)
		}
		stop := b.event(dir, payload{Event: "Stop"})
		check := b.command(dir, "", "check", "--offline")
		b.compare(name+": stop, five bodies", rounds, stop, limit)
		b.commit(dir, "Edit five bodies")
		b.compare(name+": check, five bodies", rounds, check, 0)

		last := edits[len(edits)-1]
		function := last.symbol.Name[strings.LastIndexByte(last.symbol.Name, '.')+1:]
		last.edit.NewString = strings.Replace(last.edit.OldString, " "+function, " "+function+"Renamed", 1)
		b.apply(dir, last.edit)
		stop.want = "breaks"
		b.execute(stop)
		stop.want = "" // it is said once, though the search is made each time
		b.compare(name+": stop, and one renamed", rounds, stop, limit)
		b.commit(dir, "Rename one")
		check.want = "breaks"
		b.compare(name+": check, and one renamed", rounds, check, 0)
		fmt.Printf("  %s: the one is %s\n", name, last.symbol)
	}
}

// apply makes an edit as an agent does, and tells the hook.
func (b *bench) apply(dir string, edit toolInput) {
	source := string(must(os.ReadFile(edit.FilePath)))
	write("", edit.FilePath, strings.Replace(source, edit.OldString, edit.NewString, 1))
	b.execute(b.event(dir, payload{Event: "PostToolUse", Tool: "Edit", Input: edit}))
}

// event returns the hook's job for an event of one steady session.
func (b *bench) event(dir string, p payload) job {
	p.Session = "steady"
	p.Dir = dir
	j := b.command(dir, "", "hook")
	j.stdin = func() []byte { return must(json.Marshal(p)) }
	return j
}
