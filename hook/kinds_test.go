package hook_test

import (
	"testing"

	"github.com/byleave/byleave/internal/sandbox/team"
)

func TestTheKindOfAnEditIsThatOfTheWholeChange(t *testing.T) {
	const header, test = "package p\n", "\nfunc TestA() {}\n"
	s := begin(t, team.Spec{
		Config: "protect: [{paths: [db/], symbols: ['*_test.go::Test*'], changes: [modify, delete]}]\n",
		Files:  files{"db/1.sql": "a\n", "a_test.go": header + test},
	})
	s.tryEdit("db/1.sql", "a", "b").refuses(blocked, "db/1.sql is protected against")
	s.tryWrite("db/1.SQL", "b\n").refuses(blocked)
	s.write("db/2.sql", "a\n").silent()
	s.tryEdit("db/2.sql", "a", "b").silent()

	s.tryBash("rm a_test.go").refuses(blocked, "deletion of a_test.go::TestA")
	s.write("b_test.go", header+test).silent()
	s.tryBash("rm a_test.go").silent()
}

func TestDeletingAFileRemovesItsLines(t *testing.T) {
	s := begin(t, team.Spec{
		Rules: map[string]string{"keep": "---\nlevel: block\ndetect: {pattern: 'it(', lines: removed}\n---\n"},
		Files: files{"a.test.ts": "it('adds', run)\n"},
	})
	s.tryBash("rm a.test.ts").refuses(blocked, "Removing a.test.ts:1 breaks the rule keep")
}
