package hook_test

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"log"
	"os"
	"strings"

	"github.com/byleave/byleave/hook"
	"github.com/byleave/byleave/internal/sandbox/example"
)

// Claude Code is about to delete a protected file, and is refused in its own format.
func ExampleRun() {
	clone := example.NewClone() // main protects infra/
	defer clone.Remove()

	const event = `{"session_id": "1", "hook_event_name": "PreToolUse", "tool_name": "Bash", "tool_input": {"command": "rm infra/db.tf"}}`
	var stdout bytes.Buffer
	exit := hook.Run(context.Background(), strings.NewReader(event), &stdout, os.Stderr, hook.Options{Dir: clone.Dir, Environ: clone.Env})

	var answer struct {
		HookSpecificOutput struct{ PermissionDecision string }
	}
	if err := json.Unmarshal(stdout.Bytes(), &answer); err != nil {
		log.Fatal(err)
	}
	fmt.Println(answer.HookSpecificOutput.PermissionDecision, "with exit code", exit)
	// Output: deny with exit code 0
}
