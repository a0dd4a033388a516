package mcp

import (
	"encoding/json"
	"io"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/byleave/byleave/internal/checkout"
	"github.com/byleave/byleave/internal/sandbox"
	"github.com/byleave/byleave/internal/session"
)

// connect starts a server in dir, and talks to it through pipes as an agent would.
func connect(t *testing.T, b *sandbox.Box, dir string) *sdk.ClientSession {
	serverIn, clientOut := io.Pipe()
	clientIn, serverOut := io.Pipe()
	done := make(chan error)
	go func() {
		done <- Serve(t.Context(), checkout.Env{Dir: dir, Environ: b.Env, Now: time.Now}, serverIn, serverOut)
	}()
	client, err := sdk.NewClient(&sdk.Implementation{Name: "test"}, nil).Connect(t.Context(), &sdk.IOTransport{Reader: clientIn, Writer: clientOut}, nil)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { client.Close(); <-done })
	return client
}

func TestTheSchemaIsSmallAndNoToolGrants(t *testing.T) {
	b := sandbox.New(t)
	list, err := connect(t, b, b.Dir).ListTools(t.Context(), nil)
	if err != nil {
		t.Fatal(err)
	}
	var names []string
	for _, tool := range list.Tools {
		names = append(names, tool.Name)
	}
	want := []string{"ask", "declare", "get_blast_radius", "get_board", "get_collisions", "get_context_for_task", "get_pr_impact", "get_why_context"}
	slices.Sort(names)
	if !slices.Equal(names, want) {
		t.Errorf("tools = %v", names)
	}
	schema, err := json.Marshal(list.Tools)
	t.Logf("the schema has %d bytes", len(schema))
	if tokens := len(schema) / 3; err != nil || tokens >= 1500 {
		t.Errorf("the schema takes about %d tokens (%v)", tokens, err)
	}
}

func TestTools(t *testing.T) {
	b := sandbox.New(t)
	root := b.Init("app")
	ana := b.SSHKey("ana")
	b.Write(root, ".byleave/config.yaml", "version: 1\nid: 9f2c41d7a0b35e68\nprotect:\n  - paths: [infra/]\n")
	b.Write(root, ".byleave/keys/"+ana.File, string(ana.Public))
	b.Write(root, "go.mod", "module example.com/app\n")
	b.Write(root, "auth/token.go", "package auth\nfunc Verify() {}\n")
	b.Write(root, "auth/use.go", "package auth\nfunc A() { Verify() }\nfunc B() { Verify() }\nfunc C() { Verify() }\n")
	b.Commit(root, "Start")
	client := connect(t, b, filepath.Join(root, "auth"))
	call := func(tool, arguments string, isError bool, want string) {
		t.Helper()
		result, err := client.CallTool(t.Context(), &sdk.CallToolParams{Name: tool, Arguments: json.RawMessage(arguments)})
		if err != nil {
			t.Fatalf("%s: %v", tool, err)
		}
		if got := result.Content[0].(*sdk.TextContent).Text; result.IsError != isError || !strings.Contains(got, want) {
			t.Errorf("%s %s: error %v, and no %q in:\n%s", tool, arguments, result.IsError, want, got)
		}
	}
	call("get_blast_radius", `{"symbol":"Verify"}`, false, "3 dependents")
	call("get_blast_radius", `{"symbol":"Verfy"}`, true, "auth/token.go::Verify")
	call("get_blast_radius", `{}`, true, "symbol")
	call("get_why_context", `{"symbol":"auth/token.go::Verify"}`, false, "Start")
	call("get_context_for_task", `{"task":"verify tokens"}`, false, "func Verify() {}")
	call("get_pr_impact", `{}`, false, "Nothing has changed")
	b.Write(root, "auth/token.go", "package auth\nfunc Verify(int) {}\n")
	call("get_pr_impact", `{}`, false, "Broken references")
	sibling := filepath.Join(t.TempDir(), "sibling")
	b.Git(root, "worktree", "add", "-q", "-b", "sibling", sibling)
	b.Write(sibling, "auth/new.go", "package auth\nfunc New() { Verify() }\n")
	call("get_collisions", `{}`, false, "breaks their auth/new.go:2")
	call("get_pr_impact", `{"target":"nowhere"}`, true, "no branch")
	call("declare", `{"scope":[],"reason":"none"}`, true, "scope is empty")
	call("declare", `{"scope":["infra/db.tf"],"reason":"raise pool size"}`, false, "Ask ana")
	call("get_board", `{}`, false, "your task): raise pool size\n  infra/db.tf\n")
	call("ask", `{"reason":"none"}`, true, "main is the target")
	b.Git(root, "switch", "-qc", "pool")
	b.Write(root, "infra/db.tf", "pool = 50\n")
	b.Commit(root, "Raise the pool size")
	call("ask", `{"reason":"raise pool size"}`, false, "It takes a pin of infra/db.tf. Ask ana")

	c, err := checkout.Open(t.Context(), checkout.Env{Dir: root, Environ: b.Env, Now: time.Now})
	if err != nil {
		t.Fatal(err)
	}
	defer c.Close()
	if session.TakeAsked(c, time.Time{}, []string{"auth/token.go::Verify"}) == nil {
		t.Error("the hook was not told that the radius has been seen")
	}
}
