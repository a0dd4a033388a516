package setup

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/byleave/byleave/internal/ledger"
	"github.com/byleave/byleave/internal/policy"
	"github.com/byleave/byleave/internal/scope"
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

// addConfig plans the config: a new one if there is none, with the entries that were asked for.
func (p *plan) addConfig(existing *policy.Policy, o Options) error {
	old, err := p.read(policy.ConfigPath)
	if err != nil {
		return err
	}
	files, err := p.c.Repo.WorkFiles()
	if err != nil {
		return err
	}
	config := string(old)
	if existing == nil {
		config = fmt.Sprintf(freshConfig, ledger.RandomID())
	}
	if config, err = p.addRecipes(config, o.Recipes, files); err != nil {
		return err
	}
	if o.CodeOwners {
		if config, err = p.addCodeOwners(config, existing, o.Forge); err != nil {
			return err
		}
	}
	config = p.guardOwnFiles(config, existing)
	p.adviseOnEntries(existing, config, o)
	// A team that has chosen its entries is not asked again.
	if existing == nil || !slices.ContainsFunc(existing.Protect, func(e policy.Entry) bool { return e.Reason != guardsReason }) {
		p.suggest(parseConfig(config), files, o)
	}
	if existing == nil && !o.CodeOwners {
		config += commentedOut(p.Suggestions)
	}
	p.files = append(p.files, file{Path: policy.ConfigPath, Old: old, New: []byte(config), What: "policy"})
	return nil
}

// adviseOnEntries says what follows from the entries that were asked for.
func (p *plan) adviseOnEntries(existing *policy.Policy, config string, o Options) {
	if !o.CodeOwners && len(o.Recipes) == 0 {
		return
	}
	if existing != nil && !usesNewKeys(existing) && usesNewKeys(parseConfig(config)) {
		p.warnf("The config now has keys or symbols that the first release of byleave cannot read, " +
			"which turns its hook off and fails its check. " +
			"Before this lands, upgrade the CI job, and then have everyone upgrade.")
	}
	p.stepf("See how many recent commits these entries would have stopped: byleave log --what-if")
}

// usesNewKeys reports whether a policy has something that the first release does not know.
func usesNewKeys(p *policy.Policy) bool {
	isNew := func(e policy.Entry) bool {
		return len(e.Changes)+len(e.Bots) > 0 || slices.ContainsFunc(e.Symbols, func(it scope.Item) bool { return !it.InOneFile() })
	}
	return p.Once || p.Follow || len(p.Groups)+len(p.Targets) > 0 || slices.ContainsFunc(p.Protect, isNew)
}

// guardOwnFiles protects the files in the plan that run byleave. A file that init
// does not touch stays as the team has it.
func (p *plan) guardOwnFiles(config string, existing *policy.Policy) string {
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
	if len(missing) == 0 {
		return config
	}
	edited, ok := protect(config, missing)
	if !ok {
		p.stepf("Add %s to protect in %s, whose layout init could not extend.", text.List(missing, "and"), policy.ConfigPath)
		return config
	}
	return edited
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

// protect returns a sound config with paths protected, having read it again to see
// that the insertion meant what it should.
func protect(config string, paths []string) (edited string, ok bool) {
	d, ok := openDraft(config)
	if !ok {
		return "", false
	}
	var patterns []string
	for _, path := range paths {
		patterns = append(patterns, scalar("/"+path))
	}
	_, list := member(d.root, "protect")
	switch own := ownPaths(list); {
	case own != nil:
		d.insert(own.Content[len(own.Content)-1].Line, blockList(own.Column-1, patterns))
	case list != nil && list.Style&yaml.FlowStyle != 0:
		d.insertFlow(list, fmt.Sprintf("{paths: [%s], reason: %s}", strings.Join(patterns, ", "), guardsReason))
	default:
		d.prepend("protect", "  - reason: "+guardsReason+"\n    paths:\n"+blockList(6, patterns))
	}
	after := parseConfig(d.String()) // without the files of its bots and keys
	return d.String(), after.ID != "" && !slices.ContainsFunc(paths, func(path string) bool { return !protects(after, path) })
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

func scalars(values []string) (quoted []string) {
	for _, v := range values {
		quoted = append(quoted, scalar(v))
	}
	return quoted
}

func flowList(values []string) string { return "[" + strings.Join(scalars(values), ", ") + "]" }
