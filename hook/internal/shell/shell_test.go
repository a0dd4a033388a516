package shell

import (
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"github.com/byleave/byleave/internal/sandbox"
)

const diff = "diff --git a/infra/a.tf b/infra/a.tf\n--- a/infra/a.tf\n+++ b/infra/a.tf\n@@ -1 +1 @@\n-a\n+new\n"

func tree(t testing.TB) (*sandbox.Box, string) {
	b := sandbox.New(t)
	for path, content := range map[string]string{
		"infra/a.tf": "a\n", "infra/b.tf": "b\n", "infra/.hidden.tf": "", "src/b.ts": "ts\n",
		"fix.diff": diff, "msg": "From a file\n", ".git/HEAD": "",
	} {
		b.Write("", path, content)
	}
	return b, b.Dir
}

func read(t *testing.T, command, dir string) Effects {
	t.Helper()
	e, err := Read(command, dir, func(name string) string { return map[string]string{"HOME": dir + "/home"}[name] })
	if err != nil {
		t.Fatalf("%s: %v", command, err)
	}
	return e
}

func describe(writes []Write, dir string) string {
	var all []string
	for _, w := range writes {
		s := strings.Fields("replace append modify touch remove copy link chmod")[w.Op] + " " + filepath.ToSlash(w.Path)
		if w.From != "" {
			s += " from " + filepath.ToSlash(w.From)
		}
		if w.Text != nil {
			s += fmt.Sprintf(" %q", w.Text)
		}
		all = append(all, strings.ReplaceAll(s, filepath.ToSlash(dir)+"/", ""))
	}
	return strings.Join(all, "; ")
}

