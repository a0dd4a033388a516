package setup

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/byleave/byleave/internal/codeowners"
	"github.com/byleave/byleave/internal/forge"
	"github.com/byleave/byleave/internal/policy"
	"github.com/byleave/byleave/internal/text"
)

// A Conversion is what became of a CODEOWNERS file.
type Conversion struct {
	Path       string             `json:"path"`
	Dialect    codeowners.Dialect `json:"dialect"`
	Entries    int                `json:"entries"`
	Groups     int                `json:"groups"`
	Notes      []codeowners.Note  `json:"notes"`
	KeysNeeded []string           `json:"keys_needed"` // the owners who have none, by their names in the policy
}

// The comments in a config that say which lines come from CODEOWNERS.
const (
	ownersStart = "# From CODEOWNERS: byleave init --codeowners writes these entries anew."
	ownersEnd   = "# End of the entries from CODEOWNERS."
	standIns    = "# stand-ins for the members of "
)

var errNoCodeOwners = errors.New("there is no CODEOWNERS file in the root, docs/, .github/, .gitlab/, .gitea/, .forgejo/ or .bitbucket/")

// readCodeOwners reads the file that the forge would. The forge's name may be empty.
func (p *plan) readCodeOwners(forgeName string) (path string, f *codeowners.File, err error) {
	dialect := codeowners.Dialect(cmp.Or(strings.ToLower(forgeName), p.remoteForge()))
	dirs := map[codeowners.Dialect][]string{
		codeowners.GitHub: {".github/", "", "docs/"},
		codeowners.GitLab: {"", "docs/", ".gitlab/"},
		codeowners.Gitea:  {"", "docs/", ".gitea/", ".forgejo/"},
	}[dialect]
	for _, dir := range append(dirs, ".github/", "", "docs/", ".gitlab/", ".gitea/", ".forgejo/", ".bitbucket/") {
		path = dir + "CODEOWNERS"
		data, err := p.read(path)
		if err != nil {
			return path, nil, err
		}
		if data == nil {
			continue
		}
		if f, err = codeowners.Read(data, cmp.Or(dialectOf(dir), dialect)); err != nil {
			return path, nil, fmt.Errorf("%s: %w", path, err)
		}
		return path, f, nil
	}
	return "", nil, errNoCodeOwners
}

func dialectOf(dir string) codeowners.Dialect {
	switch dir {
	case ".github/", ".bitbucket/":
		return codeowners.GitHub
	case ".gitlab/":
		return codeowners.GitLab
	case ".gitea/", ".forgejo/":
		return codeowners.Gitea
	}
	return ""
}

// remoteForge returns the name of the remote's forge, or "" if that is not known.
func (p *plan) remoteForge() string {
	config, err := p.c.Repo.Config()
	if err != nil {
		return ""
	}
	url := config("remote." + p.c.Repo.Settings().Remote + ".url")
	if f := forge.Of(forge.Remote{URL: url, Kind: config("byleave.forge"), Environ: p.c.Environ}); f != nil {
		return f.Name()
	}
	return ""
}

// addCodeOwners returns config with the entries of the CODEOWNERS file, in place of those from an earlier run.
func (p *plan) addCodeOwners(config string, existing *policy.Policy, forgeName string) (string, error) {
	path, owners, err := p.readCodeOwners(forgeName)
	if err != nil {
		return "", err
	}
	if len(owners.Areas)+len(owners.Notes) == 0 {
		return "", fmt.Errorf("%s gives no file an owner; nothing was changed", path)
	}
	r := roster{team: p.plannedPolicy(config, existing), keyless: map[string]bool{}, notes: owners.Notes}
	r.standIns = r.team.Names()
	if len(r.standIns) == 0 {
		r.standIns = []string{ownName(p.c)}
	}
	var entries strings.Builder
	for _, a := range owners.Areas {
		entries.WriteString(r.entry(a))
	}
	if config, err = withOwners(config, entries.String()); err != nil {
		return "", err
	}
	if config, err = extend(config, "groups", r.newGroups); err != nil {
		return "", err
	}
	slices.SortStableFunc(r.notes, func(a, b codeowners.Note) int { return a.Line - b.Line })
	p.CodeOwners = &Conversion{
		Path:       path,
		Dialect:    owners.Dialect,
		Entries:    len(owners.Areas),
		Groups:     len(r.groups),
		Notes:      append([]codeowners.Note{}, r.notes...),
		KeysNeeded: append([]string{}, slices.Sorted(maps.Keys(r.keyless))...),
	}
	p.adviseOnOwners(config, owners.Areas)
	return config, nil
}

