package main

import (
	"github.com/urfave/cli/v2"

	"github.com/byleave/byleave/internal/mcp"
)

func (a *app) mcpCommand() *cli.Command {
	return &cli.Command{
		Name: "mcp", Category: forProgram, Usage: "serve the questions and declare as MCP tools, on stdin and stdout",
		Description: `byleave init adds this to each agent's settings. By hand, the entry is:

{"command": "byleave", "args": ["mcp"]}`,
		Action: func(cmd *cli.Context) error { return mcp.Serve(cmd.Context, a.env, a.stdin, a.stdout) },
	}
}
