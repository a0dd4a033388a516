package main

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/byleave/byleave/internal/agent"
	"github.com/byleave/byleave/internal/checkout"
	"github.com/byleave/byleave/internal/forge"
	"github.com/byleave/byleave/internal/policy"
	"github.com/byleave/byleave/internal/receive"
	"github.com/byleave/byleave/internal/setup"
	"github.com/byleave/byleave/internal/text"
)

func (a *app) initCommand() *cli.Command {
	return &cli.Command{
		Name: "init", Category: setting, Usage: "write the policy, add your key and set up the agents",
		Description: "It keeps your settings and comments, and changes nothing when repeated.\n\n" +
			"byleave init\nbyleave init --agent codex --agent gemini\nbyleave init --ci github --git-hooks --dry-run\n" +
			"byleave init --codeowners\nbyleave init --recipe all\nbyleave init --recipe dependencies,tests\n" +
			"byleave init --server\nbyleave init --remove",
		Flags: []cli.Flag{
			&cli.StringSliceFlag{
				Name:        "agent",
				Usage:       "set up the agent `NAME`: " + text.List(agent.Names(), "or"),
				DefaultText: "those in use here, else claude",
			},
			&cli.StringFlag{Name: "ci", Usage: "write the check's job for `FORGE`, or upgrade it: " + text.List(forge.Names(), "or")},
			&cli.StringFlag{Name: "archive", Usage: "the `URL` of a released .tar.gz, which CI unpacks in place of a build"},
			&cli.StringFlag{Name: "sha256", Usage: "that archive's `SUM`"},
			&cli.StringFlag{Name: "source", Usage: "the git `URL`, or URL@COMMIT, from which CI builds byleave", DefaultText: "this binary's"},
			&cli.StringFlag{Name: "commit", Usage: "the full `ID` of the commit that CI builds", DefaultText: "this binary's"},
			&cli.BoolFlag{Name: "codeowners", Usage: "turn the CODEOWNERS file into entries and groups, or bring them up to date"},
			&cli.StringSliceFlag{Name: "recipe", Usage: "add the entries and rules of the recipe `NAME`, or all that fit this repository"},
			&cli.BoolFlag{Name: "git-hooks", Usage: "check what is staged, and name the task, in each git commit"},
			&cli.BoolFlag{Name: "server", Usage: "in the server's bare repository, install the hooks that judge each push"},
			&cli.BoolFlag{Name: "dry-run", Usage: "say what would change, and write nothing"},
			&cli.BoolFlag{Name: "remove", Usage: "take byleave out of other tools' files, and leave the policy"},
		},
		Action: func(cmd *cli.Context) error {
			a.env.ReadOnly = cmd.Bool("dry-run")
			return a.inCheckout(a.init)(cmd)
		},
	}
}

func (a *app) init(cmd *cli.Context, c *checkout.Checkout) error {
	o := setup.Options{
		Agents:     cmd.StringSlice("agent"),
		GitHooks:   cmd.Bool("git-hooks"),
		CodeOwners: cmd.Bool("codeowners"),
		Recipes:    cmd.StringSlice("recipe"),
		Forge:      cmd.String("ci"),
		Pin:        forge.Pin{Source: cmd.String("source"), Commit: cmd.String("commit"), Archive: cmd.String("archive"), SHA256: cmd.String("sha256")},
	}
	if isTerminal(a.stdin) && isTerminal(a.stderr) {
		o.Confirm = a.agrees
	}
	cloneFlags := []string{"agent", "ci", "source", "commit", "archive", "sha256", "git-hooks", "codeowners", "recipe"}
	forClone := slices.ContainsFunc(cloneFlags, cmd.IsSet)
	var r *setup.Result
	var err error
	switch {
	case cmd.Bool("remove") && forClone:
		err = errors.New("--remove takes out everything; give it alone, then run byleave init with what you want to keep")
	case cmd.Bool("server") && forClone:
		err = errors.New("--server installs only the server's hooks; give it alone, and the other flags in a clone")
	case cmd.Bool("server") && !c.Repo.IsServer():
		err = fmt.Errorf("%w; run byleave init --server in the repository that the team pushes to", receive.ErrNotServer)
	case cmd.Bool("remove"):
		r, err = setup.Remove(c)
	case cmd.Bool("server"):
		r, err = setup.InitServer(c, a.exe)
	default:
		r, err = setup.Init(c, o)
	}
	if err != nil {
		return err
	}
	return a.report(cmd, r, func(w io.Writer) { a.showInit(w, r) })
}

