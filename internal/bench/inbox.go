package main

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/byleave/byleave/internal/forge"
	"github.com/byleave/byleave/internal/forge/fake"
)

// The open pull requests, and how many of them change between two calls.
const (
	openPulls    = 100
	changedPulls = 10
)

// inbox lists pull requests that are all blocked, and all behind their target, so that
// each takes a real merge. The API and git are both served over HTTP on loopback.
func (b *bench) inbox() {
	author := b.team("pulls", shop)
	bare := author + ".git"
	server := fake.GitHub(bare)
	defer server.Close()
	start := b.run(author, "git", "rev-parse", "HEAD")
	write(author, "NEWS", "news\n")
	b.commit(author, "Move on")
	b.run(author, "git", "push", "-q", "origin", "HEAD:main")

	pushes := 0
	push := func(count int) {
		command := []string{"git", "push", "-qf", "origin"}
		for range count {
			number := 1 + pushes%openPulls
			pushes++
			b.run(author, "git", "checkout", "-q", "--detach", start)
			write(author, "infra/ssh.tf", fmt.Sprintf("pool = %d\n", 100+pushes))
			b.commit(author, "Resize the pool")
			pr := forge.PullRequest{Number: number, Title: "Resize the pool", Base: "main", Branch: fmt.Sprint("pool", number)}
			pr.Head = b.run(author, "git", "rev-parse", "HEAD")
			server.Put(pr)
			command = append(command, fmt.Sprintf("%s:refs/pull/%d/head", pr.Head, number), pr.Head+":refs/heads/"+pr.Branch)
		}
		b.run(author, command...)
	}
	push(openPulls)

	dir := filepath.Join(b.dir, "approver")
	b.run(b.dir, "git", "clone", "-q", server.Remote, dir)
	defer func(env []string) { b.env = env }(b.env)
	b.env = slices.Concat(b.env, server.Env)
	list := b.command(dir, fmt.Sprint("pull request ", openPulls), "inbox")
	b.compare("inbox, 100 pull requests, none changed", 11, list, 0)
	list.setUp = func() { push(changedPulls) }
	b.compare("the same, 10 changed since the last call", 11, list, 400)
	list.setUp = func() { check(os.RemoveAll(filepath.Join(dir, ".git", "byleave"))) }
	b.compare("the same, with no cache", 3, list, 0)
}
