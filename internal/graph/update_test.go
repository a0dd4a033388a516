package graph

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/byleave/byleave/internal/graph/lang"
)

// A tree is a work tree on disk.
type tree struct {
	testing.TB
	files files
	Options
}

func newTree(t testing.TB, content files) *tree {
	dir := t.TempDir()
	w := &tree{TB: t, files: files{}, Options: optionsIn(dir)}
	for path, text := range content {
		w.write(path, text)
	}
	return w
}

func optionsIn(dir string) Options {
	return Options{Root: filepath.Join(dir, "src"), CacheDir: filepath.Join(dir, "units"), IndexPath: filepath.Join(dir, "index")}
}

func (w *tree) must(err error) {
	w.Helper()
	if err != nil {
		w.Fatal(err)
	}
}

func (w *tree) write(path, text string) {
	w.files[path] = text
	w.must(os.MkdirAll(filepath.Dir(filepath.Join(w.Root, path)), 0o777))
	w.must(os.WriteFile(filepath.Join(w.Root, path), []byte(text), 0o666))
	w.Paths = append(w.Paths, path)
}

// remove leaves the path listed, as git does until the deletion is staged.
func (w *tree) remove(path string) {
	delete(w.files, path)
	w.must(os.RemoveAll(filepath.Join(w.Root, path)))
}

// update updates the index, and checks it against one made from nothing.
func (w *tree) update() Report {
	w.Helper()
	g, report, err := Update(w.Context(), w.Options)
	w.must(err)
	defer g.Close()
	saved, err := Open(w.IndexPath)
	w.must(err)
	defer saved.Close()
	fresh, want := w.files.build(w)
	want.Parsed = report.Parsed
	want.Linked = report.Linked
	if fmt.Sprint(report) != fmt.Sprint(want) {
		w.Fatalf("report = %+v, want %+v", report, want)
	}
	for _, g := range []*Graph{g, saved} {
		if got, want := dump(g), dump(fresh); got != want {
			w.Fatalf("the index of %q is\n%s\nbut a fresh one is\n%s", w.files, got, want)
		}
	}
	return report
}

// dump asks a graph all that can be asked.
func dump(g *Graph) string {
	var b strings.Builder
	for s := range g.Symbols() {
		fmt.Fprintln(&b, s, s.Kind, s.Line, s.EndLine, s.Test, s.Percentile, g.HighImpact(s, lang.Strict), len(g.Lookup(s.Path, s.Name)))
		fmt.Fprintln(&b, "\t", g.Dependencies(s), describe(g.Blast(s).Dependents), g.Summarize(s, 2))
	}
	return b.String()
}

func small() files {
	return files{
		"go.mod":  "module m",
		"a/a.go":  "package a\ntype I interface{ M() }\nfunc A(i I) { i.M() }",
		"b/b.go":  "package b\nimport \"m/a\"\ntype T int\nfunc (T) M() {}\nfunc B() { a.A(T(0)) }",
		"main.go": "package main\nimport \"m/b\"\nfunc main() { b.B() }",
	}
}

func TestUpdateDoesOnlyWhatIsNeeded(t *testing.T) {
	w := newTree(t, small())
	w.must(os.Symlink("main.go", filepath.Join(w.Root, "link.go")))
	w.Paths = append(w.Paths, "link.go", "main.go", "gone.go", "main.go/under.go")
	var done, total int
	w.Progress = func(d, n int) {
		done = d
		total = n
	}
	if r := w.update(); r.Parsed != 3 || r.Files != 3 || done == 0 || done != total {
		t.Errorf("first: %+v, progress %d of %d", r, done, total)
	}
	before, err := os.Stat(w.IndexPath)
	w.must(err)
	w.write("main.go", w.files["main.go"])
	r := w.update()
	if after, err := os.Stat(w.IndexPath); err != nil || r.Parsed != 0 || !os.SameFile(before, after) {
		t.Errorf("with no change, the index was written again: %+v, %v", r, err)
	}
	w.write("main.go", "package main\nfunc main() {}")
	if r := w.update(); r.Parsed != 1 {
		t.Errorf("after one edit: %+v", r)
	}
	other := newTree(t, w.files)
	other.CacheDir = w.CacheDir
	if r := other.update(); r.Parsed != 0 {
		t.Errorf("another work tree: %+v", r)
	}
}

