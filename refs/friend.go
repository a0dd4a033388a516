package refs

import (
	"github.com/byleave/byleave/internal/friend"
	"github.com/byleave/byleave/internal/gitcmd"
)

func init() {
	friend.Runner = func(repo any) *gitcmd.Runner { return repo.(*Repo).git }
	friend.IsCommit = func(repo any, id string) bool { return id != "" && repo.(*Repo).checkCommits(ID(id)) == nil }
	friend.CheckTrees = func(repo any, before, after string) error { return repo.(*Repo).checkTrees(ID(before), ID(after)) }
	friend.SkimLog = func(repo any, tip, suffix string) ([]map[string][]byte, error) {
		batches, _, err := repo.(*Repo).readLog(ID(tip), "", suffix)
		files := make([]map[string][]byte, len(batches))
		for i, batch := range batches {
			files[i] = batch
		}
		return files, err
	}
}
