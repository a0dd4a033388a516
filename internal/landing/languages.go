package landing

import (
	"errors"
	"fmt"

	"github.com/byleave/byleave/internal/git"
	"github.com/byleave/byleave/internal/graph"
	"github.com/byleave/byleave/internal/graph/lang/markup"
	"github.com/byleave/byleave/internal/policy"
	"github.com/byleave/byleave/internal/text"
	"github.com/byleave/byleave/refs"
)

// CheckLanguages refuses a policy that needs symbols in a language which this
// build cannot read.
func CheckLanguages(p *policy.Policy, repo *git.Repo, tree refs.ID) error {
	if len(graph.Off()) == 0 {
		return nil
	}
	var paths []string
	for _, e := range p.Protect {
		for _, s := range e.Symbols {
			paths = append(paths, s.Path)
		}
	}
	if p.GateBlocks() {
		files, err := repo.Files(tree)
		if err != nil {
			return err
		}
		for _, f := range files {
			if graph.Wanted(f.Path) && markup.FrameworkOf(f.Path) == "" { // a component blocks nothing
				paths = append(paths, f.Path)
			}
		}
	}
	for _, path := range paths {
		if language, on := graph.LanguageOf(path); language != "" && !on {
			return errors.Join(fmt.Errorf("the policy needs the symbols of %s", text.Line(path)), &graph.OffError{Language: language})
		}
	}
	return nil
}
