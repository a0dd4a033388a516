"""Prints the tree that ast gives for each file, with names resolved by symtable."""

import ast
import itertools
import json
import symtable
import sys
import warnings

FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.Lambda)
DEFINITIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)
COMPREHENSIONS = {ast.ListComp: "listcomp", ast.SetComp: "setcomp", ast.DictComp: "dictcomp", ast.GeneratorExp: "genexpr"}


class Tree:
    def __init__(self, source):
        self.starts = [0, *itertools.accumulate(map(len, source.splitlines(keepends=True)))]

    def convert(self, n, table, scope):
        """scope is the name of the class around n, "" at the top, or None in a function."""
        out = {"kind": type(n).__name__, "children": [], "function": isinstance(n, FUNCTIONS)}
        if hasattr(n, "end_col_offset"):
            first = (getattr(n, "decorator_list", None) or [n])[0]
            out["start"] = self.starts[first.lineno - 1] + n.col_offset
            out["end"] = self.starts[n.end_lineno - 1] + n.end_col_offset
        name = declared(n)
        if name and scope is not None:
            out["name"] = f"{scope}.{name}".lstrip(".")
        writes = [name for name in bound(n) if is_global(table, name)]
        if isinstance(n, ast.ExceptHandler):  # whose statements are no part of the binding
            out["children"].append({"kind": "as", "writes": writes})
        elif writes:
            out["writes"] = writes

        inner_table, inner_scope = table, scope
        if isinstance(n, (*DEFINITIONS, ast.Lambda, *COMPREHENSIONS)):
            label = COMPREHENSIONS.get(type(n)) or getattr(n, "name", "lambda")
            inner_table = next((t for t in table.get_children() if t.get_name() == label and t.get_lineno() == n.lineno), table)
            inner_scope = out.get("name") if isinstance(n, ast.ClassDef) else None
        lists = []
        for field, value in ast.iter_fields(n):
            inside = field == "body" or type(n) in COMPREHENSIONS
            where = (inner_table, inner_scope) if inside else (table, scope)
            if isinstance(value, list) and value:
                children = [self.convert(c, *where) if isinstance(c, ast.AST) else {"kind": repr(c)} for c in value]
                is_list = isinstance(value[0], (ast.stmt, ast.excepthandler, ast.match_case, ast.alias))
                (lists if is_list else out["children"]).append({"kind": field, "list": is_list, "children": children})
                if isinstance(n, ast.ClassDef) and field == "body":
                    number(n, children)
            elif isinstance(value, ast.AST) and field != "ctx":
                child = self.convert(value, *where)
                child["kind"] = field + ":" + child["kind"]
                out["children"].append(child)
            elif isinstance(n, ast.Constant) or value not in (None, []) and field != "ctx":
                out["kind"] += f" {field}={value!r}"
        out["children"] += lists
        return out


def declared(n):
    if isinstance(n, DEFINITIONS):
        return n.name
    target = n.targets[0] if isinstance(n, ast.Assign) else n.target if isinstance(n, ast.AnnAssign) else None
    return target.id if isinstance(target, ast.Name) else None


def bound(n):
    """Yields the names that n binds, or a part of whose value it assigns."""
    if isinstance(n, (ast.Assign, ast.AugAssign, ast.AnnAssign, ast.NamedExpr)):
        for target in getattr(n, "targets", None) or [n.target]:
            yield from bound(target)
    elif isinstance(getattr(n, "ctx", None), (ast.Store, ast.Del)):
        while isinstance(n, (ast.Attribute, ast.Subscript)):
            n = n.value
        if isinstance(n, ast.Name):
            yield n.id
    elif isinstance(n, ast.alias):
        yield n.asname or n.name.partition(".")[0]
    elif isinstance(n, (*DEFINITIONS, ast.MatchAs, ast.MatchStar)):
        yield n.name
    elif isinstance(n, ast.ExceptHandler):
        yield n.name
    elif isinstance(n, ast.MatchMapping):
        yield n.rest


def is_global(table, name):
    return name in table.get_identifiers() and (table.get_type() == "module" or table.lookup(name).is_global())


def number(cls, children):
    """Gives the fields of a dataclass or named tuple, and automatic members of an enum, their positions."""
    heading = " ".join(map(ast.unparse, cls.decorator_list + cls.bases))
    position = 0
    for n, out in zip(cls.body, children):
        is_field = isinstance(n, ast.AnnAssign) and "ClassVar" not in ast.unparse(n.annotation) and ("dataclass" in heading or "NamedTuple" in heading)
        if is_field or isinstance(n, ast.Assign) and "Enum" in heading:
            if is_field or ast.unparse(n.value).endswith("auto()"):
                out["value"] = str(position)
            position += 1


warnings.simplefilter("ignore")
for line in sys.stdin:
    text, _, path = line.rstrip("\n").partition(" ")
    source = bytes.fromhex(text)
    try:
        root = Tree(source).convert(ast.parse(source), symtable.symtable(source, path, "exec"), "")
    except (SyntaxError, ValueError):
        root = None
    print(json.dumps(root), flush=True)
