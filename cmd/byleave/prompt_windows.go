package main

import (
	"os"

	"golang.org/x/sys/windows"
)

// discardTyped empties a console's input.
func discardTyped(terminal *os.File) error {
	return windows.FlushConsoleInputBuffer(windows.Handle(terminal.Fd()))
}
