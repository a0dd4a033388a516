package winpath

import "testing"

var spellings = map[string][]string{
	"C:/repo/db.tf": {
		`C:\repo\db.tf`, `c:/repo\db.tf`, `/c/repo/db.tf`, `/C/repo/db.tf`, `/c:/repo/db.tf`,
		`/cygdrive/c/repo/db.tf`, `/proc/cygdrive/c/repo/db.tf`, `/mnt/c/repo/db.tf`,
		`\\?\c:\repo\db.tf`, `\\.\C:\repo\db.tf`, `\\LOCALHOST\c$\repo\db.tf`, `//127.0.0.1/C$/repo/db.tf`,
		`\\?\UNC\localhost\c$\repo\db.tf`, `C:\repo\db.tf::$data`,
	},
	"D:/":               {`/d`, `/d/`, `/mnt/d`, `d:\`},
	"//server/c/db.tf":  {`\\server\c\db.tf`, `\\?\UNC\server\c\db.tf`},
	"//localhost/c/a":   {`\\localhost\c\a`}, // an ordinary share
	"c/db.tf":           {`c\db.tf`},
	"/dev/null":         {`/dev/null`},
	"/mnt/data/db.tf":   {`/mnt/data/db.tf`},
	"/1/db.tf":          {`/1/db.tf`},
	"C:/Repo/../DB.tf/": {`/c/Repo/../DB.tf/`},
	"":                  {``},
}

func TestNormalize(t *testing.T) {
	for want, paths := range spellings {
		for _, path := range paths {
			if got := Normalize(path); got != want {
				t.Errorf("%s gives %s, want %s", path, got, want)
			}
		}
	}
}

func TestFrom(t *testing.T) {
	for path, want := range map[string]string{
		`\repo\db.tf`:           "D:/repo/db.tf",
		`d:infra\db.tf`:         "infra/db.tf",
		`C:\repo.\..\.\db.tf. `: "C:/repo/.././db.tf",
		`e:db.tf`:               "e:db.tf",
		`d:\db.tf`:              "D:/db.tf",
		`/c/db.tf`:              "C:/db.tf",
		`\\server\a\b`:          "//server/a/b",
		`infra\db.tf`:           "infra/db.tf",
	} {
		if got := From("/d/repo", path); got != want {
			t.Errorf("%s gives %s, want %s", path, got, want)
		}
	}
	if got := From("", `\repo`); got != "/repo" {
		t.Errorf("with no folder, got %s", got)
	}
}

func FuzzFrom(f *testing.F) {
	for _, path := range spellings["C:/repo/db.tf"] {
		f.Add(`C:\repo`, path)
	}
	f.Fuzz(func(t *testing.T, dir, path string) {
		if normal := Normalize(path); HasDrive(normal) && From(dir, path) != From("", path) {
			t.Errorf("%q depends on the folder %q", path, dir)
		}
	})
}
