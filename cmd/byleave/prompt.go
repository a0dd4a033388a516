package main

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"golang.org/x/term"

	"github.com/byleave/byleave/internal/text"
)

// A prompt puts questions on stderr. At a terminal a choice is one key, and what was
// typed before the question appeared is thrown away. Otherwise each answer is a line.
type prompt struct {
	in       *bufio.Reader
	out      io.Writer
	terminal *os.File // nil unless stdin is one
}

func (a *app) prompt() prompt {
	p := prompt{in: bufio.NewReader(a.stdin), out: a.stderr}
	if f, ok := a.stdin.(*os.File); ok && isTerminal(f) {
		p.terminal = f
	}
	return p
}

// A choice is a word that answers a question, and so does its first letter.
type choice string

const (
	yes  choice = "yes"
	no   choice = "no"
	diff choice = "diff"
	skip choice = "skip"
	quit choice = "quit"
)

// An option is a choice, with what it does.
type option struct {
	word choice
	help string
}

var (
	errNoAnswer    = errors.New("the input ended without an answer, so this was not signed; answer in a terminal, or pass --yes")
	errInterrupted = errors.New("interrupted, so this was not signed")
)

// ask reads a line of text.
func (p prompt) ask(question string) (string, error) {
	if p.terminal != nil {
		_ = p.inRawMode(func() error { return nil }) // at worst, the line starts with stray keys
	}
	fmt.Fprint(p.out, question+" ")
	line, err := p.in.ReadString('\n')
	if err != nil && line == "" {
		fmt.Fprintln(p.out)
		return "", errNoAnswer
	}
	return strings.TrimSpace(line), nil
}

// choose asks until the answer is one of options. There is no default, so that a
// stray Enter decides nothing.
func (p prompt) choose(question string, options ...option) (choice, error) {
	var menu []string
	for _, o := range options {
		menu = append(menu, fmt.Sprintf("[%s]%s", o.word[:1], o.word[1:]))
	}
	question += " " + strings.Join(menu, ", ") + ", [?]:"
	read := p.ask
	if p.terminal != nil {
		read = p.readKey
	}
	for {
		answer, err := read(question)
		if err != nil {
			return "", err
		}
		answer = strings.ToLower(answer)
		if i := slices.IndexFunc(options, func(o option) bool { return answer == string(o.word) || answer == string(o.word[:1]) }); i >= 0 {
			return options[i].word, nil
		}
		if answer == "" {
			continue
		}
		for _, o := range options {
			fmt.Fprintf(p.out, "  %s  %s\n", o.word[:1], o.help)
		}
	}
}

// confirm asks a question whose answer is yes or no.
func (p prompt) confirm(question string) (bool, error) {
	answer, err := p.choose(question, option{word: yes, help: "go ahead"}, option{word: no, help: "do not"}, option{word: quit, help: "the same as no"})
	return answer == yes, err
}

// readKey returns the next key. Keys that come together, as a paste's do, are one answer.
func (p prompt) readKey(question string) (key string, err error) {
	const ctrlC, ctrlD = "\x03", "\x04"
	err = p.inRawMode(func() error {
		fmt.Fprint(p.out, question+" ")
		buffer := make([]byte, 256)
		n, err := p.terminal.Read(buffer)
		key = strings.TrimSpace(string(buffer[:n]))
		return err
	})
	if err != nil || strings.ContainsAny(key, ctrlC+ctrlD) {
		fmt.Fprintln(p.out)
		return "", errInterrupted
	}
	fmt.Fprintln(p.out, text.Line(key))
	return key, nil
}

// inRawMode throws away all that has been typed, an unfinished line too, and then calls read.
func (p prompt) inRawMode(read func() error) error {
	fd := int(p.terminal.Fd())
	cooked, err := term.MakeRaw(fd)
	if err != nil {
		return err
	}
	p.in.Reset(p.terminal)
	err = discardTyped(p.terminal)
	if err == nil {
		err = read()
	}
	return errors.Join(err, term.Restore(fd, cooked))
}