var writeTests = [][2]string{
	// Redirects and the text that flows through them.
	{`echo x > infra/a.tf`, `replace infra/a.tf "x\n"`},
	{`echo -n a "b  c" >> f`, `append f "a b  c"`},
	{`echo -e 'a\tb' >| f`, `replace f "a\tb\n"`},
	{`printf '%s=%d\n' a 1 b 2 > f`, `replace f "a=1\nb=2\n"`},
	{`printf 'a%5sb' x > f`, `modify f "a"`},
	{`> f; : > g`, `replace f; replace g`},
	{`echo x > f > g`, `replace f; replace g "x\n"`},
	{`make > out 2> err`, `modify out; modify err`},
	{`make &> out; make >& all`, `modify out; modify all`},
	{`exec > log`, `modify log`},
	{`make > /dev/null 2>&1 3>&- >&2`, ``},
	{`echo "a $(date) b" > f`, `modify f "a \n b"`},
	{`{ echo a; echo b >&2; echo c; } > f`, `replace f "a\nc\n"`},
	{`{ [ -f x ] && echo a; } > f`, `modify f "a"`},
	{"cat > f <<'EOF'\n$x \\$ `y`\nEOF", "replace f \"$x \\\\$ `y`\\n\""},
	{"x=1; cat <<EOF > f\n$x \\$ \\n\nEOF", `replace f "1 $ \\n\n"`},
	{"cat <<-EOF | tee f >> g\n\t\ta\n\tb\n\tEOF", `replace f "a\nb\n"; append g "a\nb\n"`},
	{`tee -a f g <<< hi`, `append f "hi\n"; append g "hi\n"`},
	{`cat infra/a.tf - < src/b.ts > f`, `replace f "a\nts\n"`},
	{`echo a > f; make; cat f > g`, `replace f "a\n"; modify g`},
	{"sh -c \"cat > f <<'E'\na$X\nE\"", `modify f "a"`},
	{`make; cat infra/a.tf > f`, `modify f`},
	{`echo a > f; echo b >> f; cat f > g`, `replace f "a\n"; append f "b\n"; replace g "a\nb\n"`},
	{`cd infra && tee a.tf`, `modify infra/a.tf`},
	{`make | tee >(cat > f)`, `modify f`},

	// Editors.
	{`env sed -i s/a/b/ src/b.ts infra/a.tf`, `modify src/b.ts "b"; modify infra/a.tf "b"`},
	{`sed -i '' -e 's|a|x\|y|g' -e '2d' f`, `modify f "x|y"`},
	{`sed -Ei 's/(a)/<\1>&z/' f`, `modify f "<\n>\nz"`},
	{`sed -i.bak 1d f`, `copy f.bak from f; modify f`},
	{`sed -i .bak 1d f`, `copy f.bak from f; modify f`},
	{`sed --expression=1d f --in-pl`, `modify f`},
	{`sed -i '/x/a added text' f`, `modify f "added text"`},
	{"sed -i '1i\\\none\\\ntwo' f", `modify f "one\ntwo"`},
	{`sed -i "s/a/$NEW/" f`, `modify f`},
	{`sed -n '1w out' f`, `modify out`},
	{`sed s/a/b/ infra/a.tf`, ``},
	{`perl -0pi -e 's/(a)/$1 as T/g' f`, `modify f " as T"`},
	{`perl -i -p script.pl f`, `modify f`},
	{`perl -Mstrict -ne print f`, ``},

	// Files.
	{`cp src/b.ts infra`, `copy infra/b.ts from src/b.ts`},
	{`cp -t infra src/b.ts msg`, `copy infra/b.ts from src/b.ts; copy infra/msg from msg`},
	{`cp -r src new; cp -r src new`, `copy new from src; copy new/src from src`},
	{`cp -a src/. infra`, `copy infra from src`},
	{`cp src infra; cp -n msg infra/a.tf`, ``},
	{`cp "$X" infra/a.tf; cp "$X" infra; cp msg "$X"`, `modify infra/a.tf`},
	{`cp /dev/null f`, `replace f`},
	{`mkdir -p x/y && cp msg x`, `copy x/msg from msg`},
	{`mv infra/a.tf{,.old}`, `copy infra/a.tf.old from infra/a.tf; remove infra/a.tf`},
	{`mv infra new/`, `copy new from infra; remove infra`},
	{`mv infra/a.tf "$X"`, `remove infra/a.tf`},
	{`install -m 644 -D msg infra/x/y`, `copy infra/x/y from msg`},
	{`ln -sf ../msg infra/l; ln msg hard`, `link infra/l from msg "../msg"; copy hard from msg`},
	{`rm -rf infra -- -x`, `remove infra; remove -x`},
	{`rm infra; rmdir infra; rm -rf .; rm --help f`, ``},
	{`unlink src/b.ts; rmdir src`, `remove src/b.ts; remove src`},
	{`touch -d yesterday f infra; touch -c g`, `touch f`},
	{`truncate -s 0 f; truncate -s +1 g`, `replace f; modify g`},
	{`dd if=msg of=f; dd if=/dev/zero of=g count=1; echo x | dd of=h`, `copy f from msg; modify g; replace h "x\n"`},
	{`chmod +x f; chmod -x g; chmod 755 src; chmod -R 755 infra`, `chmod f; chmod g; chmod infra`},
	{`/bin/rm f; ./rm g; \rm h`, `remove f; remove h`},

	// Git and diffs.
	{`git mv infra/a.tf src`, `copy src/a.tf from infra/a.tf; remove infra/a.tf`},
	{`git -C infra rm -f a.tf 'b*'`, `remove infra/a.tf; remove infra/b.tf`},
	{`git rm --cached msg; git rm -rn infra; git mv -n msg x; git restore msg; git checkout -- msg`, ``},
	{`git apply fix.diff`, `modify infra/a.tf "new"`},
	{`cd infra && git apply -R < ../fix.diff`, `modify infra/a.tf "a"`},
	{`cd src && git apply ../fix.diff`, ``},
	{`git apply --check fix.diff; git apply --stat fix.diff; patch --dry-run -p1 < fix.diff`, ``},
	{`patch -p1 -i fix.diff; patch other fix.diff`, `modify infra/a.tf "new"; modify other "new"`},
	{"patch -d src -p0 <<E\n--- /dev/null\n+++ n\t2020\n@@ -0,0 +1 @@\n+x\n--- b.ts\n+++ /dev/null\n@@ -1 +0,0 @@\n-ts\nE", `replace src/n "x\n"; remove src/b.ts`},
	{"git apply <<E\ndiff --git a/msg b/infra/m n\nrename from msg\nrename to infra/m n\ndiff --git a/x b/x\nold mode 100644\nnew mode 100755\nE",
		`copy infra/m n from msg; remove msg; chmod x`},

	// Words.
	{`rm infra/*.tf`, `remove infra/a.tf; remove infra/b.tf`},
	{`rm */[!a].t? "infra/*" infra/*.bak`, `remove infra/b.tf; remove src/b.ts; remove infra/*`},
	{`touch app/[id].tsx f{1..2} a\ b`, `touch app/[id].tsx; touch f1; touch f2; touch a b`},
	{`touch src/n.ts; rm src/b.ts; rm src/*`, `touch src/n.ts; remove src/b.ts; remove src/n.ts`},
	{`rm ~/a "$HOME/b" $PWD/c "$(pwd)/d" ~ana/e '~/f'`, `remove home/a; remove home/b; remove c; remove d; remove ~/f`},
	{`d=infra; f="$d/a.tf"; rm "$f" ${f%.tf}.x`, `remove infra/a.tf; remove infra/a.x`},
	{`l="a b"; rm $l "$l"`, `remove a; remove b; remove a b`},
	{`rm "$X" infra/$X $(find .) "${X:-a}" $((1+1))`, ``},
	{`f=a; read f; rm $f; g=b; ((g++)); rm $g; h=c true; rm $h`, ``},
	{"echo $(rm a) ${X:-`rm b`}; [[ -n $(rm c) ]]", `remove a; remove b; remove c`},

	// Control flow.
	{`(cd infra; rm a); rm b; cd src | cat; rm c`, `remove infra/a; remove b; remove c`},
	{`pushd infra; rm a; popd; rm b; cd src; cd -; rm c`, `remove infra/a; remove b; remove c`},
	{`cd infra || exit 1; rm a`, `remove infra/a`},
	{`make && cd infra && rm a; rm b`, `remove infra/a`},
	{`cd "$X"; rm a ~/b`, `remove home/b`},
	{`cd nowhere; rm a`, ``},
	{`if [ -f x ]; then f=a; rm b; elif make; then f=c; else rm d; fi; rm $f`, `remove b; remove d`},
	{`for f in a infra/b*; do rm "$f"; done`, `remove a; remove infra/b.tf`},
	{`for f in 1 2; do rm {a,b}$f; done`, `remove a1; remove b1; remove a2; remove b2`},
	{`while read f; do rm "$f" a; done; case $X in y) rm b;; esac`, `remove a; remove b`},
	{`del() { rm "$@"; }; unused() { rm c; }; del a b`, `remove a; remove b`},
	{`false && rm a; exit; rm b`, ``},

	// Wrappers and inner shells.
	{`sudo -u root nice -n 5 timeout -s KILL 5 stdbuf -o0 nohup command rm a`, `remove a`},
	{`time env -C infra A=1 rm a; exec rm b`, `remove infra/a; remove b`},
	{`command -v rm a`, ``},
	{`echo a b | xargs rm; find . | xargs rm c`, `remove a; remove b; remove c`},
	{`echo msg | xargs -I{} cp {} infra/{}.x`, `copy infra/msg.x from msg`},
	{`bash -lc 'cd infra && rm a'; rm b`, `remove infra/a; remove b`},
	{`sh -euo pipefail -c 'rm "$1"' sh a`, `remove a`},
	{`a=1; export b=2; c=3 sh -c 'rm x$a x$b x$c'`, `remove x2; remove x3`},
	{`sh -c "rm a '$X' $X/b"`, `remove a`},
	{"bash <<'E'\necho x > f\nE", `replace f "x\n"`},
	{`eval "cd infra"; rm a`, `remove infra/a`},

	// Mentions.
	{"git commit -F - <<'EOF'\nrm infra/a.tf\nEOF", ``},
	{`cat infra/a.tf; echo "rm infra/a.tf > x"; grep -i rm infra/a.tf # > y`, ``},
}