// plannedPolicy returns the policy of config with the keys that the work tree is going to have.
func (p *plan) plannedPolicy(config string, existing *policy.Policy) *policy.Policy {
	files := []policy.File{{Path: policy.ConfigPath, Data: []byte(config)}}
	if onDisk := cmp.Or(existing, policy.OnDisk(p.root)); onDisk != nil {
		files = append(files, onDisk.KeyFiles...)
	}
	for _, f := range p.files {
		if strings.HasPrefix(f.Path, policy.KeysDir+"/") {
			files = append(files, policy.File{Path: f.Path, Data: f.New})
		}
	}
	return policy.Parse(files)
}

// withOwners puts entries in the place of those that an earlier run wrote, unless somebody has added to them.
func withOwners(config, entries string) (string, error) {
	lines := strings.SplitAfter(config, "\n")
	start := slices.IndexFunc(lines, func(line string) bool { return strings.TrimSpace(line) == ownersStart })
	end := slices.IndexFunc(lines, func(line string) bool { return strings.TrimSpace(line) == ownersEnd })
	if start < 0 {
		return extend(config, "protect", "  "+ownersStart+"\n"+entries+"  "+ownersEnd+"\n")
	}
	if end < start {
		return "", fmt.Errorf("%s:%d: the entries from CODEOWNERS have lost their last line; nothing was changed, so put it back: %s",
			policy.ConfigPath, start+1, ownersEnd)
	}
	for _, e := range parseConfig(config).Protect {
		edited := e.Pin || len(e.Symbols)+len(e.Changes)+len(e.Bots) > 0 || !strings.HasPrefix(e.Reason, ownedBy)
		if e.Line > start && e.Line <= end && edited {
			return "", fmt.Errorf("%s:%d: this entry says more than CODEOWNERS can, which would be lost; "+
				"nothing was changed, so move it below line %d",
				policy.ConfigPath, e.Line, end+1)
		}
	}
	return edit(config, "protect", func(d *draft) {
		clear(d.lines[start+1 : end])
		d.insert(start+1, indented(entries, strings.Index(lines[start], "#")))
	})
}

func (p *plan) adviseOnOwners(config string, areas []codeowners.Area) {
	if i := slices.IndexFunc(areas, isEverything); i >= 0 {
		p.warnf("%s:%d gives every file an owner, so nearly every change now needs a grant. If that is too much, delete that entry.",
			p.CodeOwners.Path, areas[i].Line)
	}
	if needed := p.CodeOwners.KeysNeeded; len(needed) > 0 {
		p.stepf("These owners have no key, so their entries do not name them: %s.\n"+
			"An entry that names nobody takes any approver's grant. Add each key, or a group of that name, and convert again:\n"+
			"byleave key add NAME FILE\nbyleave init --codeowners", strings.Join(needed, ", "))
	}
	if n := strings.Count(config, standIns); n > 0 {
		p.stepf("CODEOWNERS does not say who is in a team, so today's approvers stand in for the members of %s. "+
			"Add the members' keys, list them under groups in %s, and take the comment out.", text.Count(n, "group"), policy.ConfigPath)
	}
}

const ownedBy = "Owned by "

func reasonFor(a codeowners.Area) string {
	if a.Section == "" {
		return ownedBy + strings.Join(a.Owners, " ")
	}
	return ownedBy + strings.Join(a.Owners, " ") + " (" + a.Section + ")"
}

func isEverything(a codeowners.Area) bool { return a.Paths[0] == "**" }
