"""Translates Python 2 source to Python 3 syntax with fissix, keeping every line number."""

import ast
import codecs
import functools
import re
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import fissix
from fissix import pytree
from fissix.pgen2 import driver, parse, pgen, token, tokenize

from paddle.python2 import PREFIX
from paddle.python2.dialect import declared_encoding
from paddle.python2.strings import as_bytes, as_text

Node = Any  # A node or a leaf of fissix.

PACKED = PREFIX + "packed"
STRING = re.compile(r"""(\w*)('''|\"\"\"|'|")(.*)\2""", re.DOTALL)
FUTURE_IMPORT = re.compile(r"^from\s+__future__\s+import\s+(\([^)]*|(?:.*\\\n)*[^#\n]*)", re.M)


@functools.cache
def grammar(has_print_function: bool) -> Any:
    if has_print_function:
        reduced = grammar(False).copy()
        del reduced.keywords["print"]
        return reduced
    # fissix.pygram has it too, but writes a cache into the home folder.
    return pgen.generate_grammar(Path(fissix.__file__).with_name("Grammar.txt"))


def kind_of(node: Node) -> str:
    return str(grammar(False).number2symbol.get(node.type) or token.tok_name[node.type])


class Translator:
    """Has an `on_<symbol>` method for each grammar symbol or token that changes."""

    def __init__(self, encoding: str, has_unicode_literals: bool) -> None:
        self.encoding = encoding
        self.has_unicode_literals = has_unicode_literals

    def text(self, node: Node) -> str:
        method = getattr(self, "on_" + kind_of(node).lower(), None)
        if node.children:
            return str(method(*node.children) if method else self.texts(node.children))
        return self.before(node) + str(method(node.value) if method else node.value)

    def texts(self, nodes: Iterable[Node]) -> str:
        return "".join([self.text(node) for node in nodes])

    @staticmethod
    def before(leaf: Node) -> str:
        """A token's leading whitespace and comments, with tabs expanded and only ASCII."""
        return str(leaf.prefix.expandtabs(8).encode("ascii", "replace").decode())

    def on_indent(self, blanks: str) -> str:
        return blanks.expandtabs(8)

    def on_notequal(self, _: str) -> str:
        return "!="

    def on_name(self, name: str) -> str:
        return name + "_" if name in ("async", "await") else name

    def on_number(self, digits: str) -> str:
        return re.sub(r"^0(?=[0-7]+$)", "0o", digits.rstrip("lL"))

    def on_string(self, literal: str) -> str:
        letters, quote, body = STRING.fullmatch(literal).groups()  # type: ignore[union-attr]
        letters, data = letters.lower(), as_bytes(body)
        if "u" in letters or "f" in letters or (self.has_unicode_literals and "b" not in letters):
            text = data.decode(self.encoding)
            if letters != "ur":
                return f"{letters}{quote}{text}{quote}"
            value = text.encode("raw_unicode_escape").decode("raw_unicode_escape")
        else:
            value = as_text(data if "r" in letters else codecs.escape_decode(data)[0])
        spelt = ascii(as_bytes(value) if "b" in letters else value)
        return spelt[:-1] + "\\\n" * body.count("\n") + spelt[-1]

    def on_atom(self, first: Node, *rest: Node) -> str:
        if first.type != token.BACKQUOTE:
            return self.texts([first, *rest])
        return f"{self.before(first)} {PREFIX}repr(({self.text(rest[0])}{self.before(rest[1])}))"

    def on_testlist_safe(self, *items: Node) -> str:
        return f" ({self.texts(items)})"

    def on_print_stmt(self, keyword: Node, *items: Node) -> str:
        arguments = (
            self.before(items[0]) + self.texts(items[1:])
            if items[0].type == token.RIGHTSHIFT
            else "None," + self.texts(items)
        )
        ending = "ends_line=False" if items[-1].type == token.COMMA else ""
        return f"{self.before(keyword)}{PREFIX}print({arguments}{ending})"

    def on_exec_stmt(self, keyword: Node, code: Node, *scopes: Node) -> str:
        if not scopes and kind_of(code) == "atom" and code.children[0].type == token.LPAR:
            return self.texts([keyword, code])
        rest = f"{self.before(scopes[0])},{self.texts(scopes[1:])}" if scopes else ""
        return f"{self.text(keyword)}({self.text(code)}{rest})"

    def on_raise_stmt(self, keyword: Node, *parts: Node) -> str:
        if len(parts) > 1 and parts[1].type == token.COMMA:
            return f"{self.text(keyword)} {PREFIX}exception({self.texts(parts)})"
        return self.texts([keyword, *parts])

    def on_except_clause(self, *parts: Node) -> str:
        if len(parts) < 4:
            return self.texts(parts)
        return f"{self.texts(parts[:2])}{self.before(parts[2])} as {self.text(parts[3])}"

    def on_tfpdef(self, *pattern: Node) -> str:
        """`def f((a, b))` keeps the pattern as an annotation, for `unpack_parameters`."""
        if kind_of(pattern[0].parent.parent) in ("tfpdef", "tfplist"):
            return self.texts(pattern)
        return f"{PACKED}_{pattern[0].lineno}_{pattern[0].column}:{self.texts(pattern)}"

    def on_lambdef(self, *parts: Node) -> str:
        """`lambda (a, b): x` becomes `lambda p: [x for (a, b) in [p]][0]`."""
        keyword, parameters, body = parts[0], parts[1:-2], parts[-1]
        if parameters and kind_of(parameters[0]) == "varargslist":
            parameters = parameters[0].children
        patterns = {f"{PACKED}_{i}": p for i, p in enumerate(parameters) if kind_of(p) == "vfpdef"}
        if not patterns:
            return self.texts(parts)
        head = "".join(
            f" {PACKED}_{i}" if kind_of(p) == "vfpdef" else self.text(p)
            for i, p in enumerate(parameters)
        )
        loops = "".join(f" for {self.text(p)} in [{name}]" for name, p in patterns.items())
        return f"{self.text(keyword)}{head}{self.text(parts[-2])} [{self.text(body)}{loops}][0]"


