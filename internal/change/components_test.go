//go:build cgo

package change

import (
	"strings"
	"testing"
)

// In these stories, "default" is the component. It changes with any markup.
const (
	onlyMarkup = "body default"
	assigned   = "body default, context limit"
	everything = "body default, context limit, context check"
	unparsed   = "unparsed default, unparsed limit, unparsed check"
	hidden     = "body default, unparsed limit, unparsed check"
)

func TestSurroundingsInVue(t *testing.T) {
	const script = "<script setup lang=\"ts\">\nlet limit = 5\nfunction check() {}\n</script>\n"
	tell(t, "a.vue", "<template>\n<p>text</p>\n</template>\n"+script, []story{
		{"= 5", "= 6", "body limit"},
		{"= 5", "= 5; // five", ""},
		{"\n</script>", "\nfunction other() {}\n</script>", ""},
		{"\n</script>", " // the end</script>", onlyMarkup},
		{"\n</script>", "\nlimit++\n</script>", assigned},
		{"text", "{{ limit }} {{ check() }} limit = 6", onlyMarkup},
		{"", "<style>p { color: red }</style>", onlyMarkup},
		{`setup lang="ts"`, "lang='ts'\n  setup", onlyMarkup},
		{"<p>", `<p v-for="limit in list" @click="limit.a++">`, onlyMarkup},
		{"<p>", `<p v-pre @click="limit++">`, onlyMarkup},

		{"<p>", `<p @click="a(); limit = 6">`, assigned},
		{"<p>", `<p @click="&#108;imit &#x3d; 6">`, assigned},
		{"<p>", `<p v-model="limit">`, assigned},
		{"<p>", `<p :a.sync="limit">`, assigned},
		{"<p>", `<p ref="limit">`, assigned},
		{"<p>", `<p #a="{ limit }" @click="limit++">`, assigned},
		{"<p>", `<p slot-scope="limit" @click="limit++">`, assigned},
		{"<p>", `<p v-for="limit in list" v-if="limit++">`, assigned},
		{"text", "{{ limit.push(6) }}", assigned},
		{"text", "<svg><style>{{ limit++ }}</style></svg>", everything},
		{"", "<style>p { color: v-bind('limit++') }</style>", assigned},
		{"", "<style>p { color: v-bind\n(limit = 6) }</style>", assigned},
		{"", "<style>p { color: v-bind(a(')') + limit++) } /* c */</style>", assigned},
		{"", "<style>p { color: v-/**/bind(limit = 6) }</style>", everything},
		{"", "<style>p { color: v-bind /**/ (limit = 6) }</style>", everything},
		{"", "<style>p { color: v-bind(lim/**/it = 6) }</style>", everything},
		{"<p>", `<p @click="limit ## 6">`, assigned},
		{"<p>", "<p @click=\"a`\" @b=\"limit++\" @c=\"`\">", assigned},
		{"<p>", `<p @click="other ## 6">`, onlyMarkup},
		{"<template>\n<p>text</p>", "<template lang=\"pug\">\np(@click='limit++')", assigned},

		{` lang="ts"`, "", everything},
		{" setup", "", everything},
		{" setup", ` setup src="./other.ts"`, everything},
		{"", "<script>export const other = 1</script>", everything},
		{"", "<!-- <script>let limit = 5</script> -->", everything},
		{"text", `{{ "<script>" }}`, everything},
		{"text", "<![CDATA[ a ]]>", everything},
		{"text", "<!--> a -->", everything},
		{"text", "<b>", everything},
		{"text", "</b>", everything},
		{"", "{{ a }}", everything},
		{"</script>", "</script a>", everything},

		{script, "<!--" + script + "-->", hidden},
		{"</template>\n" + script, script + "</template>", hidden},
		{`"ts"`, `"coffee"`, unparsed},
		{"</template>", "", unparsed},
		{"\n</script>", "\n/*\n</script><script>*/</script>", unparsed},
		{"\n</script>", "\nif (a)\n</script>", unparsed},
		{"", "<script></script><script></script>", unparsed},
	})
	tell(t, "a.vue", "<template><p v-if=\"admin\" @click=\"limit++\">text</p><b v-else @click=\"limit--\" /></template>\n"+script, []story{
		{"text", "other", onlyMarkup},
		{"<p ", "<p class=\"a\" :title=\"b\" ", onlyMarkup},
		{"admin", "!admin", assigned},
		{" v-else", "", assigned},
		{"@click", "@vue:mounted", assigned},
	})
	tell(t, "a.vue", "<template>text</template><script>const limit = 5\nexport default { data() {} }</script>", []story{
		{"text", "other", onlyMarkup},
		{"data() {}", "data() { a() }", "body default.data"},
	})
}

