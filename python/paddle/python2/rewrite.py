"""Gives a parsed file Python 2's meaning, where built-in names alone cannot."""

import ast
from typing import Any

from paddle.python2.library import AMENDED_NAMES
from paddle.python2.methods import GONE, METHODS
from paddle.python2.names import PREFIX

RENAMED_SPECIAL_METHODS = {
    "next": "__next__",
    "__nonzero__": "__bool__",
    "__div__": "__truediv__",
    "__rdiv__": "__rtruediv__",
}
SAME_WITH_LITERALS = ("endswith", "replace", "rstrip", "split", "startswith", "strip")


def call(helper: str, *arguments: ast.expr, keywords: Any = ()) -> ast.Call:
    return ast.Call(ast.Name(PREFIX + helper, ast.Load()), list(arguments), list(keywords))


def held(name: str, value: ast.expr) -> tuple[ast.expr, ast.expr]:
    """An expression that evaluates `value` and keeps it, and one that fetches it."""
    keeping = ast.NamedExpr(ast.Name(PREFIX + name, ast.Store()), value)
    return keeping, ast.Name(PREFIX + name, ast.Load())


def is_literal(node: ast.expr, kind: type) -> bool:
    return isinstance(node, ast.Constant) and type(node.value) is kind


def needs_only_text(method: ast.Attribute, arguments: list[ast.expr]) -> bool:
    """Whether `str`'s own method will do, which is several times faster than ours."""
    if isinstance(method.value, ast.Name) and method.value.id == "string":
        return False
    if not arguments:
        return method.attr in ("lower", "upper")
    return method.attr in SAME_WITH_LITERALS and all(is_literal(item, str) for item in arguments)


def binds(tree: ast.Module, name: str) -> bool:
    return any(
        name in (getattr(node, field, None) for field in ("name", "asname", "arg"))
        or (isinstance(node, ast.Name) and node.id == name and isinstance(node.ctx, ast.Store))
        for node in ast.walk(tree)
    )


def yields(node: ast.AST) -> bool:
    return any(
        isinstance(part, ast.Yield) or yields(part)
        for part in ast.iter_child_nodes(node)
        if not isinstance(part, ast.FunctionDef | ast.Lambda)
    )


class Rewriter(ast.NodeTransformer):
    """Each method gets a node whose children have been rewritten."""

    def __init__(self, tree: ast.Module, futures: set[str]) -> None:
        self.floors = "division" not in futures
        self.has_print_statement = "print_function" not in futures
        self.has_builtin_range = not binds(tree, "range")
        self.callees = {node.func for node in ast.walk(tree) if isinstance(node, ast.Call)}
        self.function_depth = 0

    def visit(self, node: ast.AST) -> Any:
        is_function = isinstance(node, ast.FunctionDef)
        self.function_depth += is_function
        self.generic_visit(node)
        self.function_depth -= is_function
        method = getattr(self, "on_" + type(node).__name__.lower(), None)
        return ast.copy_location(method(node), node) if method else node

    def on_constant(self, node: ast.Constant) -> ast.expr:
        return call("Binary", node) if isinstance(node.value, bytes) else node

    def on_binop(self, node: ast.BinOp) -> ast.expr:
        may_floor = isinstance(node.op, ast.Div) and not any(
            is_literal(operand, float) for operand in (node.left, node.right)
        )
        return call("divide", node.left, node.right) if self.floors and may_floor else node

    def on_augassign(self, node: ast.AugAssign) -> ast.stmt:
        if not (self.floors and isinstance(node.op, ast.Div)):
            return node
        old: ast.expr
        if isinstance(target := node.target, ast.Name):
            old = ast.Name(target.id, ast.Load())
        elif isinstance(target, ast.Attribute):
            owner, target.value = held("owner", target.value)
            old = ast.Attribute(owner, target.attr, ast.Load())
        else:
            owner, target.value = held("owner", target.value)
            index, target.slice = held("index", target.slice)
            old = ast.Subscript(owner, index, ast.Load())
        return ast.Assign([target], call("divide_in_place", old, node.value))

    def on_attribute(self, node: ast.Attribute) -> ast.expr:
        if not isinstance(node.ctx, ast.Load) or (node in self.callees and node.attr in METHODS):
            return node
        for helper, names in (
            ("attribute", AMENDED_NAMES),
            ("gone_attribute", GONE),
            ("bound_method", ("read", "readline")),
        ):
            if node.attr in names:
                return call(helper, node.value, ast.Constant(node.attr))
        return node

    def on_call(self, node: ast.Call) -> ast.expr:
        if not isinstance(method := node.func, ast.Attribute) or method.attr not in METHODS:
            return node
        if needs_only_text(method, node.args):
            method.value = call("as_text", method.value)
            return node
        return call(method.attr, method.value, *node.args, keywords=node.keywords)

    def on_expr(self, node: ast.Expr) -> ast.stmt:
        """The `print` statements that are also Python 3 expressions."""
        match node.value:
            case ast.Name("print"):
                return ast.Expr(call("print", ast.Constant(None)))
            case ast.Call(ast.Name("print"), items, []) if self.has_print_statement:
                item = items[0] if len(items) == 1 else ast.Tuple(items, ast.Load())
                return ast.Expr(call("print", ast.Constant(None), item))
        return node

    def on_for(self, node: ast.For | ast.comprehension) -> ast.AST:
        """A loop cannot tell whether its `range` is a list, so it is spared the memory."""
        match node.iter:
            case ast.Call(ast.Name("range") as function) if self.has_builtin_range:
                function.id = PREFIX + "range"
        return node

    on_comprehension = on_for

    def on_functiondef(self, node: ast.FunctionDef) -> ast.stmt:
        """A StopIteration that escapes inside a generator just ends it."""
        if yields(node):
            start = ast.get_docstring(node) is not None
            ending = ast.ExceptHandler(ast.Name("StopIteration", ast.Load()), None, [ast.Return()])
            node.body[start:] = [ast.Try(node.body[start:], [ending], [], [])]
        return node

    def on_classdef(self, node: ast.ClassDef) -> ast.stmt:
        defined = [part.name for part in node.body if isinstance(part, ast.FunctionDef)]
        for old, new in RENAMED_SPECIAL_METHODS.items():
            if old in defined and new not in defined:
                alias = ast.Assign([ast.Name(new, ast.Store())], ast.Name(old, ast.Load()))
                node.body.append(alias)
        return node

    def on_importfrom(self, node: ast.ImportFrom) -> ast.stmt:
        """Python 3 allows `import *` only at the top, so that is where the names go."""
        if node.names[0].name != "*" or not self.function_depth:
            return node
        scope = ast.Call(ast.Name("globals", ast.Load()), [], [])
        arguments = [ast.Constant(ast.unparse(node)), scope]
        return ast.Expr(ast.Call(ast.Name("exec", ast.Load()), arguments, []))


def rewrite(tree: ast.Module, futures: set[str]) -> ast.Module:
    Rewriter(tree, futures).visit(tree)
    return ast.fix_missing_locations(tree)
