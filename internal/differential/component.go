package main

import (
	_ "embed"
	"slices"

	"github.com/byleave/byleave/internal/toolchain"
)

//go:embed oracles/component.cjs
var componentOracle []byte

func init() {
	dialects["vue"] = withMarkup(vueMarkup)
	dialects["svelte"] = withMarkup(svelteMarkup)
}

func withMarkup(own []string) *dialect {
	d := *dialects["typescript"]
	d.start = startComponents
	d.markup = slices.Concat(own, anyMarkup)
	return &d
}

func startComponents(scratch string) (oracle, error) {
	return startProcess(toolchain.Components(scratch, slices.Concat(componentOracle, typescriptOracle)))
}

var anyMarkup = []string{
	"<!-- CODE -->", "<!-->CODE<!-- -->", "<!-- --!>CODE<!-- -->", "<![CDATA[CODE]]>", "<div>CODE</div>", "<div/>CODE", "<p>CODE",
	"</div>CODE", "<template>CODE</template>", "<textarea>CODE</textarea>", "<style>CODE</style>", "<svg><style>CODE</style></svg>",
	"<title>CODE</title>", "<a b='CODE'></a>", "<a b=`CODE`></a>", "<a b=c/>CODE</a>", "<br>CODE</br>", "{{ `CODE` }}", "{`CODE`}",
	"<i18n>CODE</i18n>", "<script>let NAME</script>", "<SCRIPT>NAME = 1</SCRIPT>", "<p>NAME = 1</p>",
}

var vueMarkup = []string{
	`<a @b="NAME = 1" />`, `<a v-on:b.c='x; NAME++' />`, `<a @b=NAME++ />`, `<input v-model="NAME">`, `<a :b="NAME.c = 1" />`,
	"{{ NAME = 1 }}", `<a @b="NAME &#61; 1" />`, `<a @b="NAME &equals; 1" />`, `<a v-for="NAME in x" @b="NAME.c = 1" />`,
	`<a v-for="b in (NAME = x)" />`, `<B #c="{ NAME }" @d="NAME = 1" />`, `<B v-slot="{ c = NAME++ }" />`, `<a :[NAME++]="b" />`,
	`<a v-if="NAME++" />`, `<a v-pre>{{</a>{{ NAME++ }}`, `<textarea><!--{{ NAME++ }}--></textarea>`,
	`<svg><style>{{ NAME++ }}</style></svg>`, `<svg><title><a @b="NAME++" /></title></svg>`, `<a v-b="NAME++" />`,
	`<a v-for="NAME in x" v-if="NAME++" />`, `<a @b="// c&#13;NAME++" />`, `<B slot-scope="NAME" @c="NAME++" />`,
	`<template lang="pug">CODE</template>`, `<style>a { b: v-bind("NAME++") }</style>`, `<a v-pre>CODE</a>`,
}

var svelteMarkup = []string{
	"<a onb={() => NAME = 1}></a>", "<a on:b|c={() => NAME++}></a>", "<input bind:value={NAME}>", `<a b="c {NAME++}"></a>`,
	"<B bind:NAME />", "{#each x as NAME}{NAME.b++}{/each}", "{#each x as b (NAME++)}{/each}",
	"{#each x as NAME}{:else}{NAME++}{/each}", "{#if NAME++}{/if}", "{#if x}{@const b = NAME++}{/if}",
	"{#await x then NAME}{:catch}{NAME++}{/await}", "{#snippet b(c = NAME++)}{/snippet}", "{@html NAME++}", "{x.y(/}/) + NAME++}",
	"{x++ / 2 + NAME++ / 2}", "{() => { if (x) /[{'\"]/; NAME++ }}", "<a {...(NAME = x)}></a>", "<a b={1}{NAME++}></a>",
	"<B let:NAME c={NAME++} />", "<textarea><!--{NAME++}--></textarea>", "{#if x}CODE{/if}", "<svelte:head>CODE</svelte:head>",
	"<a {@attach () => NAME++}></a>", `<a class:b="{NAME++}"></a>`, `<a style:b="{1} {NAME++}"></a>`,
}
