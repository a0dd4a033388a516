package hook_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/byleave/byleave/internal/checkout"
	"github.com/byleave/byleave/internal/graph"
	"github.com/byleave/byleave/internal/sandbox/team"
	"github.com/byleave/byleave/internal/session"
)

// A shop is a file in which Price has four callers, and Tax none.
type shop struct {
	path, head, tax, comment, price string
	callerPath, caller              string // formats, given the caller's name
}

var (
	goShop = shop{"shop/price.go", "package shop\n\n", "func Tax(n int) int { return n * 250 / 10 }\n\n",
		"// Price is in cents.\n", "func Price(count int) int {\n\treturn count * 250\n}\n",
		"shop/%s.go", "package shop\n\nfunc %s() int { return Price(1) }\n"}
	tsShop = shop{"shop/price.ts", "", "export function Tax(n: number) { return n * 250 / 10 }\n\n",
		"// Price is in cents.\n", "export function Price(count: number) {\n  return count * 250\n}\n",
		"shop/%s.ts", "import { Price } from './price'\nexport function %s() { return Price(1) }\n"}
	pyShop = shop{"shop/price.py", "", "def Tax(n):\n    return n * 250 / 10\n\n",
		"# Price is in cents.\n", "def Price(count):\n    return count * 250\n",
		"shop/%s.py", "from shop.price import Price\n\ndef %s():\n    return Price(1)\n"}
)

var callers = []string{"Cart", "Invoice", "Quote", "Refund"}

func (sh shop) source() string { return sh.head + sh.tax + sh.comment + sh.price }

func (sh shop) files() files {
	all := files{"go.mod": "module example.com/m\n\ngo 1.22\n", sh.path: sh.source()}
	for _, name := range callers {
		all[fmt.Sprintf(sh.callerPath, name)] = fmt.Sprintf(sh.caller, name)
	}
	return all
}

func beginShop(t *testing.T, sh shop, config string) *chat {
	s := begin(t, team.Spec{Config: config, Files: sh.files()})
	s.Index()
	return s
}

func (s *chat) tryPrice() answer {
	s.t.Helper()
	return s.tryEdit(goShop.path, "count * 250", "count * 275")
}

func TestHighImpactSymbolIsNudged(t *testing.T) {
	t.Parallel()
	for _, sh := range []shop{goShop, tsShop, pyShop} {
		if _, built := graph.LanguageOf(sh.path); !built {
			continue // without cgo, there is only Go
		}
		t.Run(sh.path, func(t *testing.T) {
			s := beginShop(t, sh, "")
			symbol := sh.path + "::Price"
			s.tryEdit(sh.path, "count * 250", "count * 275").refuses(nudged, "body of "+symbol, "4 direct", "shop/Cart.", ": Cart\n")
			s.tryEdit(sh.path, "count * 250", "count * 275").silent()
			s.tryEdit(sh.path, "Price(count", "Price(extra, count").silent()

			s.fresh().tryEdit(sh.path, "Price(count", "Price(extra, count").refuses(nudged, "signature of "+symbol)
			s.fresh().tryEdit(sh.path, sh.comment+sh.price, "").refuses(nudged, "deletion of "+symbol)
			s.fresh().tryBash("rm "+sh.path).refuses(nudged, "deletion of "+symbol)
			s.fresh().tryWrite(sh.path, sh.head+strings.Replace(sh.price, "250", "1", 1)+"\n"+sh.tax).refuses(nudged, "body of "+symbol)
			s.fresh().before(tool{"Edit", object{"file_path": s.Path(sh.path), "old_string": "250", "new_string": "275", "replace_all": true}}).
				refuses(nudged, symbol).omits("Tax")

			s = s.fresh()
			s.tryEdit(sh.path, "in cents", "in whole cents").silent()
			s.tryEdit(sh.path, "count * 250", "count*250").silent()
			s.tryEdit(sh.path, "/ 10", "/ 20").silent()
			s.tryEdit(sh.path, "/ 10", "/ (10").silent() // a slip elsewhere in the file
			s.tryWrite(sh.path, sh.head+sh.price+"\n"+sh.tax).silent()
			s.write(sh.path, sh.head+strings.Repeat(sh.comment+"\n", 30)+sh.tax+sh.price).silent()
			s.tryEdit(sh.path, "count * 250", "count * 275").refuses(nudged, "body of "+symbol)
		})
	}
}

// labelled is a shop in which Price has some text, and a type that all its callers use.
func labelled() shop {
	sh := goShop
	sh.price = "type Cents struct{ n int }\n\nfunc Price(count int) int {\n\tprintln(\"asked for a price\", \"1.0\", Cents{})\n\treturn count * 250\n}\n"
	sh.caller = "package shop\n\nfunc %s(Cents) int { return Price(1) }\n"
	return sh
}

func TestSlightChangeIsAdviceAndKeepsTheNudge(t *testing.T) {
	s := beginShop(t, labelled(), "gate: {sensitivity: strict}\n")
	s.tryEdit(goShop.path, "n int }", "n, tax int }").advises("adds a member to shop/price.go::Cents", "shop/Cart.go:3: Cart")
	s.tryEdit(goShop.path, "asked for", "looked up").advises("changes text in shop/price.go::Price")
	s.tryEdit(goShop.path, "1.0", "1.1").silent()
	s.tryPrice().refuses(nudged, "body of")
	s.fresh().tryEdit(goShop.path, "1.0", "1.1").advises("changes a version")

	s = s.fresh()
	s.tryPrice().refuses(nudged)
	s.tryPrice().silent()
	s.tryEdit(goShop.path, "1.0", "1.1").silent()
}

