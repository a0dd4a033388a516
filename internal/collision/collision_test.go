package collision_test

import (
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/byleave/byleave/internal/checkout"
	"github.com/byleave/byleave/internal/collision"
	"github.com/byleave/byleave/internal/graph"
	"github.com/byleave/byleave/internal/sandbox/team"
)

type files = map[string]string

const (
	price = "package shop\n\nfunc Price(n int) int {\n\tbase := 250\n\tprintln(1)\n\tprintln(2)\n\tprintln(3)\n\treturn n * base\n}\n\n" +
		"type Item struct {\n\tName string\n\n\t// It is sold.\n\tSold bool\n}\n\nfunc Tax() int { return 20 }\n"
	cart  = "package shop\n\nfunc Cart() int { return Price(1) }\n"
	quote = "package shop\n\nfunc Quote() int {\n\treturn Price(2)\n}\n"
)

// A tree is a work tree of a test's team.
type tree struct {
	*team.Clone
	t    *testing.T
	team *team.Team
}

// begin returns two work trees of one clone, on the branches a and b.
func begin(t *testing.T, more files) (a, b tree) {
	t.Parallel()
	all := files{"go.mod": "module m\n\ngo 1.22\n", "shop/price.go": price, "shop/cart.go": cart, "NOTES.md": "one\n"}
	maps.Copy(all, more)
	tm := team.New(t, team.Spec{Files: all})
	a = tree{Clone: tm.Clone("a"), t: t, team: tm}
	a.Git("switch", "-qc", "a")
	return a, a.sibling("b", "origin/main")
}

func (w tree) sibling(branch, from string) tree {
	dir := filepath.Join(filepath.Dir(w.Dir), branch)
	w.Git("worktree", "add", "-q", "--no-track", "-b", branch, dir, from)
	return tree{Clone: w.team.At(dir), t: w.t, team: w.team}
}

func (w tree) replace(path, from, to string) {
	w.t.Helper()
	if !strings.Contains(w.Read(path), from) {
		w.t.Fatalf("%s lacks %q", path, from)
	}
	w.Write(path, strings.ReplaceAll(w.Read(path), from, to))
}

func (w tree) renamePrice() {
	w.replace("shop/price.go", "Price", "Cost")
	w.replace("shop/cart.go", "Price", "Cost")
}

func (w tree) find(limit time.Duration) (r collision.Report) {
	w.t.Helper()
	w.Do(func(c *checkout.Checkout) (err error) {
		r, err = collision.Find(c, limit)
		return err
	})
	return r
}

// expect checks the collisions, each written "KIND WITH [their ]PATH:LINE NAME".
func (w tree) expect(want ...string) collision.Report {
	w.t.Helper()
	r := w.find(time.Hour)
	var got []string
	for _, c := range r.Collisions {
		_, name, _ := strings.Cut(c.Symbol, "::")
		whose := map[bool]string{true: "their "}[c.Theirs]
		got = append(got, strings.TrimSpace(fmt.Sprintf("%s %s %s%s:%d %s", c.Kind, c.With, whose, c.Path, c.Line, name)))
	}
	if fmt.Sprint(got) != fmt.Sprint(want) || len(r.Incomplete) > 0 {
		w.t.Errorf("in %s: got %q, want %q; incomplete: %q", filepath.Base(w.Dir), got, want, r.Incomplete)
	}
	return r
}

func (w tree) expectNeighbours(want ...string) {
	w.t.Helper()
	var got []string
	for _, n := range w.find(time.Hour).Neighbours {
		got = append(got, n.Name)
	}
	if fmt.Sprint(got) != fmt.Sprint(want) {
		w.t.Errorf("neighbours %q, want %q", got, want)
	}
}

