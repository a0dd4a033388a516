package setup

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/byleave/byleave/internal/ledger"
	"github.com/byleave/byleave/internal/policy"
	"github.com/byleave/byleave/internal/text"
)

// The list of entries comes last, so that one more can be appended to the file.
const freshConfig = `# The byleave policy. The copy on the target branch is the one that counts.
version: 1
id: %q # grants are bound to this, so keep it

grants:
  once: true # a scope grant is spent by the first landing that uses it
  follow: true # a pin survives other changes to its files, while they merge cleanly

# High-impact symbols stop an agent once, to show what depends on them.
# gate: {sensitivity: balanced} # or strict, or lenient

# Changing these needs a grant from an approver in .byleave/keys. Paths are
# written as in .gitignore. An entry may also have symbols, approvers,
# threshold and pin. .byleave itself is always protected.
protect:
`

// guardsReason marks the entry that protects what init writes.
const guardsReason = "The files that run byleave"

// addConfig writes a config if there is none, and protects the files in the plan
// that run byleave. A file that init does not touch stays as the team has it.
func (p *plan) addConfig(existing *policy.Policy) error {
	old, err := p.read(policy.ConfigPath)
	if err != nil {
		return err
	}
	config := string(old)
	if existing == nil {
		config = fmt.Sprintf(freshConfig, ledger.RandomID())
	}
	var missing []string
	for _, f := range p.files {
		switch {
		case !f.Hook || !f.shared() || existing != nil && !f.changes():
		case f.What == whatCI:
			missing = append(missing, p.workflows...)
		default:
			missing = append(missing, f.Path)
		}
	}
	if existing != nil {
		missing = slices.DeleteFunc(missing, func(path string) bool { return protects(existing, path) })
	}
	slices.Sort(missing)
	if len(missing) > 0 {
		if edited, ok := protect(config, missing); ok {
			config = edited
		} else {
			p.stepf("Add %s to protect in %s, whose layout init could not extend.", text.List(missing, "and"), policy.ConfigPath)
		}
	}
	if existing == nil || !slices.ContainsFunc(existing.Protect, func(e policy.Entry) bool { return e.Reason != guardsReason }) {
		if p.Suggestions, err = p.suggest(); err != nil {
			return err
		}
	}
	if existing == nil {
		config += commentedOut(p.Suggestions)
	}
	p.files = append(p.files, file{Path: policy.ConfigPath, Old: old, New: []byte(config), What: "policy"})
	return nil
}

// protects reports whether a file, or any new one in a folder, is protected.
func protects(p *policy.Policy, path string) bool {
	if strings.HasSuffix(path, "/") {
		return protects(p, path+"new.yml") && protects(p, path+"new.yaml")
	}
	return slices.ContainsFunc(p.Protect, func(e policy.Entry) bool { return e.Paths.Match(path) })
}

func parseConfig(config string) *policy.Policy {
	return policy.Parse([]policy.File{{Path: policy.ConfigPath, Data: []byte(config)}})
}

// protect returns a sound config with paths protected. It only inserts text, as
// encoding the document again would lose its layout, and then reads the result
// to see that the insertion meant what it should.
func protect(config string, paths []string) (edited string, ok bool) {
	var doc yaml.Node
	if yaml.Unmarshal([]byte(text.Clean([]byte(config))), &doc) != nil || len(doc.Content) == 0 {
		return "", false
	}
	var patterns []string
	for _, path := range paths {
		patterns = append(patterns, scalar("/"+path))
	}
	body, marked := strings.CutPrefix(config, "\uFEFF")
	lines := strings.SplitAfter(body, "\n")
	insert := func(after int, added string) {
		if last := lines[after-1]; last != "" && !strings.HasSuffix(last, "\n") {
			added = "\n" + added
		}
		if strings.Contains(config, "\r\n") {
			added = strings.ReplaceAll(added, "\n", "\r\n")
		}
		lines[after-1] += added
	}
	key, list := member(doc.Content[0], "protect")
	switch own := ownPaths(list); {
	case list == nil:
		insert(len(lines), "protect:\n"+blockEntry(2, patterns))
	case list.Kind != yaml.SequenceNode:
		insert(key.Line, blockEntry(2, patterns))
	case own != nil:
		insert(own.Content[len(own.Content)-1].Line, blockList(own.Column-1, patterns))
	case list.Style&yaml.FlowStyle == 0:
		insert(key.Line, blockEntry(list.Column-1, patterns))
	default:
		entry := fmt.Sprintf("{paths: [%s], reason: %s}", strings.Join(patterns, ", "), guardsReason)
		if len(list.Content) > 0 {
			entry += ", "
		}
		line := []rune(lines[list.Line-1])
		lines[list.Line-1] = string(slices.Insert(line, min(list.Column, len(line)), []rune(entry)...))
	}
	edited = strings.Join(lines, "")
	if marked {
		edited = "\uFEFF" + edited
	}
	after := parseConfig(edited)
	return edited, after.Err() == nil && !slices.ContainsFunc(paths, func(path string) bool { return !protects(after, path) })
}

// member returns a key of a mapping and its value, or nils.
func member(mapping *yaml.Node, name string) (key, value *yaml.Node) {
	for i := 0; mapping.Kind == yaml.MappingNode && i < len(mapping.Content); i += 2 {
		if mapping.Content[i].Value == name {
			return mapping.Content[i], mapping.Content[i+1]
		}
	}
	return nil, nil
}

// ownPaths returns the paths of init's own entry, if they are still one a line.
func ownPaths(list *yaml.Node) *yaml.Node {
	if list == nil {
		return nil
	}
	for _, entry := range list.Content {
		_, reason := member(entry, "reason")
		_, paths := member(entry, "paths")
		if reason != nil && reason.Value == guardsReason && paths != nil && paths.Kind == yaml.SequenceNode && paths.Style&yaml.FlowStyle == 0 {
			return paths
		}
	}
	return nil
}

func blockEntry(indent int, patterns []string) string {
	return fmt.Sprintf("%s- reason: %s\n%[1]s  paths:\n%[3]s", strings.Repeat(" ", indent), guardsReason, blockList(indent+4, patterns))
}

func blockList(indent int, items []string) string {
	dash := strings.Repeat(" ", indent) + "- "
	return dash + strings.Join(items, "\n"+dash) + "\n"
}

// scalar returns a path or pattern as a YAML string, bare where that is safe.
func scalar(s string) string {
	const plain = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-./"
	if strings.Contains(s, "/") && strings.Trim(s, plain) == "" {
		return s
	}
	return strconv.Quote(s)
}
