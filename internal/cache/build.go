package cache

import (
	"fmt"
	"io/fs"
	"os"

	"github.com/byleave/byleave/internal/version"
)

// ErrOtherBuild reports a file that another build wrote, which is as good as none.
var ErrOtherBuild = fmt.Errorf("another build of byleave wrote it: %w", fs.ErrNotExist)

// build is worked out as the program starts, because an upgrade may replace its
// file while it runs.
var build = nameBuild()

// Build returns a [Name] for this build of the program. Another
// build may derive or encode data differently, so what one cached is of no use to
// the next. [Store] and [NewTable] add it to every stamp.
func Build() string { return build }

// nameBuild goes by the executable's size and time, which tell development
// builds and test binaries apart for the price of one stat. The version is for
// packagers who give every file the same time.
func nameBuild() string {
	path, _ := os.Executable() // Stat fails then too
	info, err := os.Stat(path)
	if err != nil {
		return Name(version.String(), path)
	}
	return Name(version.String(), fmt.Sprint(info.Size(), info.ModTime().UnixNano()))
}
