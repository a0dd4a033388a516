//go:build cgo

package nominal_test

var csharpStories = []story{
	{"csharp/extension blocks", `
Use.Run calls More.Twice
More.Twice calls Item.Go
More.Size calls Item.Go
-- A.cs --
class Item { public int Go() => 1; }
static class More {
  extension(Item item) {
    public int Twice(int n) => item.Go();
    public int Size => item.Go();
  }
  extension(Item) { public static int Zero() => 0; }
}
class Use { void Run(Item i) { i.Twice(2); } }
`},
	{"csharp/namespaces and usings", `
Use.Outer uses Shared
Use.Imported uses lib/A.cs::Box
Use.Imported never lib/B.cs::Box
Use.Aliased uses lib/B.cs::Box
Use.Generic calls Item.Go
Use.Static calls Util.Twice
Use.Global uses Item
Use.FromProject uses Extra
Use.Arity uses lib/Generic.cs::Box
Use.Arity never lib/A.cs::Box
app/Use.cs imports lib/B.cs::Box
Other.Global never Item
-- app/App.csproj --
<Project><ItemGroup><Using Include="Lib.More" /></ItemGroup></Project>
-- other/Other.csproj --
<Project />
-- other/Other.cs --
class Other { void Global(Item i) {} }
-- lib/A.cs --
namespace Lib.A { public class Box {} }
namespace App { class Shared {} }
namespace Lib { namespace More { class Extra {} } }
-- lib/Generic.cs --
namespace Lib.A; public class Box<T> {}
-- lib/B.cs --
namespace Lib.B;
public class Box {}
public static class Util { public static int Twice(int n) => n; }
-- lib/C.cs --
namespace Lib.C; public class Item { public void Go() {} }
-- app/Usings.cs --
global using Lib.C;
-- app/Use.cs --
using Lib.A;
using static Lib.B.Util;
using Second = Lib.B.Box;
using Items = System.Collections.Generic.List<Lib.C.Item>;
namespace App.Inner;
class Use {
  void Outer(Shared s) {}
  void Imported(Box b) {}
  void Aliased(Second b) {}
  void Generic(Items all) => all[0].Go();
  int Static() => Twice(1);
  void Global(Item i) {}
  void FromProject(Extra e) {}
  void Arity(Box<int> b) {}
}`},
	{"csharp/partial classes and inheritance", `
Part.One calls Part.Two
Part.One calls Base.Help
Part.Two calls A.Go
Part extends Base
Part implements IRun
Part.Run implements IRun.Run
Part.Stop implements IRun.Stop
Part.Size implements Base.Size
Part.Hidden never Base.Hidden
Part.Part calls Base.Base
Use.F uses One.cs::Part
Use.F uses Two.cs::Part
Use.F calls A.Go
-- Types.cs --
class A { public void Go() {} }
class B { public void Go() {} }
interface IRun { void Run(); void Stop(); }
class Base { public Base(int n) {} protected void Help() {} public virtual int Size => 0; public void Hidden() {} }
-- One.cs --
partial class Part<T> : IRun { A a; void One() { Two(); Help(); } public void Run() {} void IRun.Stop() {} }
-- Two.cs --
partial class Part<T> : Base { Part() : base(1) {} void Two() => a.Go(); public T Item { get; } public override int Size => 1; public new void Hidden() {} }
-- Use.cs --
class Use { void F(Part<A> p) => p.Item.Go(); }`},
	{"csharp/extension methods", `
Use.Own calls A.Go
Use.Own never Ext.Go
Use.Extended calls Ext.Go
Use.Chained calls A.Go
Use.Library calls Ext.Shout
Use.Instance never Ext.Contains
Use.Unseen never Hidden.Wave
-- Types.cs --
class A { public void Go() {} }
class B : IThing {}
interface IThing {}
namespace Tools { static class Ext {
  public static void Go(this IThing t) {}
  public static T Same<T>(this T t) => t;
  public static void Shout(this string s) {}
  public static bool Contains(this IEnumerable<string> all, string s) => true;
} }
namespace Far { static class Hidden { public static void Wave(this A a) {} } }
-- Use.cs --
using Tools;
class Use {
  void Own(A a) => a.Go();
  void Extended(B b) => b.Go();
  void Chained(A a) => a.Same().Go();
  void Library() => "a".Shout();
  void Instance(string s) => s.Contains("a");
  void Unseen(A a) => a.Wave();
}`},
	{"csharp/receivers", `
Use.Awaited calls A.Go
Use.Awaited never B.Go
Use.Linq calls B.Go
Use.Query calls A.Go
Use.Out calls A.Go
Use.Pairs calls A.Go
Use.Pattern calls B.Go
Use.Maybe calls B.Go
Use.Primary calls A.Go
Use.Target calls B.B
Use.Initialized uses A.Next
Use.Local calls A.Go
Use.Record calls A.Go
Use.Overload calls B.Go
Use.Overload never A.Go
Use.Delegate calls A.Go
Use.Same uses Color
Use.Same never Use.Color
Use.Marked uses TagAttribute
Use.Marked uses TagAttribute.Level
Use.Branch calls B.Go
-- Types.cs --
class A { public void Go() {} public B Next { get; set; } public A Pick(string s) => null; public B Pick(int n, params int[] more) => null; }
class B { public B() {} public void Go() {} }
record Pair(A Left);
enum Color { Red }
delegate void Visit(A a);
class TagAttribute { public int Level { get; set; } }
-- Use.cs --
class Use(A first) {
  Color Color { get; }
  async Task Awaited(Task<A> t) { var a = await t.ConfigureAwait(false); a.Go(); }
  void Linq(List<A> all) => all.Where(a => true).Select(a => a.Next).First().Go();
  void Query(A[] all) { _ = from a in all select a.Go(); }
  void Out(Dictionary<int, A> d) { if (d.TryGetValue(1, out var a)) a.Go(); }
  void Pairs(Dictionary<int, A> d) { foreach (var (_, a) in d) a.Go(); }
  void Pattern(object o) { if (o is A { Next: var b }) b.Go(); }
  void Maybe(A a) => a?.Next?.Go();
  void Primary() => first.Go();
  void Target(A a) { a.Next = new(); }
  A Initialized() => new A { Next = null };
  void Local() { Make().Go(); A Make() => null; }
  void Record(Pair p) => p.Left.Go();
  void Overload(A a) => a.Pick(1, 2, 3).Go();
  void Delegate() { Visit v = a => a.Go(); }
  object Same() => Color.Red;
  [Tag(Level = 1)] void Marked() {}
#if A
#else
  void Branch(B b) => b.Go();
#endif
}`},
	{"csharp/a directive through a declaration", `
Use implements IRun
Use.Run calls A.Go
-- Types.cs --
interface IRun {}
class A { public void Go() {} }
-- Use.cs --
class Use : IRun
#if NET
  , IDisposable
#else
  , IOld
#endif
{ void Run(A a) => a.Go(); }`},
	{"csharp/circles", `
A.F calls B.G
-- A.cs --
using X = Y; using Y = X; using static A;
partial class A : B { void F(X x) { G(); x.H(); } }
partial class A : A {}
-- B.cs --
class B : A { public void G() {} class C<T> : C<C<T>> where T : T { T t; void H() => t.I(); } }`},
}
