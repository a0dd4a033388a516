package main

import (
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// A fault is an error that the language's own checker reports.
type fault struct {
	Path    string
	Line    int
	Text    string // of the line, without indentation
	Message string
}

func (f fault) String() string { return fmt.Sprintf("%s:%d: %.200s", f.Path, f.Line, f.Message) }

// code returns the kind of fault, such as "error TS2304", where the checker has names for them.
func (f fault) code() string { return errorCode.FindString(f.Message) }

var errorCode = regexp.MustCompile(`^error(?: TS\d+|\[.*?\])`)

func (f fault) isSyntax() bool {
	return slices.Contains([]string{"error TS1005", "error TS1109", "error TS1128", "error[invalid-syntax]"}, f.code())
}

// A checker returns the faults in the work tree, without their Text.
type checker func(s *scratch) ([]fault, error)

func checkerFor(language string) checker {
	switch language {
	case "go":
		return newGoChecker().check
	case "typescript":
		return checkTypeScript
	case "python":
		return checkPython
	case "rust":
		return checkRust
	}
	return func(*scratch) ([]fault, error) {
		return nil, fmt.Errorf("there is no checker for %s: leave out the parts that make breaks, with -only", language)
	}
}

// faults checks the work tree, which must hold the commit's parent with edits made.
func (o options) faults(s *scratch, c commit, edits []edit) (faults []fault, err error) {
	state := sha256.Sum256(fmt.Appendf(nil, "%s %s %q", o.language, c.parent, edits))
	kept := filepath.Join(o.keep, fmt.Sprintf("%x", state))
	if data, err := os.ReadFile(kept); o.keep != "" && err == nil {
		err = json.Unmarshal(data, &faults)
		return faults, err
	}
	faults, err = o.check(s)
	if err != nil {
		return nil, err
	}
	faults = slices.DeleteFunc(faults, func(f fault) bool { return !filepath.IsLocal(f.Path) })
	for i, f := range faults {
		content, _ := os.ReadFile(filepath.Join(s.dir, f.Path)) // a file that the build makes has no text
		if lines := trimmedLines(content); f.Line >= 1 && f.Line <= len(lines) {
			faults[i].Text = lines[f.Line-1]
		}
	}
	if o.keep == "" {
		return faults, nil
	}
	data, err := json.Marshal(faults)
	return faults, errors.Join(err, os.MkdirAll(o.keep, 0o777), os.WriteFile(kept, data, 0o666))
}

func trimmedLines(content []byte) (lines []string) {
	for line := range strings.Lines(string(content)) {
		lines = append(lines, strings.TrimSpace(line))
	}
	return lines
}

// newFaults returns the faults on lines that have none of their kind in known. Few repositories
// check cleanly without their dependencies.
func newFaults(faults, known []fault) []fault {
	return slices.DeleteFunc(slices.Clone(faults), func(f fault) bool {
		return slices.ContainsFunc(known, func(k fault) bool { return k.Path == f.Path && k.Text == f.Text && k.code() == f.code() })
	})
}

// errorLine matches an error as tsc prints it, or as ty and cargo do.
var errorLine = regexp.MustCompile(`(?m)^(\S.*?)[(:](\d+)[,:]\d+\)?: (error.*)$`)

// runChecker reads the faults off a program's output. It may fail only if it reports some.
func runChecker(s *scratch, cmd *exec.Cmd) (faults []fault, err error) {
	cmd.Dir = s.dir
	out, err := cmd.CombinedOutput()
	for _, match := range errorLine.FindAllStringSubmatch(string(out), -1) {
		line, _ := strconv.Atoi(match[2]) // it is all digits
		faults = append(faults, fault{Path: filepath.ToSlash(match[1]), Line: line, Message: match[3]})
	}
	if err != nil && faults == nil {
		return nil, fmt.Errorf("%s: %w\n%s", strings.Join(cmd.Args, " "), err, out)
	}
	return faults, nil
}

func checkPython(s *scratch) ([]fault, error) {
	return runChecker(s, exec.Command("ty", "check", "--output-format", "concise", "--color", "never", "--exit-zero"))
}

func checkRust(s *scratch) ([]fault, error) {
	cmd := exec.Command("cargo", "check", "--workspace", "--all-targets", "--keep-going", "--message-format", "short", "--color", "never")
	cmd.Env = append(os.Environ(), "CARGO_TARGET_DIR="+filepath.Join(s.home, "target"), "RUSTFLAGS=--cap-lints=allow")
	return runChecker(s, cmd)
}
