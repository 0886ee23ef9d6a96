"""AST transforms that insert the checks into an undecided file."""

import ast
import copy
import re
from collections.abc import Iterable, Iterator
from typing import Any

from paddle.python2 import PREFIX
from paddle.python2.dialect import declared_encoding, literals
from paddle.python2.name_hints import calls_one_of, identifiers_in, is_view
from paddle.python2.rewrite import (
    ITERATING,
    Rewriter,
    call,
    callee_name,
    is_literal,
    needs_only_text,
    read_once,
)
from paddle.python2.strings import as_text
from paddle.python2.undecided.names import STRIPPING, UNDECIDED_METHODS
from paddle.python2.undecided.text import Text

BYTE_ESCAPE = re.compile(rb"(?<!\\)(?:\\\\)*\\(?:x[89a-fA-F]|[23][0-7][0-7])")

ORDER_INDEPENDENT = set("all any Counter dict frozenset len max min set sorted sum update".split())
KEEPING_ORDER = set(
    """
    array asarray chain enumerate extend filter fromiter islice iter join list map OrderedDict tuple
    writelines writerow zip
    """.split()
)
RANKING = ("max", "min", "sorted")
LISTING = ("items", "keys", "values")
Loops = ast.DictComp | ast.GeneratorExp | ast.ListComp | ast.SetComp


def has_key(node: ast.Call) -> bool:
    return any(keyword.arg == "key" for keyword in node.keywords)


def counts(loops: Loops) -> bool:
    """Whether it may number its items as it goes."""
    calls = (node for node in ast.walk(loops) if isinstance(node, ast.Call))
    return any(callee_name(node) in ("next", "setdefault") for node in calls)


def fills_a_dict(loop: ast.For) -> bool:
    """Whether it is a dict comprehension written out: `for w, i in ids.items(): words[i] = w`."""
    match loop.body:
        case [ast.If(test, body, [])]:
            read = [test]
        case body:
            read = []
    match body:
        case [ast.Assign([ast.Subscript(table, key)], value)]:
            read += [key, value]
            has_calls = any(isinstance(n, ast.Call) for part in read for n in ast.walk(part))
            varies = identifiers_in(key) & identifiers_in(loop.target)
            reads_itself = any(identifiers_in(part) & identifiers_in(table) for part in read)
            return bool(varies) and not (has_calls or reads_itself)
    return False


def order_independent(tree: ast.Module) -> set[ast.expr]:
    """The expressions whose items are taken in a way that their order cannot change."""
    found: set[ast.expr] = set()
    for node in ast.walk(tree):  # A node comes before its parts.
        match node:
            case ast.Call(_, [source]) if callee_name(node) in ORDER_INDEPENDENT:
                if not (has_key(node) and isinstance(source, Loops)):
                    found.add(source)
            case ast.Call(ast.Name("list" | "tuple"), [source]) if node in found:
                found.add(source)
            case ast.Compare(_, [ast.In() | ast.NotIn()], [source]):
                found.add(source)
            case ast.Compare(left, [_], [right]) if all(
                is_view(side) or is_set(side) for side in (left, right)
            ):
                found.update((left, right))
            case ast.Attribute(source, "isdisjoint"):
                found.add(source)
            case ast.For(_, source) if fills_a_dict(node):
                found.add(source)
            case ast.DictComp() | ast.SetComp() if not counts(node):
                found.update(loop.iter for loop in node.generators)
            case ast.GeneratorExp() | ast.ListComp() if node in found and not counts(node):
                found.update(loop.iter for loop in node.generators)
    return found


def is_set(node: ast.expr) -> bool:
    return isinstance(node, ast.Set | ast.SetComp) or calls_one_of(node, ("frozenset", "set"))


def is_constant(node: ast.AST) -> bool:
    """A number or ASCII text, or a slice or collection of such."""
    kinds = ast.Constant | ast.List | ast.Load | ast.Slice | ast.Tuple | ast.UnaryOp | ast.unaryop
    parts = list(ast.walk(node))
    return all(isinstance(p, kinds) and str(getattr(p, "value", "")).isascii() for p in parts)


