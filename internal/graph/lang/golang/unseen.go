package golang

import (
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strings"

	"github.com/byleave/byleave/internal/graph/lang"
)

// checkUnseen finds the faults that the type checker passes over because a value or
// a type nearby is from another repository, as a context.Context is in many a call.
func (in inspector) checkUnseen() {
	for _, top := range in.syntax.Decls {
		in.walk(top, nil)
	}
}

// walk checks the code in a function that has the given results, or outside any.
func (in inspector) walk(root ast.Node, results *types.Tuple) {
	ast.Inspect(root, func(n ast.Node) bool {
		switch n := n.(type) {
		case *ast.FuncDecl:
			if fn, ok := in.info.Defs[n.Name].(*types.Func); ok && n.Body != nil {
				in.walk(n.Body, fn.Signature().Results())
			}
			return false
		case *ast.FuncLit:
			if signature, ok := in.info.TypeOf(n).(*types.Signature); ok {
				in.walk(n.Body, signature.Results())
			}
			return false
		case *ast.CallExpr:
			in.checkCall(n)
		case *ast.ReturnStmt:
			for i := 0; len(n.Results) == results.Len() && i < results.Len(); i++ {
				in.checkValue(n.Results[i], results.At(i).Type())
			}
		case *ast.AssignStmt:
			for i := 0; len(n.Lhs) == len(n.Rhs) && i < len(n.Lhs); i++ {
				in.checkValue(n.Rhs[i], in.info.TypeOf(n.Lhs[i]))
			}
		case *ast.ValueSpec:
			for _, value := range n.Values {
				in.checkValue(value, in.info.TypeOf(n.Type))
			}
		case *ast.CompositeLit:
			for _, element := range n.Elts {
				in.checkElement(element, in.info.TypeOf(n))
			}
		case *ast.KeyValueExpr:
			if field, ok := in.info.Uses[typeName(n.Key)].(*types.Var); ok && field.IsField() {
				in.checkValue(n.Value, field.Type())
			}
		}
		return true
	})
}

func (in inspector) checkCall(call *ast.CallExpr) {
	name := typeName(call.Fun)
	signature, ok := in.info.TypeOf(call.Fun).(*types.Signature)
	if !ok || in.declared(in.info.Uses[name]) == nil || in.info.Types[call.Fun].IsType() || in.mayBeSeveral(call.Args) {
		return
	}
	fixed := signature.Params().Len()
	if signature.Variadic() && !call.Ellipsis.IsValid() {
		fixed--
	}
	switch {
	case len(call.Args) < fixed:
		in.addOnce(call.Rparen, lang.Site{Demand: lang.Fits, Fault: "not enough arguments in call to " + types.ExprString(call.Fun)})
	case len(call.Args) > fixed && fixed == signature.Params().Len():
		in.addOnce(call.Args[fixed].Pos(), lang.Site{Demand: lang.Fits, Fault: "too many arguments in call to " + types.ExprString(call.Fun)})
	case signature.TypeParams() == nil:
		for i, arg := range call.Args[:fixed] {
			in.checkValue(arg, signature.Params().At(i).Type())
			in.checkArgument(arg, signature.Params().At(i).Type(), name.Name)
		}
		for _, arg := range call.Args[fixed:] {
			in.checkElement(arg, signature.Params().At(fixed).Type())
		}
	}
}

// mayBeSeveral reports whether some arguments are one call that may have several results.
func (in inspector) mayBeSeveral(args []ast.Expr) bool {
	if len(args) != 1 {
		return false
	}
	_, isCall := ast.Unparen(args[0]).(*ast.CallExpr)
	_, isTuple := in.info.TypeOf(args[0]).(*types.Tuple)
	return isCall && (isTuple || !isKnown(in.info.TypeOf(args[0])))
}

// isKnown reports whether no part of a type is from another repository.
func isKnown(t types.Type) bool {
	return t != nil && !strings.Contains(t.String()+t.Underlying().String(), "invalid type")
}

