"""Parses a file with Python 3's own parser where that will do, and else as Python 2."""

import ast
import contextlib

from paddle.python2 import dialect


def parse_python2(source: bytes, path: str) -> ast.Module:
    from paddle.python2 import translator  # fissix is slow to start, and most files do without.

    return translator.parse_python2(source, path)


def parse(source: bytes, path: str, is_python2: bool) -> ast.Module:
    try:
        tree = ast.parse(source, path)
    except SyntaxError as error:
        try:
            return parse_python2(source, path)
        except SyntaxError as other:
            if other.lineno != error.lineno:
                error.msg += f" (read as Python 2, it fails at line {other.lineno})"
            raise error from None
    if is_python2 and dialect.needs_python2_parser(tree, dialect.futures_of(tree)):
        with contextlib.suppress(SyntaxError):  # A config may call print as a function.
            return parse_python2(source, path)
    return tree
