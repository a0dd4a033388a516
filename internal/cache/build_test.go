package cache

import (
	"errors"
	"io/fs"
	"path/filepath"
	"testing"
)

// TestAnotherBuildsFilesAreNotRead runs alone, because it changes the build.
func TestAnotherBuildsFilesAreNotRead(t *testing.T) {
	value := filepath.Join(t.TempDir(), "value")
	table := filepath.Join(t.TempDir(), "table")
	ours := build
	defer func() { build = ours }()
	for _, writer := range []string{Name("another"), "", ours} { // the first release added none
		build = writer
		if err := Store(value, "stamp", "value"); err != nil {
			t.Fatal(err)
		}
		NewTable(table, "stamp", someRows(1))
		build = ours
		if _, ok := Load(value, "stamp"); ok != (writer == ours) {
			t.Errorf("loading what %q stored gave %v", writer, ok)
		}
		opened, err := OpenTable(table)
		if errors.Is(err, fs.ErrNotExist) == (writer == ours) {
			t.Errorf("opening the table of %q gave %v", writer, err)
		}
		if err == nil {
			opened.Close()
		}
	}
}
