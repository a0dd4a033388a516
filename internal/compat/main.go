// Command compat fails if byleave has lost something that a release promised:
// an exported Go name, a command, a flag, an MCP tool or argument, or a JSON field.
//
// Run it in the repository's root, with "make compat". It compares the work
// tree with the baseline in internal/compat/released:
//
//   - PACKAGE.api holds the types of one public package, for apidiff.
//   - interface.txt lists what the binary showed of itself: in its help, over
//     MCP, and in the output of story.sh. It names no Go type, so code can move.
//
// At a release, extend story.sh until it shows each new JSON field, run
// "make compat ARGS=-renew", and commit the result. Renewing never drops a
// promise: it first makes the same comparison.
package main

import (
	"context"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

const baselineDir = "internal/compat/released"

var publicPackages = []string{"./ci", "./grants", "./hook", "./refs", "./signing"}

func main() {
	renew := flag.Bool("renew", false, "if nothing is lost, make the source the new baseline")
	source := flag.String("source", ".", "the `folder` of the source to examine")
	binary := flag.String("binary", "", "the `path` of a build of that source (default: build one)")
	flag.Parse()
	if err := run(context.Background(), *source, *binary, *renew); err != nil {
		fmt.Fprintln(os.Stderr, "compat:", err)
		os.Exit(1)
	}
}

func run(ctx context.Context, source, binary string, renew bool) error {
	scratch, err := os.MkdirTemp("", "compat")
	if err != nil {
		return err
	}
	defer os.RemoveAll(scratch)
	if binary == "" {
		binary = filepath.Join(scratch, "byleave")
		build := exec.CommandContext(ctx, "go", "build", "-o", binary, "./cmd/byleave")
		build.Dir = source
		if _, err := output(build); err != nil {
			return err
		}
	}
	var current surface
	if current.packages, err = loadPackages(source, publicPackages...); err != nil {
		return err
	}
	if current.facts, err = observe(ctx, binary, scratch); err != nil {
		return err
	}
	released, err := readSurface(baselineDir)
	if err != nil {
		return err
	}
	if broken := released.brokenBy(current); len(broken) > 0 {
		return fmt.Errorf("this breaks what is released:\n  %s\nPut it back. If a JSON field still exists, make internal/compat/story.sh show it",
			strings.Join(broken, "\n  "))
	}
	if renew {
		return current.write(baselineDir)
	}
	fmt.Printf("compat: %d Go packages and %d facts of the command line are as released\n", len(released.packages), len(released.facts))
	return nil
}

// observe returns all that a binary shows of its interface.
func observe(ctx context.Context, binary, scratch string) (facts, error) {
	binary, err := filepath.Abs(binary)
	if err != nil {
		return nil, err
	}
	found := facts{}
	help := func(command []string) ([]byte, error) {
		return output(exec.CommandContext(ctx, binary, append(command, "--help")...))
	}
	if err := found.addHelp(help, nil); err != nil {
		return nil, err
	}
	for _, flag := range []string{"--version", "-v"} { // the overview lists no flags
		if _, err := output(exec.CommandContext(ctx, binary, flag)); err == nil {
			found.add("byleave "+flag, "takes no value")
		}
	}
	if err := found.addTools(ctx, serve(binary, scratch)); err != nil {
		return nil, err
	}
	return found, found.addStory(ctx, binary, scratch)
}

// output runs a command and returns its stdout. An error includes its stderr.
func output(cmd *exec.Cmd) ([]byte, error) {
	var stderr strings.Builder
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	if err != nil {
		return nil, fmt.Errorf("%s: %w\n%s", cmd, err, stderr.String())
	}
	return out, nil
}