func TestUpdateSeesAnEditThatKeepsSizeAndTime(t *testing.T) {
	w := newTree(t, nil)
	past := time.Now().Add(-time.Hour)
	for _, name := range []string{"A", "B", "C"} {
		w.write("a.go", "package a\nfunc "+name+"() {}")
		w.must(os.Chtimes(filepath.Join(w.Root, "a.go"), past, past))
		time.Sleep(2 * clockTick)
		w.update()
	}
}

func TestAFreshStampIsNotTrusted(t *testing.T) {
	now := time.Unix(1000, 500)
	for changed, trusted := range map[time.Time]bool{
		now: false, now.Add(time.Minute): false, now.Add(-time.Second): true,
		time.Unix(999, 0): false, time.Unix(990, 0): true, // a file system that counts in seconds
	} {
		if got := (status{changed: changed}).stamp(now) != ""; got != trusted {
			t.Errorf("changed %v before: trusted = %v", now.Sub(changed), got)
		}
	}
}

func TestAFileSavedDuringAnUpdate(t *testing.T) {
	w := newTree(t, small())
	w.update()
	w.write("a/a.go", "package a\nfunc A(any) {}") // so that b.go is linked again
	w.Progress = func(done, total int) {
		if done == total-len(w.files) {
			w.write("b/b.go", "package b\nfunc New() {}\nfunc B() { New() }")
		}
	}
	_, _, err := Update(t.Context(), w.Options)
	w.must(err)
	w.Progress = nil
	w.update()
}

func TestDamageIsRebuilt(t *testing.T) {
	for name, damage := range map[string]func([]byte) []byte{
		"emptied":   func([]byte) []byte { return nil },
		"truncated": func(b []byte) []byte { return b[:len(b)/2] },
		"zeroed":    func(b []byte) []byte { return make([]byte, len(b)) },
		"flipped":   func(b []byte) []byte { b[len(b)*3/4] ^= 1; return b },
	} {
		t.Run(name, func(t *testing.T) {
			w := newTree(t, small())
			w.update()
			packs, _ := filepath.Glob(filepath.Join(w.CacheDir, "*"))
			for _, path := range append(packs, w.IndexPath) {
				data, err := os.ReadFile(path)
				w.must(err)
				w.must(os.WriteFile(path, damage(data), 0o666))
			}
			if r := w.update(); r.Parsed == 0 {
				t.Error("the damaged cache was believed")
			}
		})
	}
}

func TestDamageNeverGivesAWrongAnswer(t *testing.T) {
	content := small()
	for i := range 20 {
		content[fmt.Sprintf("a/%d.go", i)] = fmt.Sprintf("package a\nfunc F%d() { A(nil) }", i)
	}
	sound, _ := content.build(t)
	want := dump(sound)
	for i := 0; i < len(sound.data); i += 7 {
		data := bytes.Clone(sound.data)
		data[i] ^= 1 << (i % 8)
		if g, err := load(data); err == nil && dump(g) != want && g.Err() == nil {
			t.Fatalf("damage at byte %d changed an answer unnoticed", i)
		}
	}
}

// FuzzIndex renews the checksums, so that nonsense reaches the queries.
func FuzzIndex(f *testing.F) {
	g, _ := small().build(f)
	f.Add(g.data[:g.bounds[sectionCount]])
	f.Fuzz(func(_ *testing.T, data []byte) {
		m := &image{data: bytes.Clone(data)}
		m.bounds[sectionCount] = len(data)
		m.seal()
		if g, err := load(m.data); err == nil {
			dump(g)
			g.Find("main")
			g.Find("b/b.go::mian")
		}
	})
}

func TestOpen(t *testing.T) {
	w := newTree(t, small())
	if _, err := Open(w.IndexPath); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("with no index: %v", err)
	}
	w.update()
	g, err := Open(w.IndexPath)
	w.must(err)
	w.remove("a/a.go")
	w.update()
	s := one(t, g, "A")
	w.must(g.Close())
	if s.String() != "a/a.go::A" || g.File("a/a.go") != nil || g.Err() == nil {
		t.Errorf("after Close: symbol %v, Err %v", s, g.Err())
	}
}

