package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"os/exec"
)

// oracles says, by language, how to run the program that knows the right answers
// for the repository in dir, an absolute path. The file that embeds or builds the
// program registers it from an init function. The program may be put in scratch,
// an empty folder that is removed afterwards.
//
// An oracle prints one [line] of JSON for each fact, with paths relative to dir.
var oracles = map[string]func(dir, scratch string) (*exec.Cmd, error){}

// A line is one of these:
//
//	{"file":PATH}                          a file that was analysed
//	{"decl":PATH,"name":NAME}              a declaration that is scored
//	{"decl":PATH,"name":NAME,"user":PATH}  a use of it from another file
//	{"unknown":LASTNAME,"user":PATH}       a name that the oracle could not resolve
type line struct {
	File, Decl, Name, User, Unknown string
}

// An id names a declaration, or with no name, a file.
type id struct{ path, name string }

func (i id) String() string {
	if i.name == "" {
		return i.path
	}
	return i.path + "::" + i.name
}

// A pair is a direct reference.
type pair struct{ user, decl id }

// A truth is what an oracle found.
type truth struct {
	// bySymbol says that users are declarations, not whole files.
	bySymbol bool
	files    map[string]bool
	universe map[id]bool
	uses     map[pair]bool
	unknown  map[id]bool // a file, and the last part of a name in it
	// implements, if set, judges the claim that a type satisfies an interface,
	// where the language leaves that unsaid.
	implements func(pair) (holds, known bool)
}

func newTruth() *truth {
	return &truth{files: map[string]bool{}, universe: map[id]bool{}, uses: map[pair]bool{}, unknown: map[id]bool{}}
}

func consult(language, dir string) (*truth, error) {
	if language == "go" {
		return consultGo(dir)
	}
	command, ok := oracles[language]
	if !ok {
		return nil, fmt.Errorf("there is no oracle for %q", language)
	}
	scratch, err := os.MkdirTemp("", "accuracy-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(scratch)
	cmd, err := command(dir, scratch)
	if err != nil {
		return nil, fmt.Errorf("the %s oracle: %w", language, err)
	}
	cmd.Stderr = os.Stderr
	out, err := cmd.Output()
	if err != nil {
		return nil, fmt.Errorf("the %s oracle: %w", language, err)
	}
	return readTruth(bytes.NewReader(out))
}

func readTruth(r io.Reader) (*truth, error) {
	t := newTruth()
	for d := json.NewDecoder(r); d.More(); {
		var l line
		if err := d.Decode(&l); err != nil {
			return nil, fmt.Errorf("the oracle's output: %w", err)
		}
		switch {
		case l.File != "":
			t.files[l.File] = true
		case l.Unknown != "":
			t.unknown[id{l.User, l.Unknown}] = true
		case l.User != "":
			t.uses[pair{id{path: l.User}, id{l.Decl, l.Name}}] = true
		default:
			t.universe[id{l.Decl, l.Name}] = true
		}
	}
	return t, nil
}
