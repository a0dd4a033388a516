"""Prints the uses of declarations across the files of a repository, as jedi sees them.

Usage: python3 uses.py DIR

The declarations scored are the top-level functions, classes and variables, and
the methods and properties of top-level classes. Methods such as __init__ are
left out: Python calls them without naming them, and jedi follows only names.
pytest must be installed for jedi to follow a test's parameters to fixtures.
"""

import ast
import json
import sys
from pathlib import Path

import jedi
from jedi.inference.gradual import typeshed

ROOT = Path(sys.argv[1])
FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef)

# jedi ships stubs for old versions of some libraries, flask among them, and
# prefers them to the source that is being scored.
stub_folders = typeshed._get_typeshed_directories
typeshed._get_typeshed_directories = lambda version: (
    folder for folder in stub_folders(version) if not folder.is_third_party
)


def emit(**fact):
    print(json.dumps(fact))


def statements(body):
    """Yields the statements of a body, with those under "if", "try" and "with"."""
    for node in body:
        if isinstance(node, (ast.If, ast.Try, ast.With, ast.ExceptHandler)):
            for part in ("body", "handlers", "orelse", "finalbody"):
                yield from statements(getattr(node, part, []))
        else:
            yield node


def declarations(tree):
    """Yields the line, the own name and the full name of each that is scored."""
    for node in statements(tree.body):
        if isinstance(node, (*FUNCTIONS, ast.ClassDef)):
            yield node.lineno, node.name, node.name
        if isinstance(node, ast.ClassDef):
            for member in statements(node.body):
                if isinstance(member, FUNCTIONS) and not member.name.endswith("__"):
                    yield member.lineno, member.name, f"{node.name}.{member.name}"
        if isinstance(node, (ast.Assign, ast.AnnAssign)):
            for name in ast.walk(node):
                if isinstance(name, ast.Name) and isinstance(name.ctx, ast.Store):
                    yield name.lineno, name.id, name.id


def mentions(tree):
    """Yields the kind, text, line and end of each name that may be another file's.

    A keyword argument, or a method that overrides, names nothing, though jedi
    would take it to the class's member of that name. A plain name is another
    file's only through an import, which is counted unless it is a star.
    """
    starred = any(isinstance(node, ast.alias) and node.name == "*" for node in ast.walk(tree))
    for node in ast.walk(tree):
        if isinstance(node, ast.Attribute):
            kind = "store" if isinstance(node.ctx, ast.Store) else "name"
            yield kind, node.attr, node.end_lineno, node.end_col_offset
        elif starred and isinstance(node, ast.Name) and not isinstance(node.ctx, ast.Store):
            yield "name", node.id, node.end_lineno, node.end_col_offset
        elif isinstance(node, ast.alias) and node.name != "*":
            yield "name", node.name, node.lineno, node.col_offset + len(node.name.encode())
        elif isinstance(node, FUNCTIONS) and (node.name.startswith("test") or node.decorator_list):
            for arg in node.args.args + node.args.kwonlyargs:
                yield "parameter", arg.arg, arg.lineno, arg.col_offset + len(arg.arg.encode())


def resolve(script, kind, name, line, column):
    try:
        if kind == "store":  # goto would stay at the assignment
            members = [c for c in script.complete(line, column) if c.name == name]
            return [definition for c in members for definition in c.goto(follow_imports=True)]
        found = script.goto(line, column - 1, follow_imports=True)
    except Exception:  # jedi fails on some code that it does not expect
        return []
    if kind == "parameter":  # it counts only where it names a pytest fixture
        return [d for d in found if d.type == "param" or d.parent().type == "module"]
    return found


def main():
    scored, files = {}, []
    for path in sorted(ROOT.rglob("*.py")):
        relative = path.relative_to(ROOT).as_posix()
        if any(part.startswith(".") for part in relative.split("/")):
            continue
        try:
            tree = ast.parse(path.read_bytes())
        except (SyntaxError, ValueError):
            continue
        files.append((path, relative, tree))
        emit(file=relative)
        for line, own, full in declarations(tree):
            scored[path, line, own] = relative, full
            emit(decl=relative, name=full)

    # The repository's packages are found as if each were installed in place.
    homes = {ROOT} | {p.parent for name in ("pyproject.toml", "setup.py") for p in ROOT.rglob(name)}
    search = [str(d) for home in sorted(homes) for d in (home / "src", home) if d.is_dir()]
    environment = jedi.InterpreterEnvironment()
    project = jedi.Project(ROOT, sys_path=search + environment.get_sys_path())

    namesakes = {}
    for (_, _, own), target in scored.items():
        namesakes.setdefault(own, set()).add(target)

    for path, user, tree in files:
        script, used, lines = None, set(), path.read_bytes().splitlines()
        for kind, name, line, end in mentions(tree):
            if all(target[0] == user or target in used for target in namesakes.get(name, ())):
                continue  # no answer could add a use
            question = kind, name, line, len(lines[line - 1][:end].decode(errors="replace"))
            found = script and kind != "parameter" and resolve(script, *question)
            if not found:
                # A script remembers failures and spends allowances, so an
                # earlier question may have spoilt this one.
                script = jedi.Script(path=path, project=project, environment=environment)
                found = resolve(script, *question)
            if not found:
                emit(unknown=name, user=user)
            for definition in found:
                target = scored.get((definition.module_path, definition.line, definition.name))
                if target and target[0] != user:
                    used.add(target)
                    emit(decl=target[0], name=target[1], user=user)


main()