func TestBodiesCanBeAdvice(t *testing.T) {
	s := beginShop(t, goShop, "gate: {bodies: advisory}\n")
	s.tryPrice().advises("body of shop/price.go::Price", "4 direct")
	s.tryEdit(goShop.path, "Price(count", "Price(extra, count").refuses(nudged, "signature of")
	s.fresh().tryEdit(goShop.path, "package shop", "//go:build linux\n\npackage shop").advises("what surrounds")
	s.fresh().tryEdit(goShop.path, goShop.price, "").refuses(nudged, "deletion of")
}

func TestGateThatBlocksMakesNoExceptions(t *testing.T) {
	s := beginShop(t, labelled(), "gate: {level: block, bodies: advisory, sensitivity: strict}\n")
	s.tryPrice().refuses(blocked)
	s.tryEdit(goShop.path, "asked for", "looked up").refuses(blocked, "body of")
	s.tryEdit(goShop.path, "n int }", "n, tax int }").refuses(blocked)
}

func TestCompilerDirectiveTouchesASymbol(t *testing.T) {
	s := beginShop(t, goShop, "")
	s.tryEdit(goShop.path, "func Price", "//go:noinline\nfunc Price").refuses(nudged)
}

func TestMethodsOfOneNameAreToldApart(t *testing.T) {
	all := files{"go.mod": "module m\n", "m/m.go": "package m\n\ntype A struct{}\ntype B struct{}\n\nfunc (*A) Save() int { return 1 }\nfunc (*B) Save() int { return 2 }\n"}
	for i := range 12 {
		all["m/m.go"] += fmt.Sprintf("func Use%c() { new(A).Save() }\n", 'a'+i)
	}
	s := begin(t, team.Spec{Config: "gate: {sensitivity: strict}\n", Files: all})
	s.Index()
	s.tryEdit("m/m.go", "return 2", "return 3").silent()
	s.tryEdit("m/m.go", "return 1", "return 3").refuses(nudged, "m/m.go::A.Save", "12 direct")
}

func TestAskingBeforehandCounts(t *testing.T) {
	s := beginShop(t, goShop, "")
	ask := func() {
		s.wait(time.Second)
		s.Do(func(c *checkout.Checkout) error {
			session.NoteAsked(c, goShop.path+"::Price")
			return nil
		})
		s.wait(time.Second)
	}
	s.start("startup")
	ask()
	s.tryPrice().silent()
	s.tryEdit(goShop.path, "count * 250", "count * 300").silent()
	s.fresh().tryPrice().refuses(nudged)

	ask()
	s.start("compact")
	s.tryPrice().refuses(nudged)
}

func TestGateCanBeTurnedOffAlone(t *testing.T) {
	s := beginShop(t, goShop, "gate: {enabled: false}\n")
	s.write(goShop.path, goShop.head+goShop.tax).passes()
	s.tryWrite("infra/a.tf", "x").refuses(blocked)
	s.stop().refuses("shop/price.go::Price", "shop/Cart.go:3")
}

func TestGateThatBlocks(t *testing.T) {
	s := beginShop(t, goShop, "gate: {level: block}\n")
	s.Write(".byleave/config.yaml", team.Header+"gate: {enabled: false}\n")
	s.tryPrice().refuses(blocked)
	s.tryEdit(goShop.path, "/ 10", "/ 20").silent()
	s.team.Approver("ana").Grant(team.Grant{Task: s.runPrinted(s.tryPrice().refuses(blocked, "4 direct", "declare shop/price.go::Price"))})
	s.Sync()
	s.tryPrice().silent()
}

func TestProtectedSymbol(t *testing.T) {
	s := begin(t, team.Spec{Config: "protect: [{symbols: ['shop/price.go::Price'], reason: Money}]\n", Files: goShop.files()})
	s.tryPrice().refuses(blocked, "body of shop/price.go::Price", "(Money)", "declare shop/price.go::Price")
	s.tryEdit(goShop.path, "func Price", "func Cost").refuses(blocked, "deletion")
	s.tryBash("git mv shop/price.go shop/cost.go").refuses(blocked, "deletion")
	s.tryEdit(goShop.path, "/ 10 }", "/ 10").refuses(blocked, "syntax error")
	s.tryEdit(goShop.path, "in cents", "in whole cents").silent()
	s.tryEdit(goShop.path, "text that is not there", "return 1").silent() // the tool will say so
	s.bash("sed -i.scratch 's,/ 10,/ 20,' shop/price.go").silent()
	s.bash("sed -i.scratch 's/count . 250/count/' shop/price.go").advises("CI will reject", "shop/price.go::Price")

	s.Obtain([]string{"shop/price.go::Price"}, "ana")
	s.tryEdit(goShop.path, "return count", "return 2 * count").silent()
	s.stop().silent()
}

func TestSymbolGrantOnAProtectedFile(t *testing.T) {
	s := begin(t, team.Spec{Config: "protect: [{paths: [shop/]}]\n", Files: goShop.files()})
	s.Obtain([]string{"shop/price.go::Price"}, "ana")
	s.tryPrice().silent()
	for _, edit := range [][2]string{{"/ 10", "/ 20"}, {"package shop\n", "package shop\n\nimport _ \"embed\"\n"}, {"250\n}\n", "250\n}\n\nfunc init() {}\n"}} {
		s.tryEdit(goShop.path, edit[0], edit[1]).refuses(blocked, "covers only some of its symbols", "declare shop/price.go ")
	}
}
