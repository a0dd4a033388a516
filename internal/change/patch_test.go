package change

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/byleave/byleave/internal/sandbox"
)

func TestPatchLandsOnlyInItsOwnPlace(t *testing.T) {
	// A bar is a line break. An empty want means that the patch does not fit.
	for _, c := range []struct{ name, before, after, target, want string }{
		{"beside another change", "a|b|c|d|e|", "a|B|c|d|e|", "a|b|c|d|E|", "a|B|c|d|E|"},
		{"without a final break", "a|b|c|d", "a|b|c|D", "A|b|c|d", "A|b|c|D"},
		{"the final break has come since", "a|b|c|d", "a|b|c|D", "a|b|c|d|", ""},
		{"CRLF", "a\r|b\r|c\r|d\r|", "a\r|b\r|c\r|D\r|", "A\r|b\r|c\r|d\r|", "A\r|b\r|c\r|D\r|"},
		{"a neighbour has changed", "a|b|c|", "a|B|c|", "A|b|c|", ""},
		{"the block is there twice", "a|b|c|", "a|B|c|", "a|b|c|a|b|c|", ""},
		{"the target is binary", "a|b|c|d|", "A|b|c|d|", "z|\x00|a|b|c|d|", ""},
		{"a renamed heading", "f {| a| b| c|}|", "f {| a| B| c|}|", "g {| a| b| c|}|", ""},
		{"a renamed section", "[f]|a|b|c|", "[f]|a|B|c|", "[g]|a|b|c|", ""},
		{"a heading above its brace", "f()|{| a| b| c|}|", "f()|{| a| B| c|}|", "g()|{| a| b| c|}|", ""},
		{"a heading of several lines", "f(| x|) {| a| b| c|}|", "f(| x|) {| a| B| c|}|", "g(| x|) {| a| b| c|}|", ""},
		{"a heading above a comment", "def f:|# x| a| b| c|", "def f:|# x| a| B| c|", "def g:|# x| a| b| c|", ""},
		{"a list that is level with its key", "deny:|- a|- c|", "deny:|- a|- b|- c|", "allow:|- a|- c|", ""},
		{"an earlier item of that list", "k:|- x|- y|- a|- c|", "k:|- x|- y|- a|- b|- c|", "k:|- X|- y|- a|- c|", "k:|- X|- y|- a|- b|- c|"},
		{"the block has moved", "dev|a|b|c|prod|z|", "dev|a|B|c|prod|z|", "dev|prod|a|b|c|z|", ""},
		{"only a copy is left", "dev|a|b|c|prod|", "dev|a|B|c|prod|", "dev|a|x|c|prod|a|b|c|", ""},
		{"an earlier function has changed", "e()|{| x|}|f()|{| a| b| c|}|", "e()|{| x|}|f()|{| a| B| c|}|",
			"E()|{| x|}|f()|{| a| b| c|}|", "E()|{| x|}|f()|{| a| B| c|}|"},
	} {
		lines := strings.NewReplacer("|", "\n").Replace
		p, ok := NewPatch(lines(c.before), lines(c.after))
		if !ok {
			t.Fatalf("%s: no patch", c.name)
		}
		if got, fits := p.Apply(lines(c.target)); got != lines(c.want) || fits != (c.want != "") {
			t.Errorf("%s: got %q, want %q", c.name, got, lines(c.want))
		}
	}
}

// A mergeCase is a text, and what a pin and the target have each made of it.
type mergeCase struct{ before, after, target string }

// carry checks what holds for any texts, and returns what the patch makes of the target.
func (c mergeCase) carry(t *testing.T) (result string, fits bool) {
	t.Helper()
	p, ok := NewPatch(c.before, c.after)
	if !ok {
		return "", false
	}
	if own, fits := p.Apply(c.before); !fits || own != c.after {
		t.Fatalf("%q: on its own text, the patch gives %q, %t", c, own, fits)
	}
	if p.AppliedTo(c.before) {
		t.Fatalf("%q: the patch is found in the text that lacks it", c)
	}
	result, fits = p.Apply(c.target)
	if fits && c.before != c.after && !p.AppliedTo(result) {
		t.Fatalf("%q: the patch is not found in its result %q", c, result)
	}
	return result, fits
}

