package grants_test

import (
	"context"
	"errors"
	"fmt"
	"log"
	"time"

	"github.com/byleave/byleave/grants"
	"github.com/byleave/byleave/internal/sandbox/example"
	"github.com/byleave/byleave/refs"
	"github.com/byleave/byleave/signing"
)

// Ana signs a grant for two hours. It verifies now, and no longer tomorrow.
func Example() {
	clone := example.NewClone() // main's policy has ana's key
	defer clone.Remove()
	ctx := context.Background()
	now := time.Date(2030, 1, 2, 12, 0, 0, 0, time.UTC)
	repo := must(refs.Open(ctx, clone.Dir, refs.Options{Env: clone.Env}))
	defer repo.Close()

	ana := signing.Settings{Format: "ssh", Key: clone.Ana.SigningKey, Env: clone.Env}
	signed := must(grants.Sign(ctx, ana, grants.Statement{
		Policy:  example.PolicyID,
		Target:  "main",
		Branch:  "pool",
		Scope:   []string{"infra/db.tf"},
		Issued:  now,
		Expires: now.Add(2 * time.Hour),
	}))
	if err := grants.Store(repo, "main", now, signed); err != nil {
		log.Fatal(err)
	}

	tip := must(repo.Ref("refs/remotes/origin/main"))
	trust := must(grants.TrustAt(repo, "main", tip, now))
	grantLog := must(grants.Open(repo, "main"))
	defer grantLog.Close()
	for _, entry := range must(grantLog.ForBranch("pool")) {
		grant := must(trust.Verify(entry))
		fmt.Println(grant.Approver(), grant.CoversPath("infra/db.tf"), grant.CoversPath("infra/dns.tf"))
	}

	trust.Now = now.Add(26 * time.Hour)
	_, err := trust.Verify(signed)
	if rejection, ok := errors.AsType[*grants.Rejection](err); ok {
		fmt.Println(rejection.Cause)
	}
	// Output:
	// ana true false
	// expired 24 hours ago
}

func must[T any](v T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return v
}
