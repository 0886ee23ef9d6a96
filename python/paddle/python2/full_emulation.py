"""Emulates Python 2 where Python 3 would run without an error, but give other results.

That is the order of dicts and sets, `hash()`, `random`, regular expressions, and text from the
system. The files of a version 1 checkpoint were trained without this, and run without it.
"""

import ast
import codecs
import csv
import importlib
import json
import os
import pickle
import re
from collections.abc import Callable, Iterator
from typing import Any

from paddle.python2 import division, files, library, names, patterns, pickles, randomness
from paddle.python2.containers import dicts, sets
from paddle.python2.containers.conversion import converted
from paddle.python2.containers.hashing import checksums, old_hash
from paddle.python2.containers.stand_in import STAND_INS, type_of
from paddle.python2.parsing import parse
from paddle.python2.rewrite import Rewriter, call
from paddle.python2.strings import as_bytes, as_old_text, as_text

Function = Callable[..., Any]

JSON_ESCAPE = re.compile(r"\\\\|\\ud[89ab]..\\u....|((?:\\udc[89a-f].)+)")


class Unpickler(pickles.Unpickler):
    classes = STAND_INS
    finished = staticmethod(converted)


class DictReader(csv.DictReader):  # type: ignore[type-arg]
    def __next__(self) -> Any:
        return dicts.inserted(super().__next__())


def load_json(text: Any, encoding: str = "utf-8", **options: Any) -> Any:
    if not options.get("object_pairs_hook"):
        hook = options.pop("object_hook", None)
        options["object_pairs_hook"] = (
            (lambda pairs: hook(dicts.inserted(pairs))) if hook else dicts.inserted
        )
    return library.load_json(text, encoding, **options)


def dump_json(value: Any, *, encoding: str = "utf-8", **options: Any) -> str:
    """Bytes beyond ASCII are written as the characters that they encode."""

    def decoded(found: re.Match[str]) -> str:
        if not found[1]:
            return found[0]
        return json.dumps(as_bytes(json.loads(f'"{found[1]}"')).decode(encoding))[1:-1]

    text = json.dumps(value, **options)
    return JSON_ESCAPE.sub(decoded, text) if "\\udc" in text else text


def listing(module: str, name: str) -> Function:
    """Wraps a function that lists file names, to return Python 2's byte strings."""

    def names_in(*arguments: Any) -> list[str]:
        function = getattr(importlib.import_module(module), name)
        return [as_old_text(found) for found in function(*map(as_text, arguments))]

    return names_in


def walk(top: Any, *arguments: Any, **keywords: Any) -> Iterator[Any]:
    for folder, folders, others in os.walk(as_text(top), *arguments, **keywords):
        folders[:] = map(as_old_text, folders)
        yield as_old_text(folder), folders, list(map(as_old_text, others))


def open_with_codec(
    filename: Any, mode: str = "rb", encoding: Any = None, *rest: Any, **options: Any
) -> Any:
    if encoding is None:
        return files.open_file(filename, mode)
    return codecs.open(filename, mode, encoding, *rest, **options)


def lines_of_files(*arguments: Any, **options: Any) -> Any:
    """`fileinput.input`."""
    if not options.keys() & {"inplace", "openhook"} and len(arguments) < 2:
        options["openhook"] = lambda name, mode: open(  # noqa: SIM115
            name, encoding="ascii", errors="surrogateescape", newline="\n"
        )
    return library.deferred("fileinput", "input")(*arguments, **options)


def literal_eval(source: Any) -> Any:
    if isinstance(source, str | bytes):
        text = b"value = (%s\n)" % as_bytes(source).strip()
        assignment: Any = parse(text, "<string>", is_python2=True).body[0]
        source = assignment.value
    return converted(ast.literal_eval(source))


def serializer(module: str, loaders: list[str], dumpers: list[str]) -> dict[str, Function]:
    """Wraps a serialization module that only builds and accepts plain dicts."""

    def loader(name: str) -> Function:
        load = library.deferred(module, name)
        return lambda *arguments, **options: converted(load(*arguments, **options))

    def dumper(name: str) -> Function:
        dump = library.deferred(module, name)
        return lambda value, *rest, **options: dump(
            pickle.loads(pickle.dumps(value)), *rest, **options
        )

    return {name: loader(name) for name in loaders} | {name: dumper(name) for name in dumpers}


