package main

import (
	"bytes"
	"errors"
	"fmt"
	"go/token"
	"go/types"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/exp/apidiff"
	"golang.org/x/tools/go/gcexportdata"
	"golang.org/x/tools/go/packages"
)

const factsFile = "interface.txt"

// A surface is all of byleave that other programs can depend on.
type surface struct {
	packages []*types.Package
	facts    facts
}

// loadPackages type-checks from source, since the compiler's export data changes
// with the toolchain.
func loadPackages(dir string, patterns ...string) ([]*types.Package, error) {
	config := &packages.Config{
		Mode: packages.NeedName | packages.NeedTypes | packages.NeedImports | packages.NeedDeps | packages.NeedSyntax,
		Dir:  dir,
		Env:  append(os.Environ(), "CGO_ENABLED=0"),
	}
	loaded, err := packages.Load(config, patterns...)
	if err != nil {
		return nil, err
	}
	var all []*types.Package
	for _, p := range loaded {
		if len(p.Errors) > 0 {
			return nil, fmt.Errorf("cannot load %s: %w", p.ID, p.Errors[0])
		}
		all = append(all, p.Types)
	}
	return all, nil
}

// brokenBy lists the promises of s that current does not keep.
func (s surface) brokenBy(current surface) []string {
	var broken []string
	for _, old := range s.packages {
		i := slices.IndexFunc(current.packages, func(p *types.Package) bool { return p.Path() == old.Path() })
		if i < 0 {
			broken = append(broken, "lost: package "+old.Path())
			continue
		}
		for _, change := range apidiff.Changes(old, current.packages[i]).Changes {
			if !change.Compatible {
				broken = append(broken, "package "+old.Name()+": "+change.Message)
			}
		}
	}
	return append(broken, s.facts.brokenBy(current.facts)...)
}

// write stores s in dir. A package's file is its import path on one line, then
// its types in the format of golang.org/x/tools, which no toolchain has a part in.
func (s surface) write(dir string) error {
	for _, p := range s.packages {
		data := bytes.NewBufferString(p.Path() + "\n")
		noPositions := token.NewFileSet() // they would name this machine's folders
		if err := gcexportdata.Write(data, noPositions, p); err != nil {
			return err
		}
		if err := os.WriteFile(filepath.Join(dir, p.Name()+".api"), data.Bytes(), 0o666); err != nil {
			return err
		}
	}
	return os.WriteFile(filepath.Join(dir, factsFile), []byte(s.facts.String()), 0o666)
}

func readSurface(dir string) (surface, error) {
	text, err := os.ReadFile(filepath.Join(dir, factsFile))
	if err != nil {
		return surface{}, errors.Join(err, errors.New("run this in the repository's root"))
	}
	s := surface{facts: parseFacts(string(text))}
	files, err := filepath.Glob(filepath.Join(dir, "*.api"))
	if err != nil {
		return surface{}, err
	}
	for _, file := range files {
		data, err := os.ReadFile(file)
		if err != nil {
			return surface{}, err
		}
		path, exported, _ := strings.Cut(string(data), "\n")
		p, err := gcexportdata.Read(strings.NewReader(exported), token.NewFileSet(), map[string]*types.Package{}, path)
		if err != nil {
			return surface{}, fmt.Errorf("%s: %w", file, err)
		}
		s.packages = append(s.packages, p)
	}
	return s, nil
}
