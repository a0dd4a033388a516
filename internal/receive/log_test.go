package receive_test

import (
	"fmt"
	"os/exec"
	"strings"
	"sync"
	"testing"

	"github.com/byleave/byleave/internal/receive"
	"github.com/byleave/byleave/internal/refname"
	"github.com/byleave/byleave/internal/sandbox/team"
)

// commitFiles makes a commit in the agent's clone, of files given as path and content in turn.
func (s server) commitFiles(parent string, files ...string) string {
	s.t.Helper()
	s.agent.Git("read-tree", "--empty")
	for i := 0; i < len(files); i += 2 {
		blob := strings.TrimSpace(s.Try(s.agent.Dir, files[i+1], "git", "hash-object", "-w", "--stdin").Stdout)
		s.agent.Git("update-index", "--add", "--cacheinfo", "100644,"+blob+","+files[i])
	}
	args := []string{"commit-tree", "-m", "Add", s.agent.Git("write-tree")}
	if parent != "" {
		args = append(args, "-p", parent)
	}
	s.agent.Git("read-tree", "HEAD")
	return s.agent.Git(args...)
}

var recordName = strings.Repeat("ab", 32) + ".json"

func TestLogsOnlyMoveForward(t *testing.T) {
	for _, prefix := range []string{"refs/byleave", "refs/heads/byleave"} {
		t.Run(prefix, func(t *testing.T) {
			s := newServer(t, "remote_refs: "+prefix+"\n"+infra)
			first := s.commitFiles("", "junk", "readers skip this")
			second := s.commitFiles(first, recordName, "not JSON")
			newer := s.commitFiles(second, recordName, `{"type": "revocation", "version": 2}`)
			s.agent.Git("tag", "-a", "-m", "Tag", "tag", second)
			for _, log := range []string{"/board", "/requests", "/grants/main", "/landed/release%2F1", "-pins/blobs"} {
				ref := prefix + log
				s.takes(second + ":" + ref)
				s.refuses("+"+first+":"+ref, "only move forward")
				s.refuses(":"+ref, "cannot be deleted")
				s.refuses(newer+":"+ref, "newer format")
			}
			s.refuses("+tag:"+prefix+"/board +HEAD^{tree}:"+prefix+"/grants/other", "is not a commit")
			s.refuses("HEAD:"+prefix+"/grants/next/x", "would keep byleave from making its logs")
			s.git("symbolic-ref", "refs/heads/alias", prefix+"/board")
			s.refuses("+HEAD:alias", "only move forward")
			s.takes("HEAD:" + prefix + "/try")
		})
	}
}

func TestNoRefMayStandInALogsWay(t *testing.T) {
	s := newServer(t, infra)
	for _, ref := range []string{"refs/byleave/grants", "refs/byleave/landed", "refs/byleave/board/x", "refs/notes/byleave/x"} {
		s.refuses("HEAD:"+ref, "choose another")
	}
}

func TestALogWithAnUnreadableTreeIsRefused(t *testing.T) {
	s := newServer(t, infra)
	tip := s.commitFiles("", "junk", "sound")
	s.takes(tip + ":refs/byleave/board")
	tree := strings.TrimSpace(s.Try(s.Remote, "no tree", "git", "hash-object", "-w", "-t", "tree", "--literally", "--stdin").Stdout)
	next := s.git("commit-tree", "-m", "Add", "-p", tip, tree)
	got := s.Try(s.Remote, tip+" "+next+" refs/byleave/board\n", binary, "receive")
	if got.Exit != 1 || !strings.Contains(got.Stderr, "could not be read") {
		t.Errorf("got %+v", got)
	}
}

func TestALogIsRepairedThroughTheDoor(t *testing.T) {
	const log = "refs/byleave/grants/main"
	s := newServer(t, infra)
	for _, branch := range []string{"one", "two"} {
		s.Approver("ana").Grant(team.Grant{Scope: []string{"infra/"}, Branch: branch})
	}
	whole := s.git("rev-parse", log)
	s.git("update-ref", log, whole+"~")
	s.Approver("ana").Sync()
	has(t, s.git("rev-parse", log), whole)

	// What is no log can be deleted, but nobody may only claim that it is none.
	tree := s.git("rev-parse", "main^{tree}")
	if got := s.Try(s.Remote, tree+" "+strings.Repeat("0", len(tree))+" "+log+"\n", binary, "receive"); got.Exit != 1 {
		t.Errorf("got %+v", got)
	}
	s.git("update-ref", log, tree)
	s.takes(":" + log)
	s.Approver("ana").Sync()
	has(t, s.git("rev-parse", log), whole)
}

