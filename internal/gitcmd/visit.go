package gitcmd

import (
	"path/filepath"
	"slices"
)

// SharesClone reports whether two locations are work trees of one repository.
func (at Location) SharesClone(other Location) bool { return sameFile(at.Common, other.Common) }

// Visit returns a Runner for somebody else's work tree, and the options that must lead
// each of its commands. Under them git runs no hook, filter or monitor that is set up
// there, and fetches nothing. No Runner lets git refresh an index that it only reads.
func (r *Runner) Visit(at Location) (visitor *Runner, options []string, err error) {
	visitor = r.WithEnv("GIT_INDEX_FILE="+filepath.Join(at.GitDir, "index"), "BYLEAVE_NOTHING=")
	visitor.Location = at
	visitor.noLazyFetch = true
	config, err := visitor.Config()
	visitor.Settings.Hooks = config.subsections("hook", "event")
	options = visitor.NoHooks("-c", "core.fsmonitor=false")
	for _, name := range slices.Concat(config.subsections("filter", "clean"), config.subsections("filter", "process")) {
		for _, key := range []string{"clean", "process", "required"} {
			// Unlike -c, this takes a name with "=" in it.
			options = append(options, "--config-env=filter."+name+"."+key+"=BYLEAVE_NOTHING")
		}
	}
	return visitor, options, err
}
