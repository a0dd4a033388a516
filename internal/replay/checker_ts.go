package main

import (
	"encoding/json"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"strings"

	"github.com/tailscale/hujson"

	"github.com/byleave/byleave/internal/toolchain"
)

// tsconfig takes in every file. A repository's own would need its dependencies, and often leaves out the tests.
const tsconfig = `{"include": ["repo/**/*"], "compilerOptions": {"noEmit": true, "incremental": true, "strict": true,
"target": "esnext", "module": "preserve", "moduleResolution": "bundler", "allowImportingTsExtensions": true,
"jsx": "preserve", "experimentalDecorators": true, "skipLibCheck": true, "types": [], "checkJs": true, "paths": %s}}`

func checkTypeScript(s *scratch) ([]fault, error) {
	paths, err := json.Marshal(ownModules(s.dir))
	if err != nil {
		return nil, err
	}
	config := filepath.Join(s.home, "tsconfig.json")
	if err := os.WriteFile(config, fmt.Appendf(nil, tsconfig, paths), 0o666); err != nil {
		return nil, err
	}
	cmd, err := toolchain.TSC("-p", config, "--pretty", "false", "--singleThreaded")
	if err != nil {
		return nil, err
	}
	return runChecker(s, cmd)
}

// ownModules returns where to seek the modules that a repository imports by its
// package's name, which nothing has built, or by the aliases in its package.json and tsconfig.json.
func ownModules(dir string) map[string][]string {
	var manifest struct {
		Name    string
		Imports map[string]string // less any with conditions
	}
	var config struct {
		CompilerOptions struct {
			BaseURL string
			Paths   map[string][]string
		}
	}
	readJSON(filepath.Join(dir, "package.json"), &manifest)
	readJSON(filepath.Join(dir, "tsconfig.json"), &config)
	modules := map[string][]string{}
	for alias, targets := range config.CompilerOptions.Paths {
		for _, target := range targets {
			modules[alias] = append(modules[alias], "./"+path.Join("repo", config.CompilerOptions.BaseURL, target))
		}
	}
	for alias, target := range manifest.Imports {
		if strings.HasPrefix(target, "./") {
			modules[alias] = append(modules[alias], "./"+path.Join("repo", target))
		}
	}
	if name := manifest.Name; name != "" {
		for _, sources := range []string{"./repo/src", "./repo/source", "./repo"} {
			modules[name] = append(modules[name], sources+"/index", sources+"/"+path.Base(name))
			modules[name+"/*"] = append(modules[name+"/*"], sources+"/*")
		}
	}
	return modules
}

// readJSON decodes as much of a file as it can. A repository need not have it.
func readJSON(name string, v any) {
	data, _ := os.ReadFile(name)
	if data, err := hujson.Standardize(data); err == nil {
		_ = json.Unmarshal(data, v)
	}
}
