package approve

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/byleave/byleave/internal/change"
	"github.com/byleave/byleave/internal/forge"
	"github.com/byleave/byleave/internal/landing"
	"github.com/byleave/byleave/internal/remote"
	"github.com/byleave/byleave/internal/scope"
	"github.com/byleave/byleave/internal/text"
	"github.com/byleave/byleave/refs"
)

// branchDiff shows what the task's branch has done within a scope so far.
func (p *Proposal) branchDiff(items []scope.Item, paint text.Palette) (string, error) {
	c := p.approver.c
	s := p.statement
	const nothing = "There is no change in this scope to show yet: a scope grant comes before the work.\n"
	if s.Branch == "" {
		return nothing, nil
	}
	remote.FetchBranch(c, s.Branch)
	branch, err := c.TargetNamed(s.Branch)
	if err != nil || branch.Tip == "" {
		return nothing, err
	}
	l, err := landing.Open(c, landing.Request{Forge: forge.Any, Target: s.Target, Head: string(branch.Tip)})
	if err != nil {
		return "", err
	}
	defer l.Close()
	var b strings.Builder
	for _, f := range l.Files {
		if slices.ContainsFunc(items, func(it scope.Item) bool { return it.Reaches(f.Path) }) {
			if err := writeDiff(&b, f.Path, "", f.Before, f.After, paint); err != nil {
				return "", err
			}
		}
	}
	return cmp.Or(b.String(), nothing), nil
}

// writeDiff shows one file's change. Every byte that differs can be seen: control
// characters are spelled out, and a stray NUL does not make a text file "binary".
func writeDiff(b *strings.Builder, path, remark string, before, after change.State, paint text.Palette) error {
	if before.Mode != after.Mode {
		remark = strings.TrimSpace(fmt.Sprintf("%s (%s, was %s)", remark, describeMode(after.Mode), describeMode(before.Mode)))
	}
	b.WriteString(paint.Bold(strings.TrimSpace("=== "+text.Line(path)+"  "+remark)) + "\n")
	var contents [2][]byte
	for i, s := range []change.State{before, after} {
		content, err := s.Content()
		huge := errors.Is(err, refs.ErrTooLarge)
		if err != nil && !huge {
			return fmt.Errorf("cannot show %s: %w", path, err)
		}
		if huge || s.Mode == refs.Submodule || bytes.Count(content, []byte{0}) > len(content)/1000+1 {
			content = fmt.Appendf(nil, "%s %s, whose content is not shown\n", describeMode(s.Mode), s.ID)
		}
		contents[i] = content
	}
	for line := range strings.Lines(change.Diff(contents[0], contents[1])) {
		shown := text.Lines(strings.TrimSuffix(line, "\n"), "")
		switch line[0] {
		case '+':
			shown = paint.Green(shown)
		case '-':
			shown = paint.Red(shown)
		case '@':
			shown = paint.Dim(shown)
		}
		b.WriteString(shown + "\n")
	}
	return nil
}

func describeMode(m refs.Mode) string {
	switch m {
	case "":
		return "absent"
	case refs.Executable:
		return "executable"
	case refs.Symlink:
		return "symlink"
	case refs.Submodule:
		return "submodule"
	}
	return "file"
}