func TestRenameMeetsANewCall(t *testing.T) {
	a, b := begin(t, nil)
	a.expect()
	b.Write("shop/quote.go", quote)
	a.replace("shop/price.go", "Price", "Cost") // its own Cart is broken too, which is its own affair
	a.expect("break b their shop/quote.go:4 Price")
	b.expect("break a shop/quote.go:4 Price")

	a.Commit("Rename")
	b.Commit("Quote")
	b.expect("break a shop/quote.go:4 Price")
	b.replace("shop/quote.go", "Price(2)", "2")
	a.expect()
}

func TestBreakInAFileThatBothChange(t *testing.T) {
	a, b := begin(t, nil)
	a.renamePrice()
	a.replace("shop/price.go", "package shop\n", "// Package shop sells.\n// It does no more.\npackage shop\n")
	b.Write("shop/price.go", strings.ReplaceAll(price+"\nfunc Twice() int { return Price(2) }\n", "\n", "\r\n"))
	a.expect("break b their shop/price.go:20 Price")
	b.expect("break a shop/price.go:20 Price")

	a.Write("shop/price.go", a.Read("shop/price.go")+"\nfunc Half() {}\n")
	b.expect("break a shop/price.go:20 Price", "conflict a shop/price.go:20 Twice")
}

func TestBreakWithinASymbolThatConflicts(t *testing.T) {
	a, b := begin(t, nil)
	a.replace("shop/price.go", "Price(n int)", "Price(n, tax int)")
	b.replace("shop/price.go", "Price(n int)", "Price()")
	b.replace("shop/price.go", "n * base", "base")
	b.replace("shop/price.go", "println(2)", "println(Price(), Tax())")
	a.replace("shop/price.go", "Tax() int", "Tax(n int) int")
	b.expect("break a shop/price.go:6 Tax", "conflict a shop/price.go:3 Price", "same-symbol a shop/price.go:3 Price")
}

func TestLocalNameInAConflictIsNoBreak(t *testing.T) {
	a, b := begin(t, nil)
	a.replace("shop/price.go", "base", "cents")
	a.replace("shop/price.go", "Tax() int", "Tax() int64")
	b.replace("shop/price.go", "n * base", "n*base + int(Tax())")
	b.expect("conflict a shop/price.go:8 Price", "same-symbol a shop/price.go:3 Price")
}

func TestConflictOverASymbolHidesNoBreakElsewhere(t *testing.T) {
	a, b := begin(t, nil)
	a.replace("shop/price.go", "Price(n int)", "Price(n, tax int)")
	b.replace("shop/price.go", "250", "275")
	b.Write("shop/quote.go", quote)
	b.expect("break a shop/quote.go:4 Price", "conflict a shop/price.go:3 Price", "same-symbol a shop/price.go:3 Price")
}

func TestUnfinishedMergeOfTheTargetIsNoWork(t *testing.T) {
	a, b := begin(t, nil)
	b.Change("Begin", "b", "b\n")
	a.team.Push(files{"NOTES.md": "two\n"})
	b.Git("fetch", "-q")
	b.Git("merge", "-q", "--no-commit", "origin/main")
	a.Write("NOTES.md", "mine\n")
	a.expect()
}