func TestSurroundingsInSvelte(t *testing.T) {
	const script = "<script>\nlet limit = 5\nfunction check() {}\n</script>\n"
	tell(t, "a.svelte", script+"<p>text</p>\n", []story{
		{"text", "{limit} {#each list as limit}{limit.a++}{/each}", onlyMarkup},
		{"text", "{$limit} {#if a}{@const limit = 6}{/if}", onlyMarkup},
		{"<p>", "<p on:click={() => limit++}>", assigned},
		{"<p>", "<p bind:limit>", assigned},
		{"<p>", `<p title="{a} {limit = 6}">`, assigned},
		{"<p>", `<p bind:value={$limit.a}>`, assigned},
		{"\n</script>", "\n$: $limit = 6\n</script>", assigned},
		{"\n</script>", "\n$limit.push(6)\n</script>", assigned},
		{"text", "{#each list as limit}{:else}{limit++}{/each}", assigned},
		{"text", "{a.b(/}/) + limit++}", assigned},
		{"text", "{() => { if (a) /}}/; limit++ }}", everything},
		{"", "{#snippet limit()}{/snippet}", assigned},
		{"", "{let a = 1}{const { limit }: T = b}", assigned},
		{"<script>", "<script module>", everything},
		{"", "<svelte:options accessors />", everything},
		{"text", "{@html `<script>`}", everything},
		{script, "{#if a}" + script + "{/if}", hidden},
		{"text", "{a", unparsed},
		{"text", "{#if a}", unparsed},
	})
	tell(t, "a.svelte", "<script module>\nlet limit = 5\n</script><script>\n</script>", []story{
		{"let limit = 5\n</script><script>\n", "</script><script>\nlet limit = 5\n", assigned},
	})
}

func TestSurroundingsInAstro(t *testing.T) {
	tell(t, "a.astro", "---\nlet limit = 5\nfunction check() {}\n---\n<p>text</p>\n", []story{
		{"text", "{limit} <script>let limit; limit++</script>", onlyMarkup},
		{"= 5", "= 5 // ---", ""},
		{"text", "{list.map((a) => <b title={limit++}>it's</b>)}", assigned},
		{"---\nlet", "<p>\n---\nlet", hidden},
		{"---\nlet", "text\n---\nlet", everything},
		{"\nfunction", "\na --- b\nfunction", everything},
		{"{}\n---", "{}", unparsed},
	})
}

func TestAGrantForASymbolCoversNoMarkup(t *testing.T) {
	const source = "<script setup>\nconst limit = 5\n</script>\n<template>text</template>\n"
	isLimit := func(s Symbol) bool { return s.Name == "limit" }
	for after, want := range map[string]bool{
		strings.NewReplacer("5", "6").Replace(source):                  true,
		strings.NewReplacer("5", "6", "text", "other").Replace(source): false,
		strings.NewReplacer("5", "6; run()").Replace(source):           false,
	} {
		if got, err := edit("a.vue", source, after).Confined(isLimit); got != want || err != nil {
			t.Errorf("%q: confined = %v, %v", after, got, err)
		}
	}
}
