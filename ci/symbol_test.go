package ci_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/byleave/byleave/ci"
	"github.com/byleave/byleave/internal/graph"
)

const token = "package auth\n\nimport \"os\"\n\n// Verify checks.\nfunc Verify() int { return 1 }\n\nfunc Other() int { return len(os.Args) }\n\nfunc External()\n"

func edit(source string, oldNew ...string) string {
	return strings.NewReplacer(oldNew...).Replace(source)
}

func TestProtectedSymbols(t *testing.T) {
	w := begin(t, "protect: [{symbols: [\"auth/token.go::Verify\", \"auth/token.go::Gone\"]}]\n", []string{"ana"}, "auth/token.go", token)
	change := func(oldNew ...string) { w.dev.Offer("fix", "Edit", "auth/token.go", edit(token, oldNew...)) }
	change("checks.", "checks well.", "len(os.Args)", "2 * len(os.Args)")
	w.passes(w.dev, head, "auth/token.go::Gone does not exist")
	change("func Verify", "func Verified")
	w.fails(w.dev, head, "deletion of auth/token.go::Verify")
	w.dev.Git("reset", "-q", "--hard", "origin/main")
	w.dev.Git("mv", "auth/token.go", "auth/moved.go")
	w.dev.Commit("Move")
	w.fails(w.dev, head, "deletion of auth/token.go::Verify")
	change("return 1", "return 2")
	if f := w.fails(w.dev, head, "changes the body of auth/token.go::Verify").Findings[0]; f.Line != 6 {
		t.Errorf("the finding is %+v, want it on line 6", f)
	}
	w.grant("ana", "fix", "auth/token.go::Other")
	w.fails(w.dev, head)
	w.grant("ana", "fix", "auth/token.go::Verify")
	w.passes(w.dev, head, "from ana")
	change("func External()", "func External( {")
	w.fails(w.dev, head, "syntax error, which counts as a change to auth/token.go::Verify")
	w.grant("ana", "fix", "auth/")
	w.passes(w.dev, head)
}

func TestSymbolGrantCoversOnlyItsPartOfAProtectedFile(t *testing.T) {
	w := simple(t, "infra/token.go", token)
	w.grant("ana", "fix", "infra/token.go::Verify")
	change := func(oldNew ...string) { w.dev.Offer("fix", "Edit", "infra/token.go", edit(token, oldNew...)) }
	change("return 1", "return 2")
	w.passes(w.dev, head)
	w.dev.Git("update-index", "--chmod=+x", "infra/token.go")
	w.dev.Git("commit", "-qm", "Mode")
	w.fails(w.dev, from("fix"))
	w.dev.Git("checkout", "-qf", "HEAD")
	change("return 1", "return 2", `import "os"`, `import os "evil"`)
	w.fails(w.dev, head)
	change("return 1 }", "return 1 }\n\nfunc init() {}")
	w.fails(w.dev, head)
	change("return 1", "return 2", "len(os.Args)", "cap(os.Args)")
	w.fails(w.dev, head)
	w.grant("ana", "fix", "infra/token.go::Other")
	w.passes(w.dev, head)
}

// hub is a Go module in which everything calls Core, with a file that does not parse.
func hub() []string {
	callers := "package app\n"
	for i := range 12 {
		callers += fmt.Sprintf("\nfunc Caller%d() int { return Core() }\n", i)
	}
	return []string{"go.mod", "module app\n", "core.go", "package app\n\nfunc Core() int { return 1 }\n", "callers.go", callers, "broken/broken.go", "package {"}
}

func TestGateRanksOnTheTarget(t *testing.T) {
	w := begin(t, "gate: {level: block}\n", []string{"ana"}, hub()...)
	w.dev.Offer("fix", "Edit", "callers.go", edit(w.dev.Read("callers.go"), "Caller3() int {", "Caller3() int { println();"))
	w.passes(w.dev, head)
	w.dev.Offer("fix", "Lower the rank first", "callers.go", "package app\n")
	w.amend("core.go", "package app\n\nfunc Core() int { return 2 }\n")
	w.dev.Index() // the work tree's own index finds no caller
	w.fails(w.dev, head, "core.go::Core, a high-impact symbol", "12 dependents")
	w.grant("ana", "fix", "core.go::Core")
	w.passes(w.dev, head, "core.go: grant")
}

func TestAGateThatBlocksLeavesComponentsOut(t *testing.T) {
	if slices.Contains(graph.Off(), "typescript") {
		t.Skip("this build reads no TypeScript")
	}
	files := []string{"shown.ts", "export function shown() { return 1 }\n", "Button.vue", "<template>Go</template>\n"}
	callers := "export function core() { return 1 }\n"
	for i := range 12 {
		callers += fmt.Sprintf("export function caller%d() { core() }\n", i)
		files = append(files, fmt.Sprintf("Page%d.vue", i),
			"<script setup>import { shown } from './shown'; import Button from './Button.vue'</script><template><Button :a=\"shown()\" /></template>\n")
	}
	w := begin(t, "gate: {level: block, sensitivity: lenient}\n", []string{"ana"}, append(files, "core.ts", callers)...)
	w.dev.Offer("fix", "Edit", "shown.ts", "export function shown() { return 2 }\n", "Button.vue", "<template>Stop</template>\n")
	w.passes(w.dev, head)
	// Among all the symbols, those two would push it out of the top.
	w.amend("core.ts", edit(callers, "return 1", "return 2"))
	w.fails(w.dev, head, "core.ts::core, a high-impact symbol")
}

func TestASymbolInAComponentIsProtected(t *testing.T) {
	if slices.Contains(graph.Off(), "typescript") {
		t.Skip("this build reads no TypeScript")
	}
	const page = "<template><p>{{ limit }}</p></template>\n<script setup>\nlet limit = 5\n</script>\n"
	w := begin(t, "protect:\n- symbols: ['Page.vue::limit']\n", []string{"ana"}, "Page.vue", page)
	w.dev.Offer("fix", "Edit", "Page.vue", edit(page, "<p>", "<p class=\"big\">"))
	w.passes(w.dev, head)
	w.amend("Page.vue", edit(page, "<p>", "<p @click=\"limit = 500\">"))
	w.fails(w.dev, head, "Page.vue::limit")
	w.grant("ana", "fix", "Page.vue::limit")
	w.passes(w.dev, head, "Page.vue: grant")
}

func TestPicture(t *testing.T) {
	w := simple(t, hub()...)
	drawn := ci.Options{Target: "main", Picture: true}
	w.dev.Offer("fix", "Edit", "README.md", "text\n", "new.go", "package app\n\nfunc New() {}\n")
	w.holds(w.passes(w.dev, drawn).Markdown(), "!mermaid")
	w.amend("core.go", "package app\n\nfunc Core() int { return 2 }\n")
	w.holds(w.passes(w.dev, drawn).Markdown(), "```mermaid\nflowchart", "Core<br/>core.go", "Caller11")
	w.holds(w.passes(w.dev, head).Markdown(), "!mermaid")

	// The verdict needs nothing of callers.go, and the picture does.
	blob := w.dev.Git("rev-parse", "HEAD:callers.go")
	w.Run(w.dev.Dir, "rm", "-f", ".git/objects/"+blob[:2]+"/"+blob[2:])
	w.holds(w.passes(w.dev, drawn, "cannot draw the blast radius").Markdown(), "!mermaid")
}
