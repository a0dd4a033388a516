// Package shell reads a command line and reports what its syntax shows that it
// would do. It runs nothing and changes nothing.
//
// The reader follows the line as a shell would, keeping track of the working
// directory, variables, and the text that flows through pipes and redirects.
// Whatever only running could tell, such as a program's output, is a hole in that
// text. A path with a hole is skipped, never guessed, so [Effects] is a lower
// bound: the caller learns the rest by comparing the work tree afterwards. A write
// that depends on a condition is reported, since it may happen.
package shell

import (
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"runtime"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// Effects is what a command line would do.
type Effects struct {
	Writes  []Write // in order
	Patches []Patch
	Commits []Commit

	Signs    bool // it runs byleave grant, revoke or refuse
	ReadOnly bool // every command in it is known to change no file
	Moves    bool // it has git bring in files, which may not be the agent's work
	Opaque   bool // it runs some other program, whose writes cannot be seen

	Background bool // it leaves something running
}

// A Write is one change to one path. A move is a Copy and then a Remove.
type Write struct {
	Path string // absolute and clean
	Op   Op
	Text []byte
	From string // absolute and clean
}

// An Op is a kind of Write.
type Op int

// The kinds of Write.
const (
	Replace Op = iota // Text is the whole new content
	Append            // Text is added at the end
	Modify            // the content changes somehow; each line of Text is among what is added
	Touch             // the file is made if absent, and otherwise unchanged
	Remove            // Path may be a directory
	Copy              // From, which may be a directory, is copied to exactly Path
	Link              // Path becomes a symlink to From, spelled as in Text; both are empty if unknown
	Chmod             // the mode changes; Path is a directory only if all that is in it changes too
)

// A Patch is an envelope given to apply_patch in Dir.
type Patch struct {
	Dir, Text string
}

// A Commit is a git commit in Dir.
type Commit struct {
	Dir, Message string
	Known        bool // false if Message may be only part of the message
	NoVerify     bool // git is to skip the commit-msg hook
}

const (
	maxText    = 1 << 20 // bytes of a command line, or of a file that it reads
	maxNesting = 32      // shells, evals and function calls within one another
	maxFrames  = 2000    // of the parser's stack: some 200 levels of brackets

	// One budget bounds loops, braces, globs and growing variables together.
	// A byte of text costs 1.
	budget    = 32 << 20
	stepCost  = 512 // a command, word or directory entry: 65,536 of them
	probeCost = 4   // comparing a path with an earlier write
)

var (
	errTooLong = errors.New("the command is longer than 1 MiB")
	errTooDeep = errors.New("the command is nested too deeply to read")
	errTooMuch = errors.New("the command expands to too much to read")
)

// Read reports the effects of running command, in bash's syntax, in the absolute
// directory dir. A variable that the command does not set comes from getenv, and
// is unknown if that gives "". To resolve operands Read may look at the disk.
//
// It is an error if command is malformed, is over 1 MiB, nests more than 32 shells
// or about 200 brackets, or expands to more than 65,536 words or 32 MiB. The
// effects found before a limit was reached are returned with the error.
func Read(command, dir string, getenv func(string) string) (Effects, error) {
	return thisHost().read(command, dir, getenv)
}

func (h *host) read(command, dir string, getenv func(string) string) (Effects, error) {
	if len(command) > maxText {
		return Effects{}, errTooLong
	}
	file, err := parse(command)
	if err != nil {
		return Effects{}, fmt.Errorf("cannot read the command: %w", err)
	}
	r := &reader{Effects: Effects{ReadOnly: true}, host: h, getenv: getenv, left: budget}
	start := &state{host: h, dir: hole}
	if filepath.IsAbs(dir) {
		start.dir = filepath.Clean(dir)
	}
	r.list(file.Stmts, start, streams{in: hole})
	r.ReadOnly = r.ReadOnly && r.err == nil
	return r.Effects, r.err
}

// A reader gathers the effects of one command line.
type reader struct {
	Effects
	host   *host
	getenv func(string) string

	functions map[string]*syntax.Stmt
	made      map[string]bool // directories that mkdir has made
	stale     bool            // a program may have changed files unseen
	fresh     int             // the writes from this one on came after any such program

	nesting int
	left    int // of the budget
	err     error
}

// spend charges the budget, and reports whether reading may go on.
func (r *reader) spend(cost int) bool {
	r.left -= cost
	if r.left < 0 && r.err == nil {
		r.err = errTooMuch
	}
	return r.err == nil
}

// unknown records that something runs whose effects cannot be seen.
func (r *reader) unknown() {
	r.Opaque = true
	r.distrustDisk()
}

// distrustDisk records that files may no longer be as the disk has them now.
func (r *reader) distrustDisk() {
	r.ReadOnly = false
	r.stale = true
	r.fresh = len(r.Writes)
}

// hole stands for text that cannot be known. No shell word can hold a NUL.
const hole = "\x00"

func known(text string) bool { return !strings.Contains(text, hole) }

func parse(script string) (*syntax.File, error) {
	return syntax.NewParser().Parse(shallowReader{strings.NewReader(script)}, "")
}

// A shallowReader stops feeding a parser that has recursed too far. The parser has
// no limit of its own, and a stack overflow cannot be recovered from.
type shallowReader struct{ io.Reader }

func (s shallowReader) Read(p []byte) (int, error) {
	var frame [1]uintptr
	if runtime.Callers(maxFrames, frame[:]) > 0 {
		return 0, errTooDeep
	}
	return s.Reader.Read(p)
}

// PastLimit reports whether [Read] gave up on a command for its size, and not for
// its syntax, which may be another shell's.
func PastLimit(err error) bool {
	return errors.Is(err, errTooLong) || errors.Is(err, errTooDeep) || errors.Is(err, errTooMuch)
}
