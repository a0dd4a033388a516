package policy

import (
	"os/exec"
	"strings"
	"testing"
)

// A program that only reads a policy should not have to compile a grammar.
func TestLinksNoGrammar(t *testing.T) {
	deps, err := exec.CommandContext(t.Context(), "go", "list", "-deps", ".").CombinedOutput()
	if err != nil {
		t.Fatalf("go list: %v\n%s", err, deps)
	}
	for dep := range strings.FieldsSeq(string(deps)) {
		if strings.Contains(dep, "tree-sitter") || strings.HasSuffix(dep, "/internal/graph") {
			t.Errorf("package policy links %s", dep)
		}
	}
}
