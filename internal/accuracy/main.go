// Accuracy scores the graph's direct references in a repository against each
// language's own resolver.
//
// Usage:
//
//	go run ./internal/accuracy [-lang L] [-v] DIR
//	go run ./internal/accuracy -time [-cpuprofile FILE] DIR
//
// Without -lang it scores the language that has the most files. With -time it
// only indexes DIR from an empty cache, and prints what that cost.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/byleave/byleave/internal/graph"
)

func main() {
	language := flag.String("lang", "", "the `language` to score: go, typescript, python, java, csharp or rust")
	verbose := flag.Bool("v", false, "list the missed and the false references")
	timing := flag.Bool("time", false, "only index from an empty cache, and print the time and memory taken")
	profile := flag.String("cpuprofile", "", "with -time, write a CPU profile to `file`")
	flag.Parse()
	if flag.NArg() != 1 {
		fmt.Fprintln(os.Stderr, "usage: accuracy [flags] DIR")
		flag.PrintDefaults()
		os.Exit(2)
	}
	repo, err := openRepository(flag.Arg(0))
	if err == nil && *timing {
		err = timeIndex(os.Stdout, repo, *profile)
	} else if err == nil {
		err = measure(os.Stdout, repo, *language, *verbose)
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, "accuracy:", err)
		os.Exit(1)
	}
}

// A repository is a folder and the files in it that the graph would read.
type repository struct {
	dir   string
	paths []string
}

func openRepository(dir string) (repository, error) {
	dir, err := filepath.Abs(dir)
	if err == nil {
		dir, err = filepath.EvalSymlinks(dir)
	}
	if err != nil {
		return repository{}, err
	}
	repo := repository{dir: dir}
	err = fs.WalkDir(os.DirFS(dir), ".", func(path string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.IsDir() && (entry.Name() == ".git" || !graph.Wanted(path+"/go.mod")):
			return fs.SkipDir
		case entry.Type().IsRegular() && graph.Wanted(path):
			repo.paths = append(repo.paths, path)
		}
		return nil
	})
	return repo, err
}

func (r repository) mainLanguage() string {
	most := ""
	counts := map[string]int{}
	for _, path := range r.paths {
		if name, _ := graph.LanguageOf(path); name != "" {
			counts[name]++
			if counts[name] > counts[most] {
				most = name
			}
		}
	}
	return most
}

func measure(out io.Writer, repo repository, language string, verbose bool) error {
	if language == "" {
		language = repo.mainLanguage()
		if language == "" {
			return errors.New(repo.dir + " holds no source files")
		}
	}
	language = strings.ToLower(language)
	truth, err := consult(language, repo.dir)
	if err != nil {
		return err
	}
	g, report, err := graph.Build(context.Background(), repo.paths, func(path string) ([]byte, error) {
		return os.ReadFile(filepath.Join(repo.dir, path))
	})
	if err != nil {
		return err
	}
	fmt.Fprintf(out, "%s, %s: %d files, %d symbols, %d edges, %d gaps\n",
		filepath.Base(repo.dir), language, report.Files, report.Symbols, report.Edges, len(report.Gaps))
	if verbose {
		for _, gap := range report.Gaps {
			fmt.Fprintf(out, "gap %s: %s\n", gap.Path, gap.Reason)
		}
	}
	return compare(g, truth).print(out, verbose)
}
