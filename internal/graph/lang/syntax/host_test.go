//go:build cgo

package syntax

import (
	"strings"
	"sync"
	"testing"

	sitter "github.com/tree-sitter/go-tree-sitter"
	python "github.com/tree-sitter/tree-sitter-python/bindings/go"
)

var hostSource = strings.Repeat("def f(x):\n    return [x, 'y']\n", 200)

// hostParse parses as a program does that uses the binding for its own ends.
func hostParse(t *testing.T) *sitter.Tree {
	parser := sitter.NewParser()
	defer parser.Close()
	if err := parser.SetLanguage(sitter.NewLanguage(python.Language())); err != nil {
		t.Error(err)
	}
	return parser.Parse([]byte(hostSource), nil)
}

func TestHostKeepsItsTrees(t *testing.T) {
	sitter.SetAllocator(nil, nil, nil, nil) // as before our first parse
	held := hostParse(t)
	defer held.Close()
	want := held.RootNode().ToSexp()

	var wg sync.WaitGroup
	for range 4 {
		wg.Go(func() {
			for range 5 {
				if _, err := grammar.Parse([]byte(hostSource)); err != nil {
					t.Error(err)
				}
				tree := hostParse(t)
				if tree.RootNode().ToSexp() != want {
					t.Error("the host's new tree differs")
				}
				tree.Close()
			}
		})
	}
	wg.Wait()
	if held.RootNode().ToSexp() != want {
		t.Error("the host's old tree changed")
	}
}

func TestHostSetsItsAllocatorLater(t *testing.T) {
	want := parse(t, hostSource).Root().String()
	sitter.SetAllocator(nil, nil, nil, nil)
	if parse(t, hostSource).Root().String() != want {
		t.Error("the parse differs")
	}
}
