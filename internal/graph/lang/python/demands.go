//go:build cgo

package python

import (
	"slices"
	"strings"

	"github.com/byleave/byleave/internal/graph/lang/script"
	"github.com/byleave/byleave/internal/graph/lang/syntax"
)

// sign gives a function its signature. A method's is without its receiver.
func (t *translator) sign(n syntax.Node, f *expr, marks decorators) {
	s := script.Signature{Result: typeText(n.Field("return_type")), Unsure: marks&wrapper != 0, Overload: marks&overload != 0}
	skip := t.outer != nil && marks&staticMethod == 0
	s.Receiver = skip && marks&classMethod == 0
	byPosition := true
	for p := range n.Field("parameters").Children() {
		ident := p
		if p.Field("type").Exists() || p.Field("value").Exists() {
			ident = p.First()
		}
		switch ident.Kind() {
		case "list_splat_pattern", "keyword_separator":
			s.Rest = ident.Kind() == "list_splat_pattern"
			byPosition = false
			if s.Rest && p.Field("type").Exists() {
				s.Params = append(s.Params, script.Formal{Name: ident.First().Text(), Type: typeText(p.Field("type")), Optional: true})
			}
		case "dictionary_splat_pattern":
			s.NamedRest = true
		case "positional_separator":
			for i := range s.Params {
				s.Params[i].ByName = false
			}
		default:
			if !skip {
				s.Params = append(s.Params, script.Formal{
					Name: ident.Text(), Type: typeText(p.Field("type")), Optional: p.Field("value").Exists(), ByName: true, ByPosition: byPosition,
					Ignored: strings.HasPrefix(ident.Text(), "_"),
				})
			}
		}
		skip = false
	}
	t.Sign(f, s)
}

func typeText(annotation syntax.Node) string {
	switch text := annotation.Text(); text {
	case "str":
		return script.String
	case "int", "float", "bool": // a bool is an int
		return script.Number
	case "Any", "t.Any", "typing.Any", "object":
		return ""
	default:
		return script.TypeText(strings.Trim(text, `"'`))
	}
}

// demandCall notes what a call asks of its callee, and of the values that it passes.
func (t *translator) demandCall(function, arguments syntax.Node, callee *expr, values []*expr) {
	if !t.Checking {
		return
	}
	var args []script.Argument
	for n := range arguments.Children() {
		arg := script.Argument{Text: n.Text(), Spread: strings.HasSuffix(n.Kind(), "_splat")}
		wanted := t.Parameter(callee, len(args))
		if n.Kind() == "keyword_argument" {
			arg.Name = n.Field("name").Text()
			n = n.Field("value")
			wanted = t.NamedParameter(callee, arg.Name)
		}
		t.demandValue(n, values[len(args)], wanted)
		switch n.Kind() {
		case "string":
			if !strings.ContainsAny(n.First().Text(), "bB") {
				arg.Literal = script.String
			}
		case "integer", "float", "true", "false":
			arg.Literal = script.Number
		}
		args = append(args, arg)
	}
	t.Calls(callee, args, t.place(function))
	if function.Text() == "len" && len(values) == 1 {
		t.demandSpecial(function, values[0], "__len__", 0)
	}
}

// demandValue notes that the value of n stands where a type is expected.
func (t *translator) demandValue(n syntax.Node, value, typ *expr) {
	switch {
	case !t.Checking:
	case n.Kind() == "dictionary":
		t.demandKeys(n, typ)
	default:
		t.Passes(value, typ, t.place(n))
	}
}

// demandSpecial notes that the syntax at n calls a special method, such as __len__, with some arguments.
func (t *translator) demandSpecial(n syntax.Node, object *expr, name string, arguments int) {
	if !t.Checking || object == nil {
		return
	}
	method := t.Member(object, name)
	at := script.Place{Line: t.place(n).Line, Text: name}
	t.Needs(method, at)
	t.Calls(method, make([]script.Argument, arguments), at)
}

