// Prints the tree that javac gives for each file, with names resolved by its attribution.

import com.sun.source.tree.*;
import com.sun.source.util.*;
import com.sun.tools.javac.api.JavacTaskPool;
import java.io.*;
import java.net.URI;
import java.nio.charset.StandardCharsets;
import java.util.*;
import java.util.stream.Collectors;
import javax.lang.model.element.*;
import javax.tools.*;

class Oracle extends TreePathScanner<Void, Oracle.Node> {
  static class Node {
    String kind, name = "", value = "";
    long start, end;
    boolean list, function;
    List<String> writes = new ArrayList<>();
    List<Node> children = new ArrayList<>();

    Node add(String kind, boolean list) {
      Node child = new Node();
      child.kind = kind;
      child.list = list;
      children.add(child);
      return child;
    }

    @Override
    public String toString() {
      return "{\"kind\":" + quote(kind) + ",\"name\":" + quote(name) + ",\"value\":" + quote(value) + ",\"start\":" + start + ",\"end\":" + end
          + ",\"list\":" + list + ",\"function\":" + function + ",\"writes\":" + writes + ",\"children\":" + children + "}";
    }
  }

  static String quote(String text) {
    StringBuilder out = new StringBuilder("\"");
    for (char c : text.toCharArray()) out.append(c < ' ' || c > '~' || c == '"' || c == '\\' ? String.format("\\u%04x", (int) c) : String.valueOf(c));
    return out.append('"').toString();
  }

  public static void main(String[] args) throws IOException {
    JavacTaskPool pool = new JavacTaskPool(1); // which loads the standard library once
    JavaFileManager files = ToolProvider.getSystemJavaCompiler().getStandardFileManager(null, null, null);
    BufferedReader in = new BufferedReader(new InputStreamReader(System.in));
    for (String line; (line = in.readLine()) != null; ) {
      String text = new String(HexFormat.of().parseHex(line, 0, line.indexOf(' ')), StandardCharsets.UTF_8);
      JavaFileObject source = new SimpleJavaFileObject(URI.create("string:///A.java"), JavaFileObject.Kind.SOURCE) {
        @Override
        public CharSequence getCharContent(boolean ignoreErrors) {
          return text;
        }
      };
      DiagnosticCollector<JavaFileObject> problems = new DiagnosticCollector<>();
      List<String> options = List.of("-proc:none", "--should-stop=ifError=ATTR");
      System.out.println((Object) pool.getTask(null, files, problems, options, null, List.of(source), task -> read(task, problems)));
    }
  }

