package judge_test

import (
	"testing"

	"github.com/byleave/byleave/internal/change"
	"github.com/byleave/byleave/internal/judge"
)

func TestNoOtherTerraformFileActsOnAProtectedBlock(t *testing.T) {
	with := policies(t)
	const (
		block   = "resource \"aws_db_instance\" \"main\" {\n  count = 0\n}\n"
		moved   = "moved {\n  from = aws_db_instance.main\n  to = aws_s3_bucket.main\n}\n"
		other   = "variable \"size\" {}\n"
		address = "::aws_db_instance.main"
	)
	for _, symbol := range []string{"infra/db.tf" + address, "infra/*.tf::aws_db_instance.*"} {
		c := judge.Case{Policy: with("protect: [{symbols: ['" + symbol + "'], changes: [delete]}]")}
		for _, test := range []struct {
			files []*change.File
			want  string
		}{
			{[]*change.File{changed("infra/override.tf", "", block)}, "infra/override.tf" + address},
			{[]*change.File{changed("Infra/a_override.tf.json", "", `{"resource": {"aws_db_instance": {"main": {"count": 0}}}}`)}, "Infra/a_override.tf.json" + address},
			{[]*change.File{changed("infra/override.tf.", "", block)}, "infra/override.tf."},
			{[]*change.File{changed("infra/override.tf::$DATA", "", block)}, "infra/override.tf???DATA"},
			{[]*change.File{changed(`infra\override.tf`, "", block)}, `infra\override.tf` + address},
			{[]*change.File{changed("infra/net.tf", other, other+moved)}, "infra/net.tf" + address},
			{[]*change.File{changed("infra/net.tf", "", other), changed("elsewhere/override.tf", "", block)}, ""},
			{[]*change.File{changed("infra/db.tf", block, ""), changed("infra/main.tf", "", block)}, ""},
			{[]*change.File{changed("infra/db.tf", block, ""), changed("infra/override.tf", "", block)}, "infra/db.tf" + address + " infra/override.tf" + address},
		} {
			if got := needs(t, c, test.files...); got != test.want {
				t.Errorf("under %s, %s needs %q, want %q", symbol, test.files[0].Path, got, test.want)
			}
		}
	}
}
