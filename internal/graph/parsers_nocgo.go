//go:build !cgo

package graph

import (
	"github.com/byleave/byleave/internal/graph/lang"
	"github.com/byleave/byleave/internal/graph/lang/golang"
	"github.com/byleave/byleave/internal/graph/lang/terraform"
)

// parser returns the named language, or nil if this build lacks it. The others
// are parsed by tree-sitter, which is written in C.
func parser(name string) lang.Language {
	switch name {
	case "go":
		return golang.Language{}
	case "terraform":
		return terraform.Language{}
	}
	return nil
}
