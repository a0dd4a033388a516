package receive_test

import (
	"encoding/hex"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/byleave/byleave/internal/receive"
	"github.com/byleave/byleave/internal/sandbox/team"
)

func TestAProtectedChangeNeedsAGrant(t *testing.T) {
	s := newServer(t, infra)
	s.agent.Change("Write docs", "README", "hello\n")
	s.takes("main")

	s.agent.Offer("pool", "Raise the pool", db, "pool = 2\n")
	s.refuses("pool:main", "refused main: blocked on purpose", db, "byleave ask BRANCH --target main", "byleave grant --pin BRANCH")

	revoked := s.Approver("ana").Grant(team.Grant{Pin: "pool"})
	s.Approver("ana").Revoke(revoked)
	s.refuses("pool:main", "revoked")

	grant := s.Approver("ana").Grant(team.Grant{Pin: "pool"})
	has(t, s.takes("pool:main"), "main took infra/db.tf with grant "+grant[:8]+" from ana")
	has(t, s.git("notes", "--ref=byleave", "show", "main"), grant)
	if left, _ := filepath.Glob(filepath.Join(s.Remote, receive.PendingPrefix+"*")); len(left) > 0 {
		t.Errorf("%s is left behind", left)
	}
}

// Each of these looks like an addition in a diff, and takes the old file's place in a checkout.
func TestAMalformedTreeIsRefused(t *testing.T) {
	s := newServer(t, "protect:\n  - {paths: [/infra/db.tf], changes: [modify]}\n")
	write := func(kind, data string) string {
		got := s.Try(s.agent.Dir, data, "git", "hash-object", "-w", "-t", kind, "--literally", "--stdin")
		return strings.TrimSpace(got.Stdout)
	}
	entry := func(mode, name, id string) string {
		raw, err := hex.DecodeString(id)
		if err != nil {
			t.Fatal(err)
		}
		return mode + " " + name + "\x00" + string(raw)
	}
	file := func(name string) string { return entry("100644", name, write("blob", "pool = 2\n")) }
	folder := func(entries string) string { return entry("40000", "infra", write("tree", entries)) }
	policy := entry("40000", ".byleave", s.agent.Git("rev-parse", "HEAD:.byleave"))
	old := entry("100644", "db.tf", s.agent.Git("rev-parse", "HEAD:"+db))
	for want, entries := range map[string]string{
		`holds "db.tf" twice`:             folder(old + file("db.tf")),
		`holds "infra" twice`:             file("infra") + folder(old),
		`"db.tf" is out of order`:         folder(file("z") + file("db.tf")),
		`"infra/db.tf" is no file's name`: folder(old) + file(db),
	} {
		commit := s.agent.Git("commit-tree", "-m", "Raise the pool", "-p", "HEAD", write("tree", policy+entries))
		s.refuses(commit+":main", want)
	}
	s.agent.Change("Sort as git does", "infra.md", "a\n")
	s.takes("main")
}

func TestAScopeGrantLandsOnceInEveryStyle(t *testing.T) {
	styles := map[string][]string{
		"fast-forward": {"merge --ff-only pool"},
		"merge":        {"merge --no-ff -m Land pool"},
		"squash":       {"merge --squash pool", "commit -m Land"},
		"rebase":       {"commit --allow-empty -m Meanwhile", "cherry-pick pool"},
	}
	for name, commands := range styles {
		t.Run(name, func(t *testing.T) {
			s := newServer(t, "grants: {once: true}\n"+infra)
			s.agent.Offer("pool", "Raise the pool", db, "pool = 2\n")
			task, grant := s.agent.Obtain([]string{"infra/"}, "ana")

			// The branch's grant is for what the branch would land, whatever a message claims.
			s.agent.Git("checkout", "-q", "-B", "other", "origin/main")
			s.agent.Change("Raise it more", db, "pool = 99\n")
			s.onMain()
			s.agent.Git("merge", "-q", "--no-ff", "-m", "Merge branch 'pool'", "other")
			s.refuses("main", db)

			s.onMain()
			for _, command := range commands {
				s.agent.Git(strings.Fields(command)...)
			}
			has(t, s.takes("main"), grant[:8], "closed task "+task[:8])
			lacks(t, s.byleave("board"), task[:8])

			s.agent.Change("Again\n\nByleave-Task: "+task, db, "pool = 3\n")
			s.refuses("main", "was spent")
		})
	}
}

