package ci_test

import (
	"testing"

	"github.com/byleave/byleave/ci"
)

const (
	priced   = "package shop\n\nfunc Price() {}\n"
	repriced = "package shop\n\nfunc Cost() {}\n"
	cart     = "package shop\n\nfunc Cart() { Price() }\n"
)

func TestABreakIsAnAdvisory(t *testing.T) {
	w := simple(t, "shop/price.go", priced, "shop/cart.go", cart)
	w.dev.Offer("fix", "Rename", "shop/price.go", repriced)
	for _, o := range []ci.Options{head, {Target: "main", Subject: ci.Worktree}} {
		f := w.passes(w.dev, o, "shop/price.go::Price breaks 1 reference").Findings[0]
		if f.Level != "advisory" || f.Path != "shop/cart.go" || f.Line != 3 {
			t.Errorf("the finding is %+v", f)
		}
	}
}

func TestARenameOnOneSideAndACallOnTheOther(t *testing.T) {
	for name, sides := range map[string][2][]string{
		"the target renames": {{"shop/price.go", repriced}, {"shop/cart.go", cart}},
		"the change renames": {{"shop/cart.go", cart}, {"shop/price.go", repriced}},
	} {
		t.Run(name, func(t *testing.T) {
			w := simple(t, "shop/price.go", priced)
			w.dev.Offer("fix", "Work", sides[1]...)
			w.moveMain(sides[0]...)
			w.passes(w.dev, head, "shop/cart.go:3: undefined: Price")
		})
	}
}

func TestTheTargetsOwnBreakIsNotTheChanges(t *testing.T) {
	w := simple(t, "shop/price.go", priced, "shop/cart.go", cart)
	w.dev.Offer("fix", "Work", "shop/tax.go", "package shop\n\nfunc Tax() {}\n")
	w.moveMain("shop/price.go", repriced)
	w.passes(w.dev, head, "!Price")
}
