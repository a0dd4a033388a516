package golang

import (
	"cmp"
	"go/ast"
	"go/token"
	"go/types"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/byleave/byleave/internal/graph/lang"
)

// Check implements [lang.Checker]. The type checker's errors are the faults. It is
// silent wherever a value comes from another repository, so [inspector] adds what
// can be told there all the same.
func (Language) Check(p lang.Project, suspects lang.Suspects, emit func(file int, sites []lang.Site)) {
	l := newLinker(p)
	l.checking = true
	l.words = suspects.Words
	l.visit = (*checked).inspect
	l.each(suspects.Files, func(f *file) { emit(f.index, append(f.sites, f.repeats()...)) })
}

// dropInnocent takes the bodies out of the functions that have none of the words.
func dropInnocent(s source, words lang.Vocabulary) {
	for _, top := range s.Decls {
		if fn, ok := top.(*ast.FuncDecl); ok && fn.Body != nil && !words.In(s.text[s.offset(fn.Pos()):s.offset(max(fn.Pos(), fn.End()))]) {
			fn.Body = nil
		}
	}
}

// An inspector finds the faults in one checked file.
type inspector struct {
	*checked
	tree
	info *types.Info
}

func (c *checked) inspect(t tree, info *types.Info) {
	in := inspector{checked: c, tree: t, info: info}
	earlier := len(t.file.sites)
	for _, err := range c.errors {
		if err.Pos >= t.syntax.FileStart && err.Pos <= t.syntax.FileEnd && in.counts(err) {
			in.addError(err)
		}
	}
	in.checkImports()
	in.checkUnseen()
	if c.again {
		// The package need not compile for every platform, so only what differs between them counts.
		kept := slices.DeleteFunc(t.file.sites[earlier:], func(s lang.Site) bool { return !slices.ContainsFunc(s.Involves, c.isChangedTwin) })
		t.file.sites = t.file.sites[:earlier+len(kept)]
	}
}

// checkImports notes whether each import that leads into the project finds a package there.
func (in inspector) checkImports() {
	for _, spec := range in.syntax.Imports {
		importPath := strings.Trim(spec.Path.Value, "\"`")
		site := lang.Site{Demand: lang.Resolves, Name: importPath, Confidence: lang.Likely}
		_, site.Line = in.source.locate(spec.Path.Pos())
		switch found := in.linker.resolve(in.folder, importPath); {
		case found != nil:
			site.Target.Path = found.dir
		case len(in.linker.candidates(in.folder, importPath)) > 0:
			site.Fault = "there is no package " + importPath
		default:
			continue
		}
		in.file.sites = append(in.file.sites, site)
	}
}

// counts reports whether an error may be a break.
func (in inspector) counts(err types.Error) bool {
	has := func(phrases ...string) bool {
		return slices.ContainsFunc(phrases, func(phrase string) bool { return strings.Contains(err.Msg, phrase) })
	}
	switch {
	case err.Soft && !has("does not satisfy"), strings.HasPrefix(err.Msg, "\t"):
		return false
	case has("could not import", "redeclared", "already declared", "missing return", "function body", "must have a body", "invalid type"):
		return false
	}
	// An external test has its own copy of the package, whose types no third package takes.
	return in.underTest == nil || !has("cannot use", "mismatched types", "wrong type") || has("missing method", "untyped")
}

