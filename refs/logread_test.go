package refs_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/byleave/byleave/refs"
)

// A long log is read by several processes.
func TestLongLog(t *testing.T) {
	t.Parallel()
	m := newTeam(t)
	c := m.open(m.seed)
	records := make([]string, 2501)
	for i := range records {
		records[i] = fmt.Sprint(i)
	}
	c.add("board", records...)
	read := func() []refs.Batch {
		list, _, err := c.ReadLog(c.tip("board"), "")
		noError(t, err)
		for i, record := range records {
			same(t, "record", string(list[i][record]), record)
		}
		return list
	}
	same(t, "batches", len(read()), len(records))

	commit := func(blob string) {
		tree := strings.TrimSpace(m.Try(m.seed, "100644 blob "+blob+"\tlast\n", "git", "mktree", "--missing").Stdout)
		m.Git(m.seed, "update-ref", "refs/byleave/board", m.Git(m.seed, "commit-tree", "-m", "by hand", "-p", "refs/byleave/board", tree))
	}
	m.Write(m.seed, "huge", strings.Repeat(" ", refs.MaxRecord+1))
	commit(m.Git(m.seed, "hash-object", "-w", "huge"))
	content, listed := read()[len(records)]["last"]
	same(t, "a huge file is listed without content", listed && content == nil, true)

	commit(strings.Repeat("1", 40))
	_, _, err := c.ReadLog(c.tip("board"), "")
	errorHas(t, err, "missing")
}