func TestBreaksInEachLanguage(t *testing.T) {
	for _, test := range []struct {
		name             string
		path, source     string
		from, to         string
		userPath, user   string
		symbol           string
		line             int
		before, manifest string
	}{
		{
			name: "Go interface", path: "shop/i.go", source: "package shop\n\ntype Seller interface{ Sell() }\n\nfunc Hire(Seller) {}\n",
			from: "Sell()", to: "Sell(); Rest()", symbol: "Seller", line: 7,
			userPath: "shop/u.go", user: "package shop\n\ntype clerk struct{}\n\nfunc (clerk) Sell() {}\n\nfunc init() { Hire(clerk{}) }\n",
		}, {
			name: "TypeScript", path: "p.ts", source: "export function price(n: number) { return n }\n",
			from: "n: number", to: "n: number, tax: number", symbol: "price", line: 2,
			userPath: "u.ts", before: "import { price as p } from './p'\n",
			user: "import { price as p } from './p'\nexport const x = p(1)\n",
		}, {
			name: "JavaScript export", path: "p.js", source: "function price(n) { return n }\nexport { price }\n",
			from: "export { price }\n", to: "export {}\n", symbol: "price", line: 1,
			userPath: "u.js", user: "import { price } from './p.js'\n",
		}, {
			name: "Python", path: "p.py", source: "def price(n):\n    return n\n",
			from: "(n)", to: "(n, tax)", symbol: "price", line: 4,
			userPath: "u.py", user: "from p import price\n\ndef use():\n    return price(1)\n",
		}, {
			name: "Java", path: "P.java", source: "class P { static int price(int n) { return n; } }\n",
			from: "price", to: "cost", symbol: "P.price", line: 2,
			userPath: "U.java", user: "class U {\n  int use() { return P.price(1); }\n}\n",
		}, {
			name: "C#", path: "P.cs", source: "class P { public static int Price(int n) { return n; } }\n",
			from: "int n", to: "int n, int tax", symbol: "P.Price", line: 2,
			userPath: "U.cs", user: "class U {\n  int Use() { return P.Price(1); }\n}\n",
		}, {
			name: "Rust", path: "src/p.rs", source: "pub struct Item { pub n: u8 }\n",
			from: "u8", to: "u8, pub tax: u8", symbol: "Item", line: 2, manifest: "[package]\nname = \"m\"\n",
			userPath: "src/lib.rs", before: "mod p;\n", user: "mod p;\nfn make() -> p::Item { p::Item { n: 1 } }\n",
		},
	} {
		if _, built := graph.LanguageOf(test.path); !built {
			continue
		}
		t.Run(test.name, func(t *testing.T) {
			a, b := begin(t, files{test.path: test.source, test.userPath: test.before, "Cargo.toml": test.manifest})
			a.replace(test.path, test.from, test.to)
			b.Write(test.userPath, test.user)
			place := fmt.Sprintf("%s:%d %s", test.userPath, test.line, test.symbol)
			a.expect("break b their " + place)
			b.expect("break a " + place)
		})
	}
}

func TestSameSymbolAndConflict(t *testing.T) {
	a, b := begin(t, nil)
	a.replace("shop/price.go", "250", "275")
	b.replace("shop/price.go", "return 20", "return 21")
	a.replace("shop/price.go", "Name string\n", "ID int\n\tName string\n")
	b.replace("shop/price.go", "Sold bool\n", "Sold bool\n\tSize int\n")
	a.expect()
	b.replace("shop/price.go", "250", "275")
	a.expect()
	b.replace("shop/price.go", "n * base", "base * n")
	a.expect("same-symbol b shop/price.go:3 Price")
	b.replace("shop/price.go", "275", "300")
	a.expect("conflict b shop/price.go:4 Price", "same-symbol b shop/price.go:3 Price")
}

func TestKeysOfAConfigFile(t *testing.T) {
	a, b := begin(t, files{"c.yaml": "deps:\n  one: 1\n  two: 2\n  three: 3\n"})
	a.replace("c.yaml", "  one", "  zero: 0\n  one")
	b.replace("c.yaml", "three: 3\n", "three: 3\n  four: 4\n")
	a.expect()
	a.replace("c.yaml", "two: 2", "two: 5")
	b.replace("c.yaml", "two: 2", "two: 6")
	a.expect("conflict b c.yaml:4 deps.two", "same-symbol b c.yaml:4 deps.two")
}

func TestOneNameAddedTwiceToAPackage(t *testing.T) {
	a, b := begin(t, nil)
	a.Write("shop/a.go", "package shop\n\nfunc init() {}\nfunc round() {}\n")
	b.Write("shop/b.go", "package shop\n\nfunc init() {}\nfunc round() {}\n")
	b.Write("other/b.go", "package other\n\nfunc round() {}\n")
	a.expect("same-symbol b shop/a.go:4 round")
}

