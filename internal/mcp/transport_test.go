package mcp

import (
	"bufio"
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/byleave/byleave/internal/checkout"
	"github.com/byleave/byleave/internal/sandbox"
)

// A wire is a client that writes and reads raw lines.
type wire struct {
	t   *testing.T
	out io.Writer
	in  *bufio.Reader
}

func dial(t *testing.T, b *sandbox.Box, dir, capabilities string) wire {
	serverIn, clientOut := io.Pipe()
	clientIn, serverOut := io.Pipe()
	done := make(chan error, 1)
	go func() {
		done <- Serve(t.Context(), checkout.Env{Dir: dir, Environ: b.Env, Now: time.Now}, serverIn, serverOut)
		serverOut.Close()
	}()
	t.Cleanup(func() { clientOut.Close(); <-done })
	w := wire{t: t, out: clientOut, in: bufio.NewReader(clientIn)}
	w.exchange("\ufeff"+`{"jsonrpc":"2.0","id":1,"method":"initialize","params":{"protocolVersion":"2025-06-18","capabilities":`+
		capabilities+`,"clientInfo":{"name":"test","version":"1"}}}`+"\r", "serverInfo")
	fmt.Fprintln(clientOut, `{"jsonrpc":"2.0","method":"notifications/initialized"}`)
	return w
}

// exchange sends a line, and expects the next one to hold want.
func (w wire) exchange(line, want string) string {
	w.t.Helper()
	fmt.Fprintln(w.out, line)
	got, err := w.in.ReadString('\n')
	if !strings.Contains(got, want) || !json.Valid([]byte(got)) {
		w.t.Fatalf("%.80s: got %q, %v; want %q", line, got, err, want)
	}
	return got
}

func TestAMalformedLineEndsNothing(t *testing.T) {
	b := sandbox.New(t)
	w := dial(t, b, b.Dir, "{}")
	const ping = `{"jsonrpc":"2.0","id":7,"method":"ping"}`
	for line, code := range map[string]string{
		"hello": "-32700", `{"jsonrpc":"2.0",`: "-32700", ping + ping: "-32700", "\xff\x00": "-32700",
		"7": "-32600", "[]": "-32600", "[1]": "-32600", `{"id":3,"method":"ping"}`: "-32600", `{"jsonrpc":"2.0","id":{},"method":"ping"}`: "-32600",
		`"` + strings.Repeat("x", 3*maxLine) + `"`: "1 MiB",
	} {
		w.exchange(line, code)
		w.exchange("\n \r\n"+ping, `"id":7,"result"`)
	}
	w.exchange("["+ping+"]", `"id":7,"result"`)
}

func TestCallsAreAnsweredAfterTheInputEnds(t *testing.T) {
	b := sandbox.New(t)
	in := `{"jsonrpc":"2.0","id":1,"method":"initialize","params":{"protocolVersion":"2025-06-18"}}
junk
{"jsonrpc":"2.0","id":2,"method":"tools/call","params":{"name":"get_board"}}`
	var out strings.Builder
	err := Serve(t.Context(), checkout.Env{Dir: b.Init("app"), Environ: b.Env, Now: time.Now}, strings.NewReader(in), &out)
	if err != nil || !strings.Contains(out.String(), `"id":2,"result"`) {
		t.Errorf("got %v and\n%s", err, &out)
	}
}

func FuzzTransport(f *testing.F) {
	f.Add([]byte("{}\nx\n\n[1]\r\n{"))
	f.Fuzz(func(t *testing.T, data []byte) {
		var refusals bytes.Buffer
		passed, err := io.ReadAll(newTransport(bytes.NewReader(data), &refusals))
		for line := range bytes.Lines(append(passed, refusals.Bytes()...)) {
			if err != nil || !json.Valid(line) {
				t.Errorf("got the line %q, %v", line, err)
			}
		}
	})
}

func TestAServerStartedElsewhereFindsTheRepository(t *testing.T) {
	b := sandbox.New(t)
	root := b.Init("my app")
	b.Write(root, ".byleave/config.yaml", "version: 1\nid: 9f2c41d7a0b35e68\n")
	b.Write(root, "go.mod", "module example.com/app\n")
	b.Write(root, "a.go", "package app\nfunc Verify() {}\nfunc A() { Verify() }\n")
	b.Commit(root, "Start")
	call := func(more string) string {
		return `{"jsonrpc":"2.0","id":2,"method":"tools/call","params":{"name":"get_blast_radius","arguments":{"symbol":"Verify"` + more + `}}}`
	}
	const list = `{"jsonrpc":"2.0","id":3,"method":"tools/list"}`

	w := dial(t, b, b.Dir, "{}")
	w.exchange(list, `"repository":{`)
	w.exchange(call(""), "absolute path of your workspace")
	w.exchange(call(fmt.Sprintf(`,"repository":%q`, root)), "1 dependent")

	w = dial(t, b, b.Init("dotfiles"), `{"roots":{}}`)
	var request struct{ ID json.RawMessage }
	if err := json.Unmarshal([]byte(w.exchange(call(""), "roots/list")), &request); err != nil {
		t.Fatal(err)
	}
	uri := url.URL{Scheme: "file", Path: root}
	w.exchange(fmt.Sprintf(`{"jsonrpc":"2.0","id":%s,"result":{"roots":[{"uri":%q}]}}`, request.ID, &uri), "1 dependent")

	if tools := dial(t, b, root, "{}").exchange(list, "declare"); strings.Contains(tools, `"repository":{`) {
		t.Error("a server in its repository asks for one")
	}
}