func TestUpdateWithNowhereToWrite(t *testing.T) {
	w := newTree(t, small())
	w.IndexPath = filepath.Join(w.Root, "go.mod", "index")
	g, report, err := Update(t.Context(), w.Options)
	w.must(err)
	one(t, g, "A")
	if report.Unsaved == "" {
		t.Error("the failure to save is not reported")
	}
}

func TestCancelledUpdateWritesNothing(t *testing.T) {
	w := newTree(t, small())
	ctx, cancel := context.WithCancel(t.Context())
	w.Progress = func(int, int) { cancel() }
	if _, _, err := Update(ctx, w.Options); !errors.Is(err, context.Canceled) {
		t.Errorf("err = %v", err)
	}
	if _, err := Open(w.IndexPath); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("Open: %v", err)
	}
}

func TestUpdatesAtOnce(t *testing.T) {
	w := newTree(t, small())
	for round := range 2 * maxPacks {
		w.write("a/more.go", fmt.Sprintf("package a\nfunc F%d() { A(nil) }", round))
		var wg sync.WaitGroup
		for range 4 {
			wg.Go(func() {
				g, report, err := Update(t.Context(), w.Options)
				if err != nil || report.Unsaved != "" || len(g.File("a/more.go")) != 2 || g.Close() != nil {
					t.Errorf("%+v, %v", report, err)
				}
			})
		}
		wg.Wait()
		w.update()
	}
}

// TestUpdateSurvivesAKill runs itself as a process that edits and updates without end.
func TestUpdateSurvivesAKill(t *testing.T) {
	const variable = "GRAPH_TEST_VICTIM"
	if dir := os.Getenv(variable); dir != "" {
		w := &tree{TB: t, files: small(), Options: optionsIn(dir)}
		for i := range 10000 {
			w.write("a/more.go", fmt.Sprintf("package a\nfunc F%d() { A(nil) }", i))
			w.Paths = w.files.paths()
			_, _, err := Update(t.Context(), w.Options)
			w.must(err)
			fmt.Println()
		}
		return
	}
	w := newTree(t, small())
	for round := range 10 {
		cmd := exec.Command(os.Args[0], "-test.run=^"+t.Name()+"$")
		cmd.Env = append(os.Environ(), variable+"="+filepath.Dir(w.Root))
		out, err := cmd.StdoutPipe()
		w.must(errors.Join(err, cmd.Start()))
		_, err = out.Read(make([]byte, 1))
		time.Sleep(time.Duration(round) * 700 * time.Microsecond)
		w.must(errors.Join(err, cmd.Process.Kill()))
		_ = cmd.Wait() // it was killed

		g, err := Open(w.IndexPath)
		w.must(err)
		dump(g)
		w.must(errors.Join(g.Err(), g.Close()))
		w.write("a/more.go", "package a")
		w.update()
	}
}

func TestCacheIsBounded(t *testing.T) {
	const limit = 20000
	dir := t.TempDir()
	abandoned := filepath.Join(dir, ".tmp-1")
	past := time.Now().Add(-2 * time.Hour)
	if err := errors.Join(os.WriteFile(abandoned, make([]byte, limit), 0o666), os.Chtimes(abandoned, past, past)); err != nil {
		t.Fatal(err)
	}
	key := func(i int) string { return digest(fmt.Sprint(i), nil) }
	for i := range 100 {
		s := &store{dir: dir, limit: limit}
		u := &unit{}
		u.Facts = strings.Repeat("x", i*i/2)
		if _, ok := s.get(key(0)); !ok && i > 0 {
			t.Fatalf("round %d: a live unit was evicted", i)
		}
		s.put(key(i), u)
		if err := s.save([]string{key(0), key(i)}); err != nil {
			t.Fatal(err)
		}
		s.close()
		entries, _ := os.ReadDir(dir)
		var size int64
		for _, entry := range entries {
			info, _ := entry.Info()
			size += info.Size()
		}
		if size > limit || len(entries) > maxPacks {
			t.Fatalf("round %d: %d bytes in %d files", i, size, len(entries))
		}
	}
}
