package main

import (
	"context"
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// An edit changes a text, and should break the promise that want names, or none.
type edit struct {
	name, old, new, want string
}

// tryEdits stores the surface of a text as a baseline, and compares each edit's with it.
func tryEdits(t *testing.T, text string, surfaceOf func(*testing.T, string) surface, edits []edit) {
	dir := t.TempDir()
	must(t, surfaceOf(t, text).write(dir))
	for _, e := range edits {
		t.Run(e.name, func(t *testing.T) {
			if !strings.Contains(text, e.old) {
				t.Fatalf("the text has no %q", e.old)
			}
			released, err := readSurface(dir)
			must(t, err)
			broken := released.brokenBy(surfaceOf(t, strings.Replace(text, e.old, e.new, 1)))
			if e.want == "" && len(broken) > 0 || e.want != "" && !slices.Contains(broken, e.want) {
				t.Errorf("broken: %q, want %q", broken, e.want)
			}
		})
	}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func factsOf(add func(facts, string) error) func(*testing.T, string) surface {
	return func(t *testing.T, text string) surface {
		found := facts{}
		must(t, add(found, text))
		return surface{facts: found}
	}
}

func TestGoNames(t *testing.T) {
	const source = `package shop
		type Cart struct { Items int; secret int }
		func (c *Cart) Total() int { return 0 }
		func Open(dir string) *Cart { return nil }
		const Limit = 4`
	load := func(t *testing.T, source string) surface {
		dir := t.TempDir()
		must(t, os.WriteFile(filepath.Join(dir, "go.mod"), []byte("module example.com/shop\n"), 0o666))
		must(t, os.WriteFile(filepath.Join(dir, "shop.go"), []byte(source), 0o666))
		loaded, err := loadPackages(dir, ".")
		must(t, err)
		return surface{packages: loaded, facts: facts{{subject: "byleave", claim: "command"}: true}}
	}
	tryEdits(t, source, load, []edit{
		{name: "new field", old: "secret int", new: "Owner string"},
		{name: "function", old: "Open", new: "open", want: "package shop: Open: removed"},
		{name: "method", old: "Total", new: "Sum", want: "package shop: (*Cart).Total: removed"},
		{name: "field", old: "Items int", new: "Items uint", want: "package shop: Cart.Items: changed from int to uint"},
		{name: "parameter", old: "dir string", new: "", want: "package shop: Open: changed from func(string) *Cart to func() *Cart"},
		{name: "constant", old: "= 4", new: "= 5", want: "package shop: Limit: value changed from 4 to 5"},
	})
}

func TestCommandsAndFlags(t *testing.T) {
	const pages = `Everyday:
  task   make a task

Examples:
  byleave task new  make one
==task
COMMANDS:
   new, n  make a task
==task n
==task new
DESCRIPTION:
   --force  was once a flag
OPTIONS:
   --scope SCOPE [ --scope SCOPE ]  what it changes
   --target BRANCH                  where it lands
   --yes, -y                        do not ask
`
	read := factsOf(func(found facts, pages string) error {
		return found.addHelp(func(command []string) ([]byte, error) {
			page := pages
			if len(command) > 0 {
				_, page, _ = strings.Cut(pages, "=="+strings.Join(command, " ")+"\n")
			}
			page, _, _ = strings.Cut(page, "==")
			return []byte(page), nil
		}, nil)
	})
	tryEdits(t, pages, read, []edit{
		{name: "new flag", old: "OPTIONS:\n", new: "OPTIONS:\n   --keep  keep it\n"},
		{name: "new wording", old: "BRANCH                  where", new: "B  the branch where"},
		{name: "prose", old: "--force", new: "force"},
		{name: "command", old: "  task ", new: "  job ", want: "lost: byleave task: command"},
		{name: "subcommand", old: "new, n", new: "make, n", want: "lost: byleave task new: command"},
		{name: "command's alias", old: "new, n", new: "new", want: "lost: byleave task n: command"},
		{name: "flag", old: "--target", new: "--into", want: "lost: byleave task new --target: takes a value"},
		{name: "alias", old: ", -y", new: "", want: "lost: byleave task new --yes: alias -y"},
		{name: "value lost", old: " BRANCH", new: "", want: "lost: byleave task new --target: takes a value"},
		{name: "value gained", old: "--yes, -y", new: "--yes B, -y B", want: "lost: byleave task new --yes: takes no value"},
		{name: "repetition", old: " [ --scope SCOPE ]", new: "", want: "lost: byleave task new --scope: can be repeated"},
	})
}

func TestMCPTools(t *testing.T) {
	const tool = `declare {"type": "object", "required": ["scope"], "properties": {
		"scope": {"type": ["null", "array"], "items": {"type": "string"}}, "wait": {"type": "integer"}}}`
	list := factsOf(func(found facts, tool string) error {
		name, input, _ := strings.Cut(tool, " ")
		server := mcp.NewServer(&mcp.Implementation{Name: "byleave"}, nil)
		server.AddTool(&mcp.Tool{Name: name, InputSchema: json.RawMessage(input)}, nil)
		serverEnd, clientEnd := mcp.NewInMemoryTransports()
		if _, err := server.Connect(context.Background(), serverEnd, nil); err != nil {
			return err
		}
		return found.addTools(context.Background(), clientEnd)
	})
	tryEdits(t, tool, list, []edit{
		{name: "no longer required", old: `["scope"]`, new: `[]`},
		{name: "tool", old: "declare", new: "claim", want: "lost: mcp declare: accepts object"},
		{name: "argument", old: "wait", new: "delay", want: "lost: mcp declare.wait: accepts integer"},
		{name: "item type", old: "string", new: "number", want: "lost: mcp declare.scope[]: accepts string"},
		{name: "newly required", old: `["scope"]`, new: `["scope", "wait"]`, want: "new: mcp declare: requires wait"},
	})
}

func TestJSONFields(t *testing.T) {
	const printed = `{"ok": true, "task": null, "grants": []}
		{"grants": [{"id": "4be1", "expires": "2030-01-02T03:04:05Z"}]}`
	read := factsOf(func(found facts, printed string) error { return found.addOutput("check", []byte(printed)) })
	tryEdits(t, printed, read, []edit{
		{name: "new fields", old: `"ok"`, new: `"more": null, "ok"`},
		{name: "no longer null", old: "null", new: "{}"},
		{name: "field", old: `"ok"`, new: `"fine"`, want: "lost: json check $.ok: boolean"},
		{name: "nested field", old: `"id"`, new: `"ID"`, want: "lost: json check $.grants[].id: string"},
		{name: "type", old: `"4be1"`, new: "4", want: "lost: json check $.grants[].id: string"},
		{name: "time format", old: "T03:04:05Z", new: "", want: "lost: json check $.grants[].expires: time"},
		{name: "empty list as null", old: "[]", new: "null", want: "new: json check $.grants: null"},
	})
}

func TestBaselineHoldsEveryPublicPackage(t *testing.T) {
	released, err := readSurface("released")
	must(t, err)
	broken := released.brokenBy(surface{facts: released.facts})
	for _, name := range publicPackages {
		if want := "lost: package github.com/byleave/byleave" + name[1:]; !slices.Contains(broken, want) {
			t.Errorf("broken: %q, want %q", broken, want)
		}
	}
}
