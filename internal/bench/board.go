package main

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/hiddeco/sshsig"
	"golang.org/x/crypto/ssh"

	"github.com/byleave/byleave/grants"
	"github.com/byleave/byleave/internal/board"
	"github.com/byleave/byleave/internal/ledger"
	"github.com/byleave/byleave/internal/scope"
	"github.com/byleave/byleave/refs"
)

const crowd = 10_000

// crowded returns a team with 10,000 open tasks, each with a valid grant, a commit
// each as in real use. It signs in process, since ssh-keygen would take minutes.
func (b *bench) crowded(name string) string {
	dir := b.team(name, shop)
	now := time.Now().UTC().Truncate(time.Second)
	signer := must(ssh.ParsePrivateKey(must(os.ReadFile(filepath.Join(b.dir, "ana")))))
	var tasks, signed []refs.Batch
	for i := range crowd {
		id := ledger.RandomID()
		branch := fmt.Sprint("branch-", i)
		path := fmt.Sprintf("infra/service%d/main%d.tf", i%100, i)
		record := board.Record{Version: ledger.Version, Task: id, At: now, By: "agent"}
		create := record
		declare := record
		create.Kind = board.Create
		create.Title = "Resize " + path
		create.Target = "main"
		create.Branch = branch
		declare.Kind = board.Declare
		declare.Scope = []scope.Item{{Path: path}}
		declare.Reason = "it is too small"
		tasks = append(tasks, ledger.Batch(must(ledger.New(create)), must(ledger.New(declare))))

		grant := must(ledger.New(grants.Statement{Type: "grant", Version: ledger.Version, Policy: policyID, Target: "main", Task: id, Title: create.Title,
			Reason: declare.Reason, Branch: branch, Scope: []string{path}, Issued: now, Expires: now.Add(24 * time.Hour), Nonce: id + id}))
		grant.Signature = sshsig.Armor(must(sshsig.Sign(bytes.NewReader(grant.Data), signer, sshsig.HashSHA512, "byleave")))
		signed = append(signed, ledger.Batch(grant))
	}
	repo := must(refs.Open(context.Background(), dir, refs.Options{Env: b.env}))
	defer repo.Close()
	check(repo.Append(board.Log, now, tasks...))
	check(repo.Append(grants.LogName("main"), now, signed...))
	b.run(dir, b.byleave, "sync")
	return dir
}

func (b *bench) board() {
	empty := b.team("empty", shop)
	full := b.crowded("full")
	t := b.medians(b.rounds, b.edit(full, "src/plain.ts"), b.edit(empty, "src/plain.ts"))
	row("unprotected edit, 10,000 tasks and grants to none", ms(t[0])+" to "+ms(t[1]), ratio(t[0], t[1]), atMost, 1.25)
	b.grant(empty)
	b.grant(full)
	t = b.medians(b.rounds, b.edit(full, "infra/ssh.tf"), b.edit(empty, "infra/ssh.tf"))
	row("granted edit, 10,000 tasks and grants to one", ms(t[0])+" to "+ms(t[1]), ratio(t[0], t[1]), atMost, 1.25)

	list := b.command(full, "granted", "board")
	b.compare("board, with its fetch", 21, list, 100)
	b.compare("board --json", 21, b.command(full, "granted", "board", "--json"), 100)
	landings := 0
	list.setUp = func() {
		landings++
		b.moveMain(full, fmt.Sprint("news ", landings))
	}
	b.compare("board after the target has moved", 11, list, 200)
	list.setUp = func() { check(os.RemoveAll(filepath.Join(full, ".git", "byleave"))) }
	b.compare("board with no cache, verifying every grant", 3, list, 0)
}
