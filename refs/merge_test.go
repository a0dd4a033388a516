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
		m.Write(m.seed, ".gitattributes", "* merge=mine\n")
		m.Write(m.seed, "src/.gitattributes", "")
		base := m.Commit(m.seed, "base")
		m.Write(m.seed, "src/a.txt", "target "+driver)
		target := m.Commit(m.seed, "target")
		m.Git(m.seed, "checkout", "-q", base)
		m.Write(m.seed, "src/a.txt", "change "+driver)
		m.Write(m.seed, ".gitattributes", attributes)
		m.Write(m.seed, "src/.gitattributes", attributes)
		_, err := m.open(m.seed).Merge(refs.ID(target), refs.ID(m.Commit(m.seed, "change")))
		errorHas(t, err, "merge conflict with its target (src/a.txt)")
	}
	same(t, "the driver ran", fileExists(filepath.Join(m.Dir, "ran")), false)

	head := m.Git(m.seed, "rev-parse", "HEAD")
	unrelated := m.Git(m.seed, "commit-tree", "-m", "root", "HEAD^{tree}")
	_, err := m.open(m.seed).Merge(refs.ID(head), refs.ID(unrelated))
	errorHas(t, err, "unrelated histories")
}

func TestMergeHeedsTheTargetsAttributes(t *testing.T) {
	t.Parallel()
	const file = "docs/news/CHANGELOG"
	for name, c := range map[string]struct {
		attributes map[string]string
		ours       string
		conflict   bool
	}{
		"at the root": {attributes: map[string]string{".gitattributes": "CHANGELOG merge=union\n"}, ours: "1\n\n\n2\nours\n"},
		"in a folder": {attributes: map[string]string{"docs/.gitattributes": "news/* merge=union\n"}, ours: "1\n\n\n2\nours\n"},
		"overruled": {
			attributes: map[string]string{".gitattributes": "* merge=union\n", "docs/news/.gitattributes": "* merge=text\n"},
			ours:       "1\n\n\n2\nours\n",
			conflict:   true,
		},
		"binary": {attributes: map[string]string{".gitattributes": "CHANGELOG binary\n"}, ours: "ours\n\n\n2\n", conflict: true},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			m := newTeam(t)
			m.Write(m.seed, file, "1\n\n\n2\n")
			m.Commit(m.seed, "base")
			m.Git(m.seed, "checkout", "-q", "-b", "change")
			m.Write(m.seed, file, "1\n\n\n2\ntheirs\n")
			head := m.Commit(m.seed, "change")
			m.Git(m.seed, "checkout", "-q", "main")
			for path, text := range c.attributes {
				m.Write(m.seed, path, text)
			}
			m.Write(m.seed, file, c.ours)
			target := m.Commit(m.seed, "target")

			tree, err := m.open(m.seed).Merge(refs.ID(target), refs.ID(head))
			same(t, "git has a conflict", m.Try(m.seed, "", "git", "merge", "--no-edit", "change").Exit != 0, c.conflict)
			if c.conflict {
				errorHas(t, err, "merge conflict")
				return
			}
			noError(t, err)
			same(t, "tree", string(tree), m.Git(m.seed, "rev-parse", "HEAD^{tree}"))
		})
	}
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
