import com.sun.source.tree.*;
import com.sun.source.util.*;
import java.nio.charset.StandardCharsets;
import java.nio.file.*;
import java.util.*;
import javax.lang.model.element.*;
import javax.lang.model.type.*;
import javax.lang.model.util.*;
import javax.tools.*;

/**
 * Prints what javac resolves each name under a directory to. Libraries come
 * from CLASSPATH; a name that depends on a missing one is reported as unknown.
 */
public class Uses extends TreePathScanner<Void, Void> {
    record Decl(String file, String name) {}

    static Path root;
    static Trees trees;
    static Elements elements;
    static final Map<Element, Decl> decls = new HashMap<>();
    static final Set<String> lines = new LinkedHashSet<>();

    public static void main(String[] args) throws Exception {
        root = Path.of(args[0]).toRealPath();
        List<Path> sources;
        try (var walk = Files.walk(root)) {
            sources = walk.filter(p -> p.toString().endsWith(".java") && !p.endsWith("module-info.java")).sorted().toList();
        }
        var compiler = ToolProvider.getSystemJavaCompiler();
        var files = compiler.getStandardFileManager(null, null, StandardCharsets.UTF_8);
        var options = List.of("-proc:none", "--should-stop=ifError=FLOW", "--should-stop=ifNoError=FLOW");
        var task = (JavacTask) compiler.getTask(null, files, error -> {}, options, null, files.getJavaFileObjectsFromPaths(sources));
        var units = task.parse();
        task.analyze();
        trees = Trees.instance(task);
        elements = task.getElements();
        for (var unit : units) {
            print("file", file(unit));
            for (var type : unit.getTypeDecls()) declare(new TreePath(new TreePath(unit), type), "");
        }
        for (var unit : units) new Uses().scan(unit, null);
        System.out.write((String.join("\n", lines) + "\n").getBytes(StandardCharsets.UTF_8));
        System.out.flush();
    }

    static void declare(TreePath path, String prefix) {
        var element = trees.getElement(path);
        if (element == null || !written(path)) return;
        String name;
        if (path.getLeaf() instanceof ClassTree type) {
            name = prefix + type.getSimpleName();
            for (var member : type.getMembers()) declare(new TreePath(path, member), name + ".");
        } else if (path.getLeaf() instanceof MethodTree) {
            name = prefix + (element.getKind() == ElementKind.CONSTRUCTOR ? element.getEnclosingElement() : element).getSimpleName();
        } else {
            return;
        }
        var decl = new Decl(file(path.getCompilationUnit()), name);
        decls.put(element, decl);
        print("decl", decl.file, "name", name);
    }

    /** Tells source text from the default constructors and super() calls that javac adds. */
    static boolean written(TreePath path) {
        return trees.getSourcePositions().getEndPosition(path.getCompilationUnit(), path.getLeaf()) >= 0;
    }

    @Override public Void visitIdentifier(IdentifierTree tree, Void v) {
        mention(tree.getName());
        return null;
    }

    @Override public Void visitMemberSelect(MemberSelectTree tree, Void v) {
        mention(tree.getIdentifier());
        return super.visitMemberSelect(tree, v);
    }

    @Override public Void visitMemberReference(MemberReferenceTree tree, Void v) {
        mention(tree.getMode() == MemberReferenceTree.ReferenceMode.NEW ? lastName(tree.getQualifierExpression()) : tree.getName());
        return super.visitMemberReference(tree, v);
    }

    @Override public Void visitNewClass(NewClassTree tree, Void v) {
        mention(lastName(tree.getIdentifier()));
        return super.visitNewClass(tree, v);
    }

    /** An anonymous class calls the constructor of its superclass from one that javac adds. */
    @Override public Void visitMethodInvocation(MethodInvocationTree tree, Void v) {
        var callee = trees.getElement(new TreePath(getCurrentPath(), tree.getMethodSelect()));
        if (callee != null && callee.getKind() == ElementKind.CONSTRUCTOR) {
            var path = getCurrentPath();
            while (!(path.getLeaf() instanceof ClassTree)) path = path.getParentPath();
            if (((ClassTree) path.getLeaf()).getSimpleName().isEmpty()) use(callee);
        }
        return super.visitMethodInvocation(tree, v);
    }

    /** javac gives a static import no symbol, since it may name several members. */
    @Override public Void visitImport(ImportTree tree, Void v) {
        if (!tree.isStatic()) return super.visitImport(tree, v);
        var select = (MemberSelectTree) tree.getQualifiedIdentifier();
        if (trees.getElement(new TreePath(getCurrentPath(), select.getExpression())) instanceof TypeElement owner) {
            for (var member : elements.getAllMembers(owner)) {
                if (member.getSimpleName().equals(select.getIdentifier())) use(member);
            }
        }
        return scan(select.getExpression(), v);
    }

    void mention(CharSequence name) {
        if (!written(getCurrentPath())) return;
        var element = trees.getElement(getCurrentPath());
        if (element == null || element.asType().getKind() == TypeKind.ERROR && !element.getKind().isField()) {
            print("unknown", name.toString(), "user", file(getCurrentPath().getCompilationUnit()));
        } else {
            use(element);
        }
    }

    void use(Element element) {
        var decl = decls.get(element);
        var user = file(getCurrentPath().getCompilationUnit());
        if (decl != null && !decl.file.equals(user)) print("decl", decl.file, "name", decl.name, "user", user);
    }

    static String lastName(Tree type) {
        return type.toString().replaceAll("<.*", "").replaceAll(".*\\.", "");
    }

    static String file(CompilationUnitTree unit) {
        return root.relativize(Path.of(unit.getSourceFile().toUri())).toString().replace('\\', '/');
    }

    static void print(String... pairs) {
        var line = new StringJoiner(",", "{", "}");
        for (int i = 0; i < pairs.length; i += 2) line.add('"' + pairs[i] + "\":\"" + pairs[i + 1].replace("\"", "\\\"") + '"');
        lines.add(line.toString());
    }
}