func TestConcurrentWritersAllGetThrough(t *testing.T) {
	s := newServer(t, infra)
	var commands []*exec.Cmd
	for i := range 4 {
		cmd := exec.Command(binary, "declare", fmt.Sprint("file", i), "--reason", fmt.Sprint("writer", i))
		cmd.Dir = s.Clone(fmt.Sprint("writer", i)).Dir
		cmd.Env = s.Env
		commands = append(commands, cmd)
	}
	var writers sync.WaitGroup
	for _, cmd := range commands {
		writers.Go(func() {
			if out, err := cmd.CombinedOutput(); err != nil {
				t.Errorf("%v: %s", err, out)
			}
		})
	}
	writers.Wait()
	has(t, s.byleave("board"), "writer0", "writer1", "writer2", "writer3")
}

func TestNotesLoseNoLine(t *testing.T) {
	s := newServer(t, infra)
	id := s.agent.Git("rev-parse", "HEAD")
	spread := id[:2] + "/" + id[2:]
	first := s.commitFiles("", id, "one\n")
	second := s.commitFiles(first, spread, "two\r\none\n")
	s.takes(first + ":" + refname.Notes)
	s.takes(second + ":" + refname.Notes)

	s.refuses("+"+first+":"+refname.Notes, "only move forward")
	s.refuses(":"+refname.Notes, "cannot be deleted")
	for _, files := range [][]string{
		{},
		{spread, "two\n"},
		{spread, "one\ntwo\n", id, "this one is read in its place\n"},
		{spread, "one\ntwo\n" + strings.Repeat("too large\n", 1<<19)},
	} {
		s.refuses(s.commitFiles(second, files...)+":"+refname.Notes, "would lose a receipt")
	}
}

func TestTheServerReadsAndWritesWhereClonesPush(t *testing.T) {
	for _, prefix := range []string{"refs/byleave", "refs/heads/byleave"} {
		t.Run(prefix, func(t *testing.T) {
			s := newServer(t, "remote_refs: "+prefix+"\n"+infra)
			s.agent.Offer("pool", "Raise the pool", db, "pool = 2\n")
			task, grant := s.agent.Obtain([]string{"infra/"}, "ana")
			has(t, s.byleave("board"), task[:8], "granted")
			has(t, s.byleave("check", "--head=pool"), grant[:8])

			// This clone's receipt and the server's are written apart, and then merged.
			s.Run(s.agent.Dir, binary, "check", "--receipt", "--offline")
			s.onMain()
			s.agent.Git("merge", "-q", "--no-ff", "-m", "Land", "pool")
			s.takes("main")
			s.Run(s.agent.Dir, binary, "check", "--receipt", "--base=main~")
			for _, commit := range []string{"main", "pool"} {
				has(t, s.git("show", refname.RemoteNotes(prefix)+":"+s.notePath(commit)), grant)
			}
			has(t, s.byleave("log"), grant[:8])
			s.agent.Sync()
			lacks(t, s.Run(s.agent.Dir, binary, "board"), task[:8])
		})
	}
}

func (s server) notePath(rev string) string {
	id := s.git("rev-parse", rev)
	return id[:2] + "/" + id[2:]
}

func FuzzReadUpdates(f *testing.F) {
	id := strings.Repeat("ab", 20)
	f.Add(strings.Repeat("0", 40) + " " + id + " refs/heads/a\u00a0b\r\n\n")
	f.Add(id + " " + id + " refs/../config\n")
	f.Fuzz(func(t *testing.T, input string) {
		updates, _ := receive.ReadUpdates(strings.NewReader(input))
		for _, u := range updates {
			if !strings.HasPrefix(u.Ref, "refs/") || strings.Contains(u.Ref, "..") || strings.Trim(string(u.Old+u.New), "0123456789abcdef") != "" {
				t.Errorf("read %+v", u)
			}
		}
	})
}
