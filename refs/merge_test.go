package refs_test

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/byleave/byleave/refs"
)

func TestMergeHeedsNoDriver(t *testing.T) {
	t.Parallel()
	m := newTeam(t)
	for _, driver := range []string{"union", "mine"} {
		attributes := "* merge=" + driver + "\n"
		m.Git(m.seed, "config", "--global", "merge.mine.driver", "touch '"+m.Dir+"/ran'")
		m.Git(m.seed, "config", "--global", "merge.default", driver)
		m.Write(m.Home, ".config/git/attributes", attributes)
		m.Write(m.seed, ".git/info/attributes", attributes)
		m.Write(m.seed, ".gitattributes", attributes)
		base := m.Commit(m.seed, "base")
		m.Write(m.seed, "src/a.txt", "target "+driver)
		target := m.Commit(m.seed, "target")
		m.Git(m.seed, "checkout", "-q", base)
		m.Write(m.seed, "src/a.txt", "change "+driver)
		_, err := m.open(m.seed).Merge(refs.ID(target), refs.ID(m.Commit(m.seed, "change")))
		errorHas(t, err, "merge conflict with its target (src/a.txt)")
	}
	same(t, "the driver ran", fileExists(filepath.Join(m.Dir, "ran")), false)

	head := m.Git(m.seed, "rev-parse", "HEAD")
	unrelated := m.Git(m.seed, "commit-tree", "-m", "root", "HEAD^{tree}")
	_, err := m.open(m.seed).Merge(refs.ID(head), refs.ID(unrelated))
	errorHas(t, err, "unrelated histories")
}

func TestEveryKindOfChangeLands(t *testing.T) {
	t.Parallel()
	m := newTeam(t)
	commit := func(entries ...string) refs.ID {
		for _, e := range entries {
			m.Git(m.seed, "update-index", "--add", "--cacheinfo", e)
		}
		m.Git(m.seed, "commit", "-q", "--allow-empty", "-m", "step")
		return refs.ID(m.Git(m.seed, "rev-parse", "HEAD"))
	}
	m.Write(m.seed, ".gitmodules", "[submodule \"sub\"]\npath = sub\nurl = ./sub\nignore = all\n")
	m.Git(m.seed, "add", ".gitmodules")
	blob := string(refs.BlobID([]byte("one\n")))
	base := commit("100644,"+blob+",mode", "100644,"+blob+",link", "160000,"+strings.Repeat("1", 40)+",sub")
	m.Git(m.seed, "mv", "src/a.txt", "src/b\n.txt")
	head := commit("100755,"+blob+",mode", "120000,"+blob+",link", "160000,"+strings.Repeat("2", 40)+",sub")
	m.Git(m.seed, "reset", "-q", string(base))
	target := commit("100644," + blob + ",elsewhere")
	m.Git(m.seed, "config", "diff.ignoreSubmodules", "all")
	m.Git(m.seed, "config", "submodule.sub.ignore", "all")
	m.Git(m.seed, "config", "diff.renames", "copies")

	c := m.open(m.seed)
	tree, err := c.Merge(target, head)
	noError(t, err)
	deltas, err := c.Diff(target, tree)
	noError(t, err)
	var got strings.Builder
	for _, d := range deltas {
		fmt.Fprintf(&got, "%q %s>%s\n", d.Path, d.Before.Mode, d.After.Mode)
	}
	same(t, "changes", got.String(), `"link" 100644>120000
"mode" 100644>100755
"src/a.txt" 100644>
"src/b\n.txt" >100644
"sub" 160000>160000
`)
}
