//go:build cgo

package python

import (
	"regexp"
	"strings"
	"sync"
	"unicode/utf8"

	"github.com/byleave/byleave/internal/graph/lang"
	"github.com/byleave/byleave/internal/graph/lang/syntax"
)

// A surveyor finds the statements of a file that bind names.
type surveyor struct {
	*syntax.Survey
	globals map[scopedName]bool
}

type scopedName struct {
	scope syntax.Node
	name  string
}

func survey(s *syntax.Survey, root syntax.Node) {
	v := surveyor{Survey: s, globals: map[scopedName]bool{}}
	v.encoding(root)
	v.indentation(root)
	for n := range root.Descendants() {
		v.visit(n)
	}
}

func (v *surveyor) visit(n syntax.Node) {
	switch n.Kind() {
	case "block":
		v.indentation(n)
	case "future_import_statement":
		v.future(n)
	case "global_statement":
		scope, _ := scopeOf(n)
		for name := range n.Children() {
			v.globals[scopedName{scope, lang.Spelling(name.Text())}] = true
		}
	case "assignment", "augmented_assignment":
		v.bind(n.Field("left"), n)
	case "named_expression":
		v.bind(n.Field("name"), n, wholeExpression(n))
	case "function_definition", "class_definition":
		v.bind(n.Field("name"), n)
	case "type_alias_statement":
		v.bind(aliasName(n), n)
	case "for_statement":
		v.bind(n.Field("left"), n, n.Field("left"), n.Field("right"))
	case "delete_statement":
		v.bind(n.First(), n)
	case "as_pattern", "splat_pattern":
		v.bind(n.Last(), n)
	case "dotted_name":
		if in := n.Parent().Kind(); (in == "case_pattern" || in == "keyword_pattern" || in == "union_pattern") && n.First() == n.Last() {
			v.bind(n.First(), n)
		}
	case "import_statement", "import_from_statement":
		v.imports(n)
	case "parameters", "lambda_parameters":
		for p := range n.Children() {
			if strings.HasSuffix(p.Kind(), "_parameter") {
				p = p.First()
			}
			v.Local(p, n.End(), n.Parent())
		}
	case "call":
		v.call(n)
	}
}

// bind reports each target, which in a function is a local variable unless it
// has been declared global.
func (v *surveyor) bind(targets, site syntax.Node, text ...syntax.Node) {
	scope, inFunction := scopeOf(site)
	v.EachTarget(targets, func(target syntax.Node) {
		switch {
		case target.Kind() != "identifier":
			v.Assign(target, site, text...)
		case scope.Parent().Exists() && v.globals[scopedName{scope, lang.Spelling(target.Text())}]:
			v.Bind(syntax.Global, target.Text(), site, text...)
		case !inFunction:
			v.Assign(target, site, text...)
		case scope.Kind() != "class_definition":
			v.Local(target, scope.Field("body").Start(), scope)
		}
	})
}

func (v *surveyor) imports(statement syntax.Node) {
	module := statement.Field("module_name")
	for n := range statement.Children() {
		switch {
		case n == module:
		case n.Kind() == "wildcard_import":
			v.Bind(syntax.Global, "", statement)
		case n.Kind() == "aliased_import":
			v.bind(n.Field("alias"), statement, module, n)
		default:
			v.bind(n.First(), statement, module, n)
		}
	}
}

func (v *surveyor) future(statement syntax.Node) {
	for feature := range statement.Children() {
		if feature.Text() == "annotations" || feature.Text() == "barry_as_FLUFL" { // the others are always on
			v.GovernBy(statement.Parent(), feature.Text())
		}
	}
}

func (v *surveyor) call(n syntax.Node) {
	function := n.Field("function")
	first := n.Field("arguments").First()
	switch name := lastName(function); {
	case name == "setattr", name == "delattr":
		v.Patch(first, first.Next(), n)
	case name == "exec" && function.Kind() == "identifier":
		if _, inFunction := scopeOf(n); !inFunction || first.Next().Text() == "globals()" {
			v.Bind(syntax.Global, "", n)
		}
	default:
		v.Call(function.Field("object"), function.Field("attribute"), n)
	}
}

