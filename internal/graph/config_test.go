package graph

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/byleave/byleave/internal/graph/lang"
)

func buildFiles(t *testing.T, files map[string]string) (*Graph, Report) {
	t.Helper()
	g, report, err := Build(t.Context(), slices.Collect(maps.Keys(files)), func(path string) ([]byte, error) { return []byte(files[path]), nil })
	if err != nil {
		t.Fatal(err)
	}
	return g, report
}

func TestKeysAreNotIndexed(t *testing.T) {
	_, report := buildFiles(t, map[string]string{"package.json": `{"a": 1}`, "a.json": `{"a": 1}`, "a.yml": "a: 1", "Cargo.toml": "a = 1"})
	if report.Files != 0 || report.Parsed != 0 {
		t.Errorf("report = %+v", report)
	}
}

func TestTerraformReferences(t *testing.T) {
	g, report := buildFiles(t, map[string]string{
		"main.tf": `
provider "aws" {}
variable "size" {}
locals { name = "db-${var.size}" }
resource "aws_db" "main" {
  tags { name = [for aws_db in data.aws_zone.all.names : aws_db.other] }
  size = var["size"]
}
resource "aws_db" "other" { subnet = module.net[0].id }
module "net" { source = "./net" }
moved {
  from = aws_db.old
  to   = aws_db.main
}`,
		"more.tf.json":      `{"data": {"aws_zone": {"all": {"filter": [{"a": "${local.name}"}], "depends_on": ["module.net"]}}}}`,
		"net/main.tf":       "variable \"size\" {}\noutput \"id\" { value = var.size }",
		"broken/main.tf":    "resource {",
		".terraform/old.tf": `variable "size" {}`,
	})
	var got []string
	for e := range g.Edges() {
		got = append(got, fmt.Sprintf("%s %s::%s", e.From.Name, e.To.Path, e.To.Name))
	}
	slices.Sort(got)
	want := []string{
		"aws_db.main main.tf::provider.aws",
		"aws_db.main main.tf::var.size",
		"aws_db.main more.tf.json::data.aws_zone.all",
		"aws_db.other main.tf::module.net",
		"aws_db.other main.tf::provider.aws",
		"aws_db.other net/main.tf::output.id",
		"data.aws_zone.all main.tf::local.name",
		"data.aws_zone.all main.tf::module.net",
		"data.aws_zone.all main.tf::provider.aws",
		"local.name main.tf::var.size",
		"module.net net/main.tf::output.id",
		"module.net net/main.tf::var.size",
		"output.id net/main.tf::var.size",
	}
	if !slices.Equal(got, want) {
		t.Errorf("edges:\n%s", strings.Join(got, "\n"))
	}
	if report.Files != 4 || len(report.Gaps) != 1 || report.Gaps[0].Path != "broken/main.tf" {
		t.Errorf("report = %+v", report)
	}
}

func TestTerraformIsNeverHighImpact(t *testing.T) {
	src := "variable \"size\" {}\n"
	for i := range 20 {
		src += fmt.Sprintf("output \"o%d\" { value = var.size }\n", i)
	}
	g, _ := buildFiles(t, map[string]string{"main.tf": src})
	if g.HighImpact(g.Lookup("main.tf", "var.size")[0], lang.Strict) {
		t.Error("the gate would stop at a variable")
	}
}

func TestTerraformFileNamesCount(t *testing.T) {
	context := func(path string) string {
		outline, _ := Outline(path, []byte(`variable "a" {}`))
		return outline.Shapes[0].Context
	}
	for path, same := range map[string]bool{"b.tf": true, "b_override.tf": false, "override.tf": false, ".b.tf": false, "b.TF": false} {
		if (context(path) == context("a.tf")) != same {
			t.Errorf("a block that moves to %s is the same: %v", path, !same)
		}
	}
}

