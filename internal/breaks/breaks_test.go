package breaks_test

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"golang.org/x/tools/txtar"

	"github.com/byleave/byleave/internal/breaks"
	"github.com/byleave/byleave/internal/change"
	"github.com/byleave/byleave/internal/graph"
)

// Each archive in testdata is a repository. Its comment holds cases, set apart by
// empty lines. The first line of one is its name, and each of the others is:
//
//	PATH: OLD => NEW            an edit; \n is a line break, and an empty OLD appends
//	PATH -> PATH                a move
//	break PATH:LINE SYMBOL      all that must be found
//	advice PATH:LINE SYMBOL

type files map[string]string

func (f files) read(path string) ([]byte, error) {
	text, ok := f[path]
	if !ok {
		return nil, fs.ErrNotExist
	}
	return []byte(text), nil
}

func (f files) state(path string) change.State {
	if text, ok := f[path]; ok {
		return change.Of([]byte(text))
	}
	return change.State{}
}

func (f files) tree() graph.Tree { return graph.TreeOf(slices.Collect(maps.Keys(f)), f.read) }

func diff(base, result files) (changed []*change.File) {
	all := maps.Clone(base)
	maps.Copy(all, result)
	for _, path := range slices.Sorted(maps.Keys(all)) {
		if !base.state(path).Identical(result.state(path)) {
			changed = append(changed, &change.File{Path: path, Before: base.state(path), After: result.state(path)})
		}
	}
	return changed
}

// workTree returns result on disk, with an index that was made of other content.
func workTree(t *testing.T, indexed, result files) graph.Tree {
	dir := t.TempDir()
	o := graph.Options{Root: filepath.Join(dir, "src"), CacheDir: filepath.Join(dir, "units"), IndexPath: filepath.Join(dir, "index")}
	write := func(f files) {
		o.Paths = slices.Collect(maps.Keys(f))
		err := os.RemoveAll(o.Root)
		for path, text := range f {
			path = filepath.Join(o.Root, path)
			err = errors.Join(err, os.MkdirAll(filepath.Dir(path), 0o777), os.WriteFile(path, []byte(text), 0o666))
		}
		if err != nil {
			t.Fatal(err)
		}
	}
	write(indexed)
	if _, _, err := graph.Update(t.Context(), o); err != nil {
		t.Fatal(err)
	}
	write(result)
	return o.Tree()
}

// play applies the lines of a case, and returns the result and what must be found.
func play(t *testing.T, base files, lines []string) (result files, want []string) {
	result = maps.Clone(base)
	for _, line := range lines {
		path, edit, isEdit := strings.Cut(strings.ReplaceAll(line, `\n`, "\n"), ": ")
		from, to, isMove := strings.Cut(line, " -> ")
		old, replacement, _ := strings.Cut(edit, "=>")
		old = strings.TrimSuffix(old, " ")
		replacement = strings.TrimPrefix(replacement, " ")
		switch {
		case isEdit && old == "":
			result[path] += replacement
		case isEdit && strings.Contains(result[path], old):
			result[path] = strings.Replace(result[path], old, replacement, 1)
		case isEdit:
			t.Fatalf("%s does not have %q", path, old)
		case isMove:
			result[to] = result[from]
			delete(result, from)
		default:
			want = append(want, line)
		}
	}
	return result, want
}

func describe(r breaks.Report) (lines []string) {
	for _, b := range r.Breaks {
		lines = append(lines, fmt.Sprintf("break %s:%d %s", b.Path, b.Line, b.Symbol))
	}
	for _, b := range r.Advice {
		lines = append(lines, fmt.Sprintf("advice %s:%d %s", b.Path, b.Line, b.Symbol))
	}
	return lines
}

