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

// writeDiff shows one file's change. Every byte that differs can be seen, or else it
// says that it cannot.
func writeDiff(b *strings.Builder, path, remark string, before, after change.State, paint text.Palette) error {
	if before.Mode != after.Mode {
		remark = strings.TrimSpace(fmt.Sprintf("%s (%s, was %s)", remark, describeMode(after.Mode), describeMode(before.Mode)))
	}
	b.WriteString(paint.Bold(strings.TrimSpace("=== "+text.Code(path)+"  "+remark)) + "\n")
	var contents [2][]byte
	for i, s := range []change.State{before, after} {
		if why := unshowable(s); why != "" {
			b.WriteString(paint.Yellow(fmt.Sprintf("! %s: %s, %s, whose content is not shown", []string{"was", "now"}[i], why, s.ID)) + "\n")
			continue
		}
		content, err := s.Content()
		if err != nil {
			return fmt.Errorf("cannot show %s: %w", path, err)
		}
		contents[i] = content
	}
	for line := range strings.Lines(change.Diff(contents[0], contents[1])) {
		shown := text.Code(strings.TrimSuffix(line, "\n"))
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

// maxSpelled is the size up to which even a binary file is spelled out.
const maxSpelled = 16 << 10

// unshowable says why a state's content cannot be shown, or returns "". NULs alone do
// not make a file binary, or a comment could hide the code around it.
func unshowable(s change.State) string {
	content, err := s.Content()
	switch {
	case s.Mode == refs.Submodule:
		return "a submodule's commit"
	case errors.Is(err, refs.ErrTooLarge):
		return fmt.Sprintf("a file of over %d MiB", refs.MaxBlob>>20)
	case len(content) <= maxSpelled || !bytes.Contains(content, []byte{0}) || text.EncodingOf(content) != text.UTF8:
		return ""
	}
	legible := bytes.ReplaceAll(bytes.ToValidUTF8(content, nil), []byte{0}, nil)
	if len(content)-len(legible) < len(content)/8 {
		return ""
	}
	return fmt.Sprintf("a binary file of %d bytes", len(content))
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
