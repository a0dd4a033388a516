//go:build cgo

package graph

import (
	"github.com/byleave/byleave/internal/graph/lang"
	"github.com/byleave/byleave/internal/graph/lang/golang"
	"github.com/byleave/byleave/internal/graph/lang/python"
	"github.com/byleave/byleave/internal/graph/lang/typescript"
)

// parser returns the named language, or nil if this build lacks it.
func parser(name string) lang.Language {
	switch name {
	case "go":
		return golang.Language{}
	case "typescript":
		return typescript.Language{}
	case "python":
		return python.Language{}
	}
	return nil
}