func TestConflictsOfWholeFiles(t *testing.T) {
	a, b := begin(t, files{"logo": "\x00a", "gone": "x\n", "both-gone": "y\n", "LOG": "1\n", ".gitattributes": "LOG merge=union\n"})
	for w, mark := range map[tree]string{a: "a", b: "b"} {
		w.Write("logo", "\x00\x01"+mark)
		w.Write("new", mark+"\n")
		w.Write("alike", "same\n")
		w.Write("LOG", "1\n"+mark+"\n")
		w.Git("rm", "-q", "both-gone")
	}
	a.Git("rm", "-q", "gone")
	b.Write("gone", "z\n")
	a.expect("conflict b gone:0", "conflict b logo:0", "conflict b new:1")
}

func TestMovedFileIsFollowed(t *testing.T) {
	a, b := begin(t, nil)
	a.Git("mv", "shop/price.go", "shop/cost.go")
	b.Write("shop/price.go", price+"\nfunc Twice() int { return Price(2) }\n")
	a.expect()
	a.replace("shop/cost.go", "Price", "Cost")
	a.expect("break b their shop/price.go:20 Price")
	b.expect("break a shop/price.go:20 Price")
	b.Git("mv", "shop/price.go", "shop/worth.go")
	b.Write("shop/worth.go", price)
	a.expect("conflict b shop/cost.go:0")
}

func TestWhatTheTargetGainedIsNobodysWork(t *testing.T) {
	a, _ := begin(t, nil)
	a.replace("shop/price.go", "250", "275")
	a.Write("shop/quote.go", quote)
	renamed := strings.NewReplacer("Price", "Cost", "250", "1")
	a.team.Push(files{"shop/price.go": renamed.Replace(price), "shop/cart.go": renamed.Replace(cart)})
	a.Git("fetch", "-q")
	later := a.sibling("later", "origin/main")
	later.replace("shop/price.go", "return 20", "return 21")
	a.expect()
	later.expect()
}

func TestBuildingOnWhatHasLandedIsNoCollision(t *testing.T) {
	a, _ := begin(t, nil)
	raised := strings.Replace(price, "250", "275", 1)
	a.Write("shop/price.go", raised+"\nfunc Half() {}\n")
	a.team.Push(files{"shop/price.go": raised})
	a.Git("fetch", "-q")
	later := a.sibling("later", "origin/main")
	later.replace("shop/price.go", "275", "300")
	a.expect()
	later.expect()
}

func TestStackedBranches(t *testing.T) {
	a, _ := begin(t, nil)
	a.replace("shop/price.go", "250", "275")
	a.Commit("Raise")
	upper := a.sibling("upper", "a")
	upper.replace("shop/price.go", "275", "300")
	upper.Commit("Raise again")
	a.expect()
	upper.expect()

	a.replace("shop/price.go", "275", "280")
	a.expect("conflict upper shop/price.go:4 Price", "same-symbol upper shop/price.go:3 Price")
	a.Git("commit", "-qa", "--amend", "--no-edit")
	a.expect()
	upper.expect()
}

func TestCommitsOfOneSecondAreNotStacked(t *testing.T) {
	a, b := begin(t, nil)
	for w, amount := range map[tree]string{a: "1", b: "2"} {
		w.Write("NOTES.md", amount+"\n")
		w.Git("commit", "-qam", "Work", "--date=2020-01-01T00:00:00Z")
	}
	a.expect("conflict b NOTES.md:1")
}

