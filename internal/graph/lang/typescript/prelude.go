//go:build cgo

package typescript

// prelude describes how values pass through the built-in containers, and through
// those of Vue and Svelte. What it leaves out is taken to be foreign. The names between
// double underscores are those of package script.
const prelude = `
type Visit<T, R = void> = (item: T, index: number) => R
class Array<T> {
	static from<T>(items: T[]): T[]
	__item__: T
	at(): T; pop(): T; shift(): T; push(...items: T[]): number
	find(f: Visit<T>): T; findLast(f: Visit<T>): T; findIndex(f: Visit<T>): number
	filter(f: Visit<T>): T[]; some(f: Visit<T>): boolean; every(f: Visit<T>): boolean; forEach(f: Visit<T>): void
	map<U>(f: (item: T, index: number) => U): U[]; flatMap<U>(f: (item: T, index: number) => U): U
	reduce<U>(f: (sum: U, item: T) => U, initial: U): U
	sort(f: (a: T, b: T) => number): T[]; toSorted(f: (a: T, b: T) => number): T[]
	slice(): T[]; splice(): T[]; concat(): T[]; reverse(): T[]; values(): T[]; entries(): [number, T][]
}
interface Promise<T> {
	__awaited__: T
	then<U>(f: (value: T) => U): Promise<Awaited<U>>; catch(): Promise<T>; finally(): Promise<T>
}
class Map<K, V> {
	__item__: [K, V]
	get(): V; set(key: K, value: V): this; keys(): K[]; values(): V[]; entries(): [K, V][]
	forEach(f: (value: V, key: K) => void): void
}
class Set<T> { constructor(items?: T[]); __item__: T; values(): T[]; forEach(f: Visit<T>): void }
class Error { constructor(message?: string, options?: any) }
class WeakRef<T> { constructor(target: T); deref(): T }
interface Record<K, V> { [key: string]: V }
declare const Promise: { resolve<T>(value: T): Promise<Awaited<T>> }
declare const Object: {
	freeze<T>(value: T): T; assign<T, U>(to: T, from: U): T & U
	values<T>(value: T): T[string][]; entries<T>(value: T): [string, T[string]][]
}
declare function defineProps<T>(): T
declare function withDefaults<T>(props: T): T
declare const $state: { <T>(value: T): T; raw<T>(value: T): T; snapshot<T>(value: T): T }
declare const $derived: { <T>(value: T): T; by<T>(f: () => T): T }
declare function defineModel<T>(): __vue.Ref<T>
namespace __vue {
	interface Ref<T> { value: T; __unwrapped__: T }
	function ref<T>(value?: T): Ref<T>
	function computed<T>(f: () => T, debug?: any): Ref<T>
	function reactive<T>(value: T): T
	export { Ref as ShallowRef, Ref as ComputedRef, ref as shallowRef }
	export { reactive as shallowReactive, reactive as readonly, reactive as markRaw }
}
namespace __svelte {
	interface Readable<T> { subscribe(run: (value: T) => void): void; update(f: (value: T) => T): void }
	function readable<T>(value?: T, start?: any): Readable<T>
	export { Readable as Writable, readable as writable }
}
export {
	__vue, __svelte, defineProps, defineModel, withDefaults, $state, $derived,
	Error, Array, Array as ReadonlyArray, Array as Iterable, Array as IterableIterator, Array as Generator,
	Array as AsyncIterable, Array as AsyncIterableIterator, Array as AsyncGenerator,
	Promise, Promise as PromiseLike, Map, Map as ReadonlyMap, Map as WeakMap, Set, Set as ReadonlySet, WeakRef, Record, Object,
}
`

// The namespaces of the prelude.
const (
	vueLibrary    = "__vue"
	svelteLibrary = "__svelte"
)

// commonNames are globals and members of the standard library, the web platform,
// Node and the test runners.
const commonNames = `
AbortController ArrayBuffer Blob Boolean Buffer Date Element Error Event File FormData Function HTMLElement Headers
Infinity JSON Math NaN Number Omit Parameters Partial Pick Proxy ReadableStream Readonly Reflect RegExp Request Response
ReturnType String Symbol TextDecoder TextEncoder TypeError URL URLSearchParams Uint8Array __dirname afterAll afterEach
arguments beforeAll beforeEach clearInterval clearTimeout console crypto decodeURIComponent describe document
encodeURIComponent expect exports global globalThis isNaN it jest module navigator parseFloat parseInt process require
setInterval setTimeout vi window

abort add addEventListener all any append appendChild apply assign at arrayBuffer bind blob blur body buffer call cancel
catch charAt charCodeAt children clear click clone close code concat constructor contains create data debug decode delete
destroy dispatchEvent emit encode end endsWith entries error every exec fetch fill filter finally find findIndex flat
flatMap flush focus forEach format formData from get getAll getAttribute getItem getReader getTime has hasOwnProperty
headers id includes indexOf info join json key keys lastIndexOf length listen log map match matchAll max message method
min name next now off on once open padEnd padStart parse pipe pop preventDefault push querySelector read reduce reject
remove removeChild removeEventListener removeItem repeat replace replaceAll resolve return reverse search select send set
setAttribute setItem shift size slice some sort splice split stack start startsWith status stop stringify substring
test text then throw toFixed toISOString toJSON toLowerCase toString toUpperCase trim type unshift update url value
valueOf values warn write
`

// builtins are the globals of the platforms, frameworks and test runners, as far as
// they may take the place of an import or a local name.
const builtins = `
AbortController AbortSignal AggregateError ArrayBuffer Awaited BigInt Blob BodyInit Boolean BroadcastChannel Buffer Bun Cache
CloseEvent Comment CompressionStream Crypto CryptoKey CustomEvent DOMException DOMParser Date DecompressionStream Deno Disposable
Document Element Error ErrorEvent Event EventListener EventSource EventTarget Exclude Extract File FormData Function HTMLElement
Headers HeadersInit Image Infinity Intl Iterator JSON JSX Location Math MessageChannel MessageEvent MessagePort MutationObserver NaN
NoInfer Node NodeJS NonNullable Notification Number Omit Option Parameters Partial PerformanceObserver Pick Proxy Range React ReadableStream
Readonly Reflect RegExp Request RequestInfo RequestInit Required ResizeObserver Response ResponseInit ReturnType Selection Storage
String Symbol Temporal Text TextDecoder TextDecoderStream TextEncoder TextEncoderStream TransformStream TypeError URL URLPattern
URLSearchParams Uint8Array WebSocket Window Worker WritableStream XMLHttpRequest

AnimationEvent ClipboardEvent DragEvent FocusEvent InputEvent KeyboardEvent MouseEvent PointerEvent SubmitEvent TouchEvent
UIEvent WheelEvent

__dirname __filename alert arguments atob blur btoa caches clearImmediate clearInterval clearTimeout close confirm console crypto
decodeURIComponent document encodeURIComponent escape event exports fetch focus global globalThis history isFinite isNaN length
localStorage location module name navigator open origin parent parseFloat parseInt performance process queueMicrotask
requestAnimationFrame require screen self sessionStorage setImmediate setInterval setTimeout status stop structuredClone top window

after afterAll afterEach before beforeAll beforeEach describe expect expectTypeOf it jest suite test vi

defineEmits defineExpose defineOptions defineSlots
`