// demandSubscript notes the special method that reads, sets or deletes an item.
func (t *translator) demandSubscript(n syntax.Node, object *expr) {
	if key := n.First().Next(); plainString(key) != "" {
		t.Subscripts(object, script.Place{Line: key.Line(), Text: plainString(key)})
	}
	switch around := n.Parent().Kind(); {
	case around == "delete_statement":
		t.demandSpecial(n, object, "__delitem__", 1)
	case around == "assignment" && n.Role() == "left":
		t.demandSpecial(n, object, "__setitem__", 2)
	case around != "pattern_list" && around != "expression_list" && !isTypeName(lastName(n.First())):
		t.demandSpecial(n, object, "__getitem__", 1)
	}
}

// demandDecoration notes that a decorator is called with what it decorates.
func (t *translator) demandDecoration(n syntax.Node, decorator *expr) {
	if lastName(n) != "" {
		t.Calls(decorator, []script.Argument{{Text: "what it decorates"}}, t.place(n))
	}
}

// completeClass adds what follows from a class's whole body: which members it
// requires of others or must have itself, and what its fields make.
func (t *translator) completeClass(n syntax.Node, c *class) {
	var bases []string
	for base := range n.Field("superclasses").Children() {
		if base.Kind() == "subscript" {
			base = base.First()
		}
		bases = append(bases, lastName(base)+lastName(base.Field("value")))
	}
	isProtocol := slices.Contains(bases, "Protocol")
	for _, p := range c.expr.Args {
		if p.Op == script.Static && (slices.Contains(c.abstract, p.Name) || isProtocol && !strings.HasPrefix(p.Name, "_") && !strings.HasSuffix(p.Name, ")")) {
			p.N |= script.Required
		}
	}
	if !isProtocol && c.abstract == nil && !slices.Contains(bases, "ABC") && !slices.Contains(bases, "ABCMeta") {
		for _, base := range c.super.Args {
			t.Implements(c.expr, base.Args[0], t.place(n.Field("name")))
		}
	}
	hasMetaclass := n.Field("superclasses").Child("keyword_argument").Exists()
	if n.Parent().Kind() != "decorated_definition" && !hasMetaclass && c.scope.Own("__new__") == nil && c.scope.Own("__init__") == nil {
		c.expr.N = script.Plain
	}
	t.addFields(n, c, bases)
}

// builtins are the names that every module has.
const builtins = `abs aiter all anext any ascii bin bool breakpoint bytearray bytes callable chr classmethod compile complex
delattr dict dir divmod enumerate eval exec filter float format frozenset getattr globals hasattr hash help hex id input int
isinstance issubclass iter len list locals map max memoryview min next object oct open ord pow print property range repr
reversed round set setattr slice sorted staticmethod str sum super tuple type vars zip BaseExceptionGroup BrokenPipeError
ArithmeticError AssertionError AttributeError BaseException BlockingIOError BufferError BytesWarning ChildProcessError
ConnectionAbortedError ConnectionError ConnectionRefusedError ConnectionResetError DeprecationWarning EOFError Ellipsis
EncodingWarning EnvironmentError Exception ExceptionGroup FileExistsError FileNotFoundError FloatingPointError FutureWarning
GeneratorExit IOError ImportError ImportWarning IndentationError IndexError InterruptedError IsADirectoryError KeyError
KeyboardInterrupt LookupError MemoryError ModuleNotFoundError NameError NotADirectoryError NotImplemented NotImplementedError
OSError OverflowError PendingDeprecationWarning PermissionError ProcessLookupError RecursionError ReferenceError ResourceWarning
RuntimeError RuntimeWarning StopAsyncIteration StopIteration SyntaxError SyntaxWarning SystemError SystemExit TabError TimeoutError
TypeError UnboundLocalError UnicodeDecodeError UnicodeEncodeError UnicodeError UnicodeTranslateError UnicodeWarning UserWarning
ValueError Warning ZeroDivisionError exit quit`