// byGit returns git's merge, and whether it is clean.
func (c mergeCase) byGit(box *sandbox.Box) (string, bool) {
	box.Write("", "before", c.before)
	box.Write("", "after", c.after)
	box.Write("", "target", c.target)
	r := box.Try("", "", "git", "merge-file", "-p", "target", "before", "after")
	return r.Stdout, r.Exit == 0
}

// randomCase edits different blocks on the two sides, and so knows the right merge.
// The blocks have unique headings, and much the same lines under them.
func randomCase(random *rand.Rand) (c mergeCase, right string) {
	body := func() (lines []string) {
		for range random.IntN(5) {
			lines = append(lines, []string{"  a\n", "  b\n", "  c\n", "\n"}[random.IntN(4)])
		}
		return lines
	}
	for i := range 2 + random.IntN(4) {
		block := func(lines []string) string { return fmt.Sprintf("block %d {\n%s}\n", i, strings.Join(lines, "")) }
		old := body()
		from := random.IntN(len(old) + 1)
		edited := block(slices.Concat(old[:from], body(), old[from+random.IntN(len(old)-from+1):]))
		ours := block(old)
		theirs := block(old)
		switch random.IntN(5) {
		case 0, 1:
			ours = edited
		case 2, 3:
			theirs = edited
		default:
			edited = block(old)
		}
		c.before += block(old)
		c.after += ours
		c.target += theirs
		right += edited
	}
	reshape := []func(string) string{
		func(text string) string { return text },
		func(text string) string { return strings.TrimSuffix(text, "\n") },
		strings.NewReplacer("\n", "\r\n").Replace,
	}[random.IntN(3)]
	return mergeCase{before: reshape(c.before), after: reshape(c.after), target: reshape(c.target)}, reshape(right)
}

func TestPatchGivesTheRightMerge(t *testing.T) {
	box := sandbox.New(t)
	random := rand.New(rand.NewPCG(1, 2))
	const cases, forGit = 5000, 100
	fitted := 0
	agreed := 0
	for i := range cases {
		c, right := randomCase(random)
		got, fits := c.carry(t)
		if !fits {
			continue
		}
		fitted++
		if got != right {
			t.Fatalf("%q: got %q, want %q", c, got, right)
		}
		// Where git differs from the right merge, it has picked a similar block.
		if i < forGit {
			if merged, clean := c.byGit(box); clean && merged == got {
				agreed++
			}
		}
	}
	t.Logf("%d of %d patches fit; git gave the same for %d of the first %d", fitted, cases, agreed, forGit)
	if fitted < cases*3/4 || agreed < forGit*3/4 {
		t.Error("that is too few")
	}
}

func FuzzPatch(f *testing.F) {
	f.Add("a\nb\nc\nd\ne\n", "a\nB\nc\nd\ne\n", "a\nb\nc\nd\nE\n")
	f.Add("", "\n", "a")
	f.Add("[s]\n a\r\n\n b", "[s]\n\n b", "x\n[s]\n a\r\n\n b")
	f.Fuzz(func(t *testing.T, before, after, target string) {
		c := mergeCase{before: before, after: after, target: target}
		got, fits := c.carry(t)
		// Only among distinct lines in one order is there no doubt where git should put a hunk.
		if !fits || !c.unambiguous() {
			return
		}
		if merged, clean := c.byGit(sandbox.New(t)); clean && merged != got {
			t.Fatalf("%q: got %q, and git gives %q", c, got, merged)
		}
	})
}

func (c mergeCase) unambiguous() bool {
	before := strings.Split(c.before, "\n")
	return !slices.ContainsFunc([]string{c.before, c.after, c.target}, func(text string) bool {
		lines := strings.Split(text, "\n")
		var kept []int
		for _, l := range lines {
			if at := slices.Index(before, l); at >= 0 {
				kept = append(kept, at)
			}
		}
		return !slices.IsSorted(kept) || len(slices.Compact(slices.Sorted(slices.Values(lines)))) < len(lines)
	})
}
