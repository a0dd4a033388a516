package main

import (
	_ "embed"
	"os"
	"os/exec"
	"path/filepath"
)

//go:embed oracles/uses_rust.py
var rustOracle []byte

// The Rust oracle needs python3, rust-analyzer, cargo and rustc on the PATH, and
// the source of the standard library (rust-src).
func init() {
	oracles["rust"] = func(dir, scratch string) (*exec.Cmd, error) {
		program := filepath.Join(scratch, "uses_rust.py")
		return exec.Command("python3", program, dir), os.WriteFile(program, rustOracle, 0o600)
	}
}