// indentation holds a block against the interpreter's own rule, which the
// grammar only approximates. Beside an error it is no guide.
func (v *surveyor) indentation(block syntax.Node) {
	if block.HasError() {
		v.strays(block)
	}
	var before syntax.Node
	expected := 0
	for n := range block.Children() {
		if runsOn(n) {
			v.Doubt()
		}
		spaces, startsLine := n.Indentation()
		if !startsLine {
			continue
		}
		if above, continued := strings.CutSuffix(strings.TrimRight(n.Source()[:n.Start()-len(spaces)], "\r\n"), `\`); continued {
			if above = strings.TrimRight(above, " \t\f"); above == "" || strings.HasSuffix(above, "\n") || strings.HasSuffix(above, "\r") {
				v.Doubt() // a backslash amid the indentation
			}
			continue
		}
		width := columns(spaces)
		if before.Exists() && !before.HasError() && !n.HasError() && (width > expected || width < expected && block.Kind() == "block") {
			v.Doubt()
		}
		before = n
		expected = width
	}
}

// strays finds the statements that are indented too far for their block. An error has
// made the grammar end the statement above them early, and they are its rest.
func (v *surveyor) strays(block syntax.Node) {
	owner := block.First()
	spaces, _ := owner.Indentation()
	proper := columns(spaces)
	var last syntax.Node
	for n := range block.Children() {
		spaces, startsLine := n.Indentation()
		switch {
		case startsLine && columns(spaces) <= proper:
			if last.Exists() {
				v.Misread(owner, last)
			}
			owner = n
			last = syntax.Node{}
		case startsLine, last.Exists():
			last = n
		}
	}
	if last.Exists() {
		v.Misread(owner, last)
	}
}

// runsOn reports whether the grammar has read a simple statement past the end of
// its line, as it does after a comma.
func runsOn(statement syntax.Node) bool {
	if !strings.HasSuffix(statement.Kind(), "_statement") || isCompound(statement) || statement.HasError() || !strings.ContainsAny(statement.Text(), "\r\n") {
		return false
	}
	depth := 0
	at := statement.Start()
	for n := range statement.Descendants() {
		if n.Start() < at || n.IsExtra() || n.Named() && n.Kind() != "string" && n.First().Exists() {
			continue
		}
		gap := statement.Source()[at:n.Start()]
		if depth == 0 && (strings.Contains(gap, "#") || strings.ContainsAny(continuation.Replace(gap), "\r\n")) {
			return true
		}
		switch n.Kind() {
		case "(", "[", "{":
			depth++
		case ")", "]", "}":
			depth--
		}
		at = n.End()
	}
	return false
}

var continuation = strings.NewReplacer("\\\r\n", "", "\\\n", "", "\\\r", "")

// wholeExpression returns the outermost expression that n is a part of.
func wholeExpression(n syntax.Node) syntax.Node {
	for in := n.Parent(); in.Exists() && !isList(in) && !isCompound(in); in = in.Parent() {
		n = in
	}
	return n
}

func columns(spaces string) (width int) {
	const tab = 8
	for _, c := range spaces {
		switch c {
		case '\t':
			width += tab - width%tab
		case '\f':
			width = 0
		default:
			width++
		}
	}
	return width
}

// encoding heeds a coding line. In some encodings plain characters spell a line
// break or a quote, so that the interpreter finds code in comments and strings.
func (v *surveyor) encoding(root syntax.Node) {
	src := root.Source()
	if !strings.Contains(src, "coding") {
		return
	}
	match := codingLine().FindStringSubmatch(src)
	if match == nil {
		return
	}
	name := strings.NewReplacer("-", "", "_", "").Replace(strings.ToLower(match[1]))
	switch ascii := !strings.ContainsFunc(src, func(r rune) bool { return r >= utf8.RuneSelf }); {
	case name == "utf8", name == "utf8sig", name == "ascii", name == "usascii":
	case !singleByte().MatchString(name):
		v.Doubt()
	case !ascii:
		v.GovernBy(root, name)
	}
}

var (
	codingLine = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`\A(?:[ \t\f]*(?:#[^\r\n]*)?(?:\r\n?|\n))??[ \t\f]*#[^\r\n]*?coding[:=][ \t]*([-\w.]+)`)
	})
	singleByte = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^(?:latin\d+|iso8859\d+|(?:cp|windows)125\d|koi8[ru])$`)
	})
)

func isCompound(n syntax.Node) bool {
	kind := n.Kind()
	return (strings.HasSuffix(kind, "_statement") || strings.HasSuffix(kind, "_clause") || strings.HasSuffix(kind, "_definition")) && n.Child("block").Exists()
}
