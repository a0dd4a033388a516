package ci

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/byleave/byleave/internal/forge"
	"github.com/byleave/byleave/internal/policy"
	"github.com/byleave/byleave/internal/text"
)

// Text returns the report for a terminal, without its remarks.
func (r *Report) Text(colour bool) string {
	var b strings.Builder
	paint := text.Palette(colour)
	for _, f := range r.Findings {
		label := paint.Yellow(fmt.Sprintf("%-9s", f.Level))
		if f.Level == string(policy.Block) {
			label = paint.Red(fmt.Sprintf("%-9s", f.Level))
		}
		b.WriteString(label + text.Lines(f.Message, "       | ") + "\n")
	}
	for _, g := range r.Grants {
		paths := text.Line(text.Cut(strings.Join(g.Paths, ", "), 400))
		fmt.Fprintf(&b, "%s%s: %s %s from %s", paint.Green("granted  "), paths, g.noun(), text.Short(g.ID), g.Approver)
		if why := g.why(); why != "" {
			fmt.Fprintf(&b, " (%s)", text.Line(why))
		}
		b.WriteByte('\n')
	}
	for _, f := range r.Bots {
		fmt.Fprintf(&b, "%s%s: by the bot %s\n", paint.Green("signed   "), text.Line(f.Path), f.Bot)
	}
	for _, t := range r.Rules {
		fmt.Fprintf(&b, "%s%s (%s): %s in %s\n", paint.Bold("total    "), t.Rule, t.Level, text.Count(t.Findings, "finding"), text.Count(t.Files, "file"))
	}
	verdict := paint.Green("pass")
	if !r.OK {
		verdict = paint.Red("fail")
	}
	b.WriteString(verdict + r.tips(text.Line) + "\n")
	if r.Next != "" {
		fmt.Fprintf(&b, "%s:  %s\n", r.settler(), r.Next)
	}
	return b.String()
}

func (g Grant) why() string { return cmp.Or(g.Reason, g.Title) }

func (g Grant) noun() string {
	if g.Pinned {
		return "pinned grant"
	}
	return "grant"
}

// tips says what the verdict holds for.
func (r *Report) tips(escape func(string) string) string {
	short := func(id string) string { return id[:min(len(id), 12)] }
	switch {
	case r.Target == "":
		return ": " + text.Count(len(r.Findings), "finding") + " in the work tree"
	case r.Head == "":
		return fmt.Sprintf(": the work so far, for %s at %s", escape(r.Target), cmp.Or(short(r.TargetTip), "no commit"))
	case r.Base != r.TargetTip:
		return fmt.Sprintf(": head %s on base %s, for %s at %s", short(r.Head), cmp.Or(short(r.Base), "none"), escape(r.Target), short(r.TargetTip))
	}
	return fmt.Sprintf(": head %s into %s at %s", short(r.Head), escape(r.Target), short(r.TargetTip))
}

func (r *Report) settler() string {
	if r.Head == "" {
		return "Ask for it"
	}
	return "An approver settles it with"
}

// maxRows keeps a job summary within what forges will show.
const maxRows = 200

// Markdown returns the report for a job summary or a comment.
func (r *Report) Markdown() string {
	var b strings.Builder
	verdict := "pass"
	if !r.OK {
		verdict = "fail"
	}
	fmt.Fprintf(&b, "### byleave\n\n**%s**%s\n", verdict, r.tips(text.Markdown))
	var findings, granted [][]string
	for _, f := range r.Findings {
		place := f.Path
		if f.Line > 0 {
			place += fmt.Sprint(":", f.Line)
		}
		findings = append(findings, []string{f.Level, place, strings.ReplaceAll(f.Message, "\n", " ")})
	}
	for _, g := range r.Grants {
		for _, path := range g.Paths {
			granted = append(granted, []string{path, g.noun() + " " + text.Short(g.ID), g.Approver, g.why()})
		}
	}
	for _, f := range r.Bots {
		granted = append(granted, []string{f.Path, "none needed", f.Bot, "a bot signed its commits"})
	}
	writeTable(&b, []string{"Level", "File", "Finding"}, findings)
	writeTable(&b, []string{"Protected file", "Grant", "Signer", "Reason"}, granted)
	if r.Next != "" {
		fmt.Fprintf(&b, "\n%s:\n\n    %s\n", r.settler(), r.Next)
	}
	if r.Picture != "" {
		b.WriteString("\nBlast radius, as the target had it before the change:\n\n```mermaid\n" + r.Picture + "```\n")
	}
	for _, remark := range r.Remarks {
		b.WriteString("\nNote: " + text.Markdown(remark) + "\n")
	}
	return b.String()
}

func writeTable(b *strings.Builder, header []string, rows [][]string) {
	if len(rows) == 0 {
		return
	}
	fmt.Fprintf(b, "\n| %s |\n|%s\n", strings.Join(header, " | "), strings.Repeat("---|", len(header)))
	for _, row := range rows[:min(len(rows), maxRows)] {
		for _, cell := range row {
			b.WriteString("| " + text.Markdown(text.Cut(cell, 2000)) + " ")
		}
		b.WriteString("|\n")
	}
	if len(rows) > maxRows {
		fmt.Fprintf(b, "\nAnd %d more.\n", len(rows)-maxRows)
	}
}

// Annotations returns the report as workflow commands for GitHub Actions, which
// shows each finding on its line.
func (r *Report) Annotations() string {
	severities := map[policy.Level]forge.Severity{policy.Block: forge.Error, policy.Nudge: forge.Warning}
	var b strings.Builder
	for _, f := range r.Findings {
		b.WriteString(forge.Annotation(cmp.Or(severities[policy.Level(f.Level)], forge.Notice), f.Path, f.Line, f.Message))
	}
	plain := (&Report{OK: r.OK, Target: r.Target, TargetTip: r.TargetTip, Base: r.Base, Head: r.Head, Grants: r.Grants, Next: r.Next}).Text(false)
	return b.String() + forge.Defuse(plain)
}