func TestFind(t *testing.T) {
	archives, _ := filepath.Glob("testdata/*.txt")
	if len(archives) == 0 {
		t.Fatal("there are no cases in testdata")
	}
	for _, name := range archives {
		language := strings.TrimSuffix(filepath.Base(name), ".txt")
		if slices.Contains(graph.Off(), strings.NewReplacer("javascript", "typescript", "components", "typescript").Replace(language)) {
			continue
		}
		archive, err := txtar.ParseFile(name)
		if err != nil {
			t.Fatal(err)
		}
		base := files{}
		for _, f := range archive.Files {
			base[f.Name] = string(f.Data)
		}
		for text := range strings.SplitSeq(strings.TrimSpace(string(archive.Comment)), "\n\n") {
			lines := strings.Split(text, "\n")
			t.Run(language+"/"+lines[0], func(t *testing.T) { findInEveryTree(t, base, lines[1:]) })
		}
	}
}

func findInEveryTree(t *testing.T, base files, lines []string) {
	result, want := play(t, base, lines)
	changed := diff(base, result)
	// This index knows neither side of the files that change.
	emptied := maps.Clone(base)
	for _, f := range changed {
		emptied[f.Path] = ""
	}
	for index, tree := range map[string]graph.Tree{
		"none":          result.tree(),
		"of the base":   workTree(t, base, result),
		"of the result": workTree(t, result, result),
		"of neither":    workTree(t, emptied, result),
	} {
		report, err := breaks.Find(t.Context(), tree, changed, breaks.Options{Advice: true})
		if got := describe(report); err != nil || !slices.Equal(got, want) {
			t.Fatalf("with an index %s: %v\n got %+v\nwant %q", index, err, report, want)
		}
		if slices.ContainsFunc(report.Breaks, func(b breaks.Break) bool { return b.Why == "" }) {
			t.Errorf("a break has no reason: %+v", report.Breaks)
		}
	}
}

func renamed() (base, result files) {
	base = files{"a.go": "package a\nfunc Price() {}", "b.go": "package a\nfunc Cart() { Price() }"}
	return base, files{"a.go": "package a\nfunc Cost() {}", "b.go": base["b.go"]}
}

func TestFindSaysWhy(t *testing.T) {
	base, result := renamed()
	report, err := breaks.Find(t.Context(), result.tree(), diff(base, result), breaks.Options{})
	want := []breaks.Break{{Symbol: "a.go::Price", Path: "b.go", Line: 2, Why: "undefined: Price"}}
	if err != nil || !slices.Equal(report.Breaks, want) {
		t.Errorf("got %+v, %v", report, err)
	}
}

func TestFindGivesUpWhileAReadHangs(t *testing.T) {
	base, result := renamed()
	ctx, cancel := context.WithCancel(t.Context())
	tree := graph.TreeOf([]string{"a.go", "b.go"}, func(path string) ([]byte, error) {
		cancel()
		<-t.Context().Done()
		return result.read(path)
	})
	if _, err := breaks.Find(ctx, tree, diff(base, result), breaks.Options{}); !errors.Is(err, context.Canceled) {
		t.Errorf("err = %v", err)
	}
}

func TestAFileThatCannotBeReadIsAnError(t *testing.T) {
	base, result := renamed()
	tree := graph.TreeOf([]string{"a.go", "b.go"}, func(string) ([]byte, error) { return nil, fs.ErrPermission })
	if _, err := breaks.Find(t.Context(), tree, diff(base, result), breaks.Options{}); !errors.Is(err, fs.ErrPermission) {
		t.Errorf("err = %v", err)
	}
}

func TestAnotherLiteralAltersNoDeclaration(t *testing.T) {
	const text = "package a\nconst N, S = 1, \"a\"\n"
	for values, alters := range map[string]bool{`2, "b"`: false, `"1", "a"`: true, `M, "a"`: true} {
		changed := diff(files{"a.go": text}, files{"a.go": strings.Replace(text, `1, "a"`, values, 1)})
		if breaks.AltersDeclarations(changed) != alters {
			t.Errorf("with %s, want %v", values, alters)
		}
	}
}
