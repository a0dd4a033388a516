package main

import (
	_ "embed"
	"os/exec"

	"github.com/byleave/byleave/internal/toolchain"
)

//go:embed oracles/Uses.java
var javaOracle []byte

func init() {
	oracles["java"] = func(dir, scratch string) (*exec.Cmd, error) { return toolchain.Java(scratch, javaOracle, dir) }
}
