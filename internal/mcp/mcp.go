// Package mcp serves byleave's questions to an agent over the Model Context Protocol.
//
// The tools give the same bounded text as the commands. Each call opens the work
// tree afresh, so a server that runs all day never answers from a stale branch,
// policy or index. An agent can ask for a grant here, and can never give one.
package mcp

import (
	"context"
	"fmt"
	"io"
	"slices"
	"strings"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/byleave/byleave/internal/checkout"
	"github.com/byleave/byleave/internal/text"
	"github.com/byleave/byleave/internal/version"
)

// maxAnswer is the most bytes in an answer, however long the names in it are.
const maxAnswer = 64 << 10

// Serve answers one client until it hangs up. It writes nothing to out but the protocol.
func Serve(ctx context.Context, env checkout.Env, in io.Reader, out io.Writer) error {
	// Nobody is there to type a password.
	env.Environ = append(slices.Clip(env.Environ), "GIT_TERMINAL_PROMPT=0", "GCM_INTERACTIVE=never")
	s := server{
		Server:  sdk.NewServer(&sdk.Implementation{Name: "byleave", Version: version.String()}, nil),
		env:     env,
		roaming: !guarded(env.Dir),
	}
	s.addTools()
	return s.Run(ctx, newTransport(in, out))
}

type server struct {
	*sdk.Server
	env     checkout.Env
	roaming bool // it was started outside any repository that byleave guards
}

// add offers a tool that writes its answer to w. An error, or a panic, becomes a
// tool error, which the model gets to read.
func add[In any](s server, tool *sdk.Tool, answer func(c *checkout.Checkout, in In, w io.Writer) error) {
	if s.roaming {
		tool.InputSchema = schemaWithRepository[In]()
	}
	sdk.AddTool(s.Server, tool, func(ctx context.Context, call *sdk.CallToolRequest, in In) (*sdk.CallToolResult, any, error) {
		var body, remarks strings.Builder
		env := s.env
		env.Notify = func(message string) { fmt.Fprintln(&remarks, "Note:", text.Lines(message, "  ")) }
		var err error
		if env.Dir, err = s.dirFor(ctx, call); err == nil {
			err = inCheckout(ctx, env, func(c *checkout.Checkout) error { return answer(c, in, &body) })
		}
		if err != nil {
			body.WriteString(text.Lines(err.Error(), ""))
		}
		content := []sdk.Content{&sdk.TextContent{Text: text.Cut(body.String(), maxAnswer)}}
		if remarks.Len() > 0 {
			content = append(content, &sdk.TextContent{Text: text.Cut(remarks.String(), 1000)})
		}
		return &sdk.CallToolResult{Content: content, IsError: err != nil}, nil, nil
	})
}

func inCheckout(ctx context.Context, env checkout.Env, work func(*checkout.Checkout) error) (err error) {
	defer func() {
		if r := recover(); r != nil {
			err = fmt.Errorf("byleave failed, which is a bug: %v", r)
		}
	}()
	c, err := checkout.Open(ctx, env)
	if err != nil {
		return err
	}
	defer c.Close()
	c.Dir = c.Repo.Root() // an agent does not know where its server was started
	return work(c)
}
