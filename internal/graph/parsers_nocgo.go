//go:build !cgo

package graph

import (
	"github.com/byleave/byleave/internal/graph/lang"
	"github.com/byleave/byleave/internal/graph/lang/golang"
)

// parser returns the named language, or nil if this build lacks it. All but Go
// are parsed by tree-sitter, which is written in C.
func parser(name string) lang.Language {
	if name == "go" {
		return golang.Language{}
	}
	return nil
}