// checkArgument compares an argument with a parameter that is not an interface.
func (in inspector) checkArgument(arg ast.Expr, param types.Type, callee string) {
	given := in.info.TypeOf(arg)
	if in.underTest == nil && isKnown(given) && isKnown(param) && !types.IsInterface(param) && !isAssignable(given, param) {
		fault := fmt.Sprintf("cannot use %s as %s value in argument to %s", types.ExprString(arg), in.show(param), callee)
		in.addOnce(arg.Pos(), lang.Site{Demand: lang.Fits, Fault: fault})
	}
}

func isAssignable(given, param types.Type) bool {
	basic, isBasic := given.(*types.Basic)
	wanted, wantsBasic := param.Underlying().(*types.Basic)
	if isBasic && wantsBasic && basic.Info()&types.IsUntyped != 0 && basic.Info()&types.IsNumeric != 0 {
		return wanted.Info()&types.IsNumeric != 0 // it depends on the constant's value
	}
	signature, isFunc := given.(*types.Signature)
	return isFunc && signature.TypeParams() != nil || types.AssignableTo(given, param)
}

// checkValue compares the methods of a value with those of the interface that it is used as.
func (in inspector) checkValue(value ast.Expr, as types.Type) {
	given := in.info.TypeOf(value)
	if given == nil || as == nil || in.info.Types[value].IsNil() {
		return
	}
	in.checkFunction(value, given, as)
	wanted, ok := as.Underlying().(*types.Interface)
	if _, isParam := as.(*types.TypeParam); !ok || isParam {
		return
	}
	for method := range wanted.Methods() {
		found, _, _ := types.LookupFieldOrMethod(given, true, method.Pkg(), method.Name())
		problem := ""
		switch own, isMethod := found.(*types.Func); {
		case isMethod && spelled(own.Type()) != spelled(method.Type()):
			problem = "wrong type for method"
		case found == nil && hasKnownMethods(given):
			problem = "missing method"
		}
		if problem != "" && !in.hasFault(value.Pos()) {
			in.addUnmet(value.Pos(), fmt.Sprintf("%s does not implement %s (%s %s)", in.show(given), in.show(as), problem, method.Name()))
		}
	}
}

// checkElement is checkValue for what goes into a slice, an array or a map.
func (in inspector) checkElement(element ast.Expr, container types.Type) {
	if pair, ok := element.(*ast.KeyValueExpr); ok {
		element = pair.Value
	}
	if container == nil {
		return
	}
	switch container := container.Underlying().(type) {
	case *types.Slice, *types.Array, *types.Map:
		in.checkValue(element, container.(interface{ Elem() types.Type }).Elem())
	}
}

// checkFunction compares a function with the function type that it is used as, by number alone.
func (in inspector) checkFunction(value ast.Expr, given, as types.Type) {
	own, isFunc := given.Underlying().(*types.Signature)
	wanted, wantsFunc := as.Underlying().(*types.Signature)
	if isFunc && wantsFunc && (own.Params().Len() != wanted.Params().Len() || own.Results().Len() != wanted.Results().Len()) {
		fault := types.ExprString(value) + " has other parameters or results than its use needs"
		in.addOnce(value.Pos(), lang.Site{Demand: lang.Fits, Fault: fault, Nearby: identifier().FindAllString(in.show(as), -1)})
	}
}

// hasKnownMethods reports whether t is a named type that embeds nothing foreign.
func hasKnownMethods(t types.Type) bool {
	names := lineage(t)
	return len(names) > 0 && !slices.Contains(names, foreignType)
}

func spelled(t types.Type) string {
	var b strings.Builder
	spell(&b, t)
	return b.String()
}

func (in inspector) show(t types.Type) string {
	return types.TypeString(t, func(p *types.Package) string {
		if p == in.types {
			return ""
		}
		return p.Name()
	})
}

// hasFault reports whether the line at a position has one already.
func (in inspector) hasFault(at token.Pos) bool {
	_, line := in.source.locate(at)
	return slices.ContainsFunc(in.file.sites, func(s lang.Site) bool { return s.Line == line })
}

func (in inspector) addOnce(at token.Pos, site lang.Site) {
	if !in.hasFault(at) {
		in.add(at, site)
	}
}
