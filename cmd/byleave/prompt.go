package main

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"strings"
)

// A prompt puts questions on stderr and reads a line for each.
type prompt struct {
	in  *bufio.Reader
	out io.Writer
}

func (a *app) prompt() prompt { return prompt{bufio.NewReader(a.stdin), a.stderr} }

var errNoAnswer = errors.New("the input ended without an answer, so this was not signed; answer in a terminal, or pass --yes")

func (p prompt) ask(question string) (string, error) {
	fmt.Fprint(p.out, question+" ")
	line, err := p.in.ReadString('\n')
	if err != nil && line == "" {
		fmt.Fprintln(p.out)
		return "", errNoAnswer
	}
	return strings.TrimSpace(line), nil
}

// choose asks until the answer is one of choices, or its first letter. There is
// no default, so that a stray Enter decides nothing.
func (p prompt) choose(question string, choices ...string) (string, error) {
	var menu []string
	for _, choice := range choices {
		menu = append(menu, "["+choice[:1]+"]"+choice[1:])
	}
	for {
		answer, err := p.ask(question + " " + strings.Join(menu, ", ") + ":")
		if err != nil {
			return "", err
		}
		for _, choice := range choices {
			if strings.EqualFold(answer, choice) || strings.EqualFold(answer, choice[:1]) {
				return choice, nil
			}
		}
	}
}
