package main

import (
	"cmp"
	_ "embed"
	"fmt"
	"os"
	"os/exec"
)

//go:embed oracles/uses.py
var pythonOracle string

func init() {
	oracles["python"] = func(dir, _ string) (*exec.Cmd, error) {
		// The system's interpreter is the one that sees a distribution's jedi.
		python := cmp.Or(os.Getenv("PYTHON"), "/usr/bin/python3")
		if err := exec.Command(python, "-I", "-c", "import jedi, pytest").Run(); err != nil {
			const hint = "install python3-jedi and python3-pytest, or set PYTHON to an interpreter that has them"
			return nil, fmt.Errorf("%s cannot import jedi and pytest (%w): %s", python, err, hint)
		}
		return exec.Command(python, "-I", "-c", pythonOracle, dir), nil
	}
}
