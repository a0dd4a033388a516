//go:build cgo

package graph

import (
	"github.com/byleave/byleave/internal/graph/lang"
	"github.com/byleave/byleave/internal/graph/lang/golang"
)

// parser returns the named language, or nil if this build lacks it.
func parser(name string) lang.Language {
	switch name {
	case "go":
		return golang.Language{}
	}
	return nil
}
