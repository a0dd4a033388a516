package main

import (
	"encoding/json"
	"fmt"
	"time"
)

// shell times the hook's two calls around a command in a tree of 100,000 files,
// against one git status with git's default settings.
func (b *bench) shell() {
	dir := b.team("shell", func(dir string) {
		for i := range 100_000 {
			write(dir, fmt.Sprintf("tree/area%d/module%d/part%d/file%d.txt", i/4000, i/200%20, i/20%10, i%20), fmt.Sprintln("line", i%20))
		}
		write(dir, ".gitignore", "*.o\nbuild/\nnode_modules/\n")
	})
	// Both git and the hook look harder at a file that has only just been written.
	time.Sleep(2 * time.Second)
	round := 0
	change := func(path string) func() {
		return func() {
			round++
			write(dir, path, fmt.Sprintln("round", round))
		}
	}
	status := job{dir: dir, argv: []string{"git", "status"}, want: "On branch"}
	before := b.call(dir, "Bash", toolInput{Command: "make"}, false, "")
	after := before
	after.stdin = func() []byte {
		return must(json.Marshal(payload{Session: "steady", Dir: dir, Event: "PostToolUse", Tool: "Bash", Input: toolInput{Command: "make"}}))
	}
	measure := func(name string, limit float64) {
		t := b.medians(15, before, after, status)
		row(name, fmt.Sprintf("%s and %s; git %s", ms(t[0]), ms(t[1]), ms(t[2])), ratio(t[0]+t[1], t[2]), atMost, limit)
	}
	measure("around a command that changes nothing", 1.2)

	before.setUp = change("tree/area1/module1/part1/file1.txt")
	after.setUp = change("tree/area2/module2/part2/file2.txt")
	measure("around one that changes a file, after an edit", 1.2)

	after.setUp = func() { b.run(dir, "git", "commit", "-qam", "Work") }
	measure("around one that commits", 0)

	// All that time would mean nothing if the hook had not been looking.
	b.execute(before)
	after.setUp = change("infra/ssh.tf")
	after.quiet = false
	after.want = "infra/ssh.tf is protected"
	b.execute(after)
}
