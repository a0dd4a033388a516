// Differential holds byleave's idea of an unchanged symbol against each
// language's own parser.
//
// Usage:
//
//	go run ./internal/differential [-lang L] [-edits N] [-seed S] [-v] REPO
//	go run ./internal/differential [-lang L] [-v] -formatted COPY REPO
//
// It makes seeded edits to the small source files of REPO: to whitespace,
// comments and line breaks, by reordering, wrapping and rebinding. Of each edit
// that the parser accepts, it asks both which symbols have changed. It fails if
// byleave ever misses one. With -formatted it makes no edits, but compares each
// file with the same one in COPY, on which a formatter has been run.
//
// Without -lang it takes the language that has the most files. The parsers are
// go/parser, python3, the typescript, vue and svelte packages under node, a JDK's
// javac, the .NET SDK's Roslyn, and rust-analyzer.
package main

import (
	"errors"
	"flag"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/byleave/byleave/internal/graph"
	"github.com/byleave/byleave/internal/graph/lang/markup"
	"github.com/byleave/byleave/internal/text"
)

type options struct {
	repo, language, formatted string
	edits                     int
	seed                      uint64
	verbose                   bool
}

func main() {
	var o options
	flag.StringVar(&o.language, "lang", "", "the `language`: go, typescript, vue, svelte, python, java, csharp or rust")
	flag.IntVar(&o.edits, "edits", 10_000, "how many valid edits to judge")
	flag.Uint64Var(&o.seed, "seed", 1, "the seed of the edits")
	flag.StringVar(&o.formatted, "formatted", "", "compare with this formatted `copy` of the repository")
	flag.BoolVar(&o.verbose, "v", false, "show the false alarms too")
	flag.Parse()
	if flag.NArg() != 1 {
		fmt.Fprintln(os.Stderr, "usage: differential [flags] REPO")
		flag.PrintDefaults()
		os.Exit(2)
	}
	o.repo = flag.Arg(0)
	if err := run(os.Stdout, o); err != nil {
		fmt.Fprintln(os.Stderr, "differential:", err)
		os.Exit(1)
	}
}

func run(out io.Writer, o options) error {
	language, files, err := readFiles(o.repo, o.language)
	if err != nil {
		return err
	}
	scratch, err := os.MkdirTemp("", "differential-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(scratch)
	d := dialects[language]
	parser, err := d.start(scratch)
	if err != nil {
		return fmt.Errorf("starting the %s parser: %w", language, err)
	}
	defer parser.stop()

	t := trial{out: out, oracle: parser, verbose: o.verbose, isScript: d.isScript, tallies: map[string]*tally{}}
	if o.formatted != "" {
		err = t.compareFormatted(files, o.formatted)
	} else {
		err = t.compareEdited(files, newEditor(d, o.seed), o.edits)
	}
	if err != nil {
		return fmt.Errorf("the %s parser: %w", language, err)
	}
	total := t.report(language)
	switch {
	case total.missed > 0:
		return fmt.Errorf("byleave missed %s", text.Count(total.missed, "change"))
	case total.symbols == 0:
		return errors.New("no symbol was compared")
	}
	return nil
}

// A file is one version of a source file.
type file struct{ path, text string }

// readFiles returns the source files of a language, by default the commonest.
func readFiles(repo, language string) (string, []file, error) {
	paths := map[string][]string{}
	commonest := ""
	err := fs.WalkDir(os.DirFS(repo), ".", func(path string, entry fs.DirEntry, err error) error {
		name, _ := graph.LanguageOf(path)
		if framework := markup.FrameworkOf(path); framework != "" {
			name = string(framework[1:])
		}
		if err == nil && entry.Type().IsRegular() && dialects[name] != nil && graph.Wanted(path) {
			paths[name] = append(paths[name], path)
			if len(paths[name]) > len(paths[commonest]) {
				commonest = name
			}
		}
		return err
	})
	if err != nil {
		return "", nil, fmt.Errorf("%s: %w", repo, err)
	}
	if language == "" {
		language = commonest
	}
	if len(paths[language]) == 0 {
		return "", nil, fmt.Errorf("%s has no source files in the language %q", repo, language)
	}
	var files []file
	for _, path := range paths[language] {
		f, err := readFile(repo, path)
		if err != nil {
			return "", nil, err
		}
		files = append(files, f)
	}
	return language, files, nil
}

func readFile(repo, path string) (file, error) {
	content, err := os.ReadFile(filepath.Join(repo, path))
	return file{path: path, text: text.Clean(content)}, err
}