// missingName matches the errors for a name that does not resolve. Its groups are
// a package-level name, or a member.
var missingName = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^(?:undefined: (?:[\pL\pN_]+\.)?|name )([\pL\pN_]+)|` +
		`(?:has no field or method|unknown field|refer to unexported (?:field|method)) ([\pL\pN_]+)`)
})

var identifier = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`[\pL_][\pL\pN_]*`) })

func (in inspector) addError(err types.Error) {
	message, _, _ := strings.Cut(err.Msg, "\n")
	switch name := missingName().FindStringSubmatch(message); {
	case name != nil && name[1] != "":
		unbound := message == "undefined: "+name[1] && !in.hasDotImport()
		in.add(err.Pos, lang.Site{Demand: lang.Resolves, Name: name[1], Fault: message, Involves: []string{name[1]}, Unbound: unbound})
	case name != nil:
		in.addMissingMember(err.Pos, name[2], message)
	case strings.Contains(message, "missing method") && slices.Contains(lineage(in.operandAt(err.Pos)), foreignType):
	case strings.Contains(message, "does not implement"), strings.Contains(message, "does not satisfy"):
		in.addUnmet(err.Pos, message)
	default:
		in.add(err.Pos, lang.Site{Demand: lang.Fits, Fault: message, Nearby: identifier().FindAllString(message, -1)})
	}
}

func (in inspector) hasDotImport() bool {
	return slices.ContainsFunc(in.syntax.Imports, func(spec *ast.ImportSpec) bool { return spec.Name != nil && spec.Name.Name == "." })
}

// addMissingMember takes a selector or a key that names nothing in sight.
func (in inspector) addMissingMember(at token.Pos, name, message string) {
	site := lang.Site{Demand: lang.Resolves, Name: name, Fault: message}
	owners := lineage(in.operandAt(at))
	mayInherit := slices.Contains(owners, foreignType)
	if mayInherit && !in.linker.words.In([]byte(name)) {
		return // no member of that name has changed
	}
	for _, owner := range slices.Concat(owners, identifier().FindAllString(message, -1)) {
		site.Involves = append(site.Involves, owner+"."+name)
	}
	if mayInherit {
		site.Confidence = lang.Likely
	} else {
		site.Involves = append(site.Involves, "."+name)
	}
	in.add(at, site)
}

// operandAt returns the type of the value that an error is about: the one whose
// member is selected there, or else the largest that starts there.
func (in inspector) operandAt(at token.Pos) types.Type {
	for _, n := range in.enclosing(at) {
		if selector, ok := n.(*ast.SelectorExpr); ok && selector.Sel.Pos() == at {
			return in.info.TypeOf(selector.X)
		}
		if e, ok := n.(ast.Expr); ok && e.Pos() == at && in.info.TypeOf(e) != nil {
			return in.info.TypeOf(e)
		}
	}
	return nil
}

// foreignType stands in a lineage for a type from another repository.
const foreignType = "?"

// lineage returns the names of a type and of all that it embeds.
func lineage(t types.Type) (names []string) {
	seen := map[types.Type]bool{nil: true}
	for queue := []types.Type{t}; len(queue) > 0; queue = queue[1:] {
		t := types.Unalias(queue[0])
		if seen[t] {
			continue
		}
		seen[t] = true
		if named, ok := t.(*types.Named); ok {
			names = append(names, named.Obj().Name())
		}
		switch under := t.Underlying().(type) {
		case *types.Basic:
			if under.Kind() == types.Invalid {
				names = append(names, foreignType)
			}
		case *types.Pointer:
			queue = append(queue, under.Elem())
		case *types.Interface:
			queue = slices.AppendSeq(queue, under.EmbeddedTypes())
		case *types.Struct:
			for field := range under.Fields() {
				if field.Embedded() {
					queue = append(queue, field.Type())
				}
			}
		}
	}
	return names
}

// addUnmet takes a message that ends with the method that is at fault.
func (in inspector) addUnmet(at token.Pos, message string) {
	if i := strings.LastIndex(message, ": "); i >= 0 {
		message = message[i+len(": "):]
	}
	site := lang.Site{Demand: lang.Meets, Fault: message}
	words := identifier().FindAllString(message, -1)
	for _, owner := range words {
		site.Involves = append(site.Involves, owner+"."+words[len(words)-1])
	}
	site.Involves = slices.Concat(site.Involves, []string{"." + words[len(words)-1]}, words)
	in.add(at, site)
}

// add completes a fault with its place and with the declarations that are used there.
func (in inspector) add(at token.Pos, site lang.Site) {
	site.Confidence = cmp.Or(site.Confidence, lang.Confirmed)
	_, site.Line = in.source.locate(at)
	around := in.enclosing(at)
	if len(around) == 0 {
		return
	}
	statement := around[0]
	for _, n := range around {
		switch n.(type) {
		case ast.Stmt, ast.Spec, *ast.Field:
			statement = n
		}
	}
	if site.Demand != lang.Resolves {
		for _, n := range slices.Backward(around[slices.Index(around, statement):]) {
			site.Involves = append(site.Involves, in.subject(n)...)
		}
		site.Involves = append(site.Involves, in.used(statement)...)
	}
	site.Nearby = slices.Concat(in.used(statement), site.Nearby, in.used(around[0]))
	in.file.sites = append(in.file.sites, site)
}

// enclosing returns the nodes around a position, from its top-level declaration inwards.
func (in inspector) enclosing(at token.Pos) (path []ast.Node) {
	for _, top := range in.syntax.Decls {
		ast.Inspect(top, func(n ast.Node) bool {
			inside := n != nil && n.Pos() <= at && at < n.End()
			if inside {
				path = append(path, n)
			}
			return inside
		})
	}
	return path
}

// subject returns the declaration that gives a call, a literal or a key its type.
func (in inspector) subject(n ast.Node) []string {
	switch n := n.(type) {
	case *ast.CallExpr:
		return in.declared(in.info.Uses[typeName(n.Fun)])
	case *ast.KeyValueExpr:
		return in.declared(in.info.Uses[typeName(n.Key)])
	case *ast.CompositeLit:
		if named, ok := types.Unalias(in.info.TypeOf(n)).(*types.Named); ok {
			return in.declared(named.Obj())
		}
	}
	return nil
}

// used returns the names of the declarations that a node uses.
func (in inspector) used(n ast.Node) (names []string) {
	for inner := range ast.Preorder(n) {
		if id, ok := inner.(*ast.Ident); ok {
			names = append(names, in.declared(in.info.Uses[id])...)
		}
	}
	return names
}

// declared returns the name of obj, if it is one of the project's declarations.
func (in inspector) declared(obj types.Object) []string {
	if obj != nil && obj.Pkg() != nil {
		if t, ok := in.target(obj); ok {
			return []string{t.symbol().name}
		}
	}
	return nil
}
