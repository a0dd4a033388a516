// Package typescript reads TypeScript and JavaScript, with JSX, and the components of
// Vue, Svelte and Astro as package markup rewrites them.
//
// One pass over a file's syntax tree finds its declarations, which is all that
// an outline needs. A second translates scopes, imports, types and expressions
// for package script, which does the linking; this package tells it which file
// a module specifier names. Without cgo the package is empty.
package typescript
