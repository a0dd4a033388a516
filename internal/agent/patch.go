package agent

import (
	"errors"
	"fmt"
	"slices"
	"strings"
)

const beginPatch = "*** Begin Patch"

// ParsePatch reads the envelope of the apply_patch tool:
//
//	*** Begin Patch
//	*** Add File: PATH
//	+every line of it
//	*** Delete File: PATH
//	*** Update File: PATH
//	*** Move to: PATH
//	@@ a line to search from
//	 context
//	-removed
//	+added
//	*** End of File
//	*** End Patch
//
// Each client tolerates different mistakes, and a patch that one of them applies
// must not go unjudged. So text around the envelope, a missing end and lines
// without their prefix are all accepted.
func ParsePatch(text string) ([]Edit, error) {
	all := lines(strings.TrimPrefix(text, bom))
	begin := slices.IndexFunc(all, func(line string) bool { return strings.TrimSpace(line) == beginPatch })
	var edits []Edit
	for rest := all[begin+1:]; len(rest) > 0; {
		verb, path := header(strings.TrimSpace(rest[0]))
		n := 1 + sectionLength(rest[1:], verb)
		body := rest[1:n]
		switch {
		case verb == "":
		case path == "":
			return nil, fmt.Errorf("line %d of the patch names no file", len(all)-len(rest)+1)
		case verb == "Add":
			edits = append(edits, addFile(path, body))
		case verb == "Delete":
			edits = append(edits, Edit{Path: path, Delete: true})
		default:
			edits = append(edits, updateFile(path, body))
		}
		rest = rest[n:]
	}
	if len(edits) == 0 {
		return nil, errors.New(`the patch has no "*** Add File:", "*** Update File:" or "*** Delete File:" line`)
	}
	return mergeEdits(edits), nil
}

// header reads the line that starts a file's section; verb is "" for any other.
func header(line string) (verb, path string) {
	if rest, ok := strings.CutPrefix(line, "*** "); ok {
		verb, path, ok = strings.Cut(rest, " File:")
		if ok && (verb == "Add" || verb == "Delete" || verb == "Update") {
			return verb, strings.TrimSpace(path)
		}
	}
	return "", ""
}

// sectionLength counts the lines up to the next header or the patch's end.
func sectionLength(rest []string, verb string) int {
	for i, line := range rest {
		// In an update, a leading space makes even a header a line of context.
		if verb != "Update" || !strings.HasPrefix(line, " ") {
			line = strings.TrimSpace(line)
		}
		if next, _ := header(line); next != "" || line == "*** End Patch" {
			return i
		}
	}
	return len(rest)
}

func addFile(path string, body []string) Edit {
	var content strings.Builder
	for _, line := range trimBlankEnd(body) {
		content.WriteString(strings.TrimPrefix(line, "+") + "\n")
	}
	return Edit{Path: path, steps: []step{write(content.String())}}
}

func updateFile(path string, body []string) Edit {
	e := Edit{Path: path}
	var u update
	var c chunk
	flush := func() {
		c.lines = trimBlankEnd(c.lines)
		if len(c.lines) > 0 {
			u = append(u, c)
			c = chunk{}
		}
	}
	for _, line := range body {
		if to, ok := strings.CutPrefix(line, "*** Move to:"); ok {
			e.MoveTo = strings.TrimSpace(to)
		} else if anchor, ok := strings.CutPrefix(line, "@@"); ok {
			flush()
			if strings.TrimSpace(anchor) != "" {
				c.anchors = append(c.anchors, strings.TrimPrefix(anchor, " "))
			}
		} else if strings.HasPrefix(line, "*** End of File") {
			c.atEnd = true
			flush()
		} else {
			c.lines = append(c.lines, line)
		}
	}
	flush()
	if len(u) > 0 {
		e.steps = []step{u}
	}
	return e
}

// trimBlankEnd drops the empty lines that only set sections apart.
func trimBlankEnd(lines []string) []string {
	for len(lines) > 0 && lines[len(lines)-1] == "" {
		lines = lines[:len(lines)-1]
	}
	return lines
}

// An update is the chunks for one file. They have no line numbers: each is
// searched for after the one before it.
type update []chunk

type chunk struct {
	anchors []string // lines to pass before searching
	lines   []string // with their prefixes
	atEnd   bool
}

// side returns the chunk's lines but for those with the given prefix.
func (c chunk) side(without byte) (side []string) {
	for _, line := range c.lines {
		switch {
		case line == "" || !strings.Contains(" +-", line[:1]):
			side = append(side, line)
		case line[0] != without:
			side = append(side, line[1:])
		}
	}
	return side
}

func (u update) apply(text string) (string, bool) {
	d := split(text)
	from := 0
	exact := true
	for _, c := range u {
		for _, anchor := range c.anchors {
			at := d.find([]string{anchor}, from)
			from = max(from, at+1)
			exact = exact && at >= 0
		}
		before := c.side('+')
		after := c.side('-')
		at := -1
		if c.atEnd {
			at = d.find(before, len(d.lines)-len(before))
		}
		if at < 0 {
			at = d.find(before, from)
		}
		if at < 0 || len(before) == 0 {
			d.splice(len(d.lines), 0, after)
			exact = exact && len(before) == 0
			continue
		}
		d.splice(at, len(before), after)
		from = at + len(after)
	}
	// The tool ends every file that it updates with a newline.
	if n := len(d.lines); n > 0 && !strings.HasSuffix(d.lines[n-1], "\n") {
		d.lines[n-1] += d.eol
	}
	return d.String(), exact
}
