//go:build cgo

package nominal

import (
	"crypto/sha256"
	"strings"

	"github.com/byleave/byleave/internal/cache"
	"github.com/byleave/byleave/internal/graph/lang"
	"github.com/byleave/byleave/internal/graph/lang/syntax"
)

// A Language is a [lang.Language], given the parts in which languages differ.
type Language struct {
	// Tree parses a file, and Describe tells a Builder what is in it.
	Tree     func(src []byte) (*syntax.Tree, error)
	Describe func(b *Builder, root syntax.Node)
	Rules    *syntax.Rules

	// Library is the source that sketches the standard library. Its type Object
	// has the members of every type, and Foreign those of any but the project's.
	Library string
	// Common lists, between spaces, more names of the library's members. A call
	// of one on a value of unknown type is never taken for the project's own.
	Common string
	// Traits lists, between spaces, those of the library that require at most one
	// method and bring few others, each as Trait.method.
	Traits string

	// Arrange, which is optional, reads the project's manifests and puts the
	// files in their assemblies and modules.
	Arrange func(p lang.Project, files []*File)

	// Modules is set if files are modules, whose imports others can import in
	// turn and which do not see the names of the modules around them.
	Modules bool
	// Arity is set if Box and Box<T> are different types.
	Arity bool
	// Converts is set if a type may declare conversions that need no cast.
	Converts bool
	// Deref names the associated type whose members a type has too, if any.
	Deref string
	// Wrappers are library types around a value, whose methods are all known: those
	// in Library, and WrapperMethods, which are separated by white space.
	Wrappers       []string
	WrapperMethods string
}

// Outline implements [lang.Language].
func (l *Language) Outline(_ string, src []byte) lang.Outline {
	tree, err := l.Tree(src)
	if err != nil {
		return lang.Outline{Broken: true}
	}
	b := l.builder()
	b.Outlining = true
	l.Describe(b, tree.Root())
	return l.Rules.Outline(tree, b.decls)
}

// Parse implements [lang.Language].
func (l *Language) Parse(_ string, src []byte) lang.Unit {
	b, gap := l.read(src)
	header, body := encode(b)
	var facts, surface cache.Encoder
	facts.Text(header)
	facts.Text(body)
	surface.Text(header)
	for _, d := range b.decls {
		surface.Text(d.Name)
		surface.Text(string(d.Kind))
	}
	digest := sha256.Sum256([]byte(surface.String()))
	return lang.Unit{Decls: syntax.Decls(b.decls), Facts: facts.String(), Surface: string(digest[:16]), Gap: gap}
}

func (l *Language) read(src []byte) (b *Builder, gap string) {
	b = l.builder()
	tree, err := l.Tree(src)
	if err != nil {
		return b, err.Error()
	}
	if gap := tree.CrowdedBy("variable_declarator"); gap != "" {
		return b, gap
	}
	l.Describe(b, tree.Root())
	if !tree.Root().HasError() {
		return b, ""
	}
	bodies := map[syntax.Node]bool{}
	for _, d := range b.decls {
		bodies[d.Body] = d.Kind == lang.Function || d.Kind == lang.Method || d.Kind == lang.Field
	}
	return b, tree.Gap(func(err syntax.Node) bool { return contained(err, bodies) })
}

func (l *Language) builder() *Builder {
	if l.Modules {
		return newBuilder(Module)
	}
	return newBuilder(Namespace)
}

// contained reports whether an error is inside a function's body, and leaves no
// doubt about where that ends.
func contained(err syntax.Node, bodies map[syntax.Node]bool) bool {
	if strings.ContainsAny(err.Kind()+err.Text(), `{}"`) || strings.Contains(err.Text(), "/*") {
		return false
	}
	for n := err.Parent(); n.Exists(); n = n.Parent() {
		if bodies[n] {
			return true
		}
	}
	return false
}

// Link implements [lang.Language].
func (l *Language) Link(p lang.Project, dirty []int, emit func(file int, refs []lang.Ref)) {
	if len(dirty) == 0 {
		return
	}
	linker := newLinker(l, p)
	recorder, _ := p.(lang.Recorder)
	for _, i := range dirty {
		f := linker.files[i]
		linker.evaluate(f, func() { emit(i, linker.collect(f)) })
		if recorder != nil {
			recorder.RecordLookups(i, linker.asked)
		}
	}
}
