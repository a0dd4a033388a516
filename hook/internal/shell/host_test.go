package shell

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/byleave/byleave/internal/winpath"
)

func TestWindows(t *testing.T) {
	_, dir := tree(t)
	// The test's folder stands for C:\repo, so that this runs on any system.
	windows := &host{ignoreCase: true, spell: func(path string) string {
		return strings.Replace(winpath.Normalize(path), "C:/repo", filepath.ToSlash(dir), 1)
	}}
	const removed = "remove infra/a.tf"
	for _, c := range [][2]string{
		{`rm /c/repo/infra/a.tf`, removed},
		{`rm /cygdrive/c/repo/infra/a.tf`, removed},
		{`rm /mnt/c/repo/src/../infra/a.tf`, removed},
		{`rm c:/repo/infra/a.tf`, removed},
		{`rm 'C:\repo\infra\a.tf'`, removed},
		{`rm "C:\repo\infra\a.tf"`, removed},
		{`rm infra\\a.tf`, removed},
		{`rm infra\a.tf`, `remove infraa.tf`}, // the shell takes the backslash
		{`cd /C/repo/infra && rm a.tf`, removed},
		{`git -C /c/repo/infra rm a.tf`, removed},
		{`rm /c/repo/infra/*.tf`, removed + `; remove infra/b.tf`},
		{`echo x > /c/repo/f`, `replace f "x\n"`},
		{`cat /c/repo/src/b.ts > f`, `replace f "ts\n"`},
		{`cp 'src\b.ts' /c/repo/infra`, `copy infra/b.ts from src/b.ts`},
		{`cp msg 'new\'`, `copy new/msg from msg`},
		{`rm "$(cygpath -u 'C:\repo\infra\a.tf')"`, removed},
		{`f=$(wslpath -a infra/a.tf); cd src; rm "$f"`, removed},
		{`rm "$(cygpath -f list)"`, ``},
		{`wsl.exe -d Debian -e rm /mnt/c/repo/infra/a.tf`, removed},
		{`wsl --cd /mnt/c/repo/infra rm a.tf`, removed},
		{`winpty RM.EXE infra/a.tf`, removed},
		{`'C:\Program Files\Git\usr\bin\rm.exe' infra/a.tf`, removed},
		{`"/c/Program Files/Git/cmd/git.exe" rm infra/a.tf`, removed},
		{`'tools\bin\rm.exe' infra/a.tf`, ``},
	} {
		e, err := windows.read(c[0], dir, func(string) string { return "" })
		if got := describe(e.Writes, dir); err != nil || got != c[1] {
			t.Errorf("%s: got %q, %v; want %q", c[0], got, err, c[1])
		}
	}
	if e, _ := windows.read(`'.\bin\ByLeave.EXE' grant`, dir, func(string) string { return "" }); !e.Signs {
		t.Error("signing is not seen")
	}
}