func (a *app) agrees(question string) bool {
	sure, _ := a.prompt().confirm(question) // no answer is a no
	return sure
}

func (a *app) showInit(w io.Writer, r *setup.Result) {
	served := text.List(r.Agents, "and")
	if len(r.Targets) > 0 {
		served = "pushes to " + text.Line(text.List(r.Targets, "and"))
	}
	switch {
	case len(r.Changes) == 0 && served == "":
		fmt.Fprintln(w, "Nothing to remove.")
	case len(r.Changes) == 0:
		fmt.Fprintf(w, "Nothing to change: byleave is set up for %s.\n", served)
	case r.DryRun:
		fmt.Fprintln(w, "A dry run, so nothing was written. It would:")
	case served == "":
		fmt.Fprintln(w, "Took byleave out:")
	default:
		fmt.Fprintf(w, "Set up byleave for %s:\n", served)
	}
	showChanges(w, r.Changes)
	if r.Approver != "" && !r.DryRun {
		fmt.Fprintf(w, "You are the approver %s.\n", r.Approver)
	}
	if r.Index != nil {
		fmt.Fprintf(w, "Indexed %s in %s.\n", text.Count(r.Index.Symbols, "symbol"), text.Count(r.Index.Files, "file"))
		if len(r.Index.Unread) > 0 {
			fmt.Fprintf(w, "Not read: %s. Paths there can be protected, but not symbols.\n", r.Index.Unread)
		}
	}
	if r.CodeOwners != nil {
		showConversion(w, r.CodeOwners)
	}
	showSuggestions(w, r.Suggestions)
	showRecipes(w, r.Recipes)
	a.showSteps(w, r.Warnings, r.Steps)
}

func showConversion(w io.Writer, c *setup.Conversion) {
	fmt.Fprintf(w, "\n%s, in the form that %s reads, gives %s and %s.\n",
		c.Path, c.Dialect, text.Count(c.Entries, "protected area"), text.Count(c.Groups, "group"))
	for _, note := range c.Notes {
		fmt.Fprintf(w, "  line %d: %s\n", note.Line, text.Line(note.Message))
	}
}

func showSuggestions(w io.Writer, suggestions []setup.Suggestion) {
	if len(suggestions) > 0 {
		fmt.Fprintf(w, "\nWorth protecting, if you list them in %s:\n", policy.ConfigPath)
	}
	for i, s := range suggestions {
		if i == setup.Shown {
			fmt.Fprintf(w, "  and %d more, which --json lists\n", len(suggestions)-i)
			break
		}
		paths := strings.Join(s.Paths[:min(len(s.Paths), setup.Shown)], " ")
		if more := len(s.Paths) - setup.Shown; more > 0 {
			paths += fmt.Sprintf(" and %d more", more)
		}
		fmt.Fprintf(w, "  %s: %s\n", text.Line(s.Reason), text.Line(paths))
	}
}

func showRecipes(w io.Writer, recipes []setup.Recipe) {
	if len(recipes) > 0 {
		fmt.Fprintln(w, "\nRecipes that fit, and what each takes a grant for:")
	}
	table := newTable(w)
	defer table.Flush()
	for _, r := range recipes {
		fmt.Fprintf(table, "  %s\t%s\n", r.Name, strings.Join(r.Protects, ". "))
	}
}

func showChanges(w io.Writer, changes []setup.Change) {
	table := newTable(w)
	defer table.Flush()
	for _, c := range changes {
		fmt.Fprintf(table, "  %s\t%s\t%s\n", c.Action, text.Line(c.Path), c.What)
	}
}

func (a *app) showSteps(w io.Writer, warnings, steps []string) {
	for _, warning := range warnings {
		fmt.Fprintf(w, "\n%s %s\n", a.palette(a.stdout).Yellow("Warning:"), text.Lines(warning, "  "))
	}
	if len(steps) > 0 {
		fmt.Fprintf(w, "\n%s\n", a.palette(a.stdout).Bold("Next:"))
	}
	for _, step := range steps {
		fmt.Fprintf(w, "  - %s\n", text.Lines(step, "      "))
	}
}
