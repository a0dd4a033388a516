//go:build cgo

package nominal_test

var rustStories = []story{
	{"rust/modules and crates", `
app/src/main.rs imports Engine
app/src/main.rs imports app/src/cli.rs
main calls Engine.new
main calls Engine.start
main calls cli/args.rs::parse
main calls deep
main calls renamed
main calls moved
run calls helper
tests.check calls run
Engine.start calls util.inner
Engine.start calls shout
Engine.start never private
-- app/Cargo.toml --
[package]
name = "app"
[dependencies]
other = { package = "my-core", path = "../core" }
-- core/Cargo.toml --
[package]
name = "my-core" # the library
-- app/src/main.rs --
use my_core::{Engine as Motor, prelude::*};
mod cli;
#[path = "../../cli/args.rs"] mod args;
#[path = "gen"] mod outer { pub mod file; }
fn main() { Motor::new().start(); args::parse(); deep(); other::renamed(); outer::file::moved(); }
fn helper() {}
-- cli/args.rs --
pub fn parse() {}
-- app/src/gen/file.rs --
pub fn moved() {}
-- app/src/cli.rs --
pub fn run() { super::helper(); }
#[cfg(test)] mod tests { use super::*; fn check() { run(); } }
-- core/src/lib.rs --
#[macro_use] mod macros;
mod engine;
pub use self::engine::Engine;
pub mod prelude { pub use crate::engine::parts::*; }
mod util { pub fn inner() {} }
pub fn renamed() {}
-- core/src/macros.rs --
macro_rules! shout { () => {} }
-- core/src/engine.rs --
pub mod parts;
use parts::*;
pub struct Engine;
impl Engine { pub fn new() -> Self { Engine } pub fn start(&self) { crate::util::inner(); shout!(); private(); } }
-- core/src/engine/parts/mod.rs --
pub fn deep() {}
fn private() {}`},
	{"rust/traits and impls", `
A implements Run
A.run implements Run.run
concrete calls A.run
concrete never Run.run
concrete never B.run
defaulted calls Run.twice
bounded calls Run.run
dynamic calls Run.run
blanket calls RunExt.fast
far calls A.far
derefs calls A.run
wrapped calls Arc.only_b
wrapped_other never Arc.only_b
pinned calls A.poll
pinned never Pin.poll
associated calls B.run
awaited calls A.poll
added calls A.add
added calls B.run
unimported never Arc.only_b
-- lib.rs --
mod more; mod user;
pub struct A; pub struct B; pub struct Wrap(A);
pub trait Run { fn run(&self); fn twice(&self) {} }
impl Run for A { fn run(&self) {} }
impl Run for B { fn run(&self) {} }
pub trait RunExt { fn fast(&self) {} }
impl<T> RunExt for T where T: Run {}
impl std::ops::Deref for Wrap { type Target = A; }
pub trait Only { fn only_b(&self); }
fn unimported() { mod inner { fn f(b: Arc<crate::B>) { b.only_b() } } }
impl Add for A { type Output = B; fn add(self, a: A) -> Self::Output {} }
impl Only for Arc<B> { fn only_b(&self) {} }
impl<P> Task for Pin<P> { fn poll(self: Pin<&mut Self>, cx: Cx) {} }
impl Task for A { fn poll(self: Pin<&mut Self>, cx: Cx) {} }
impl Future for A { type Output = B; }
-- more.rs --
impl crate::A { pub fn far(&self) {} }
-- user.rs --
use crate::{A, B, Only, Run, RunExt as _, Wrap};
fn concrete(a: &A) { a.run() }
fn defaulted(a: A) { a.twice() }
fn bounded<T: Send + Run>(t: T) { t.run() }
fn dynamic(t: Box<dyn Run + Send>) { t.run() }
fn blanket(a: A) { a.fast() }
fn far(a: A) { a.far() }
fn derefs(w: std::sync::Arc<Wrap>) { w.clone().run() }
fn wrapped(b: Arc<B>) { b.only_b() }
fn wrapped_other(a: Arc<A>) { a.only_b() }
fn pinned(mut a: A) { Pin::new(&mut a).poll(cx) }
async fn awaited(a: A) { a.await }
fn added(a: A) { (a + a).run() }
async fn within<F: Future>(f: F) -> F::Output {}
async fn associated(a: A) { within(a).await.run() }`},
	{"rust/receivers", `
tried calls A.go
tried never B.go
matched calls B.go
matched uses E.Two
matched never A.go
fields calls A.go
fields uses S.a
literal calls A.go
locked calls A.go
iterated calls B.go
closure calls A.go
shadowed calls B.go
shadowed never A.go
inner calls A.go
unknown calls A.only likely
outside never A.only
-- lib.rs --
mod user;
pub struct A; pub struct B;
impl A { pub fn go(&self) {} pub fn next(&self) -> B { B } pub fn only(&self) {} }
impl B { pub fn go(&self) {} }
pub enum E { One(A), Two { b: B } }
pub struct S<T> { pub a: A, pub t: T }
pub type Res<T> = Result<T, ()>;
pub async fn load() -> Res<(B, A)> {}
pub fn visit<F>(f: F) where F: FnOnce(&A) {}
-- user.rs --
use super::*;
async fn tried() { let (_, a) = load().await?; a.go(); }
fn matched(e: Option<E>) { match e { Some(E::Two { b }) => b.go(), None => {} } }
fn fields(s: S<B>) { s.a.go() }
fn literal() { let S { a, .. } = S { a: A, t: 1 }; a.go() }
fn locked(m: Arc<Mutex<Vec<A>>>) { m.lock().unwrap()[0].go() }
fn iterated(all: &[A]) { for b in all.iter().map(|a| a.next()) { b.go() } }
fn closure() { visit(|a| a.go()) }
fn shadowed(x: A) { let x = x.next(); x.go() }
fn inner() { use crate::A as Local; fn make() -> Local {} make().go() }
fn unknown(a: A) { ext::wrap(a).only() }
fn outside(s: std::fs::File) { s.only() }`},
	{"rust/macros and cfg", `
use_items calls spawn
use_items calls Handle.enter
use_items calls Handle.extra
use_items uses LOCAL
use_items calls chosen
in_arguments calls Handle.enter
in_arguments calls spawn
in_arguments never other
in_select calls Handle.enter
in_closure calls Handle.enter
wrap uses spawn
platform calls unix.rs::Pipe.open
platform calls windows.rs::Pipe.open likely
-- lib.rs --
cfg_rt! {
    mod rt;
    pub use rt::spawn;
}
thread_local!(static LOCAL: u8 = 0);
cfg_if::cfg_if! { if #[cfg(a)] { fn chosen() {} } else { fn other() {} } }
bitflags! { struct Flags: u32 { const A = 1; } }
macro_rules! wrap { () => { $crate::rt::spawn() } }
fn use_items() { let h = spawn(); h.enter(); h.extra(); LOCAL; chosen(); }
fn in_arguments() { assert_eq!(vec![spawn().enter()], |other| other, "{}", 1); }
fn in_closure() { check!(|h: rt::Handle| h.enter()); }
fn in_select(h: rt::Handle) { select! { x = h.enter() => {} } }
#[cfg(windows)] #[path = "windows.rs"] mod sys;
#[cfg(unix)] #[path = "unix.rs"] mod sys;
fn platform(p: sys::Pipe) { p.open() }
-- rt.rs --
pub fn spawn() -> Handle {}
cfg_a! { cfg_b! { pub struct Handle; } }
impl Handle {
    pub fn enter(&self) {}
    cfg_net! { pub fn extra(&self) {} }
}
-- unix.rs --
pub struct Pipe; impl Pipe { pub fn open(&self) {} }
-- windows.rs --
pub struct Pipe; impl Pipe { pub fn open(&self) {} }`},
	{"rust/circles", `
f calls g
-- a.rs --
#[path = "b.rs"] mod b;
pub use b::*; pub use b::X as Y;
type T = U; type U = (T, T);
trait P: Q {} trait Q: P {}
struct S<A>(A); impl<A> Deref for S<A> { type Target = S<S<A>>; }
impl<A: Deref> Future for S<A> { type Output = (<S<A::Target>>::Output, A::Output); }
fn f(y: Y, t: T, s: S<T>, p: impl P) { g(); missing(); y.m(); t.0.m(); s.m(); s.await.m(); p.m(); }
-- b.rs --
#[path = "a.rs"] mod a;
pub use super::*; pub use super::Y as X;
pub fn g() {}`},
}
