package lang

import (
	"bytes"
	"slices"
)

// Lines holds the offset at which each line of a file starts.
type Lines []int

// LinesOf returns the lines of src.
func LinesOf(src []byte) Lines {
	starts := make(Lines, 1, 1+bytes.Count(src, []byte("\n")))
	for line := range bytes.Lines(src) {
		if line[len(line)-1] == '\n' {
			starts = append(starts, starts[len(starts)-1]+len(line))
		}
	}
	return starts
}

// At returns the line that holds an offset, counting from 1.
func (l Lines) At(offset int) int {
	line, _ := slices.BinarySearch(l, offset+1)
	return line
}

// WithComments returns the start of the comment lines directly above an offset,
// if that starts its line. A comment line begins with one of the marks.
func WithComments(src []byte, offset int, marks ...string) int {
	for {
		above, ok := bytes.CutSuffix(bytes.TrimRight(src[:offset], " \t"), []byte("\n"))
		if !ok {
			return offset
		}
		line := bytes.TrimLeft(above[bytes.LastIndexByte(above, '\n')+1:], " \t")
		if !slices.ContainsFunc(marks, func(mark string) bool { return bytes.HasPrefix(line, []byte(mark)) }) {
			return offset
		}
		offset = len(above) - len(line)
	}
}

// WithTrailingComment returns the end of the comment that follows an offset on its
// line, behind at most a comma, or else the offset.
func WithTrailingComment(src []byte, offset int, marks ...string) int {
	rest := bytes.TrimLeft(src[offset:], " \t,")
	if !slices.ContainsFunc(marks, func(mark string) bool { return bytes.HasPrefix(rest, []byte(mark)) }) {
		return offset
	}
	comment, _, _ := bytes.Cut(rest, []byte("\n"))
	return len(src) - len(rest) + len(bytes.TrimRight(comment, "\r"))
}
