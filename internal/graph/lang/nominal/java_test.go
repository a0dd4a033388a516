//go:build cgo

package nominal_test

var javaStories = []story{
	{"java/packages and imports", `
app/Use.java imports a/Box.java::Box
app/Use.java imports Util.twice
Use.run uses a/Box.java::Box
Use.run never b/Box.java::Box
Use.run uses Crate
Use.run uses Near
Use.run calls Util.twice
Use.run uses Util.MAX
Use.run uses Crate.Lid
Use.full uses b/Box.java::Box
Use.outside never List
-- a/Box.java --
package x.a; public class Box {}
-- b/Box.java --
package x.b; public class Box {}
-- b/Crate.java --
package x.b; public class Crate { public static class Lid {} }
-- b/Util.java --
package x.b; public class Util { public static final int MAX = 1; public static int twice(int n) { return n; } }
-- elsewhere/Near.java --
package x.app; class Near {}
-- elsewhere/List.java --
package x.app; class List {}
-- app/Use.java --
package x.app;
import java.util.List;
import x.a.Box;
import x.b.*;
import static x.b.Util.twice;
import static x.b.Util.*;
class Use {
  void run(Box b, Crate.Lid lid, Near n) { twice(MAX); }
  void full(x.b.Box b) {}
  void outside(List<String> list) {}
}`},
	{"java/methods of one name", `
Use.param calls A.go
Use.param never B.go
Use.field calls B.go
Use.field never A.go
Use.made calls B.go
Use.made calls B.B
Use.returned calls B.go
Use.shadowed calls A.go
Use.shadowed never B.go
Use.cast calls A.go
Use.matched calls A.go
Use.array calls A.go
Use.reference calls A.go
-- A.java --
class A { void go() {} B next() { return null; } }
-- B.java --
class B { B(int n) {} void go() {} }
-- Use.java --
class Use {
  B b;
  void param(A a) { a.go(); }
  void field() { { A b = null; } this.b.go(); b.go(); }
  void made() { var x = new B(1); x.go(); }
  void returned(A a) { a.next().go(); }
  void shadowed(A b) { b.go(); }
  void cast(Object o) { ((A) o).go(); }
  void matched(Object o) { if (o instanceof A a) a.go(); }
  void array(A... all) { all[0].go(); }
  void reference() { run(A::go); }
}`},
	{"java/inheritance and overloads", `
Sub extends Base
Sub implements Shape
Sub.area implements Shape.area
Sub.put implements Base.put
Sub.Sub calls Base.Base
Sub.area calls Base.size
Use.own calls Sub.put
Use.own never Base.put
Use.inherited calls Base.put
Use.inherited never Sub.put
Use.byType calls A.go
Use.byType never B.go
Use.byCount calls B.go
Use.through calls Shape.area
Use.through never Sub.area
Use.anonymous implements Shape.area
Use.anonymous calls Shape.sides
-- Types.java --
class A { void go() {} }
class B { void go() {} }
interface Shape { int area(); default int sides() { return 0; } }
class Base<T> { Base(int n) {} void put(T t) {} void put(int n) {} int size() { return 0; } A pick(String s) {} B pick(int n) {} B pick() {} }
-- Sub.java --
class Sub extends Base<A> implements Shape {
  Sub() { super(1); }
  public int area() { return super.size(); }
  void put(A a) {}
}
-- Use.java --
class Use {
  void own(Sub s, A a) { s.put(a); }
  void inherited(Sub s) { s.put(1); }
  void byType(Sub s) { s.pick("a").go(); }
  void byCount(Sub s) { s.pick().go(); }
  void through(Shape s) { s.area(); }
  void anonymous() { new Shape() { public int area() { return sides(); } }; }
}`},
	{"java/generics and lambdas", `
Use.box calls A.go
Use.list calls A.go
Use.loop calls A.go
Use.stream calls B.go
Use.bound calls A.go
Use.inferred calls B.go
Use.own calls A.go
Use.record calls A.go
Use.cases uses Color.RED
Use.cases uses Tag.level
-- Types.java --
class A { void go() {} B next() {} }
class B { void go() {} }
class Box<T> { T get() {} static <U> Box<U> of(U u) {} }
interface Visitor { void visit(A a); }
record Pair(A left) {}
enum Color { RED }
@interface Tag { int level(); }
-- Use.java --
import java.util.*;
class Use {
  void box(Box<A> b) { b.get().go(); }
  void list(Map<String, List<A>> m) { m.get("k").get(0).go(); }
  void loop(Set<? extends A> all) { for (var a : all) a.go(); }
  void stream(List<A> all) { all.stream().map(a -> a.next()).forEach(b -> b.go()); }
  <T extends A> void bound(T t) { t.go(); }
  void inferred(B b) { Box.of(b).get().go(); }
  Visitor own() { return a -> a.go(); }
  void record(Pair p) { p.left().go(); }
  @Tag(level = 1) void cases(Color c) { switch (c) { case RED: break; } }
}`},
	{"java/guesses", `
Use.only calls A.frob likely
Use.several calls A.go potential
Use.several calls B.go potential
Use.common calls A.close potential
Use.outside never A.frob
-- Types.java --
class A { void go() {} void frob() {} void close() {} }
class B { void go() {} }
-- Use.java --
class Use {
  void only(A a) { Lib.wrap(a).frob(); }
  void several(A a) { Lib.wrap(a).go(); }
  void common(A a) { Lib.wrap(a).close(); }
  void outside(Socket s) { s.frob(); s.channel().frob(); }
}`},
	{"java/circles", `
A.f calls B.g
-- A.java --
import static B.*;
class A extends B implements A.I { void f() { g(); h(); } <T extends T> void t(T t) { t.x(); } }
-- B.java --
import static A.*;
class B extends A { void g() {} class C<T> extends C<C<T>> { C<T> c = c.c.d; } }`},
}
