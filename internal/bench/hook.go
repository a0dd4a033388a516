package main

import (
	"fmt"
	"math"
	"os"
	"path/filepath"
	"strings"
)

func (b *bench) nudge(dir string) job {
	return b.call(dir, "Edit", toolInput{FilePath: filepath.Join(dir, "shop/price.go"), OldString: "250", NewString: "275"}, true, "dependents")
}

func (b *bench) hook() {
	dir := b.team("hook", shop)
	b.grant(dir)
	first := toolInput{FilePath: filepath.Join(dir, "src/plain.ts"), OldString: "10", NewString: "50"}
	blocked := toolInput{FilePath: filepath.Join(dir, ".byleave/config.yaml"), OldString: "infra", NewString: "other"}
	b.compare("unprotected edit", b.rounds, b.edit(dir, "src/plain.ts"), 8)
	b.compare("unprotected edit, the first of its session", b.rounds, b.call(dir, "Edit", first, true, ""), 8)
	b.compare("granted edit, SSH", b.rounds, b.edit(dir, "infra/ssh.tf"), 10)
	b.compare("granted edit, OpenPGP", b.rounds, b.edit(dir, "infra/pgp.tf"), 10)
	b.compare("blocked edit", b.rounds, b.call(dir, "Edit", blocked, false, "blocked"), 0)
	b.compare("nudge, in 300 lines of Go", b.rounds, b.nudge(dir), 15)
	b.compare("shell command that may write", b.rounds, b.call(dir, "Bash", toolInput{Command: "make test"}, false, ""), 0)
}

// keys times edits under entries that protect keys of config files.
func (b *bench) keys() {
	dir := b.team("keys", func(dir string) {
		var config strings.Builder
		for i := range 1000 {
			fmt.Fprintf(&config, "service%d:\n  image: app:%[1]d\n  limits:\n    pool: %[1]d\n    owner: team%[1]d\n", i)
		}
		write(dir, "deploy.yaml", config.String())
	})
	config := string(must(os.ReadFile(filepath.Join(dir, ".byleave/config.yaml"))))
	write(dir, ".byleave/config.yaml", config+"  - symbols: ['deploy.yaml::service7.limits', 'deploy.yaml::*.image']\n")
	b.commit(dir, "Protect keys")
	b.run(dir, "git", "push", "-q", "origin", "HEAD:main")
	free := toolInput{FilePath: filepath.Join(dir, "deploy.yaml"), OldString: "owner: team500\n", NewString: "owner: others\n"}
	b.compare("edit to a file with no protected symbol", b.rounds, b.edit(dir, "src/plain.ts"), 8)
	b.compare("edit to 5,000 lines of YAML with protected keys", b.rounds, b.call(dir, "Edit", free, false, ""), 15)
}

// catalogue writes 200 rules, of which every other is a regex if regexes is set.
func catalogue(dir, level string, regexes bool) {
	words := strings.Fields("legacy unsafe global console debug eval raw sync weak print stub any force temp dump hack mock bare old slow")
	for i := range 200 {
		name := words[i%len(words)] + strings.ToUpper(words[i/len(words)][:1]) + words[i/len(words)][1:]
		detect := fmt.Sprintf("pattern: '%s('", name)
		if regexes && i%2 == 1 {
			detect = fmt.Sprintf(`regex: '\b%s\s*\('`, name)
		}
		write(dir, ".byleave/rules/no-"+name+".md", fmt.Sprintf("---\nlevel: %s\npaths: [src/]\ndetect: {%s}\n---\n# No %s\n%s\n",
			level, detect, name, strings.Repeat("Why it is banned, and what to write instead. ", 5)))
	}
}

func (b *bench) rules() {
	dir := b.team("rules", func(dir string) { shop(dir); catalogue(dir, "block", true) })
	b.compare("edit under 200 rules", b.rounds, b.edit(dir, "src/plain.ts"), 10)
	reading := b.call(dir, "Bash", toolInput{Command: "git status && grep -rn pool src | head"}, false, "")
	b.compare("read-only shell command under 200 rules", b.rounds, reading, 6)

	// Real code breaks a few of these rules, and an advisory one still passes.
	dir = b.team("survey", func(dir string) { catalogue(dir, "advisory", false) })
	size := copySource(filepath.Join(dir, "src"), filepath.Join(b.run(b.dir, "go", "env", "GOROOT"), "src"), math.Inf(1))
	b.run(dir, "git", "add", "-A")
	took := b.medians(5, b.command(dir, "pass", "check", "--all"))[0]
	detail := fmt.Sprintf("%.0f MB of Go's source in %s", size.bytes/1e6, ms(took))
	row("check --all under 200 literal rules, MB/s", detail, size.bytes/1e6/took.Seconds(), atLeast, 100)
}
