package refs_test

import (
	"context"
	"fmt"
	"log"

	"github.com/byleave/byleave/internal/sandbox/example"
	"github.com/byleave/byleave/refs"
)

// What would merging this branch do to the remote's main? Nothing is checked out to see.
func Example() {
	clone := example.NewClone()
	defer clone.Remove()
	clone.Write(clone.Dir, "infra/db.tf", "pool = 50\n")
	clone.Commit(clone.Dir, "Raise the pool size")

	repo := must(refs.Open(context.Background(), clone.Dir, refs.Options{Env: clone.Env}))
	defer repo.Close()
	target := must(repo.Fetch("origin", "refs/heads/main"))["refs/heads/main"]
	merged := must(repo.Merge(target, must(repo.Ref("HEAD"))))
	for _, delta := range must(repo.Diff(target, merged)) {
		fmt.Printf("%s: %q becomes %q\n", delta.Path, must(repo.Blob(delta.Before.ID)), must(repo.Blob(delta.After.ID)))
	}
	// Output: infra/db.tf: "pool = 10\n" becomes "pool = 50\n"
}

func must[T any](v T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return v
}
