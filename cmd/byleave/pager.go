package main

import (
	"cmp"
	"os"
	"os/exec"
	"os/signal"
	"slices"
	"strings"

	"golang.org/x/term"

	"github.com/byleave/byleave/internal/checkout"
)

// promptRows is what is left for the question that follows a text.
const promptRows = 2

// page has the user's pager, as git would choose it, show text that is too long for her terminal.
func (a *app) page(c *checkout.Checkout, text string) {
	screen, isFile := a.stderr.(*os.File)
	if !isFile || !isTerminal(screen) || !isTerminal(a.stdin) {
		return
	}
	width, height, _ := term.GetSize(int(screen.Fd())) // a terminal of no known size fits nothing
	get, _ := c.Repo.Config()                          // without it, the environment still names one
	pager := cmp.Or(c.Getenv("GIT_PAGER"), get("core.pager"), c.Getenv("PAGER"), "less")
	if pager == "cat" || rows(text, width)+promptRows <= height {
		return
	}
	cmd := exec.Command("sh", "-c", pager)
	cmd.Env = append(slices.Clip(c.Environ), "LESS="+c.Getenv("LESS")+" -R")
	cmd.Stdin = strings.NewReader(text)
	cmd.Stdout = screen
	cmd.Stderr = screen
	// Ctrl-C is the pager's for as long as it runs.
	interrupts := make(chan os.Signal, 1)
	signal.Notify(interrupts, os.Interrupt)
	defer signal.Stop(interrupts)
	_ = cmd.Run() // the caller shows the text whatever the pager did
}

// rows returns about how many rows text takes on a terminal.
func rows(text string, width int) (n int) {
	for line := range strings.Lines(text) {
		n += 1 + len(line)/max(width, 1)
	}
	return n
}
