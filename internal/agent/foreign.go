package agent

import (
	"path/filepath"
	"slices"
	"strings"
	"unicode"
)

// A toolName is the words of a tool's name, in lower case. Those of its server may come first.
type toolName []string

func splitName(name string) (words toolName) {
	var spaced strings.Builder
	previous := ' '
	for _, r := range name {
		if unicode.IsUpper(r) && unicode.IsLower(previous) {
			spaced.WriteByte(' ')
		}
		spaced.WriteRune(unicode.ToLower(r))
		previous = r
	}
	return strings.FieldsFunc(spaced.String(), func(r rune) bool { return !unicode.IsLetter(r) })
}

// An action is what a verb in a tool's name says that it does.
type action int

const (
	noAction action = iota
	reads           // it leaves the work tree alone
	writes
	appends
	alters
	deletes
	moves
	copies
	runs
	acts // in some other way
)

func actionOf(word string) action {
	switch word {
	case "get", "list", "read", "search", "find", "view", "show", "describe", "grep", "glob", "stat", "count", "inspect", "lookup",
		"preview", "validate", "ask", "declare":
		return reads
	case "write", "create", "save", "put", "overwrite", "rewrite":
		return writes
	case "append":
		return appends
	case "edit", "replace", "insert", "update", "patch", "modify":
		return alters
	case "delete", "remove", "rm", "unlink":
		return deletes
	case "move", "rename", "mv":
		return moves
	case "copy", "cp":
		return copies
	case "run", "execute", "exec", "start", "shell", "bash", "terminal":
		return runs
	case "and", "apply", "fix", "format", "generate", "download", "export", "install", "sync", "set", "add":
		return acts
	}
	return noAction
}

// action returns what the name says that the tool does, and the words after the verb.
func (n toolName) action() (action, toolName) {
	isVerb := func(word string) bool { return actionOf(word) != noAction }
	first := slices.IndexFunc(n, isVerb)
	if first < 0 {
		return acts, nil
	}
	verb := actionOf(n[first])
	rest := n[first+1:]
	switch {
	case verb != reads || !slices.ContainsFunc(rest, func(word string) bool { return actionOf(word) > reads }):
		return verb, rest
	case (n[first] == "search" || n[first] == "find") && slices.Contains(rest, "replace"):
		return alters, rest
	}
	return acts, nil
}

// aboutFiles reports whether the words name only files and their parts. Many tools
// take a path and leave the file alone, such as create_comment or remove_breakpoint.
func (n toolName) aboutFiles() bool {
	const words = " file files directory dir folder path text content contents string line lines block range code symbol body regex pattern" +
		" new multiple in into to at after before or and update replace "
	return !slices.ContainsFunc(n, func(word string) bool { return !strings.Contains(words, " "+word+" ") })
}

// foreign records a call of a tool that is not the agent's own, as an MCP server's.
// Its name and arguments are all that there is to go by. What they show for certain
// is judged beforehand, and any tool that may write is watched like a shell command.
func (e *Event) foreign(name string, in object) {
	verb, rest := splitName(name).action()
	if verb == reads || in.flag("dryRun") || in.flag("dry_run") {
		return
	}
	e.Shell = true
	if worksElsewhere(in) {
		return
	}
	if command := in.str("command", "cmd"); verb == runs && command != "" {
		e.chdir(in.str("cwd", "workdir", "working_directory", "workingDirectory", "directory"))
		e.hostShell(commandLine(command, embedded[[]string](in, "args")))
		return
	}
	path := in.str("path", "file_path", "filePath", "filepath", "relative_path", "pathInProject", "target_file", "file", "filename", "uri")
	_, hasText := wholeText(in)
	if rest.aboutFiles() || verb == writes && hasText && filepath.IsAbs(path) && !in.has("line") {
		e.foreignEdit(verb, rest, path, in)
	}
	e.Edits = slices.DeleteFunc(e.Edits, func(ed Edit) bool { return ed.Path == "" })
}

// worksElsewhere reports whether the arguments put the tool on a forge, another machine or a store.
func worksElsewhere(in object) bool {
	return slices.ContainsFunc([]string{"owner", "repo", "repository", "project_id", "projectId", "bucket", "vault",
		"host", "hostname", "server", "connectionId", "container", "container_id", "pod", "sandbox_id", "sandboxId"}, in.has)
}

func (e *Event) foreignEdit(verb action, rest toolName, path string, in object) {
	text, hasText := wholeText(in)
	from := in.str("source", "source_path", "sourcePath", "src", "from", "old_path", "oldPath", "path")
	to := in.str("destination", "destination_path", "destinationPath", "dest", "dst", "to", "target", "new_path", "newPath")
	inPart := slices.ContainsFunc(rest, func(word string) bool {
		return !slices.Contains([]string{"file", "files", "directory", "dir", "folder", "path", "multiple", "or"}, word)
	})
	switch {
	case hasText && (verb == appends || verb == writes && in.str("mode") == "append"):
		e.edit(path, appended(text))
	case hasText && verb == writes:
		e.edit(path, write(text))
	case verb == writes:
		for _, each := range in.list("files") {
			e.foreignEdit(verb, rest, each.str("path", "file_path"), each)
		}
		if slices.Contains(rest, "file") {
			e.edit(path, sketch(""))
		}
	case verb == alters, verb == deletes && inPart:
		// A bare "update" with only a path may be that of an index.
		if steps := foreignSteps(in); len(rest) > 0 || steps[0] != sketch("") {
			e.edit(path, steps...)
		}
	case verb == deletes:
		for _, each := range append(embedded[[]string](in, "paths"), path) {
			e.Edits = append(e.Edits, Edit{Path: each, Delete: true})
		}
	case inPart || from == "" || to == "":
	case verb == moves:
		e.bash(commandLine("mv -T --", []string{LocalPath(from), LocalPath(to)}))
	case verb == copies:
		e.bash(commandLine("cp -rT --", []string{LocalPath(from), LocalPath(to)}))
	}
}

// wholeText returns the text that the arguments give for a file.
func wholeText(in object) (text string, ok bool) {
	keys := []string{"content", "contents", "text", "file_text", "data"}
	return in.str(keys...), slices.ContainsFunc(keys, in.has) && in.str("encoding") != "base64"
}

// foreignSteps reads the arguments of a tool that changes part of a file.
func foreignSteps(in object) (steps []step) {
	for _, each := range in.list("edits") {
		steps = append(steps, foreignSteps(each)...)
	}
	if steps != nil {
		return steps
	}
	old := in.str("oldText", "old_text", "oldString", "old_string", "old_str", "search", "find", "needle")
	text := in.str("newText", "new_text", "newString", "new_string", "new_str", "replace", "replacement", "repl", "content", "text", "body")
	if old == "" {
		return []step{sketch(text)}
	}
	return []step{replace{old: old, new: text, all: in.flag("replaceAll") || in.flag("replace_all")}}
}

// mcp records a call of the tool mcp__SERVER__TOOL. Any other name is of no interest.
func (e *Event) mcp(name string, in object) {
	if rest, ok := strings.CutPrefix(name, "mcp__"); ok {
		_, tool, _ := strings.Cut(rest, "__")
		e.foreign(tool, in)
	}
}