def unpack_parameters(function: ast.FunctionDef) -> None:
    for parameter in function.args.args:
        if parameter.arg.startswith(PACKED) and parameter.annotation:
            (unpacking,) = ast.parse(f"{ast.unparse(parameter.annotation)} = {parameter.arg}").body
            for node in ast.walk(unpacking):
                ast.copy_location(node, parameter)
            function.body.insert(ast.get_docstring(function) is not None, unpacking)
            parameter.annotation = None


@functools.lru_cache
def translate_source(source: bytes, path: str) -> str:
    text = re.sub(r"\r\n?", "\n", as_text(source.removeprefix(codecs.BOM_UTF8))) + "\n"
    futures = " ".join(FUTURE_IMPORT.findall(text))
    try:
        tree = driver.Driver(grammar("print_function" in futures), pytree.convert).parse_string(
            text
        )
    except parse.ParseError as error:
        line, column = error.context[1]
        raise SyntaxError("invalid syntax", (path, line, column + 1, None)) from None
    except tokenize.TokenError as error:
        raise SyntaxError(error.args[0], (path, error.args[1][0], 1, None)) from None

    translator = Translator(declared_encoding(source) or "utf-8", "unicode_literals" in futures)
    return translator.text(tree)


def parse_python2(source: bytes, path: str) -> ast.Module:
    module = ast.parse(translate_source(source, path), path)
    for node in ast.walk(module):
        if isinstance(node, ast.FunctionDef):
            unpack_parameters(node)
    forget_columns(module)
    return module


def forget_columns(module: ast.Module) -> None:
    """Drops column offsets, which refer to the translation and would mislead a traceback."""
    for node in ast.walk(module):
        if hasattr(node, "col_offset"):
            vars(node).update(col_offset=-1, end_col_offset=-1)
