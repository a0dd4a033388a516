package main

import (
	_ "embed"
	"os/exec"

	"github.com/byleave/byleave/internal/toolchain"
)

//go:embed oracles/uses.cjs
var typescriptOracle []byte

func init() {
	oracles["typescript"] = func(dir, scratch string) (*exec.Cmd, error) {
		return toolchain.TypeScript(scratch, typescriptOracle, dir)
	}
}
