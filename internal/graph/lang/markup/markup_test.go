package markup

import (
	"bytes"
	"slices"
	"strings"
	"testing"
)

var frameworks = []Framework{Vue, Svelte, Astro}

// Each has a call of mark on the lines 2, 5, 6 and 8.
var marked = map[Framework]string{
	Vue:    "<script setup>\nmark()\n</script>\n<template><a\n :b=\"mark()\"\n v-for=\"c in mark()\">{{\n\nmark() }}</a></template>",
	Svelte: "<script>\nmark()\n</script>\n<A\n b={mark()}\n c=\"d {mark()}\">{#each\n\nmark() as e}{/each}</A>",
	Astro:  "---\nmark()\n---\n<A\n b={mark()}\n>{c && <d e={mark()}></d>\n\n|| mark()}</A>",
}

func TestLines(t *testing.T) {
	for framework, src := range marked {
		for _, ending := range []string{"\n", "\r\n"} {
			c := Read(framework, []byte(strings.ReplaceAll(src, "\n", ending)))
			var lines []int
			for i, line := range strings.Split(string(c.Code), "\n") {
				if strings.Contains(line, "mark") {
					lines = append(lines, c.Line(i+1))
				}
			}
			slices.Sort(lines)
			if !slices.Equal(lines, []int{2, 5, 6, 8}) || c.Doubtful || c.Gap != "" {
				t.Errorf("%s: lines %v, doubtful %v, gap %q:\n%s", framework, lines, c.Doubtful, c.Gap, c.Code)
			}
		}
	}
}

func TestGapsNameTheirCause(t *testing.T) {
	for _, c := range []struct{ path, src, want string }{
		{"a.vue", "\n<template>\n<p>", "<p> is not closed at line 3"},
		{"a.vue", "<template>\n{{ a </template>", "an expression is not closed at line 2"},
		{"a.vue", `<script lang="coffee"></script>`, `a script is in "coffee" at line 1`},
		{"a.vue", `<template lang="pug">a</template>`, `the template is in "pug", which is not read`},
		{"a.svelte", "{#if a}\n{/each}", "{/each} closes no block at line 2"},
		{"a.svelte", "\xff\xfe<\x00a\x00>\x00", "text that is not UTF-8 starts at line 1"},
		{"a.svelte", "<!-- a", "a comment is not closed at line 1"},
		{"a.svelte", strings.Repeat("<a>", 1000), "markup is nested too deeply at line 1"},
		{"a.astro", "---\nconst a", "the frontmatter is not closed at line 1"},
		{"a.astro", strings.Repeat("{<a>", 100), "expressions are nested too deeply at line 1"},
	} {
		if got := Read(FrameworkOf(c.path), []byte(c.src)).Gap; got != c.want {
			t.Errorf("%.40q: gap %q, want %q", c.src, got, c.want)
		}
	}
}

func FuzzRead(f *testing.F) {
	for _, src := range marked {
		f.Add(src)
	}
	f.Add("{#await a then b}{:catch}{/await}{#snippet c<T>(d)}{@const e = `${f}`}{/snippet}<g bind:h let:i use:j|k {...l}/>")
	f.Add(`<template><a #[b].c="d" @e.f v-g:h v-model :i ref="j" v-else v-pre/>&amp;<title>{{&#10;}}</title></template>`)
	f.Add(`<style>v-bind(')</style>`)
	f.Fuzz(func(t *testing.T, src string) {
		for _, framework := range frameworks {
			c := Read(framework, []byte(src))
			if len(c.Code) > 100*(len(src)+1) {
				t.Fatalf("%s: %d bytes became %d", framework, len(src), len(c.Code))
			}
			if got, want := bytes.Count(c.Code, []byte("\n")), strings.Count(src, "\n")+len(c.templateLines); got != want {
				t.Fatalf("%s: the code has %d line feeds, and %d are accounted for", framework, got, want)
			}
			for _, s := range c.Scripts {
				if string(c.Code[s.Start:s.End]) != src[s.Start:s.End] {
					t.Fatalf("%s: the script %+v is not in its place", framework, s)
				}
			}
			for _, f := range c.Fragments {
				if string([]byte{c.Code[f.Start], c.Code[f.End-1]}) != f.Form.brackets() {
					t.Fatalf("%s: the fragment %+v is not in its brackets", framework, f)
				}
				c.Drop(f)
			}
		}
	})
}

// BenchmarkRepeated shows a speed that does not fall with the size, for what invites going back.
func BenchmarkRepeated(b *testing.B) {
	units := []string{"<", "</a>", "<a b", "{", "{a}", "{/[/", "{{", "<script", "<a/>", "{@const a = 1}", "&a", "{`${", "<svg><title>"}
	for _, unit := range units {
		for _, count := range []int{1_000, 100_000} {
			src := []byte("<template>" + strings.Repeat(unit, count))
			b.Run(unit, func(b *testing.B) {
				b.SetBytes(int64(len(src)))
				for b.Loop() {
					for _, framework := range frameworks {
						Read(framework, src)
					}
				}
			})
		}
	}
}
