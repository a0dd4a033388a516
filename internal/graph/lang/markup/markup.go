// Package markup turns a Vue, Svelte or Astro component into one TypeScript program.
//
// The scripts stay where they are, with the rest of the file blanked, so that their
// offsets and lines are the file's. The template follows them as one function, which
// has its expressions, scopes, conditions and assignments, and nothing else:
//
//	<Row v-for="row in rows" v-model="picked" :title="label(row)" />
//
// becomes
//
//	__each((rows), (row) => {
//		__tag("Row", {"modelValue": ($event) => { (picked) = $event }, "title": (label(row))})
//	})
//
// Each byte is read a bounded number of times.
package markup

import (
	"fmt"
	"path"
	"strings"

	"github.com/byleave/byleave/internal/graph/lang"
)

// These functions stand in a template's code for what TypeScript has no words for.
const (
	Tag   = "__tag"   // takes a component, or the name of one in Vue, and its props
	Each  = "__each"  // takes a collection, and a function of its items
	Await = "__await" // takes a promise, and a function of its value
	Maybe = "__maybe" // takes a function whose parameters only some versions of the framework declare
	Own   = "__own"   // takes code in which a name that the component does not declare means nothing
)

// A Framework is a kind of component.
type Framework string

// The frameworks, by their extensions.
const (
	Vue    Framework = ".vue"
	Svelte Framework = ".svelte"
	Astro  Framework = ".astro"
)

// FrameworkOf returns the framework of a file, or "" if it is no component.
func FrameworkOf(file string) Framework {
	switch f := Framework(strings.ToLower(path.Ext(file))); f {
	case Vue, Svelte, Astro:
		return f
	}
	return ""
}

// A Component is a file as TypeScript.
type Component struct {
	Framework Framework
	// Code is the program. The template's part of it starts at the length of the file.
	Code      []byte
	Scripts   []Script
	Fragments []Fragment // each before any that holds it
	// Options holds the tags that govern every script.
	Options []string
	// Unread holds the parts of the template that are in another language.
	Unread []string
	// Gap says why some of the file could not be read, or is empty.
	Gap string
	// Broken is set if reading stopped short.
	Broken bool
	// Doubtful is set if the framework may find other scripts or expressions than these.
	Doubtful bool

	sourceLines   int
	templateLines []int // the file's line for each of the template's lines in Code
}

// A Script is a block of code whose declarations are the component's.
type Script struct {
	Start, End int
	// Heading is its attributes, in a form that their order and quotes do not change.
	Heading string
	Lang    string // js, jsx, ts or tsx
	Setup   bool   // Vue's <script setup>
	// Sealed is set if Code has a statement of its own at End. Otherwise it has a
	// semicolon, which the script's last statement may take in. Either is two bytes.
	Sealed bool
}

// A Fragment is a piece of the template in Code, with the brackets around it.
type Fragment struct {
	Start, End int
	Form       Form
	Line       int // in the file
}

// A Form is the part of speech of a [Fragment], and its brackets.
type Form uint8

// The forms.
const (
	Expression Form = iota
	List            // of expressions, which may be empty
	Parameters
	Statements
)

func (f Form) brackets() string { return [...]string{"()", "[]", "()", "{}"}[f] }

// Read returns the component in src.
func Read(framework Framework, src []byte) *Component {
	r := newReader(framework, string(src))
	r.readFile()
	return r.finish()
}

// Line returns the file's line for one of Code.
func (c *Component) Line(line int) int {
	if i := line - c.sourceLines - 1; i >= 0 && i < len(c.templateLines) {
		return c.templateLines[i]
	}
	return min(line, c.sourceLines)
}

// Alone returns a fragment as a program by itself.
func (c *Component) Alone(f Fragment) []byte {
	program := append([]byte(nil), c.Code[f.Start:f.End]...)
	if f.Form == Parameters {
		program = append(program, "=>{}"...)
	}
	return program
}

// Drop takes a fragment that is not code out of the program.
func (c *Component) Drop(f Fragment) {
	text := c.Code[f.Start+1 : f.End-1]
	c.Unread = append(c.Unread, strings.TrimSpace(string(text)))
	c.note(fmt.Sprintf("syntax error at line %d", f.Line))
	// Only Vue ends an expression without reading it.
	c.Doubtful = c.Doubtful || c.Framework != Vue
	lang.Blank(text)
	if f.Form == Expression {
		text[0] = '0'
	}
}

// note keeps the first reason for a gap.
func (c *Component) note(gap string) {
	if c.Gap == "" {
		c.Gap = gap
	}
}
