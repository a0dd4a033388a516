package main

import (
	_ "embed"
	"os"
	"os/exec"
	"path/filepath"
)

//go:embed oracles/Uses.java
var javaOracle []byte

// The Java oracle needs a JDK, version 17 or later, on the PATH.
func init() {
	oracles["java"] = func(dir, scratch string) (*exec.Cmd, error) {
		program := filepath.Join(scratch, "Uses.java")
		return exec.Command("java", program, dir), os.WriteFile(program, javaOracle, 0o600)
	}
}
