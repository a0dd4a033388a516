package unseen

import (
	"slices"
	"strings"

	"github.com/byleave/byleave/internal/graph"
	"github.com/byleave/byleave/internal/graph/lang"
)

// Implied reports whether a symbol is a method that code calls without naming it, by an
// operator, a statement or a conversion to text. No search by name finds such a caller.
func Implied(s graph.Symbol) bool {
	if s.Test || !strings.Contains(s.Name, ".") {
		return false
	}
	name := lang.LastName(s.Name)
	isAny := func(names ...string) bool { return slices.Contains(names, name) }
	switch lang.Of(s.Path) {
	case "go":
		return s.Kind == lang.Method && isAny("String", "Error", "Format", "GoString")
	case "typescript":
		return isAny("toString", "toJSON", "valueOf", "then") || strings.Contains(s.Name, ".[Symbol.")
	case "python":
		return strings.HasPrefix(name, "__") && strings.HasSuffix(name, "__") && name != "__init__"
	case "java":
		return isAny("toString", "equals", "hashCode", "compareTo", "iterator", "close")
	case "csharp":
		operator := strings.HasPrefix(name, "operator") || strings.HasPrefix(name, "~")
		return operator || isAny("ToString", "Equals", "GetHashCode", "CompareTo") ||
			isAny("GetEnumerator", "GetAwaiter", "Deconstruct", "Dispose", "DisposeAsync")
	case "rust":
		return s.Kind == lang.Method && isAny("drop", "from", "try_from", "fmt", "eq", "partial_cmp", "cmp", "hash", "index", "index_mut")
	}
	return false
}
