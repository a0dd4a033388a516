package main

import (
	"regexp"
	"slices"
	"strings"
)

var (
	// "   new, n   make a task"
	commandRow = regexp.MustCompile(`^ +([a-z][\w-]*(?:, [\w-]+)*)  +\S`)
	// "   --task ID, -t ID [ --task ID, -t ID ]  a task"
	flagRow = regexp.MustCompile(`^ +(-\S+(?: \S+)*?)( \[ .*? \])?(?:  |$)`)
)

// addHelp adds a command's flags and subcommands, as its help lists them.
func (s facts) addHelp(help func(command []string) ([]byte, error), command []string) error {
	text, err := help(command)
	if err != nil {
		return err
	}
	name := strings.Join(append([]string{"byleave"}, command...), " ")
	s.add(name, "command")
	var section string
	for line := range strings.Lines(string(text)) {
		line = strings.TrimRight(line, "\r\n")
		if line != "" && line[0] != ' ' {
			section = line
		}
		if row := flagRow.FindStringSubmatch(line); row != nil && section == "OPTIONS:" {
			s.addFlag(name, strings.Split(row[1], ", "), row[2] != "")
		}
		row := commandRow.FindStringSubmatch(line)
		if row == nil || len(command) > 0 && section != "COMMANDS:" { // the overview has its own headings
			continue
		}
		for sub := range strings.SplitSeq(row[1], ", ") {
			if err := s.addHelp(help, slices.Concat(command, []string{sub})); err != nil {
				return err
			}
		}
	}
	return nil
}

// addFlag adds one flag, given its spellings, such as "--task ID" and "-t ID".
func (s facts) addFlag(command string, spellings []string, repeats bool) {
	flag, _, takesValue := strings.Cut(spellings[0], " ")
	subject := command + " " + flag
	if takesValue {
		s.add(subject, "takes a value")
	} else {
		s.add(subject, "takes no value")
	}
	if repeats {
		s.add(subject, "can be repeated")
	}
	for _, spelling := range spellings[1:] {
		alias, _, _ := strings.Cut(spelling, " ")
		s.add(subject, "alias "+alias)
	}
}
