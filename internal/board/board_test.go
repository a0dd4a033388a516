package board

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"math/rand/v2"
	"os"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/byleave/byleave/internal/cache"
	"github.com/byleave/byleave/internal/ledger"
	"github.com/byleave/byleave/internal/sandbox"
	"github.com/byleave/byleave/internal/scope"
	"github.com/byleave/byleave/refs"
)

var noon = time.Date(2026, time.March, 1, 12, 0, 0, 0, time.UTC)

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func newRepo(t testing.TB) *refs.Repo {
	b := sandbox.New(t)
	repo, err := refs.Open(t.Context(), b.Init("r"), refs.Options{Env: b.Env})
	check(t, err)
	t.Cleanup(repo.Close)
	return repo
}

func open(t testing.TB, repo *refs.Repo) *Board {
	t.Helper()
	b, err := Open(repo)
	check(t, err)
	t.Cleanup(b.Close)
	return b
}

func taskID(n int) string { return fmt.Sprintf("%016x", n) }

func file(data string) ledger.Record {
	sum := sha256.Sum256([]byte(data))
	return ledger.Record{ID: hex.EncodeToString(sum[:]), Data: []byte(data)}
}

// randomRecords draws from so few values that ties are common.
func randomRecords(t testing.TB, random *rand.Rand, n int) []ledger.Record {
	pick := func(values ...string) string { return values[random.IntN(len(values))] }
	files := make([]ledger.Record, n)
	for i := range files {
		var err error
		files[i], err = ledger.New(Record{
			Kind:    Kind(pick("task", "start", "declaration", "declaration", "drop", "refusal", "done", "unknown")),
			Version: ledger.Version, Task: taskID(random.IntN(3)), At: noon.Add(time.Duration(random.IntN(3))),
			By: pick("a", "a\nb"), Title: pick("t", "t\nmain"), Target: "main", Branch: pick("", "x", "y"), Reason: pick("c", "b\nc"),
			Scope: []scope.Item{{Path: pick("a/", "a/b", "*.sql")}, {Path: "a/b", Symbol: pick("F", "G")}},
		})
		check(t, err)
	}
	return files
}

func sorted(rows []cache.Row) []cache.Row {
	return slices.SortedFunc(slices.Values(rows), func(a, b cache.Row) int { return cmp.Compare(a.Key, b.Key) })
}

func TestFoldIgnoresOrderAndRepeats(t *testing.T) {
	t.Parallel()
	for seed := range uint64(300) {
		random := rand.New(rand.NewPCG(seed, 0))
		files := randomRecords(t, random, 1+random.IntN(40))
		want, _, _ := fold(nil, files)
		files = append(files, files[:random.IntN(len(files))]...)
		random.Shuffle(len(files), reflect.Swapper(files))
		var got []cache.Row
		for some := range slices.Chunk(files, 1+random.IntN(len(files))) {
			got, _, _ = fold(got, some)
		}
		if !slices.Equal(sorted(got), sorted(want)) {
			t.Fatalf("seed %d:\n%q\n%q", seed, sorted(got), sorted(want))
		}
	}
}

func TestCacheFollowsTheLog(t *testing.T) {
	t.Parallel()
	repo := newRepo(t)
	random := rand.New(rand.NewPCG(1, 2))
	path := repo.CachePath("logs", cache.Name(Log))
	for step, damage := range []func([]byte) []byte{
		nil, nil, nil,
		func([]byte) []byte { return nil },
		func(data []byte) []byte { return data[:len(data)/2] },
		func(data []byte) []byte { return bytes.ReplaceAll(data, []byte("main"), []byte("evil")) },
	} {
		for _, grow := range []bool{true, false} {
			if data, _ := os.ReadFile(path); damage != nil {
				check(t, cache.WriteFile(path, damage(data)))
			}
			if grow {
				check(t, repo.Append(Log, noon, ledger.Batch(randomRecords(t, random, 10)...)))
			}
			tip, err := repo.Tip(Log)
			check(t, err)
			fresh, err := ledger.At(repo, Log, fold, tip)
			check(t, err)
			want, _ := fresh.Rows()
			got, err := open(t, repo).Rows()
			check(t, err)
			if !slices.Equal(sorted(got), sorted(want)) {
				t.Fatalf("step %d:\n%q\n%q", step, sorted(got), sorted(want))
			}
		}
	}
}

