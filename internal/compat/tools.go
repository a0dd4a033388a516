package main

import (
	"context"
	"encoding/json"
	"fmt"
	"os/exec"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// serve returns a transport to the binary's MCP server.
func serve(binary, dir string) mcp.Transport {
	cmd := exec.Command(binary, "mcp")
	cmd.Dir = dir
	return &mcp.CommandTransport{Command: cmd}
}

// A schema is the part of a JSON Schema that a caller depends on.
type schema struct {
	Type       schemaTypes       `json:"type"`
	Properties map[string]schema `json:"properties"`
	Items      *schema           `json:"items"`
	Required   []string          `json:"required"`
}

// schemaTypes is written as one name, or as a list of them.
type schemaTypes []string

func (t *schemaTypes) UnmarshalJSON(data []byte) error {
	if data[0] == '"' {
		data = fmt.Appendf(nil, "[%s]", data)
	}
	return json.Unmarshal(data, (*[]string)(t))
}

// addTools adds an MCP server's tools and their arguments.
func (s facts) addTools(ctx context.Context, server mcp.Transport) error {
	client := mcp.NewClient(&mcp.Implementation{Name: "compat"}, nil)
	session, err := client.Connect(ctx, server, nil)
	if err != nil {
		return fmt.Errorf("byleave mcp: %w", err)
	}
	defer session.Close()
	for tool, err := range session.Tools(ctx, nil) {
		if err != nil {
			return fmt.Errorf("byleave mcp: %w", err)
		}
		data, err := json.Marshal(tool.InputSchema)
		if err != nil {
			return err
		}
		var input schema
		if err := json.Unmarshal(data, &input); err != nil {
			return fmt.Errorf("the MCP tool %s: %w", tool.Name, err)
		}
		s.addSchema("mcp "+tool.Name, input)
	}
	return nil
}

func (s facts) addSchema(subject string, input schema) {
	for _, name := range input.Type {
		s.add(subject, "accepts "+name)
	}
	for _, name := range input.Required {
		s.add(subject, "requires "+name)
	}
	for name, property := range input.Properties {
		s.addSchema(subject+"."+name, property)
	}
	if input.Items != nil {
		s.addSchema(subject+"[]", *input.Items)
	}
}
