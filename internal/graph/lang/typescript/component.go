//go:build cgo

package typescript

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/byleave/byleave/internal/graph/lang"
	"github.com/byleave/byleave/internal/graph/lang/markup"
	"github.com/byleave/byleave/internal/graph/lang/syntax"
)

// A component is a Vue, Svelte or Astro file. It is one declaration, its own
// default export, which holds those of its scripts and has all the rest for its body.
type component struct {
	*markup.Component
	src []byte
}

// unnamed is a component's name until its outline is made. Under its real one, it
// would be a rival of the script's default export.
const unnamed = "<component>"

func readComponent(framework markup.Framework, src []byte) (*file, error) {
	c := &component{Component: markup.Read(framework, src), src: src}
	tree, err := c.parse()
	if err != nil {
		return nil, err
	}
	root := tree.Root()
	found := &declarations{}
	found.Add(syntax.Place{}, syntax.Declaration{Name: unnamed, Kind: lang.Component, Node: root, Ident: root})
	for n := range root.Children() {
		if n.Start() < len(src) {
			found.statement(n, n, syntax.Place{})
		}
	}
	for i := 1; i < len(found.List); i++ {
		found.List[i].Parent = max(found.List[i].Parent, 0)
	}
	typed := slices.ContainsFunc(c.Scripts, func(s markup.Script) bool { return strings.HasPrefix(s.Lang, "ts") })
	return &file{tree: tree, found: found, javaScript: !typed, component: c}, nil
}

// parse returns the tree of the scripts, and of as much of the template as is code.
func (c *component) parse() (*syntax.Tree, error) {
	grammar := &plainGrammar
	if slices.ContainsFunc(c.Scripts, func(s markup.Script) bool { return strings.HasSuffix(s.Lang, "x") }) {
		grammar = &jsxGrammar
	}
	tree, err := grammar.Parse(c.Code)
	spills := func(f markup.Fragment) bool { return !encloses(tree, f.Start, f.End) }
	if err != nil || tree.Root().HasError() || slices.ContainsFunc(c.Fragments, spills) {
		c.dropErrors(grammar)
		tree, err = grammar.Parse(c.Code)
	}
	if err != nil {
		return nil, err
	}
	for _, s := range c.Scripts {
		if !endsInPlace(tree, s) {
			c.Broken = true
			c.Gap = fmt.Sprintf("syntax error in the script that starts at line %d", 1+strings.Count(string(c.src[:s.Start]), "\n"))
		}
	}
	return tree, nil
}

// dropErrors takes out each fragment that is not code by itself. An error is slow
// to parse, so after some of them it takes out all the rest.
func (c *component) dropErrors(grammar *syntax.Grammar) {
	const most = 20
	isCode := func(f markup.Fragment) bool {
		alone, err := grammar.Parse(c.Alone(f))
		return err == nil && !alone.Root().HasError() && encloses(alone, 0, f.End-f.Start)
	}
	dropped := 0
	for _, f := range c.Fragments {
		if dropped >= most || !isCode(f) {
			c.Drop(f)
			dropped++
		}
	}
}

// encloses reports whether a node has the given extent, so that the brackets there are a pair.
func encloses(tree *syntax.Tree, start, end int) bool {
	n := tree.At(start)
	return n.Start() == start && n.End() == end
}

// endsInPlace reports whether nothing in a script goes on past its end.
func endsInPlace(tree *syntax.Tree, s markup.Script) bool {
	n := tree.At(s.End + 1)
	for n.Parent().Parent().Exists() {
		n = n.Parent()
	}
	return n != tree.Root() && n.End() == s.End+2 && (!s.Sealed || n.Start() == s.End)
}

// settle gives a declaration the name, kind and extent that it has in the file.
func (c *component) settle(d *lang.Decl) {
	switch d.Name {
	case unnamed:
		lines := 1 + strings.Count(strings.TrimSuffix(string(c.src), "\n"), "\n")
		*d = lang.Decl{Name: "default", Kind: lang.Component, Parent: -1, End: len(c.src), Line: 1, EndLine: lines}
		return
	case "default":
		d.Kind = lang.Component
	}
	end := len(c.src)
	if s, ok := c.scriptAt(d.Start); ok {
		end = s.End
	}
	d.End = min(d.End, end)
	d.Start = min(d.Start, d.End)
	d.Line = c.Line(d.Line)
	d.EndLine = max(d.Line, c.Line(d.EndLine))
}

func (c *component) scriptAt(offset int) (markup.Script, bool) {
	i := slices.IndexFunc(c.Scripts, func(s markup.Script) bool { return s.Start <= offset && offset < s.End })
	if i < 0 {
		return markup.Script{}, false
	}
	return c.Scripts[i], true
}

func (c *component) gap(tree *syntax.Tree) string {
	if c.Broken {
		return c.Gap
	}
	for err := range tree.Root().Errors() {
		if !harmless(err) {
			return fmt.Sprintf("syntax error at line %d", c.Line(err.Line()))
		}
	}
	return c.Gap
}

func (c *component) outline(f *file) lang.Outline {
	own := rules
	own.Survey = c.survey
	outline := own.Outline(f.tree, f.found.List)
	whole := &outline.Shapes[0]
	whole.Body = whole.Signature + whole.Body + lang.Digest(c.aroundScripts()...)
	whole.Signature = ""
	doubt := ""
	if c.Doubtful || c.Broken || outline.Broken {
		outline.Unread = []string{unix(c.src)}
		doubt = lang.Digest(outline.Unread...)
	}
	for i := range outline.Shapes {
		shape := &outline.Shapes[i]
		c.settle(&shape.Decl)
		shape.Context = cmp.Or(doubt, shape.Context)
	}
	outline.Broken = outline.Broken || c.Broken
	return outline
}

func (c *component) aroundScripts() (parts []string) {
	at := 0
	for _, s := range c.Scripts {
		parts = append(parts, unix(c.src[at:s.Start]))
		at = s.End
	}
	return append(parts, unix(c.src[at:]))
}

func unix(text []byte) string { return strings.ReplaceAll(string(text), "\r\n", "\n") }

// survey adds what the markup means to the scripts' declarations.
func (c *component) survey(s *syntax.Survey, root syntax.Node) {
	// A framework compiles its scripts together, so the tag of one bears on the other.
	headings := slices.Clone(c.Options)
	for _, script := range c.Scripts {
		headings = append(headings, script.Heading)
		s.Condition(script.Start, script.Heading)
	}
	s.Condition(len(c.src), "")
	slices.Sort(headings)
	s.GovernBy(root, lang.Digest(headings...))
	for _, text := range c.Unread {
		s.Unread(text)
	}
	v := surveyor{Survey: s, stores: c.Framework == markup.Svelte}
	v.file(root)
	if c.Framework == markup.Svelte {
		bindOutermost(s, bare(root.Last().First()))
	}
}

// bindOutermost reports the snippets and declarations at the top of a Svelte
// template, which are in scope in its script.
func bindOutermost(s *syntax.Survey, function syntax.Node) {
	bind := func(ident syntax.Node) { s.Bind(syntax.Global, ident.Text(), ident) }
	for p := range function.Field("parameters").Children() {
		eachBound(p.Field("pattern"), bind)
	}
	for n := range function.Field("body").Children() {
		if n.Kind() == "function_declaration" {
			bind(n.Field("name"))
		} else if inner := bare(n.First()); inner.Kind() == "arrow_function" {
			bindOutermost(s, inner)
		}
	}
}
