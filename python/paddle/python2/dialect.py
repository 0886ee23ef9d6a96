"""Detects a file's dialect, Python 2 or Python 3, from its syntax."""

import ast
import codecs
import os
import re
from collections.abc import Iterator

from paddle.errors import UserError

VARIABLE = "PADDLE_PYTHON_DIALECT"  # What --python sets.
CODING_LINE = re.compile(rb"(?:[^\n]*\n)??[ \t\f]*#[^\n]*?coding[:=][ \t]*([-\w.]+)")

NEW_SYNTAX = (
    *(ast.JoinedStr, ast.AnnAssign, ast.NamedExpr, ast.Nonlocal, ast.YieldFrom, ast.MatMult),
    *(ast.AsyncFunctionDef, ast.Match, ast.TryStar),
)


def forced() -> int | None:
    choice = os.environ.get(VARIABLE, "auto")
    if choice not in ("auto", "2", "3"):
        raise UserError(f"--python={choice} is not allowed; it must be auto, 2 or 3")
    return None if choice == "auto" else int(choice)


def declared_encoding(source: bytes) -> str | None:
    if source.startswith(codecs.BOM_UTF8):
        return "utf-8"
    return found[1].decode() if (found := CODING_LINE.match(source)) else None


def futures_of(tree: ast.Module) -> set[str]:
    imports = [s for s in tree.body if isinstance(s, ast.ImportFrom) and s.module == "__future__"]
    return {alias.name for statement in imports for alias in statement.names}


def has_star(items: list[ast.expr]) -> bool:
    return any(isinstance(item, ast.Starred) for item in items)


def is_new(node: ast.AST, imported: set[str]) -> bool:
    """Whether only Python 3 allows the node. `imported` are names from `from ... import`."""
    match node:
        case ast.arg(annotation=ast.expr()) | ast.FunctionDef(returns=ast.expr()):
            return True
        case ast.Raise(cause=ast.expr()) | ast.ClassDef(keywords=[_, *_]):
            return True
        case ast.arguments():
            return bool(node.kwonlyargs or node.posonlyargs)
        case ast.List() | ast.Tuple() | ast.Set():
            return has_star(node.elts)
        case ast.Dict():
            return None in node.keys
        case ast.Call(func=ast.Name("print")) if "print_function" not in imported:
            return bool(node.keywords) or has_star(node.args)
        case ast.Call(func=ast.Name("open" | "zip" as name)) if name not in imported:
            return any(k.arg in ("encoding", "errors", "newline", "strict") for k in node.keywords)
        case ast.Call(func=ast.Name("super")):
            return not node.args
        case ast.Call():
            return has_star(node.args[:-1])
    return isinstance(node, NEW_SYNTAX)


def literals(tree: ast.Module) -> Iterator[ast.Constant]:
    """All constants except docstrings."""
    for parent in ast.walk(tree):
        if not isinstance(parent, ast.Expr):
            yield from (c for c in ast.iter_child_nodes(parent) if isinstance(c, ast.Constant))


def has_new_syntax(tree: ast.Module, source: bytes, futures: set[str]) -> bool:
    nodes = list(ast.walk(tree))
    imports = [node for node in nodes if isinstance(node, ast.ImportFrom)]
    imported = futures | {alias.name for statement in imports for alias in statement.names}
    if "annotations" in futures or any(is_new(node, imported) for node in nodes):
        return True
    lines = source.splitlines()
    for literal in literals(tree):
        text = lines[literal.lineno - 1][literal.col_offset : literal.end_col_offset]
        if type(literal.value) in (int, float) and b"_" in text:
            return True
        if isinstance(literal.value, str) and not text.isascii() and not declared_encoding(source):
            return True
    return False


def first_name(node: ast.AST) -> str | None:
    """The name that an expression's text begins with."""
    while not isinstance(node, ast.Name):
        parts = [part for part in ast.iter_child_nodes(node) if isinstance(part, ast.expr)]
        if not parts:
            return None
        node = min(parts, key=lambda part: (part.lineno, part.col_offset))
    return node.id


def has_old_statement(tree: ast.Module, futures: set[str]) -> bool:
    """Whether there is a Python 2 statement that parses as an expression, like `print >>log, x`."""
    keywords = ("exec",) if "print_function" in futures else ("exec", "print")
    for node in ast.walk(tree):
        if isinstance(node, ast.Expr) and first_name(node.value) in keywords:
            is_plain_call = isinstance(node.value, ast.Call) and type(node.value.func) is ast.Name
            if not is_plain_call:
                return True
    return False


def needs_python2_parser(tree: ast.Module, futures: set[str]) -> bool:
    """Whether Python 3's tree is wrong for Python 2, to which "\\xe9" is a byte."""
    if has_old_statement(tree, futures):
        return True
    return "unicode_literals" not in futures and any(
        isinstance(literal.value, str) and literal.kind != "u" and not literal.value.isascii()
        for literal in literals(tree)
    )
