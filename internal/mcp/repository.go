package mcp

import (
	"context"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/google/jsonschema-go/jsonschema"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/byleave/byleave/internal/agent"
	"github.com/byleave/byleave/internal/policy"
	"github.com/byleave/byleave/refs"
)

// Cline and Windsurf keep one list of servers for all of a user's projects, and start
// them in some folder of their own. Such a server learns the repository from each call.

const rootsTime = 5 * time.Second

var errNoRepository = errors.New("this server was not started in a repository; " +
	`call it again with "repository" set to the absolute path of your workspace`)

func inRepository(dir string) bool {
	_, err := refs.Root(dir)
	return err == nil
}

// guarded reports whether dir is in a work tree where byleave is set up. A home
// folder is often a repository too.
func guarded(dir string) bool {
	root, err := refs.Root(dir)
	if err == nil {
		_, err = os.Stat(filepath.Join(root, policy.Dir))
	}
	return err == nil
}

// schemaWithRepository returns the schema of In, with one more argument.
func schemaWithRepository[In any]() *jsonschema.Schema {
	schema, err := jsonschema.For[In](nil)
	if err != nil {
		panic(err) // the types are this package's own
	}
	if schema.Properties == nil {
		schema.Properties = map[string]*jsonschema.Schema{}
	}
	schema.Properties["repository"] = &jsonschema.Schema{Type: "string", Description: "your workspace's absolute path"}
	return schema
}

// dirFor returns the folder that a call is about.
func (s server) dirFor(ctx context.Context, call *sdk.CallToolRequest) (string, error) {
	if !s.roaming {
		return s.env.Dir, nil
	}
	var in struct{ Repository string }
	_ = json.Unmarshal(call.Params.Arguments, &in) // they fit the schema, or there are none
	if dir := agent.LocalPath(in.Repository); filepath.IsAbs(dir) {
		return dir, nil
	}
	candidates := append(clientRoots(ctx, call.Session), s.env.Dir)
	for _, suits := range []func(string) bool{guarded, inRepository} {
		if i := slices.IndexFunc(candidates, suits); i >= 0 {
			return candidates[i], nil
		}
	}
	return "", errNoRepository
}

// clientRoots returns the folders that the client has open, if it tells.
//
//nolint:staticcheck // the protocol is giving up roots, and today's clients still offer them
func clientRoots(ctx context.Context, session *sdk.ServerSession) (dirs []string) {
	if client := session.InitializeParams(); client == nil || client.Capabilities == nil || client.Capabilities.RootsV2 == nil {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, rootsTime)
	defer cancel()
	list, err := session.ListRoots(ctx, nil)
	if err != nil {
		return nil
	}
	for _, root := range list.Roots {
		dirs = append(dirs, agent.LocalPath(root.URI))
	}
	return dirs
}
