package ci_test

import (
	"context"
	"fmt"
	"log"

	"github.com/byleave/byleave/ci"
	"github.com/byleave/byleave/internal/sandbox/example"
)

// A change to a protected file, with no grant, is a verdict and not an error.
func ExampleCheck() {
	clone := example.NewClone() // main protects infra/
	defer clone.Remove()
	clone.Write(clone.Dir, "infra/db.tf", "pool = 50\n")
	clone.Commit(clone.Dir, "Raise the pool size")

	report, err := ci.Check(context.Background(), ci.Options{Dir: clone.Dir, Environ: clone.Env, Target: "main"})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println("may merge:", report.OK)
	for _, finding := range report.Findings {
		fmt.Println(finding.Level, finding.Path)
	}
	// Output:
	// may merge: false
	// block infra/db.tf
}