func TestConfigPastItsLimitsIsBroken(t *testing.T) {
	bomb := "a0: &a0 {x: 1}\n"
	merges := "a0: &a0 {x0: 1}\n"
	for i := range 1000 {
		bomb += fmt.Sprintf("a%d: &a%[1]d {x: *a%d, y: *a%[2]d}\n", i+1, i)
		merges += fmt.Sprintf("a%d: &a%[1]d {<<: *a%d, x%[1]d: 1}\n", i+1, i)
	}
	const many = 20_000
	for path, src := range map[string]string{
		"bomb.yml":     bomb,
		"merges.yml":   merges,
		"deep.yml":     strings.Repeat("[", 500) + strings.Repeat("]", 500),
		"deep.json":    strings.Repeat(`["]",/*]*/`, many) + strings.Repeat("]", many),
		"deep.tf.json": `{"locals": {"a": ` + strings.Repeat("[", many) + strings.Repeat("]", many) + "}}",
		"deep.toml":    strings.Repeat("a.", many) + "a = 1",
		"deep.tf":      "a { b = " + strings.Repeat("(", 500) + "1" + strings.Repeat(")", 500) + " }",
		"chain.tf":     "a { b = " + strings.Repeat("!", many) + "c }",
	} {
		if outline, err := Outline(path, []byte(src)); err != nil || !outline.Broken {
			t.Errorf("%s is read (%v)", path, err)
		}
	}
}

func FuzzJSON(f *testing.F) {
	fuzzOutline(f, "a.json", "{ // c\n\"a\": {\"b.c\": [1, {\"d\": \"\\u00e9\"}],}, \"a\": null}")
}

func FuzzYAML(f *testing.F) {
	fuzzOutline(f, "a.yml", "%YAML 1.2\n---\n# c\né: &x {b: ! 1, ? c : !t [d]}\ne:\n  <<: [*x]\n  f: |\n    g\n---\nh: *x\n")
}

func FuzzTOML(f *testing.F) {
	fuzzOutline(f, "a.toml", "# c\na.'b' = [{c = 1}]\n[d.e]\nf = {g = 1979-05-27} # h\n[[i]]\nj = \"\"\"k\"\"\"\n")
}

func FuzzTerraform(f *testing.F) {
	fuzzOutline(f, "a.tf", "# c\nmodule \"a\" {\n source = \"./b\"\n c = {for k, v in var.d : k => \"${v}%{if e}f%{endif}\"}\n}\n"+
		"locals {\n g = <<-E\n h\n E\n}\nmoved { to = i.j[0] }\n")
}

func FuzzTerraformJSON(f *testing.F) {
	fuzzOutline(f, "a.tf.json", `{"module": {"a": {"source": "./b", "c": ["${var.d}"]}}, "locals": {"e": 1}, "moved": [{"to": "f.g[0]"}]}`)
}

// fuzzOutline checks that shapes lie within the file and follow their parents.
func fuzzOutline(f *testing.F, path, seed string) {
	if outline, _ := Outline(path, []byte(seed)); len(outline.Shapes) == 0 {
		f.Fatal("the seed is not read")
	}
	f.Add([]byte(seed))
	f.Fuzz(func(t *testing.T, src []byte) {
		outline, err := Outline(path, src)
		if err != nil {
			t.Fatal(err)
		}
		for i, s := range outline.Shapes {
			if s.Start < 0 || s.End < s.Start || s.End > len(src) || s.Parent >= i || s.Line < 1 || s.EndLine < s.Line {
				t.Errorf("shape %d is %+v", i, s.Decl)
			}
		}
		if language := parser(lang.Of(path)); language != nil {
			language.Parse(path, src)
		}
	})
}

func BenchmarkOutlineYAML(b *testing.B) {
	var src []byte
	for i := range 500 {
		src = fmt.Appendf(src, "job%d:\n  runs-on: linux\n  timeout: 10\n  env:\n    A: 'b'\n    C: d\n  steps:\n    - uses: e/f@v1\n    # g\n    - run: make\n", i)
	}
	b.ReportAllocs()
	for b.Loop() {
		if outline, _ := Outline("a.yml", src); outline.Broken {
			b.Fatal("broken")
		}
	}
}
