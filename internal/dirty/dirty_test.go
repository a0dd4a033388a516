//go:build linux || darwin

package dirty

import (
	"context"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/byleave/byleave/internal/git"
	"github.com/byleave/byleave/internal/sandbox"
	"github.com/byleave/byleave/refs"
)

type tree struct {
	*sandbox.Box
	t    *testing.T
	root string
	done []string
}

func plant(t *testing.T) *tree {
	b := sandbox.New(t)
	w := &tree{Box: b, t: t, root: b.Init("app")}
	for _, path := range []string{"top", "a/x", "a/b/x", "a/b/c/y", "b/x", "b/[x]*", "build/kept", "c/x"} {
		b.Write(w.root, path, "1\n")
	}
	b.Commit(w.root, "Start")
	b.Write(w.root, ".gitignore", "build/\n*.o\n")
	b.Commit(w.root, "Ignore")
	return w
}

func (w *tree) open(ctx context.Context) *git.Repo {
	repo, err := git.Open(ctx, w.root, refs.Options{Env: w.Env})
	if err != nil {
		w.t.Fatal(err)
	}
	return repo
}

// after runs a script, which may fail, and expects the survey to agree with git.
func (w *tree) after(script string) {
	w.t.Helper()
	w.done = append(w.done, script)
	w.Try(w.root, "", "sh", "-c", script)
	// Every stamp is trusted, so the files' clock has to move on between two writes.
	time.Sleep(25 * time.Millisecond)
	repo := w.open(w.t.Context())
	defer repo.Close()
	inputs, _ := repo.StatusInputs()
	got, err := look(w.t.Context(), repo, inputs, time.Now())
	want, wantErr := repo.Dirty()
	if (err == nil) != (wantErr == nil) || !slices.Equal(got, want) {
		w.t.Fatalf("got %q, %v; want %q, %v; after\n%s", got, err, want, wantErr, strings.Join(w.done, "\n"))
	}
}

func TestSurveyAgreesWithGit(t *testing.T) {
	t.Parallel()
	w := plant(t)
	for _, script := range []string{
		"true", "echo 2 > a/x", "echo 1 > a/x", "echo 22 > a/x", "git commit -qam longer", "touch a/x", "echo 1 > a/x", "git checkout a/x",
		"echo 1 >> .gitignore && touch 1", "echo 333 > top", "git add top", "git commit -qm top", "echo 1 > top", "echo 333 > top",
		"echo 4444 > top && git config some.thing else", "echo 333 > top",
		"echo 2 > 'b/[x]*'", "chmod +x c/x", "rm a/b/x",
		"mkdir -p empty/inner", "touch empty/inner/new", "mv a/b a/d", "mv a/d a/b", "mv b d && mv c b",
		"mkdir out out/build && touch out/x.o out/build/x", "touch out/x", "rm -r out/build && touch out/build",
		"echo 2 > build/kept && touch build/new", "git add -f build/new", "echo 2 > build/new",
		"mkdir venv && echo '*' > venv/.gitignore && touch venv/x", ": > venv/.gitignore", "echo 2 > venv/y",
		"echo top2 > .git/info/exclude && touch top2", ": > .git/info/exclude", "git config core.fileMode false",
		"mkdir -p ~/.config/git && echo top2 > ~/.config/git/ignore", "git add -A && git commit -qm more", "git reset -q --soft HEAD~",
		"git init -q sub && git -C sub commit -q --allow-empty -m 1", "git add sub && git commit -qm sub",
		"git -C sub commit -q --allow-empty -m 2", "rm -rf sub/.git", "touch sub/x", "rm -r a && ln -s b a",
		"for i in $(seq 70); do touch many$i; done", "echo 2 > many1", "echo damaged > .git/byleave/main/survey",
	} {
		w.after(script)
	}
}

