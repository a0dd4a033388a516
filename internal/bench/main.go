// Command bench times whole byleave processes. Each is run in turn with what it
// is compared to, and the result is the ratio of their medians, which means much
// the same on any machine.
//
//	bench [-only hook,board,…] [-repos 'DIR DIR'] [-codegraph PATH] [-large DIR] BINARY
//
// It works on copies in a temporary folder, with a HOME of its own.
package main

import (
	"flag"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
)

// A bench is one run.
type bench struct {
	byleave, codegraph string
	repos              []string
	large              string
	rounds             int

	dir string
	env []string
}

func main() {
	log.SetFlags(0)
	if len(os.Args) > 2 && os.Args[1] == peakCommand {
		reportPeak(os.Args[2:])
		return
	}
	b := new(bench)
	only := flag.String("only", "", "run only these `parts`: hook, shell, rules, keys, board, inbox, check, receive, index, scale, growth, breaks, collisions")
	repos := flag.String("repos", "", "git `repositories` to index, separated by spaces")
	flag.StringVar(&b.codegraph, "codegraph", "", "the codegraph `program` to compare the index with")
	flag.StringVar(&b.large, "large", "", "a `folder` of a million lines of Go or more")
	flag.IntVar(&b.rounds, "rounds", 200, "how often to run the hook in each case")
	flag.Parse()
	if flag.NArg() != 1 {
		log.Fatal("usage: bench [flags] BINARY")
	}
	b.byleave = must(filepath.Abs(flag.Arg(0)))
	b.repos = strings.Fields(*repos)
	b.dir = must(filepath.EvalSymlinks(must(os.MkdirTemp("", "bench"))))
	defer b.clean()
	b.setUp()

	fmt.Printf("%s/%s, %d cores, %s\n", runtime.GOOS, runtime.GOARCH, runtime.NumCPU(), b.run(b.dir, "git", "version"))
	for _, part := range []struct {
		name string
		run  func()
	}{
		{"hook", b.hook},
		{"shell", b.shell},
		{"rules", b.rules},
		{"keys", b.keys},
		{"board", b.board},
		{"inbox", b.inbox},
		{"check", b.check},
		{"receive", b.receive},
		{"index", b.index},
		{"scale", b.scale},
		{"growth", b.growth},
		{"breaks", b.breaks},
		{"collisions", b.collisions},
	} {
		if *only == "" || slices.Contains(strings.Split(*only, ","), part.name) {
			fmt.Printf("\n%s\n", part.name)
			part.run()
		}
	}
}

// must ends the run on an error, by a panic so that the temporary folder goes.
func must[T any](v T, err error) T {
	check(err)
	return v
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}
