package golang

import (
	"fmt"
	"slices"
	"strings"

	"github.com/byleave/byleave/internal/graph/lang"
)

// A package may declare a name twice: by mistake, or once for each build.

// rivals returns the declarations in the other files of f's package and build that
// have the name of one in f. Nothing in either file gives that away.
func (f *file) rivals() (pairs []rivalry) {
	if strings.Contains("/"+f.path, "/_") {
		return nil // go build ./... skips such a folder, whose files are often run one by one
	}
	own := map[string]lang.Decl{}
	for _, d := range f.decls {
		if d.Parent < 0 && d.Name != "init" {
			own[d.Name] = d
		}
	}
	for _, other := range f.folder.files {
		if other == f || f.alone || !jobOf(f).includes(other) && !jobOf(other).includes(f) {
			continue
		}
		for _, d := range other.decls {
			if same, ok := own[d.Name]; ok && d.Parent < 0 {
				pairs = append(pairs, rivalry{own: same, other: d, file: other})
			}
		}
	}
	return pairs
}

// A rivalry is two declarations of one name.
type rivalry struct {
	own, other lang.Decl
	file       *file // of other
}

// rivalled returns the files that declare a name which a changed file does too.
func (c *comparison) rivalled() (files []int) {
	for _, change := range c.Changes {
		if change.After == lang.Absent {
			continue
		}
		f := &c.after.files[change.After]
		c.after.open(f.folder)
		for _, r := range f.rivals() {
			files = append(files, r.file.index)
		}
	}
	return files
}

// repeats returns a fault for each declaration in f that has a rival.
func (f *file) repeats() (sites []lang.Site) {
	for _, r := range f.rivals() {
		sites = append(sites, lang.Site{
			Demand: lang.Unique, Line: r.own.Line, Name: r.own.Name, Target: lang.Symbol{Path: r.file.path, Name: r.other.Name},
			Fault: fmt.Sprintf("%s is declared again in %s", r.own.Name, r.file.path), Confidence: lang.Confirmed,
		})
	}
	return sites
}

// isChangedTwin reports whether a name is among the words, and is declared for some builds only.
func (c *checked) isChangedTwin(name string) bool {
	return c.linker.words[lang.LastName(name)] && c.folder.twins[twinKey{pkg: c.folder.name, name: name}] != nil
}

// maxOtherBuilds is how many builds of a package are checked beside the usual one.
const maxOtherBuilds = 4

// otherBuilds returns a job for each further build of d's package, if a declaration
// has changed that some builds have and others lack, or have in another form.
func (l *linker) otherBuilds(d *folder) (jobs []job) {
	changed := false
	for twin := range d.twins {
		changed = changed || l.words[lang.LastName(twin.name)]
	}
	if !changed {
		return nil
	}
	for _, f := range d.exported {
		if j := (job{name: d.name, build: f.build, again: true}); f.build != (build{}) && !slices.Contains(jobs, j) {
			jobs = append(jobs, j)
		}
	}
	slices.SortStableFunc(jobs, func(a, b job) int { return a.build.platform - b.build.platform })
	return jobs[:min(len(jobs), maxOtherBuilds)]
}
