package graph

import (
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

// A dialect is a recipe for random programs. In its texts, $ and a capital is one
// of a few names of that letter, so that names clash and go missing; $d is the
// file's folder; and $ with another small letter is one of that letter's choices.
type dialect struct {
	manifest, content string
	paths             []string
	heading           string
	choices           map[byte][]string // t: a top-level declaration; m: a member; b: a body
	frames            map[string]string // by extension, what stands around a file's declarations, which are at "…"
}

var dialects = map[string]dialect{
	"go": {
		manifest: "go.mod", content: "module m",
		paths:   []string{"a/a.go", "a/x.go", "a/a_test.go", "a/ext_test.go", "b/b.go", "b/b_linux.go", "b/b_windows.go", "c/c.go", "c/y.go", "d/d.go"},
		heading: "$hpackage $d\nimport (\"m/a\"; \"m/b\"; $i)",
		choices: map[byte][]string{
			'h': {"", "", "", "", "", "", "", "", "", "//go:build tag\n", "//go:build ignore\n", "// @generated\n"},
			'i': {`"m/c"`, `"m/c"`, `c "m/d"`, `. "m/d"`},
			'q': {"", "", "", "", "", "a.", "a.", "b.", "c."},
			't': {
				"func $F() $q$T { $b }", "func ($T) $M() { $b }", "func ($T) $M() $q$T { $b }", "func ($T) $Xm() { $b }", "type $T = $q$T",
				"type $T struct {\n$m\n}", "type $T struct {\n$m\n}", "type $I interface { $M() }", "type $I interface { $q$I; $M() }",
				"var $V = $q$T{X0: func() { $b }}", "var $V = $q$F()",
				"func $Xm() $q$T { $b }", "var $V = $Xm()", "var $Xm = $V", "type $Xm struct {\n$m\n}", "var $V $Xm", "const $Xm = 1", "type $T [$Xm]$q$T",
			},
			'm': {"$X int", "$X $q$T", "$q$T"},
			'b': {
				"$q$F().$M()", "new($q$T).$M().$M()", "_ = $q$V.$X.$X", "$q$I(new($T)).$M()", "far().$Xm()", "$Xm().$M()", "$q$T{}[0].$M()",
				"$b; $b", "$b; $b", "// a comment\n", "if (",
			},
		},
	},
	"typescript": {
		manifest: "package.json", content: `{"name": "m"}`,
		paths: []string{"a.ts", "a.js", "b.ts", "b/index.ts", "c/index.ts", "c/d.ts", "e.ts", "f.ts", "index.ts", "global.d.ts"},
		choices: map[byte][]string{
			'p': {"'./a'", "'./b'", "'./c'", "'./d'", "'./e'", "'./f'", "'../a'", "'../b'", "'m'"},
			't': {
				"import { $T, $F } from $p", "import { $T as $T, $V } from $p", "import * as ns from $p", "export * from $p", "export { $F, $T } from $p",
				"export function $F(): $T { $b }", "export function $F() { return $F() }", "export class $T {\n$m\n}", "export class $T extends $T {\n$m\n}",
				"class $T {\n$m\n}", "export const $V = new $T()", "export const $V = { $M() { $b } }", "export type $T = $T[]", "declare global { const $V: $T }",
			},
			'm': {"$M(): $T { $b }", "$M() { return $V }", "$X: $T", "constructor() { $b }"},
			'b': {"$F().$M().$M()", "new $T().$X.$M()", "$V.$M()", "ns.$F().$X", "far.$M()", "$b; $b", "$b; $b"},
		},
	},
	"typescript components": {
		manifest: "nuxt.config.ts", content: "export default { alias: { '%': './utils' } }",
		paths: []string{
			"utils/a.ts", "utils/T0.ts", "utils/deep/b.ts", "app/utils/a.ts", "components/T1.vue", "components/t/2.vue", "app/components/T1.vue",
			"T3.vue", "x/T3.vue", "T4.svelte", "T4.svelte.ts", "T5.astro", "vite.config.ts", "src/lib/a.ts",
		},
		frames: map[string]string{
			".vue":    "<script setup lang=\"ts\">…</script><template><$T :$X=\"$V.$M()\" /><$T @a=\"$F()\" />{{ $X.$M() }}</template>",
			".svelte": "<script lang=\"ts\">…</script><$T $X={$F()} />{#each $V as v}{v.$M()}{/each}",
			".astro":  "---…--- <$T $X={$F()} />",
		},
		choices: map[byte][]string{
			'p': {"'%/a'", "'~/utils/a'", "'./deep/b'", "'$$lib/a'", "'=/a'", "'#imports'", "'./T3'", "'~~/T4.svelte'", "'../T3.vue'", "'./T5.astro'"},
			'f': {"'./utils'", "'./src/lib'", "'./utils/deep'"},
			't': {
				"import { $T, $F } from $p", "import $T from $p", "export * from $p", "export function $F(): $T { $b }", "export class $T {\n$m\n}",
				"export const $V = new $T()", "export let $X: $T", "defineProps<$T>()", "app.component('$T', $T)", "export default $F",
				"x({ alias: { '=': $f }, imports: { dirs: [$f] } })",
			},
			'm': {"$M(): $T { $b }", "$X: $T"},
			'b': {"$F().$M()", "new $T().$X.$M()", "$V.$M()", "$b; $b"},
		},
	},
	"python": {
		manifest: "pyproject.toml", content: "[project]",
		paths: []string{"a.py", "b.py", "b/__init__.py", "b/c.py", "b/a.py", "lib/src/d/__init__.py", "x/d/__init__.py", "e/c.py", "conftest.py", "test_a.py"},
		choices: map[byte][]string{
			'p': {"a", "b", "b.c", ".a", ".", "d", "e.c", "e"},
			't': {
				"from $p import $T, $F", "from $p import $T as $T, c", "from $p import *", "import b as ns", "import e as ns", "__all__ = ['$T', '$F']",
				"def $F() -> $T: $b", "def $F(): return $F()", "class $T:\n$m\n  pass", "class $T($T):\n$m\n  pass", "$V = $T()",
				"@pytest.fixture\ndef $V(): return $T()", "def test_$F($V): $b",
			},
			'm': {"  def $M(self) -> $T: $b", "  def $M(self): self.$X = $V", "  $X: $T", "  def __init__(self): $b"},
			'b': {"$F().$M().$M()", "$T().$X.$M()", "$V.$M()", "ns.c.$F()", "c.$T()", "far.$M()", "$b; $b", "$b; $b"},
		},
	},
	"java": {
		manifest: "pom.xml", content: "<project/>",
		paths:   []string{"a/A.java", "a/B.java", "a/C.java", "b/A.java", "b/B.java", "b/C.java", "c/A.java", "c/B.java"},
		heading: "package $d;",
		choices: map[byte][]string{
			'p': {"a", "b", "c"},
			't': {
				"import $p.$T;", "import $p.*;", "import static $p.$T.$M;", "import static $p.$T.*;", "class $T {\n$m\n}", "class $T<G extends $T> {\n$m\n}",
				"class $T extends $T implements $I {\n$m\n}", "interface $I {\n$m\n}",
			},
			'm': {"$T $M() { $b }", "$T $M($T a) { $b }", "$T $M($I f) { $b }", "$T $M($T a);", "$p.$T $X;", "G $X;", "private $T $X;", "$T() { $b }", "class $T {}"},
			'b': {"$M().$M().$M();", "new $T().$X.$M();", "$M(new $T()).$M();", "$M(x -> x.$M());", "Far.get(this).$M();", "$b $b", "$b $b"},
		},
	},
	"csharp": {
		manifest: "m.csproj", content: "<Project/>",
		paths:   []string{"a/A.cs", "a/B.cs", "a/C.cs", "b/A.cs", "b/B.cs", "b/C.cs", "c/A.cs", "c/B.cs"},
		heading: "$h\nnamespace $d;",
		choices: map[byte][]string{
			'h': {"", "", "", "using $p;", "using $p;", "global using $p;", "global using $T = $p.$T;"},
			'p': {"a", "b", "c"},
			't': {
				"using $p;", "using $T = $p.$T;", "using static $p.$T;", "class $T {\n$m\n}", "partial class $T {\n$m\n}", "partial class $T : $T, $I {\n$m\n}",
				"interface $I {\n$m\n}", "delegate $T $I($T a);", "static class $T { public static $T $M(this $T a) { $b } }",
			},
			'm': {
				"public $T $M() { $b }", "public override $T $M($T a) { $b }", "public $T $M($I f) { $b }",
				"public $p.$T $X { get; }", "$T $X;", "public $T() { $b }",
			},
			'b': {"$M().$M().$M();", "new $T().$X.$M();", "$M(new()).$M();", "$M(x => x.$M());", "Far.Get(this).$M();", "$b $b", "$b $b"},
		},
	},
	"rust": {
		manifest: "Cargo.toml", content: "[package]\nname = \"m\"",
		paths:   []string{"src/lib.rs", "src/a.rs", "src/a/mod.rs", "src/a/c.rs", "src/b.rs", "src/b/c.rs", "src/c.rs", "tests/t.rs"},
		heading: "$h",
		choices: map[byte][]string{
			'h': {"pub mod a; pub mod b; pub mod c;", "pub mod a; pub mod b; pub mod c;", "pub mod c;", ""},
			'p': {"crate", "crate::a", "crate::b", "super", "c", "m::a"},
			't': {
				"use $p::{$T, $F, $I};", "pub use $p::$T as $T;", "use $p::*;", "pub use $p::*;", "pub mod b;", "mod tests { use super::*; fn t() { $b } }",
				"pub struct $T { pub $X: $T }", "pub struct $T(pub $p::$T);", "pub enum $T { $V($T) }", "pub type $T = $T;", "pub fn $F() -> $T { $b }",
				"pub trait $I {\n$m\n}", "impl $T {\n$m\n}", "impl $I for $T {\n$m\n}", "impl<G: $I> $I for G {}", "impl $I for Vec<$T> {}",
			},
			'm': {"pub fn $M(&self) -> $T { $b }", "fn $M(&self) -> Vec<$T> { $b }", "fn $M() -> Self { $b }", "type Target = $T;"},
			'b': {"$F().$M().$M();", "$T::$M().$X.$M();", "$p::$F().0.$M();", "self.$M();", "far().$M();", "$T::$V(1).$M();", "$b $b", "$b $b"},
		},
	},
}

var placeholder = regexp.MustCompile(`\$[$A-Za-z]m?`)

const namesPerLetter = 6

// An author writes and edits a random repository.
type author struct {
	*tree
	*rand.Rand
	dialect
}

func (a author) expand(text, file string) string {
	return placeholder.ReplaceAllStringFunc(text, func(p string) string {
		switch letter := p[1]; {
		case letter == '$':
			return "$"
		case letter == 'd' && strings.Contains(file, "ext_test"):
			return path.Dir(file) + "_test"
		case letter == 'd':
			return path.Dir(file)
		case p == "$Xm": // one that is not exported
			return fmt.Sprint("m", a.IntN(namesPerLetter))
		case letter < 'a':
			return fmt.Sprint(string(letter), a.IntN(namesPerLetter))
		case letter == 'm':
			return a.choose('m', file) + "\n" + a.choose('m', file)
		}
		return a.choose(p[1], file)
	})
}

func (a author) choose(letter byte, file string) string {
	return a.expand(a.choices[letter][a.IntN(len(a.choices[letter]))], file)
}

// create writes a file whose declarations are set apart by empty lines.
func (a author) create(file string) {
	opening, closing, framed := strings.Cut(a.frames[path.Ext(file)], "…")
	parts := []string{opening + a.expand(a.heading, file)}
	for range 3 + a.IntN(6) {
		parts = append(parts, a.choose('t', file))
	}
	if framed {
		parts = append(parts, a.expand(closing, file))
	}
	a.write(file, strings.Join(parts, "\n\n"))
}

func (a author) edit() {
	file := a.paths[a.IntN(len(a.paths))]
	parts := strings.Split(a.files[file], "\n\n")
	if len(parts) < 2 {
		a.create(file)
		return
	}
	i := 1 + a.IntN(len(parts)-1)
	switch a.IntN(20) {
	case 0, 1:
		a.remove(file)
		return
	case 2:
		a.write(a.manifest, []string{"", a.content, a.content + "\n"}[a.IntN(3)])
	case 3:
		a.must(os.RemoveAll(a.CacheDir))
	case 4:
		parts[0] = a.expand(a.heading, file)
	case 5:
		parts[1], parts[i] = parts[i], parts[1]
	case 6, 7, 8:
		parts = slices.Delete(parts, i, i+1)
	case 9, 10, 11:
		parts[i] = strings.Replace(parts[i], "\n", "\n"+a.choose('m', file)+"\n", 1)
	case 12, 13, 14, 15:
		digits := regexp.MustCompile(`[0-9]`).FindAllStringIndex(parts[i], -1)
		if digits != nil {
			at := digits[a.IntN(len(digits))]
			parts[i] = parts[i][:at[0]] + fmt.Sprint(a.IntN(namesPerLetter)) + parts[i][at[1]:]
		}
	default:
		parts = slices.Insert(parts, i, a.choose('t', file))
	}
	a.write(file, strings.Join(parts, "\n\n"))
}

var incrementalSeeds = flag.Int("seeds", 3, "how many random repositories to edit in each language")

func TestIncrementalEqualsFresh(t *testing.T) {
	const edits = 30
	seeds := *incrementalSeeds
	for name, d := range dialects {
		if slices.Contains(Off(), strings.Fields(name)[0]) {
			continue
		}
		t.Run(name, func(t *testing.T) {
			narrowed := 0
			for seed := range uint64(seeds) {
				a := author{tree: newTree(t, files{d.manifest: d.content}), Rand: rand.New(rand.NewPCG(seed, 0)), dialect: d}
				for _, file := range d.paths {
					a.create(file)
				}
				for range edits {
					if r := a.update(); r.Linked > 1 && r.Linked < r.Files {
						narrowed++
					}
					for range 1 + a.IntN(4)/3 {
						a.edit()
					}
				}
			}
			if narrowed < seeds*edits/20 {
				t.Errorf("only %d updates linked some files and not all, which shows too little", narrowed)
			}
		})
	}
}

func TestAnAdditionLinksOnlyWhatItConcerns(t *testing.T) {
	// In each, user waits for something that lib or a new file adds, and bystander uses what lib has already.
	for name, c := range map[string]struct {
		start, function, file files
	}{
		"go": {
			start: files{
				"go.mod": "module m", "lib/lib.go": "package lib\nfunc Old() {}",
				"user/user.go": "package user\nimport \"m/lib\"\nfunc U() { lib.New(); lib.Next() }", "lib/bystander.go": "package lib\nfunc B() { Old() }",
			},
			function: files{"lib/lib.go": "package lib\nfunc New() {}\nfunc Old() {}"},
			file:     files{"lib/next.go": "package lib\nfunc Next() {}\ntype T int\nfunc (T) M() {}"},
		},
		"typescript": {
			start: files{
				"lib.ts": "export function old() {}", "user.ts": "import { fresh } from './lib'\nimport { next } from './next'\nfresh(); next()",
				"bystander.ts": "import { old } from './lib'\nold()",
			},
			function: files{"lib.ts": "export function fresh() {}\nexport function old() {}"},
			file:     files{"next.ts": "export function next() {}"},
		},
		"python": {
			start:    files{"lib.py": "def old(): pass", "user.py": "from lib import new\nimport nxt\nnew()", "bystander.py": "from lib import old\nold()"},
			function: files{"lib.py": "def new(): pass\ndef old(): pass"},
			file:     files{"nxt.py": "def f(): pass"},
		},
		"java": {
			start: files{
				"Lib.java": "class Lib { static void old() {} }", "User.java": "class User { void u() { Lib.fresh(); new Next(); } }",
				"Bystander.java": "class Bystander { void b() { Lib.old(); } }",
			},
			function: files{"Lib.java": "import a.Lib2; class Lib { static void fresh() {} static void old() {} }"},
			file:     files{"Next.java": "class Next { void old() {} }"},
		},
		"csharp": {
			start: files{
				"Lib.cs": "class Lib { public static void Old() {} }", "User.cs": "class User { void U() { Lib.New(); new Next(); } }",
				"Bystander.cs": "class Bystander { void B() { Lib.Old(); } }",
			},
			function: files{"Lib.cs": "class Lib { public static void New() {} public static void Old() {} }"},
			file:     files{"Next.cs": "class Next { void Old() {} }"},
		},
		"rust": {
			start: files{
				"main.rs": "mod a; mod user; mod bystander;", "a.rs": "pub fn old() {} pub mod next;",
				"user.rs": "fn u() { crate::a::new(); crate::a::next::f() }", "bystander.rs": "fn b() { crate::a::old() }",
			},
			function: files{"a.rs": "pub fn new() {} pub fn old() {} pub mod next;"},
			file:     files{"a/next.rs": "pub fn f() {}"},
		},
	} {
		if slices.Contains(Off(), name) {
			continue
		}
		t.Run(name, func(t *testing.T) {
			w := newTree(t, c.start)
			last := w.update()
			for _, addition := range []files{c.function, c.file} {
				for path, text := range addition {
					w.write(path, text)
				}
				r := w.update()
				want := 2
				if addition["a/next.rs"] != "" {
					want++ // the file that declares the module
				}
				if r.Linked != want || r.Edges <= last.Edges {
					t.Errorf("%q: linked %d files, want %d; the edges went from %d to %d", addition, r.Linked, want, last.Edges, r.Edges)
				}
				last = r
			}
		})
	}
}

// Nothing in the page names the files that these steps write.
func TestWhatAFrameworkProvidesIsKeptUpToDate(t *testing.T) {
	if slices.Contains(Off(), "typescript") {
		t.Skip("this build reads no TypeScript")
	}
	w := newTree(t, files{
		"nuxt.config.ts": "", "vite.config.ts": "export default { resolve: { alias: { '=': './old' } } }", "lib/a.ts": "export const a = 1",
		"page.vue":      "<script setup>import { a } from '=/a'</script><template><BaseCard /><XButton /><Loose />{{ format() }}</template>",
		"utils/text.ts": "", "Button.vue": "", "main.ts": "import Button from './Button.vue'",
	})
	last := w.update()
	for _, step := range [][2]string{
		{"components/base/Card.vue", ""},
		{"elsewhere/Loose.vue", ""},
		{"utils/text.ts", "export function format() {}"},
		{"main.ts", "import Button from './Button.vue'\napp.component('XButton', Button)"},
		{"vite.config.ts", "export default { resolve: { alias: { '=': './lib' } } }"},
	} {
		w.write(step[0], step[1])
		r := w.update()
		if r.Edges <= last.Edges {
			t.Errorf("%s: the edges went from %d to %d", step[0], last.Edges, r.Edges)
		}
		last = r
	}
}

func TestANewWorkTreeStartsFromASibling(t *testing.T) {
	first := newTree(t, small())
	first.update()
	for name, c := range map[string]struct {
		edits  files
		linked int
	}{
		"the same":  {linked: 0},
		"different": {edits: files{"b/b.go": "package b\nfunc C() {}"}, linked: 2},
	} {
		content := small()
		maps.Copy(content, c.edits)
		second := newTree(t, content)
		second.CacheDir = first.CacheDir
		second.Seeds = []string{filepath.Join(t.TempDir(), "missing"), filepath.Join(first.Root, "go.mod"), first.IndexPath}
		if r := second.update(); r.Linked != c.linked {
			t.Errorf("%s: linked %d files, want %d", name, r.Linked, c.linked)
		}
	}
}