  static Node read(JavacTask task, DiagnosticCollector<JavaFileObject> problems) {
    try {
      CompilationUnitTree unit = task.parse().iterator().next();
      boolean valid = problems.getDiagnostics().stream().noneMatch(d -> d.getKind() == Diagnostic.Kind.ERROR);
      Node root = valid ? new Oracle(task, unit).convert() : null;
      // javac looks into only one of two classes of a name, and so loses the other's assignments.
      return problems.getDiagnostics().stream().anyMatch(Oracle::isSecondClass) ? null : root;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  static boolean isSecondClass(Diagnostic<?> problem) {
    return problem.getCode().equals("compiler.err.duplicate.class")
        || problem.getCode().equals("compiler.err.already.defined") && problem.getMessage(Locale.ROOT).matches("(?s)(class|interface|enum|record) .*");
  }

  final JavacTask task;
  final CompilationUnitTree unit;
  final Trees trees;
  final Map<Tree, String> symbols = new HashMap<>();
  final Set<String> fields = new HashSet<>();
  final Map<Node, TreePath> targets = new HashMap<>();

  Oracle(JavacTask task, CompilationUnitTree unit) {
    this.task = task;
    this.unit = unit;
    this.trees = Trees.instance(task);
  }

  // Attribution adds to the tree, so it comes last. It is slow, and so is left out if no field could be assigned.
  Node convert() throws IOException {
    Node root = new Node();
    scan(new TreePath(unit), root);
    targets.values().removeIf(target -> !fields.contains(nameOf(target.getLeaf())));
    if (!targets.isEmpty()) task.analyze();
    targets.forEach((assignment, target) -> {
      Element field = trees.getElement(target);
      boolean own = !(target.getLeaf() instanceof MemberSelectTree select) || select.getExpression().toString().equals("this")
          || field != null && field.getModifiers().contains(Modifier.STATIC);
      String name = field == null || !field.getKind().isField() ? null : symbols.get(trees.getTree(field));
      if (own && name != null) assignment.writes.add(quote(name));
    });
    root.kind = "";
    return root;
  }

  @Override
  public Void visitCompilationUnit(CompilationUnitTree tree, Node root) {
    scan(tree.getPackage(), root);
    Node list = root.add("types", true);
    scan(tree.getImports(), list);
    return scan(tree.getTypeDecls(), list);
  }

  @Override
  public Void visitClass(ClassTree tree, Node node) {
    scan(tree.getModifiers(), node);
    scan(tree.getTypeParameters(), node);
    scan(tree.getExtendsClause(), node.add("extends", false));
    scan(tree.getImplementsClause(), node.add("implements", false));
    scan(tree.getPermitsClause(), node.add("permits", false));
    return scan(tree.getMembers(), node.add("members", true));
  }

  @Override
  public Void scan(Tree tree, Node parent) {
    if (tree == null || tree instanceof EmptyStatementTree && parent.list) return null;
    Node node = parent.add(tree.getKind() + " " + detail(tree), tree instanceof BlockTree);
    node.start = trees.getSourcePositions().getStartPosition(unit, tree);
    node.end = trees.getSourcePositions().getEndPosition(unit, tree);
    node.function = tree instanceof MethodTree || tree instanceof LambdaExpressionTree;
    declare(tree, node, parent);
    Tree target = tree instanceof AssignmentTree t ? t.getVariable()
        : tree instanceof CompoundAssignmentTree t ? t.getVariable()
        : tree instanceof UnaryTree t && t.getKind().name().endsWith("CREMENT") ? t.getExpression() : null;
    while (target instanceof ParenthesizedTree || target instanceof ArrayAccessTree) {
      target = target instanceof ParenthesizedTree t ? t.getExpression() : ((ArrayAccessTree) target).getExpression();
    }
    if (target != null) targets.put(node, new TreePath(new TreePath(getCurrentPath(), tree), target));
    return super.scan(tree, node);
  }

  void declare(Tree tree, Node node, Node list) {
    Tree holder = getCurrentPath().getLeaf();
    if (!list.list || nameOf(tree).isEmpty() || holder != unit && !(holder instanceof ClassTree && symbols.containsKey(holder))) return;
    String name = nameOf(tree).equals("<init>") ? nameOf(holder) : nameOf(tree);
    node.name = holder == unit ? name : symbols.get(holder) + "." + name;
    symbols.put(tree, node.name);
    if (tree instanceof VariableTree field) {
      fields.add(name);
      boolean isConstant = holder.getKind() == Tree.Kind.ENUM && field.toString().contains("/*public static final*/");
      boolean isComponent = holder.getKind() == Tree.Kind.RECORD && !field.getModifiers().getFlags().contains(Modifier.STATIC);
      if (isConstant || isComponent) node.value = "" + list.children.size();
    }
  }

  static String nameOf(Tree tree) {
    return (tree instanceof IdentifierTree t ? t.getName()
        : tree instanceof MemberSelectTree t ? t.getIdentifier()
        : tree instanceof MemberReferenceTree t ? t.getName()
        : tree instanceof ClassTree t ? t.getSimpleName()
        : tree instanceof MethodTree t ? t.getName()
        : tree instanceof VariableTree t ? t.getName()
        : tree instanceof TypeParameterTree t ? t.getName() : "").toString();
  }

  static String detail(Tree tree) {
    return tree instanceof ModifiersTree t ? t.getFlags().stream().map(Modifier::name).collect(Collectors.joining(" "))
        : tree instanceof LiteralTree || tree instanceof PrimitiveTypeTree || tree instanceof BreakTree || tree instanceof ContinueTree ? tree.toString()
        : tree instanceof LabeledStatementTree t ? t.getLabel().toString()
        : tree instanceof BlockTree t ? "" + t.isStatic() : nameOf(tree);
  }
}