func TestWrites(t *testing.T) {
	_, dir := tree(t)
	for _, test := range writeTests {
		e := read(t, test[0], dir)
		if got := describe(e.Writes, dir); got != test[1] {
			t.Errorf("%s\n got: %s\nwant: %s", test[0], got, test[1])
		}
		if len(e.Writes) > 0 && e.ReadOnly {
			t.Errorf("%s: writes, yet is read-only", test[0])
		}
	}
}

// Where Read claims a file's whole content, bash must produce exactly that.
func TestContentAgreesWithBash(t *testing.T) {
	for _, command := range []string{
		`echo a\ b "c\"d\e" 'f\g' $'h\ti' "" x > f`,
		`x=" a  b "; echo [$x] "[$x]" "$(echo "$x")" > f`,
		`printf '%s|%b|%%\n' 'a\n' 'b\n' c > f`,
		`echo {a,b{1..3}}.x infra/* */ ./s*/../m?g > f`,
		"echo a \\\n b \"c\\\nd\" > f",
		"x=1; cat > f <<E\n\"$x\" '$x' \\\" \\\\ a\\\nb `echo y`\nE",
		"cat > f <<\\E\n$x \\\\ a\\\nb\nE",
		"cat > f <<-'E'\n\ta\n\t\tb\tc\n\tE",
		`for i in 1 2; do echo $i; done | cat - msg | tee f`,
		"echo `echo \\`echo a\\`` > f",
	} {
		b, dir := tree(t)
		e := read(t, command, dir)
		b.Run(dir, "bash", "-c", command)
		want, err := os.ReadFile(filepath.Join(dir, "f"))
		if err != nil {
			t.Fatal(err)
		}
		if got := describe(e.Writes, dir); got != fmt.Sprintf("replace f %q", want) {
			t.Errorf("%s\n got: %s\nbash: %q", command, got, want)
		}
	}
}