func TestLifeOfATask(t *testing.T) {
	t.Parallel()
	repo := newRepo(t)
	task := &Task{ID: taskID(1)}
	infra := []scope.Item{{Path: "infra/"}}
	for _, step := range []struct {
		Record
		want string
	}{
		{Record{Kind: Create, Title: "t", Target: "main", Branch: "x"}, "open on x"},
		{Record{Kind: Declare, Scope: infra}, "open on x claims"},
		{Record{Kind: Refuse, Reason: "no"}, "open on x claims refused"},
		{Record{Kind: Declare, Scope: infra}, "open on x claims"},
		{Record{Kind: Finish}, ""},
		{Record{Kind: Start, Branch: "y"}, "open on y claims"},
		{Record{Kind: Drop, Scope: infra}, "open on y"},
	} {
		r := step.Record
		r.Task = task.ID
		r.At = task.Record(r.Kind, "", noon).At // the clock stands still, and order holds
		check(t, Append(repo, noon, r))
		b := open(t, repo)
		var err error
		task, err = b.Find("0")
		check(t, err)
		describe := func(now time.Time) string {
			var words []string
			if task.Open(now) {
				words = append(words, "open")
			}
			for _, branch := range []string{"x", "y"} {
				if own, _ := b.OnBranch(branch, now); own != nil {
					words = append(words, "on "+branch)
				}
			}
			if claims, _ := b.Claims("infra/a.tf", now); len(claims) > 0 {
				words = append(words, "claims")
				if task.Refused(task.Declarations()[0]) {
					words = append(words, "refused")
				}
			}
			return strings.Join(words, " ")
		}
		if got, later := describe(noon), describe(noon.Add(Idle+time.Second)); got != step.want || later != "" {
			t.Fatalf("after %s: %q, and %q once idle; want %q", r.Kind, got, later, step.want)
		}
	}
}

const sound = `{"type":"task","version":1,"task":"0000000000000001","at":"2026-03-01T12:00:00Z","title":"t","target":"main","scope":["a/"]}`

func TestMalformedRecordsAreSkipped(t *testing.T) {
	t.Parallel()
	for _, c := range [][3]string{
		{`{`, `[`, "not a JSON record"},
		{`"version":1`, `"version":2`, "newer format"},
		{`"version":1,`, ``, "no version"},
		{`"type":"task"`, `"type":"x"`, "not a kind of record"},
		{`00001`, `1`, "names no task"},
		{`2026`, `9999`, "no usable time"},
		{`2026`, `0000`, "no usable time"},
		{`"t"`, `" "`, "title is empty"},
		{`"t"`, `"` + strings.Repeat("t", maxTitle+1) + `"`, "title is longer"},
		{`"main"`, `"../HEAD"`, "not a valid branch"},
		{`"a/"`, `"../a"`, "outside the repository"},
		{`"a/"`, `null`, "empty item"},
		{`"a/"`, strings.Repeat(`"a",`, maxScope) + `"a"`, "more than 1000 items"},
	} {
		rows, skipped, err := fold(nil, []ledger.Record{file(strings.Replace(sound, c[0], c[1], 1))})
		if err != nil || len(rows) > 0 || len(skipped) != 1 || !strings.Contains(skipped[0], c[2]) {
			t.Errorf("%.40s: %d rows, skipped %q, %v; want %q", c[1], len(rows), skipped, err, c[2])
		}
	}
}

// FuzzRecord checks that whatever is read survives the cache and another write.
func FuzzRecord(f *testing.F) {
	f.Add(sound)
	for _, r := range randomRecords(f, rand.New(rand.NewPCG(1, 1)), 8) {
		f.Add(string(r.Data))
	}
	f.Fuzz(func(t *testing.T, data string) {
		var r Record
		err := parse(file(data), &r)
		if err != nil {
			return
		}
		r.At = r.At.UTC()
		again, err := ledger.New(r)
		check(t, err)
		want, _, _ := fold(nil, []ledger.Record{file(data)})
		got, skipped, _ := fold(want, []ledger.Record{again})
		if len(skipped) > 0 || !slices.Equal(sorted(got), sorted(want)) {
			t.Errorf("skipped %q\n%q\n%q", skipped, sorted(got), sorted(want))
		}
	})
}

func BenchmarkTenThousandTasks(b *testing.B) {
	repo := newRepo(b)
	batches := make([]refs.Batch, 10_000)
	for i := range batches {
		r := Record{Kind: Create, Version: ledger.Version, Task: taskID(i), At: noon.Add(time.Duration(i) * time.Second),
			By: "Test User", Title: fmt.Sprint("Raise the pool size of service ", i), Target: "main", Branch: fmt.Sprint("topic-", i)}
		create, _ := ledger.New(r)
		r.Kind = Declare
		r.Reason = r.Title
		r.Scope = []scope.Item{{Path: fmt.Sprintf("infra/service%d/db.tf", i)}}
		declare, _ := ledger.New(r)
		batches[i] = ledger.Batch(create, declare)
	}
	check(b, repo.Append(Log, noon, batches...))
	run := func(name string, prepare func() error, read func(*Board) (found bool)) {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				check(b, prepare())
				board, err := Open(repo)
				check(b, err)
				if !read(board) {
					b.Fatal("a task is missing")
				}
				board.Close()
			}
		})
	}
	one := func(b *Board) bool { t, _ := b.Task(taskID(5000)); return t != nil }
	nothing := func() error { return nil }
	run("uncached", func() error { return os.RemoveAll(repo.CachePath("logs")) }, one)
	open(b, repo)
	run("one", nothing, one)
	run("all", nothing, func(b *Board) bool { tasks, _ := b.Tasks(); return len(tasks) == len(batches) })
	at := noon
	run("append", func() error {
		at = at.Add(time.Second)
		return Append(repo, at, Record{Kind: Start, Task: taskID(1), At: at})
	}, one)
}
