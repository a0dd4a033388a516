package query

import (
	"io"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/byleave/byleave/internal/checkout"
	"github.com/byleave/byleave/internal/sandbox"
)

const token = `package auth

// Verify checks the signature of a bearer credential.
func Verify(s string) bool { return s != "" }

func Parse(s string) string { return s }
`

const login = `package auth

func Login() bool { return Verify("a") }

func Refresh() bool { return Verify("b") }

func Logout() bool { return Verify("c") }
`

const protectVerify = `version: 1
id: 9f2c41d7a0b35e68
protect:
  - symbols: ["auth/token.go::Verify"]
    reason: Guards every request
`

// A project is a small Go repository with one commit and no policy.
type project struct {
	*sandbox.Box
	t       *testing.T
	root    string
	remarks []string
}

func newProject(t *testing.T) *project {
	t.Parallel()
	p := &project{Box: sandbox.New(t), t: t}
	p.root = p.Init("app")
	p.write("go.mod", "module example.com/app\n")
	p.write("auth/token.go", token)
	p.write("auth/login.go", login)
	p.write("auth/login_test.go", "package auth\n\nfunc TestLogin() { Login() }\n")
	p.write("web/web.go", "package web\n\nimport \"example.com/app/auth\"\n\nfunc Serve() { auth.Login() }\n\nfunc Parse() {}\n")
	p.commit("Start")
	return p
}

func (p *project) write(path, content string)   { p.Write(p.root, path, content) }
func (p *project) commit(message string) string { return p.Commit(p.root, message) }
func (p *project) git(args ...string)           { p.Git(p.root, args...) }

// editToken writes the first version of token.go with replacements.
func (p *project) editToken(oldnew ...string) {
	p.write("auth/token.go", strings.NewReplacer(oldnew...).Replace(token))
}

func (p *project) open(dir ...string) *checkout.Checkout {
	c := must(checkout.Open(p.t.Context(), checkout.Env{Dir: filepath.Join(p.root, filepath.Join(dir...)), Environ: p.Env, Now: time.Now,
		Notify: func(remark string) { p.remarks = append(p.remarks, remark) }}))
	p.t.Cleanup(c.Close)
	return c
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func shown(answer interface{ Show(io.Writer, Style) }) string {
	var b strings.Builder
	answer.Show(&b, Style{})
	return b.String()
}

func contains(t *testing.T, got string, wanted ...string) {
	t.Helper()
	for _, want := range wanted {
		if !strings.Contains(got, want) {
			t.Errorf("%q is missing from:\n%s", want, got)
		}
	}
}

func fails(t *testing.T, err error, wanted ...string) {
	t.Helper()
	if err == nil {
		t.Fatalf("no error; want one with %q", wanted)
	}
	contains(t, err.Error(), wanted...)
}

func TestIndexReportsGapsAndDumpsEdges(t *testing.T) {
	p := newProject(t)
	p.write("web/broken.go", "package web\n\nfunc (\n")
	contains(t, shown(must(Index(p.open()))), "Indexed 5 files", "lower bounds", "web/broken.go: ")
	var dump strings.Builder
	if err := Dump(p.open(), &dump); err != nil {
		t.Fatal(err)
	}
	contains(t, dump.String(), `{"from":"web/web.go::Serve","to":"auth/login.go::Login","kind":"calls","confidence":"confirmed"}`+"\n")
	contains(t, shown(must(Blast(p.open(), "Serve"))), "medium risk", "lower bound")
}

func TestGate(t *testing.T) {
	p := newProject(t)
	v := must(Gate(p.open(), ""))
	if len(v.Symbols) != 1 || v.Symbols[0].Symbol != "auth/token.go::Verify" || v.Symbols[0].Dependents != 4 {
		t.Errorf("symbols = %+v", v.Symbols)
	}
	contains(t, shown(v), "has no policy")
	p.write(".byleave/config.yaml", protectVerify)
	contains(t, shown(must(Gate(p.open(), "Lenient"))), "lenient: 0 of", "The gate nudges")
	p.write(".byleave/config.yaml", protectVerify+"gate: {enabled: false}\n")
	contains(t, shown(must(Gate(p.open(), ""))), "The gate is off; gate.enabled")
	_, err := Gate(p.open(), "harsh")
	fails(t, err, "strict, balanced or lenient")
}
