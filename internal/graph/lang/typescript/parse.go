//go:build cgo

package typescript

import (
	"bytes"
	"path"
	"strings"

	grammars "github.com/tree-sitter/tree-sitter-typescript/bindings/go"

	"github.com/byleave/byleave/internal/graph/lang/syntax"
)

// JavaScript is read as TSX, which takes in nearly all of it, and so there is
// one vocabulary of nodes. Only .ts files have casts that look like tags.
var (
	plainGrammar = syntax.Grammar{Language: grammars.LanguageTypescript}
	jsxGrammar   = syntax.Grammar{Language: grammars.LanguageTSX}
)

// parse returns the better tree of src as it is and as mended for the grammar.
func parse(name string, src []byte) (*syntax.Tree, error) {
	grammar := &jsxGrammar
	first := src
	switch path.Ext(name) {
	case ".ts", ".mts", ".cts":
		// Recovering from an error costs several parses, so the likelier text
		// goes first. Among tags, mending is more likely to do harm.
		grammar = &plainGrammar
		first = mendSignatures(src)
	}
	tree, err := grammar.ParseAs(src, first)
	if err != nil || !tree.Root().HasError() {
		return tree, err
	}
	for _, text := range [][]byte{mend(src), src} {
		if tree.Root().HasError() && !bytes.Equal(text, first) {
			if other, err := grammar.ParseAs(src, text); err == nil && damage(other) < damage(tree) {
				tree = other
			}
		}
	}
	return tree, nil
}

func damage(tree *syntax.Tree) (size int) {
	for err := range tree.Root().Errors() {
		size += 1 + len(err.Text())
	}
	return size
}

// mend overwrites, in a copy of src, what is valid but unknown to the grammar.
// Tokens are still read from src, so a match in a string or comment is harmless.
func mend(src []byte) []byte {
	text := bytes.Clone(mendSignatures(src))
	for _, r := range [...][2]string{
		{"export type *", "export      *"},
		{"<in out ", "<       "},
		{"<out ", "<    "},
		{"<in ", "<   "},
		{"  in out ", "         "},
		{", in out ", ",        "},
		{", out ", ",     "},
	} {
		text = bytes.ReplaceAll(text, []byte(r[0]), []byte(r[1]))
	}
	// An import type becomes a name: f<import('m').T>() is f<import_____.T>().
	for rest := text; ; {
		_, after, found := bytes.Cut(rest, []byte("import("))
		end := bytes.IndexAny(after, ")\n")
		if !found || end < 0 {
			return text
		}
		if next := after[end:]; bytes.HasPrefix(next, []byte(")>")) || len(next) > 2 && next[1] == '.' && 'A' <= next[2] && next[2] <= 'Z' {
			copy(rest[len(rest)-len(after)-1:], bytes.Repeat([]byte("_"), end+2))
		}
		rest = after[end:]
	}
}

// mendSignatures puts a semicolon in the indentation before a generic call
// signature that follows another without one. The grammar would take its type
// parameters for arguments of the type before, and may lose the rest of the file.
func mendSignatures(src []byte) []byte {
	text := src
	copied := false
	offset := 0
	afterType := false
	for line := range bytes.Lines(src) {
		code := bytes.TrimSpace(line)
		if len(code) > 0 && code[0] != '/' && code[0] != '*' {
			if code[0] == '<' && afterType && line[0] != '<' {
				if !copied {
					text = bytes.Clone(src)
					copied = true
				}
				text[offset] = ';'
			}
			afterType = !strings.ContainsRune("{([,;:=|&?", rune(code[len(code)-1])) && !bytes.HasSuffix(code, []byte("=>"))
		}
		offset += len(line)
	}
	return text
}

// harmless reports whether a syntax error is a slip within one declaration.
func harmless(err syntax.Node) bool {
	switch err.Parent().Kind() {
	case "", "program", "export_statement", "class_body", "interface_body":
		return false
	}
	return err.IsSlip()
}