def quotients_in(node: ast.AST | None) -> Iterator[ast.Call]:
    """The rewritten divisions that, in Python 3, make the whole expression a float."""
    match node:
        case ast.Call(ast.Name(name), operands) if name == PREFIX + "divide":
            yield node
            parts: list[ast.expr] = operands
        case ast.BinOp(left, ast.Add() | ast.FloorDiv() | ast.Mult() | ast.Sub(), right):
            parts = [left, right]
        case ast.UnaryOp(ast.USub(), operand):
            parts = [operand]
        case _:
            parts = []
    for part in parts:
        yield from quotients_in(part)


def need_integers(expressions: Iterable[ast.expr | None], *indexed: ast.expr) -> None:
    for quotient in [found for part in expressions for found in quotients_in(part)]:
        quotient.func = call("divide_as_index").func
        quotient.args += indexed


class UndecidedRewriter(Rewriter):
    methods = UNDECIDED_METHODS

    def __init__(self, tree: ast.Module, futures: set[str], overridden: set[str], source: bytes):
        super().__init__(tree, futures, overridden, source)
        self.has_print_statement = False
        self.ignores_order = order_independent(tree)
        self.needs_only_items = read_once(tree, ITERATING - self.own_names)
        self.encoding = declared_encoding(source) or "utf-8"
        self.lines = source.decode(self.encoding).encode().splitlines()
        self.strings = set() if "unicode_literals" in futures else set(literals(tree))

    def visit(self, node: ast.AST) -> Any:
        result = super().visit(node)
        if node in self.ignores_order:
            self.ignores_order.add(result)
        return result

    def in_order(self, source: ast.expr) -> ast.expr:
        is_sequence = isinstance(source, ast.Constant | ast.List | ast.Starred | ast.Tuple)
        if is_sequence or source in self.ignores_order:
            return source
        return ast.copy_location(call("ordered", source), source)

    def on_constant(self, node: ast.Constant) -> ast.expr:
        value = node.value
        if node not in self.strings or type(value) is not str or node.kind or value.isascii():
            return super().on_constant(node)
        lines = self.lines[node.lineno - 1 : node.end_lineno]
        written = b"\n".join([*lines[:-1], lines[-1][: node.end_col_offset]])[node.col_offset :]
        if BYTE_ESCAPE.search(written):
            old = value.encode("latin-1", "replace")
        elif written.isascii():  # Only Python 3 reads `\u` in it.
            return node
        elif (old := value.encode(self.encoding, "replace")) == value.encode():
            return call("text_of", ast.Constant(old))
        return call("literal", ast.Constant(as_text(old)), node)

    def on_binop(self, node: ast.BinOp) -> ast.expr:
        if isinstance(node.op, ast.Mod) and is_literal(node.left, str):
            return call("modulo", node.left, node.right)
        return super().on_binop(node)

    def on_slice(self, node: ast.Slice) -> ast.expr:
        need_integers([node.lower, node.upper, node.step])
        return node

    def on_subscript(self, node: ast.Subscript) -> ast.expr:
        if isinstance(node.value, ast.Name):  # So it may be evaluated twice.
            need_integers(getattr(node.slice, "elts", [node.slice]), node.value)
        return super().on_subscript(node)

    def on_compare(self, node: ast.Compare) -> ast.expr:
        """Hands `len(x) > 0`, `x[0] == "#"` and `x.find("#") < 0` to `tested` as functions of x."""
        text = ast.Name("text", ast.Load())
        if not all(map(is_constant, node.comparators)):
            return node
        as_written = copy.deepcopy(node)
        match left := node.left:
            case ast.Call(_, [ast.Starred()]):
                return node
            case ast.Call(_, [subject]) if self.calls_builtin(left, "len"):
                left.args = [text]
            case ast.Subscript(subject, index) if is_constant(index):
                left.value = text
            case ast.Call(ast.Attribute(subject, "find" | "rfind") as method, [part]) if (
                is_constant(part)
            ):
                method.value = text
            case _:
                return node
        parameters = ast.arguments([], [ast.arg(text.id)], None, [], [], None, [])
        tested = call("tested", subject, ast.Lambda(parameters, node))
        if not isinstance(subject, ast.Name):
            return tested
        kind = ast.Name(PREFIX + "Text", ast.Load())
        is_text = ast.Compare(call("exact_type", subject), [ast.Is()], [kind])
        return ast.IfExp(is_text, tested, as_written)  # Other values are spared two calls.

    def as_condition(self, node: ast.expr) -> ast.expr:
        if isinstance(node, ast.BoolOp):
            node.values = list(map(self.as_condition, node.values))
        elif isinstance(node, ast.Call) and self.calls_builtin(node, "len"):
            return self.on_compare(ast.Compare(node, [ast.NotEq()], [ast.Constant(0)]))
        return node

    def on_if(self, node: ast.If | ast.IfExp | ast.While) -> ast.AST:
        node.test = self.as_condition(node.test)
        return node

    on_ifexp = on_while = on_if

    def on_unaryop(self, node: ast.UnaryOp) -> ast.expr:
        if isinstance(node.op, ast.Not):
            node.operand = self.as_condition(node.operand)
        return node

    def on_attribute(self, node: ast.Attribute) -> ast.expr:
        is_of_str = getattr(node.value, "id", None) == "str" and "str" not in self.own_names
        if is_of_str and node.attr in vars(Text) and node not in self.callees:
            return call("unbound", ast.Constant(node.attr))
        return super().on_attribute(node)

    def on_call(self, node: ast.Call) -> ast.expr:
        if self.asks_for_type(node):
            return call("type", *node.args)
        if self.calls_builtin(node, "range"):
            need_integers(node.args)
        match node.args:
            case [ast.Call() as only] if self.calls_builtin(node, "int"):
                if only in quotients_in(only):
                    only.func = call("divide_for_int").func
        name = callee_name(node)
        if name in KEEPING_ORDER:
            node.args = list(map(self.in_order, node.args))
        if self.calls_builtin(node, *RANKING) and len(node.args) == 1 and has_key(node):
            return call("ranked", node.func, *node.args, keywords=node.keywords)
        is_lazy = node in self.needs_only_items and self.calls_builtin(node, "filter", "map", "zip")
        if is_lazy and node.args and not is_literal(node.args[0], type(None)):
            return call(str(name), *node.args)
        if isinstance(method := node.func, ast.Attribute):
            if name in ("pop", "popitem") and not node.args:
                method.value = self.in_order(method.value)
            is_on_re = getattr(method.value, "id", None) == "re"
            if (name in LISTING and node in self.ignores_order) or (
                needs_only_text(method, node.args) and not is_on_re
            ):
                return node
            if name in STRIPPING and not (node.args or node.keywords):
                return call(f"{name}_blanks", method.value)
            if name in self.methods:
                return call(str(name), method.value, *node.args, keywords=node.keywords)
            return node
        return super().on_call(node)

    def on_for(self, node: ast.For | ast.comprehension) -> ast.AST:
        node.iter = self.in_order(node.iter)
        return node

    def on_comprehension(self, node: ast.comprehension) -> ast.AST:
        node.ifs = list(map(self.as_condition, node.ifs))
        return self.on_for(node)

    def on_excepthandler(self, node: ast.ExceptHandler) -> ast.ExceptHandler:
        node.body.insert(0, ast.Expr(call("reraise_undecided")))
        return node

    def on_raise(self, node: ast.Raise) -> ast.stmt:
        match node.exc:
            case (ast.Name("StopIteration") as name) | ast.Call(ast.Name("StopIteration") as name):
                name.id = PREFIX + "Finished"
        return node

    def end_of_generator(self) -> list[ast.stmt]:
        return [ast.Expr(call("end_generator")), ast.Return()]

    def on_classdef(self, node: ast.ClassDef) -> ast.stmt:
        self.alias_special_methods(node)
        return node
