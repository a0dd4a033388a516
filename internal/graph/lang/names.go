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
	case ".ts", ".tsx", ".mts", ".cts", ".js", ".jsx", ".mjs", ".cjs", ".vue", ".svelte", ".astro":
		return "typescript"
	case ".py", ".pyi":
		return "python"
	case ".java":
		return "java"
	case ".cs":
		return "csharp"
	case ".rs":
		return "rust"
	case ".tf":
		return "terraform"
	case ".json":
		if strings.EqualFold(path.Ext(file[:len(file)-len(".json")]), ".tf") {
			return "terraform"
		}
		return "json"
	case ".jsonc":
		return "json"
	case ".yaml", ".yml":
		return "yaml"
	case ".toml":
		return "toml"
	}
	return ""
}

// HasKeys reports whether the file's symbols are the keys of JSON, YAML or TOML.
func HasKeys(file string) bool {
	language := Of(file)
	return language == "json" || language == "yaml" || language == "toml"
}

// FolderWide reports whether the file's symbols belong to its whole folder, so
// that another file there can override or move them, under the same names.
func FolderWide(file string) bool { return Of(file) == "terraform" }
