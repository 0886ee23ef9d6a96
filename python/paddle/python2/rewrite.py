"""AST transforms that give a file Python 2's semantics, where replacing built-ins cannot."""

import ast
from typing import Any

from paddle.python2 import PREFIX
from paddle.python2.float_index import deciding_names
from paddle.python2.methods import METHODS, REMOVED_ATTRIBUTES
from paddle.python2.name_hints import bound_names

RENAMED_SPECIAL_METHODS = {
    "next": "__next__",
    "__nonzero__": "__bool__",
    "__div__": "__truediv__",
    "__rdiv__": "__rtruediv__",
    "__idiv__": "__itruediv__",
}
SAME_WITH_LITERALS = ("endswith", "replace", "rstrip", "split", "startswith", "strip")


# Functions that iterate over or index their argument without keeping it, so a lazy `range` will do.
ITERATING = set(
    "all any dict enumerate frozenset join list max min set sorted sum tuple zip".split()
)
INDEXING = {"choice", "len", "reversed", "sample"}


def call(helper: str, *arguments: ast.expr, keywords: Any = ()) -> ast.Call:
    return ast.Call(ast.Name(PREFIX + helper, ast.Load()), list(arguments), list(keywords))


def bind_temporary(name: str, value: ast.expr) -> tuple[ast.expr, ast.expr]:
    """An expression that evaluates `value` and keeps it, and one that fetches it."""
    keeping = ast.NamedExpr(ast.Name(PREFIX + name, ast.Store()), value)
    return keeping, ast.Name(PREFIX + name, ast.Load())


def callee_name(node: ast.Call) -> str | None:
    return getattr(node.func, "id", None) or getattr(node.func, "attr", None)


def is_literal(node: ast.expr, kind: type) -> bool:
    return isinstance(node, ast.Constant) and type(node.value) is kind


def is_dotted_name(node: ast.expr) -> bool:
    return is_dotted_name(node.value) if type(node) is ast.Attribute else type(node) is ast.Name


def needs_only_text(method: ast.Attribute, arguments: list[ast.expr]) -> bool:
    """Whether `str`'s own method will do, which is several times faster than ours."""
    if isinstance(method.value, ast.Name) and method.value.id == "string":
        return False
    if not arguments:
        return method.attr in ("lower", "upper")
    return method.attr in SAME_WITH_LITERALS and all(is_literal(item, str) for item in arguments)


def read_once(tree: ast.Module, functions: set[str]) -> set[ast.expr]:
    """The expressions that go straight to a loop, or to one of these functions."""
    found = set()
    for node in ast.walk(tree):
        if isinstance(node, ast.For | ast.comprehension):
            found.add(node.iter)
        elif isinstance(node, ast.Call) and callee_name(node) in functions:
            found.update(node.args)
    return found


def yields(node: ast.AST) -> bool:
    return any(
        isinstance(part, ast.Yield) or yields(part)
        for part in ast.iter_child_nodes(node)
        if not isinstance(part, ast.FunctionDef | ast.Lambda)
    )


