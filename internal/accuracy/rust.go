package main

import (
	_ "embed"
	"os/exec"
)

//go:embed oracles/uses_rust.py
var rustOracle string

// The Rust oracle needs python3, rust-analyzer, cargo and rustc on the PATH, and
// the source of the standard library (rust-src).
func init() {
	oracles["rust"] = func(dir, _ string) (*exec.Cmd, error) {
		return exec.Command("python3", "-c", rustOracle, dir), nil
	}
}
