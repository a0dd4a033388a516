package main

import (
	"fmt"
	"path/filepath"
)

// moveMain lands an unprotected change on the target, and goes back to the work.
func (b *bench) moveMain(dir, news string) {
	b.run(dir, "git", "switch", "-q", "main")
	write(dir, "NEWS", news+"\n")
	b.commit(dir, "Move on")
	b.run(dir, "git", "push", "-q", "origin", "main", "work")
	b.run(dir, "git", "switch", "-q", "work")
}

func (b *bench) check() {
	b.compare("check of 100 commits", 11, b.checkOfCommits(b.team("check", shop)), 100)
	b.compare("the same, with 10,000 grants to read uncached", 11, b.checkOfCommits(b.crowded("crowded")), 250)
	t := b.medians(7, b.checkOfPin(3000), b.checkOfPin(1000))
	row("check of a pin, 3,000 files to 1,000", ms(t[0])+" to "+ms(t[1]), ratio(t[0], t[1]), atMost, 4)
}

func (b *bench) checkOfCommits(dir string) job {
	b.grant(dir)
	for i := range 100 {
		write(dir, fmt.Sprintf("src/step%d.ts", i), fmt.Sprintf("export const step = %d\n", i))
		write(dir, "infra/ssh.tf", fmt.Sprintf("pool = %d\n", 100+i))
		b.commit(dir, fmt.Sprint("Step ", i))
	}
	b.moveMain(dir, "news") // so that there is a real merge to make
	return b.command(dir, "from ana", "check")
}

func (b *bench) checkOfPin(files int) job {
	dir := b.team(fmt.Sprint("pin", files), shop)
	for i := range files {
		write(dir, fmt.Sprintf("infra/service%d/main%d.txt", i%100, i), fmt.Sprintf("pool = %d\n", i))
	}
	b.commit(dir, "Add services")
	b.moveMain(dir, "news")
	b.run(dir, "git", "config", "gpg.format", "ssh")
	b.run(dir, "git", "config", "user.signingkey", filepath.Join(b.dir, "ana"))
	b.run(dir, b.byleave, "grant", "--pin", "work", "--yes")
	return b.command(dir, "pinned grant", "check")
}