func TestFetchedBranches(t *testing.T) {
	a, b := begin(t, nil)
	other := a.team.Clone("other")
	other.Offer("quote", "Quote", "shop/quote.go", quote)
	other.Git("switch", "-q", "--orphan", "pages")
	other.Change("Pages", "shop/price.go", "none\n")
	other.Git("push", "-q", "origin", "pages")
	b.Change("Note", "NOTES.md", "two\n")
	b.Git("push", "-q", "origin", "b")
	b.Change("Note again", "NOTES.md", "three\n")
	a.replace("shop/price.go", "250", "1")
	a.Commit("Lower")
	a.Git("push", "-q", "origin", "a")
	a.Git("push", "-qu", "origin", "a:elsewhere")
	a.Git("reset", "-q", "--hard", "origin/main")
	a.replace("shop/price.go", "250", "2")
	a.renamePrice()
	a.Git("fetch", "-q")
	a.expect("break origin/quote their shop/quote.go:4 Price")
	a.expectNeighbours("b", "origin/quote")
	a.team.Advance(15 * 24 * time.Hour)
	a.expectNeighbours("b")
}

func TestLandedWorkIsNoNeighbour(t *testing.T) {
	for _, style := range []team.Style{team.Merge, team.Squash, team.Rebase} {
		t.Run(string(style), func(t *testing.T) {
			a, b := begin(t, nil)
			b.Change("Note", "NOTES.md", "two\n")
			b.Change("Raise", "shop/price.go", strings.Replace(price, "250", "275", 1))
			b.Git("push", "-q", "origin", "b", "b:copy")
			a.team.Push(files{"shop/price.go": strings.Replace(price, "return 20", "return 21", 1)})
			a.team.Land(style, "b", "Land it")
			a.team.Push(files{"NOTES.md": "three\n", "shop/price.go": price})
			a.Git("fetch", "-q")
			a.Write("NOTES.md", "mine\n")
			a.expectNeighbours()
			b.expect()

			b.Change("Go on", "more", "x\n")
			if r := a.expect(); len(r.Neighbours) != 1 || r.Neighbours[0].Files != 1 {
				t.Errorf("neighbours: %+v", r.Neighbours)
			}
		})
	}
}

func TestLandingThatWasEditedOnTheWay(t *testing.T) {
	a, _ := begin(t, nil)
	other := a.team.Clone("other")
	other.Offer("note", "Note\n\nByleave-Task: 4be1c0de", "NOTES.md", "two\n")
	a.team.Advance(time.Minute)
	a.team.Main.Change("Note (#1)\n\nByleave-Task: 4be1c0de", "NOTES.md", "Two.\n")
	a.team.Main.Git("push", "-q", "origin", "main")
	a.Git("fetch", "-q")
	a.expectNeighbours()
}

func TestBranchForAnotherTargetIsNoNeighbour(t *testing.T) {
	a, _ := begin(t, files{".byleave/config.yaml": team.Header + "targets: ['release/*']\n"})
	other := a.team.Clone("other")
	other.Offer("release/1", "Release", "NOTES.md", "released\n")
	other.Change("Fix", "NOTES.md", "fixed\n")
	other.Git("push", "-q", "origin", "HEAD:refs/heads/fix")
	other.Offer("note", "Note", "NOTES.md", "two\n")
	a.Git("fetch", "-q")
	a.expectNeighbours("origin/note")
}

// fingerprint describes every file below some folders.
func fingerprint(t *testing.T, dirs ...string) string {
	var b strings.Builder
	for _, dir := range dirs {
		err := filepath.Walk(dir, func(path string, info fs.FileInfo, err error) error {
			if err == nil {
				fmt.Fprintln(&b, path, info.Size(), info.ModTime().UnixNano())
			}
			return err
		})
		if err != nil {
			t.Fatal(err)
		}
	}
	return b.String()
}