func TestATaskThatNeededNoGrantCloses(t *testing.T) {
	s := newServer(t, infra)
	s.agent.Offer("docs", "Write docs", "README", "hello\n")
	landed := s.agent.Declare("docs", "README")
	s.agent.Offer("more", "Write more", "NEWS", "hello\n")
	open := s.agent.Declare("news", "NEWS")
	s.onMain()
	s.agent.Git("merge", "-q", "--squash", "docs")
	s.agent.Commit("Land")
	has(t, s.takes("main"), "closed task "+landed[:8])
	has(t, s.byleave("board"), open[:8])
}

func TestATargetOnlyMovesForward(t *testing.T) {
	s := newServer(t, withTarget)
	s.agent.Change("Write docs", "README", "hello\n")
	s.takes("main main:release/1 main:work")
	s.git("symbolic-ref", "refs/heads/master", "refs/heads/main")
	for _, branch := range []string{"main", "release/1", "master"} {
		s.refuses("+main~:"+branch, "only moves forward")
		s.refuses(":"+branch, "cannot be deleted")
	}
	s.agent.Change("Raise the pool", db, "pool = 2\n")
	s.refuses("main:master", db)

	s.takes("+main~2:work main:refs/tags/v1 main:refs/pull/1/head main:refs/byleave/try")
	s.takes(":work :refs/tags/v1 :refs/byleave/try")
}

func TestAPushThatBeganBeforeAnotherIsRefused(t *testing.T) {
	s := newServer(t, infra)
	old := s.git("rev-parse", "main")
	next := s.agent.Offer("docs", "Write docs", "README", "hello\n")
	s.Push(map[string]string{"NEWS": "hello\n"})
	got := s.Try(s.Remote, old+" "+next+" refs/heads/main\n", binary, "receive")
	if got.Exit != 1 || !strings.Contains(got.Stderr, "has moved") {
		t.Errorf("got %+v", got)
	}
}

func TestAPushIsJudgedByWhatStoodBeforeIt(t *testing.T) {
	s := newServer(t, withTarget)
	s.takes("main:release/1")
	s.Approver("ana").Grant(team.Grant{Scope: []string{"infra/"}, Branch: "pool"})
	s.agent.Git("switch", "-qc", "pool")
	s.agent.Change("Raise the pool", db, "pool = 2\n")
	s.refuses("pool pool:main pool:release/1", "refused main", "refused release/1")
	s.takes("pool")
	s.refuses("pool:main pool:release/1", "refused release/1")

	// Nor does a grant count that comes in the same push.
	const log = "refs/byleave/grants/main"
	s.agent.Sync()
	s.git("update-ref", "-d", log)
	s.refuses(log+" pool:main", "refused main")
	s.takes(log)
	s.takes("pool:main")
}

func TestAPushOfSeveralPinnedChanges(t *testing.T) {
	s := newServer(t, infra)
	s.agent.Offer("cache", "Add a cache", "infra/cache.tf", "size = 1\n")
	s.agent.Offer("pool", "Raise the pool", db, "pool = 2\n")
	first := s.Approver("ana").Grant(team.Grant{Pin: "cache"})
	s.agent.Git("cherry-pick", "cache")
	s.refuses("HEAD:main", db)
	second := s.Approver("ana").Grant(team.Grant{Pin: "pool"})
	s.takes("HEAD:main")
	has(t, s.git("notes", "--ref=byleave", "show", "main"), first, second)
}

func TestANewTargetIsJudgedFromWhereItWasCut(t *testing.T) {
	s := newServer(t, withTarget)
	base := s.agent.Git("rev-parse", "HEAD")
	s.agent.Offer("fix", "Raise the pool", db, "pool = 2\n")
	s.refuses("fix:release/1", db, "git push origin "+base+":refs/heads/release/1")

	s.takes(base + ":refs/heads/release/1")
	s.Approver("ana").Grant(team.Grant{Pin: "fix", Target: "release/1"})
	s.takes("fix:release/1")
	s.agent.Change("Write docs", "README", "hello\n")
	s.takes("fix:release/1.1")
	has(t, s.Run(s.agent.Dir, binary, "check", "--target=release/1.1", "--base="+strings.Repeat("0", len(base))), "pass")

	s.agent.Git("switch", "-q", "--orphan", "apart")
	s.agent.Change("Start again", db, "pool = 3\n")
	s.refuses("apart:release/2", db)
}

func TestANewTargetCannotBringItsOwnKeys(t *testing.T) {
	s := newServer(t, withTarget)
	s.agent.Change("Take over", config, "version: 1\nid: 0123456789abcdef\n")
	s.agent.Git("revert", "--no-edit", "HEAD")
	s.takes("main")
	s.refuses("main~:refs/heads/release/1", "would not govern it")
}

