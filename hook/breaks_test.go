package hook_test

import (
	"fmt"
	"strings"
	"testing"
)

// beginBreaking starts a session in which no edit is nudged.
func beginBreaking(t *testing.T) *chat {
	return beginShop(t, goShop, "gate: {sensitivity: lenient}\n")
}

func (s *chat) replace(path, old, replacement string) answer {
	s.t.Helper()
	return s.write(path, strings.Replace(s.Read(path), old, replacement, 1))
}

func TestARenameIsNamedAfterTheEditAndAtStop(t *testing.T) {
	s := beginBreaking(t)
	s.replace(goShop.path, "func Price", "func Cost").advises("shop/price.go::Price breaks 4 references", "shop/Cart.go:3: undefined: Price")
	s.replace(goShop.path, "func Cost", "func Amount").silent()
	s.Index() // as any query does
	s.stop().refuses("shop/price.go::Price breaks 4 references", "shop/Cart.go:3", "shop/Refund.go:3")
	s.stop().silent()
}

func TestStopNamesOnlyWhatIsStillBroken(t *testing.T) {
	s := beginBreaking(t)
	s.replace(goShop.path, "count int", "count, extra int").advises("not enough arguments")
	s.replace("shop/Cart.go", "(1)", "(1, 0)").silent()
	s.replace("shop/Quote.go", "(1)", "(2)").silent()
	s.stop().refuses("breaks 3 references", "shop/Quote.go:3").omits("Cart")
}

func TestACompleteChangeIsNotSentBack(t *testing.T) {
	s := beginBreaking(t)
	for _, name := range callers {
		s.replace(fmt.Sprintf(goShop.callerPath, name), "(1)", "(1, 0)").silent()
	}
	s.replace(goShop.path, "count int", "count, extra int").silent()
	s.stop().silent()
}

func TestABreakOfTheBranchsOwnFunctionIsNamed(t *testing.T) {
	s := beginBreaking(t)
	s.write("shop/discount.go", "package shop\n\nfunc Discount() {}\n")
	s.write("shop/sale.go", "package shop\n\nfunc Sale() { Discount() }\n")
	s.Commit("Add a discount")
	s = s.fresh()
	s.replace("shop/discount.go", "Discount", "Rebate").advises("shop/sale.go:3")
	s.stop().refuses("shop/sale.go:3")
}