func TestSurveyAgreesWithGitAfterRandomChanges(t *testing.T) {
	for seed := range uint64(3) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			t.Parallel()
			w := plant(t)
			r := rand.New(rand.NewPCG(seed, 1))
			pick := func(from ...string) string { return from[r.IntN(len(from))] }
			path := func() string {
				return pick("", "", "a/", "a/b/", "b/", "c/", "build/", "a/build/") + pick("x", "y", "x.o", "a", "b", "c", "build")
			}
			for range 40 {
				script := pick("echo $$ > P", "echo 1 > P", "mkdir -p P", "mkdir -p P && touch P/x", "rm -rf P", "mv P Q", "cp -r P Q",
					"rm -rf P && touch P", "rm -rf P && mkdir P", "ln -s b P", "chmod +x P", "git init -q P", "git add -f P", "git commit -qam x",
					"git checkout -q -- P", "echo x > P/.gitignore")
				w.after(strings.NewReplacer("P", path(), "Q", path()).Replace(script))
			}
		})
	}
}

func TestSurveyThatRunsOutOfTimeGoesOnLater(t *testing.T) {
	t.Parallel()
	w := plant(t)
	repo := w.open(t.Context())
	defer repo.Close()
	time.Sleep(25 * time.Millisecond)
	over, cancel := context.WithCancel(t.Context())
	cancel()
	inputs, _ := repo.StatusInputs()
	if got, err := look(over, repo, inputs, time.Now()); err != nil || len(got) > 0 {
		t.Fatalf("got %q, %v", got, err)
	}
	w.after("echo 2 > a/b/c/y")
	w.after("echo 2 > a/b/x")
}

func TestSurveyAsksGitOnlyAboutWhatChanged(t *testing.T) {
	t.Parallel()
	w := plant(t)
	w.after("mkdir -p c/build && touch c/build/x a/x.o")
	repo := w.open(t.Context())
	defer repo.Close()
	s := load(repo.CachePath(repo.Name(), "survey"), repo.Root())
	sweep := func(settled time.Time, want ...string) {
		t.Helper()
		got := disk{root: repo.Root(), settled: settled}.sweep(&s.root).doubtful
		if slices.Sort(got); !slices.Equal(got, want) {
			t.Errorf("git is asked about %q, want %q", got, want)
		}
	}
	before := time.Now()
	sweep(before)

	time.Sleep(25 * time.Millisecond)
	info, err := os.Stat(filepath.Join(w.root, "a/b/x"))
	w.Write(w.root, "top", "of another size\n")
	for _, path := range []string{"a/b/x", "a/x.o", "c/build/y"} {
		w.Write(w.root, path, "2\n")
	}
	if err != nil || os.Chtimes(filepath.Join(w.root, "a/b/x"), time.Time{}, info.ModTime()) != nil {
		t.Fatal(err)
	}
	sweep(time.Now().Add(time.Hour), "a/b/x")
	// A young file is asked about until its stamp can be trusted.
	sweep(before, "a/b/x")
	sweep(before, "a/b/x")
	sweep(time.Now().Add(time.Hour), "a/b/x")
	sweep(time.Now().Add(time.Hour))
}

func TestOnlyALargeTreeIsSurveyed(t *testing.T) {
	t.Parallel()
	w := plant(t)
	w.Write(w.root, "top", "2\n")
	surveyed := func(want bool) {
		t.Helper()
		repo := w.open(t.Context())
		defer repo.Close()
		got, err := Paths(t.Context(), repo)
		if err != nil || !slices.Equal(got, []string{"top"}) {
			t.Fatalf("got %q, %v", got, err)
		}
		if found := os.Remove(repo.CachePath(repo.Name(), "survey")) == nil; found != want {
			t.Errorf("a survey was made: %t", found)
		}
	}
	surveyed(false)

	long := strings.Repeat(strings.Repeat("x", 200)+"/", 3)
	for i := range minIndex / len(long) {
		w.Write(w.root, fmt.Sprint("many/", long, i), "")
	}
	w.Git(w.root, "add", "many")
	w.Git(w.root, "commit", "-qm", "Many")
	surveyed(true)

	w.Git(w.root, "config", "core.fsmonitor", "./watcher")
	surveyed(false)
}
