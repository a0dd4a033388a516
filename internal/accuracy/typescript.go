package main

import (
	_ "embed"
	"os/exec"
	"slices"

	"github.com/byleave/byleave/internal/graph/lang/markup"
	"github.com/byleave/byleave/internal/toolchain"
)

//go:embed oracles/uses.cjs
var typescriptOracle []byte

func init() {
	oracles["typescript"] = func(dir, scratch string) (*exec.Cmd, error) {
		repo, err := openRepository(dir)
		if err != nil {
			return nil, err
		}
		if slices.ContainsFunc(repo.paths, isComponent) {
			return toolchain.Components(scratch, typescriptOracle, dir)
		}
		return toolchain.TypeScript(scratch, typescriptOracle, dir)
	}
}

func isComponent(path string) bool {
	framework := markup.FrameworkOf(path)
	return framework == markup.Vue || framework == markup.Svelte
}
