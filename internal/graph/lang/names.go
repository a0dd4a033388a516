package lang

import (
	"path"
	"strings"
)

// Of returns the name of the language that the file is written in, or "" if
// byleave reads no symbols in it. The answer is the same in every build.
func Of(file string) string {
	switch strings.ToLower(path.Ext(file)) {
	case ".go":
		return "go"
	case ".ts", ".tsx", ".mts", ".cts", ".js", ".jsx", ".mjs", ".cjs":
		return "typescript"
	case ".py", ".pyi":
		return "python"
	case ".java":
		return "java"
	case ".cs":
		return "csharp"
	case ".rs":
		return "rust"
	}
	return ""
}
