package main

import (
	"fmt"
	"os"
	"path/filepath"
	"time"
)

// receive times the same push to a server with the hooks and to one without.
func (b *bench) receive() {
	const commits = 10
	dir := b.team("receive", shop)
	plain := filepath.Join(b.dir, "receive.git")
	addCommits := func(path string) {
		for i := range commits {
			write(dir, path, fmt.Sprintf("pool = %d\n", 100+i))
			b.commit(dir, "Raise the pool")
		}
	}
	addCommits("src/plain.ts")
	b.pushes("10 commits to a target", dir, plain, "main", 40)
	b.pushes("10 commits to another branch", dir, plain, "other", 6)

	b.run(dir, "git", "reset", "-q", "--hard", "origin/main")
	b.grant(dir)
	addCommits("infra/ssh.tf")
	b.run(dir, "git", "push", "-q", "origin", "work")
	b.pushes("10 granted commits to a target, with a receipt", dir, plain, "main", 40)
}

// pushes reports what the hooks add to a push of HEAD, in runs of git rev-parse HEAD.
// Each push goes to a fresh copy of the server, with the caches that earlier pushes would have left.
func (b *bench) pushes(name, dir, server, branch string, limit float64) {
	push := func(name string, prepare func(server string)) job {
		template := filepath.Join(b.dir, name+"-template.git")
		fresh := filepath.Join(b.dir, name+".git")
		check(os.RemoveAll(template))
		b.run(b.dir, "cp", "-a", server, template)
		prepare(template)
		return job{dir: dir, argv: []string{"git", "push", "-q", fresh, "HEAD:refs/heads/" + branch}, setUp: func() {
			check(os.RemoveAll(fresh))
			b.run(b.dir, "cp", "-a", template, fresh)
			time.Sleep(30 * time.Millisecond) // settings are not cached from a config file that is brand new
			b.run(dir, "git", "push", "-q", fresh, "origin/main:refs/heads/earlier")
			b.run(fresh, b.byleave, "board")
		}}
	}
	guarded := push("guarded", func(server string) { b.run(server, b.byleave, "init", "--server") })
	t := b.medians(min(b.rounds, 50), guarded, push("open", func(string) {}), b.revParse(dir))
	row(name, fmt.Sprintf("%s with the hooks, %s without; git %s", ms(t[0]), ms(t[1]), ms(t[2])), ratio(t[0]-t[1], t[2]), atMost, limit)
}
