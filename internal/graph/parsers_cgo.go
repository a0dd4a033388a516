//go:build cgo

package graph

import (
	"github.com/byleave/byleave/internal/graph/lang"
	"github.com/byleave/byleave/internal/graph/lang/csharp"
	"github.com/byleave/byleave/internal/graph/lang/golang"
	"github.com/byleave/byleave/internal/graph/lang/java"
	"github.com/byleave/byleave/internal/graph/lang/python"
	"github.com/byleave/byleave/internal/graph/lang/rust"
	"github.com/byleave/byleave/internal/graph/lang/terraform"
	"github.com/byleave/byleave/internal/graph/lang/typescript"
)

// parser returns the named language, or nil if this build lacks it.
func parser(name string) lang.Language {
	switch name {
	case "go":
		return golang.Language{}
	case "terraform":
		return terraform.Language{}
	case "typescript":
		return typescript.Language{}
	case "python":
		return python.Language{}
	case "java":
		return java.New()
	case "csharp":
		return csharp.New()
	case "rust":
		return rust.New()
	}
	return nil
}
