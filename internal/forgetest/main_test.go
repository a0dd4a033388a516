//go:build forge

package forgetest_test

import (
	"os"
	"testing"

	"github.com/byleave/byleave/internal/forgetest"
)

func TestMain(m *testing.M) { os.Exit(forgetest.Main(m)) }

// infraSpec protects infra/, with ana as the approver.
var infraSpec = forgetest.Spec{
	Config:    "protect:\n  - paths: [infra/]\n",
	Files:     map[string]string{"infra/db.tf": "pool = 1\n"},
	Approvers: []string{"ana"},
}
