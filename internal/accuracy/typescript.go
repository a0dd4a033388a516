package main

import (
	_ "embed"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
)

//go:embed oracles/uses.cjs
var typescriptOracle []byte

func init() {
	oracles["typescript"] = func(dir, scratch string) (*exec.Cmd, error) {
		modules, err := installTypeScript()
		if err != nil {
			return nil, err
		}
		program := filepath.Join(scratch, "uses.cjs")
		cmd := exec.Command("node", "--max-old-space-size=4096", program, dir)
		cmd.Env = append(os.Environ(), "NODE_PATH="+modules)
		return cmd, os.WriteFile(program, typescriptOracle, 0o600)
	}
}

// installTypeScript returns a node_modules folder in the user's cache that has
// the checker, which it installs the first time.
func installTypeScript() (string, error) {
	cache, err := os.UserCacheDir()
	if err != nil {
		return "", err
	}
	prefix := filepath.Join(cache, "byleave-accuracy")
	modules := filepath.Join(prefix, "node_modules")
	if _, err := os.Stat(filepath.Join(modules, "typescript", "package.json")); err == nil {
		return modules, nil
	}
	if out, err := exec.Command("npm", "install", "--prefix", prefix, "--ignore-scripts", "typescript@5").CombinedOutput(); err != nil {
		return "", fmt.Errorf("npm install typescript@5: %w\n%s", err, out)
	}
	return modules, nil
}