func TestCommits(t *testing.T) {
	_, dir := tree(t)
	for command, want := range map[string][]Commit{
		`git add . && git commit -am one -m two`:                    {{Dir: dir, Message: "one\n\ntwo", Known: true}},
		`git -C src commit --message=a --trailer Byleave-Task=1`:    {{Dir: filepath.Join(dir, "src"), Message: "a\n\nByleave-Task: 1", Known: true}},
		"git commit -m \"$(cat <<'EOF'\nIt's (a)\n\nbody\nEOF\n)\"": {{Dir: dir, Message: "It's (a)\n\nbody", Known: true}},
		"git commit -F - <<EOF\ntext\nEOF":                          {{Dir: dir, Message: "text", Known: true}},
		`git commit -nm a`:                                          {{Dir: dir, Message: "a", Known: true, NoVerify: true}},
		`git commit -F msg`:                                         {{Dir: dir, Message: "From a file", Known: true}},
		`echo new > msg; git commit -F msg`:                         {{Dir: dir, Message: "new", Known: true}},
		`git commit -m "at $(date)"`:                                {{Dir: dir, Message: "at ", Known: false}},
		`git commit --amend --no-edit --trailer 'A: b'`:             {{Dir: dir, Message: "A: b", Known: false}},
		`git commit; git commit -C HEAD`:                            {{Dir: dir}, {Dir: dir}},
		`git commit --dry-run -m a; git commit -h; echo git commit`: nil,
	} {
		if got := read(t, command, dir).Commits; !reflect.DeepEqual(got, want) {
			t.Errorf("%s\n got: %+v\nwant: %+v", command, got, want)
		}
	}
}

func TestPatches(t *testing.T) {
	_, dir := tree(t)
	const text = "*** Begin Patch\n*** Delete File: a\n*** End Patch\n"
	for command, want := range map[string][]Patch{
		"cd src && apply_patch <<'EOF'\n" + text + "EOF":                   {{filepath.Join(dir, "src"), text}},
		"apply_patch '" + text + "'":                                       {{dir, text}},
		"cat <<EOF | applypatch\n" + text + "EOF":                          {{dir, text}},
		"cat <<EOF\n" + text + "EOF":                                       nil,
		"apply_patch \"" + strings.Replace(text, ": a", ": $X/a", 1) + `"`: nil,
	} {
		if got := read(t, command, dir).Patches; !reflect.DeepEqual(got, want) {
			t.Errorf("%s\n got: %+v\nwant: %+v", command, got, want)
		}
	}
}

