package shell

import (
	"slices"
	"strings"
)

func (r *reader) git(c call) {
	global := parseOptions(c.args, "+ -C -c --git-dir --work-tree --namespace --config-env")
	for _, dir := range global.values("-C") {
		if dir != "" {
			c.state = c.at(dir)
		}
	}
	_, elsewhere := c.vars["GIT_WORK_TREE"]
	if elsewhere || global.has("--git-dir", "--work-tree") {
		c.state = c.at(hole)
	}
	// Most settings can name a program to run.
	if global.has("--config-env") || slices.ContainsFunc(global.values("-c"), func(setting string) bool {
		return !strings.HasPrefix(setting, "color.") && setting != "core.pager=cat"
	}) {
		r.ReadOnly = false
	}
	if len(global.operands) == 0 {
		return
	}
	c = c.running(global.operands)
	if len(c.args) > 0 && (c.args[0] == "-h" || c.args[0] == "--help") || gitReads(c.name, c.args) {
		return
	}
	r.ReadOnly = false
	switch c.name {
	case "add", "fetch", "push", "branch", "tag", "remote", "config":
	case "mv":
		if o := parseOptions(c.args, ""); !o.has("-n", "--dry-run") {
			r.transfer(c.running(append([]string{"mv", "--"}, o.operands...)))
		}
	case "rm":
		r.gitRemove(c)
	case "apply":
		r.gitApply(c)
	case "commit":
		r.gitCommit(c)
	case "checkout", "switch", "merge", "rebase", "pull", "reset", "stash", "cherry-pick", "revert", "am":
		// Taking single files from a commit is a way to write them.
		if c.name == "checkout" && len(parseOptions(c.args, "-b -B --orphan").operands) > 1 {
			r.unknown()
			return
		}
		r.Moves = true
		r.distrustDisk()
	default:
		r.unknown()
	}
}

// gitReads reports whether a git command only reports.
func gitReads(command string, args []string) bool {
	first := ""
	if len(args) > 0 {
		first = args[0]
	}
	switch command {
	case "status", "blame", "ls-files", "ls-tree", "ls-remote", "cat-file", "rev-parse", "describe", "merge-base",
		"show-ref", "for-each-ref", "name-rev", "check-ignore", "check-attr", "count-objects", "version", "help":
		return true
	case "log", "show", "diff", "diff-tree", "diff-index", "diff-files", "shortlog", "rev-list", "grep":
		return lacks(args, "--output", "--ext-diff", "-O", "--open-files-in-pager")
	case "stash", "worktree", "reflog", "remote":
		return first == "list" || first == "show" || first == "get-url" ||
			(command == "reflog" || command == "remote") && len(parseOptions(args, "-n").operands) == 0
	case "branch", "tag":
		o := parseOptions(args, "--contains --merged --no-merged --points-at --sort --format")
		return len(o.operands) == 0 && lacks(args, "--set", "--unset", "--edit", "-u") || o.has("-l", "--list")
	case "config":
		return first == "get" || first == "list" || parseOptions(args, "").has("--get", "--get-all", "--get-regexp", "-l", "--list")
	}
	return false
}

func (r *reader) gitRemove(c call) {
	o := parseOptions(c.args, "--pathspec-from-file")
	// Pathspec magic can take paths out again.
	if o.has("--cached", "-n", "--dry-run") || slices.ContainsFunc(o.operands, func(p string) bool { return strings.HasPrefix(p, ":") }) {
		return
	}
	for _, spec := range o.operands {
		paths := []string{spec}
		if known(spec) && strings.ContainsAny(spec, "*?") {
			paths = r.glob(spec, c.state) // git's * also crosses directories, so there may be more
		}
		for _, name := range paths {
			if path := c.resolve(name); o.has("-r") || r.stat(path) != directory {
				r.write(Write{Path: path, Op: Remove})
			}
		}
	}
}

func (r *reader) gitCommit(c call) {
	o := parseOptions(c.args, "-m --message -F --file --trailer -C --reuse-message -c --reedit-message -t --template "+
		"--author --date --cleanup --fixup --squash --pathspec-from-file -S? -u?")
	if o.has("--dry-run") || !known(c.dir) {
		return
	}
	paragraphs := o.values("-m", "--message")
	for _, name := range o.values("-F", "--file") {
		paragraphs = append(paragraphs, strings.TrimRight(r.source(c, name), "\n"))
	}
	whole := len(paragraphs) > 0 && !o.has("-e", "--edit") && lacks(o.operands)
	trailers := o.values("--trailer")
	for i, trailer := range trailers {
		if at := strings.IndexAny(trailer, ":="); at >= 0 {
			trailers[i] = trailer[:at] + ": " + strings.TrimSpace(trailer[at+1:])
		}
	}
	if len(trailers) > 0 {
		paragraphs = append(paragraphs, strings.Join(trailers, "\n"))
	}
	message := strings.Join(paragraphs, "\n\n")
	if r.spend(len(message)) {
		r.Commits = append(r.Commits, Commit{
			Dir:      c.dir,
			Message:  strings.ReplaceAll(message, hole, ""),
			Known:    whole && known(message),
			NoVerify: o.has("-n", "--no-verify"),
		})
	}
}