func TestFromAnEmptyRepository(t *testing.T) {
	for name, refspecs := range map[string][]string{
		"a whole history":   {"main"},
		"the policy, later": {"main~2:refs/heads/main", "main~1:main"},
	} {
		t.Run(name, func(t *testing.T) {
			s := newTeam(t, infra)
			s.agent.Git("switch", "-q", "--orphan", "fresh")
			s.agent.Change("Start", db, "pool = 0\n")
			s.agent.Git("checkout", "-q", "main", "--", ".byleave")
			s.agent.Commit("Adopt byleave")
			s.agent.Change("Raise the pool", db, "pool = 2\n")
			s.agent.Git("branch", "-M", "main")
			s.git("update-ref", "-d", "refs/heads/main")
			has(t, s.byleave("init", "--server"), "main has no policy yet")
			for _, refspec := range refspecs {
				s.takes(refspec)
			}
			s.agent.Change("Raise it more", db, "pool = 3\n")
			s.refuses("main", db)
		})
	}
}

func TestAnInvalidFirstPolicyIsRefused(t *testing.T) {
	s := newServer(t, infra)
	s.git("update-ref", "-d", "refs/heads/main")
	s.agent.Change("Break it", config, "protect: [")
	s.refuses("main", config, "No grant can lift")
}

func TestTheDefaultBranchIsHEADs(t *testing.T) {
	s := newServer(t, infra)
	s.takes("main:trunk")
	s.git("symbolic-ref", "refs/heads/current", "refs/heads/trunk")
	s.git("symbolic-ref", "HEAD", "refs/heads/current")
	s.agent.Change("Raise the pool", db, "pool = 2\n")
	s.refuses("main:trunk", db)
	s.takes("main")

	// While HEAD names no branch, nobody may make that one and so leave main unguarded.
	s.git("symbolic-ref", "HEAD", "refs/heads/master")
	s.refuses("main:master", "git symbolic-ref HEAD refs/heads/main")
	s.refuses(":main", "cannot be deleted")
}

func TestLetterCaseGivesNoWayRound(t *testing.T) {
	s := newServer(t, withTarget)
	s.git("config", "core.ignorecase", "true")
	for _, ref := range []string{"refs/heads/Main", "refs/heads/Release/1", "refs/byleave/Board"} {
		s.refuses("main:"+ref, "letter case")
	}
	s.takes("main:Work")
}

func TestAnAdministratorAdmitsOneCommit(t *testing.T) {
	s := newServer(t, infra)
	s.git("config", "receive.advertisePushOptions", "true")
	head := s.agent.Change("Stop the outage", db, "pool = 2\n")
	s.refuses("-o byleave.main.admit="+head+" main", db)
	has(t, s.admit(), "an administrator has admitted "+head[:8])

	s.agent.Change("Write docs", "README", "hello\n")
	s.takes("main")
	s.refuses("+"+head+":main", "only moves forward")
	s.agent.Change("Raise it more", db, "pool = 3\n")
	s.refuses("main", db)
	has(t, s.byleave("log"), head[:7])
}

func TestABrokenPolicyShutsEveryTarget(t *testing.T) {
	s := newServer(t, withTarget)
	s.takes("main:release/1")
	sound := s.agent.Read(config)
	s.agent.Change("Break it", config, "protect: [")
	s.admit()

	s.agent.Change("Mend it", config, sound)
	s.refuses("main", "invalid")
	s.takes("main:work")
	s.agent.Git("switch", "-qc", "fix", "origin/release/1")
	s.agent.Change("Write docs", "README", "hello\n")
	s.refuses("fix:release/1", "which governs it, is invalid")

	s.agent.Git("switch", "-q", "main")
	s.admit()
	s.takes("fix:release/1")
}

func TestItFailsClosed(t *testing.T) {
	s := newServer(t, infra)
	s.agent.Change("Write docs", "README", "hello\n")
	s.git("config", "byleave.remote", "origin")
	s.refuses("main", "not a server's repository")
	s.git("config", "--unset", "byleave.remote")

	blob := s.git("rev-parse", "main:"+config)
	if err := os.Remove(filepath.Join(s.Remote, "objects", blob[:2], blob[2:])); err != nil {
		t.Fatal(err)
	}
	s.refuses("main", blob)
	if got := s.Try(s.Remote, "main\n", binary, "receive"); got.Exit != 2 {
		t.Errorf("got %+v for a line that is no update", got)
	}
}