OVERRIDES: library.Overrides = {
    "ast": {"literal_eval": literal_eval},
    "codecs": {"open": open_with_codec},
    "collections": {"Counter": dicts.Counter, "defaultdict": dicts.DefaultDict},
    "csv": {"DictReader": DictReader},
    "fileinput": {"input": lines_of_files},
    "glob": {"glob": listing("glob", "glob")},
    "json": {
        "dump": lambda value, fp, **options: fp.write(dump_json(value, **options)),
        "dumps": dump_json,
        "load": lambda fp, *arguments, **options: load_json(fp.read(), *arguments, **options),
        "loads": load_json,
    },
    "marshal": serializer("marshal", ["load", "loads"], ["dump", "dumps"]),
    "operator": {"idiv": division.divide_in_place},
    "os": {"fdopen": files.open_file, "listdir": listing("os", "listdir"), "walk": walk},
    "random": randomness.MEMBERS,
    "re": patterns.MEMBERS,
    "sets": {"ImmutableSet": sets.FrozenSet, "Set": sets.Set},
    "types": {"DictType": dicts.Dict, "DictionaryType": dicts.Dict},
    "yaml": serializer("yaml", ["load", "safe_load"], ["dump", "safe_dump"]),
}
LIBRARY = library.Library(
    library.RESTORED, pickles.members(Unpickler), OVERRIDES, checksums(lambda data, old, new: old)
)

BUILT_IN = {
    **names.BUILT_IN,
    "dict": dicts.Dict,
    "frozenset": sets.FrozenSet,
    "hash": old_hash,
    "set": sets.Set,
}

HELPERS = {
    **names.HELPERS,
    "dict": dicts.inserted,
    "large_dict": dicts.literal,
    "set": sets.Set,
    "split": patterns.split_method,
    "type": type_of,
    "with_keywords": dicts.with_keywords,
}


class FullRewriter(Rewriter):
    def on_dict(self, node: ast.Dict) -> ast.expr:
        if len(node.keys) > dicts.MAX_WITHOUT_PRESIZING:
            return call("large_dict", node, ast.Constant(len(node.keys)))
        return call("dict", node)

    def on_dictcomp(self, node: ast.DictComp) -> ast.expr:
        return call("dict", node)

    def on_set(self, node: ast.Set) -> ast.expr:
        return call("set", ast.List(node.elts, ast.Load()))

    def on_setcomp(self, node: ast.SetComp) -> ast.expr:
        return call("set", ast.ListComp(node.elt, node.generators))

    def on_functiondef(self, node: ast.FunctionDef) -> ast.stmt:
        if keywords := node.args.kwarg:
            ordered = call("dict", ast.Name(keywords.arg, ast.Load()))
            assignment = ast.Assign([ast.Name(keywords.arg, ast.Store())], ordered)
            node.body.insert(ast.get_docstring(node) is not None, assignment)
        return super().on_functiondef(node)

    def on_lambda(self, node: ast.Lambda) -> ast.expr:
        if keywords := node.args.kwarg:
            ordered = call("dict", ast.Name(keywords.arg, ast.Load()))
            inner = ast.arguments([], [ast.arg(keywords.arg)], None, [], [], None, [])
            node.body = ast.Call(ast.Lambda(inner, node.body), [ordered], [])
        return node

    def on_call(self, node: ast.Call) -> ast.expr:
        match node:
            case _ if self.asks_for_type(node):
                return call("type", *node.args)
            case ast.Call(_, _, [ast.keyword(None, keywords)]) if self.calls_builtin(node, "dict"):
                node.keywords = []
                return call("with_keywords", node, keywords)
            case ast.Call(ast.Attribute(ast.Name("re") as owner, name)) if (
                name in patterns.SEARCHES
            ):
                node.func = call("attribute", owner, ast.Constant(name))
                return node
        return super().on_call(node)