func TestNeighbourIsOnlyRead(t *testing.T) {
	a, b := begin(t, nil)
	ran := filepath.Join(t.TempDir(), "ran")
	b.Git("config", "extensions.worktreeConfig", "true")
	for _, key := range []string{"filter.a=b.clean", "filter.long.process", "core.fsmonitor"} {
		b.Git("config", "--worktree", key, "touch "+ran+"; false")
	}
	b.Git("config", "--worktree", "filter.long.required", "true")
	b.Write(".gitattributes", "*.md filter=a=b\n*.mod filter=long\n")
	b.Write("shop/quote.go", quote)
	// Files that are as they were, but for their times, make git want to refresh the index.
	for _, path := range []string{"NOTES.md", "go.mod", "shop/cart.go"} {
		if err := os.Chtimes(b.Path(path), time.Time{}, time.Now().Add(-time.Hour)); err != nil {
			t.Fatal(err)
		}
	}
	a.renamePrice()
	places := []string{b.Dir, a.Path(".git/worktrees")}
	before := fingerprint(t, places...)
	a.expect("break b their shop/quote.go:4 Price")
	if after := fingerprint(t, places...); after != before {
		t.Errorf("the neighbour was\n%s\nand is\n%s", before, after)
	}
	if _, err := os.Stat(ran); err == nil {
		t.Error("a command of the neighbour's was run")
	}
}

func TestWorkTreesInOddStates(t *testing.T) {
	a, b := begin(t, nil)
	gone := a.sibling("gone", "origin/main")
	gone.Change("Note", "NOTES.md", "two\n")
	if err := os.RemoveAll(gone.Dir); err != nil {
		t.Fatal(err)
	}
	a.sibling("unborn", "origin/main").Git("switch", "-q", "--orphan", "nothing")
	a.sibling("damaged", "origin/main")
	a.Write(".git/worktrees/damaged/index", "junk")
	b.Git("switch", "-q", "--detach")
	b.Write("NOTES.md", "three\n")
	a.Write("NOTES.md", "mine\n")
	r := a.find(time.Hour)
	if len(r.Collisions) != 1 || r.Collisions[0].With != b.Dir || len(r.Incomplete) != 1 || !strings.Contains(r.Incomplete[0], "damaged") {
		t.Errorf("%+v", r)
	}
}

func TestWorkTreesWithinAnother(t *testing.T) {
	a, b := begin(t, nil)
	a.Git("worktree", "add", "-q", "-b", "inner", "trees/inner")
	a.Git("worktree", "add", "-q", "--lock", "-b", "gone", "trees/gone")
	if err := os.RemoveAll(a.Path("trees/gone")); err != nil {
		t.Fatal(err)
	}
	b.expectNeighbours()
	a.Write("NOTES.md", "outer\n")
	a.Write("trees/inner/NOTES.md", "inner\n")
	b.expectNeighbours("a", "inner")
	a.expect("conflict inner NOTES.md:1")
}

func TestLimitsAreSaid(t *testing.T) {
	a, b := begin(t, nil)
	says := func(r collision.Report, want string) {
		t.Helper()
		if !strings.Contains(strings.Join(r.Incomplete, "\n"), want) {
			t.Errorf("%q lacks %q", r.Incomplete, want)
		}
	}
	says(a.find(0), "b: the limit of 0 seconds")
	a.Do(func(c *checkout.Checkout) error {
		a.Git("config", "byleave.timeout", "9") // so that git must be asked for its settings, with no time left
		r, err := collision.Find(c, 0)
		says(r, "b: the limit of 0 seconds")
		return err
	})
	for i := range collision.MaxFiles + 2 {
		b.Write(fmt.Sprint("junk/", i), "x")
	}
	tree := a.Git("rev-parse", "HEAD^{tree}")
	for i := range collision.MaxNeighbours + 2 {
		a.Git("update-ref", fmt.Sprint("refs/remotes/origin/many", i), a.Git("commit-tree", "-p", "HEAD", "-m", fmt.Sprint(i), tree))
	}
	r := a.find(time.Hour)
	says(r, "2 files that the work tree")
	says(r, "3 neighbours past the limit")
}
