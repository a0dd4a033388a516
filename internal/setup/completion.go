package setup

import (
	"fmt"
	"slices"
	"strings"

	"github.com/byleave/byleave/internal/text"
)

// A Command is what a shell needs to know to complete one.
type Command struct {
	Name, Usage string
	Flags       []Flag
	Commands    []Command
}

// A Flag is a long flag of a [Command].
type Flag struct {
	Name, Usage string
	TakesValue  bool
}

// A place is a point on the command line: a command, and the words that led to it.
type place struct {
	path string
	Command
}

func (c Command) places(parent string) []place {
	all := []place{{strings.TrimSpace(parent + " " + c.Name), c}}
	for _, sub := range c.Commands {
		all = append(all, sub.places(all[0].path)...)
	}
	return all
}

func (c Command) commandNames() (names []string) {
	for _, sub := range c.Commands {
		names = append(names, sub.Name)
	}
	return names
}

func (c Command) flagNames() (names []string) {
	for _, f := range c.Flags {
		names = append(names, "--"+f.Name)
	}
	return names
}

// Completion returns the script with which a shell completes root's commands and
// flags. Where neither fits, the shell offers files.
func Completion(shell string, root Command) (string, error) {
	places := root.places("")
	switch strings.ToLower(shell) {
	case "bash":
		return fmt.Sprintf(bashCompletion, caseArms(places, func(p place) string {
			return fmt.Sprintf("commands=%q flags=%q", strings.Join(p.commandNames(), " "), strings.Join(p.flagNames(), " "))
		})), nil
	case "zsh":
		return fmt.Sprintf(zshCompletion, caseArms(places, zshWords)), nil
	case "fish":
		return fishCompletion(places), nil
	case "powershell", "pwsh":
		var b strings.Builder
		for _, p := range places {
			fmt.Fprintf(&b, "        '%s' = '%s'\n", p.path, strings.Join(slices.Concat(p.commandNames(), p.flagNames()), "', '"))
		}
		return fmt.Sprintf(powerShellCompletion, b.String()), nil
	}
	return "", fmt.Errorf("there is no completion for %q; choose bash, zsh, fish or powershell", shell)
}

func caseArms(places []place, body func(place) string) string {
	var b strings.Builder
	for _, p := range places {
		fmt.Fprintf(&b, "\t%q) %s ;;\n", p.path, body(p))
	}
	return b.String()
}

func zshWords(p place) string {
	var commands, flags []string
	for _, sub := range p.Commands {
		commands = append(commands, text.Shell(sub.Name+":"+sub.Usage))
	}
	for _, f := range p.Flags {
		flags = append(flags, text.Shell("--"+f.Name+":"+f.Usage))
	}
	return fmt.Sprintf("subcommands=(%s) flags=(%s)", strings.Join(commands, " "), strings.Join(flags, " "))
}

func fishCompletion(places []place) string {
	var paths []string
	var b strings.Builder
	for _, p := range places {
		paths = append(paths, text.Shell(p.path))
		start := fmt.Sprintf(`complete -c byleave -n "__byleave_at %s"`, text.Shell(p.path))
		for _, sub := range p.Commands {
			fmt.Fprintf(&b, "%s -f -a %s -d %s\n", start, sub.Name, text.Shell(sub.Usage))
		}
		for _, f := range p.Flags {
			fmt.Fprintf(&b, "%s -l %s -d %s", start, f.Name, text.Shell(f.Usage))
			if f.TakesValue {
				b.WriteString(" -r")
			}
			b.WriteString("\n")
		}
	}
	return fmt.Sprintf(fishPreamble, strings.Join(paths, " ")) + b.String()
}

const bashCompletion = `# bash completion for byleave
_byleave_words() {
	case $1 in
%s	*) return 1 ;;
	esac
}

_byleave() {
	local at=byleave commands flags word current=${COMP_WORDS[COMP_CWORD]}
	_byleave_words "$at"
	for word in "${COMP_WORDS[@]:1:COMP_CWORD-1}"; do
		_byleave_words "$at $word" && at="$at $word"
	done
	[[ $current == -* ]] && commands=$flags
	COMPREPLY=($(compgen -W "$commands" -- "$current"))
}

complete -o default -F _byleave byleave
`

const zshCompletion = `#compdef byleave
_byleave_words() {
	case $1 in
%s	*) return 1 ;;
	esac
}

_byleave() {
	local at=byleave word
	local -a subcommands flags
	_byleave_words $at
	for word in ${words[2,CURRENT-1]}; do
		_byleave_words "$at $word" && at="$at $word"
	done
	if [[ $PREFIX == -* ]]; then
		_describe flag flags
	elif (( $#subcommands )); then
		_describe command subcommands
	else
		_files
	fi
}

# The file works both from fpath and when sourced.
if [[ $funcstack[1] == _byleave ]]; then _byleave; else compdef _byleave byleave; fi
`

const fishPreamble = `# fish completion for byleave
function __byleave_at
	set -l at byleave
	for word in (commandline -opc)[2..-1]
		contains -- "$at $word" %s; and set at "$at $word"
	end
	test "$at" = "$argv[1]"
end

`

const powerShellCompletion = `# PowerShell completion for byleave
Register-ArgumentCompleter -Native -CommandName byleave -ScriptBlock {
    param($current, $line, $cursor)
    $words = @{
%s    }
    $at = 'byleave'
    foreach ($word in $line.CommandElements | Select-Object -Skip 1) {
        if ($word.Extent.EndOffset -lt $cursor -and $words.ContainsKey("$at $word")) { $at = "$at $word" }
    }
    $words[$at] | Where-Object { $_.StartsWith($current) -and $_.StartsWith('-') -eq $current.StartsWith('-') } |
        ForEach-Object { [System.Management.Automation.CompletionResult]::new($_) }
}
`
