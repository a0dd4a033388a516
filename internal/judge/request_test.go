package judge_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/byleave/byleave/internal/judge"
	"github.com/byleave/byleave/internal/scope"
)

func TestWhichDeclarationsNeedAGrant(t *testing.T) {
	c := judge.Forecast{
		Policy: policies(t)(`protect:
  - {symbols: ["**/*_test.go::Test*"], changes: [delete]}
  - symbols: ["auth/*.go::Token.*", "lib/x/a.go::F"]
  - {paths: [migrations/], changes: [modify, delete]}
  - {paths: [plugins/], changes: [add]}
  - paths: ["src/**/*.sql"]
  - {symbols: ["infra/db.tf::aws_db_instance.main"], changes: [delete]}
`),
		Paths: func() ([]string, error) {
			return []string{"auth/token.go", "cart/a.go", "cart/a_test.go", "migrations/1.rb", "plugins/a.rb", "src/a.go", "src/module"}, nil
		},
		IsLink: func(path string) (bool, error) { return path == "src/module", nil },
	}
	protected := strings.Fields(`cart/ cart/a_test.go cart/a_test.go::TestA cart/*.go::*A Cart/a_test.go
		auth/token.go::Token auth/new.go::Token.Verify Auth/token.go::Token.Verify **/token.go::T* Lib/x/a.go lib
		migrations/ migrations/1.rb migrations/1.RB plugins/ plugins/b.rb src/module infra/override.tf infra/new.tf::aws_db_instance.main`)
	free := strings.Fields(`cart/a.go cart/b_test.go cart/a_test.go::helper auth/token.go::Other* migrations/2.rb plugins/a.rb src/a.go
		infra/new.tf infra/new.tf::var.size`)
	for _, written := range slices.Concat(protected, free) {
		it, err := scope.Parse(written)
		if err != nil {
			t.Fatal(err)
		}
		if r, err := c.Request(it, nil); err != nil || r.Protected != slices.Contains(protected, written) {
			t.Errorf("%s: got %+v, %v", written, r, err)
		}
	}
}
