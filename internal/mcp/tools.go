package mcp

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/byleave/byleave/internal/checkout"
	"github.com/byleave/byleave/internal/query"
	"github.com/byleave/byleave/internal/task"
	"github.com/byleave/byleave/internal/text"
)

const (
	maxBudget = 20_000           // tokens, which fit in maxAnswer
	maxWait   = 50 * time.Second // clients tend to give up on a call after a minute
	maxTasks  = 30
)

type symbolInput struct {
	Symbol string `json:"symbol" jsonschema:"path::Name, path::Type.Method, a unique name, or a file; paths start at the repository root"`
}

type contextInput struct {
	Task   string `json:"task" jsonschema:"the task in a sentence, or a symbol"`
	Budget int    `json:"budget,omitempty" jsonschema:"most tokens to return, 200 to 20000; default 4000"`
}

type impactInput struct {
	Target string `json:"target,omitempty" jsonschema:"branch to compare with; default: the task's target"`
}

type declareInput struct {
	Scope  []string `json:"scope" jsonschema:"paths, directories, globs or path::Name symbols, from the repository root"`
	Reason string   `json:"reason" jsonschema:"why, for the approver to read"`
	Wait   int      `json:"wait,omitempty" jsonschema:"seconds to wait for the answer, at most 50"`
}

type askInput struct {
	Reason string `json:"reason,omitempty" jsonschema:"why it should land, for the approver to read"`
	Branch string `json:"branch,omitempty" jsonschema:"default: the checked-out one"`
	Target string `json:"target,omitempty" jsonschema:"default: the task's target"`
	Wait   int    `json:"wait,omitempty" jsonschema:"seconds to wait for the answer, at most 50"`
}

func (s server) addTools() {
	question := func(name, description string) *sdk.Tool {
		return &sdk.Tool{Name: name, Description: description, Annotations: &sdk.ToolAnnotations{ReadOnlyHint: true}}
	}
	add(s, question("get_blast_radius",
		"What depends on a symbol, the risk of changing it, and the tests to run. Call before you edit, rename or delete one."),
		shown(func(c *checkout.Checkout, in symbolInput) (query.BlastResult, error) {
			return query.Blast(c, in.Symbol)
		}))
	add(s, question("get_why_context",
		"The commits, reverts, tasks and grants behind a symbol. Call before you remove or rewrite code that looks odd."),
		shown(func(c *checkout.Checkout, in symbolInput) (query.WhyResult, error) { return query.Why(c, in.Symbol) }))
	add(s, question("get_context_for_task",
		"The source most relevant to a task, with what protects it and who else has declared it. Call at the start of a task."),
		shown(func(c *checkout.Checkout, in contextInput) (query.ContextResult, error) {
			return query.Context(c, in.Task, min(cmp.Or(in.Budget, query.DefaultBudget), maxBudget))
		}))
	add(s, question("get_pr_impact",
		"The symbols that this branch and work tree changed, their dependents, the references that they break, tests to run and risk. "+
			"Call before you finish, or to review."),
		shown(func(c *checkout.Checkout, in impactInput) (query.ImpactResult, error) {
			return query.Impact(c, in.Target)
		}))
	add(s, question("get_collisions",
		"Where your changes would conflict with, or break, unlanded work in other work trees and fetched branches. "+
			"Call after you change a signature, and before you finish."),
		shown(func(c *checkout.Checkout, _ struct{}) (query.CollisionsResult, error) { return query.Collisions(c) }))
	add(s, question("get_board", "The team's open tasks, and what each has declared that it will change."), board)
	add(s, &sdk.Tool{
		Name: "declare",
		Description: "Tell the team what your task will change. For protected code this asks a person for a grant: " +
			"edit it only once the answer is granted. Repeat the call to wait again.",
		Annotations: &sdk.ToolAnnotations{IdempotentHint: true, DestructiveHint: new(false)},
	}, declare)
	add(s, &sdk.Tool{
		Name:        "ask",
		Description: "Ask a person to pin a finished, pushed branch that the check would block. Repeat the call to wait again.",
		Annotations: &sdk.ToolAnnotations{IdempotentHint: true, DestructiveHint: new(false)},
	}, ask)
}

// shown makes a tool's answer of a question's.
func shown[In any, Out interface{ Show(io.Writer, query.Style) }](ask func(*checkout.Checkout, In) (Out, error)) func(*checkout.Checkout, In, io.Writer) error {
	return func(c *checkout.Checkout, in In, w io.Writer) error {
		out, err := ask(c, in)
		if err == nil {
			out.Show(w, query.Style{})
		}
		return err
	}
}

func declare(c *checkout.Checkout, in declareInput, w io.Writer) error {
	if len(in.Scope) == 0 {
		return errors.New("the scope is empty; name the paths or symbols that you will change")
	}
	items, err := c.Scope(in.Scope)
	if err != nil {
		return err
	}
	o, err := task.Declare(c, task.Declaration{Items: items, Reason: in.Reason, Wait: waitFor(in.Wait)})
	if o.Message != "" {
		fmt.Fprintln(w, o.Message)
	}
	return err
}

func ask(c *checkout.Checkout, in askInput, w io.Writer) error {
	o, err := task.Ask(c, task.Asking{Branch: in.Branch, Reason: in.Reason, Target: in.Target, Wait: waitFor(in.Wait)})
	if o.Message != "" {
		fmt.Fprintln(w, o.Message)
	}
	return err
}

func waitFor(seconds int) time.Duration {
	return time.Duration(min(max(seconds, 0), int(maxWait/time.Second))) * time.Second
}

func board(c *checkout.Checkout, _ struct{}, w io.Writer) error {
	query.FetchLogs(c)
	current, _ := task.Current(c) // the board is worth listing without it
	tasks, err := task.Overview(c, false)
	if err != nil {
		return err
	}
	fmt.Fprintf(w, "%s, last active first.\n", text.Count(len(tasks), "open task"))
	slices.SortStableFunc(tasks, func(a, b task.Summary) int { return b.Updated.Compare(a.Updated) })
	for _, t := range tasks[:min(len(tasks), maxTasks)] {
		owner := text.Cut(t.Owner, 40)
		if t.ID == current.ID {
			owner += ", your task"
		}
		fmt.Fprintf(w, "%s %s (%s): %s\n  %s\n", text.Short(t.ID), t.State, text.Line(owner), text.Line(text.Cut(t.Title, 100)),
			text.Line(text.Cut(cmp.Or(strings.Join(t.Scope, " "), "nothing declared"), 200)))
	}
	if len(tasks) > maxTasks {
		fmt.Fprintf(w, "… and %d more; byleave board lists them all.\n", len(tasks)-maxTasks)
	}
	return nil
}
