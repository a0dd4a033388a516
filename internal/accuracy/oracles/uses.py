"""Prints the uses of declarations across the files of a repository, as jedi sees them.

Usage: python3 uses.py DIR

The declarations scored are the top-level functions, classes and variables, and
the methods and properties of top-level classes. Methods such as __init__ are
left out: Python calls them without naming them, and jedi follows only names.
"""

import ast
import json
import sys
from pathlib import Path

import jedi

ROOT = Path(sys.argv[1])
FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef)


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
        files.append((path, relative))
        emit(file=relative)
        for line, own, full in declarations(tree):
            scored[path, line, own] = relative, full
            emit(decl=relative, name=full)

    # The repository's packages are found as if each were installed in place.
    homes = {ROOT} | {p.parent for name in ("pyproject.toml", "setup.py") for p in ROOT.rglob(name)}
    search = [str(d) for home in sorted(homes) for d in (home / "src", home) if d.is_dir()]
    environment = jedi.InterpreterEnvironment()
    standard = [p for p in environment.get_sys_path() if "-packages" not in p]
    project = jedi.Project(ROOT, sys_path=search + standard)

    for path, user in files:
        script = jedi.Script(path=path, project=project, environment=environment)
        for name in script.get_names(all_scopes=True, references=True):
            try:
                found = script.goto(name.line, name.column, follow_imports=True)
            except Exception:  # jedi fails on some code that it does not expect
                found = []
            if not found:
                emit(unknown=name.name, user=user)
            for definition in found:
                target = scored.get((definition.module_path, definition.line, definition.name))
                if target and target[0] != user:
                    emit(decl=target[0], name=target[1], user=user)


main()