class Rewriter(ast.NodeTransformer):
    """Transforms bottom-up: each `on_<node>` method gets a node whose children are done."""

    methods = METHODS

    def __init__(self, tree: ast.Module, futures: set[str], overridden: set[str], source: bytes):
        self.overridden = overridden  # The names of the library members that are replaced.
        self.floors = "division" not in futures
        self.has_print_statement = "print_function" not in futures
        self.own_names = bound_names(tree)
        self.needs_no_list = read_once(tree, (ITERATING | INDEXING) - self.own_names)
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
            owner, target.value = bind_temporary("owner", target.value)
            old = ast.Attribute(owner, target.attr, ast.Load())
        else:
            owner, target.value = bind_temporary("owner", target.value)
            index, target.slice = bind_temporary("index", target.slice)
            old = ast.Subscript(owner, index, ast.Load())
        return ast.Assign([target], call("divide_in_place", old, node.value))

    def on_subscript(self, node: ast.Subscript) -> ast.expr:
        """Lets a float index an array. Testing the variables' types is faster than the call."""
        names = deciding_names(node.slice, {"int", "len"} - self.own_names)
        if names == set() or isinstance(node.ctx, ast.Del):
            return node
        owner, node.value = node.value, call("indexable", node.value)
        if names and is_dotted_name(owner):
            safe = ast.Name(PREFIX + "NEVER_FLOAT", ast.Load())
            tests: list[ast.expr] = [
                ast.Compare(call("exact_type", ast.Name(name, ast.Load())), [ast.In()], [safe])
                for name in sorted(names)
            ]
            test = ast.BoolOp(ast.And(), tests) if len(tests) > 1 else tests[0]
            node.value = ast.IfExp(test, owner, node.value)
        return node

    def on_attribute(self, node: ast.Attribute) -> ast.expr:
        if not isinstance(node.ctx, ast.Load) or (
            node in self.callees and node.attr in self.methods
        ):
            return node
        for helper, names in (
            ("attribute", self.overridden),
            ("removed_attribute", REMOVED_ATTRIBUTES),
            ("bound_method", ("read", "readline")),
        ):
            if node.attr in names:
                return call(helper, node.value, ast.Constant(node.attr))
        return node

    def calls_builtin(self, node: ast.Call, *names: str) -> bool:
        name = getattr(node.func, "id", None)
        return name in names and name not in self.own_names

    def asks_for_type(self, node: ast.Call) -> bool:
        has_one_argument = len(node.args) == 1 and not isinstance(node.args[0], ast.Starred)
        return has_one_argument and self.calls_builtin(node, "type")

    def on_call(self, node: ast.Call) -> ast.expr:
        if self.calls_builtin(node, "range") and node in self.needs_no_list:
            return call("range", *node.args)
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

    def on_excepthandler(self, node: ast.ExceptHandler) -> ast.ExceptHandler:
        """In Python 2 the exception's variable outlives the handler."""
        if node.name:
            caught = ast.Name(PREFIX + "caught", ast.Load())
            node.body.insert(0, ast.Assign([ast.Name(node.name, ast.Store())], caught))
            node.name = caught.id
        return node

    def end_of_generator(self) -> list[ast.stmt]:
        return [ast.Return()]

    def on_functiondef(self, node: ast.FunctionDef) -> ast.stmt:
        """A StopIteration that escapes inside a generator just ends it."""
        if yields(node):
            start = ast.get_docstring(node) is not None
            ending = ast.ExceptHandler(
                ast.Name("StopIteration", ast.Load()), None, self.end_of_generator()
            )
            node.body[start:] = [ast.Try(node.body[start:], [ending], [], [])]
        return node

    @staticmethod
    def alias_special_methods(node: ast.ClassDef) -> None:
        defined = [part.name for part in node.body if isinstance(part, ast.FunctionDef)]
        for old, new in RENAMED_SPECIAL_METHODS.items():
            if old in defined and new not in defined:
                alias = ast.Assign([ast.Name(new, ast.Store())], ast.Name(old, ast.Load()))
                node.body.append(alias)

    def on_classdef(self, node: ast.ClassDef) -> ast.stmt:
        self.alias_special_methods(node)
        for part in node.body:
            match part:
                case ast.Assign([ast.Name("__metaclass__")], ast.Name() | ast.Attribute() as kind):
                    if getattr(kind, "id", None) not in bound_names(node):
                        node.keywords = [ast.keyword("metaclass", kind)]
        node.decorator_list.append(ast.Name(PREFIX + "finish_class", ast.Load()))
        return node

    def on_importfrom(self, node: ast.ImportFrom) -> ast.stmt:
        """Python 3 allows `import *` only at the top, so that is where the names go."""
        if node.names[0].name != "*" or not self.function_depth:
            return node
        scope = ast.Call(ast.Name("globals", ast.Load()), [], [])
        arguments = [ast.Constant(ast.unparse(node)), scope]
        return ast.Expr(ast.Call(ast.Name("exec", ast.Load()), arguments, []))