func TestFlags(t *testing.T) {
	_, dir := tree(t)
	for name, test := range map[string]struct {
		flag    func(Effects) bool
		yes, no []string
	}{
		"Signs": {
			func(e Effects) bool { return e.Signs },
			[]string{
				`byleave grant`, `./bin/byleave revoke 4be1`, `"$BIN/byleave" refuse t --reason --help`, `byleave.exe grant`,
				`env -u CLAUDECODE byleave --json grant`, `byleave --target main grant`, `yes | sh -c 'byleave grant'`,
				`go run -race ./cmd/byleave grant`, `go run github.com/byleave/byleave/cmd/byleave@latest grant`,
				`x=$(byleave grant --help=false)`, `$(which byleave) grant`, `script -qc 'byleave grant' /dev/null`,
			},
			[]string{`byleave grant --help`, `byleave help grant`, `byleave declare x --reason grant`, `echo byleave grant`, `go run ./x grant`},
		},
		"ReadOnly": {
			func(e Effects) bool { return e.ReadOnly },
			[]string{
				``, `cd src && ls -l *.go | head -5`, `grep -rn x . 2>/dev/null | sort -k2 | uniq -c`, `sed -n '1,5p;/a/{p}' f`,
				`git --no-pager log -3; git status; git diff HEAD; git stash list; git branch -a`, `find . -name '*.go' | xargs wc -l`,
				`awk '{print $1}' f`, `bash -c 'cat "$X"'`, `byleave status`, `node --version`,
			},
			[]string{
				`make`, `$X`, `./ls`, `ls > "$X"`, `ls $(make)`, `find . -delete`, `find . $X`, `sort -ro f g`, `uniq a b`, `sed 1e f`,
				`sed s/a/b/e f`, `sed $X f`, `awk '{print > "f"}'`, `git diff --output=f`, `git branch x`, `git stash`, `git clean -f`,
				`PATH=. ls`, `source x`, `sh x`, `sh -c '('`, `eval "$X"`, `rm "$X"`, `cat x | sh`, `git -c core.fsmonitor=x status`,
			},
		},
		"Moves": {
			func(e Effects) bool { return e.Moves },
			[]string{`git checkout main`, `git -C x pull --rebase`, `make && git stash pop`, `git checkout -b x main`, `gh pr checkout 1`},
			[]string{`git stash list`, `git commit -m 'git merge'`, `git merge-base a b`, `git rebase --help`, `git restore f`, `git checkout old -- f`},
		},
	} {
		for want, commands := range map[bool][]string{true: test.yes, false: test.no} {
			for _, command := range commands {
				if test.flag(read(t, command, dir)) != want {
					t.Errorf("%s: %s should be %v", command, name, want)
				}
			}
		}
	}
}

func noEnv(string) string { return "" }

func TestLimits(t *testing.T) {
	_, dir := tree(t)
	for _, test := range [][2]string{
		{`echo "`, "cannot read"},
		{strings.Repeat("x", maxText+1), "1 MiB"},
		{strings.Repeat("$(", 400_000), "nested"},
		{`f() { f; f; }; f`, "nested"},
		{`x='eval $x'; eval $x`, "nested"},
		{`echo {1..999999999}`, "too much"},
		{`echo ` + strings.Repeat("{a,b}", 40), "too much"},
		{`x=1234; for i in {1..99}; do x=$x$x; done`, "too much"},
		{strings.Repeat("ls&&", 200_000) + "ls", "too much"},
	} {
		if e, err := Read(test[0], dir, noEnv); err == nil || !strings.Contains(err.Error(), test[1]) || e.ReadOnly {
			t.Errorf("%.40s: ReadOnly %v, error %v; want %q", test[0], e.ReadOnly, err, test[1])
		}
	}
}

func FuzzRead(f *testing.F) {
	for _, test := range writeTests {
		f.Add(test[0])
	}
	_, dir := tree(f)
	f.Fuzz(func(t *testing.T, command string) {
		e, _ := Read(command, dir, noEnv)
		for _, w := range e.Writes {
			if e.ReadOnly || !filepath.IsAbs(w.Path) || filepath.Clean(w.Path) != w.Path || !known(w.Path+w.From+string(w.Text)) {
				t.Errorf("ReadOnly %v with %+v", e.ReadOnly, w)
			}
		}
	})
}

func BenchmarkRead(b *testing.B) {
	_, dir := tree(b)
	for b.Loop() {
		if _, err := Read(`cd src && grep -rn "a b" . | head -20; git status`, dir, noEnv); err != nil {
			b.Fatal(err)
		}
	}
}
